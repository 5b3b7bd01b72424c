// Which LLVM value is which operator. A kind's value is `Value::getValueID()`, one byte of the
// node. Comparisons and intrinsics share theirs, and are told apart by a test.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

#include <graft/adapt/llvm_ops.hpp>
#include <graft/ir/kinds.hpp>

namespace graft::detail::llvm_kinds {

constexpr unsigned id_of(unsigned opcode) { return llvm::Value::InstructionVal + opcode; }

// Each kind below names the class that holds its operands, and what it takes to build one.

template <auto Op, llvm::Instruction::BinaryOps Opcode>
struct binary : kind<Op, id_of(Opcode), llvm::BinaryOperator> {
  static constexpr auto opcode = Opcode;
};

template <auto Op, llvm::Instruction::CastOps Opcode>
struct cast : kind<Op, id_of(Opcode), llvm::CastInst> {
  static constexpr auto opcode = Opcode;
};

template <llvm::CmpInst::Predicate Predicate>
bool has_predicate(const llvm::Value* value) {
  return static_cast<const llvm::ICmpInst*>(value)->getPredicate() == Predicate;
}

template <auto Op, llvm::CmpInst::Predicate Predicate>
struct compare
    : kind_if<Op, id_of(llvm::Instruction::ICmp), has_predicate<Predicate>, llvm::ICmpInst> {
  static constexpr auto predicate = Predicate;
};

GRAFT_INLINE llvm::Intrinsic::ID intrinsic_of(const llvm::Value* call) {
  const auto* callee =
      llvm::dyn_cast<llvm::Function>(static_cast<const llvm::CallInst*>(call)->getCalledOperand());
  return callee == nullptr ? llvm::Intrinsic::ID{llvm::Intrinsic::not_intrinsic}
                           : callee->getIntrinsicID();
}

template <llvm::Intrinsic::ID Id>
bool calls(const llvm::Value* call) {
  return intrinsic_of(call) == Id;
}

// These have a last argument, hidden from patterns, that makes one input give poison.
constexpr bool takes_poison_flag(llvm::Intrinsic::ID id) {
  return id == llvm::Intrinsic::abs || id == llvm::Intrinsic::ctlz || id == llvm::Intrinsic::cttz;
}

template <auto Op, llvm::Intrinsic::ID Id>
struct intrinsic : kind_if<Op, id_of(llvm::Instruction::Call), calls<Id>, llvm::CallInst> {
  static constexpr auto id = Id;
};

// Equal pointers need not be interchangeable, and one bit that chooses between whole vectors is no
// operand for a rule that works lane by lane. Such selects stay opaque.
inline bool selects_integers(const llvm::Value* value) {
  const llvm::Type* type = value->getType();
  if (type->isIntegerTy()) return true;
  return type->isIntOrIntVectorTy() &&
         static_cast<const llvm::SelectInst*>(value)->getCondition()->getType()->isVectorTy();
}

inline bool is_narrow(const llvm::Value* value) {
  return static_cast<const llvm::ConstantInt*>(value)->getBitWidth() <= 64;
}

// Null unless every lane holds one integer of at most 64 bits. LLVM may intern the lane, which
// no caller can see; without `pure`, each test of a constant would read the value anew.
[[gnu::pure]] GRAFT_NOINLINE inline const llvm::ConstantInt* repeated_integer(
    const llvm::Value* value) {
  if (!value->getType()->isVectorTy()) return nullptr;
  const auto* lane = llvm::dyn_cast_or_null<llvm::ConstantInt>(
      static_cast<const llvm::Constant*>(value)->getSplatValue());
  return lane != nullptr && is_narrow(lane) ? lane : nullptr;
}

inline bool is_splat(const llvm::Value* value) { return repeated_integer(value) != nullptr; }

template <unsigned Id>
using splat = kind_if<ops::constant, Id, is_splat, llvm::Constant>;

using all = kinds<
    kind_if<ops::constant, unsigned{llvm::Value::ConstantIntVal}, is_narrow, llvm::ConstantInt>,
    splat<llvm::Value::ConstantDataVectorVal>, splat<llvm::Value::ConstantAggregateZeroVal>,
    splat<llvm::Value::ConstantVectorVal>, binary<ops::add, llvm::Instruction::Add>,
    binary<ops::sub, llvm::Instruction::Sub>, binary<ops::mul, llvm::Instruction::Mul>,
    binary<ops::div, llvm::Instruction::SDiv>, binary<ops::mod, llvm::Instruction::SRem>,
    binary<llvm_ops::udiv, llvm::Instruction::UDiv>,
    binary<llvm_ops::urem, llvm::Instruction::URem>, binary<ops::shl, llvm::Instruction::Shl>,
    binary<ops::shr, llvm::Instruction::AShr>, binary<llvm_ops::lshr, llvm::Instruction::LShr>,
    binary<ops::bit_and, llvm::Instruction::And>, binary<ops::bit_or, llvm::Instruction::Or>,
    binary<ops::bit_xor, llvm::Instruction::Xor>, cast<llvm_ops::trunc, llvm::Instruction::Trunc>,
    cast<llvm_ops::zext, llvm::Instruction::ZExt>, cast<llvm_ops::sext, llvm::Instruction::SExt>,
    compare<ops::eq, llvm::CmpInst::ICMP_EQ>, compare<ops::ne, llvm::CmpInst::ICMP_NE>,
    compare<ops::lt, llvm::CmpInst::ICMP_SLT>, compare<ops::le, llvm::CmpInst::ICMP_SLE>,
    compare<ops::gt, llvm::CmpInst::ICMP_SGT>, compare<ops::ge, llvm::CmpInst::ICMP_SGE>,
    compare<llvm_ops::ult, llvm::CmpInst::ICMP_ULT>,
    compare<llvm_ops::ule, llvm::CmpInst::ICMP_ULE>,
    compare<llvm_ops::ugt, llvm::CmpInst::ICMP_UGT>,
    compare<llvm_ops::uge, llvm::CmpInst::ICMP_UGE>,
    kind_if<ops::select, id_of(llvm::Instruction::Select), selects_integers, llvm::SelectInst>,
    intrinsic<ops::min, llvm::Intrinsic::smin>, intrinsic<ops::max, llvm::Intrinsic::smax>,
    intrinsic<ops::abs, llvm::Intrinsic::abs>, intrinsic<llvm_ops::umin, llvm::Intrinsic::umin>,
    intrinsic<llvm_ops::umax, llvm::Intrinsic::umax>,
    intrinsic<llvm_ops::uadd_sat, llvm::Intrinsic::uadd_sat>,
    intrinsic<llvm_ops::sadd_sat, llvm::Intrinsic::sadd_sat>,
    intrinsic<llvm_ops::usub_sat, llvm::Intrinsic::usub_sat>,
    intrinsic<llvm_ops::ssub_sat, llvm::Intrinsic::ssub_sat>,
    intrinsic<llvm_ops::ctpop, llvm::Intrinsic::ctpop>,
    intrinsic<llvm_ops::ctlz, llvm::Intrinsic::ctlz>,
    intrinsic<llvm_ops::cttz, llvm::Intrinsic::cttz>,
    intrinsic<llvm_ops::bswap, llvm::Intrinsic::bswap>,
    intrinsic<llvm_ops::bitreverse, llvm::Intrinsic::bitreverse>,
    intrinsic<llvm_ops::fshl, llvm::Intrinsic::fshl>,
    intrinsic<llvm_ops::fshr, llvm::Intrinsic::fshr>>;

}  // namespace graft::detail::llvm_kinds
