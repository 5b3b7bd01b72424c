// Which LLVM value is which operator. A kind's value is `Value::getValueID()`, one byte of the
// node. Comparisons and intrinsics share theirs, and are told apart by a test.
#pragma once

#include <type_traits>

#include <llvm/IR/Constants.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

#include <graft/adapt/detail/llvm_lanes.hpp>
#include <graft/ir/kinds.hpp>

namespace graft {

/// The value in a `graft::kind` for instructions with this opcode.
constexpr unsigned llvm_kind_of(unsigned opcode) { return llvm::Value::InstructionVal + opcode; }

namespace detail::llvm_kinds {

// What it takes to build an instruction, beside its operands and its type.
struct recipe {
  unsigned opcode;
  llvm::CmpInst::Predicate predicate = llvm::CmpInst::BAD_ICMP_PREDICATE;
  llvm::Intrinsic::ID intrinsic = llvm::Intrinsic::not_intrinsic;
};

constexpr bool is_binary(unsigned opcode) {
  return opcode >= llvm::Instruction::BinaryOpsBegin && opcode < llvm::Instruction::BinaryOpsEnd;
}
constexpr bool is_unary(unsigned opcode) {
  return opcode == llvm::Instruction::FNeg || opcode == llvm::Instruction::Freeze ||
         (opcode >= llvm::Instruction::CastOpsBegin && opcode < llvm::Instruction::CastOpsEnd);
}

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

}  // namespace detail::llvm_kinds

/// Ties a tag to a binary operator, a cast, `fneg` or `freeze`.
template <op_tag auto Op, unsigned Opcode>
  requires(Op.arity == 2 ? detail::llvm_kinds::is_binary(Opcode)
                         : Op.arity == 1 && detail::llvm_kinds::is_unary(Opcode))
struct llvm_opcode
    : kind<Op, llvm_kind_of(Opcode),
           std::conditional_t<Op.arity == 2, llvm::BinaryOperator, llvm::UnaryInstruction>> {
  static constexpr detail::llvm_kinds::recipe recipe{Opcode};
};

/// Ties a tag to an intrinsic without side effects, whose arguments are the tag's operands.
template <op_tag auto Op, llvm::Intrinsic::ID Id>
  requires(Op.arity > 0)
struct llvm_intrinsic : kind_if<Op, llvm_kind_of(llvm::Instruction::Call),
                                detail::llvm_kinds::calls<Id>, llvm::CallInst> {
  static constexpr detail::llvm_kinds::recipe recipe{.opcode = llvm::Instruction::Call,
                                                     .intrinsic = Id};
};

namespace detail::llvm_kinds {

using llvm::CmpInst;
using llvm::Instruction;
using llvm::Value;
namespace intrinsics = llvm::Intrinsic;
namespace fp = llvm_dsl::fp;

static_assert(static_cast<unsigned>(llvm_predicate::fugt) == CmpInst::FCMP_UGT &&
              static_cast<unsigned>(llvm_predicate::always) == CmpInst::FCMP_TRUE &&
              static_cast<unsigned>(llvm_predicate::eq) == CmpInst::ICMP_EQ &&
              static_cast<unsigned>(llvm_predicate::sle) == CmpInst::ICMP_SLE);

template <CmpInst::Predicate Predicate>
bool has_predicate(const Value* value) {
  return static_cast<const llvm::ICmpInst*>(value)->getPredicate() == Predicate;
}

template <auto Op, CmpInst::Predicate Predicate>
struct compare
    : kind_if<Op, llvm_kind_of(Instruction::ICmp), has_predicate<Predicate>, llvm::ICmpInst> {
  static constexpr llvm_kinds::recipe recipe{Instruction::ICmp, Predicate};
};

struct compare_reals : kind<fp::cmp, llvm_kind_of(Instruction::FCmp), llvm::FCmpInst> {
  static constexpr llvm_kinds::recipe recipe{Instruction::FCmp};
};

// Equal pointers need not be interchangeable, and one bit that chooses between whole vectors is no
// operand for a rule that works lane by lane. Such selects stay opaque.
template <bool WithReals>
bool selects_lanes(const Value* value) {
  const llvm::Type* type = value->getType();
  if (type->isIntegerTy()) return true;
  return (type->isIntOrIntVectorTy() || (WithReals && type->isFPOrFPVectorTy())) &&
         static_cast<const llvm::SelectInst*>(value)->getCondition()->getType()->isVectorTy() ==
             type->isVectorTy();
}

template <bool WithReals>
struct select : kind_if<ops::select, llvm_kind_of(Instruction::Select), selects_lanes<WithReals>,
                        llvm::SelectInst> {
  static constexpr llvm_kinds::recipe recipe{Instruction::Select};
};

inline bool is_narrow(const llvm::Value* value) {
  return static_cast<const llvm::ConstantInt*>(value)->getBitWidth() <= 64;
}

// Null unless every lane holds one integer of at most 64 bits. LLVM may intern the lane, which
// no caller can see; without `pure`, each test of a constant would read the value anew.
GRAFT_PURE GRAFT_NOINLINE inline const llvm::ConstantInt* repeated_integer(
    const llvm::Value* value) {
  if (!value->getType()->isVectorTy()) return nullptr;
  const auto* lane = llvm::dyn_cast_or_null<llvm::ConstantInt>(
      static_cast<const llvm::Constant*>(value)->getSplatValue());
  return lane != nullptr && is_narrow(lane) ? lane : nullptr;
}

inline bool is_splat(const llvm::Value* value) { return repeated_integer(value) != nullptr; }

template <unsigned Id>
using splat = kind_if<ops::constant, Id, is_splat, llvm::Constant>;

// Whether each lane is a number or poison. `pure` is as above.
GRAFT_PURE GRAFT_NOINLINE inline bool holds_numbers(const Value* value) {
  return llvm_lanes::read(static_cast<const llvm::Constant*>(value)).has_value();
}

inline bool has_poison_lane(const Value* value) {
  const auto* vector = llvm::dyn_cast<llvm::ConstantVector>(value);
  return vector != nullptr && vector->containsPoisonElement();
}

template <unsigned Id>
using numbers = kind<ops::constant, Id, llvm::Constant>;
template <unsigned Id>
using maybe_numbers = kind_if<ops::constant, Id, holds_numbers, llvm::Constant>;

using on_integers = kinds<
    llvm_opcode<ops::add, Instruction::Add>, llvm_opcode<ops::sub, Instruction::Sub>,
    llvm_opcode<ops::mul, Instruction::Mul>, llvm_opcode<ops::div, Instruction::SDiv>,
    llvm_opcode<ops::mod, Instruction::SRem>, llvm_opcode<llvm_ops::udiv, Instruction::UDiv>,
    llvm_opcode<llvm_ops::urem, Instruction::URem>, llvm_opcode<ops::shl, Instruction::Shl>,
    llvm_opcode<ops::shr, Instruction::AShr>, llvm_opcode<llvm_ops::lshr, Instruction::LShr>,
    llvm_opcode<ops::bit_and, Instruction::And>, llvm_opcode<ops::bit_or, Instruction::Or>,
    llvm_opcode<ops::bit_xor, Instruction::Xor>, llvm_opcode<llvm_ops::trunc, Instruction::Trunc>,
    llvm_opcode<llvm_ops::zext, Instruction::ZExt>, llvm_opcode<llvm_ops::sext, Instruction::SExt>,
    compare<ops::eq, CmpInst::ICMP_EQ>, compare<ops::ne, CmpInst::ICMP_NE>,
    compare<ops::lt, CmpInst::ICMP_SLT>, compare<ops::le, CmpInst::ICMP_SLE>,
    compare<ops::gt, CmpInst::ICMP_SGT>, compare<ops::ge, CmpInst::ICMP_SGE>,
    compare<llvm_ops::ult, CmpInst::ICMP_ULT>, compare<llvm_ops::ule, CmpInst::ICMP_ULE>,
    compare<llvm_ops::ugt, CmpInst::ICMP_UGT>, compare<llvm_ops::uge, CmpInst::ICMP_UGE>,
    llvm_intrinsic<ops::min, intrinsics::smin>, llvm_intrinsic<ops::max, intrinsics::smax>,
    llvm_intrinsic<ops::abs, intrinsics::abs>, llvm_intrinsic<llvm_ops::umin, intrinsics::umin>,
    llvm_intrinsic<llvm_ops::umax, intrinsics::umax>,
    llvm_intrinsic<llvm_ops::uadd_sat, intrinsics::uadd_sat>,
    llvm_intrinsic<llvm_ops::sadd_sat, intrinsics::sadd_sat>,
    llvm_intrinsic<llvm_ops::usub_sat, intrinsics::usub_sat>,
    llvm_intrinsic<llvm_ops::ssub_sat, intrinsics::ssub_sat>,
    llvm_intrinsic<llvm_ops::ctpop, intrinsics::ctpop>,
    llvm_intrinsic<llvm_ops::ctlz, intrinsics::ctlz>,
    llvm_intrinsic<llvm_ops::cttz, intrinsics::cttz>,
    llvm_intrinsic<llvm_ops::bswap, intrinsics::bswap>,
    llvm_intrinsic<llvm_ops::bitreverse, intrinsics::bitreverse>,
    llvm_intrinsic<llvm_ops::fshl, intrinsics::fshl>,
    llvm_intrinsic<llvm_ops::fshr, intrinsics::fshr>>;

using on_reals = kinds<
    llvm_opcode<fp::add, Instruction::FAdd>, llvm_opcode<fp::sub, Instruction::FSub>,
    llvm_opcode<fp::mul, Instruction::FMul>, llvm_opcode<fp::div, Instruction::FDiv>,
    llvm_opcode<fp::rem, Instruction::FRem>, llvm_opcode<fp::neg, Instruction::FNeg>,
    llvm_opcode<fp::extend, Instruction::FPExt>, llvm_opcode<fp::narrow, Instruction::FPTrunc>,
    llvm_opcode<fp::to_signed, Instruction::FPToSI>,
    llvm_opcode<fp::to_unsigned, Instruction::FPToUI>,
    llvm_opcode<fp::from_signed, Instruction::SIToFP>,
    llvm_opcode<fp::from_unsigned, Instruction::UIToFP>, compare_reals,
    llvm_intrinsic<fp::abs, intrinsics::fabs>, llvm_intrinsic<fp::copysign, intrinsics::copysign>,
    llvm_intrinsic<fp::minnum, intrinsics::minnum>, llvm_intrinsic<fp::maxnum, intrinsics::maxnum>,
    llvm_intrinsic<fp::minimum, intrinsics::minimum>,
    llvm_intrinsic<fp::maximum, intrinsics::maximum>, llvm_intrinsic<fp::fma, intrinsics::fma>,
    llvm_intrinsic<fp::muladd, intrinsics::fmuladd>, llvm_intrinsic<fp::floor, intrinsics::floor>,
    llvm_intrinsic<fp::ceil, intrinsics::ceil>, llvm_intrinsic<fp::trunc, intrinsics::trunc>,
    llvm_intrinsic<fp::round, intrinsics::round>,
    llvm_intrinsic<fp::roundeven, intrinsics::roundeven>,
    llvm_intrinsic<fp::rint, intrinsics::rint>,
    llvm_intrinsic<fp::nearbyint, intrinsics::nearbyint>,
    llvm_intrinsic<fp::sqrt, intrinsics::sqrt>, llvm_intrinsic<fp::pow, intrinsics::pow>,
    llvm_intrinsic<fp::exp, intrinsics::exp>, llvm_intrinsic<fp::exp2, intrinsics::exp2>,
    llvm_intrinsic<fp::log, intrinsics::log>, llvm_intrinsic<fp::log2, intrinsics::log2>,
    llvm_intrinsic<fp::log10, intrinsics::log10>, llvm_intrinsic<fp::sin, intrinsics::sin>,
    llvm_intrinsic<fp::cos, intrinsics::cos>>;

using narrow = boost::mp11::mp_append<
    kinds<kind_if<ops::constant, unsigned{Value::ConstantIntVal}, is_narrow, llvm::ConstantInt>,
          splat<Value::ConstantDataVectorVal>, splat<Value::ConstantAggregateZeroVal>,
          splat<Value::ConstantVectorVal>, select<false>>,
    on_integers>;

// A scalable splat may be an expression.
using full = boost::mp11::mp_append<
    kinds<numbers<Value::ConstantIntVal>, numbers<Value::ConstantFPVal>,
          numbers<Value::ConstantDataVectorVal>, maybe_numbers<Value::ConstantAggregateZeroVal>,
          maybe_numbers<Value::ConstantVectorVal>, maybe_numbers<Value::ConstantExprVal>,
          select<true>>,
    on_integers, on_reals>;

}  // namespace detail::llvm_kinds
}  // namespace graft
