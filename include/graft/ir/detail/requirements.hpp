// Finds the first requirement that an IR's traits do not meet, and reports just that one.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <graft/ir/traits.hpp>

namespace graft::detail {

// Build time grows with the square of the kinds, and at this many it is minutes.
inline constexpr std::size_t max_kinds = 4096;

enum class lack : std::uint8_t {
  nothing,
  node,
  kinds,
  fewer_kinds,
  copyable_view,
  kind,
  same_payload,
  operand,
  view_of_owned,
  borrow,
  own,
  regular_type,
  type_of,
  copyable_value,
  numeric_kind,
  operand_view,
  numeric_arity,
  plain_identity,
  arithmetic,
  arithmetic_value,
  rebuild,
  effects,
};

// For traits that are no `readable_ir`.
template <class Ir>
constexpr lack lack_in_read_layer() {
  if constexpr (!requires { typename Ir::node; }) {
    return lack::node;
  } else if constexpr (!requires { typename Ir::kinds; }) {
    return lack::kinds;
  } else {
    using view = view_t<Ir>;
    if (!std::copyable<view>) return lack::copyable_view;
    if (!requires(const Ir& ir, view one) { ir.kind(one); }) return lack::kind;
    if (!has_plain_operand<Ir> && !has_operand_by_kind<Ir>) return lack::operand;
    if (owns_tree<Ir>)
      return std::same_as<view, const node_t<Ir>*> ? lack::same_payload : lack::view_of_owned;
    if (std::same_as<view, node_t<Ir>> || borrows<Ir>) return lack::same_payload;
    constexpr bool lends = requires(const Ir& ir, const node_t<Ir>& node) {
      { ir.borrow(node) } -> std::convertible_to<view>;
    };
    return lends ? lack::own : lack::borrow;
  }
}

template <class T>
concept casts_to_number = requires(T given) { static_cast<std::uint64_t>(given); };

template <class T>
inline constexpr bool is_identity = std::is_pointer_v<T> || casts_to_number<T>;
template <class First, class Second>
inline constexpr bool is_identity<std::pair<First, Second>> = true;

// For a `readable_ir`: the first hook that gives the wrong type.
template <class Ir>
constexpr lack lack_in_results() {
  if (!requires(const Ir& ir, view_t<Ir> view) {
        { ir.kind(view) } -> casts_to_number;
      })
    return lack::numeric_kind;
  if (requires(const Ir& ir, view_t<Ir> view) {
        requires !std::is_convertible_v<decltype(ir.operand(view, std::size_t{})), view_t<Ir>>;
      })
    return lack::operand_view;
  if (requires(const Ir& ir, view_t<Ir> view) {
        requires !casts_to_number<decltype(ir.arity(view))>;
      })
    return lack::numeric_arity;
  if (requires(const Ir& ir, view_t<Ir> view) {
        requires !is_identity<std::decay_t<decltype(ir.identity(view))>>;
      })
    return lack::plain_identity;
  if constexpr (constant_ir<Ir> && requires { typename Ir::arithmetic::value; }) {
    if (!std::is_convertible_v<declared_value<Ir>, typename Ir::arithmetic::value>)
      return lack::arithmetic_value;
  } else if constexpr (constant_ir<Ir>) {
    if (!has_ready_arithmetic<std::remove_cvref_t<declared_value<Ir>>>) return lack::arithmetic;
  }
  return lack::nothing;
}

template <class Ir, bool Builds, bool RunsRules>
constexpr lack lack_in() {
  if constexpr (requires {
                  requires boost::mp11::mp_size<typename Ir::kinds>::value > max_kinds;
                }) {
    return lack::fewer_kinds;
  } else if constexpr (!readable_ir<Ir>) {
    return lack_in_read_layer<Ir>();
  } else {
    if (!std::regular<type_t<Ir>>) return lack::regular_type;
    if (!std::same_as<type_t<Ir>, no_type> && !typed_ir<Ir>) return lack::type_of;
    if constexpr (requires { typename Ir::arithmetic::value; }) {
      if (!std::copyable<typename Ir::arithmetic::value>) return lack::copyable_value;
    }
    if (lack_in_results<Ir>() != lack::nothing) return lack_in_results<Ir>();
    if (Builds && !buildable_ir<Ir>) return lack::rebuild;
    return RunsRules && !effectful_ir<Ir> && !pure_ir<Ir> ? lack::effects : lack::nothing;
  }
}

// Not constexpr, or clang would follow the error with more. `auto` has it compiled where it is
// named, ahead of whatever else the mistake breaks.
template <lack What>
auto error_in_traits() {
  // clang-format off
  static_assert(What != lack::node, "graft: the traits lack `using node`: specialise graft::ir_traits for the handle, or pass a traits object");
  static_assert(What != lack::kinds, "graft: the traits' read layer lacks `using kinds = graft::kinds<...>`");
  static_assert(What != lack::fewer_kinds, "graft: an IR has at most 4,096 kinds; those of an arena include its 29 ready-made operators");
  static_assert(What != lack::copyable_view, "graft: a view must have a copy constructor and assignment; where the traits declare none, the node is the view");
  static_assert(What != lack::kind, "graft: the traits' read layer lacks `kind(view)`, static or const");
  static_assert(What != lack::same_payload, "graft: the traits' read layer lacks `same_payload(view, view)`, static or const, which gives a bool");
  static_assert(What != lack::operand, "graft: the traits' read layer lacks `operand(view, index)`, static or const");
  static_assert(What != lack::view_of_owned, "graft: traits with `owns_operands` need `using view = const node*`");
  static_assert(What != lack::borrow, "graft: traits with a `view` need `borrow(node)`, static or const, which gives one; or, for an owned tree, `owns_operands = true`");
  static_assert(What != lack::own, "graft: traits with a `view` need `own(view)`, static or const, which gives a node");
  static_assert(What != lack::regular_type, "graft: the traits' `type` must be regular: copyable, with == and a default constructor");
  static_assert(What != lack::type_of, "graft: traits with a `type` need `type_of(view)`, static or const, which gives one");
  static_assert(What != lack::copyable_value, "graft: the arithmetic's `value` must have a copy constructor and assignment");
  static_assert(What != lack::numeric_kind, "graft: the traits' `kind(view)` must give an enum or an integer");
  static_assert(What != lack::operand_view, "graft: the traits' `operand(view, index)` must give a view; where the traits declare none, the node is the view");
  static_assert(What != lack::numeric_arity, "graft: the traits' `arity(view)` must give an integer");
  static_assert(What != lack::plain_identity, "graft: the traits' `identity(view)` must give a plain pointer or an integer");
  static_assert(What != lack::arithmetic, "graft: the traits' `value_of(view)` must give an integer or a graft::scalar, which `graft::scalar::of` makes of a double; any other type needs `using arithmetic` in the traits");
  static_assert(What != lack::arithmetic_value, "graft: the traits' `value_of(view)` must give the `value` of their `arithmetic`");
  static_assert(What != lack::rebuild, "graft: the traits lack the build layer: `rebuild(view, operands)`, static or const, which gives a node");
  static_assert(What != lack::effects, "graft: the traits lack the effects layer: give `has_effects(view)`, which gives a bool, or declare `static constexpr bool pure = true`");
  // clang-format on
}

}  // namespace graft::detail
