// Exact stand-ins for the real numbers, so that values can be compared without a tolerance.
#pragma once

#include <cstdint>
#include <stdexcept>

#include "support/random.hpp"

namespace algebra_tests {

// An integer modulo a prime. That is 3 modulo 4, so `1 + t*t` is never 0.
class residue {
 public:
  explicit residue(std::int64_t number = 0) : value_((number % prime + prime) % prime) {}

  friend bool operator==(residue, residue) = default;
  friend residue operator+(residue a, residue b) { return residue(a.value_ + b.value_); }
  friend residue operator*(residue a, residue b) { return residue(a.value_ * b.value_); }

  friend residue inverse(residue a) {
    if (a.value_ == 0) throw std::domain_error("division by zero");
    residue result(1);
    for (std::int64_t left = prime - 2; left != 0; left /= 2, a = a * a) {
      if (left % 2 != 0) result = result * a;
    }
    return result;
  }

  // These are random but for sin^2 + cos^2 = 1 and their values at 0 or 1, so a rule that assumed
  // anything else of them would be caught.
  friend residue sin(residue a) {
    const residue t = a.scrambled(1);
    return (t + t) * inverse(residue(1) + t * t);
  }
  friend residue cos(residue a) {
    const residue t = a.scrambled(1);
    return (residue(1) + residue(-1) * t * t) * inverse(residue(1) + t * t);
  }
  friend residue exp(residue a) { return residue(1) + a.scrambled(2); }
  friend residue log(residue a) { return (a + residue(-1)).scrambled(3); }

 private:
  static constexpr std::int64_t prime = (std::int64_t{1} << 31U) - 1;

  residue scrambled(std::uint64_t salt) const {
    support::random bits(4 * static_cast<std::uint64_t>(value_) + salt);
    return residue(value_ == 0 ? 0 : static_cast<std::int64_t>(bits.below(prime)));
  }

  std::int64_t value_;
};

// A value with its derivative. `dual<dual<residue>>` has second derivatives.
template <class Number>
struct dual {
  explicit dual(std::int64_t number = 0) : value(number) {}
  dual(Number own, Number rate) : value(own), slope(rate) {}

  friend dual operator+(dual a, dual b) { return {a.value + b.value, a.slope + b.slope}; }
  friend dual operator*(dual a, dual b) {
    return {a.value * b.value, a.slope * b.value + a.value * b.slope};
  }
  friend dual inverse(dual a) {
    const Number over = inverse(a.value);
    return {over, Number(-1) * a.slope * over * over};
  }
  friend dual sin(dual a) { return {sin(a.value), a.slope * cos(a.value)}; }
  friend dual cos(dual a) { return {cos(a.value), Number(-1) * a.slope * sin(a.value)}; }
  friend dual exp(dual a) { return {exp(a.value), a.slope * exp(a.value)}; }
  friend dual log(dual a) { return {log(a.value), a.slope * inverse(a.value)}; }

  Number value;
  Number slope;
};

template <class Number>
Number to_the(Number base, std::int64_t exponent) {
  const Number factor = exponent < 0 ? inverse(base) : base;
  Number result(1);
  for (std::int64_t i = 0; i < exponent || i < -exponent; ++i) result = result * factor;
  return result;
}

}  // namespace algebra_tests
