// `z3::expr` as an IR. The handle has no default constructor, and the constants are rationals of
// any size, with 0 and 1 for the booleans. Rules reach under any function, but not a quantifier.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <z3++.h>

#include <graft/adapt/exact_arithmetic.hpp>
#include <graft/ir/traits.hpp>

#include "z3/tags.hpp"

template <>
struct graft::ir_traits<z3::expr> {
  using node = z3::expr;
  using type = Z3_sort_kind;
  using arithmetic = rational_arithmetic<>;
  using rational = arithmetic::value;
  using place = site<node, type>;
  using kinds =
      graft::kinds<graft::kind<ops::constant, Z3_OP_ANUM>, graft::kind<ops::constant, Z3_OP_TRUE>,
                   graft::kind<ops::constant, Z3_OP_FALSE>, graft::kind<smt::sum, Z3_OP_ADD>,
                   graft::kind<smt::product, Z3_OP_MUL>, graft::kind<ops::sub, Z3_OP_SUB>,
                   graft::kind<ops::neg, Z3_OP_UMINUS>, graft::kind<ops::div, Z3_OP_DIV>,
                   graft::kind<smt::to_real, Z3_OP_TO_REAL>, graft::kind<ops::lt, Z3_OP_LT>,
                   graft::kind<ops::le, Z3_OP_LE>, graft::kind<ops::gt, Z3_OP_GT>,
                   graft::kind<ops::ge, Z3_OP_GE>, graft::kind<ops::eq, Z3_OP_EQ>,
                   graft::kind<smt::all_of, Z3_OP_AND>, graft::kind<smt::any_of, Z3_OP_OR>,
                   graft::kind<ops::logical_not, Z3_OP_NOT>, graft::kind<ops::select, Z3_OP_ITE>>;
  static constexpr bool pure = true;
  static constexpr bool hash_consed = true;

  static Z3_decl_kind kind(const node& term) {
    return term.is_app() ? term.decl().decl_kind() : Z3_OP_INTERNAL;
  }
  static std::size_t arity(const node& term) { return term.is_app() ? term.num_args() : 0; }
  static node operand(const node& term, std::size_t index) {
    return term.arg(static_cast<unsigned>(index));
  }
  // A number's value is a part of its declaration.
  static bool same_payload(const node& one, const node& other) {
    return one.is_app() && other.is_app() ? z3::eq(one.decl(), other.decl()) : z3::eq(one, other);
  }
  static unsigned identity(const node& term) { return term.id(); }
  static type type_of(const node& term) { return term.get_sort().sort_kind(); }
  static type boolean_type(type /*compared*/) { return Z3_BOOL_SORT; }
  static rational value_of(const node& term) {
    if (term.is_bool()) return term.is_true() ? 1 : 0;
    return rational(Z3_get_numeral_string(term.ctx(), term));
  }

  static node rebuild(const node& old, std::span<node> operands) {
    return old.decl()(static_cast<unsigned>(operands.size()), operands.data());
  }

  static node build(Z3_decl_kind own, std::span<node> operands, const place& where) {
    z3::expr_vector all(where.origin.ctx());
    for (const node& operand : operands) all.push_back(operand);
    switch (own) {
      case Z3_OP_ADD:
      case Z3_OP_MUL:
        // Z3 has no empty sum or product: it would have no sort.
        if (operands.empty()) return make_constant(own == Z3_OP_ADD ? 0 : 1, where).value();
        return own == Z3_OP_ADD ? z3::sum(all) : multiply(all);
      case Z3_OP_AND:
        return z3::mk_and(all);
      case Z3_OP_OR:
        return z3::mk_or(all);
      case Z3_OP_NOT:
        return !operands[0];
      case Z3_OP_UMINUS:
        return -operands[0];
      case Z3_OP_TO_REAL:
        return z3::to_real(operands[0]);
      case Z3_OP_SUB:
        return operands[0] - operands[1];
      case Z3_OP_DIV:
        return operands[0] / operands[1];
      case Z3_OP_LT:
        return operands[0] < operands[1];
      case Z3_OP_LE:
        return operands[0] <= operands[1];
      case Z3_OP_GT:
        return operands[0] > operands[1];
      case Z3_OP_GE:
        return operands[0] >= operands[1];
      case Z3_OP_EQ:
        return operands[0] == operands[1];
      default:
        return z3::ite(operands[0], operands[1], operands[2]);
    }
  }

  // A fraction is no integer, so the rule that would make one declines.
  static std::optional<node> make_constant(const rational& value, const place& where) {
    z3::context& context = where.origin.ctx();
    if (where.type == Z3_BOOL_SORT) return context.bool_val(value != 0);
    if (where.type == Z3_REAL_SORT) return context.real_val(value.str().c_str());
    if (where.type != Z3_INT_SORT || denominator(value) != 1) return std::nullopt;
    return context.int_val(value.str().c_str());
  }

 private:
  // Z3's C++ interface has only the binary product.
  static node multiply(const z3::expr_vector& factors) {
    const z3::array<Z3_ast> all(factors);
    return z3::to_expr(factors.ctx(), Z3_mk_mul(factors.ctx(), all.size(), all.ptr()));
  }
};
