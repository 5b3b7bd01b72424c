// What arith's operations mean, in the terms of graft's proofs: wrapping bit-vectors with poison,
// where a select has computed both arms already.
//
//   graft::verify<peepholes>(mlir_example::meanings).all_proved()
#pragma once

#include <string>
#include <string_view>

#include <graft/adapt/mlir_ops.hpp>
#include <graft/check/semantics.hpp>

namespace mlir_example {
namespace smt {

using graft::smt_call;
using graft::smt_meaning;

inline constexpr std::string_view too_far = "(bvuge $1 (_ bv$w $w))";
inline constexpr std::string_view divides = "(and (not $p1) (distinct $1 (_ bv0 $w)))";

inline std::string widened(bool is_signed, const std::string& bits, const std::string& term) {
  return (is_signed ? "((_ sign_extend " : "((_ zero_extend ") + bits + ") " + term + ')';
}

template <bool Signed>
smt_meaning extension(const smt_call& call) {
  const int more = call.type.bits - call.types[0].bits;
  if (more <= 0) return {};
  return {call.format(widened(Signed, std::to_string(more), "$0"))};
}

// An operation wraps if computing it with twice the bits gives another number.
template <bool Signed>
smt_meaning no_wrap(const smt_call& call) {
  if (call.name == "<<") {
    return {.poison = call.format(Signed ? "(distinct (bvashr (bvshl $0 $1) $1) $0)"
                                         : "(distinct (bvlshr (bvshl $0 $1) $1) $0)")};
  }
  if (call.name != "+" && call.name != "-" && call.name != "*") return {};
  const std::string op = call.name == "+" ? "(bvadd " : call.name == "-" ? "(bvsub " : "(bvmul ";
  const auto wide = [](const std::string& term) { return widened(Signed, "$w", term); };
  return {.poison = call.format("(distinct " + op + wide("$0") + ' ' + wide("$1") + ") " +
                                wide(op + "$0 $1)") + ')')};
}

// Signed operators are spelt out, since the proofs take i1 for an unsigned boolean.
constexpr graft::semantics meanings_at(graft::scalar_type type) {
  namespace ops = graft::ops;
  namespace own = graft::mlir_ops;
  return graft::wrapping_bit_vectors(type)
      .with_poison()
      .eager()
      .wrapping_folds()
      .smt(own::remui, "(bvurem $0 $1)", divides)
      .smt(ops::shl, "(bvshl $0 $1)", "", too_far)
      .smt(own::shrui, "(bvlshr $0 $1)", "", too_far)
      .smt(ops::lt, "(bvslt $0 $1)")
      .smt(ops::le, "(bvsle $0 $1)")
      .smt(ops::gt, "(bvsgt $0 $1)")
      .smt(ops::ge, "(bvsge $0 $1)")
      .smt(own::ult, "(bvult $0 $1)")
      .smt(ops::min, "(ite (bvslt $0 $1) $0 $1)")
      .smt(ops::max, "(ite (bvslt $0 $1) $1 $0)")
      .smt(own::extui, extension<false>)
      .smt(own::extsi, extension<true>)
      .flag(own::has_nsw, no_wrap<true>)
      .flag(own::has_nuw, no_wrap<false>);
}

}  // namespace smt

/// Patterns are proved for every way to give them the types i1, i8 and i32.
inline constexpr graft::semantics meanings =
    smt::meanings_at(graft::int_type(8)).also(graft::int_type(32)).also(graft::bool_type());

}  // namespace mlir_example
