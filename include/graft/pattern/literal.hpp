// Literals that are not numbers.
//
//   rule<"append-nothing">(concat(x, graft::literal<"">), x)
#pragma once

#include <cstddef>
#include <string_view>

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

}  // namespace detail

/// A string, or a value of any type that can be a template argument. It stands wherever a number
/// can. The arithmetic's `from_literal` makes a constant of it, and gets a string as a view.
template <detail::literal_argument Given>
inline constexpr detail::expression<1> literal =
    detail::combine(detail::form::other_literal,
                    &detail::function_symbol<detail::literal_word<Given.value>::name,
                                             detail::literal_word<Given.value>>::value,
                    0);

}  // namespace graft
