// Rules on LLVM 19's IR, in place: integer instructions, comparisons, selects, casts and
// intrinsics, on scalars and vectors. Every other value is an opaque leaf. docs/llvm.md says how
// flags, poison and undef are treated.
//
//   if (auto m = graft::match<x * c0>(value)) use(m[x], m.value(c0));
//
//   graft::llvm_editor editor;
//   graft::rewrite_in_place<rules>(graft::llvm_instructions(function), graft::llvm_traits(editor));
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Transforms/Utils/Local.h>

#include <graft/adapt/detail/llvm_editor.hpp>
#include <graft/rewrite/worklist.hpp>

namespace graft {

/// The traits that matching needs. They have no state, and are the default for LLVM's values.
struct llvm_reader {
  using node = llvm::Value*;
  using type = llvm::Type*;
  using kinds = detail::llvm_kinds::all;
  using arithmetic = llvm_arithmetic;

  /// An operand has been computed already: dropping or repeating a use runs nothing.
  static constexpr bool pure = true;
  /// A repeated capture is one SSA value. Two instructions that look alike may differ in flags.
  static constexpr bool hash_consed = true;

  static std::uint8_t kind(node value) { return static_cast<std::uint8_t>(value->getValueID()); }

  template <class Kind>
    requires std::derived_from<typename Kind::type, llvm::Instruction>
  GRAFT_INLINE static node operand(Kind /*kind*/, node value, std::size_t index) {
    // Through the exact class, the operands are at a fixed offset.
    return static_cast<typename Kind::type*>(value)->getOperand(static_cast<unsigned>(index));
  }

  static std::optional<node> look_through(node operand) { return operand; }

  /// Patterns see the constant operand of a commutative operator second.
  GRAFT_INLINE static bool goes_before(node first, node second) {
    return llvm::isa<llvm::Constant>(second) && !llvm::isa<llvm::Constant>(first);
  }

  static bool same_payload(node first, node second) {
    if (first == second) return true;
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(first);
    return instruction != nullptr && first->hasSameSubclassOptionalData(second) &&
           instruction->isSameOperationAs(llvm::cast<llvm::Instruction>(second)) &&
           has_flag(first, llvm_flag::any) == has_flag(second, llvm_flag::any);
  }

  /// An operator's flags, or a leaf as LLVM writes it.
  static std::string label(node value) {
    std::string text;
    if (detail::arity(llvm_reader{}, value) == 0) {
      llvm::raw_string_ostream out(text);
      value->printAsOperand(out, false);
      return text;
    }
    unsigned flag = 0;
    for (const char* name : {"nsw", "nuw", "exact", "disjoint", "nneg"}) {
      if (has_flag(value, static_cast<llvm_flag>(flag++)))
        text.append(text.empty() ? "" : " ") += name;
    }
    return text;
  }

  GRAFT_INLINE static llvm_integer value_of(node constant) {
    const llvm::ConstantInt* integer = llvm::dyn_cast<llvm::ConstantInt>(constant);
    if (integer == nullptr) [[unlikely]]
      integer = detail::llvm_kinds::repeated_integer(constant);
    if (integer->getBitWidth() == 0 || integer->getBitWidth() > 64) __builtin_unreachable();
    return {integer->getZExtValue(), integer->getBitWidth()};
  }

  static std::optional<node> make_constant(llvm_integer value, const site<node, type>& where) {
    if (!where.type->isIntOrIntVectorTy()) return std::nullopt;
    const unsigned width = where.type->getScalarSizeInBits();
    if (width > 64) {
      if (value.width != llvm_integer::number) return std::nullopt;
      return llvm::ConstantInt::getSigned(where.type, value.as_signed());
    }
    const std::optional<llvm_integer> fitted = value.at(width);
    if (!fitted) return std::nullopt;
    return llvm::ConstantInt::get(where.type, fitted->bits);
  }

  static type type_of(node value) { return value->getType(); }
  static type boolean_type(type compared) { return llvm::CmpInst::makeCmpResultType(compared); }

  /// The type of a lane, if that is an integer of at most 255 bits.
  static std::optional<scalar_type> describe(type described) {
    const auto* lane = llvm::dyn_cast<llvm::IntegerType>(described->getScalarType());
    if (lane == nullptr || lane->getBitWidth() > 255) return std::nullopt;
    return lane->getBitWidth() == 1 ? bool_type() : int_type(lane->getBitWidth());
  }

  /// 0, 1, or 2 for any more: LLVM counts uses by walking a list.
  static std::size_t use_count(node value) {
    if (value->use_empty()) return 0;
    return value->hasOneUse() ? 1 : 2;
  }

  GRAFT_INLINE static bool has_flag(node value, llvm_flag flag) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (instruction == nullptr) return false;
    switch (flag) {
      case llvm_flag::nsw:
      case llvm_flag::nuw:
        return forbids_wrap<llvm::OverflowingBinaryOperator>(instruction, flag) ||
               forbids_wrap<llvm::TruncInst>(instruction, flag);
      case llvm_flag::exact:
        return llvm::isa<llvm::PossiblyExactOperator>(instruction) &&
               llvm::cast<llvm::PossiblyExactOperator>(instruction)->isExact();
      case llvm_flag::disjoint:
        return llvm::isa<llvm::PossiblyDisjointInst>(value) &&
               llvm::cast<llvm::PossiblyDisjointInst>(value)->isDisjoint();
      case llvm_flag::nneg:
        return llvm::isa<llvm::PossiblyNonNegInst>(value) && instruction->hasNonNeg();
      default:
        return instruction->hasPoisonGeneratingAnnotations() || sets_poison_flag(value);
    }
  }

  static bool never_poison(node value) { return llvm::isGuaranteedNotToBePoison(value); }
  static bool never_undef(node value) { return llvm::isGuaranteedNotToBeUndef(value); }

  template <class Sort>
  static Sort to_sort(std::type_identity<Sort> /*sort*/, node value) {
    static_assert(std::same_as<Sort, node>,
                  "graft: a result need not be an instruction: pass the root as llvm::Value*");
    return value;
  }

 private:
  template <class Wrapping>
  static bool forbids_wrap(const llvm::Instruction* instruction, llvm_flag flag) {
    const auto* own = llvm::dyn_cast<Wrapping>(instruction);
    return own != nullptr &&
           (flag == llvm_flag::nsw ? own->hasNoSignedWrap() : own->hasNoUnsignedWrap());
  }
  static bool sets_poison_flag(node value) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(value);
    return call != nullptr && detail::llvm_kinds::takes_poison_flag(call->getIntrinsicID()) &&
           llvm::cast<llvm::ConstantInt>(call->getArgOperand(1))->isOne();
  }
};

template <class Value>
  requires std::convertible_to<Value*, llvm::Value*>
struct ir_traits<Value*> : llvm_reader {};

/// The traits for rewriting. New instructions have no flags, and one of the wrong types is refused.
struct llvm_traits : llvm_reader {
  explicit llvm_traits(llvm_editor& editor) : editor_(&editor) {}

  /// New instructions go before this one from now on, and those built so far are there to stay.
  void move_to(node instruction) const {
    editor_->move_to(llvm::dyn_cast<llvm::Instruction>(instruction));
  }

  template <class Kind>
    requires std::derived_from<typename Kind::type, llvm::Instruction>
  std::optional<node> build(Kind /*kind*/, std::span<node> operands,
                            const site<node, type>& where) const {
    const node made = editor_->create<Kind>(operands, where.type, where.origin);
    return made != nullptr ? std::optional{made} : std::nullopt;
  }

  /// Flags are dropped here too: they were claims about the old operands.
  node rebuild(node model, std::span<node> operands) const {
    const std::optional<node> made =
        detail::build(*this, detail::kind_index(*this, model), operands, {model, model->getType()});
    // This hook cannot refuse, but nothing takes a token for an operand or a replacement.
    return made ? *made : llvm::ConstantTokenNone::get(model->getContext());
  }

  std::optional<type> type_from(scalar_type described) const {
    if (editor_->position_ == nullptr || described.is_float()) return std::nullopt;
    return llvm::Type::getIntNTy(editor_->position_->getContext(), described.bits);
  }

  std::size_t checkpoint() const { return editor_->added_.size(); }
  void rollback(std::size_t point) const { editor_->rollback(point); }

  void for_each_new(std::size_t point, const std::invocable<node> auto& function) const {
    for (const auto& own : llvm::drop_begin(editor_->added_, point)) function(own.instruction);
  }
  static void for_each_user(node value, const std::invocable<node> auto& function) {
    for (llvm::User* user : value->users()) function(user);
  }
  static void for_each_operand(node instruction, const std::invocable<node> auto& function) {
    for (const node operand : llvm::cast<llvm::User>(instruction)->operand_values())
      function(operand);
  }

  /// Also freezes a value that may be undef and that the new instructions use more than once.
  void replace_uses(node instruction, node replacement) const {
    if (editor_->is_new(replacement)) {
      editor_->freeze_repeated_operands(replacement);
      replacement->takeName(instruction);
    }
    instruction->replaceAllUsesWith(replacement);
  }

  static bool is_removable(node instruction) {
    return llvm::wouldInstructionBeTriviallyDead(llvm::cast<llvm::Instruction>(instruction));
  }

  /// Debug records that name the instruction are rewritten in terms of its operands.
  void erase(node value) const {
    auto* instruction = llvm::cast<llvm::Instruction>(value);
    editor_->move_to(nullptr);
    llvm::salvageDebugInfo(*instruction);
    if (!value->use_empty()) value->replaceAllUsesWith(llvm::PoisonValue::get(value->getType()));
    instruction->eraseFromParent();
  }

 private:
  llvm_editor* editor_;
};

/// The instructions of the reachable blocks, definitions before uses. Unreachable code is left out
/// because an instruction there may be its own operand.
inline std::vector<llvm::Value*> llvm_instructions(llvm::Function& function) {
  std::vector<llvm::Value*> instructions;
  if (function.empty()) return instructions;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
    for (llvm::Instruction& instruction : *block) instructions.push_back(&instruction);
  }
  return instructions;
}

}  // namespace graft
