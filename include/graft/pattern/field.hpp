// Fields: what a node carries beside its operands, such as a predicate, a flag or a location.
//
//   inline constexpr graft::field<"lanes", int> lanes;
//   inline constexpr graft::payload_wildcard<"n"> n;
//   rule<"hoist">(splat(x)[lanes(n)] + splat(y)[lanes(n)], splat(x + y)[lanes(n)])
#pragma once

#include <concepts>
#include <string_view>
#include <type_traits>
#include <utility>

#include <graft/pattern/expression.hpp>

namespace graft {

/// Names one field, whose values are of type `T`. The traits read it with `payload(field, view)`.
template <text Name, std::copyable T>
struct field {
  using type = T;
  static constexpr std::string_view name = Name.view();
  static constexpr const detail::symbol* symbol = &detail::function_symbol<Name, field>::value;

  /// For the brackets after a node: a payload wildcard, a number, an enumerator, or anything that
  /// a guard could compute.
  template <detail::part Value>
  constexpr auto operator()(const Value& value) const {
    return detail::field_value<detail::nodes_in<Value>>{symbol, detail::as_expression(value)};
  }
};

/// The type of a field, for overloads: `int payload(graft::field_tag<lanes>, view)`.
template <auto Field>
  requires requires { typename decltype(Field)::type; }
using field_tag = std::remove_cv_t<decltype(Field)>;

namespace detail {

template <class Field>
struct field_slot {
  typename Field::type value;
};

}  // namespace detail

/// The fields that a result gives a new node: the last argument of `build` and `rebuild`.
template <class... Fields>
class payload : detail::field_slot<Fields>... {
 public:
  constexpr explicit payload(typename Fields::type... values)
      : detail::field_slot<Fields>{std::move(values)}... {}

  template <class Field>
  static constexpr bool has(Field /*field*/) {
    return (std::same_as<Field, Fields> || ...);
  }

  template <class Field>
  constexpr const typename Field::type& operator[](Field /*field*/) const {
    static_assert(has(Field{}), "graft: the traits need a field that the rule does not give");
    return static_cast<const detail::field_slot<Field>&>(*this).value;
  }

  template <class Field>
  constexpr typename Field::type value_or(Field /*field*/, typename Field::type usual) const {
    if constexpr (has(Field{})) return (*this)[Field{}];
    return usual;
  }

  /// Calls `visit(field, value)` for each, in the order written.
  template <class Visit>
  constexpr void for_each(const Visit& visit) const {
    (visit(Fields{}, (*this)[Fields{}]), ...);
  }
};

}  // namespace graft
