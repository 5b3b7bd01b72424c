// Carries the branch weights of a select over to one that a rule builds in its place.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

namespace graft::detail {

inline bool is_complement_of(const llvm::Value* value, const llvm::Value* other) {
  const auto* own = llvm::dyn_cast<llvm::BinaryOperator>(value);
  if (own == nullptr || own->getOpcode() != llvm::Instruction::Xor) return false;
  const auto* mask = llvm::dyn_cast<llvm::Constant>(own->getOperand(own->getOperand(0) == other));
  return llvm::is_contained(own->operands(), other) && mask != nullptr && mask->isAllOnesValue();
}

inline bool are_opposite_conditions(const llvm::Value* first, const llvm::Value* second) {
  if (is_complement_of(first, second) || is_complement_of(second, first)) return true;
  const auto* one = llvm::dyn_cast<llvm::CmpInst>(first);
  const auto* other = llvm::dyn_cast<llvm::CmpInst>(second);
  return one != nullptr && other != nullptr &&
         one->getPredicate() == other->getInversePredicate() &&
         one->getOperand(0) == other->getOperand(0) && one->getOperand(1) == other->getOperand(1);
}

// Weights are about a condition. The root's are also taken where the arms show which way it goes.
inline bool take_weights(llvm::SelectInst& made, const llvm::Value* source, bool is_root) {
  const auto* old = llvm::dyn_cast<llvm::SelectInst>(source);
  if (old == nullptr || !old->hasMetadataOtherThanDebugLoc()) return false;
  bool reversed = are_opposite_conditions(made.getCondition(), old->getCondition());
  if (!reversed && made.getCondition() != old->getCondition()) {
    reversed =
        made.getTrueValue() == old->getFalseValue() && made.getFalseValue() == old->getTrueValue();
    const bool same_arms =
        made.getTrueValue() == old->getTrueValue() && made.getFalseValue() == old->getFalseValue();
    if (!is_root || (!reversed && !same_arms)) return false;
  }
  made.copyMetadata(*old, {llvm::LLVMContext::MD_prof, llvm::LLVMContext::MD_unpredictable});
  if (reversed) made.swapProfMetadata();
  return true;
}

// Looks at the root and its operands, since a rule may move an operator into a select's arms.
inline void inherit_weights(llvm::SelectInst& made, const llvm::Value* root) {
  const auto* own = llvm::dyn_cast_or_null<llvm::Instruction>(root);
  if (own == nullptr || take_weights(made, own, true)) return;
  for (const llvm::Value* operand : own->operand_values()) {
    if (take_weights(made, operand, false)) return;
  }
}

}  // namespace graft::detail
