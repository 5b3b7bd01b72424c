// Equality and hashing up to the renaming of bound names.
#pragma once

#include <cstddef>
#include <cstdint>

#include <graft/bind/detail/numbering.hpp>
#include <graft/bind/detail/scoped_walk.hpp>

namespace graft {
namespace detail::lexical {

// Calls each bound name by its height: the most names that are bound on a path down from it. That
// is distinct along any path and, unlike a depth, the same wherever a shared node occurs.
// `combine(node, results, tag)` gives a node's result.
template <class Ir, class Combine>
class nameless_pass : public plain_pass {
 public:
  constexpr nameless_pass(const term_graph<Ir>& graph, const Combine& combine)
      : graph_(graph), combine_(combine), walk_(graph) {
    for (number node = 0; node < graph.size(); ++node) {
      number below = 0;
      for (std::size_t i = 0; i < graph[node].arity; ++i) {
        const number height = heights_.get(graph.operand(node, i));
        if (height > below) below = height;
      }
      heights_[node] = below + (binds(graph[node].what) ? graph[node].name_count : 0);
    }
  }

  constexpr number run(number root) { return walk_.run(root, *this); }

  constexpr void open(number node, number index, number /*note*/, numbers /*done*/) {
    walk_.bind(graph_.name(node, index), heights_.get(node) - index);
  }
  constexpr number leave(number node, numbers operands, numbers notes) {
    const bool variable = graph_[node].what == role::variable;
    return combine_(
        node, operands,
        variable ? walk_.meaning(graph_.name(node)) : static_cast<number>(notes.size()));
  }

 private:
  const term_graph<Ir>& graph_;
  const Combine& combine_;
  scoped_walk<Ir> walk_;
  number_array<0> heights_;
};

}  // namespace detail::lexical

/// Whether the terms differ in nothing but the names that they bind.
template <class Node, binder_ir Ir = ir_traits<Node>>
  requires renaming_ir<Ir> || detail::lexical::compares_apart_from_names<Ir>
constexpr bool alpha_equal(const Node& first, const Node& second, const Ir& ir = {}) {
  using namespace detail::lexical;
  if (graft::equal(first, second, ir)) return true;
  term_graph<Ir> graph(ir);
  const number left = graph.add(detail::borrow(ir, first));
  if (!graph[left].has_binder) return false;
  const number right = graph.add(detail::borrow(ir, second));
  numbering<Ir, true> values(graph);
  const auto combine = [&](number node, numbers operands, number tag) {
    return values.of(node, operands, tag);
  };
  nameless_pass pass(graph, combine);
  const number value = pass.run(left);
  return value == pass.run(right);
}

/// A hash that agrees with `alpha_equal` and does not depend on addresses.
template <class Node, binder_ir Ir = ir_traits<Node>>
constexpr std::uint64_t alpha_hash(const Node& root, const Ir& ir = {}) {
  using namespace detail::lexical;
  term_graph<Ir> graph(ir);
  const number top = graph.add(detail::borrow(ir, root));
  detail::stack<std::uint64_t> hashes;
  const auto combine = [&](number node, numbers operands, number tag) {
    std::uint64_t hash = hash_tagged(graph, node, tag);
    for (const number operand : operands) hash = detail::mix(3 * hash, hashes[operand]);
    hashes.push(hash);
    return static_cast<number>(hashes.size() - 1);
  };
  const number result = nameless_pass(graph, combine).run(top);
  return hashes[result];
}

}  // namespace graft
