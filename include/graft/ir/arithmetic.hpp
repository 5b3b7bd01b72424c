// Constant arithmetic for guards and folds. An IR names one of these, or its own, as
// `using arithmetic = ...` in its traits. No result means overflow or a trap: the rule declines.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>

#include <graft/ir/detail/checked.hpp>
#include <graft/ir/detail/config.hpp>
#include <graft/ir/scalar.hpp>
#include <graft/ir/wide_number.hpp>

namespace graft {
namespace detail {

// Not constexpr: reaching it stops the compiler, which then prints its name.
inline void a_compile_time_test_cannot_compute_with_a_fraction_or_a_number_beyond_64_bits() {}

// No machine number is wide, so the rule declines. But a compile-time test stands in for the user's
// IR, where the rule may well fire, and so it must not answer.
constexpr std::nullopt_t no_wide_numbers() {
  if (std::is_constant_evaluated())
    a_compile_time_test_cannot_compute_with_a_fraction_or_a_number_beyond_64_bits();
  return std::nullopt;
}

}  // namespace detail

/// Checked arithmetic for an IR whose constants are all of one integer type, with 1 for true.
template <std::integral T = std::int64_t, division Division = division::cautious>
struct integer_arithmetic {
  using value = T;

  /// A rule's literal as a value.
  GRAFT_INLINE static constexpr std::optional<T> from_literal(scalar literal) {
    const auto held =
        literal.to(std::signed_integral<T> ? int_type(8 * sizeof(T)) : uint_type(8 * sizeof(T)));
    return held ? std::optional<T>{static_cast<T>(held->bits)} : std::nullopt;
  }
  /// The same beside another operand, whose type it may take.
  GRAFT_INLINE static constexpr std::optional<T> from_literal(scalar literal, T /*sibling*/) {
    return from_literal(literal);
  }
  static constexpr std::optional<T> from_literal(const wide_number& /*literal*/) {
    return detail::no_wide_numbers();
  }
  /// Whether a pattern's literal matches the constant.
  GRAFT_INLINE static constexpr bool is(T constant, scalar literal) {
    return from_literal(literal) == constant;
  }

  template <detail::relation Op>
  static constexpr std::optional<bool> compare(Op op, T first, T second) {
    return detail::relate(op, first, second);
  }

  template <detail::unary_arithmetic Op>
  static constexpr std::optional<T> apply(Op /*op*/, T operand) {
    T result{};
    if (detail::checked<Op>(operand, result)) return result;
    return std::nullopt;
  }

  template <detail::binary_arithmetic Op>
  static constexpr std::optional<T> apply(Op /*op*/, T first, T second) {
    T result{};
    if (detail::checked<Op, Division>(first, second, result)) return result;
    return std::nullopt;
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
  static constexpr std::optional<scalar> from_literal(const wide_number& /*literal*/) {
    return detail::no_wide_numbers();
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
  static constexpr std::optional<scalar> apply(Op /*op*/, scalar operand) {
    constexpr std::int64_t sign = std::numeric_limits<std::int64_t>::min();
    constexpr bool inverts = detail::op_among<Op, ops::bit_not>;
    const scalar_type type = operand.type;
    if (type.is_signed()) [[likely]] {
      std::int64_t result = 0;
      if (!detail::checked<Op>(operand.bits, result) || !fits(result, type)) return std::nullopt;
      return scalar{result, type};
    }
    if (type.is_float()) {
      if (inverts) return std::nullopt;
      return scalar{detail::op_among<Op, ops::neg> ? operand.bits ^ sign : operand.bits & ~sign,
                    type};
    }
    std::uint64_t result = 0;
    if (!detail::checked<Op>(unsigned_bits(operand), result)) return std::nullopt;
    if (inverts) result &= ~std::uint64_t{0} >> (64U - type.bits);
    return scalar::of(result).to(type);
  }

  template <detail::binary_arithmetic Op>
  static constexpr std::optional<scalar> apply(Op /*op*/, scalar first, scalar second) {
    constexpr bool plain = !detail::op_among<Op, ops::shl, ops::shr> &&
                           (!detail::op_among<Op, ops::mod> || Division == division::euclidean);
    if (plain && first.type == second.type && first.type.is_signed()) [[likely]] {
      std::int64_t result = 0;
      if (!detail::checked<Op, Division>(first.bits, second.bits, result) ||
          !fits(result, first.type))
        return std::nullopt;
      return scalar{result, first.type};
    }
    return apply_to_others<Op>(first, second);
  }

 private:
  GRAFT_INLINE static constexpr bool fits(std::int64_t number, scalar_type signed_type) {
    const unsigned spare = 64U - signed_type.bits;
    return number << spare >> spare == number;
  }
  static constexpr std::uint64_t unsigned_bits(scalar number) {
    return static_cast<std::uint64_t>(number.bits);
  }

  template <class Op>
  GRAFT_NOINLINE static constexpr std::optional<bool> compare_others(Op op, scalar first,
                                                                     scalar second) {
    if (first.type.is_float() != second.type.is_float()) return std::nullopt;
    if (first.type.is_float()) return detail::relate(op, first.as_double(), second.as_double());
    if (first.type.is_signed() && first.bits < 0) return detail::relate(op, 0, 1);
    if (second.type.is_signed() && second.bits < 0) return detail::relate(op, 1, 0);
    return detail::relate(op, unsigned_bits(first), unsigned_bits(second));
  }

  template <class Op>
  GRAFT_NOINLINE static constexpr std::optional<scalar> apply_to_others(scalar first,
                                                                        scalar second) {
    const scalar_type type = first.type;
    if constexpr (detail::op_among<Op, ops::shl, ops::shr>) {
      if (!second.type.is_integer() || unsigned_bits(second) >= type.bits) return std::nullopt;
    } else if (second.type != type) {
      return std::nullopt;
    }
    scalar wide{};
    bool defined = false;
    if (type.is_float()) {
      double result = 0;
      defined = type.bits >= 32 &&
                detail::checked_floats<Op>(first.as_double(), second.as_double(), result);
      wide = scalar::of(defined ? result : 0);
    } else if (type.is_signed()) {
      std::int64_t result = 0;
      if constexpr (detail::op_among<Op, ops::mod> && Division != division::euclidean) {
        // Where the quotient overflows, hardware traps on the remainder too.
        if (!apply(ops::div, first, second)) return std::nullopt;
      }
      defined = detail::checked<Op, Division>(first.bits, second.bits, result);
      wide = scalar::of(result);
    } else {
      std::uint64_t result = 0;
      defined = detail::checked<Op, Division>(unsigned_bits(first), unsigned_bits(second), result);
      wide = scalar::of(result);
    }
    return defined ? wide.to(type) : std::nullopt;
  }
};

}  // namespace graft
