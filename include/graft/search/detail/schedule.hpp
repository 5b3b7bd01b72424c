// Says what is new to each rule, and rests those that make the e-graph explode.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <graft/search/detail/congruence.hpp>

namespace graft::detail::eqsat {

class schedule {
 public:
  constexpr schedule(std::size_t rules, std::size_t growth)
      : rules_(rules, state{.allowance = growth}) {}

  // A match is new to the rule if a node of it has changed after this.
  GRAFT_INLINE constexpr stamp since(int rule) const { return at(rule).since; }
  GRAFT_INLINE constexpr stamp oldest_since() const { return oldest_; }

  constexpr void start_round() {
    oldest_ = never;
    for (state& rule : rules_) {
      rule.since = rule.rest_left == 0 ? rule.finished : never;
      rule.rest_left -= rule.rest_left == 0 ? 0 : 1;
      rule.added = 0;
      oldest_ = least(oldest_, rule.since);
    }
  }

  // What a rule has skipped by resting is still new to it when it is back.
  constexpr void note_growth(int number, std::size_t nodes) {
    state& rule = rules_[static_cast<std::size_t>(number)];
    if ((rule.added += nodes) <= rule.allowance) return;
    rule.since = never;
    rule.rest_left = ++rule.rests;
    rule.allowance += least(most<std::size_t>(rule.allowance, 1), SIZE_MAX - rule.allowance);
  }

  // Gives whether every rule has seen all changes up to `seen`.
  constexpr bool end_round(stamp seen) {
    bool all_ran = true;
    for (state& rule : rules_) {
      if (rule.since != never) rule.finished = seen;
      all_ran = all_ran && rule.since != never;
    }
    return all_ran;
  }

  // For when the other rules have nothing left to do.
  constexpr void wake_all() {
    for (state& rule : rules_) rule.rest_left = 0;
  }

 private:
  static constexpr stamp never = ~stamp{0};

  struct state {
    stamp since = 0;
    stamp finished = 0;
    std::size_t allowance = 0;
    std::size_t added = 0;
    std::size_t rests = 0;  // each is a round longer than the last
    std::size_t rest_left = 0;
  };

  constexpr const state& at(int rule) const { return rules_[static_cast<std::size_t>(rule)]; }

  std::vector<state> rules_;
  stamp oldest_ = 0;
};

}  // namespace graft::detail::eqsat
