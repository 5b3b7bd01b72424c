// Reads and sets the flags of any LLVM instruction as one `llvm_flags`.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

#include <graft/adapt/detail/llvm_kinds.hpp>

namespace graft::detail {

constexpr bool contains(llvm_flags set, llvm_flags some) {
  return (set & some) != llvm_flags::none;
}

constexpr llvm_flags with_flag(llvm_flags set, llvm_flags flag, bool on) {
  return on ? set | flag
            : static_cast<llvm_flags>(static_cast<unsigned>(set) & ~static_cast<unsigned>(flag));
}

inline bool has_poison_argument(const llvm::Value* value) {
  return llvm::isa<llvm::CallInst>(value) &&
         llvm_kinds::takes_poison_flag(llvm_kinds::intrinsic_of(value));
}

// Inlined, so that a test of one flag leaves only the code for that.
GRAFT_INLINE llvm_flags llvm_flags_among(const llvm::Value* value, llvm_flags wanted) {
  using enum llvm_flags;
  const auto* own = llvm::dyn_cast<llvm::Instruction>(value);
  llvm_flags found = none;
  if (own == nullptr) return found;
  const auto note = [&](llvm_flags flag, bool on) GRAFT_INLINE_LAMBDA {
    if (contains(wanted, flag) && on) found = found | flag;
  };
  if (const auto* wrapping = llvm::dyn_cast<llvm::OverflowingBinaryOperator>(own)) {
    note(nsw, wrapping->hasNoSignedWrap());
    note(nuw, wrapping->hasNoUnsignedWrap());
  } else if (const auto* cut = llvm::dyn_cast<llvm::TruncInst>(own)) {
    note(nsw, cut->hasNoSignedWrap());
    note(nuw, cut->hasNoUnsignedWrap());
  } else if (const auto* division = llvm::dyn_cast<llvm::PossiblyExactOperator>(own)) {
    note(exact, division->isExact());
  } else if (const auto* either = llvm::dyn_cast<llvm::PossiblyDisjointInst>(own)) {
    note(disjoint, either->isDisjoint());
  } else if (contains(wanted, nneg) && llvm::isa<llvm::PossiblyNonNegInst>(own)) {
    note(nneg, own->hasNonNeg());
  } else if (contains(wanted, poison_arg) && has_poison_argument(own)) {
    note(poison_arg, llvm::cast<llvm::ConstantInt>(own->getOperand(1))->isOne());
  } else if (contains(wanted, fast) && llvm::isa<llvm::FPMathOperator>(own)) {
    const llvm::FastMathFlags math = llvm::cast<llvm::FPMathOperator>(own)->getFastMathFlags();
    note(nnan, math.noNaNs());
    note(ninf, math.noInfs());
    note(nsz, math.noSignedZeros());
    note(arcp, math.allowReciprocal());
    note(contract, math.allowContract());
    note(afn, math.approxFunc());
    note(reassoc, math.allowReassoc());
  }
  return found;
}

inline llvm_flags llvm_flags_of(const llvm::Value* value) {
  using enum llvm_flags;
  return llvm_flags_among(value, nsw | nuw | exact | disjoint | nneg | poison_arg | fast);
}

// Those that the instruction cannot have are passed over.
inline void set_llvm_flags(llvm::Instruction& own, llvm_flags set) {
  using enum llvm_flags;
  if (llvm::isa<llvm::OverflowingBinaryOperator, llvm::TruncInst>(own)) {
    own.setHasNoSignedWrap(contains(set, nsw));
    own.setHasNoUnsignedWrap(contains(set, nuw));
  } else if (llvm::isa<llvm::PossiblyExactOperator>(own)) {
    own.setIsExact(contains(set, exact));
  } else if (auto* either = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&own)) {
    either->setIsDisjoint(contains(set, disjoint));
  } else if (llvm::isa<llvm::PossiblyNonNegInst>(own)) {
    own.setNonNeg(contains(set, nneg));
  } else if (has_poison_argument(&own)) {
    own.setOperand(1, llvm::ConstantInt::getBool(own.getContext(), contains(set, poison_arg)));
  } else if (llvm::isa<llvm::FPMathOperator>(own)) {
    llvm::FastMathFlags math;
    math.setNoNaNs(contains(set, nnan));
    math.setNoInfs(contains(set, ninf));
    math.setNoSignedZeros(contains(set, nsz));
    math.setAllowReciprocal(contains(set, arcp));
    math.setAllowContract(contains(set, contract));
    math.setApproxFunc(contains(set, afn));
    math.setAllowReassoc(contains(set, reassoc));
    own.copyFastMathFlags(math);
  }
}

}  // namespace graft::detail
