// The variables that a node reaches, over cycles, without passing through their binders.
//
//   std::vector<Node> open = graph::free_variables(function);
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <graft/graph/detail/snapshot.hpp>

namespace graft::graph {

/// Keeps answers for many questions. Tell it when a mutable node is filled or refilled.
template <graph_ir Ir>
class free_variable_cache {
 public:
  using node = node_t<Ir>;

  explicit free_variable_cache(Ir ir = {}) : ir_(std::move(ir)) {}

  const Ir& traits() const { return ir_; }

  /// Each variable once, in an order that no address decides. Valid until `invalidate`.
  std::span<const node> of(node root) {
    if (set_of_.find(detail::key_of(ir_, root)) == nullptr) solve(root);
    return sets_[*set_of_.find(detail::key_of(ir_, root))];
  }

  /// Forgets the answers, if any of them rests on this mutable node.
  void invalidate(node refilled) {
    if (set_of_.find(detail::key_of(ir_, refilled)) == nullptr) return;
    set_of_.clear();
    sets_.resize(1);
  }

 private:
  // Each variable in turn spreads to its users, up to its binder. That gives the least fixpoint in
  // time proportional to its size. Nodes with equal sets mostly share one.
  void solve(node root) {
    const auto known = [this](node at) { return set_of_.find(detail::key_of(ir_, at)); };
    const detail::snapshot<Ir> graph(ir_, {&root, 1}, [&](node at, const auto& add) {
      if (known(at) == nullptr && !detail::is<ops::variable>(ir_, at)) {
        detail::for_each_edge(ir_, at, add);
      }
    });

    detail::node_map<Ir, std::size_t> positions;
    std::vector<std::pair<node, std::vector<std::uint32_t>>> occurrences;
    const auto note = [&](node variable, std::uint32_t at) {
      const auto key = detail::key_of(ir_, variable);
      if (positions.insert(key, occurrences.size())) occurrences.push_back({variable, {}});
      occurrences[*positions.find(key)].second.push_back(at);
    };
    for (std::uint32_t at = 0; at < graph.size(); ++at) {
      if (const std::uint32_t* set = known(graph[at])) {
        for (const node variable : sets_[*set]) note(variable, at);
      } else if (detail::is<ops::variable>(ir_, graph[at])) {
        note(graph[at], at);
      }
    }

    std::vector<list> lists(1);
    std::vector<std::uint32_t> list_of(graph.size(), 0);
    const detail::adjacency users = graph.edges().reversed();
    for (const auto& [variable, places] : occurrences) {
      spread(users, variable, graph.index_of(ir_.binder_of(variable)), places, lists, list_of);
    }
    for (std::uint32_t at = 0; at < graph.size(); ++at) {
      if (known(graph[at]) != nullptr) continue;
      set_of_.insert(detail::key_of(ir_, graph[at]), set_for(lists, list_of[at]));
    }
  }

  // A set while it grows: a shorter one, and one more variable. List 0 is empty.
  struct list {
    node last{};
    std::uint32_t rest = 0;
    std::uint32_t newest_extension = 0;
    std::uint32_t set = 0;
  };

  static void spread(const detail::adjacency& users, node variable, std::uint32_t binder,
                     const std::vector<std::uint32_t>& places, std::vector<list>& lists,
                     std::vector<std::uint32_t>& list_of) {
    const auto enter = [&](std::uint32_t at) {
      const std::uint32_t before = list_of[at];
      if (at == binder || lists[before].last == variable) return false;
      if (lists[lists[before].newest_extension].last != variable) {
        lists[before].newest_extension = static_cast<std::uint32_t>(lists.size());
        lists.push_back({variable, before});
      }
      list_of[at] = lists[before].newest_extension;
      return true;
    };
    detail::stack<std::uint32_t> work;
    for (const std::uint32_t at : places) {
      if (enter(at)) work.push(at);
    }
    detail::flood(users, work, enter);
  }

  std::uint32_t set_for(std::vector<list>& lists, std::uint32_t whole) {
    if (whole != 0 && lists[whole].set == 0) {
      std::vector<node> backwards;
      for (auto at = whole; at != 0; at = lists[at].rest) backwards.push_back(lists[at].last);
      lists[whole].set = static_cast<std::uint32_t>(sets_.size());
      sets_.emplace_back(backwards.rbegin(), backwards.rend());
    }
    return lists[whole].set;
  }

  Ir ir_;
  detail::node_map<Ir, std::uint32_t> set_of_;
  std::vector<std::vector<node>> sets_{1};
};

/// The free variables of the graph as it is now.
template <class Node, graph_ir Ir = ir_traits<Node>>
std::vector<node_t<Ir>> free_variables(Node root, const Ir& ir = {}) {
  free_variable_cache<Ir> cache(ir);
  const auto found = cache.of(root);
  return {found.begin(), found.end()};
}

}  // namespace graft::graph
