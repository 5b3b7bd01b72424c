// The dominator tree of a graph whose entry is vertex 0, by Lengauer and Tarjan's method.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <graft/graph/detail/snapshot.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft::graph::detail {

template <class = graft::detail::on_demand>
class basic_dominator_tree {
 public:
  basic_dominator_tree() = default;
  basic_dominator_tree(const adjacency& successors, const adjacency& predecessors)
      : parent_(successors.size(), none), first_(successors.size(), none), size_(first_.size(), 1) {
    solver found(successors);
    found.solve(predecessors);
    const auto count = static_cast<std::uint32_t>(found.all.size());
    for (std::uint32_t at = count; at-- > 1;) {
      parent_[found.all[at].vertex] = found.all[found.all[at].dominator].vertex;
      size_[parent_[found.all[at].vertex]] += size_[found.all[at].vertex];
    }
    // Each subtree gets a range of places, siblings in the order of the search.
    std::vector<std::uint32_t> next_place(first_.size(), 1);
    preorder_.assign(count, 0);
    first_[0] = 0;
    for (std::uint32_t at = 1; at < count; ++at) {
      const std::uint32_t vertex = found.all[at].vertex;
      first_[vertex] = next_place[parent_[vertex]];
      next_place[parent_[vertex]] += size_[vertex];
      next_place[vertex] = first_[vertex] + 1;
      preorder_[first_[vertex]] = vertex;
    }
  }

  std::uint32_t parent(std::uint32_t vertex) const { return parent_[vertex]; }
  const std::vector<std::uint32_t>& preorder() const { return preorder_; }
  bool dominates(std::uint32_t above, std::uint32_t below) const {
    return first_[below] - first_[above] < size_[above];
  }
  std::uint32_t common_dominator(std::uint32_t first, std::uint32_t second) const {
    while (!dominates(first, second)) first = parent_[first];
    return first;
  }

 private:
  // Everything here but `vertex` is a number in depth-first order.
  struct visit {
    std::uint32_t vertex;
    std::uint32_t parent;
    std::uint32_t semi;
    std::uint32_t best;
    std::uint32_t ancestor = none;
    std::uint32_t dominator = 0;
    std::uint32_t bucket = none;
    std::uint32_t next_in_bucket = none;
  };

  struct solver {
    explicit solver(const adjacency& successors) : numbers(successors.size(), none) {
      std::vector<std::pair<std::uint32_t, std::uint32_t>> work{{0, 0}};
      while (!work.empty()) {
        const auto [vertex, parent] = work.back();
        work.pop_back();
        if (numbers[vertex] != none) continue;
        const std::uint32_t number = numbers[vertex] = static_cast<std::uint32_t>(all.size());
        all.push_back({vertex, parent, number, number});
        const auto next = successors[vertex];
        for (auto i = next.size(); i-- > 0;) work.emplace_back(next[i], number);
      }
    }

    void solve(const adjacency& predecessors) {
      for (auto at = static_cast<std::uint32_t>(all.size()); at-- > 1;) {
        visit& own = all[at];
        for (const std::uint32_t from : predecessors[own.vertex]) {
          if (numbers[from] == none) continue;
          const std::uint32_t semi = all[lowest(numbers[from])].semi;
          if (semi < own.semi) own.semi = semi;
        }
        own.next_in_bucket = std::exchange(all[own.semi].bucket, at);
        own.ancestor = own.parent;
        for (auto waiting = std::exchange(all[own.parent].bucket, none); waiting != none;
             waiting = all[waiting].next_in_bucket) {
          const std::uint32_t low = lowest(waiting);
          all[waiting].dominator = all[low].semi < all[waiting].semi ? low : own.parent;
        }
      }
      for (visit& own : all) {
        if (own.dominator != own.semi) own.dominator = all[own.dominator].dominator;
      }
    }

    // The linked ancestor with the least semidominator. Shortens the path on the way.
    std::uint32_t lowest(std::uint32_t from) {
      if (all[from].ancestor == none) return from;
      for (auto at = from; all[all[at].ancestor].ancestor != none; at = all[at].ancestor) {
        path.push(at);
      }
      while (!path.empty()) {
        visit& own = all[path.pop()];
        const visit& above = all[own.ancestor];
        if (all[above.best].semi < all[own.best].semi) own.best = above.best;
        own.ancestor = above.ancestor;
      }
      return all[from].best;
    }

    std::vector<std::uint32_t> numbers;
    std::vector<visit> all;
    stack<std::uint32_t> path;
  };

  std::vector<std::uint32_t> parent_;
  std::vector<std::uint32_t> first_;
  std::vector<std::uint32_t> size_;
  std::vector<std::uint32_t> preorder_;
};
using dominator_tree = basic_dominator_tree<>;

}  // namespace graft::graph::detail
