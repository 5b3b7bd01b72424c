// Literals that C++ cannot spell as numbers: wide integers, fractions, strings and other values.
//
//   rule<"low-half">(x % graft::numeral<"0x10000000000000000">, low(x))
//   rule<"append-nothing">(concat(x, graft::literal<"">), x)
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <graft/ir/wide_number.hpp>
#include <graft/pattern/expression.hpp>

namespace graft {
namespace detail {

// Lets one template take a string or a value.
template <class T>
struct literal_argument {
  template <class Given>
  constexpr literal_argument(const Given& given) : value(given) {}

  T value;
};
template <class T>
literal_argument(T) -> literal_argument<T>;
template <std::size_t Size>
literal_argument(const char (&)[Size]) -> literal_argument<text<Size>>;

template <auto Value>
struct literal_word {
  static constexpr bool names_no_capture = true;
  static constexpr text name = "";  // as for a lambda: nothing tells two values apart

  constexpr auto operator()() const { return Value; }
};

template <std::size_t Size, text<Size> Value>
struct literal_word<Value> {
  static constexpr bool names_no_capture = true;
  static constexpr text<Size + 2> name = [] {
    char quoted[Size + 2]{'"'};
    for (std::size_t i = 0; i + 1 < Size; ++i) quoted[i + 1] = Value.letters[i];
    quoted[Size] = '"';
    return text<Size + 2>(quoted);
  }();

  constexpr std::string_view operator()() const { return name.view().substr(1, Size - 1); }
};

template <text Written>
struct wide_word {
  static constexpr bool names_no_capture = true;

  constexpr wide_number operator()() const {
    constexpr wide_number number(Written.view());
    return number;
  }
};

// A leading zero would mean octal to C++, and to the parser of a user's big numbers.
constexpr bool are_digits(std::string_view digits, unsigned base) {
  for (const char letter : digits) {
    if (digit_value(letter) >= base) return false;
  }
  return digits.size() == 1 || (!digits.empty() && (base == 16 || digits[0] != '0'));
}

constexpr bool is_numeral(const wide_number& number) {
  if (!are_digits(number.digits, number.base) || number.text.back() == '/') return false;
  return number.denominator.empty() ||
         (number.base == 10 && are_digits(number.denominator, 10) && number.denominator != "0");
}

// The same number as C++ would give it, if that has a type for it.
constexpr std::optional<scalar> as_scalar(const wide_number& number) {
  std::uint64_t magnitude = 0;
  for (const char letter : number.digits) {
    if (magnitude > (UINT64_MAX - digit_value(letter)) / number.base) return std::nullopt;
    magnitude = magnitude * number.base + digit_value(letter);
  }
  if (!number.denominator.empty() || (number.negative && magnitude > std::uint64_t{1} << 63U))
    return std::nullopt;
  return number.negative ? scalar::of(static_cast<std::int64_t>(0 - magnitude))
                         : scalar::of(magnitude);
}

template <text Written>
constexpr expression<1> numeral_of() {
  constexpr bool is_valid = is_numeral(wide_number(Written.view()));
  // clang-format off
  static_assert(is_valid, "graft: a numeral is like -12, 0xff or 2/3: no spaces, separators, leading zeros or denominator of 0");
  // clang-format on
  constexpr std::optional<scalar> fitted = as_scalar(wide_number(Written.view()));
  if constexpr (!fitted) {
    return combine(form::other_literal,
                   &function_symbol<Written, wide_word<Written>, wide_property>::value, 0);
  } else if constexpr (fitted->type.is_signed()) {
    return as_expression(fitted->bits);
  } else {
    return as_expression(static_cast<std::uint64_t>(fitted->bits));
  }
}

}  // namespace detail

/// An integer of any size, in decimal or after `0x`, or a decimal fraction such as `"-2/3"`. One
/// that fits 64 bits is an ordinary literal. The arithmetic's `from_literal` gets any other as a
/// `wide_number`.
template <text Written>
inline constexpr detail::expression<1> numeral = detail::numeral_of<Written>();

/// A string, or a value of any type that can be a template argument. It stands wherever a number
/// can. The arithmetic's `from_literal` makes a constant of it, and gets a string as a view.
template <detail::literal_argument Given>
inline constexpr detail::expression<1> literal =
    detail::combine(detail::form::other_literal,
                    &detail::function_symbol<detail::literal_word<Given.value>::name,
                                             detail::literal_word<Given.value>>::value,
                    0);

}  // namespace graft
