// Reading a graph through traits, with the default of every optional hook filled in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include <graft/graph/traits.hpp>
#include <graft/ir/detail/flat_map.hpp>
#include <graft/ir/detail/read.hpp>
#include <graft/ir/detail/stack.hpp>

namespace graft::graph::detail {

using graft::detail::flat_map;
using graft::detail::stack;

// An index that stands for none.
inline constexpr std::uint32_t none = 0xffffffff;

template <class World>
using default_traits = ir_traits<typename World::node>;

template <class Ir>
auto key_of(const Ir& ir, node_t<Ir> node) {
  if constexpr (requires { ir.identity(node); }) {
    return ir.identity(node);
  } else {
    static_assert(std::is_scalar_v<node_t<Ir>>,
                  "graft: a graph node that is no pointer or integer needs `identity(node)`");
    return node;
  }
}

template <class Ir>
using key_t = decltype(key_of(std::declval<const Ir&>(), node_t<Ir>{}));

template <class Ir, class Value>
using node_map = flat_map<key_t<Ir>, Value>;

template <op_tag auto Op, class Ir>
bool is(const Ir& ir, node_t<Ir> node) {
  return graft::detail::has_op<Op.id>(ir, node);
}

template <class Ir>
std::optional<std::size_t> literal_index(const Ir& ir, node_t<Ir> node) {
  if constexpr (requires { ir.literal_index(node); }) {
    return ir.literal_index(node);
  } else {
    return std::nullopt;
  }
}

// The component that a literal index picks from a literal tuple; else no node.
template <class Ir>
node_t<Ir> selected_component(const Ir& ir, node_t<Ir> node) {
  if (!is<ops::projection>(ir, node) || !is<ops::tuple>(ir, ir.operand(node, 0))) return {};
  const node_t<Ir> whole = ir.operand(node, 0);
  const std::optional<std::size_t> index = literal_index(ir, ir.operand(node, 1));
  return index && *index < ir.arity(whole) ? ir.operand(whole, *index) : node_t<Ir>{};
}

// An argument is rewritten before its callee, and an index before its tuple.
template <class Ir>
bool goes_backwards(const Ir& ir, node_t<Ir> node) {
  return is<ops::call>(ir, node) || is<ops::projection>(ir, node);
}

template <class Ir>
bool is_filled(const Ir& ir, node_t<Ir> node) {
  for (std::size_t i = 0; i < ir.arity(node); ++i) {
    if (ir.operand(node, i) == node_t<Ir>{}) return false;
  }
  return true;
}

// Whether a mutable node has an immutable form.
template <class Ir>
bool collapses(const Ir& ir, node_t<Ir> node) {
  if constexpr (requires { ir.collapses(node); }) {
    return ir.collapses(node);
  } else {
    return is<ops::tuple_type>(ir, node) || is<ops::array_type>(ir, node) ||
           is<ops::function_type>(ir, node);
  }
}

// Calls `use` on the type and on each operand that is there.
template <class Ir, class Use>
void for_each_edge(const Ir& ir, node_t<Ir> node, const Use& use) {
  if (const node_t<Ir> type = ir.type_of(node); type != node_t<Ir>{}) use(type);
  for (std::size_t i = 0, count = ir.arity(node); i < count; ++i) {
    if (const node_t<Ir> operand = ir.operand(node, i); operand != node_t<Ir>{}) use(operand);
  }
}

// Calls `enter` once on the node, and once on each that the nodes which it accepts lead to.
template <class Ir, class Enter>
void search_from(const Ir& ir, node_t<Ir> start, const Enter& enter) {
  node_map<Ir, bool> seen;
  stack<node_t<Ir>> work;
  const auto add = [&](node_t<Ir> node) {
    if (seen.insert(key_of(ir, node), true) && enter(node)) work.push(node);
  };
  for (add(start); !work.empty();) for_each_edge(ir, work.pop(), add);
}

template <class Ir>
std::string_view name_of(const Ir& ir, node_t<Ir> node) {
  if constexpr (requires { ir.debug_name(node); }) {
    return ir.debug_name(node);
  } else {
    return {};
  }
}

// An image that has a name already keeps it: it may be a node that was there before.
template <class Ir>
node_t<Ir> named_after(const Ir& ir, world_t<Ir>& world, node_t<Ir> old, node_t<Ir> image) {
  if constexpr (requires { ir.set_debug_name(world, image, ir.debug_name(old)); }) {
    if (!name_of(ir, old).empty() && name_of(ir, image).empty()) {
      ir.set_debug_name(world, image, ir.debug_name(old));
    }
  }
  return image;
}

}  // namespace graft::graph::detail
