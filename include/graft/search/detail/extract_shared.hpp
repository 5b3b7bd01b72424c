// Extraction that counts a shared subterm once. It starts from the input or the best tree, changes
// one choice at a time while that helps, and spends what effort is left on branch and bound.
#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <graft/search/detail/extract.hpp>

namespace graft::detail::eqsat {

template <class Cost>
class shared_search {
 public:
  // `prices` has each node's own cost.
  constexpr shared_search(congruence& graph, id root, std::vector<Cost> prices, std::size_t effort)
      : graph_(graph),
        root_(root),
        members_(graph.find_members()),
        prices_(std::move(prices)),
        effort_(effort),
        marks_(graph.size(), 0) {}

  constexpr const choices& best() const { return best_; }
  constexpr const Cost& best_cost() const { return best_cost_; }

  // Each of the starts gets an equal share of half the effort.
  constexpr void improve(choices start, std::size_t starts) {
    const std::size_t until = spent_ + effort_ / (2 * starts);
    chosen_ = std::move(start);
    uses_.assign(graph_.size(), 0);
    count_uses({&root_, 1}, true);
    for (bool improved = true; improved && spent_ < until;) {
      improved = false;
      for (const id leader : chosen_classes(graph_, chosen_, root_)) {
        for (const id node : members_[leader]) {
          if (uses_[leader] != 0 && spent_ < until && try_choice(leader, node)) improved = true;
        }
      }
    }
    keep_if_best();
  }

  // Gives whether it has ruled out every cheaper term.
  constexpr bool branch_and_bound() {
    std::vector<Cost> floors(graph_.size(), Cost{});
    for (id leader = 0; leader < graph_.size(); ++leader) {
      for (const id node : members_[leader]) {
        if (node == members_[leader][0] || prices_[node] < floors[leader])
          floors[leader] = prices_[node];
      }
    }
    chosen_.assign(graph_.size(), no_id);
    uses_.assign(graph_.size(), 0);
    // Level n chooses for the nth class that is needed. Its bound counts each class that is needed
    // and still open at its cheapest node.
    struct level {
      std::size_t next;
      std::size_t needed;
      Cost bound;
    };
    std::vector<id> needed{root_};
    std::vector<level> levels{{0, 1, floors[root_]}};
    uses_[root_] = 1;
    while (!levels.empty() && ++spent_ < effort_) {
      level& top = levels.back();
      const id leader = needed[levels.size() - 1];
      chosen_[leader] = no_id;
      for (; needed.size() > top.needed; needed.pop_back()) uses_[needed.back()] = 0;
      if (top.next == members_[leader].size()) {
        levels.pop_back();
        continue;
      }
      const id node = members_[leader][top.next++];
      Cost bound = top.bound;
      bound += prices_[node] - floors[leader];
      for (const id operand : graph_.classes(node)) {
        if (std::exchange(uses_[operand], 1) != 0) continue;
        needed.push_back(operand);
        bound += floors[operand];
      }
      if (!(bound < best_cost_) || reaches(node, leader)) continue;
      chosen_[leader] = node;
      if (levels.size() == needed.size()) {
        keep_if_best();
      } else {
        levels.push_back({0, needed.size(), bound});
      }
    }
    return levels.empty();
  }

 private:
  constexpr void keep_if_best() {
    Cost total{};
    for (const id leader : chosen_classes(graph_, chosen_, root_))
      total += prices_[chosen_[leader]];
    if (!best_.empty() && !(total < best_cost_)) return;
    best_ = chosen_;
    best_cost_ = total;
  }

  // Adds or takes away a use of each operand. Gives the cost of the classes that come or go.
  constexpr Cost count_uses(std::span<const id> operands, bool adds) {
    Cost total{};
    for (const id operand : operands) pending_.push_back(operand);
    for (; !pending_.empty(); ++spent_) {
      const id leader = graph_.find(pending_.back());
      pending_.pop_back();
      uses_[leader] = adds ? uses_[leader] + 1 : uses_[leader] - 1;
      if (uses_[leader] != (adds ? 1 : 0)) continue;
      total += prices_[chosen_[leader]];
      for (const id operand : graph_.written(chosen_[leader])) pending_.push_back(operand);
    }
    return total;
  }

  // Whether the choices lead from the node's operands to the class.
  constexpr bool reaches(id node, id wanted) {
    ++mark_;
    for (const id operand : graph_.written(node)) pending_.push_back(operand);
    for (; !pending_.empty(); ++spent_) {
      const id leader = graph_.find(pending_.back());
      pending_.pop_back();
      if (leader == wanted) return pending_.clear(), true;
      if (std::exchange(marks_[leader], mark_) == mark_ || chosen_[leader] == no_id) continue;
      for (const id operand : graph_.written(chosen_[leader])) pending_.push_back(operand);
    }
    return false;
  }

  // The class is in use throughout, so counting stops there even if the node would make a cycle.
  constexpr bool try_choice(id leader, id node) {
    const id old = chosen_[leader];
    if (node == old) return false;
    Cost added = count_uses(graph_.written(node), true);
    Cost saved = count_uses(graph_.written(old), false);
    added += prices_[node];
    saved += prices_[old];
    if (added < saved && !reaches(node, leader)) return chosen_[leader] = node, true;
    count_uses(graph_.written(old), true);
    count_uses(graph_.written(node), false);
    return false;
  }

  congruence& graph_;
  id root_;
  groups<id> members_;
  std::vector<Cost> prices_;
  std::size_t effort_;
  std::size_t spent_ = 0;
  choices chosen_;
  std::vector<id> uses_;  // by leader
  std::vector<id> pending_;
  std::vector<std::size_t> marks_;
  std::size_t mark_ = 0;
  choices best_;
  Cost best_cost_{};
};

template <class Ir, class Function>
constexpr extraction<node_t<Ir>, cost_t<Function, Ir>> extract(term_egraph<Ir>& graph, id root,
                                                               const shared_once<Function>& how) {
  using cost = cost_t<Function, Ir>;
  pricer<Ir, Function> prices(graph, how.cost);
  std::vector<cost> own_costs;
  own_costs.reserve(graph.size());
  for (id node = 0; node < graph.size(); ++node)
    own_costs.push_back(prices.of(node, [](id /*operand*/) { return cost{}; }));
  const choices tree = choose_cheapest(graph, how.cost).chosen;
  // Where the input has several nodes of one class, the oldest cannot contain the others.
  choices given = tree;
  cost given_cost{};
  for (std::vector<id> parts = nodes_below(graph, root); !parts.empty(); parts.pop_back()) {
    given[graph.find(parts.back())] = parts.back();
    given_cost += own_costs[parts.back()];
  }
  shared_search<cost> search(graph, graph.find(root), std::move(own_costs), how.effort);
  search.improve(std::move(given), 2);
  search.improve(tree, 2);
  const bool optimal = search.branch_and_bound();
  if (!(search.best_cost() < given_cost))
    return {own(graph.ir(), graph.term(root)), given_cost, optimal};
  return {build_chosen(graph, search.best(), graph.find(root)), search.best_cost(), optimal};
}

}  // namespace graft::detail::eqsat
