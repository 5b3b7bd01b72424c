// Copies and frees owned trees: those whose nodes hold their operands by `std::unique_ptr` or by
// value. docs/owned.md says how to plug one in.
#pragma once

#include <type_traits>
#include <utility>

#include <graft/ir/detail/subtree.hpp>

namespace graft {

/// A deep copy, by the traits' `clone`; or by their `rebuild`, and then at any depth.
template <class Node, owned_ir Ir = ir_traits<Node>>
[[nodiscard]] constexpr node_t<Ir> clone(const Node& tree, const Ir& ir = {}) {
  return detail::clone_view(ir, detail::borrow(ir, tree));
}

/// Frees a tree that may be too deep for its own destructor.
template <class Node, owned_ir Ir = ir_traits<Node>>
  requires(!std::is_reference_v<Node>)
constexpr void discard(Node&& tree, const Ir& ir = {}) {
  const detail::held_tree<Ir> last_owner(ir, std::forward<Node>(tree));
}

}  // namespace graft
