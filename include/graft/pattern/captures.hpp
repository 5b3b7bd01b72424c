// Captures: the names that a pattern binds. Use the ready ones, or declare your own:
//
//   inline constexpr graft::wildcard<"base"> base;
//   inline constexpr graft::constant_wildcard<"stride"> stride;
#pragma once

#include <cstdint>

#include <graft/pattern/expression.hpp>

namespace graft {
namespace detail {

template <text Name, capture_kind Kind>
struct capture : expression<1> {
  static constexpr const detail::symbol* symbol = &capture_symbol<Name, Kind>;
  static constexpr capture_kind kind = Kind;

  constexpr capture()
      : expression<1>{{{form::capture, 0, 0, 1, static_cast<std::int64_t>(Kind), symbol}}} {}

  /// In a pattern: only a node of this class, such as `is_integer`, or of this very type.
  template <class Class>
    requires(Kind == capture_kind::any || Kind == capture_kind::constant)
  constexpr auto of(const Class& test) const {
    const auto type = combine(form::type_of, &no_symbol, Kind == capture_kind::constant, *this);
    if constexpr (std::same_as<Class, scalar_type>) {
      return this->when(type == test);
    } else {
      return this->when(test(type));
    }
  }

  /// In a guard or a fold: how many operands the rest has.
  constexpr auto length() const
    requires(Kind == capture_kind::rest)
  {
    return wrap(form::length, *this);
  }

  /// Guards: each operand of the rest matches the pattern, or some operand does. A capture of the
  /// rule stands for what the rule has bound it to, and any other is the pattern's own.
  template <part Pattern>
    requires(Kind == capture_kind::rest)
  constexpr auto all(const Pattern& pattern) const {
    return wrap(form::all_fit, *this, pattern);
  }
  template <part Pattern>
    requires(Kind == capture_kind::rest)
  constexpr auto any(const Pattern& pattern) const {
    return wrap(form::any_fits, *this, pattern);
  }

  /// Where a result could splice the rest: `result` once for each operand, which is `element` in
  /// it.
  template <text Element, part Result>
    requires(Kind == capture_kind::rest)
  constexpr auto map(const capture<Element, capture_kind::any>& element,
                     const Result& result) const {
    return wrap(form::map, *this, element, result);
  }
};

template <class T>
concept any_capture = is_expression<T> && requires { T::kind; };
template <class T>
concept node_capture =
    any_capture<T> && (T::kind == capture_kind::any || T::kind == capture_kind::constant);
template <class T>
concept constant_capture = any_capture<T> && T::kind == capture_kind::constant;
template <class T>
concept rest_capture = any_capture<T> && T::kind == capture_kind::rest;
template <class T>
concept type_capture = any_capture<T> && T::kind == capture_kind::type;
template <class T>
concept payload_capture = any_capture<T> && T::kind == capture_kind::payload;
template <class T>
concept local_capture = node_capture<T> || type_capture<T>;

}  // namespace detail

/// Matches any node. Written twice, it matches equal terms of one type that have no effects.
template <text Name>
using wildcard = detail::capture<Name, detail::capture_kind::any>;

/// Matches any constant. Guards and folds can use its value.
template <text Name>
using constant_wildcard = detail::capture<Name, detail::capture_kind::constant>;

/// Matches any number of the operands of a variadic operator or a chain. A result splices them
/// back.
template <text Name>
using rest_wildcard = detail::capture<Name, detail::capture_kind::rest>;

/// A local that holds a type: `.with(wide, widened(type_of(x)))`.
template <text Name>
using type_local = detail::capture<Name, detail::capture_kind::type>;

/// Matches any value of a field of a node's payload: `compare(x, y)[predicate(p)]`.
template <text Name>
using payload_wildcard = detail::capture<Name, detail::capture_kind::payload>;

namespace placeholders {

inline constexpr wildcard<"x"> x;
inline constexpr wildcard<"y"> y;
inline constexpr wildcard<"z"> z;
inline constexpr wildcard<"w"> w;
inline constexpr wildcard<"u"> u;
inline constexpr wildcard<"v"> v;

inline constexpr constant_wildcard<"c0"> c0;
inline constexpr constant_wildcard<"c1"> c1;
inline constexpr constant_wildcard<"c2"> c2;
inline constexpr constant_wildcard<"c3"> c3;
inline constexpr constant_wildcard<"c4"> c4;

inline constexpr rest_wildcard<"xs"> xs;
inline constexpr rest_wildcard<"ys"> ys;

/// Matches any node, and binds nothing.
inline constexpr detail::expression<1> _ = detail::wrap(detail::form::anything);

}  // namespace placeholders
}  // namespace graft
