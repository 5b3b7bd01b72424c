// Inserts new LLVM instructions, and remembers them so that they can be taken back.
#pragma once

#include <cstddef>
#include <span>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

#include <graft/adapt/detail/llvm_kinds.hpp>

namespace graft {

struct llvm_traits;

/// The state behind `llvm_traits`: where new instructions go, and which are new.
class llvm_editor {
 private:
  friend struct llvm_traits;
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

  static bool share_type(operand_list operands) {
    return llvm::all_of(operands, [&](const llvm::Value* operand) {
      return operand->getType() == operands[0]->getType();
    });
  }
  static bool are_integers(operand_list operands) {
    return operands[0]->getType()->isIntOrIntVectorTy() && share_type(operands);
  }

  // Null if the instruction would not pass the verifier. Only a cast needs `type`.
  template <class Kind>
  llvm::Value* create(operand_list operands, llvm::Type* type, const llvm::Value* origin) {
    using instruction = typename Kind::type;
    if (position_ == nullptr) return nullptr;
    if constexpr (std::same_as<instruction, llvm::BinaryOperator>) {
      if (!are_integers(operands)) return nullptr;
      return insert(instruction::Create(Kind::opcode, operands[0], operands[1]), origin);
    } else if constexpr (std::same_as<instruction, llvm::CastInst>) {
      if (!instruction::castIsValid(Kind::opcode, operands[0], type)) return nullptr;
      return insert(instruction::Create(Kind::opcode, operands[0], type), origin);
    } else if constexpr (std::same_as<instruction, llvm::ICmpInst>) {
      const bool pointers = operands[0]->getType()->isPtrOrPtrVectorTy() && share_type(operands);
      if (!pointers && !are_integers(operands)) return nullptr;
      return insert(
          instruction::Create(instruction::ICmp, Kind::predicate, operands[0], operands[1]),
          origin);
    } else if constexpr (std::same_as<instruction, llvm::SelectInst>) {
      if (instruction::areInvalidOperands(operands[0], operands[1], operands[2])) return nullptr;
      return insert(instruction::Create(operands[0], operands[1], operands[2]), origin);
    } else {
      return call(Kind::id, operands, origin);
    }
  }

  llvm::Value* call(llvm::Intrinsic::ID id, operand_list operands, const llvm::Value* origin) {
    llvm::Type* type = operands[0]->getType();
    if (!are_integers(operands)) return nullptr;
    if (id == llvm::Intrinsic::bswap && type->getScalarSizeInBits() % 16 != 0) return nullptr;
    llvm::SmallVector<llvm::Value*, 3> arguments(operands.begin(), operands.end());
    if (detail::llvm_kinds::takes_poison_flag(id))
      arguments.push_back(llvm::ConstantInt::getFalse(type->getContext()));
    llvm::Module& module = *position_->getModule();
    const llvm::Function* last = &module.getFunctionList().back();
    llvm::Function* callee = llvm::Intrinsic::getDeclaration(&module, id, type);
    llvm::Value* made = insert(llvm::CallInst::Create(callee, arguments), origin);
    if (&module.getFunctionList().back() != last) added_.back().declaration = callee;
    return made;
  }

  llvm::Value* insert(llvm::Instruction* made, const llvm::Value* origin) {
    made->insertBefore(position_);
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
    if (llvm::isGuaranteedNotToBeUndef(value)) return value;
    auto* freeze = new llvm::FreezeInst(value, "", first_user->getIterator());
    freeze->setDebugLoc(first_user->getDebugLoc());
    added_.push_back({freeze, nullptr});
    return freeze;
  }

  llvm::Instruction* position_ = nullptr;
  llvm::SmallVector<addition, 8> added_;
};

}  // namespace graft
