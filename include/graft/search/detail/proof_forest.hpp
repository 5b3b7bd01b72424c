// Why the nodes of each class are equal: a tree with one edge for each merge.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <graft/ir/detail/mix.hpp>
#include <graft/pattern/rule.hpp>
#include <graft/search/detail/groups.hpp>

namespace graft::detail::eqsat {

struct reason {
  const rule_info* rule = nullptr;  // null if the two have one head and equal operands
  bool backward = false;            // the rule rewrites the edge's end to its start
};

struct proof_edge {
  id from;
  id to;
  reason why;
};

// A term's hash starts from its head, and takes in each operand's in turn. Heads are small numbers,
// which `extend_hash` would let collide.
constexpr std::uint64_t with_operand(std::uint64_t hash, std::uint64_t operand) {
  return mix_hash(hash * golden_ratio, operand);
}

class proof_forest {
 public:
  constexpr void add_node(id head, std::span<const id> written) {
    std::uint64_t hash = head;
    for (const id operand : written) hash = with_operand(hash, hashes_[operand]);
    hashes_.push_back(hash);
    links_.push_back({});
  }

  // Of the term that the node spells, which others may spell too.
  constexpr std::uint64_t hash(id node) const { return hashes_[node]; }

  // The cost is the depth of `from`, so that should be in the smaller tree.
  constexpr void connect(id from, id to, reason why) {
    for (link next{to, why}; from != no_id;) {
      const link old = std::exchange(links_[from], next);
      next = {from, {old.why.rule, !old.why.backward}};
      from = old.parent;
    }
  }

  // For two nodes of one tree. The edges are the same whatever is connected later.
  constexpr std::vector<proof_edge> path(id from, id to, std::size_t& work) const {
    std::size_t from_depth = depth(from);
    std::size_t to_depth = depth(to);
    work += from_depth + to_depth;
    std::vector<proof_edge> up;
    std::vector<proof_edge> down;
    while (from != to) {
      if (from_depth >= to_depth) {
        const link& own = links_[from];
        up.push_back({from, own.parent, own.why});
        from = own.parent;
        --from_depth;
      } else {
        const link& own = links_[to];
        down.push_back({own.parent, to, {own.why.rule, !own.why.backward}});
        to = own.parent;
        --to_depth;
      }
    }
    for (; !down.empty(); down.pop_back()) up.push_back(down.back());
    return up;
  }

 private:
  struct link {
    id parent = no_id;
    reason why;
  };

  constexpr std::size_t depth(id node) const {
    std::size_t count = 0;
    for (; links_[node].parent != no_id; node = links_[node].parent) ++count;
    return count;
  }

  std::vector<link> links_;
  std::vector<std::uint64_t> hashes_;
};

}  // namespace graft::detail::eqsat
