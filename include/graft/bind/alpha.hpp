// Equality and hashing up to the renaming of bound names.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <graft/bind/detail/numbering.hpp>
#include <graft/bind/detail/scoped_walk.hpp>

namespace graft {
namespace detail::lexical {

// Calls each bound name by its height: the most names that are bound on a path down from it. That
// is distinct along any path and, unlike a depth, the same wherever a shared node occurs.
// `combine(node, results, tag)` gives a node's result. A node with references has a tag that
// `extend(tag, height, name)` builds up from 0, where a bound name is `none` and a free one has no
// height.
template <class Ir, class Combine, class Extend>
class nameless_pass : public plain_pass {
 public:
  constexpr nameless_pass(const term_graph<Ir>& graph, const Combine& combine, const Extend& extend)
      : graph_(graph), combine_(combine), extend_(extend), walk_(graph) {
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
    if (graph_.is_referrer(node)) return combine_(node, operands, tag_of_references(node));
    const bool variable = graph_[node].what == role::variable;
    return combine_(
        node, operands,
        variable ? walk_.meaning(graph_.name(node)) : static_cast<number>(notes.size()));
  }

 private:
  constexpr number tag_of_references(number node) const {
    number tag = 0;
    bool any_bound = false;
    for (number i = 0; i < graph_[node].name_count; ++i) {
      const number height = walk_.meaning(graph_.name(node, i));
      any_bound |= height != 0;
      tag = extend_(tag, height, height != 0 ? none : graph_.name(node, i));
    }
    return any_bound ? tag : 0;
  }

  const term_graph<Ir>& graph_;
  const Combine& combine_;
  const Extend& extend_;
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
  detail::flat_map<std::pair<number, number>, number> tags;
  number last_tag = 0;
  const auto pair_up = [&](number one, number other) {
    if (tags.insert({one, other}, last_tag + 1)) ++last_tag;
    return *tags.find({one, other});
  };
  const auto extend = [&](number tag, number height, number name) {
    return pair_up(pair_up(tag, height), name);
  };
  nameless_pass pass(graph, combine, extend);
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
    for (const number operand : operands) hash = detail::extend_hash(hash, hashes[operand]);
    hashes.push(hash);
    return static_cast<number>(hashes.size() - 1);
  };
  const auto extend = [](number tag, number height, number /*name*/) {
    return static_cast<number>(detail::extend_hash(tag, height)) | 1U;
  };
  const number result = nameless_pass(graph, combine, extend).run(top);
  return hashes[result];
}

}  // namespace graft
