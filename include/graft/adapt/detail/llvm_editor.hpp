// Inserts new LLVM instructions, and remembers them so that they can be taken back.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <graft/adapt/detail/llvm_kinds.hpp>
#include <graft/adapt/detail/llvm_weights.hpp>

namespace graft {

namespace detail {

template <class Reader>
struct llvm_writing;

}  // namespace detail

/// The state behind the traits for rewriting: where new instructions go, and which are new.
class llvm_editor {
 public:
  llvm_editor() = default;
  /// With these, value tracking also knows the function's `llvm.assume`s. Rules change no block,
  /// so both stay valid.
  llvm_editor(llvm::AssumptionCache& assumptions, const llvm::DominatorTree& dominators)
      : assumptions_(&assumptions), dominators_(&dominators) {}

 private:
  template <class Reader>
  friend struct detail::llvm_writing;
  friend struct llvm_full_traits;
  using recipe = detail::llvm_kinds::recipe;
  using operand_list = std::span<llvm::Value*>;

  struct addition {
    llvm::Instruction* instruction;
    llvm::Function* declaration;  // of an intrinsic that the module lacked
  };

  void move_to(llvm::Instruction* instruction) {
    position_ = instruction;
    added_.clear();
    if (instruction != nullptr &&
        (llvm::isa<llvm::PHINode>(instruction) || instruction->isEHPad())) {
      const auto first = instruction->getParent()->getFirstInsertionPt();
      position_ = first == instruction->getParent()->end() ? nullptr : &*first;
    }
  }

  // These give null for an instruction that would not pass the verifier.

  // Only a cast and an intrinsic need `type`.
  llvm::Instruction* create(const recipe& wanted, operand_list operands, llvm::Type* type,
                            const llvm::Value* origin) {
    if (position_ == nullptr) return nullptr;
    const auto is_real = [](const llvm::Type* own) { return own->isFPOrFPVectorTy(); };
    // Such a function may compute with floats only through the constrained intrinsics.
    if (((type != nullptr && is_real(type)) || is_real(operands[0]->getType())) &&
        position_->getFunction()->hasFnAttribute(llvm::Attribute::StrictFP))
      return nullptr;
    if (wanted.opcode == llvm::Instruction::Call)
      return call(wanted.intrinsic, operands, type, origin);
    llvm::Instruction* made = insert(detached(wanted, operands, type), origin);
    if (auto* choice = llvm::dyn_cast_or_null<llvm::SelectInst>(made))
      detail::inherit_weights(*choice, origin);
    return made;
  }

  static llvm::Instruction* detached(const recipe& wanted, operand_list operands,
                                     llvm::Type* type) {
    using llvm::Instruction;
    llvm::Value* first = operands.front();
    llvm::Value* last = operands.back();
    const llvm::Type* own = first->getType();
    if (Instruction::isCast(wanted.opcode)) {
      const auto opcode = static_cast<Instruction::CastOps>(wanted.opcode);
      if (!llvm::CastInst::castIsValid(opcode, first, type)) return nullptr;
      return llvm::CastInst::Create(opcode, first, type);
    }
    if (wanted.opcode == Instruction::Select) {
      if (llvm::SelectInst::areInvalidOperands(first, operands[1], last) != nullptr) return nullptr;
      return llvm::SelectInst::Create(first, operands[1], last);
    }
    if (own != last->getType()) return nullptr;
    const bool integers = own->isIntOrIntVectorTy();
    const bool reals = own->isFPOrFPVectorTy();
    switch (wanted.opcode) {
      case Instruction::Freeze:
        return own->isTokenTy() ? nullptr : new llvm::FreezeInst(first);
      case Instruction::FNeg:
        return reals ? llvm::UnaryOperator::CreateFNeg(first) : nullptr;
      case Instruction::ICmp:
        if (!llvm::CmpInst::isIntPredicate(wanted.predicate)) return nullptr;
        if (!integers && !own->isPtrOrPtrVectorTy()) return nullptr;
        return llvm::CmpInst::Create(Instruction::ICmp, wanted.predicate, first, last);
      case Instruction::FCmp:
        if (!llvm::CmpInst::isFPPredicate(wanted.predicate) || !reals) return nullptr;
        return llvm::CmpInst::Create(Instruction::FCmp, wanted.predicate, first, last);
      case Instruction::FAdd:
      case Instruction::FSub:
      case Instruction::FMul:
      case Instruction::FDiv:
      case Instruction::FRem:
        if (!reals) return nullptr;
        break;
      default:
        if (!integers) return nullptr;
    }
    return llvm::BinaryOperator::Create(static_cast<Instruction::BinaryOps>(wanted.opcode), first,
                                        last);
  }

  // The intrinsic gives `type` if it can, and else its first operand's.
  llvm::Instruction* call(llvm::Intrinsic::ID id, operand_list operands, llvm::Type* type,
                          const llvm::Value* origin) {
    llvm::Type* first = operands[0]->getType();
    if (id == llvm::Intrinsic::bswap && first->getScalarSizeInBits() % 16 != 0) return nullptr;
    llvm::SmallVector<llvm::Value*, 3> arguments(operands.begin(), operands.end());
    if (detail::llvm_kinds::takes_poison_flag(id))
      arguments.push_back(llvm::ConstantInt::getFalse(first->getContext()));
    llvm::SmallVector<llvm::Type*, 3> parameters;
    for (const llvm::Value* argument : arguments) parameters.push_back(argument->getType());
    llvm::SmallVector<llvm::Type*, 3> overloads;
    const auto gives = [&](llvm::Type* result) {
      overloads.clear();
      return result != nullptr &&
             llvm::Intrinsic::getIntrinsicSignature(
                 id, llvm::FunctionType::get(result, parameters, false), overloads);
    };
    if (!gives(type) && !gives(first)) return nullptr;
    llvm::Module& module = *position_->getModule();
    const llvm::Function* last = &module.getFunctionList().back();
#if LLVM_VERSION_MAJOR >= 20
    llvm::Function* callee = llvm::Intrinsic::getOrInsertDeclaration(&module, id, overloads);
#else
    llvm::Function* callee = llvm::Intrinsic::getDeclaration(&module, id, overloads);
#endif
    llvm::Instruction* made = insert(llvm::CallInst::Create(callee, arguments), origin);
    if (&module.getFunctionList().back() != last) added_.back().declaration = callee;
    for (const llvm::Argument& parameter : callee->args()) {
      if (parameter.hasAttribute(llvm::Attribute::ImmArg) &&
          !llvm::isa<llvm::ConstantInt, llvm::ConstantFP>(arguments[parameter.getArgNo()]))
        return rollback(added_.size() - 1), nullptr;
    }
    return made;
  }

  // Nothing for an instruction that only a user's kind knows how to make.
  static std::optional<recipe> recipe_of(const llvm::Instruction& model) {
    const unsigned opcode = model.getOpcode();
    if (const auto* compare = llvm::dyn_cast<llvm::CmpInst>(&model))
      return recipe{opcode, compare->getPredicate()};
    if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&model))
      return recipe{.opcode = opcode, .intrinsic = intrinsic->getIntrinsicID()};
    if (detail::llvm_kinds::is_binary(opcode) || detail::llvm_kinds::is_unary(opcode) ||
        opcode == llvm::Instruction::Select)
      return recipe{opcode};
    return std::nullopt;
  }

  // Needs operands of the types that the model has.
  llvm::Instruction* copy(const llvm::Instruction& model, operand_list operands) {
    for (unsigned i = 0; i < operands.size(); ++i) {
      if (operands[i]->getType() != model.getOperand(i)->getType()) return nullptr;
    }
    llvm::Instruction* made = model.clone();
    for (unsigned i = 0; i < operands.size(); ++i) made->setOperand(i, operands[i]);
    return insert(made, &model);
  }

  llvm::Instruction* insert(llvm::Instruction* made, const llvm::Value* origin) {
    if (made == nullptr) return nullptr;
    if (position_ == nullptr) return made->deleteValue(), nullptr;
    made->insertInto(position_->getParent(), position_->getIterator());
    const auto* located = llvm::dyn_cast_or_null<llvm::Instruction>(origin);
    made->setDebugLoc((located != nullptr ? located : position_)->getDebugLoc());
    added_.push_back({made, nullptr});
    return made;
  }

  void rollback(std::size_t count) {
    while (added_.size() > count) {
      const addition last = added_.pop_back_val();
      last.instruction->eraseFromParent();
      if (last.declaration != nullptr) last.declaration->eraseFromParent();
    }
  }

  bool is_new(const llvm::Value* value) const {
    return llvm::any_of(added_, [&](const addition& own) { return own.instruction == value; });
  }

  // Each use of undef may see another value, while a rule takes a capture for one value. So what
  // the new instructions behind `result` use more than once is frozen, unless it cannot be undef.
  void freeze_repeated_operands(llvm::Value* result) {
    llvm::SmallDenseMap<llvm::Value*, unsigned, 16> uses;
    llvm::SmallVector<llvm::Instruction*, 8> needed;
    uses[result] = 1;
    for (const addition& own : llvm::reverse(added_)) {
      if (!uses.contains(own.instruction)) continue;
      needed.push_back(own.instruction);
      for (llvm::Value* operand : own.instruction->operand_values()) ++uses[operand];
    }
    llvm::SmallDenseMap<llvm::Value*, llvm::Value*, 4> stand_ins;
    for (llvm::Instruction* user : llvm::reverse(needed)) {
      for (llvm::Use& use : user->operands()) {
        if (uses.lookup(use) < 2) continue;
        llvm::Value*& stand_in = stand_ins[use];
        if (stand_in == nullptr) stand_in = frozen(use, user);
        use.set(stand_in);
      }
    }
  }

  llvm::Value* frozen(llvm::Value* value, llvm::Instruction* first_user) {
    if (llvm::isGuaranteedNotToBeUndef(value) ||
        (llvm::isa<llvm::Constant>(value) && detail::llvm_kinds::holds_numbers(value)))
      return value;
    auto* freeze = new llvm::FreezeInst(value, "", first_user->getIterator());
    freeze->setDebugLoc(first_user->getDebugLoc());
    added_.push_back({freeze, nullptr});
    return freeze;
  }

  llvm::AssumptionCache* assumptions_ = nullptr;
  const llvm::DominatorTree* dominators_ = nullptr;
  llvm::Instruction* position_ = nullptr;
  llvm::SmallVector<addition, 8> added_;
};

}  // namespace graft
