// The order of the terms in a linear form. A proof is sound in any order, and this one lets it find
// the most.
#pragma once

#include <cstdint>
#include <tuple>

#include "simplify/ir.hpp"

namespace simplify {

// Lowest first. Those up to `nonlinear` are *atoms*, which no rule takes apart.
enum class rank : std::uint8_t {
  remainder,          // x % 8
  shifted_remainder,  // (x + 1) % 8
  variable,
  nonlinear,          // x * y, x / y
  varying_remainder,  // x % y
  compound,
  constant,
};

namespace ranking {

namespace ops = graft::ops;

constexpr bool has_constant(term node) {
  return node.arity() == 2 && node.operand(1).is(ops::constant);
}
constexpr bool is_choice(term node) {
  return node.is(ops::min) || node.is(ops::max) || node.is(ops::select);
}

constexpr rank of_remainder(term dividend) {
  if (is_choice(dividend) || (dividend.is(ops::div) && has_constant(dividend)))
    return rank::compound;
  return dividend.is(ops::add) && has_constant(dividend) ? rank::shifted_remainder
                                                         : rank::remainder;
}

constexpr bool opens_product(term factor, term other) {
  return factor.is(ops::add) || factor.is(ops::sub) || is_choice(factor) ||
         (factor.is(ops::mul) && has_constant(factor)) ||
         (factor.is(ops::div) && factor.operand(1) == other);
}

}  // namespace ranking

constexpr rank rank_of(term node) {
  using namespace ranking;
  if (node.arity() == 0) return node.is(ops::constant) ? rank::constant : rank::variable;
  if (node.is(ops::mod))
    return has_constant(node) ? of_remainder(node.operand(0)) : rank::varying_remainder;
  if (node.is(ops::div)) return has_constant(node) ? rank::compound : rank::nonlinear;
  if (!node.is(ops::mul) || has_constant(node)) return rank::compound;
  const term left = node.operand(0);
  const term right = node.operand(1);
  return opens_product(left, right) || opens_product(right, left) || left.id() > right.id()
             ? rank::compound
             : rank::nonlinear;
}

// In one rank the newer term is the higher, but the remainders of one term stand together.
constexpr bool ranks_above(term first, term second) {
  const rank own = rank_of(first);
  if (const rank other = rank_of(second); own != other) return own > other;
  if (own != rank::remainder) return first.id() > second.id();
  const auto key = [](term node) {
    return std::tuple(node.operand(0).id(), node.operand(1).value().bits);
  };
  return key(first) > key(second);
}

}  // namespace simplify
