// The order of operands, as a polynomial is usually written: `2*x^2 + x*y + x + sin(x) + 1`.
// Both orders are total, and on normal forms neither depends on which term was made first.
#pragma once

#include <compare>

#include "algebra/terms.hpp"

namespace algebra {

// Numbers come first, then variables by name, then calls, then sums. Higher powers come first.
std::strong_ordering compare_factors(const store& terms, term left, term right);

// By their factors, with a number last.
std::strong_ordering compare_summands(const store& terms, term left, term right);

}  // namespace algebra
