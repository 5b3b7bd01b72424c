// Says what is new to each root, and holds back the rules that make the e-graph explode.
//
// It is new classes that explode, and most turn out to repeat old ones. A rule that has made its
// share of them waits for the next round, and so do the roots at which it might have matched.
//
// A repeat is found out only when it is searched, and until then all that is built on it is a
// repeat too. So a round starts with the classes that have the fewest nodes and users, which the
// repeats are among, and with the smallest terms, so that larger ones find their parts filled in.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <graft/search/detail/congruence.hpp>

namespace graft::detail::eqsat {

class schedule {
 public:
  constexpr schedule(std::size_t rules, std::size_t growth) : made_(rules, 0), growth_(growth) {}

  // Gives the leaders, in the order to search them.
  constexpr std::vector<id> start_round(congruence& graph) {
    seen_ = graph.now();
    // So that a rule which applies all over a large term needs few rounds.
    share_ = most(growth_, graph.class_count());
    made_.assign(made_.size(), 0);
    searched_.resize(graph.size(), 0);
    std::vector<std::pair<std::uint64_t, id>> ranked;
    for (id node = 0; node < graph.size(); ++node) {
      if (graph.find(node) != node) continue;
      const std::uint64_t size = graph.term_size(graph.smallest(node));
      ranked.emplace_back(size * graph.weight(node), node);
    }
    std::sort(ranked.begin(), ranked.end());
    // So that an endless supply of new classes does not keep a rule from the others.
    held_rounds_ = std::exchange(has_held_, false) ? held_rounds_ + 1 : 0;
    if (held_rounds_ % rounds_of_patience == rounds_of_patience - 1) {
      std::reverse(ranked.begin(), ranked.end());
      share_ = most(growth_, share_ / reversed_share_divisor + 1);
    }
    std::vector<id> leaders;
    leaders.reserve(ranked.size());
    for (const auto& [rank, leader] : ranked) leaders.push_back(leader);
    return leaders;
  }

  constexpr void start_root(id node) {
    root_ = node;
    since_ = std::exchange(searched_[node], seen_);
  }
  // A match at this root is new if one of its nodes has changed after this.
  GRAFT_INLINE constexpr stamp since() const { return since_; }

  // If not, what is new to the root will still be so in the next round.
  GRAFT_INLINE constexpr bool may_run(std::size_t rule) {
    if (made_[rule] < share_) [[likely]]
      return true;
    searched_[root_] = since_;
    has_held_ = true;
    return false;
  }
  constexpr void note_classes(std::size_t rule, std::size_t count) { made_[rule] += count; }

 private:
  // While rules are held back, one round in this many goes in the reverse order.
  static constexpr std::size_t rounds_of_patience = 4;
  // Such a round builds on repeats that are not yet found out, so it gets a small part of a share.
  static constexpr std::size_t reversed_share_divisor = 8;

  std::vector<std::size_t> made_;  // by rule, in this round
  std::vector<stamp> searched_;    // by node: all changes up to this have been matched there
  std::size_t growth_;
  std::size_t share_ = 0;
  std::size_t held_rounds_ = 0;  // in a row
  bool has_held_ = false;
  id root_ = 0;
  stamp since_ = 0;
  stamp seen_ = 0;
};

}  // namespace graft::detail::eqsat
