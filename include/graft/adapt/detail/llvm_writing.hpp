// The hooks that build, replace and erase LLVM's instructions.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>

#include <llvm/Transforms/Utils/Local.h>

#include <graft/adapt/detail/llvm_constant.hpp>
#include <graft/adapt/detail/llvm_editor.hpp>
#include <graft/adapt/detail/llvm_reading.hpp>

namespace graft::detail {

template <class Kind>
concept llvm_own_kind = requires(std::span<llvm::Value*> operands, llvm::Type* type) {
  { Kind::create(operands, type) } -> std::convertible_to<llvm::Instruction*>;
};

template <class Kind>
concept llvm_buildable_kind = llvm_own_kind<Kind> || requires { Kind::recipe; };

template <class Field>
concept llvm_field = llvm_flag_field<Field> || std::same_as<Field, field_tag<llvm_dsl::flags>> ||
                     std::same_as<Field, field_tag<llvm_dsl::predicate>>;

template <class Reader>
struct llvm_writing : Reader {
  using node = llvm::Value*;
  using type = llvm::Type*;

  explicit llvm_writing(llvm_editor& editor) : editor_(&editor) {}

  /// New instructions go before this one from now on, and those built so far are there to stay.
  void move_to(node instruction) const {
    editor_->move_to(llvm::dyn_cast<llvm::Instruction>(instruction));
  }

  template <llvm_buildable_kind Kind>
  std::optional<node> build(Kind kind, std::span<node> operands,
                            const site<node, type>& where) const {
    return create(kind, operands, where, {});
  }

  template <llvm_buildable_kind Kind, llvm_field... Fields>
  std::optional<node> build(Kind kind, std::span<node> operands, const site<node, type>& where,
                            const graft::payload<Fields...>& fields) const {
    return create(kind, operands, where, given({}, fields));
  }

  node rebuild(node model, std::span<node> operands) const {
    const std::optional<node> made = recreate(model, operands, kept(model));
    // This hook cannot refuse, but nothing takes a token for an operand or a replacement.
    return made ? *made : llvm::ConstantTokenNone::get(model->getContext());
  }

  template <llvm_field... Fields>
  std::optional<node> rebuild(node model, std::span<node> operands,
                              const graft::payload<Fields...>& fields) const {
    return recreate(model, operands, given(kept(model), fields));
  }

  std::optional<type> type_from(scalar_type described) const {
    if (editor_->position_ == nullptr) return std::nullopt;
    llvm::LLVMContext& context = editor_->position_->getContext();
    if (!described.is_float()) return llvm::Type::getIntNTy(context, described.bits);
    if (is_full && described.bits == 16) return llvm::Type::getHalfTy(context);
    if (is_full && described.bits == 32) return llvm::Type::getFloatTy(context);
    if (is_full && described.bits == 64) return llvm::Type::getDoubleTy(context);
    return std::nullopt;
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
    instruction->replaceAllUsesWith(as_rules_see(replacement));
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

 protected:
  const llvm_editor& editor() const { return *editor_; }

 private:
  static constexpr bool is_full = std::same_as<value_t<Reader>, llvm_constant>;

  struct details {
    llvm_flags flags = llvm_flags::none;
    std::optional<llvm_predicate> predicate{};
  };

  template <class... Fields>
  static details given(details own, const graft::payload<Fields...>& fields) {
    fields.for_each([&]<class Field>(Field /*field*/, auto value) {
      if constexpr (llvm_flag_field<Field>) {
        own.flags = with_flag(own.flags, llvm_flag_named(Field::name), value);
      } else if constexpr (std::same_as<decltype(value), llvm_flags>) {
        own.flags = value;
      } else {
        own.predicate = value;
      }
    });
    return own;
  }

  // Rules for `llvm_traits` count on a `like` having no flags.
  static details kept(node model) { return {is_full ? llvm_flags_of(model) : llvm_flags::none}; }

  // A rule has seen a number in each lane of a constant, and may have moved it out of a select.
  static node as_rules_see(node value) {
    if (!is_full || !llvm_kinds::has_poison_lane(value)) return value;
    const node filled = llvm_constant(llvm::cast<llvm::Constant>(value)).as(value->getType());
    return filled != nullptr ? filled : value;
  }

  static llvm::SmallVector<node, 3> as_rules_see(std::span<node> operands) {
    llvm::SmallVector<node, 3> seen;
    for (const node operand : operands) seen.push_back(as_rules_see(operand));
    return seen;
  }

  static std::optional<node> flagged(llvm::Instruction* made, const details& own) {
    if (made == nullptr) return std::nullopt;
    set_llvm_flags(*made, own.flags);
    return made;
  }

  std::optional<node> follow(llvm_kinds::recipe wanted, std::span<node> operands,
                             const site<node, type>& where, const details& own) const {
    if (own.predicate) wanted.predicate = static_cast<llvm::CmpInst::Predicate>(*own.predicate);
    llvm::SmallVector<node, 3> seen = as_rules_see(operands);
    return flagged(editor_->create(wanted, seen, where.type, where.origin), own);
  }

  template <class Kind>
  std::optional<node> create(Kind /*kind*/, std::span<node> operands, const site<node, type>& where,
                             const details& own) const {
    if constexpr (llvm_own_kind<Kind>) {
      llvm::SmallVector<node, 3> seen = as_rules_see(operands);
      return flagged(editor_->insert(Kind::create(seen, where.type), where.origin), own);
    } else {
      return follow(Kind::recipe, operands, where, own);
    }
  }

  // Attributes and metadata, such as a range, were claims about the old operands.
  std::optional<node> recreate(node model, std::span<node> operands, const details& own) const {
    const auto& old = *llvm::cast<llvm::Instruction>(model);
    if (const std::optional<llvm_kinds::recipe> wanted = llvm_editor::recipe_of(old))
      return follow(*wanted, operands, {model, model->getType()}, own);
    llvm::SmallVector<node, 3> seen = as_rules_see(operands);
    llvm::Instruction* made = editor_->copy(old, seen);
    if (made != nullptr) {
      made->dropPoisonGeneratingAnnotations();
      made->dropUBImplyingAttrsAndMetadata();
    }
    return flagged(made, own);
  }

  llvm_editor* editor_;
};

}  // namespace graft::detail
