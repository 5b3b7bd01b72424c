// What the arithmetics over big numbers share. It uses only the operators that Boost.Multiprecision
// and GMP's C++ classes both have. Those give expression templates, so every result is named as an
// `Integer` at once, and never as `auto`.
#pragma once

#include <climits>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include <boost/multiprecision/cpp_int.hpp>

#include <graft/ir/detail/checked.hpp>
#include <graft/ir/scalar.hpp>
#include <graft/ir/wide_number.hpp>

namespace graft {
namespace ops {

/// A base and an exponent. Any other tag with this name and arity is the same operator.
inline constexpr op<"pow", 2> pow;

}  // namespace ops

/// A signed integer without a bound, such as `boost::multiprecision::cpp_int` or `mpz_class`.
template <class T>
concept big_integer = std::copyable<T> && std::is_class_v<T> &&
                      !std::numeric_limits<T>::is_bounded && requires(const T& a, unsigned n) {
                        T(1L);
                        T(a * a % a);
                        T(~a & a << n);
                        { a < a } -> std::convertible_to<bool>;
                      };

namespace detail::big {

using default_integer = boost::multiprecision::cpp_int;

template <class Op>
concept binary_op = binary_arithmetic<Op> || op_among<Op, ops::pow>;

template <class Integer>
Integer power_of_two(unsigned exponent) {
  const Integer one(1);
  return one << exponent;
}

// Whether the magnitude is below 2^bits.
template <class Integer>
bool fits(const Integer& number, unsigned bits) {
  Integer high = abs(number);
  high >>= bits;
  return high == 0;
}

// For a number that an `unsigned` holds.
template <class Integer>
unsigned as_unsigned(const Integer& number) {
  if constexpr (requires { number.get_ui(); }) {
    return static_cast<unsigned>(number.get_ui());
  } else {
    return static_cast<unsigned>(number);
  }
}

template <class Number>
std::string text_of(const Number& number) {
  if constexpr (requires { number.get_str(); }) {
    return number.get_str();
  } else {
    return number.str();
  }
}

template <class Integer>
std::uint64_t hash_of(const Integer& number) {
  constexpr unsigned largest_32_bit_prime = 4294967291U;
  const Integer rest = abs(number) % largest_32_bit_prime;
  return std::uint64_t{as_unsigned(rest)} << 1U | (number < 0 ? 1U : 0U);
}

// Nothing for a float.
template <class Integer>
std::optional<Integer> integer_of(scalar literal) {
  if (literal.type.is_float()) return std::nullopt;
  // GMP takes nothing wider than a `long`, which may have 32 bits.
  if (const auto held = literal.to(int_type(CHAR_BIT * sizeof(long))))
    return Integer(static_cast<long>(held->bits));
  const auto bits = static_cast<std::uint64_t>(literal.bits);
  Integer number(static_cast<unsigned>(bits >> 32U));
  number <<= 32U;
  number += static_cast<unsigned>(bits);
  if (literal.type.is_signed() && literal.bits < 0) number -= power_of_two<Integer>(64);
  return number;
}

// The two libraries' own parsers take different arguments, and may throw.
template <class Integer>
Integer read_digits(std::string_view digits, unsigned base) {
  constexpr std::size_t in_a_word = 7;
  Integer number(0);
  for (std::size_t at = 0; at < digits.size(); at += in_a_word) {
    unsigned word = 0;
    unsigned scale = 1;
    for (const char letter : digits.substr(at, in_a_word)) {
      word = word * base + digit_value(letter);
      scale *= base;
    }
    number *= scale;
    number += word;
  }
  return number;
}

template <class Integer>
Integer numerator_of(const wide_number& literal) {
  const Integer magnitude = read_digits<Integer>(literal.digits, literal.base);
  return literal.negative ? Integer(-magnitude) : magnitude;
}

template <class Integer>
Integer denominator_of(const wide_number& literal) {
  if (literal.denominator.empty()) return Integer(1);
  return read_digits<Integer>(literal.denominator, literal.base);
}

// Nothing unless it is a whole number.
template <class Integer>
std::optional<Integer> integer_of(const wide_number& literal) {
  const Integer above = numerator_of<Integer>(literal);
  const Integer below = denominator_of<Integer>(literal);
  if (above % below != 0) return std::nullopt;
  return Integer(above / below);
}

template <division Division, bool Quotient, class Integer>
std::optional<Integer> divide(const Integer& dividend, const Integer& divisor) {
  constexpr bool euclidean = Division == division::euclidean;
  if (divisor == 0) return euclidean ? std::optional(Integer(0)) : std::nullopt;
  Integer remainder = dividend % divisor;
  if (Division == division::cautious && remainder != 0 && (dividend < 0 || divisor < 0))
    return std::nullopt;
  if (euclidean && remainder < 0) remainder += abs(divisor);
  if constexpr (Quotient) return Integer((dividend - remainder) / divisor);
  return remainder;
}

// Rounds down. A negative number is not shifted itself, since releases of Boost differ on that.
template <class Integer>
Integer shift_right(const Integer& number, unsigned count) {
  if (number >= 0) return number >> count;
  Integer inverted = -1 - number;
  inverted >>= count;
  return -1 - inverted;
}

// By squaring. `settle` may reduce each product, and gives up the whole by returning false.
template <class Integer, class Settle>
std::optional<Integer> power(Integer base, Integer exponent, const Settle& settle) {
  // IRs disagree on 0^0.
  if (exponent < 0 || (exponent == 0 && base == 0)) return std::nullopt;
  Integer result(1);
  while (exponent != 0) {
    // No further square changes these, so a long exponent need not be read.
    if (base == 0) return base;
    if (base == 1) break;
    if (exponent % 2 != 0) result *= base;
    exponent >>= 1U;
    if (exponent != 0) base = Integer(base * base);
    if (!settle(result) || (exponent != 0 && !settle(base))) return std::nullopt;
  }
  return result;
}

template <unary_arithmetic Op, class Number>
Number compute(const Number& operand) {
  if constexpr (op_among<Op, ops::neg>) {
    return -operand;
  } else if constexpr (op_among<Op, ops::abs>) {
    return abs(operand);
  } else {
    return -1 - operand;
  }
}

// The operators that always have a value, of about the size of their operands together.
template <class Op, class Number>
Number compute(const Number& first, const Number& second) {
  if constexpr (op_among<Op, ops::add>) {
    return first + second;
  } else if constexpr (op_among<Op, ops::sub>) {
    return first - second;
  } else if constexpr (op_among<Op, ops::mul>) {
    return first * second;
  } else if constexpr (op_among<Op, ops::min, ops::max>) {
    return (first < second) == op_among<Op, ops::min> ? first : second;
  } else if constexpr (op_among<Op, ops::bit_and>) {
    return first & second;
  } else if constexpr (op_among<Op, ops::bit_or>) {
    return first | second;
  } else {
    static_assert(op_among<Op, ops::bit_xor>);
    return first ^ second;
  }
}

template <relation Op, class Number>
bool relate(Op op, const Number& first, const Number& second) {
  return detail::relate<Op, const Number&>(op, first, second);
}

}  // namespace detail::big
}  // namespace graft
