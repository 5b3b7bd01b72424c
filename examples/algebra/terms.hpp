// The terms of graft-algebra: the library's arena, with fractions for constants.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include <graft/ir/arena.hpp>

#include "algebra/rational.hpp"

namespace algebra {

// `a - b` is `sum(a, product(-1, b))`, and `a / b` is `product(a, power(b, -1))`.
inline constexpr graft::op<"sum", graft::variadic> sum;
inline constexpr graft::op<"product", graft::variadic> product;
inline constexpr graft::op<"power", 2> power;  // the exponent is an integer constant
inline constexpr graft::op<"diff", 2> diff;    // the second operand is a variable
inline constexpr graft::op<"sin", 1> sine;
inline constexpr graft::op<"cos", 1> cosine;
inline constexpr graft::op<"exp", 1> exponential;
inline constexpr graft::op<"log", 1> logarithm;

using arena = graft::arena<sum, product, power, diff, sine, cosine, exponential, logarithm>;
using term = arena::term;

// Empty unless the term is a call of one of the four functions.
std::string_view function_name(term call);

// Owns terms. It sorts the operands of sums and products, so `x*y` and `y*x` are one node.
class store {
 public:
  term number(rational value);
  rational value(term constant) const {
    return values_[static_cast<std::size_t>(constant.value().bits)];
  }
  term variable(std::string_view name) { return nodes_.variable(name); }

  template <class Op, class... Terms>
    requires(Op::arity != graft::variadic)
  term make(Op op, Terms... operands) {
    return nodes_.make(op, operands...);
  }
  term sum_of(std::vector<term> summands);
  term product_of(std::vector<term> factors);

  // The first constant that was no number.
  std::optional<rational> failure() const { return failure_; }

 private:
  arena nodes_;
  std::vector<rational> values_;  // a constant in the arena is an index into these
  std::map<rational, term> constants_;
  std::optional<rational> failure_;
};

}  // namespace algebra
