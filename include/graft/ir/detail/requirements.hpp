// Finds the first requirement that an IR's traits do not meet, and reports just that one.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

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
  static_assert(What != lack::rebuild, "graft: the traits lack the build layer: `rebuild(view, operands)`");
  static_assert(What != lack::effects, "graft: the traits lack the effects layer: give `has_effects(view)`, or declare `static constexpr bool pure = true`");
  // clang-format on
}

}  // namespace graft::detail
