// What LLVM's instructions mean, in the terms of graft's proofs: wrapping bit-vectors with poison,
// where a select has computed both arms already.
//
//   graft::verify<peepholes>(llvm_pass::meanings).all_proved()
#pragma once

#include <string>
#include <string_view>

#include <graft/adapt/llvm_ops.hpp>
#include <graft/check/semantics.hpp>

namespace llvm_pass {
namespace smt {

using graft::smt_call;
using graft::smt_meaning;

inline constexpr std::string_view too_far = "(bvuge $1 (_ bv$w $w))";
inline constexpr std::string_view divides = "(and (not $p1) (distinct $1 (_ bv0 $w)))";
// A dividend that is poison could be the least number.
inline constexpr std::string_view divides_signed =
    "(and (not $p1) (distinct $1 (_ bv0 $w)) (or (distinct $1 (bvnot (_ bv0 $w)))"
    " (and (not $p0) (distinct $0 (bvshl (_ bv1 $w) (bvsub (_ bv$w $w) (_ bv1 $w)))))))";

template <bool Signed>
smt_meaning extend(const smt_call& call) {
  const int more = call.type.bits - call.types[0].bits;
  if (more <= 0) return {};
  return {call.format((Signed ? "((_ sign_extend " : "((_ zero_extend ") + std::to_string(more) +
                      ") $0)")};
}

inline smt_meaning truncate(const smt_call& call) {
  if (call.type.bits >= call.types[0].bits) return {};
  return {call.format("((_ extract " + std::to_string(call.type.bits - 1) + " 0) $0)")};
}

inline std::string has_bit(int place) {
  const std::string number = std::to_string(place);
  return "(= ((_ extract " + number + ' ' + number + ") $0) #b1)";
}

inline smt_meaning count_ones(const smt_call& call) {
  std::string sum = "(bvadd (_ bv0 $w)";
  for (int place = 0; place < call.type.bits; ++place)
    sum += " (ite " + has_bit(place) + " (_ bv1 $w) (_ bv0 $w))";
  return {call.format(sum + ')')};
}

inline smt_meaning count_trailing_zeros(const smt_call& call) {
  std::string cases;
  for (int place = 0; place < call.type.bits; ++place)
    cases += "(ite " + has_bit(place) + " (_ bv" + std::to_string(place) + " $w) ";
  return {call.format(cases + "(_ bv$w $w)" + std::string(call.type.bits, ')'))};
}

// An instruction wraps if computing it with twice the bits gives another number. Any other
// operator gets no poison from the flag, so no proof can rest on it.
template <bool Signed>
smt_meaning no_wrap(const smt_call& call) {
  const auto wide = [](const std::string& term) {
    return (Signed ? "((_ sign_extend $w) " : "((_ zero_extend $w) ") + term + ')';
  };
  if (call.name == "<<") {
    return {.poison = call.format(Signed ? "(distinct (bvashr (bvshl $0 $1) $1) $0)"
                                         : "(distinct (bvlshr (bvshl $0 $1) $1) $0)")};
  }
  if (call.name != "+" && call.name != "-" && call.name != "*") return {};
  const std::string op = call.name == "+" ? "(bvadd " : call.name == "-" ? "(bvsub " : "(bvmul ";
  return {.poison = call.format("(distinct " + op + wide("$0") + ' ' + wide("$1") + ") " +
                                wide(op + "$0 $1)") + ')')};
}

inline smt_meaning exact(const smt_call& call) {
  if (call.name != "/") return {};
  return {.poison = call.format("(distinct (bvsrem $0 $1) (_ bv0 $w))")};
}

constexpr graft::semantics meanings_at(graft::scalar_type type) {
  namespace ops = graft::ops;
  namespace own = graft::llvm_ops;
  return graft::wrapping_bit_vectors(type)
      .with_poison()
      .eager()
      .wrapping_folds()
      .smt(ops::div, "(bvsdiv $0 $1)", divides_signed)
      .smt(ops::mod, "(bvsrem $0 $1)", divides_signed)
      .smt(own::udiv, "(bvudiv $0 $1)", divides)
      .smt(own::urem, "(bvurem $0 $1)", divides)
      .smt(ops::shl, "(bvshl $0 $1)", "", too_far)
      .smt(ops::shr, "(bvashr $0 $1)", "", too_far)
      .smt(own::lshr, "(bvlshr $0 $1)", "", too_far)
      .smt(ops::lt, "(bvslt $0 $1)")
      .smt(ops::le, "(bvsle $0 $1)")
      .smt(ops::gt, "(bvsgt $0 $1)")
      .smt(ops::ge, "(bvsge $0 $1)")
      .smt(own::ult, "(bvult $0 $1)")
      .smt(own::ule, "(bvule $0 $1)")
      .smt(own::ugt, "(bvugt $0 $1)")
      .smt(own::uge, "(bvuge $0 $1)")
      .smt(ops::min, "(ite (bvslt $0 $1) $0 $1)")
      .smt(ops::max, "(ite (bvslt $0 $1) $1 $0)")
      .smt(own::umin, "(ite (bvult $0 $1) $0 $1)")
      .smt(own::umax, "(ite (bvult $0 $1) $1 $0)")
      .smt(own::fshl,
           "(let ((n (bvurem $2 (_ bv$w $w)))) (bvor (bvshl $0 n) (bvlshr $1 (bvsub (_ bv$w $w) "
           "n))))")
      .smt(own::ctpop, count_ones)
      .smt(own::cttz, count_trailing_zeros)
      .smt(own::zext, extend<false>)
      .smt(own::sext, extend<true>)
      .smt(own::trunc, truncate)
      .flag(own::has_nsw, no_wrap<true>)
      .flag(own::has_nuw, no_wrap<false>)
      .flag(own::has_exact, exact);
}

}  // namespace smt

/// Patterns are proved for every way to give them the types i1, i8 and i32.
inline constexpr graft::semantics meanings =
    smt::meanings_at(graft::int_type(8)).also(graft::int_type(32)).also(graft::bool_type());

}  // namespace llvm_pass
