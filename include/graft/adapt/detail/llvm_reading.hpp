// The hooks that read LLVM's values, whichever of them are constants and operators.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/raw_ostream.h>

#include <graft/adapt/detail/llvm_flags.hpp>
#include <graft/ir/detail/read.hpp>

namespace graft::detail {

template <class Field>
concept llvm_flag_field =
    std::same_as<typename Field::type, bool> && llvm_flag_named(Field::name) != llvm_flags::none;

template <class Kinds>
struct llvm_reading {
  using node = llvm::Value*;
  using type = llvm::Type*;
  using kinds = Kinds;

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
    // Two leaves, such as loads, may be alike in all but operands that no caller compares.
    return arity(llvm_reading{}, first) != 0 && llvm::isa<llvm::Instruction>(second) &&
           first->hasSameSubclassOptionalData(second) &&
           llvm::cast<llvm::Instruction>(first)->isSameOperationAs(
               llvm::cast<llvm::Instruction>(second)) &&
           llvm_flags_of(first) == llvm_flags_of(second) &&
           has_flag(first, llvm_flag::any) == has_flag(second, llvm_flag::any);
  }

  /// An operator's flags, or a leaf as LLVM writes it.
  static std::string label(node value) {
    std::string text;
    if (arity(llvm_reading{}, value) == 0) {
      llvm::raw_string_ostream out(text);
      value->printAsOperand(out, false);
      return text;
    }
    if (const auto* compare = llvm::dyn_cast<llvm::FCmpInst>(value))
      text = llvm::CmpInst::getPredicateName(compare->getPredicate()).str();
    const llvm_flags own = llvm_flags_of(value);
    for (const std::string_view name : llvm_flag_names) {
      if (contains(own, llvm_flag_named(name))) text.append(text.empty() ? "" : " ") += name;
    }
    return text;
  }

  template <llvm_flag_field Field>
  GRAFT_INLINE static bool payload(Field /*field*/, node value) {
    constexpr llvm_flags flag = llvm_flag_named(Field::name);
    return llvm_flags_among(value, flag) == flag;
  }
  static llvm_flags payload(field_tag<llvm_dsl::flags> /*field*/, node value) {
    return llvm_flags_of(value);
  }
  /// What is no comparison has a number that no predicate has.
  GRAFT_INLINE static llvm_predicate payload(field_tag<llvm_dsl::predicate> /*field*/, node value) {
    const auto* compare = llvm::dyn_cast<llvm::CmpInst>(value);
    return static_cast<llvm_predicate>(compare != nullptr ? compare->getPredicate()
                                                          : llvm::CmpInst::BAD_ICMP_PREDICATE);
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
    if (flag == llvm_flag::any) return may_add_poison(value);
    // The two enumerations list these flags in one order.
    const auto wanted = static_cast<llvm_flags>(1U << static_cast<unsigned>(flag));
    return llvm_flags_among(value, wanted) == wanted;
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
  static bool may_add_poison(node value) {
    const auto* own = llvm::dyn_cast<llvm::Instruction>(value);
    return own != nullptr &&
           (own->hasPoisonGeneratingAnnotations() || llvm_flags_of(own) != llvm_flags::none ||
            llvm::any_of(own->operand_values(), llvm_kinds::has_poison_lane));
  }
};

}  // namespace graft::detail
