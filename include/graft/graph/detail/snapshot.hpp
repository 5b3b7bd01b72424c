// The reachable part of a graph as numbers, for analyses to work on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <graft/graph/detail/numbering.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft::graph::detail {

// Lists of numbers, stored end to end.
template <class = graft::detail::on_demand>
class basic_adjacency {
 public:
  basic_adjacency() { starts_.push_back(0); }

  std::uint32_t size() const { return static_cast<std::uint32_t>(starts_.size() - 1); }
  std::span<const std::uint32_t> operator[](std::uint32_t list) const {
    const std::uint32_t* start = starts_.data() + list;
    return {items_.data() + start[0], start[1] - start[0]};
  }

  void add(std::uint32_t item) { items_.push_back(item); }
  void end_list() { starts_.push_back(static_cast<std::uint32_t>(items_.size())); }

  // For each number below `limit`, the lists that hold it, in ascending order.
  basic_adjacency reversed(std::uint32_t limit) const {
    basic_adjacency result;
    result.starts_.assign(limit + 2, 0);
    result.items_.resize(items_.size());
    std::uint32_t* next = result.starts_.data() + 1;
    for (const std::uint32_t item : items_) ++next[item + 1];
    for (std::uint32_t list = 0; list < limit; ++list) next[list + 1] += next[list];
    for (std::uint32_t list = 0; list < size(); ++list) {
      for (const std::uint32_t item : (*this)[list]) result.items_[next[item]++] = list;
    }
    result.starts_.pop_back();
    return result;
  }
  basic_adjacency reversed() const { return reversed(size()); }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> items_;
};
using adjacency = basic_adjacency<>;

// Walks from the numbers on `work`, and goes on from each that `enter` accepts.
template <class Enter>
void flood(const adjacency& edges, stack<std::uint32_t>& work, const Enter& enter) {
  while (!work.empty()) {
    for (const std::uint32_t next : edges[work.pop()]) {
      if (enter(next)) work.push(next);
    }
  }
}

// Nodes are numbered breadth first, so a node comes after every node that dominates it.
template <class Ir>
class snapshot {
 public:
  using node = node_t<Ir>;

  // `list_edges(node, add)` calls `add` on each node that this one leads to.
  template <class ListEdges>
  snapshot(const Ir& ir, std::span<const node> roots, const ListEdges& list_edges)
      : nodes_(node_key{&ir}) {
    for (const node root : roots) nodes_.add(root);
    root_count_ = nodes_.size();
    for (std::uint32_t next = 0; next < nodes_.size(); ++next) {
      list_edges(node{nodes_[next]}, [this](node to) { edges_.add(nodes_.add(to)); });
      edges_.end_list();
    }
  }

  std::uint32_t size() const { return nodes_.size(); }
  // The roots have the first numbers.
  std::uint32_t root_count() const { return root_count_; }
  node operator[](std::uint32_t index) const { return nodes_[index]; }
  std::uint32_t index_of(node wanted) const { return nodes_.find(wanted); }
  const adjacency& edges() const { return edges_; }
  void forget_edges() { edges_ = {}; }

 private:
  struct node_key {
    key_t<Ir> operator()(node any) const { return key_of(*ir, any); }
    const Ir* ir;
  };

  numbering<node, node_key> nodes_;
  adjacency edges_;
  std::uint32_t root_count_ = 0;
};

}  // namespace graft::graph::detail
