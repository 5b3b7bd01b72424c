// Substitution that never captures: for a name, for many names at once, for a subterm or for a
// node.
//
//   Expr inlined = graft::substitute(body, "n", value);
//
// The outermost match wins, replacements are not scanned again, and binders shadow. A binder is
// renamed only if it would capture. After the arguments come, in any order, a traits object and
// `graft::tree_form`. An owned tree is given with `std::move`, and comes back in `.node`.
#pragma once

#include <concepts>
#include <optional>
#include <type_traits>
#include <utility>

#include <graft/bind/detail/full_substitution.hpp>
#include <graft/bind/detail/tree_edits.hpp>
#include <graft/bind/detail/tree_substitution.hpp>
#include <graft/match/options.hpp>

namespace graft {
namespace detail::lexical {

struct tree_option {};

template <class Option>
using is_traits_option = std::negation<std::is_same<Option, tree_option>>;

template <class Node, class... Options>
using traits_for = option_type<is_traits_option, ir_traits<Node>, Options...>;

template <class... Options>
inline constexpr bool keeps_sharing = (is_traits_option<Options>::value && ...);

template <class Ir, class Target>
GRAFT_NOINLINE constexpr std::optional<node_t<Ir>> substitute_fully(const Ir& ir, view_t<Ir> root,
                                                                    const Target& target) {
  return full_substitution<Ir>(ir, root).run(target);
}

template <bool KeepsSharing, class Node, class Ir, class Target>
constexpr Node substitute_in(const Ir& ir, const Node& root, Target& target) {
  static_assert(!owned_ir<Ir>,
                "graft: an owned tree is changed in place: pass std::move(tree), and take it back "
                "from `.node`");
  {
    transaction<Ir> built(ir);
    constexpr bool remembers = KeepsSharing && identity_ir<Ir>;
    std::conditional_t<remembers || !std::default_initializable<node_t<Ir>>,
                       quick_substitution<Ir, Target, remembers>, tree_substitution<Ir, Target>>
        quick(ir, target);
    built.kept = quick.run(borrow(ir, root));
    if (built.kept) return quick.changed() ? to_sort<Node>(ir, quick.take_result()) : root;
  }
  return or_input(ir, root, substitute_fully(ir, borrow(ir, root), target));
}

template <bool KeepsSharing, class Node, class Ir, class Find>
constexpr Node substitute_found(const Ir& ir, const Node& root, const Find& find) {
  map_target<Ir, Find> target(ir, find);
  return substitute_in<KeepsSharing>(ir, root, target);
}

template <class Map, class Key>
concept finds = requires(const Map& map, const Key& key) { map.find(key) == map.end(); };

template <class Map>
concept pair_range = requires(const Map& map) { map.begin()->second; };

template <bool KeepsSharing, class Node, class Ir, class Map>
constexpr Node substitute_map(const Ir& ir, const Node& root, const Map& map) {
  using found = std::optional<view_t<Ir>>;
  if constexpr (finds<Map, name_t<Ir>>) {
    return substitute_found<KeepsSharing>(ir, root, [&](key_t<Ir> name) {
      using key = std::conditional_t<finds<Map, key_t<Ir>>, key_t<Ir>, name_t<Ir>>;
      const auto at = map.find(key(name));
      return at == map.end() ? found() : found(borrow(ir, at->second));
    });
  } else {
    name_table<name_t<Ir>> names;
    stack<view_t<Ir>> values;
    for (const auto& [name, value] : map) {
      if (names.intern(name) == values.size()) values.push(borrow(ir, value));
    }
    return substitute_found<KeepsSharing>(ir, root, [&](key_t<Ir> name) {
      const number at = names.find(name);
      return at == none ? found() : found(values[at]);
    });
  }
}

// A handle of any sort.
template <class Handle, class Ir>
concept handle_of = std::convertible_to<const Handle&, view_t<Ir>> ||
                    (has_one_owner<Ir> && std::same_as<const Handle*, view_t<Ir>>) ||
                    requires(const Ir& ir, const Handle& handle) { ir.borrow(handle); };

// An rvalue that is the root of an owned tree.
template <class Node, class Ir>
concept given_tree = owned_ir<Ir> && std::same_as<Node, node_t<Ir>>;

template <bool ByIdentity, class Ir>
constexpr node_t<Ir> substitute_in_tree(const Ir& ir, node_t<Ir>& tree, view_t<Ir> subterm,
                                        view_t<Ir> value) {
  return edit_tree(ir, tree, [&](const noting_edits<Ir>& noting, view_t<Ir> root) {
    subterm_target<noting_edits<Ir>, ByIdentity> target(noting, subterm, value);
    return substitute_in<false>(noting, root, target);
  });
}

}  // namespace detail::lexical

/// An owned tree after a substitution.
template <class Node>
struct [[nodiscard]] edited_tree {
  Node node;

  constexpr operator Node() && { return std::move(node); }
};

/// Treats the term as a tree, and so saves a look-up at each node that may be shared. A node that
/// is shared may then be visited, and copied, once for each path to it.
inline constexpr detail::lexical::tree_option tree_form{};

/// Puts `value` in place of the free occurrences of the name.
template <class Node, class Name, class Value, class... Options,
          renaming_ir Ir = detail::lexical::traits_for<Node, Options...>>
  requires std::convertible_to<const Name&, name_view<name_t<Ir>>> &&
           detail::lexical::handle_of<Value, Ir>
constexpr Node substitute(const Node& root, const Name& name, const Value& value,
                          const Options&... options) {
  const Ir ir = detail::pick_option<Ir>(options...);
  detail::lexical::name_target<Ir> target(ir, name, detail::borrow(ir, value));
  return detail::lexical::substitute_in<detail::lexical::keeps_sharing<Options...>>(ir, root,
                                                                                    target);
}

/// The same for many names at once. `values` is a map, or a range of pairs of a name and a node in
/// which the first pair for a name counts.
template <class Node, detail::lexical::pair_range Map, class... Options,
          renaming_ir Ir = detail::lexical::traits_for<Node, Options...>>
constexpr Node substitute_all(const Node& root, const Map& values, const Options&... options) {
  return detail::lexical::substitute_map<detail::lexical::keeps_sharing<Options...>>(
      detail::pick_option<Ir>(options...), root, values);
}

/// Puts `value` in place of each subterm that equals `subterm`, except under a binder of a name
/// that is free in it.
template <class Node, class Subterm, class Value, class... Options,
          renaming_ir Ir = detail::lexical::traits_for<Node, Options...>>
  requires detail::lexical::handle_of<Subterm, Ir> && detail::lexical::handle_of<Value, Ir>
constexpr Node substitute_subterm(const Node& root, const Subterm& subterm, const Value& value,
                                  const Options&... options) {
  const Ir ir = detail::pick_option<Ir>(options...);
  detail::lexical::subterm_target<Ir, false> target(ir, detail::borrow(ir, subterm),
                                                    detail::borrow(ir, value));
  return detail::lexical::substitute_in<detail::lexical::keeps_sharing<Options...>>(ir, root,
                                                                                    target);
}

/// The same for that very node, and not for others that equal it.
template <class Node, class Subterm, class Value, class... Options,
          renaming_ir Ir = detail::lexical::traits_for<Node, Options...>>
  requires identity_ir<Ir> && detail::lexical::handle_of<Subterm, Ir> &&
           detail::lexical::handle_of<Value, Ir>
constexpr Node substitute_node(const Node& root, const Subterm& node, const Value& value,
                               const Options&... options) {
  const Ir ir = detail::pick_option<Ir>(options...);
  detail::lexical::subterm_target<Ir, true> target(ir, detail::borrow(ir, node),
                                                   detail::borrow(ir, value));
  return detail::lexical::substitute_in<detail::lexical::keeps_sharing<Options...>>(ir, root,
                                                                                    target);
}

// The same for owned trees. Each occurrence gets a clone of its value, a renamed binder or variable
// is built again, and every other node keeps its address. If a hook throws, the tree is freed.

/// A value that is given with `std::move` is itself put in one of the places.
template <class Node, class Name, class Value, class... Options,
          renaming_ir Ir = detail::lexical::traits_for<Node, Options...>>
  requires detail::lexical::given_tree<Node, Ir> &&
           std::convertible_to<const Name&, name_view<name_t<Ir>>> &&
           std::same_as<std::remove_cvref_t<Value>, Node>
constexpr edited_tree<Node> substitute(Node&& tree, const Name& name, Value&& value,
                                       const Options&... options) {
  const Ir ir = detail::pick_option<Ir>(options...);
  const view_t<Ir> given = detail::borrow(ir, value);
  const auto pass = [&](const auto& noting, view_t<Ir> root) {
    return graft::substitute(root, name, given, noting);
  };
  return {detail::lexical::edit_tree(ir, tree, pass, std::same_as<Value, Node> ? given : nullptr)};
}

template <class Node, detail::lexical::pair_range Map, class... Options,
          renaming_ir Ir = detail::lexical::traits_for<Node, Options...>>
  requires detail::lexical::given_tree<Node, Ir>
constexpr edited_tree<Node> substitute_all(Node&& tree, const Map& values,
                                           const Options&... options) {
  const auto pass = [&](const auto& noting, view_t<Ir> root) {
    return graft::substitute_all(root, values, noting);
  };
  return {detail::lexical::edit_tree(detail::pick_option<Ir>(options...), tree, pass)};
}

template <class Node, class... Options,
          renaming_ir Ir = detail::lexical::traits_for<Node, Options...>>
  requires detail::lexical::given_tree<Node, Ir>
constexpr edited_tree<Node> substitute_subterm(Node&& tree,
                                               const std::type_identity_t<Node>& subterm,
                                               const std::type_identity_t<Node>& value,
                                               const Options&... options) {
  const Ir ir = detail::pick_option<Ir>(options...);
  return {detail::lexical::substitute_in_tree<false>(ir, tree, detail::borrow(ir, subterm),
                                                     detail::borrow(ir, value))};
}

/// `node` is the handle as the tree holds it.
template <class Node, class... Options,
          renaming_ir Ir = detail::lexical::traits_for<Node, Options...>>
  requires detail::lexical::given_tree<Node, Ir>
constexpr edited_tree<Node> substitute_node(Node&& tree, const std::type_identity_t<Node>& node,
                                            const std::type_identity_t<Node>& value,
                                            const Options&... options) {
  const Ir ir = detail::pick_option<Ir>(options...);
  return {detail::lexical::substitute_in_tree<true>(ir, tree, detail::borrow(ir, node),
                                                    detail::borrow(ir, value))};
}

}  // namespace graft
