// Arithmetic on machine numbers that says when it overflows or traps. Results are written to an
// argument: each `std::optional` type adds to the build time of every user.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include <graft/ir/detail/config.hpp>
#include <graft/ir/division.hpp>
#include <graft/ir/ops.hpp>

namespace graft::detail {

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
constexpr bool relate(Op /*op*/, T first, T second) {
  if constexpr (op_among<Op, ops::lt>) return first < second;
  if constexpr (op_among<Op, ops::le>) return first <= second;
  if constexpr (op_among<Op, ops::gt>) return first > second;
  if constexpr (op_among<Op, ops::ge>) return first >= second;
  return (first == second) == op_among<Op, ops::eq>;
}

template <division Division, bool Quotient, std::integral T>
constexpr bool divide(T dividend, T divisor, T& result) {
  constexpr bool euclidean = Division == division::euclidean;
  result = 0;
  if (divisor == 0) return euclidean;
  if constexpr (std::signed_integral<T>) {
    constexpr T least = std::numeric_limits<T>::min();
    if (divisor == -1 && dividend == least) return !Quotient && euclidean;
    const T remainder = static_cast<T>(dividend % divisor);
    if (Division == division::cautious && remainder != 0 && (dividend < 0 || divisor < 0))
      return false;
    if (euclidean && remainder < 0) {
      result = static_cast<T>(Quotient      ? dividend / divisor + (divisor < 0 ? 1 : -1)
                              : divisor < 0 ? remainder - divisor
                                            : remainder + divisor);
      return true;
    }
  }
  result = static_cast<T>(Quotient ? dividend / divisor : dividend % divisor);
  return true;
}

template <bool Left, std::integral T>
constexpr bool shift(T value, T count, T& result) {
  using bits = std::make_unsigned_t<T>;
  if (static_cast<bits>(count) >= std::numeric_limits<bits>::digits) return false;
  result = static_cast<T>(Left ? value << count : value >> count);
  return !Left || result >> count == value;
}

template <unary_arithmetic Op, std::integral T>
constexpr bool checked(T operand, T& result) {
  result = op_among<Op, ops::bit_not> ? static_cast<T>(~operand) : operand;
  if constexpr (op_among<Op, ops::bit_not>) return true;
  if (op_among<Op, ops::abs> && std::cmp_greater_equal(operand, 0)) return true;
  return !sub_overflows(T{0}, operand, result);
}

template <binary_arithmetic Op, division Division, std::integral T>
constexpr bool checked(T first, T second, T& result) {
  if constexpr (op_among<Op, ops::add>) {
    return !add_overflows(first, second, result);
  } else if constexpr (op_among<Op, ops::sub>) {
    return !sub_overflows(first, second, result);
  } else if constexpr (op_among<Op, ops::mul>) {
    return !mul_overflows(first, second, result);
  } else if constexpr (op_among<Op, ops::div, ops::mod>) {
    return divide<Division, op_among<Op, ops::div>>(first, second, result);
  } else if constexpr (op_among<Op, ops::shl, ops::shr>) {
    return shift<op_among<Op, ops::shl>>(first, second, result);
  } else if constexpr (op_among<Op, ops::min, ops::max>) {
    result = (first < second) == op_among<Op, ops::min> ? first : second;
  } else if constexpr (op_among<Op, ops::bit_and>) {
    result = static_cast<T>(first & second);
  } else {
    result = static_cast<T>(op_among<Op, ops::bit_or> ? first | second : first ^ second);
  }
  return true;
}

constexpr bool is_finite(double number) {
  constexpr double largest = std::numeric_limits<double>::max();
  return number >= -largest && number <= largest;
}

template <binary_arithmetic Op>
constexpr bool checked_floats(double first, double second, double& result) {
  if (!is_finite(first) || !is_finite(second)) return false;
  if constexpr (op_among<Op, ops::add>) {
    result = first + second;
  } else if constexpr (op_among<Op, ops::sub>) {
    result = first - second;
  } else if constexpr (op_among<Op, ops::mul>) {
    result = first * second;
  } else if constexpr (op_among<Op, ops::div>) {
    if (second == 0) return false;
    result = first / second;
  } else if constexpr (op_among<Op, ops::min, ops::max>) {
    // IRs disagree on the order of the two zeros.
    if (first == 0 && second == 0) return false;
    result = (first < second) == op_among<Op, ops::min> ? first : second;
  } else {
    return false;
  }
  return is_finite(result);
}

}  // namespace graft::detail
