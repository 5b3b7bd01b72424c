// The traits layers for cyclic graphs, and the tags of the kinds that the algorithms know.
// docs/reference/graphs.md has every hook and its default.
//
// A `node` is a cheap handle that a `world` keeps valid, and `node{}` is no node. Types are nodes.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>

#include <graft/ir/traits.hpp>

namespace graft::graph {
namespace ops {

using namespace graft::ops;

/// Mutable. Its last operand is its body, and its variable stands for all of its parameters.
inline constexpr op<"function", variadic> function;
/// The callee, then the one argument.
inline constexpr op<"call", 2> call;
inline constexpr op<"tuple", variadic> tuple;
/// The tuple, then the index.
inline constexpr op<"projection", 2> projection;
/// Its first operand is the domain.
inline constexpr op<"function-type", variadic> function_type;
inline constexpr op<"tuple-type", variadic> tuple_type;
/// The length, then the element type.
inline constexpr op<"array-type", 2> array_type;

}  // namespace ops

template <class Ir>
using world_t = typename Ir::world;

/// Mutable graphs: what the rewriter and the variable rewriter need.
template <class Ir>
concept graph_ir =
    std::regular<node_t<Ir>> && requires(const Ir& ir, world_t<Ir>& world, node_t<Ir> node,
                                         std::span<const node_t<Ir>> operands, std::size_t index) {
      typename Ir::kinds;
      ir.kind(node);
      { ir.arity(node) } -> std::convertible_to<std::size_t>;
      { ir.operand(node, index) } -> std::convertible_to<node_t<Ir>>;
      { ir.type_of(node) } -> std::convertible_to<node_t<Ir>>;
      { ir.is_mutable(node) } -> std::convertible_to<bool>;
      { ir.binder_of(node) } -> std::convertible_to<node_t<Ir>>;
      { ir.variable_of(world, node) } -> std::convertible_to<node_t<Ir>>;
      { ir.rebuild(world, node, node, operands) } -> std::convertible_to<node_t<Ir>>;
      { ir.make_stub(world, node, node, index) } -> std::convertible_to<node_t<Ir>>;
      ir.set_operand(world, node, index, node);
    };

/// Roots: what phases need. Swapping two worlds must keep their nodes valid.
template <class Ir>
concept rooted_graph_ir = graph_ir<Ir> && std::swappable<world_t<Ir>> &&
                          requires(const Ir& ir, world_t<Ir>& world, node_t<Ir> node) {
                            { *ir.roots(world).begin() } -> std::convertible_to<node_t<Ir>>;
                            ir.add_root(world, node);
                          };

/// Memory: what memory threading needs.
template <class Ir>
concept memory_graph_ir =
    rooted_graph_ir<Ir> && requires(const Ir& ir, world_t<Ir>& world, node_t<Ir> node,
                                    std::span<const node_t<Ir>> components, std::size_t index) {
      { ir.is_memory(node) } -> std::convertible_to<bool>;
      { ir.is_continuation(node) } -> std::convertible_to<bool>;
      { ir.is_primitive(node) } -> std::convertible_to<bool>;
      { ir.literal_index(node) } -> std::convertible_to<std::optional<std::size_t>>;
      { ir.memory_type(world) } -> std::convertible_to<node_t<Ir>>;
      { ir.make_tuple(world, components) } -> std::convertible_to<node_t<Ir>>;
      { ir.make_tuple_type(world, components) } -> std::convertible_to<node_t<Ir>>;
      { ir.make_projection(world, node, index) } -> std::convertible_to<node_t<Ir>>;
    };

}  // namespace graft::graph
