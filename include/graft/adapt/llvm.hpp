// Rules on LLVM's IR, in place: integer and floating-point instructions, comparisons, selects,
// casts and intrinsics, on scalars and vectors. Every other value is an opaque leaf, unless
// `llvm_with` adds it. docs/llvm.md says how flags, poison and undef are treated.
//
//   graft::llvm_editor editor;
//   graft::rewrite_in_place<rules>(graft::llvm_instructions(f), graft::llvm_full_traits(editor));
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <vector>

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/Support/KnownBits.h>

#include <graft/adapt/detail/llvm_writing.hpp>
#include <graft/rewrite/worklist.hpp>

namespace graft {

/// The traits that matching needs, for all of LLVM's arithmetic. They have no state.
struct llvm_full_reader : detail::llvm_reading<detail::llvm_kinds::full> {
  using arithmetic = llvm_full_arithmetic;

  GRAFT_INLINE static llvm_constant value_of(node constant) {
    return llvm_constant(static_cast<const llvm::Constant*>(constant));
  }

  static std::optional<node> make_constant(llvm_constant value, const site<node, type>& where) {
    const node made = value.as(where.type);
    return made != nullptr ? std::optional{made} : std::nullopt;
  }

  /// The type of a lane: `half`, `float`, `double`, or an integer of at most 255 bits.
  static std::optional<scalar_type> describe(type described) {
    const llvm::Type* lane = described->getScalarType();
    if (!lane->isIntegerTy() && (lane->isHalfTy() || lane->isFloatTy() || lane->isDoubleTy()))
      return float_type(lane->getScalarSizeInBits());
    return llvm_reading::describe(described);
  }

  /// What value tracking may use at the root. Outside a function it can use nothing.
  using analysis = std::optional<llvm::SimplifyQuery>;
  static analysis analysis_at(node root) {
    const auto* own = llvm::dyn_cast<llvm::Instruction>(root);
    if (own == nullptr || own->getParent() == nullptr) return std::nullopt;
    return llvm::SimplifyQuery(own->getModule()->getDataLayout(), own);
  }

  static std::optional<llvm_constant> known_mask(const analysis& at, node value, bool ones) {
    if (!at || !holds_integers(value)) return std::nullopt;
#if LLVM_VERSION_MAJOR >= 21
    const llvm::KnownBits known = llvm::computeKnownBits(value, *at);
#else
    const llvm::KnownBits known = llvm::computeKnownBits(value, 0, *at);
#endif
    return llvm_constant(ones ? known.One : known.Zero, value->getContext());
  }

  static std::optional<unsigned> sign_bits(const analysis& at, node value) {
    if (!at || !holds_integers(value)) return std::nullopt;
#if LLVM_VERSION_MAJOR >= 21
    return llvm::ComputeNumSignBits(value, at->DL, at->AC, at->CxtI, at->DT);
#else
    return llvm::ComputeNumSignBits(value, at->DL, 0, at->AC, at->CxtI, at->DT);
#endif
  }

  static bool known_sign(const analysis& at, node value, bool negative) {
    return at && holds_integers(value) &&
           (negative ? llvm::isKnownNegative(value, *at) : llvm::isKnownNonNegative(value, *at));
  }

  static bool known_non_zero(const analysis& at, node value) {
    return at && (holds_integers(value) || value->getType()->isPtrOrPtrVectorTy()) &&
           llvm::isKnownNonZero(value, *at);
  }

  static bool no_common_bits(const analysis& at, const llvm::Value* first,
                             const llvm::Value* second) {
    return at && holds_integers(first) && first->getType() == second->getType() &&
           llvm::haveNoCommonBitsSet(first, second, *at);
  }

  static bool never_nan(const analysis& at, node value) {
    if (!at || !value->getType()->isFPOrFPVectorTy()) return false;
#if LLVM_VERSION_MAJOR >= 21
    return llvm::isKnownNeverNaN(value, *at);
#else
    return llvm::isKnownNeverNaN(value, 0, *at);
#endif
  }

 private:
  static bool holds_integers(const llvm::Value* value) {
    return value->getType()->isIntOrIntVectorTy();
  }
};

/// The traits for rewriting. A new instruction has the flags that its rule gives it, and one of the
/// wrong types is refused.
struct llvm_full_traits : detail::llvm_writing<llvm_full_reader> {
  explicit llvm_full_traits(llvm_editor& state) : llvm_writing(state) {}

  analysis analysis_at(node root) const {
    analysis found = llvm_full_reader::analysis_at(root);
    if (found) {
      found->AC = editor().assumptions_;
      found->DT = editor().dominators_;
    }
    return found;
  }
};

/// The same two for integers only, where a constant is an `llvm_integer`: at most 64 bits, and the
/// same in every lane. The reader is the default for pointers to LLVM's values.
struct llvm_reader : detail::llvm_reading<detail::llvm_kinds::narrow> {
  using arithmetic = llvm_arithmetic;

  GRAFT_INLINE static llvm_integer value_of(node constant) {
    const llvm::ConstantInt* integer = llvm::dyn_cast<llvm::ConstantInt>(constant);
    if (integer == nullptr) [[unlikely]]
      integer = detail::llvm_kinds::repeated_integer(constant);
    if (integer->getBitWidth() == 0 || integer->getBitWidth() > 64) GRAFT_UNREACHABLE();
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
};

struct llvm_traits : detail::llvm_writing<llvm_reader> {
  /// Here a `like` has no flags but those that its rule gives it.
  static constexpr bool rebuild_drops_payload = true;

  explicit llvm_traits(llvm_editor& state) : llvm_writing(state) {}
};

template <class Value>
  requires std::convertible_to<Value*, llvm::Value*>
struct ir_traits<Value*> : llvm_reader {};

/// Any of those four with more kinds, which come before their own: `llvm_opcode`s,
/// `llvm_intrinsic`s, or kinds with a `static llvm::Instruction* create(operands, type)`.
template <class Traits, detail::kind_entry... Kinds>
  requires std::same_as<node_t<Traits>, llvm::Value*>
struct llvm_with : Traits {
  using Traits::Traits;
  using kinds = boost::mp11::mp_append<graft::kinds<Kinds...>, typename Traits::kinds>;

  // These two tell operators from leaves.
  static bool same_payload(llvm::Value* first, llvm::Value* second) {
    return detail::llvm_reading<kinds>::same_payload(first, second);
  }
  static std::string label(llvm::Value* value) { return detail::llvm_reading<kinds>::label(value); }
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
