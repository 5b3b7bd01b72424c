// Exact arithmetic for guards and folds, on integers and rationals of any size. The numbers are
// Boost.Multiprecision's, or GMP's if you include <gmpxx.h> and name its classes.
//
//   using arithmetic = graft::big_integer_arithmetic<>;       // cpp_int
//   using arithmetic = graft::rational_arithmetic<mpq_class>;
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <graft/adapt/detail/big_numbers.hpp>
#include <graft/ir/detail/mix.hpp>

namespace graft {

/// A fold declines if its result has more bits than this. A few squarings would else fill memory.
inline constexpr unsigned default_max_bits = 1U << 16U;

/// Integers that never overflow, with 1 for true. Bit operations are those of two's complement.
template <big_integer Integer = detail::big::default_integer,
          division Division = division::cautious, unsigned MaxBits = default_max_bits>
struct big_integer_arithmetic {
  using value = Integer;

  static std::optional<value> from_literal(scalar literal) {
    return detail::big::integer_of<value>(literal);
  }
  static std::optional<value> from_literal(scalar literal, const value& /*sibling*/) {
    return from_literal(literal);
  }
  static std::optional<value> from_literal(const wide_number& literal) {
    return detail::big::integer_of<value>(literal);
  }
  static bool is(const value& constant, scalar literal) {
    const std::optional<value> wanted = from_literal(literal);
    return wanted && *wanted == constant;
  }
  static std::string to_text(const value& constant) { return detail::big::text_of(constant); }
  static std::uint64_t hash(const value& constant) { return detail::big::hash_of(constant); }

  template <detail::relation Op>
  static std::optional<bool> compare(Op op, const value& first, const value& second) {
    return detail::big::relate(op, first, second);
  }

  template <detail::unary_arithmetic Op>
  static std::optional<value> apply(Op /*op*/, const value& operand) {
    return bounded(detail::big::compute<Op>(operand));
  }

  template <detail::big::binary_op Op>
  static std::optional<value> apply(Op /*op*/, const value& first, const value& second) {
    namespace big = detail::big;
    using detail::op_among;
    if constexpr (op_among<Op, ops::div, ops::mod>) {
      return bounded(big::divide<Division, op_among<Op, ops::div>>(first, second));
    } else if constexpr (op_among<Op, ops::shl, ops::shr>) {
      if (second < 0 || second > MaxBits) return std::nullopt;
      const unsigned count = big::as_unsigned(second);
      return bounded(op_among<Op, ops::shl> ? value(first << count)
                                            : big::shift_right(first, count));
    } else if constexpr (op_among<Op, ops::pow>) {
      return big::power(first, second, is_small);
    } else {
      return bounded(big::compute<Op>(first, second));
    }
  }

 private:
  static bool is_small(const value& number) { return detail::big::fits(number, MaxBits); }
  static std::optional<value> bounded(std::optional<value> result) {
    if (result && !is_small(*result)) result.reset();
    return result;
  }
};

namespace detail::big {

template <class Rational>
  requires requires(const Rational& number) { numerator(number); }
auto terms_of(const Rational& number) {
  using integer = decltype(numerator(number));
  return std::pair<integer, integer>(numerator(number), denominator(number));
}
template <class Rational>
  requires requires(const Rational& number) { number.get_num(); }
auto terms_of(const Rational& number) {
  return std::pair(number.get_num(), number.get_den());
}

}  // namespace detail::big

/// A fraction of two big integers, such as `boost::multiprecision::cpp_rational` or `mpq_class`.
template <class T>
concept big_rational = std::copyable<T> && requires(const T& a) {
  T(a / a);
  { detail::big::terms_of(a).first } -> std::convertible_to<T>;
};

/// Fractions in lowest terms, with 1 for true. `MaxBits` bounds the numerator and the denominator.
/// A float in a rule has no value here, since 0.1 is not a tenth: write `numeral<"1/10">`.
template <big_rational Rational = boost::multiprecision::cpp_rational,
          unsigned MaxBits = default_max_bits>
struct rational_arithmetic {
  using value = Rational;

  static std::optional<value> from_literal(scalar literal) {
    const std::optional<integer> whole = integers::from_literal(literal);
    if (!whole) return std::nullopt;
    return value(*whole);
  }
  static std::optional<value> from_literal(scalar literal, const value& /*sibling*/) {
    return from_literal(literal);
  }
  static std::optional<value> from_literal(const wide_number& literal) {
    return quotient(detail::big::numerator_of<integer>(literal),
                    detail::big::denominator_of<integer>(literal));
  }
  static bool is(const value& constant, scalar literal) {
    const std::optional<value> wanted = from_literal(literal);
    return wanted && *wanted == constant;
  }
  static std::string to_text(const value& constant) { return detail::big::text_of(constant); }
  static std::uint64_t hash(const value& constant) {
    const auto [above, below] = detail::big::terms_of(constant);
    return detail::extend_hash(integers::hash(above), integers::hash(below));
  }

  template <detail::relation Op>
  static std::optional<bool> compare(Op op, const value& first, const value& second) {
    return detail::big::relate(op, first, second);
  }

  template <detail::op_among<ops::neg, ops::abs> Op>
  static std::optional<value> apply(Op /*op*/, const value& operand) {
    return bounded(detail::big::compute<Op>(operand));
  }

  template <detail::op_among<ops::add, ops::sub, ops::mul, ops::min, ops::max> Op>
  static std::optional<value> apply(Op /*op*/, const value& first, const value& second) {
    return bounded(detail::big::compute<Op>(first, second));
  }

  template <detail::op_among<ops::div> Op>
  static std::optional<value> apply(Op /*op*/, const value& first, const value& second) {
    if (second == 0) return std::nullopt;
    return bounded(first / second);
  }

  /// The exponent is a whole number, and may be negative.
  template <detail::op_among<ops::pow> Op>
  static std::optional<value> apply(Op op, const value& base, const value& exponent) {
    const auto [times, root] = detail::big::terms_of(exponent);
    if (root != 1 || (base == 0 && times < 0)) return std::nullopt;
    const auto [above, below] = detail::big::terms_of(base);
    const integer count = abs(times);
    const std::optional<integer> upper = integers::apply(op, above, count);
    const std::optional<integer> lower = integers::apply(op, below, count);
    if (!upper || !lower) return std::nullopt;
    return times < 0 ? quotient(*lower, *upper) : quotient(*upper, *lower);
  }

 private:
  using integer = decltype(detail::big::terms_of(std::declval<const value&>()).first);
  using integers = big_integer_arithmetic<integer, division::cautious, MaxBits>;

  // GMP's constructor from two integers would leave them as they are.
  static value quotient(const integer& above, const integer& below) {
    value result(above);
    result /= value(below);
    return result;
  }
  static std::optional<value> bounded(value result) {
    const auto [above, below] = detail::big::terms_of(result);
    if (!detail::big::fits(above, MaxBits) || !detail::big::fits(below, MaxBits))
      return std::nullopt;
    return result;
  }
};

}  // namespace graft
