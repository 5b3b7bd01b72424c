// Constant arithmetic for guards and folds. An IR names one of these, or its own, as
// `using arithmetic = ...` in its traits. No result means overflow or a trap: the rule declines.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

#include <graft/ir/ops.hpp>
#include <graft/ir/scalar.hpp>

namespace graft {

enum class division {
  cautious,    ///< Folds only where the usual conventions agree.
  truncating,  ///< As in C. A divisor of 0 traps.
  euclidean,   ///< `0 <= a % b < |b|`. A divisor of 0 gives 0.
};

namespace detail {

template <class Op, auto... Candidates>
concept op_among = ((Op::id == tag<Candidates>::id) || ...);

template <class Op>
concept relation = op_among<Op, ops::lt, ops::le, ops::gt, ops::ge, ops::eq, ops::ne>;
template <class Op>
concept unary_arithmetic = op_among<Op, ops::neg, ops::abs, ops::bit_not>;
template <class Op>
concept binary_arithmetic =
    op_among<Op, ops::add, ops::sub, ops::mul, ops::div, ops::mod, ops::min, ops::max, ops::bit_and,
             ops::bit_or, ops::bit_xor, ops::shl, ops::shr>;

template <relation Op, class T>
constexpr bool relate(Op op, T first, T second) {
  if (op == ops::lt) return first < second;
  if (op == ops::le) return first <= second;
  if (op == ops::gt) return first > second;
  if (op == ops::ge) return first >= second;
  return (first == second) == (op == ops::eq);
}

template <division Division, bool Quotient, std::integral T>
constexpr std::optional<T> divide(T dividend, T divisor) {
  if (divisor == 0) return Division == division::euclidean ? std::optional<T>{0} : std::nullopt;
  if constexpr (std::signed_integral<T>) {
    if (divisor == -1 && dividend == std::numeric_limits<T>::min()) {
      return !Quotient && Division == division::euclidean ? std::optional<T>{0} : std::nullopt;
    }
    const T remainder = static_cast<T>(dividend % divisor);
    if (Division == division::cautious && remainder != 0 && (dividend < 0 || divisor < 0)) {
      return std::nullopt;
    }
    if (Division == division::euclidean && remainder < 0) {
      if (Quotient) return static_cast<T>(dividend / divisor + (divisor < 0 ? 1 : -1));
      return static_cast<T>(divisor < 0 ? remainder - divisor : remainder + divisor);
    }
  }
  return static_cast<T>(Quotient ? dividend / divisor : dividend % divisor);
}

template <bool Left, std::integral T>
constexpr std::optional<T> shift(T value, T count) {
  using bits = std::make_unsigned_t<T>;
  if (static_cast<bits>(count) >= std::numeric_limits<bits>::digits) return std::nullopt;
  if (!Left) return static_cast<T>(value >> count);
  const auto shifted = static_cast<T>(value << count);
  return shifted >> count == value ? std::optional<T>{shifted} : std::nullopt;
}

}  // namespace detail

/// Checked arithmetic for an IR whose constants are all of one integer type, with 1 for true.
template <std::integral T = std::int64_t, division Division = division::cautious>
struct integer_arithmetic {
  using value = T;

  /// A rule's literal as a value.
  static constexpr std::optional<T> from_literal(scalar literal) {
    const auto held =
        literal.to(std::signed_integral<T> ? int_type(8 * sizeof(T)) : uint_type(8 * sizeof(T)));
    return held ? std::optional<T>{static_cast<T>(held->bits)} : std::nullopt;
  }
  /// The same beside another operand, whose type it may take.
  static constexpr std::optional<T> from_literal(scalar literal, T /*sibling*/) {
    return from_literal(literal);
  }
  /// Whether a pattern's literal matches the constant.
  static constexpr bool is(T constant, scalar literal) { return from_literal(literal) == constant; }

  template <detail::relation Op>
  static constexpr std::optional<bool> compare(Op op, T first, T second) {
    return detail::relate(op, first, second);
  }

  template <detail::unary_arithmetic Op>
  static constexpr std::optional<T> apply(Op op, T operand) {
    if (op == ops::bit_not) return static_cast<T>(~operand);
    if (op == ops::abs && std::cmp_greater_equal(operand, 0)) return operand;
    return apply(ops::sub, T{0}, operand);
  }

  template <detail::binary_arithmetic Op>
  static constexpr std::optional<T> apply(Op op, T first, T second) {
    T result{};
    if constexpr (op == ops::add) {
      if (__builtin_add_overflow(first, second, &result)) return std::nullopt;
    } else if constexpr (op == ops::sub) {
      if (__builtin_sub_overflow(first, second, &result)) return std::nullopt;
    } else if constexpr (op == ops::mul) {
      if (__builtin_mul_overflow(first, second, &result)) return std::nullopt;
    } else if constexpr (op == ops::div || op == ops::mod) {
      return detail::divide < Division, op == ops::div > (first, second);
    } else if constexpr (op == ops::shl || op == ops::shr) {
      return detail::shift < op == ops::shl > (first, second);
    } else if constexpr (op == ops::min || op == ops::max) {
      result = (first < second) == (op == ops::min) ? first : second;
    } else if constexpr (op == ops::bit_and) {
      result = static_cast<T>(first & second);
    } else {
      result = static_cast<T>(op == ops::bit_or ? first | second : first ^ second);
    }
    return result;
  }
};

/// Checked arithmetic on `scalar`. Operands share one type; a comparison may mix integer types.
template <division Division = division::cautious>
struct scalar_arithmetic {
  using value = scalar;

  static constexpr std::optional<scalar> from_literal(scalar literal) { return literal; }
  static constexpr std::optional<scalar> from_literal(scalar literal, scalar sibling) {
    return literal.to(sibling.type).value_or(literal);
  }

  /// An integer literal matches only integers, so that `x * 0` leaves floats alone.
  static constexpr bool is(scalar constant, scalar literal) {
    if (literal.type.is_float()) {
      return constant.type.is_float() && constant.bits == literal.bits;
    }
    return constant.bits == literal.bits &&
           (literal.bits < 0 || literal.type.is_boolean() ? constant.type.code == literal.type.code
                                                          : constant.type.is_integer());
  }

  template <detail::relation Op>
  static constexpr std::optional<bool> compare(Op op, scalar first, scalar second) {
    if (first.type.is_signed() && second.type.is_signed()) [[likely]] {
      return detail::relate(op, first.bits, second.bits);
    }
    return compare_others(op, first, second);
  }

  template <detail::unary_arithmetic Op>
  static constexpr std::optional<scalar> apply(Op op, scalar operand) {
    constexpr std::int64_t sign = std::numeric_limits<std::int64_t>::min();
    if (operand.type.is_float()) {
      if (op == ops::bit_not) return std::nullopt;
      return scalar{op == ops::neg ? operand.bits ^ sign : operand.bits & ~sign, operand.type};
    }
    if (operand.type.is_signed()) return narrowed(signed_64::apply(op, operand.bits), operand.type);
    std::optional<std::uint64_t> result = unsigned_64::apply(op, unsigned_bits(operand));
    if (op == ops::bit_not) *result &= ~std::uint64_t{0} >> (64U - operand.type.bits);
    return narrowed(result, operand.type);
  }

  template <detail::binary_arithmetic Op>
  static constexpr std::optional<scalar> apply(Op op, scalar first, scalar second) {
    constexpr bool plain =
        op != ops::shl && op != ops::shr && (op != ops::mod || Division == division::euclidean);
    if (plain && first.type == second.type && first.type.is_signed()) [[likely]] {
      const auto result = signed_64::apply(op, first.bits, second.bits);
      const unsigned spare = 64U - first.type.bits;
      if (!result || *result << spare >> spare != *result) return std::nullopt;
      return scalar{*result, first.type};
    }
    return apply_to_others(op, first, second);
  }

 private:
  using signed_64 = integer_arithmetic<std::int64_t, Division>;
  using unsigned_64 = integer_arithmetic<std::uint64_t, Division>;

  static constexpr std::uint64_t unsigned_bits(scalar number) {
    return static_cast<std::uint64_t>(number.bits);
  }

  template <class T>
  static constexpr std::optional<scalar> narrowed(std::optional<T> result, scalar_type type) {
    return result ? scalar::of(*result).to(type) : std::nullopt;
  }

  template <class Op>
  [[gnu::noinline]] static constexpr std::optional<bool> compare_others(Op op, scalar first,
                                                                        scalar second) {
    if (first.type.is_float() != second.type.is_float()) return std::nullopt;
    if (first.type.is_float()) return detail::relate(op, first.as_double(), second.as_double());
    if (first.type.is_signed() && first.bits < 0) return detail::relate(op, 0, 1);
    if (second.type.is_signed() && second.bits < 0) return detail::relate(op, 1, 0);
    return detail::relate(op, unsigned_bits(first), unsigned_bits(second));
  }

  template <class Op>
  [[gnu::noinline]] static constexpr std::optional<scalar> apply_to_others(Op op, scalar first,
                                                                           scalar second) {
    const scalar_type type = first.type;
    if (op == ops::shl || op == ops::shr) {
      if (!second.type.is_integer() || unsigned_bits(second) >= type.bits) return std::nullopt;
    } else if (second.type != type) {
      return std::nullopt;
    }
    if (type.is_float()) {
      if (type.bits < 32) return std::nullopt;
      return narrowed(apply_to_floats(op, first.as_double(), second.as_double()), type);
    }
    if (!type.is_signed()) {
      return narrowed(unsigned_64::apply(op, unsigned_bits(first), unsigned_bits(second)), type);
    }
    // Where the quotient overflows, hardware traps on the remainder too.
    if (op == ops::mod && Division != division::euclidean &&
        !narrowed(signed_64::apply(ops::div, first.bits, second.bits), type)) {
      return std::nullopt;
    }
    return narrowed(signed_64::apply(op, first.bits, second.bits), type);
  }

  template <class Op>
  static constexpr std::optional<double> apply_to_floats(Op op, double first, double second) {
    const auto finite = [](double number) {
      constexpr double largest = std::numeric_limits<double>::max();
      return number >= -largest && number <= largest ? std::optional{number} : std::nullopt;
    };
    if (!finite(first) || !finite(second)) return std::nullopt;
    if (op == ops::add) return finite(first + second);
    if (op == ops::sub) return finite(first - second);
    if (op == ops::mul) return finite(first * second);
    if (op == ops::div && second != 0) return finite(first / second);
    // IRs disagree on the order of the two zeros.
    if ((op == ops::min || op == ops::max) && (first != 0 || second != 0)) {
      return (first < second) == (op == ops::min) ? first : second;
    }
    return std::nullopt;
  }
};

}  // namespace graft
