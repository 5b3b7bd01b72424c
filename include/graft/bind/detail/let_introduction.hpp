// Binds common subexpressions to lets, each around the smallest term that holds all its uses.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <graft/bind/detail/images.hpp>
#include <graft/bind/detail/let_plan.hpp>
#include <graft/bind/detail/numbering.hpp>
#include <graft/bind/detail/scoped_walk.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft::detail::lexical {

// Adds an entry for each distinct pair of a term and the binders of its free names. Each operand of
// a binder counts as a binder of its own, since no let fits between a binder and its operands.
template <class Ir>
class instance_pass : public plain_pass {
 public:
  static constexpr bool reopens = true;

  constexpr explicit instance_pass(term_graph<Ir>& graph) : graph_(graph), walk_(graph) {}

  constexpr number run(number root) { return walk_.run(root, *this); }

  constexpr number known(number node) const { return graph_[node].arity == 0 ? node : none; }
  constexpr void open(number node, std::size_t index, number /*note*/, numbers /*done*/) {
    walk_.bind(graph_.name(node, index), ++binders_);
  }
  constexpr number leave(number node, numbers operands, numbers /*notes*/) {
    return graph_.derive(graph_[node].node, node, graph_[node].what, operands, {});
  }

 private:
  term_graph<Ir>& graph_;
  scoped_walk<Ir> walk_;
  number binders_ = 0;
};

// Gives the root of a graph in which terms are one entry if they are equal and mean the same.
template <class Ir>
constexpr number merge_equal_terms(term_graph<Ir>& graph, number root) {
  if constexpr (!hash_consed_ir<Ir>) {
    numbering<Ir> values(graph);
    number_array<none> value_of;
    values.number_all(value_of);
    for (number node = 0; node <= root; ++node) {
      for (std::size_t i = 0; i < graph[node].arity; ++i) {
        const number first = values.representative(value_of.get(graph.operand(node, i)));
        if (first != graph.operand(node, i)) graph.redirect(node, i, first);
      }
    }
  }
  return graph[root].has_binder ? instance_pass<Ir>(graph).run(root) : root;
}

// A tree that grows at its leaves, and finds common ancestors in logarithmic time.
template <class = on_demand>
class basic_ancestry {
 public:
  constexpr explicit basic_ancestry(std::size_t size) : links_(size) {}

  constexpr void add_root(number node) { links_[node] = {node, node, 0}; }
  constexpr void add(number node, number parent) {
    const link& above = links_[parent];
    const link& farther = links_[above.jump];
    const bool doubles = above.depth - farther.depth == farther.depth - links_[farther.jump].depth;
    links_[node] = {parent, doubles ? farther.jump : parent, above.depth + 1};
  }

  constexpr number common(number first, number second) const {
    first = lifted(first, links_[second].depth);
    second = lifted(second, links_[first].depth);
    while (first != second) {
      const bool apart = links_[first].jump != links_[second].jump;
      first = apart ? links_[first].jump : links_[first].parent;
      second = apart ? links_[second].jump : links_[second].parent;
    }
    return first;
  }

 private:
  struct link {
    number parent;
    number jump;
    number depth;
  };

  constexpr number lifted(number node, number depth) const {
    while (links_[node].depth > depth) {
      const link& at = links_[node];
      node = links_[at.jump].depth >= depth ? at.jump : at.parent;
    }
    return node;
  }

  std::vector<link> links_;
};
using ancestry = basic_ancestry<>;

template <class Ir>
concept tells_of_traps = requires(const Ir& ir, view_t<Ir> view) { ir.may_trap(view); };

// What the names of new lets are made from.
template <class Ir>
constexpr key_t<Ir> let_base_name() {
  if constexpr (std::same_as<key_t<Ir>, std::string_view>) {
    return "t";
  } else {
    return {};
  }
}

template <class Ir>
class let_introduction {
 public:
  constexpr let_introduction(term_graph<Ir>& graph, number root)
      : ir_(graph.ir),
        graph_(graph),
        root_(root),
        images_(graph),
        facts_(graph.size()),
        dominators_(graph.size()) {}

  // `input` is the entry that the root stands for.
  constexpr std::optional<node_t<Ir>> run(number input) {
    facts_[root_].uses = 1;
    for (number node = root_ + 1; node-- > 0;) {
      if (facts_[node].uses != 0) place(node);
    }
    for (number node = 0; node <= root_; ++node) {
      if (facts_[node].uses != 0) build(node);
    }
    return images_.outcome(input, facts_[root_].image);
  }

 private:
  struct fact {
    number uses = 0;       // stays 0 for a leaf
    number site = none;    // the innermost term that holds all uses
    number forced_by = 0;  // the outermost term whose evaluation is sure to evaluate this one
    number image = none;
    number name = none;      // if it is bound
    number variable = none;  // the image of its uses
    number last_let = none;  // of those around this term, the innermost
    number outer_let = none;
    std::size_t size = 1;  // as a tree, in which a bound term is its variable
    bool wanted = false;
  };

  constexpr bool always_evaluates(number node, std::size_t index) const {
    const auto& entry = graph_[node];
    if (index != 0 && symbol_of(ir_, entry.node).has(lazy)) return false;
    if (entry.what != role::binder && entry.what != role::recursive_let) return true;
    return !binds_any(ir_, entry.node, index, entry.arity, [](key_t<Ir> /*name*/) { return true; });
  }

  constexpr bool can_bind(number node) const {
    const view_t<Ir> view = graph_[node].node;
    if constexpr (requires { ir_.can_bind(view); }) {
      if (!ir_.can_bind(view)) return false;
    }
    if constexpr (tells_of_traps<Ir>) {
      if (facts_[node].forced_by < facts_[node].site && ir_.may_trap(view)) return false;
    }
    return is_movable(ir_, view);
  }

  // All users of the node have been placed.
  constexpr void place(number node) {
    fact& own = facts_[node];
    node == root_ ? dominators_.add_root(node) : dominators_.add(node, own.site);
    if (own.forced_by < node) own.forced_by = node;
    own.wanted = own.uses > 1 && can_bind(node);
    // A term that stays in several places has its operands in all of them.
    const bool spreads = own.uses > 1 && !own.wanted && !binds(graph_[node].what);
    const number site = spreads ? own.site : node;
    for (std::size_t i = 0; i < graph_[node].arity; ++i) {
      if (graph_[graph_.operand(node, i)].arity == 0) continue;
      fact& used = facts_[graph_.operand(node, i)];
      used.uses += spreads ? 2 : 1;
      used.site = used.site == none ? site : dominators_.common(used.site, site);
      if (tells_of_traps<Ir> && used.forced_by < own.forced_by && always_evaluates(node, i))
        used.forced_by = own.forced_by;
    }
  }

  constexpr void build(number node) {
    stack<number, 8> operands;
    fact& own = facts_[node];
    for (std::size_t i = 0; i < graph_[node].arity; ++i) {
      const number operand = graph_.operand(node, i);
      const fact& used = facts_[operand];
      operands.push(used.uses == 0 ? operand : used.wanted ? used.variable : used.image);
      grow(own.size, used.wanted ? 1 : used.size);
    }
    own.image = images_.rebuilt(node, {operands.data(), operands.size()});
    for (number let = own.last_let; let != none; let = facts_[let].outer_let) {
      grow(own.size, facts_[let].size + 1);
      own.image = images_.hold(ir_.make_let(
          spelled(facts_[let].name), images_.handle(facts_[let].image), images_.handle(own.image)));
    }
    if constexpr (requires { ir_.worth_binding(own.size, own.size); })
      own.wanted = own.wanted && ir_.worth_binding(std::size_t{own.uses}, own.size);
    if (!own.wanted) return;
    own.name = graph_.names.fresh(ir_, let_base_name<Ir>());
    own.variable = images_.hold(ir_.make_variable(spelled(own.name), images_.view(own.image)));
    own.outer_let = std::exchange(facts_[own.site].last_let, node);
  }

  static constexpr void grow(std::size_t& size, std::size_t added) {
    constexpr std::size_t largest = std::size_t{1} << 30U;
    size = size + added < largest ? size + added : largest;
  }

  constexpr name_t<Ir> spelled(number name) const { return name_t<Ir>(graph_.names[name]); }

  const Ir& ir_;
  term_graph<Ir>& graph_;
  number root_;
  images<Ir> images_;
  std::vector<fact> facts_;
  ancestry dominators_;
};

// Most small terms of a hash-consed IR are seen to be trees without being indexed.
template <class Ir>
constexpr bool is_small_tree(const Ir& ir, view_t<Ir> root) {
  constexpr std::size_t most_nodes = 64;
  stack<view_t<Ir>, most_nodes> nodes;  // all but the leaves
  nodes.push(root);
  for (std::size_t done = 0; done < nodes.size(); ++done) {
    for (std::size_t i = 0, count = arity(ir, nodes[done]); i < count; ++i) {
      const view_t<Ir> next = operand(ir, nodes[done], i);
      if (arity(ir, next) == 0) continue;
      if (nodes.size() == most_nodes) return false;
      for (std::size_t seen = may_be_shared(ir, next) ? nodes.size() : 0; seen-- > 0;) {
        if (same_node(ir, nodes[seen], next)) return false;
      }
      nodes.push(next);
    }
  }
  return true;
}

template <class Ir>
constexpr std::optional<node_t<Ir>> add_lets(const Ir& ir, view_t<Ir> view) {
  static_assert(pure_ir<Ir> || effectful_ir<Ir>,
                "graft: moving a term into a let needs `has_effects` or `pure` in the traits");
  if (arity(ir, view) == 0 || (hash_consed_ir<Ir> && is_small_tree(ir, view))) return std::nullopt;
  term_graph<Ir> graph(ir);
  const number input = graph.add(view);
  const number root = merge_equal_terms(graph, input);
  return let_introduction<Ir>(graph, root).run(input);
}

}  // namespace graft::detail::lexical
