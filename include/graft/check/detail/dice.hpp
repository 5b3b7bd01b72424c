// Seeded random numbers and values, for the random tests.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include <graft/ir/scalar.hpp>

namespace graft::detail::check {

// The same numbers with every standard library.
class dice {
 public:
  dice(std::uint64_t seed, bool extremes) : state_(seed), extremes_(extremes) {}

  std::uint64_t next() {
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15ULL;
    for (int round = 0; round < 2; ++round) mixed = (mixed ^ mixed >> 31U) * 0xd6e8feb86659fd93ULL;
    return mixed ^ mixed >> 32U;
  }
  std::size_t below(std::size_t limit) { return static_cast<std::size_t>(next() % limit); }
  std::int64_t within(std::int64_t size) {
    return static_cast<std::int64_t>(below(static_cast<std::size_t>(2 * size + 1))) - size;
  }
  template <class T>
  const T& pick(const std::vector<T>& from) {
    return from[below(from.size())];
  }

  // Mostly small, and sometimes at an edge of the type.
  scalar value(scalar_type type) {
    if (type.is_boolean()) return scalar::of(below(2) == 0);
    const bool rare = extremes_ && below(10) == 0;
    if (type.is_float()) {
      constexpr double infinity = std::numeric_limits<double>::infinity();
      constexpr double edges[] = {0.0,       -0.0,    infinity,
                                  -infinity, 0x1p100, std::numeric_limits<double>::quiet_NaN()};
      if (extremes_ && below(4) == 0) return {scalar::of(edges[below(6)]).bits, type};
      return *scalar::of(static_cast<double>(within(40)) / 10).to(type);
    }
    const auto slight = static_cast<std::uint64_t>(within(below(3) == 0 ? 40 : 4));
    const unsigned spare = 64U - type.bits;
    const std::uint64_t top = (slight << spare) + (rare ? std::uint64_t{1} << 63U : 0);
    return {type.is_signed() ? static_cast<std::int64_t>(top) >> spare
                             : static_cast<std::int64_t>(top >> spare),
            type};
  }

 private:
  std::uint64_t state_;
  bool extremes_;
};

}  // namespace graft::detail::check
