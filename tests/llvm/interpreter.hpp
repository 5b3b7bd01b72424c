// Runs one lane of one block of instructions, with poison and undefined behaviour. It computes with
// `APInt` and the machine's floats, and shares nothing with the adapter.
#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IntrinsicInst.h>

namespace llvm_tests {

using llvm::APInt;
using datum = std::optional<APInt>;  // empty for poison

inline datum unless(bool poison, const APInt& value) { return poison ? datum{} : value; }

inline datum run_wrapping(const llvm::Instruction& own, const APInt& first, const APInt& second) {
  using checked = APInt (APInt::*)(const APInt&, bool&) const;
  const auto run = [&](checked as_signed, checked as_unsigned, const APInt& wrapped) {
    bool signed_wrap = false;
    bool unsigned_wrap = false;
    static_cast<void>((first.*as_signed)(second, signed_wrap));
    static_cast<void>((first.*as_unsigned)(second, unsigned_wrap));
    return unless(
        (signed_wrap && own.hasNoSignedWrap()) || (unsigned_wrap && own.hasNoUnsignedWrap()),
        wrapped);
  };
  switch (own.getOpcode()) {
    case llvm::Instruction::Add:
      return run(&APInt::sadd_ov, &APInt::uadd_ov, first + second);
    case llvm::Instruction::Sub:
      return run(&APInt::ssub_ov, &APInt::usub_ov, first - second);
    case llvm::Instruction::Mul:
      return run(&APInt::smul_ov, &APInt::umul_ov, first * second);
    default:
      return run(&APInt::sshl_ov, &APInt::ushl_ov, first.shl(second));
  }
}

inline datum run_binary(const llvm::Instruction& own, const APInt& first, const APInt& second) {
  if (own.isShift() && second.uge(first.getBitWidth())) return {};
  switch (own.getOpcode()) {
    case llvm::Instruction::SDiv:
      return unless(own.isExact() && first.srem(second) != 0, first.sdiv(second));
    case llvm::Instruction::UDiv:
      return unless(own.isExact() && first.urem(second) != 0, first.udiv(second));
    case llvm::Instruction::SRem:
      return first.srem(second);
    case llvm::Instruction::URem:
      return first.urem(second);
    case llvm::Instruction::AShr:
    case llvm::Instruction::LShr:
      return unless(own.isExact() && first.lshr(second).shl(second) != first,
                    own.isArithmeticShift() ? first.ashr(second) : first.lshr(second));
    case llvm::Instruction::And:
      return first & second;
    case llvm::Instruction::Xor:
      return first ^ second;
    case llvm::Instruction::Or:
      return unless(
          llvm::cast<llvm::PossiblyDisjointInst>(own).isDisjoint() && first.intersects(second),
          first | second);
    default:
      return run_wrapping(own, first, second);
  }
}

inline datum run_cast(const llvm::Instruction& own, const APInt& operand) {
  const unsigned width = own.getType()->getScalarSizeInBits();
  if (llvm::isa<llvm::SExtInst>(own)) return operand.sext(width);
  if (llvm::isa<llvm::ZExtInst>(own))
    return unless(own.hasNonNeg() && operand.isNegative(), operand.zext(width));
  return unless((own.hasNoSignedWrap() && !operand.isSignedIntN(width)) ||
                    (own.hasNoUnsignedWrap() && !operand.isIntN(width)),
                operand.trunc(width));
}

inline datum run_intrinsic(llvm::Intrinsic::ID id, std::span<const APInt> in) {
  const unsigned width = in[0].getBitWidth();
  switch (id) {
    case llvm::Intrinsic::smin:
      return llvm::APIntOps::smin(in[0], in[1]);
    case llvm::Intrinsic::smax:
      return llvm::APIntOps::smax(in[0], in[1]);
    case llvm::Intrinsic::umin:
      return llvm::APIntOps::umin(in[0], in[1]);
    case llvm::Intrinsic::umax:
      return llvm::APIntOps::umax(in[0], in[1]);
    case llvm::Intrinsic::uadd_sat:
      return in[0].uadd_sat(in[1]);
    case llvm::Intrinsic::sadd_sat:
      return in[0].sadd_sat(in[1]);
    case llvm::Intrinsic::usub_sat:
      return in[0].usub_sat(in[1]);
    case llvm::Intrinsic::ssub_sat:
      return in[0].ssub_sat(in[1]);
    case llvm::Intrinsic::abs:
      return unless(in[1] == 1 && in[0].isMinSignedValue(), in[0].abs());
    case llvm::Intrinsic::ctlz:
      return unless(in[1] == 1 && in[0] == 0, APInt(width, in[0].countl_zero()));
    case llvm::Intrinsic::cttz:
      return unless(in[1] == 1 && in[0] == 0, APInt(width, in[0].countr_zero()));
    case llvm::Intrinsic::ctpop:
      return APInt(width, in[0].popcount());
    case llvm::Intrinsic::bswap:
      return in[0].byteSwap();
    case llvm::Intrinsic::bitreverse:
      return in[0].reverseBits();
    case llvm::Intrinsic::fshl:
      return in[0].concat(in[1]).shl(in[2].urem(width)).extractBits(width, width);
    default:
      return in[0].concat(in[1]).lshr(in[2].urem(width)).trunc(width);
  }
}

// A `double` holds any `float`, and rounding twice changes no sum, product or quotient of two.
inline double real_in(const APInt& bits) {
  return bits.getBitWidth() == 32 ? bits.bitsToFloat() : bits.bitsToDouble();
}

inline double compute_real(const llvm::Instruction& own, double first, double last) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&own)) {
    if (call->getIntrinsicID() == llvm::Intrinsic::fabs) return std::fabs(first);
    return call->getIntrinsicID() == llvm::Intrinsic::minnum ? std::fmin(first, last)
                                                             : std::fmax(first, last);
  }
  switch (own.getOpcode()) {
    case llvm::Instruction::FAdd:
      return first + last;
    case llvm::Instruction::FSub:
      return first - last;
    case llvm::Instruction::FMul:
      return first * last;
    case llvm::Instruction::FDiv:
      return first / last;
    case llvm::Instruction::FNeg:
      return -first;
    default:
      return first;
  }
}

inline bool is_ruled_out(const llvm::Instruction& own, double number) {
  return llvm::isa<llvm::FPMathOperator>(own) &&
         ((own.hasNoNaNs() && std::isnan(number)) || (own.hasNoInfs() && std::isinf(number)));
}

inline datum run_on_reals(const llvm::Instruction& own, double first, double last) {
  const unsigned width = own.getType()->getScalarSizeInBits();
  if (is_ruled_out(own, first) || is_ruled_out(own, last)) return {};
  if (const auto* compare = llvm::dyn_cast<llvm::FCmpInst>(&own)) {
    const unsigned outcome = first == last ? 1 : first > last ? 2 : first < last ? 4 : 8;
    return APInt(1, (compare->getPredicate() & outcome) != 0 ? 1 : 0);
  }
  if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(own)) {
    const bool is_signed = llvm::isa<llvm::FPToSIInst>(own);
    const double limit = std::ldexp(1.0, static_cast<int>(width) - (is_signed ? 1 : 0));
    const double whole = std::trunc(first);
    if (!(whole < limit && whole >= (is_signed ? -limit : 0))) return {};
    return llvm::APIntOps::RoundDoubleToAPInt(whole, 256).trunc(width);
  }
  const double exact = compute_real(own, first, last);
  const APInt bits =
      width == 32 ? APInt::floatToBits(static_cast<float>(exact)) : APInt::doubleToBits(exact);
  return unless(is_ruled_out(own, real_in(bits)), bits);
}

inline datum run_to_real(const llvm::Instruction& own, const APInt& operand) {
  llvm::APFloat result(own.getType()->getScalarType()->getFltSemantics());
  const bool is_signed = llvm::isa<llvm::SIToFPInst>(own);
  result.convertFromAPInt(operand, is_signed, llvm::APFloat::rmNearestTiesToEven);
  return unless(!is_signed && own.hasNonNeg() && operand.isNegative(), result.bitcastToAPInt());
}

inline datum lane_of(const llvm::Constant* constant, unsigned lane) {
  if (constant->getType()->isVectorTy()) constant = constant->getAggregateElement(lane);
  if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(constant))
    return real->getValueAPF().bitcastToAPInt();
  if (llvm::isa<llvm::PoisonValue>(constant)) return {};
  return llvm::cast<llvm::ConstantInt>(constant)->getValue();
}

inline bool is_undefined(const llvm::Instruction& own, std::span<const datum> in) {
  if (!own.isIntDivRem()) return false;
  if (!in[1] || *in[1] == 0) return true;
  const bool is_signed =
      own.getOpcode() == llvm::Instruction::SDiv || own.getOpcode() == llvm::Instruction::SRem;
  return is_signed && in[1]->isAllOnes() && (!in[0] || in[0]->isMinSignedValue());
}

inline datum run_instruction(const llvm::Instruction& own, std::span<const datum> in) {
  if (llvm::isa<llvm::FreezeInst>(own))
    return in[0].value_or(APInt(own.getType()->getScalarSizeInBits(), 1));
  if (llvm::isa<llvm::SelectInst>(own)) return in[0] ? in[*in[0] == 1 ? 1 : 2] : datum{};
  llvm::SmallVector<APInt, 3> values;
  for (const datum& operand : in) {
    if (!operand) return {};
    values.push_back(*operand);
  }
  if (own.getOperand(0)->getType()->isFPOrFPVectorTy())
    return run_on_reals(own, real_in(values.front()), real_in(values.back()));
  if (own.getType()->isFPOrFPVectorTy()) return run_to_real(own, values[0]);
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&own))
    return run_intrinsic(call->getIntrinsicID(), values);
  if (const auto* compare = llvm::dyn_cast<llvm::ICmpInst>(&own))
    return APInt(1, llvm::ICmpInst::compare(values[0], values[1], compare->getPredicate()) ? 1 : 0);
  return own.isCast() ? run_cast(own, values[0]) : run_binary(own, values[0], values[1]);
}

// Empty for undefined behaviour.
inline std::optional<datum> run(const llvm::Function& function, std::span<const datum> arguments,
                                unsigned lane = 0) {
  llvm::SmallDenseMap<const llvm::Value*, datum, 16> known;
  for (const llvm::Argument& argument : function.args()) {
    if (argument.hasAttribute(llvm::Attribute::NoUndef) && !arguments[argument.getArgNo()])
      return std::nullopt;
    known[&argument] = arguments[argument.getArgNo()];
  }
  llvm::SmallVector<datum, 3> operands;
  for (const llvm::Instruction& own : function.front()) {
    operands.clear();
    for (const llvm::Value* operand : own.operand_values()) {
      if (llvm::isa<llvm::Function>(operand)) continue;
      const auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
      operands.push_back(constant != nullptr ? lane_of(constant, lane) : known.at(operand));
    }
    if (is_undefined(own, operands)) return std::nullopt;
    if (!own.isTerminator()) known[&own] = run_instruction(own, operands);
  }
  return std::optional<datum>(std::in_place, operands[0]);
}

}  // namespace llvm_tests
