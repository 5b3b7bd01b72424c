#include "algebra/rational.hpp"

#include <cstdlib>
#include <utility>

namespace algebra {
namespace {

// Holds the sum of two products, so only a result that is itself too large fails.
__extension__ using wide = __int128;

rational reduced(wide numerator, wide denominator) {
  wide divisor = denominator;
  for (wide left = numerator < 0 ? -numerator : numerator; divisor != 1 && left != 0;)
    left = std::exchange(divisor, left) % left;
  if (divisor != 1) {
    numerator /= divisor;
    denominator /= divisor;
  }
  // Without INT64_MIN, every number can be negated.
  if (numerator > INT64_MAX || numerator < -INT64_MAX || denominator > INT64_MAX) return too_large;
  return {static_cast<std::int64_t>(numerator), static_cast<std::int64_t>(denominator)};
}

rational reciprocal(rational number) {
  if (number.numerator == 0) return undefined;
  return {number.numerator < 0 ? -number.denominator : number.denominator,
          std::abs(number.numerator)};
}

}  // namespace

rational operator+(rational left, rational right) {
  if (!left.is_number() || !right.is_number()) return left.is_number() ? right : left;
  return reduced(
      wide{left.numerator} * right.denominator + wide{right.numerator} * left.denominator,
      wide{left.denominator} * right.denominator);
}

rational operator*(rational left, rational right) {
  if (!left.is_number() || !right.is_number()) return left.is_number() ? right : left;
  return reduced(wide{left.numerator} * right.numerator,
                 wide{left.denominator} * right.denominator);
}

rational operator-(rational number) { return number * rational{-1}; }

rational raise(rational base, rational exponent) {
  if (!base.is_number() || !exponent.is_number()) return base.is_number() ? exponent : base;
  if (exponent.numerator < 0) base = reciprocal(base);
  rational result{1};
  for (std::int64_t left = std::abs(exponent.numerator); left != 0; left /= 2) {
    if (left % 2 != 0) result = result * base;
    base = base * base;
  }
  return result;
}

std::strong_ordering operator<=>(rational left, rational right) {
  if (!left.is_number() || !right.is_number()) {
    return std::pair(!left.is_number(), left.numerator) <=>
           std::pair(!right.is_number(), right.numerator);
  }
  return wide{left.numerator} * right.denominator <=> wide{right.numerator} * left.denominator;
}

}  // namespace algebra
