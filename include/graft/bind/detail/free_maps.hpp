// The free names of the nodes of a graph, as maps that are computed when first asked for.
#pragma once

#include <cstddef>

#include <graft/bind/detail/term_graph.hpp>
#include <graft/ir/detail/name_maps.hpp>

namespace graft::detail::lexical {

// The sum of `map_of(operand)` over the operands that `wanted(index)` accepts, each without the
// names that the node binds in it.
template <class Ir, class MapOf, class Wanted>
constexpr number sum_operands(const term_graph<Ir>& graph, name_maps& maps, number node,
                              const MapOf& map_of, const Wanted& wanted) {
  const auto& entry = graph[node];
  const std::size_t names = binds(entry.what) ? entry.name_count : 0;
  number outside = name_maps::empty;
  number inside = name_maps::empty;  // where all the names are bound
  for (std::size_t i = 0; i < entry.arity; ++i) {
    if (!wanted(i)) continue;
    number map = map_of(i);
    if constexpr (scopes_by_name<Ir>) {
      for (std::size_t name = 0; name < names; ++name) {
        if (graph.binds_in(node, name, i)) map = maps.assign(map, graph.name(node, name), 0);
      }
    }
    number& total =
        !scopes_by_name<Ir> && names != 0 && graph.binds_in(node, 0, i) ? inside : outside;
    total = maps.sum(total, map);
  }
  for (std::size_t name = 0; name < names; ++name)
    inside = maps.assign(inside, graph.name(node, name), 0);
  return maps.sum(outside, inside);
}

// The map with one more use for each of the node's own references.
template <class Ir>
constexpr number with_references(const term_graph<Ir>& graph, name_maps& maps, number node,
                                 number map) {
  for (number i = 0; graph.is_referrer(node) && i < graph[node].name_count; ++i)
    map = maps.sum(map, maps.single(graph.name(node, i)));
  return map;
}

inline constexpr auto every_operand = [](std::size_t /*index*/) { return true; };

// The value for a name is its number of uses, up to the limit of the maps.
template <class Ir>
class free_maps {
 public:
  constexpr free_maps(const term_graph<Ir>& graph, name_maps& maps,
                      uses_sought sought = uses_sought::all)
      : graph_(graph), maps_(maps), sought_(sought) {}

  constexpr number of(number root) {
    stack<number> pending;
    for (pending.push(root); !pending.empty();) {
      const number node = pending.top();
      const std::size_t waiting = pending.size();
      if (known_.get(node) == none) {
        for (std::size_t i = 0; i < graph_[node].arity; ++i) {
          if (known_.get(graph_.operand(node, i)) == none) pending.push(graph_.operand(node, i));
        }
        if (pending.size() != waiting) continue;
        known_[node] = compute(node);
      }
      pending.drop();
    }
    return known_.get(root);
  }

  // Calls `use(name)` once for each free name. Only a name that the term also binds takes maps.
  template <class Use>
  constexpr void for_each(number root, const Use& use) {
    number_array<0> visited;
    number_array<0> listed;
    number_array<0> bound;
    stack<number> found;
    stack<number> pending;
    for (pending.push(root); !pending.empty();) {
      const number node = pending.pop();
      const auto& entry = graph_[node];
      if (visited[node]++ != 0) continue;
      for (std::size_t i = 0; i < entry.name_count; ++i) {
        const number name = graph_.name(node, i);
        if (binds(entry.what)) {
          bound[name] = 1;
        } else if (listed[name]++ == 0) {
          found.push(name);
        }
      }
      for (std::size_t i = entry.arity; i-- > 0;) pending.push(graph_.operand(node, i));
    }
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (bound.get(found[i]) == 0 || maps_.find(of(root), found[i]) != 0) use(found[i]);
    }
  }

 private:
  constexpr number compute(number node) {
    if (graph_[node].what == role::variable)
      return sought_ == uses_sought::all ? maps_.single(graph_.name(node)) : name_maps::empty;
    const auto map_of = [&](std::size_t index) { return known_.get(graph_.operand(node, index)); };
    return with_references(graph_, maps_, node,
                           sum_operands(graph_, maps_, node, map_of, every_operand));
  }

  const term_graph<Ir>& graph_;
  name_maps& maps_;
  uses_sought sought_;
  number_array<none> known_;
};

}  // namespace graft::detail::lexical
