// Runs one block of scalar integer instructions, with poison and undefined behaviour. It computes
// with `APInt`, and shares nothing with the adapter.
#pragma once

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
  const unsigned width = own.getType()->getIntegerBitWidth();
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

inline bool is_undefined(const llvm::Instruction& own, std::span<const datum> in) {
  if (!own.isIntDivRem()) return false;
  if (!in[1] || *in[1] == 0) return true;
  const bool is_signed =
      own.getOpcode() == llvm::Instruction::SDiv || own.getOpcode() == llvm::Instruction::SRem;
  return is_signed && in[1]->isAllOnes() && (!in[0] || in[0]->isMinSignedValue());
}

inline datum run_instruction(const llvm::Instruction& own, std::span<const datum> in) {
  if (llvm::isa<llvm::FreezeInst>(own))
    return in[0].value_or(APInt(own.getType()->getIntegerBitWidth(), 1));
  if (llvm::isa<llvm::SelectInst>(own)) return in[0] ? in[*in[0] == 1 ? 1 : 2] : datum{};
  llvm::SmallVector<APInt, 3> values;
  for (const datum& operand : in) {
    if (!operand) return {};
    values.push_back(*operand);
  }
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&own))
    return run_intrinsic(call->getIntrinsicID(), values);
  if (const auto* compare = llvm::dyn_cast<llvm::ICmpInst>(&own))
    return APInt(1, llvm::ICmpInst::compare(values[0], values[1], compare->getPredicate()) ? 1 : 0);
  return own.isCast() ? run_cast(own, values[0]) : run_binary(own, values[0], values[1]);
}

// Empty for undefined behaviour.
inline std::optional<datum> run(const llvm::Function& function, std::span<const datum> arguments) {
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
      if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(operand)) {
        operands.emplace_back(constant->getValue());
      } else if (!llvm::isa<llvm::Function>(operand)) {
        operands.push_back(known.at(operand));
      }
    }
    if (is_undefined(own, operands)) return std::nullopt;
    if (!own.isTerminator()) known[&own] = run_instruction(own, operands);
  }
  return std::optional<datum>(std::in_place, operands[0]);
}

}  // namespace llvm_tests
