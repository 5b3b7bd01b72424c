#include "algebra/order.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "algebra/parts.hpp"

namespace algebra {
namespace {

// Equal terms are one node, so this follows one path down.
std::strong_ordering compare_bases(const store& terms, term left, term right) {
  using traits = graft::ir_traits<term>;
  if (left == right) return std::strong_ordering::equal;
  if (traits::kind(left) != traits::kind(right)) {
    return std::pair(left.is(sum), traits::kind(left)) <=>
           std::pair(right.is(sum), traits::kind(right));
  }
  if (left.is(graft::ops::constant)) return terms.value(left) <=> terms.value(right);
  if (left.is(graft::ops::variable)) return left.name() <=> right.name();
  for (std::size_t i = 0; i < std::min(left.arity(), right.arity()); ++i) {
    if (left.operand(i) != right.operand(i))
      return compare_summands(terms, left.operand(i), right.operand(i));
  }
  return right.arity() <=> left.arity();
}

}  // namespace

std::strong_ordering compare_factors(const store& terms, term left, term right) {
  if (base_of(left) != base_of(right)) return compare_bases(terms, base_of(left), base_of(right));
  const std::strong_ordering order = exponent_of(terms, right) <=> exponent_of(terms, left);
  return order != 0 ? order : left.id() <=> right.id();
}

std::strong_ordering compare_summands(const store& terms, term left, term right) {
  const monomial one(terms, left);
  const monomial other(terms, right);
  for (std::size_t i = 0; i < std::min(one.size(), other.size()); ++i) {
    if (one.factor(i) != other.factor(i))
      return compare_factors(terms, one.factor(i), other.factor(i));
  }
  if (one.size() != other.size()) return other.size() <=> one.size();
  const std::strong_ordering order = one.coefficient() <=> other.coefficient();
  return order != 0 ? order : left.id() <=> right.id();
}

}  // namespace algebra
