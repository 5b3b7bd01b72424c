// The size of a term as a tree, which with sharing can outgrow any integer, and a `double` too.
#pragma once

#include <compare>
#include <cstddef>
#include <limits>
#include <span>

namespace graft::detail::eqsat {

// `digits * 2^exponent`, rounded down. The exponent is as low as it can be, so the order of the
// fields is that of the numbers, and those that fit in `digits` are exact.
struct wide_size {
  std::size_t exponent = 0;
  std::size_t digits = 0;

  friend constexpr auto operator<=>(const wide_size&, const wide_size&) = default;

  friend constexpr wide_size operator+(const wide_size& first, const wide_size& second) {
    constexpr std::size_t bits = std::numeric_limits<std::size_t>::digits;
    const bool first_leads = first.exponent >= second.exponent;
    const wide_size& high = first_leads ? first : second;
    const wide_size& low = first_leads ? second : first;
    const std::size_t shift = high.exponent - low.exponent;
    const std::size_t sum = high.digits + (shift < bits ? low.digits >> shift : 0);
    if (sum >= high.digits) return {high.exponent, sum};
    return {high.exponent + 1, std::size_t{1} << (bits - 1) | sum >> 1U};  // with the carry
  }
};

struct wide_term_size {
  constexpr wide_size operator()(const auto& /*node*/, std::span<const wide_size> operands) const {
    wide_size total{.digits = 1};
    for (const wide_size& operand : operands) total = total + operand;
    return total;
  }
};

}  // namespace graft::detail::eqsat
