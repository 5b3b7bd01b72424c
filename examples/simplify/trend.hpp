// How a value follows a few of its subterms, though none of them has bounds.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

#include "simplify/interval.hpp"

namespace simplify {

// A sum of multiples of terms, its *anchors*. They are in order of their ids, and the unused places
// come last.
struct combination {
  struct multiple {
    std::uint32_t anchor = std::numeric_limits<std::uint32_t>::max();  // the id of the term
    std::int32_t factor = 0;                                           // 0 in an unused place

    friend constexpr bool operator==(const multiple&, const multiple&) = default;
  };

  // Every fact has room for this many. Few sums in an index or a bound have more.
  static constexpr std::size_t capacity = 4;
  std::array<multiple, capacity> parts;

  constexpr bool empty() const { return parts[0].factor == 0; }
  friend constexpr bool operator==(const combination&, const combination&) = default;
};

// `first * first_factor + second * second_factor`, if that fits.
constexpr std::optional<combination> combined(const combination& first, std::int64_t first_factor,
                                              const combination& second,
                                              std::int64_t second_factor) {
  constexpr auto fits = [](std::int64_t number) {
    constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
    return -most <= number && number <= most;
  };
  if (!fits(first_factor) || !fits(second_factor)) return std::nullopt;
  constexpr auto part = [](const combination& of, std::size_t at) {
    return at < combination::capacity ? of.parts[at] : combination::multiple{};
  };
  combination sum;
  for (std::size_t i = 0, j = 0, count = 0;;) {
    const combination::multiple left = part(first, i);
    const combination::multiple right = part(second, j);
    if (left.factor == 0 && right.factor == 0) return sum;
    const std::uint32_t anchor = std::min(left.anchor, right.anchor);
    std::int64_t factor = 0;
    if (left.anchor == anchor) factor += left.factor * first_factor, ++i;
    if (right.anchor == anchor) factor += right.factor * second_factor, ++j;
    if (factor == 0) continue;
    if (count == combination::capacity || !fits(factor)) return std::nullopt;
    sum.parts[count++] = {anchor, static_cast<std::int32_t>(factor)};
  }
}

// `run * value - rise` lies in `error`, and `run > 0`. So `(x - y) / 8 * 8 + y` is within 7 of `x`.
struct trend {
  combination rise;
  std::int64_t run = 1;
  interval error{0, 0};

  // Every term follows itself.
  static constexpr trend of_itself(std::uint32_t id) { return {{{{{id, 1}}}}}; }
};

// That of `first + second * sign`. There is none if it has too many anchors, or overflows.
constexpr std::optional<trend> combined(const trend& first, const trend& second,
                                        std::int64_t sign) {
  const bool same_run = first.run == second.run;
  const std::int64_t first_factor = same_run ? 1 : second.run;
  const std::int64_t second_factor = same_run ? sign : first.run * sign;
  const std::optional<combination> rise =
      combined(first.rise, first_factor, second.rise, second_factor);
  const bound run = bound(first.run) * first_factor;
  const interval error = first.error * first_factor + second.error * second_factor;
  return rise && run.known() && error.bounded() ? std::optional(trend{*rise, *run, error})
                                                : std::nullopt;
}

// The bounds of a value whose trend has no anchors.
constexpr interval range_of(const trend& level) {
  return {-(-level.error.low / level.run), level.error.high / level.run};
}

}  // namespace simplify
