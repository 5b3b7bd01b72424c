// What LLVM's instructions mean, in the terms of graft's proofs: wrapping bit-vectors or IEEE 754
// floats, with poison, where a select has computed both arms already.
//
//   graft::verify<sum_rules>(llvm_pass::meanings).all_proved()
#pragma once

#include <cmath>
#include <string>
#include <string_view>

#include "llvm_pass/field_meanings.hpp"

namespace llvm_pass {
namespace smt {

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

// The queries on constants promise something only where they answer yes.
inline constexpr graft::op<"sadd_wraps", 2, graft::comparison> sadd_wraps;
inline constexpr graft::op<"ssub_wraps", 2, graft::comparison> ssub_wraps;
inline constexpr graft::op<"smul_wraps", 2, graft::comparison> smul_wraps;

template <char Operator>
smt_meaning wraps_signed(const smt_call& call) {
  return {call.format(wraps(std::string(1, Operator), true))};
}

constexpr graft::semantics meanings_at(graft::scalar_type type) {
  namespace ops = graft::ops;
  using namespace graft::placeholders;
  return with_fields(graft::wrapping_bit_vectors(type))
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
      .smt(sadd_wraps, wraps_signed<'+'>)
      .smt(ssub_wraps, wraps_signed<'-'>)
      .smt(smul_wraps, wraps_signed<'*'>)
      .guarantee(own::sadd_fits(x, y), !answer || !sadd_wraps(x, y))
      .guarantee(own::ssub_fits(x, y), !answer || !ssub_wraps(x, y))
      .guarantee(own::smul_fits(x, y), !answer || !smul_wraps(x, y))
      .guarantee(own::known_zeros(x), (x & answer) == 0)
      .guarantee(own::known_ones(x), (x & answer) == answer)
      .guarantee(own::known_negative(x), !answer || x < 0)
      .guarantee(own::known_non_negative(x), !answer || x >= 0)
      .guarantee(own::known_non_zero(x), !answer || x != 0)
      .guarantee(own::no_common_bits(x, y), !answer || (x & y) == 0)
      .flag(own::has_nsw, tested_flag<llvm_flags::nsw>)
      .flag(own::has_nuw, tested_flag<llvm_flags::nuw>)
      .flag(own::has_exact, tested_flag<llvm_flags::exact>);
}

inline std::string shape_of(graft::scalar_type real) { return real.bits == 32 ? "8 24" : "11 53"; }

// `Direction` is 1 to widen, and -1 to narrow.
template <int Direction>
smt_meaning resize_real(const smt_call& call) {
  if (!call.type.is_float() || !call.types[0].is_float()) return {};
  if ((call.type.bits - call.types[0].bits) * Direction <= 0) return {};
  return {call.format("((_ to_fp " + shape_of(call.type) + ") RNE $0)")};
}

template <bool Signed>
smt_meaning from_integer(const smt_call& call) {
  if (!call.type.is_float() || !call.types[0].is_integer()) return {};
  return {call.format((Signed ? "((_ to_fp " : "((_ to_fp_unsigned ") + shape_of(call.type) +
                      ") RNE $0)")};
}

template <bool Signed>
smt_meaning to_integer(const smt_call& call) {
  if (!call.type.is_integer() || !call.types[0].is_float()) return {};
  const auto bound = [&](std::string_view sign, int power) {
    return "((_ to_fp " + shape_of(call.types[0]) + ") RNE (" + std::string(sign) + " 0.0 " +
           std::to_string(std::ldexp(1.0, power)) + "))";
  };
  const int bits = call.type.bits;
  const std::string whole = "(fp.roundToIntegral RTZ $0)";
  const std::string above_least = Signed ? "(fp.geq " + whole + ' ' + bound("-", bits - 1) + ')'
                                         : "(fp.gt " + whole + ' ' + bound("-", 0) + ')';
  return {.value = call.format(Signed ? "((_ fp.to_sbv $w) RTZ $0)" : "((_ fp.to_ubv $w) RTZ $0)"),
          .poison = call.format("(not (and " + above_least + " (fp.lt " + whole + ' ' +
                                bound("+", Signed ? bits - 1 : bits) + ")))")};
}

// The tags have no meaning on the integers that conversions bring in.
template <graft::text Function>
smt_meaning on_reals(const smt_call& call) {
  if (!call.type.is_float()) return {};
  std::string applied = '(' + std::string(Function.view());
  for (const std::string& operand : call.operands) applied += ' ' + operand;
  return {applied + ')'};
}

constexpr graft::semantics real_meanings_at(graft::scalar_type type) {
  namespace fp = own::fp;
  using namespace graft::placeholders;
  return with_fields(graft::ieee_floats(type))
      .with_poison()
      .eager()
      .smt(fp::add, on_reals<"fp.add RNE">)
      .smt(fp::sub, on_reals<"fp.sub RNE">)
      .smt(fp::mul, on_reals<"fp.mul RNE">)
      .smt(fp::div, on_reals<"fp.div RNE">)
      .smt(fp::fma, on_reals<"fp.fma RNE">)
      .smt(fp::sqrt, on_reals<"fp.sqrt RNE">)
      .smt(fp::neg, on_reals<"fp.neg">)
      .smt(fp::abs, on_reals<"fp.abs">)
      .smt(fp::minnum, on_reals<"fp.min">)
      .smt(fp::maxnum, on_reals<"fp.max">)
      .smt(fp::floor, on_reals<"fp.roundToIntegral RTN">)
      .smt(fp::ceil, on_reals<"fp.roundToIntegral RTP">)
      .smt(fp::trunc, on_reals<"fp.roundToIntegral RTZ">)
      .smt(fp::round, on_reals<"fp.roundToIntegral RNA">)
      .smt(fp::roundeven, on_reals<"fp.roundToIntegral RNE">)
      .smt(fp::extend, resize_real<1>)
      .smt(fp::narrow, resize_real<-1>)
      .smt(fp::from_signed, from_integer<true>)
      .smt(fp::from_unsigned, from_integer<false>)
      .smt(fp::to_signed, to_integer<true>)
      .smt(fp::to_unsigned, to_integer<false>)
      .guarantee(own::never_nan(x), !answer || x == x);
}

}  // namespace smt

/// Patterns are proved for every way to give them the types i1, i8 and i32.
inline constexpr graft::semantics meanings =
    smt::meanings_at(graft::int_type(8)).also(graft::int_type(32)).also(graft::bool_type());

/// For rules on floating point.
inline constexpr graft::semantics real_meanings = smt::real_meanings_at(graft::float_type(32));

}  // namespace llvm_pass
