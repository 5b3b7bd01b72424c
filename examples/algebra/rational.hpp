// Exact fractions of 64-bit integers.
#pragma once

#include <compare>
#include <cstdint>

namespace algebra {

// In lowest terms, with a positive denominator. A denominator of 0 marks one of the two failures
// below, which every operation passes on.
struct rational {
  std::int64_t numerator = 0;
  std::int64_t denominator = 1;

  constexpr bool is_number() const { return denominator != 0; }
  friend constexpr bool operator==(rational, rational) = default;
};

inline constexpr rational too_large{0, 0};
inline constexpr rational undefined{1, 0};  // a division by zero

rational operator+(rational left, rational right);
rational operator*(rational left, rational right);
rational operator-(rational number);
// The exponent is an integer. 0^0 is 1.
rational raise(rational base, rational exponent);

// By value. The failures come after every number.
std::strong_ordering operator<=>(rational left, rational right);

}  // namespace algebra
