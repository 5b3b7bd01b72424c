// Queries: a user's functions of captures, for use inside guards and folds.
//
//   inline constexpr auto log2_of = graft::query<"log2">([](std::int64_t c) { return ...; });
//   rule<"shift">(x * c0, x << fold(log2_of(c0))).when(is_power_of_two(c0))
#pragma once

#include <optional>

#include <graft/pattern/expression.hpp>

namespace graft {
namespace detail {

template <text Name, class Function>
struct named_query {
  static constexpr const detail::symbol* symbol = &function_symbol<Name, Function>::value;

  template <part... Arguments>
  constexpr auto operator()(const Arguments&... arguments) const {
    return combine(form::function, symbol, 0, arguments...);
  }
};

// What the traits say of a type in the terms of `scalar_type`, if it has such a description.
template <class Ir, class Type>
constexpr std::optional<scalar_type> describe(const Ir& ir, const Type& type) {
  if constexpr (std::same_as<Type, scalar_type>) {
    return type;
  } else {
    static_assert(
        requires { ir.describe(type); },
        "graft: type queries take a type, such as type_of(x), and need "
        "`describe(type)` in the traits unless the type is graft::scalar_type");
    return ir.describe(type);
  }
}

template <auto Member>
struct type_query {
  static constexpr bool names_no_capture = true;

  template <class Bindings, class Type>
  constexpr auto operator()(const Bindings& bindings, const Type& type) const {
    const std::optional<scalar_type> described = describe(bindings.traits(), type);
    if constexpr (std::is_member_function_pointer_v<decltype(Member)>) {
      return described ? std::optional<bool>((*described.*Member)()) : std::nullopt;
    } else {
      return described ? std::optional<int>(*described.*Member) : std::nullopt;
    }
  }
};

}  // namespace detail

/// The function gets a view for a wildcard, a range of views for a rest, a value for a constant
/// expression and a type for a type; it may take the rule's bindings before those. It returns
/// `bool`, a value, a built-in number or a type, or an optional of one: an empty one is unknown,
/// and no guard rests on it. In a result, the function gets the built nodes and returns a node.
template <text Name, detail::stateless_function Function>
constexpr detail::named_query<Name, Function> query(Function /*function*/) {
  return {};
}

namespace dsl {

inline constexpr auto is_integer =
    query<"is_integer">(detail::type_query<&scalar_type::is_integer>{});
inline constexpr auto is_signed = query<"is_signed">(detail::type_query<&scalar_type::is_signed>{});
inline constexpr auto is_unsigned =
    query<"is_unsigned">(detail::type_query<&scalar_type::is_unsigned>{});
inline constexpr auto is_float = query<"is_float">(detail::type_query<&scalar_type::is_float>{});
inline constexpr auto is_boolean =
    query<"is_boolean">(detail::type_query<&scalar_type::is_boolean>{});
inline constexpr auto bits_of = query<"bits_of">(detail::type_query<&scalar_type::bits>{});

}  // namespace dsl
}  // namespace graft
