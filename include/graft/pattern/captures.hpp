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
};

template <class T>
concept any_capture = is_expression<T> && requires { T::kind; };
template <class T>
concept node_capture = any_capture<T> && T::kind != capture_kind::rest;
template <class T>
concept constant_capture = any_capture<T> && T::kind == capture_kind::constant;
template <class T>
concept rest_capture = any_capture<T> && T::kind == capture_kind::rest;

}  // namespace detail

/// Matches any node. Written twice, it matches equal terms of one type that have no effects.
template <text Name>
using wildcard = detail::capture<Name, detail::capture_kind::any>;

/// Matches any constant. Guards and folds can use its value.
template <text Name>
using constant_wildcard = detail::capture<Name, detail::capture_kind::constant>;

/// As the last operand of a variadic operator, matches all that remain. A result splices them back.
template <text Name>
using rest_wildcard = detail::capture<Name, detail::capture_kind::rest>;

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
