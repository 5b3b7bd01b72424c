// Intervals of unbounded integers with 64-bit ends. An end that would overflow becomes unknown.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>

namespace simplify {

// A number, or unknown. Arithmetic on an unknown gives unknown, and no comparison with one holds.
class bound {
 public:
  constexpr bound() = default;
  // The least 64-bit number stands for unknown, so every known one can be negated.
  constexpr bound(std::int64_t value) : value_(value) {}

  constexpr bool known() const { return value_ != unknown; }
  constexpr std::int64_t operator*() const { return value_; }
  constexpr std::optional<std::int64_t> get() const {
    return known() ? std::optional(value_) : std::nullopt;
  }

  friend constexpr bound operator-(bound only) { return only.known() ? bound(-*only) : bound(); }
  friend constexpr bound operator+(bound first, bound second) {
    std::int64_t sum = 0;
    if (!first.known() || !second.known() || __builtin_add_overflow(*first, *second, &sum)) {
      return {};
    }
    return sum;
  }
  friend constexpr bound operator-(bound first, bound second) { return first + -second; }
  friend constexpr bound operator*(bound first, bound second) {
    std::int64_t product = 0;
    if (!first.known() || !second.known() || __builtin_mul_overflow(*first, *second, &product)) {
      return {};
    }
    return product;
  }
  // Rounds down. The divisor is positive.
  friend constexpr bound operator/(bound dividend, bound divisor) {
    if (!dividend.known() || !divisor.known()) return {};
    if (*divisor == 1) return dividend;
    return *dividend / *divisor - (*dividend % *divisor < 0 ? 1 : 0);
  }
  friend constexpr bool operator<=(bound first, bound second) {
    return first.known() && *first <= *second;
  }
  friend constexpr bool operator==(bound first, bound second) {
    return first.known() && *first == *second;
  }

 private:
  static constexpr std::int64_t unknown = std::numeric_limits<std::int64_t>::min();
  std::int64_t value_ = unknown;
};

// These two are unknown if either operand is.
constexpr bound least(bound first, bound second) { return std::min(*first, *second); }
constexpr bound greatest(bound first, bound second) { return -least(-first, -second); }
// These two are unknown only if both are.
constexpr bound greatest_known(bound first, bound second) { return std::max(*first, *second); }
constexpr bound least_known(bound first, bound second) { return -greatest_known(-first, -second); }

struct interval {
  bound low;
  bound high;

  constexpr bool bounded() const { return low.known() && high.known(); }
  constexpr bool is_point() const { return low == high; }
};

constexpr interval operator-(interval only) { return {-only.high, -only.low}; }
constexpr interval operator+(interval first, interval second) {
  return {first.low + second.low, first.high + second.high};
}
constexpr interval hull(interval first, interval second) {
  return {least(first.low, second.low), greatest(first.high, second.high)};
}
// Empty where the assumptions contradict each other. Anything is true there.
constexpr interval overlap(interval first, interval second) {
  return {greatest_known(first.low, second.low), least_known(first.high, second.high)};
}
constexpr interval minimum(interval first, interval second) {
  return {least(first.low, second.low), least_known(first.high, second.high)};
}
constexpr interval maximum(interval first, interval second) { return -minimum(-first, -second); }

constexpr interval operator*(interval range, bound factor) {
  if (factor == 0) return {0, 0};
  return 0 <= factor ? interval{range.low * factor, range.high * factor}
                     : interval{range.high * factor, range.low * factor};
}

constexpr interval operator*(interval first, interval second) {
  if (second.is_point()) return first * second.low;
  if (second.bounded()) return hull(first * second.low, first * second.high);
  if (first.bounded()) return hull(second * first.low, second * first.high);
  if (0 <= first.low && 0 <= second.low) return {first.low * second.low, {}};
  return {};
}

// Euclidean, with 0 for a divisor of 0.
constexpr interval operator/(interval dividend, interval divisor) {
  if (divisor.is_point() && 1 <= divisor.low) {
    return {dividend.low / divisor.low, dividend.high / divisor.low};
  }
  if (divisor.is_point() && divisor.low <= -1) return -(dividend / -divisor);
  // A positive divisor moves the dividend towards 0, and a negative one mirrors that.
  const bound least_divisor = greatest_known(divisor.low, 1);
  const interval towards_zero =
      hull({dividend.low / least_divisor, dividend.high / least_divisor}, {0, 0});
  return 0 <= divisor.low ? towards_zero : hull(towards_zero, -towards_zero);
}

constexpr interval operator%(interval dividend, interval divisor) {
  const bound below_divisor = greatest(greatest(divisor.high, -divisor.low) - 1, 0);
  return {0, 0 <= dividend.low ? least_known(dividend.high, below_divisor) : below_divisor};
}

}  // namespace simplify
