// How an IR is plugged in: specialise `graft::ir_traits` with the layers that you need.
// Each layer is a concept below; docs/reference/hooks.md has every hook and its default.
//
// Hooks are static or const members. A traits object may point to state, such as a builder or a
// symbol table, and is then passed to the algorithms as an argument.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

#include <graft/ir/arithmetic.hpp>
#include <graft/ir/kinds.hpp>

namespace graft {

template <class Node>
struct ir_traits {};

/// The type of every node in an IR without the types layer.
struct no_type {
  friend constexpr bool operator==(no_type, no_type) = default;
};

/// Where a new node goes: `origin` is the node being rewritten, whose location it should take.
template <class View, class Type = no_type>
struct site {
  View origin;
  [[no_unique_address]] Type type;
};

/// The same in an owned tree. The node being rewritten may be in pieces by then, so this has what
/// the traits' `location_of` said of it beforehand.
template <class Location = no_type, class Type = no_type>
struct owned_site {
  [[no_unique_address]] Location location;
  [[no_unique_address]] Type type;
};

namespace detail {

// The traits of an owned tree, or those that the library derives from them.
template <class Ir>
concept has_one_owner = requires { requires Ir::owns_operands; };
// The derived ones, to which a node is a pointer to its place.
template <class Ir>
concept moves_nodes = requires { typename Ir::graft_user_traits; };
// The user's own.
template <class Ir>
concept owns_tree = has_one_owner<Ir> && !moves_nodes<Ir>;

template <class Ir>
using declared_view = typename Ir::view;
template <class Ir>
using declared_type = typename Ir::type;

}  // namespace detail

/// The owning handle.
template <class Ir>
using node_t = typename Ir::node;
/// A borrowed node; the handle itself, unless the traits declare a `view`.
template <class Ir>
using view_t = boost::mp11::mp_eval_or<node_t<Ir>, detail::declared_view, Ir>;
template <class Ir>
using type_t = boost::mp11::mp_eval_or<no_type, detail::declared_type, Ir>;

namespace detail {

template <class Ir>
using declared_location = std::remove_cvref_t<decltype(std::declval<const Ir&>().location_of(
    std::declval<view_t<Ir>>()))>;
template <class Ir>
concept has_locations = has_one_owner<Ir> && boost::mp11::mp_valid<declared_location, Ir>::value;
template <class Ir>
using location_t = boost::mp11::mp_eval_or<no_type, declared_location, Ir>;

template <class Ir>
struct site_for {
  using type = site<view_t<Ir>, type_t<Ir>>;
};
template <owns_tree Ir>
struct site_for<Ir> {
  using type = owned_site<location_t<Ir>, type_t<Ir>>;
};

}  // namespace detail

template <class Ir>
using site_t = typename detail::site_for<Ir>::type;

namespace detail {

// What a driver uses if it is given no traits.
template <class Node>
struct default_traits {
  using type = ir_traits<Node>;
};

template <class Ir>
using table_of = kind_table<typename Ir::kinds>;

template <class Ir>
concept has_plain_operand =
    requires(const Ir& ir, view_t<Ir> view) { ir.operand(view, std::size_t{}); };

template <class Ir, class Kind>
concept has_operand_for =
    requires(const Ir& ir, view_t<Ir> view) { ir.operand(Kind{}, view, std::size_t{}); };

template <class Ir, class Kinds = typename Ir::kinds>
inline constexpr bool has_operand_by_kind = false;
template <class Ir, class... Kinds>
inline constexpr bool has_operand_by_kind<Ir, kinds<Kinds...>> = [] {
  // Not a fold: clang limits those to 256 terms.
  for (const bool readable : {true, (Kinds::op.arity == 0 || has_operand_for<Ir, Kinds>)...}) {
    if (!readable) return false;
  }
  return true;
}();

template <class Ir>
concept borrows = requires(const Ir& ir, const node_t<Ir>& node, view_t<Ir> view) {
  { ir.borrow(node) } -> std::convertible_to<view_t<Ir>>;
  { ir.own(view) } -> std::convertible_to<node_t<Ir>>;
};

template <class Ir>
concept has_identity_hook = requires(const Ir& ir, view_t<Ir> view) { ir.identity(view); };

}  // namespace detail

/// Read: `node`, `kinds`, `kind`, `operand`, `same_payload`; with a `view`, `borrow` and `own`.
template <class Ir>
concept readable_ir =
    requires(const Ir& ir, view_t<Ir> view) {
      typename Ir::kinds;
      ir.kind(view);
      { ir.same_payload(view, view) } -> std::convertible_to<bool>;
    } && std::copyable<view_t<Ir>> &&
    (detail::owns_tree<Ir> ? std::same_as<view_t<Ir>, const node_t<Ir>*>
                           : std::same_as<view_t<Ir>, node_t<Ir>> || detail::borrows<Ir>) &&
    (detail::has_plain_operand<Ir> || detail::has_operand_by_kind<Ir>);

/// An owned tree: `static constexpr bool owns_operands = true`, and `using view = const node*`. A
/// view points to the handle where its parent holds it, and there is no `borrow` or `own`.
template <class Ir>
concept owned_ir = detail::owns_tree<Ir> && readable_ir<Ir>;

/// Build: `rebuild` puts new operands in a node, and `build` makes the operators of results.
template <class Ir>
concept buildable_ir =
    readable_ir<Ir> && requires(const Ir& ir, view_t<Ir> view, std::span<node_t<Ir>> operands) {
      { ir.rebuild(view, operands) } -> std::convertible_to<node_t<Ir>>;
    };

/// Constants: `value_of` reads one, and `make_constant` makes one for a result.
template <class Ir>
concept constant_ir =
    readable_ir<Ir> && requires(const Ir& ir, view_t<Ir> view) { ir.value_of(view); };

/// Types: `type`, `type_of`, and `boolean_type` for comparisons.
template <class Ir>
concept typed_ir = readable_ir<Ir> && requires(const Ir& ir, view_t<Ir> view) {
  { ir.type_of(view) } -> std::convertible_to<typename Ir::type>;
} && std::regular<typename Ir::type>;

/// Identity: `identity` gives a pointer or an integer. A view that points to the node is its own.
template <class Ir>
concept identity_ir =
    readable_ir<Ir> && !detail::has_one_owner<Ir> &&
    (detail::has_identity_hook<Ir> ||
     (std::is_pointer_v<view_t<Ir>> &&
      !std::same_as<std::remove_cv_t<std::remove_pointer_t<view_t<Ir>>>, node_t<Ir>>));

/// Effects: `has_effects` speaks for a whole subterm.
template <class Ir>
concept effectful_ir = readable_ir<Ir> && requires(const Ir& ir, view_t<Ir> view) {
  { ir.has_effects(view) } -> std::convertible_to<bool>;
};

/// The alternative to the effects hook: `static constexpr bool pure = true`.
template <class Ir>
concept pure_ir = readable_ir<Ir> && !effectful_ir<Ir> && requires { requires Ir::pure; };

/// Uses: `use_count`.
template <class Ir>
concept use_counted_ir = readable_ir<Ir> && requires(const Ir& ir, view_t<Ir> view) {
  { ir.use_count(view) } -> std::convertible_to<std::size_t>;
};

namespace detail {

struct no_arithmetic {
  using value = no_type;
};

template <class Ir>
using declared_value = decltype(std::declval<const Ir&>().value_of(std::declval<view_t<Ir>&>()));

template <class Value>
concept has_ready_arithmetic = std::integral<Value> || std::same_as<Value, scalar>;

template <class Ir>
constexpr auto pick_arithmetic() {
  if constexpr (requires { typename Ir::arithmetic; }) {
    return std::type_identity<typename Ir::arithmetic>{};
  } else if constexpr (constant_ir<Ir>) {
    using value = std::remove_cvref_t<declared_value<Ir>>;
    if constexpr (std::integral<value>) {
      return std::type_identity<integer_arithmetic<value>>{};
    } else {
      static_assert(has_ready_arithmetic<value>,
                    "graft: the traits' `value_of(view)` must give an integer or a graft::scalar, "
                    "unless they have `using arithmetic`");
      return std::type_identity<scalar_arithmetic<>>{};
    }
  } else {
    return std::type_identity<no_arithmetic>{};
  }
}

}  // namespace detail

template <class Ir>
using arithmetic_t = typename decltype(detail::pick_arithmetic<Ir>())::type;
/// The value of a constant.
template <class Ir>
using value_t = typename arithmetic_t<Ir>::value;

}  // namespace graft
