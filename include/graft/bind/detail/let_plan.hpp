// Decides which bindings of which lets go away. A binding's fate depends only on its own let, so a
// shared let has one plan.
#pragma once

#include <cstddef>
#include <cstdint>

#include <graft/bind/detail/free_maps.hpp>

namespace graft::detail::lexical {

// Whether the term means the same wherever, and however often, it is evaluated.
template <class Ir>
constexpr bool is_movable(const Ir& ir, view_t<Ir> view) {
  if constexpr (requires { ir.reads_state(view); }) {
    if (ir.reads_state(view)) return false;
  }
  return !has_effects(ir, view);
}

template <class Ir>
concept drops_bindings = requires(const Ir& ir, view_t<Ir> view) {
  { ir.without_binding(view, std::size_t{}) } -> std::convertible_to<node_t<Ir>>;
};

// A binding is known by its value's place among the operands.
template <class Ir>
class let_plan {
 public:
  constexpr explicit let_plan(const term_graph<Ir>& graph) : graph_(graph) {}

  constexpr bool removes(number node, std::size_t binding) const {
    return removed_.get(graph_[node].links + binding) != 0;
  }

  constexpr bool removes_all(number node) const {
    if (graph_[node].what < role::let) return false;
    for (std::size_t i = 0; i < graph_[node].name_count; ++i) {
      if (!removes(node, i)) return false;
    }
    return true;
  }

  // These two say whether anything goes.

  constexpr bool remove_movable() {
    for (number node = 0; node < graph_.size(); ++node) {
      if (graph_[node].what != role::let) continue;
      for (std::size_t i = 0; i < graph_[node].name_count; ++i) mark(node, i, can_inline(node, i));
      settle(node);
    }
    return any_;
  }

  constexpr bool remove_needless() {
    usage counts;
    for (number node = 0; node < graph_.size(); ++node) {
      for (std::size_t i = 0; graph_[node].what >= role::let && i < graph_[node].name_count; ++i)
        counts.tracked[graph_.name(node, i)] = 1;
    }
    for (number node = 0; node < graph_.size(); ++node) count(node, counts);
    return any_;
  }

 private:
  // What each node is like once the lets in it are simplified.
  struct usage {
    name_maps maps{2};
    number_array<0> tracked;              // by name: whether some let binds it
    number_array<name_maps::empty> uses;  // by node
    number_array<none> leaves;            // by node: the leaf that it becomes
    stack<number> operands;               // the uses that each operand of one node adds
  };

  constexpr view_t<Ir> value(number node, std::size_t binding) const {
    return graph_[graph_.operand(node, binding)].node;
  }

  constexpr bool can_inline(number node, std::size_t binding) {
    for (std::size_t i = 0; has_references<Ir> && i < graph_[node].arity; ++i) {
      if (graph_.binds_in(node, binding, i) &&
          reference_maps_.find(references_.of(graph_.operand(node, i)),
                               graph_.name(node, binding)) != 0)
        return false;
    }
    return is_movable(graph_.ir, value(node, binding));
  }

  constexpr void mark(number node, std::size_t binding, bool removed) {
    removed_[graph_[node].links + binding] = removed ? 1 : 0;
  }

  // False if the plan for the let had to be given up, as the IR cannot build a part of one.
  constexpr bool settle(number node) {
    const bool possible = drops_bindings<Ir> || removes_all(node);
    for (std::size_t i = 0; i < graph_[node].name_count; ++i) {
      if (!possible) mark(node, i, false);
      any_ |= removes(node, i);
    }
    any_ |= removes_all(node);
    return possible;
  }

  constexpr void count(number node, usage& counts) {
    const auto& entry = graph_[node];
    if (entry.arity == 0) counts.leaves[node] = node;
    if (entry.arity == 0 && !graph_.is_referrer(node)) {
      if (entry.what == role::variable && counts.tracked.get(graph_.name(node)) != 0)
        counts.uses[node] = counts.maps.single(graph_.name(node));
      return;
    }
    gather(node, counts);
    if (entry.what >= role::let) {
      entry.what == role::let ? plan_let(node, counts) : plan_recursive_let(node, counts);
      if (!settle(node)) gather(node, counts);
      if (removes_all(node)) counts.leaves[node] = leaf_of_let(node, counts);
    }
    const number below = sum_operands(
        graph_, counts.maps, node, [&](std::size_t index) { return counts.operands[index]; },
        every_operand);
    counts.uses[node] = with_references(graph_, counts.maps, node, below);
  }

  constexpr void gather(number node, usage& counts) const {
    counts.operands.truncate(0);
    for (std::size_t i = 0; i < graph_[node].arity; ++i) {
      number uses = counts.uses.get(graph_.operand(node, i));
      if constexpr (requires { graph_.ir.repeats(graph_[node].node, i); }) {
        if (graph_.ir.repeats(graph_[node].node, i)) uses = counts.maps.sum(uses, uses);
      }
      counts.operands.push(uses);
    }
  }

  // Last binding first: a later value may hold the only use of an earlier name.
  constexpr void plan_let(number node, usage& counts) {
    const std::size_t body = graph_[node].arity - 1;
    for (std::size_t binding = graph_[node].name_count; binding-- > 0;) {
      const number name = graph_.name(node, binding);
      std::uint64_t uses = 0;
      for (std::size_t i = scopes_by_name<Ir> ? binding + 1 : body; i <= body; ++i) {
        if (!graph_.binds_in(node, binding, i)) continue;
        uses += counts.maps.find(counts.operands[i], name);
        counts.operands[i] = counts.maps.assign(counts.operands[i], name, 0);
      }
      const bool trivial = counts.leaves.get(graph_.operand(node, binding)) != none;
      const bool removed = uses == 0 ? !has_effects(graph_.ir, value(node, binding))
                                     : (uses == 1 || trivial) && can_inline(node, binding);
      mark(node, binding, removed);
      number& added = counts.operands[binding];
      if (removed && uses != 1)
        added = uses == 0 ? name_maps::empty : counts.maps.sum(added, added);
    }
  }

  // Keeps the bindings that the body or an effect reaches.
  constexpr void plan_recursive_let(number node, usage& counts) {
    const number body = graph_[node].arity - 1;
    number waiting = name_maps::empty;  // the names of the bindings that are not yet reached
    flat_map<number, number> bindings;
    stack<number> reached;
    reached.push(body);
    for (number binding = body; binding-- > 0;) {
      const number name = graph_.name(node, binding);
      const bool effects = has_effects(graph_.ir, value(node, binding));
      mark(node, binding, !effects);
      if (effects) reached.push(binding);
      if (bindings.insert(name, binding) && !effects)
        waiting = counts.maps.assign(waiting, name, 1);
    }
    while (!reached.empty()) {
      const number found = counts.maps.restrict_to(waiting, counts.operands[reached.pop()]);
      counts.maps.any_of(found, [&](number name, std::uint64_t /*uses*/) {
        waiting = counts.maps.assign(waiting, name, 0);
        reached.push(*bindings.find(name));
        mark(node, reached.top(), false);
        return false;
      });
    }
    for (number binding = 0; binding < body; ++binding) {
      if (removes(node, binding)) counts.operands[binding] = name_maps::empty;
    }
  }

  constexpr number leaf_of_let(number node, const usage& counts) const {
    std::size_t place = graph_[node].arity - 1;
    number leaf = counts.leaves.get(graph_.operand(node, place));
    for (std::size_t binding = graph_[node].name_count; binding-- > 0 && leaf != none;) {
      if (graph_[leaf].what == role::variable && graph_.name(leaf) == graph_.name(node, binding) &&
          graph_.binds_in(node, binding, place)) {
        place = binding;
        leaf = counts.leaves.get(graph_.operand(node, place));
      }
    }
    return leaf;
  }

  const term_graph<Ir>& graph_;
  name_maps reference_maps_;
  free_maps<Ir> references_{graph_, reference_maps_, uses_sought::references};
  number_array<0> removed_;
  bool any_ = false;
};

}  // namespace graft::detail::lexical
