// The value of any of LLVM's numeric constants, and the arithmetic of guards and folds on those.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

#include <llvm/ADT/STLFunctionalExtras.h>

#include <graft/adapt/detail/llvm_lanes.hpp>

namespace graft {

struct llvm_full_arithmetic;

/// An integer of any width, a float, or a vector of either; or else a literal or a folded cast,
/// which takes the type of what it meets. Like an `APInt`, it holds an integer of up to 64 bits
/// itself. Anything else is kept by the `LLVMContext`, so a copy is two words.
class llvm_constant {
 public:
  llvm_constant() = default;
  GRAFT_FLATTEN GRAFT_INLINE explicit llvm_constant(const llvm::Constant* constant) {
    const auto* own = llvm::dyn_cast<llvm::ConstantInt>(constant);
    if (own != nullptr && own->getBitWidth() <= widest_inline) [[likely]] {
      if (own->getBitWidth() == 0) GRAFT_UNREACHABLE();
      *this = {own->getZExtValue(), own->getBitWidth()};
    } else {
      *this = {reinterpret_cast<std::uintptr_t>(constant), interned};
    }
  }

  llvm_constant(const llvm::APInt& integer, llvm::LLVMContext& owner)
      : llvm_constant(integer.getBitWidth() <= widest_inline
                          ? llvm_constant(integer.getZExtValue(), integer.getBitWidth())
                          : llvm_constant(llvm::ConstantInt::get(owner, integer))) {}

  /// The integer or the float that every lane holds.
  std::optional<llvm::APInt> integer() const {
    const std::optional<list> own = lanes();
    if (!own || own->bits.size() != 1 || own->shape.real != nullptr) return std::nullopt;
    return own->bits[0];
  }
  std::optional<llvm::APFloat> real() const {
    const std::optional<list> own = lanes();
    if (!own || own->bits.size() != 1 || own->shape.real == nullptr) return std::nullopt;
    return llvm::APFloat(*own->shape.real, own->bits[0]);
  }

  /// This value as a constant of the type, with no lane that is poison; or null.
  llvm::Constant* as(llvm::Type* type) const {
    if (is_inline() && type->isIntOrIntVectorTy(form_)) return llvm::ConstantInt::get(type, word_);
    const std::optional<format> shape = detail::llvm_lanes::format_of(type);
    const std::optional<list> own = shape ? lanes_in(*shape) : std::nullopt;
    if (!own) return nullptr;
    llvm::Constant* made = detail::llvm_lanes::write(*own, type->getContext());
    if (const auto* vector = llvm::dyn_cast<llvm::VectorType>(type);
        vector != nullptr && own->bits.size() == 1)
      return llvm::ConstantVector::getSplat(vector->getElementCount(), made);
    return made->getType() == type ? made : nullptr;
  }

  /// Calls `function` with the integers in each lane of the operands, and collects its answers.
  /// These must have the operands' width, or one bit. Nothing if any is missing.
  static std::optional<llvm_constant> map_lanes(
      llvm::ArrayRef<llvm_constant> operands,
      llvm::function_ref<std::optional<llvm::APInt>(llvm::ArrayRef<llvm::APInt>)> function) {
    return combine(operands,
                   [&](llvm::ArrayRef<llvm::APInt> in, format shape) {
                     return shape.real == nullptr ? function(in) : std::nullopt;
                   })
        .if_known();
  }

  /// Whether `test` accepts the integers in each lane of the operands.
  static bool in_all_lanes(llvm::ArrayRef<llvm_constant> operands,
                           llvm::function_ref<bool(llvm::ArrayRef<llvm::APInt>)> test) {
    const auto passed = [&](llvm::ArrayRef<llvm::APInt> in) {
      return test(in) ? lane(llvm::APInt(1, 1)) : std::nullopt;
    };
    return map_lanes(operands, passed).has_value();
  }

  /// What `icmp` or `fcmp` gives.
  static std::optional<llvm_constant> compared(llvm_predicate how, llvm_constant first,
                                               llvm_constant second) {
    return combine({first, second},
                   [&](llvm::ArrayRef<llvm::APInt> in, format shape) {
                     return detail::llvm_lanes::compare(how, in[0], in[1], shape);
                   })
        .if_known();
  }

 private:
  friend struct llvm_full_arithmetic;
  using format = detail::llvm_lanes::format;
  using lane = detail::llvm_lanes::lane;
  using list = detail::llvm_lanes::list;

  // What `word_` is. Up to `widest_inline`, the form is the width of an `llvm_integer`.
  enum : unsigned {
    signed_literal = llvm_integer::number,
    widest_inline = 64,
    interned,          // a pointer to LLVM's constant
    unsigned_literal,  // beyond the signed ones
    real_literal,      // a double
    numeral,           // a pointer to the text of a `wide_number`, whose length is `extra_`
    converted,         // as the form in the low byte of `extra_`; the next has the cast's opcode
    unknown,           // so that a result is returned in registers
  };

  GRAFT_INLINE llvm_constant(std::uint64_t word, unsigned form, unsigned extra = 0)
      : word_(word), form_(form), extra_(extra) {}

  GRAFT_INLINE bool is_inline() const { return form_ - 1 < widest_inline; }
  GRAFT_INLINE llvm_integer as_word() const { return {word_, form_}; }
  GRAFT_INLINE std::optional<llvm_constant> if_known() const {
    return form_ == unknown ? std::nullopt : std::optional(llvm_constant(word_, form_, extra_));
  }
  llvm_constant before_cast() const { return {word_, extra_ & 0xffU}; }

  template <class T>
  const T* pointer() const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a union would keep the value out of registers
    return reinterpret_cast<const T*>(static_cast<std::uintptr_t>(word_));
  }

  llvm::LLVMContext* context() const {
    if (form_ == converted) return before_cast().context();
    return form_ == interned ? &pointer<llvm::Constant>()->getContext() : nullptr;
  }

  // Nothing for a value without a type of its own.
  std::optional<list> lanes() const {
    if (is_inline()) return list{{llvm::APInt(form_, word_)}, {form_, nullptr}};
    if (form_ == interned) return detail::llvm_lanes::read(pointer<llvm::Constant>());
    return std::nullopt;
  }

  lane literal_in(format shape) const {
    if (form_ == real_literal)
      return detail::llvm_lanes::fit_real(std::bit_cast<double>(word_), shape);
    if (form_ == signed_literal || form_ == unsigned_literal) {
      const llvm::APInt number(widest_inline, word_);
      return detail::llvm_lanes::fit_integer(
          form_ == signed_literal ? number : number.zext(widest_inline + 1), shape);
    }
    const wide_number written({pointer<char>(), extra_});
    // Four bits hold a digit of either base, and one more the sign.
    const llvm::APInt number(static_cast<unsigned>(4 * written.digits.size() + 1), written.digits,
                             static_cast<std::uint8_t>(written.base));
    return detail::llvm_lanes::fit_integer(written.negative ? -number : number, shape);
  }

  std::optional<list> lanes_in(format shape) const {
    if (is_inline() || form_ == interned) {
      std::optional<list> own = lanes();
      return own && own->shape == shape ? own : std::nullopt;
    }
    if (form_ != converted) {
      const lane only = literal_in(shape);
      return only ? std::optional(list{{*only}, shape}) : std::nullopt;
    }
    const std::optional<list> source = before_cast().lanes();
    if (!source) return std::nullopt;
    list result{{}, shape};
    for (const llvm::APInt& bits : source->bits) {
      const lane own = detail::llvm_lanes::cast(extra_ >> 8U, bits, source->shape, shape);
      if (!own) return std::nullopt;
      result.bits.push_back(*own);
    }
    result.merge_if_alike();
    return result;
  }

  // The operands take the format of the first that has one.
  static llvm_constant combine(
      llvm::ArrayRef<llvm_constant> operands,
      llvm::function_ref<lane(llvm::ArrayRef<llvm::APInt>, format)> function) {
    const llvm_constant nothing(0, unknown);
    std::optional<list> typed;
    llvm::LLVMContext* owner = nullptr;
    for (const llvm_constant& operand : operands) {
      if (!typed) typed = operand.lanes();
      if (owner == nullptr) owner = operand.context();
    }
    if (!typed) return nothing;
    llvm::SmallVector<list, 3> lists;
    std::size_t count = 1;
    for (const llvm_constant& operand : operands) {
      std::optional<list> own = operand.lanes_in(typed->shape);
      if (!own || (count != 1 && own->bits.size() != 1 && own->bits.size() != count))
        return nothing;
      if (count == 1) count = own->bits.size();
      lists.push_back(*std::move(own));
    }
    list result{{}, typed->shape};
    for (std::size_t index = 0; index < count; ++index) {
      llvm::SmallVector<llvm::APInt, 3> in;
      for (const list& own : lists) in.push_back(own[index]);
      const lane out = function(in, typed->shape);
      if (index == 0 && out && out->getBitWidth() == 1) result.shape = {1, nullptr};
      if (!out || out->getBitWidth() != result.shape.width) return nothing;
      result.bits.push_back(*out);
    }
    result.merge_if_alike();
    if (result.bits.size() == 1 && result.shape.real == nullptr &&
        result.shape.width <= widest_inline)
      return {result.bits[0].getZExtValue(), result.shape.width};
    // Such a result has an operand that is not inline, and so there is a context.
    return owner == nullptr ? nothing : llvm_constant(detail::llvm_lanes::write(result, *owner));
  }

  std::uint64_t word_;
  unsigned form_;
  unsigned extra_;
};

/// `llvm_arithmetic` at any width and lane by lane, and IEEE 754 arithmetic for the `fp` tags.
/// A comparison is unknown unless all lanes agree.
struct llvm_full_arithmetic {
  using value = llvm_constant;

  GRAFT_INLINE static std::optional<value> from_literal(scalar literal) {
    const auto word = static_cast<std::uint64_t>(literal.bits);
    if (literal.type.is_float()) return value(word, value::real_literal);
    if (literal.type.is_boolean()) return value(word, 1);
    const bool is_large = literal.type.is_unsigned() && literal.bits < 0;
    return value(word, is_large ? value::unsigned_literal : value::signed_literal);
  }
  GRAFT_INLINE static std::optional<value> from_literal(scalar literal, value /*sibling*/) {
    return from_literal(literal);
  }
  /// The text must outlive the value, as that of a rule's numeral does.
  static std::optional<value> from_literal(const wide_number& literal) {
    if (!literal.denominator.empty()) return std::nullopt;
    return value(reinterpret_cast<std::uintptr_t>(literal.text.data()), value::numeral,
                 static_cast<unsigned>(literal.text.size()));
  }

  GRAFT_INLINE static bool is(value constant, scalar literal) {
    if (constant.form_ <= value::widest_inline) [[likely]]
      return llvm_arithmetic::is(constant.as_word(), literal);
    return is_in_all_lanes(constant, literal);
  }

  template <detail::relation Op>
  GRAFT_INLINE static std::optional<bool> compare(Op op, value first, value second) {
    if (first.form_ <= value::widest_inline && second.form_ <= value::widest_inline) [[likely]]
      return llvm_arithmetic::compare(op, first.as_word(), second.as_word());
    const value answers = relate(Op::id, first, second);
    return answers.is_inline() ? std::optional(answers.word_ != 0) : std::nullopt;
  }

  template <detail::relation Op>
  GRAFT_INLINE static std::optional<value> fold_comparison(Op op, value first, value second) {
    if (first.form_ > value::widest_inline || second.form_ > value::widest_inline) [[unlikely]]
      return relate(Op::id, first, second).if_known();
    const std::optional<bool> holds =
        llvm_arithmetic::compare(op, first.as_word(), second.as_word());
    return holds ? from_literal(scalar::of(*holds)) : std::nullopt;
  }

  template <class Op, std::same_as<value>... Others>
    requires(!Op::symbol->has(conversion)) && requires(Op op, value first, Others... others) {
      llvm_arithmetic::apply(op, first.as_word(), others.as_word()...);
    }
  GRAFT_INLINE static std::optional<value> apply(Op op, value first, Others... others) {
    if (((first.form_ <= value::widest_inline) && ... && (others.form_ <= value::widest_inline)))
        [[likely]] {
      if ((first.form_ | ... | others.form_) == value::signed_literal)
        return apply_to_literals(op, first, others...);
      std::optional<llvm_integer> result =
          llvm_arithmetic::apply(op, first.as_word(), others.as_word()...);
      if (!result) return std::nullopt;
      if (result->width - 1 >= value::widest_inline) GRAFT_UNREACHABLE();
      return value(result->bits, result->width);
    }
    return fold_lanes<false>(Op::id, first, others...).if_known();
  }

  template <detail::llvm_lanes::folds_reals Op, std::same_as<value>... Operands>
  static std::optional<value> apply(Op /*op*/, Operands... operands) {
    return fold_lanes<true>(Op::id, operands...).if_known();
  }

  /// A fold does not know the type that it converts to, so the cast waits until it meets one.
  template <
      detail::op_among<llvm_ops::trunc, llvm_ops::zext, llvm_ops::sext, llvm_dsl::fp::extend,
                       llvm_dsl::fp::narrow, llvm_dsl::fp::to_signed, llvm_dsl::fp::to_unsigned,
                       llvm_dsl::fp::from_signed, llvm_dsl::fp::from_unsigned>
          Op>
  GRAFT_INLINE static std::optional<value> apply(Op /*op*/, value operand) {
    if (!operand.is_inline() && operand.form_ != value::interned) return std::nullopt;
    return value(operand.word_, value::converted, opcode_of(Op::id) << 8U | operand.form_);
  }

 private:
  using lane = value::lane;
  using format = value::format;

  static constexpr unsigned opcode_of(std::uint64_t cast) {
    namespace fp = llvm_dsl::fp;
    using llvm::Instruction;
    return cast == llvm_ops::trunc.id   ? Instruction::Trunc
           : cast == llvm_ops::zext.id  ? Instruction::ZExt
           : cast == llvm_ops::sext.id  ? Instruction::SExt
           : cast == fp::extend.id      ? Instruction::FPExt
           : cast == fp::narrow.id      ? Instruction::FPTrunc
           : cast == fp::to_signed.id   ? Instruction::FPToSI
           : cast == fp::to_unsigned.id ? Instruction::FPToUI
           : cast == fp::from_signed.id ? Instruction::SIToFP
                                        : Instruction::UIToFP;
  }

  // The result may yet meet a wider type, so it must not wrap.
  template <class Op, class... Operands>
  GRAFT_INLINE static std::optional<value> apply_to_literals(Op op, Operands... operands) {
    using exact = integer_arithmetic<std::int64_t, division::truncating>;
    if constexpr (requires { exact::apply(op, static_cast<std::int64_t>(operands.word_)...); }) {
      if (auto result = exact::apply(op, static_cast<std::int64_t>(operands.word_)...))
        return value(static_cast<std::uint64_t>(*result), value::signed_literal);
    }
    return std::nullopt;
  }

  // LLVM may intern a constant in these, which no caller can see. Without `pure`, a search would
  // read each node anew after every place that might call one. They are not `cold`: g++ would then
  // take a whole search for cold, and optimise it for size.

  template <bool Reals, class... Operands>
  GRAFT_PURE GRAFT_NOINLINE static value fold_lanes(std::uint64_t op, Operands... operands) {
    return value::combine({operands...}, [&](llvm::ArrayRef<llvm::APInt> in, format shape) -> lane {
      if (Reals != (shape.real != nullptr)) return std::nullopt;
      if constexpr (Reals) return detail::llvm_lanes::fold_reals(op, in, *shape.real);
      return detail::llvm_lanes::fold_integers(op, in);
    });
  }

  GRAFT_PURE GRAFT_NOINLINE static bool is_in_all_lanes(value constant, scalar literal) {
    const std::optional<value::list> own = constant.lanes();
    const std::optional<value> wanted = from_literal(literal);
    if (!own || !wanted) return false;
    const std::optional<value::list> fitted = wanted->lanes_in(own->shape);
    return fitted && fitted->bits == own->bits;
  }

  // As C compares. But `by_value` rests on `==`, so that is unknown of 0.0 and -0.0.
  GRAFT_PURE GRAFT_NOINLINE static value relate(std::uint64_t op, value first, value second) {
    using enum llvm_predicate;
    const auto pick = [&](llvm_predicate equal, llvm_predicate less, llvm_predicate at_most) {
      if (op == ops::eq.id) return equal;
      if (op == ops::ne.id) return llvm_inverse(equal);
      const llvm_predicate upwards = op == ops::lt.id || op == ops::gt.id ? less : at_most;
      return op == ops::lt.id || op == ops::le.id ? upwards : llvm_swapped(upwards);
    };
    return value::combine({first, second}, [&](llvm::ArrayRef<llvm::APInt> in, format shape) {
      const llvm_predicate how = shape.real == nullptr ? pick(eq, slt, sle) : pick(oeq, olt, ole);
      const lane answer = detail::llvm_lanes::compare(how, in[0], in[1], shape);
      return how == oeq && answer && answer->isOne() && in[0] != in[1] ? lane() : answer;
    });
  }
};

}  // namespace graft
