// The arena's traits, with fractions for arithmetic and the store's sorting constructors.
#pragma once

#include <optional>
#include <span>

#include "algebra/terms.hpp"

namespace algebra {

// A fold that declined on overflow would leave like terms apart, and nobody would know. So it gives
// a failure as its value, which the store remembers.
struct fractions {
  using value = rational;
  template <auto Op>
  using tag = graft::tag<Op>;

  static std::optional<rational> from_literal(graft::scalar literal) {
    return rational{literal.bits};
  }
  static std::optional<rational> from_literal(graft::scalar literal, rational /*sibling*/) {
    return from_literal(literal);
  }
  static bool is(rational constant, graft::scalar literal) {
    return constant == rational{literal.bits};
  }

  static std::optional<bool> compare(tag<graft::ops::eq> /*op*/, rational left, rational right) {
    return left == right;
  }
  static std::optional<bool> compare(tag<graft::ops::gt> /*op*/, rational left, rational right) {
    return left.is_number() && right.is_number() ? std::optional(left > right) : std::nullopt;
  }
  static std::optional<rational> apply(tag<graft::ops::add> /*op*/, rational left, rational right) {
    return left + right;
  }
  static std::optional<rational> apply(tag<graft::ops::sub> /*op*/, rational left, rational right) {
    return left + -right;
  }
  static std::optional<rational> apply(tag<graft::ops::mul> /*op*/, rational left, rational right) {
    return left * right;
  }
};

struct traits : graft::ir_traits<term> {
  using base = graft::ir_traits<term>;
  using arithmetic = fractions;
  using site = graft::site<term, type>;

  static constexpr bool builds_verbatim = false;

  rational value_of(term constant) const { return terms->value(constant); }
  term make_constant(rational value, site /*where*/) const { return terms->number(value); }

  template <class Entry>
  term build(Entry entry, std::span<term> operands, site where) const {
    if (Entry::op.id == sum.id) return terms->sum_of({operands.begin(), operands.end()});
    if (Entry::op.id == product.id) return terms->product_of({operands.begin(), operands.end()});
    return base::build(entry, operands, where);
  }
  term rebuild(term old, std::span<term> operands) const {
    if (old.is(sum)) return terms->sum_of({operands.begin(), operands.end()});
    if (old.is(product)) return terms->product_of({operands.begin(), operands.end()});
    return base::rebuild(old, operands);
  }

  store* terms;
};

}  // namespace algebra
