// One run of equality saturation. A round repairs the e-graph, updates its facts, lays it out for
// matching, and applies each new match as it is found, so that no list of matches takes memory.
#pragma once

#include <cstddef>
#include <optional>

#include <graft/search/detail/applier.hpp>
#include <graft/search/detail/class_search.hpp>
#include <graft/search/detail/schedule.hpp>
#include <graft/search/saturation_limits.hpp>

namespace graft::detail::eqsat {

// Two nodes whose merging ends the run.
struct goal {
  id first = no_id;
  id second = no_id;
};

template <const auto& Rules, class Ir, class Context>
class saturation {
  using facts = rule_facts<Ir, typename analyses_in<Rules>::type>;
  using rule_applier = applier<Ir, Context, facts>;
  using traits = typename rule_applier::traits;

 public:
  constexpr saturation(term_egraph<Ir>& graph, const saturation_limits& limits, Context* context,
                       goal wanted)
      : graph_(graph),
        limits_(limits),
        goal_(wanted),
        first_node_(graph.size()),
        schedule_(Rules.size(), limits.growth),
        facts_(context),
        applier_(graph, facts_, context, actions_of<Rules, traits, Context>.at) {
    limits_.nodes = least(limits.nodes, most_nodes - least<std::size_t>(first_node_, most_nodes));
  }

  constexpr saturation_report run() {
    graph_.take_work();
    for (graph_.repair(); !is_proved() && !stop_; graph_.repair()) {
      if (report_.rounds == limits_.rounds) {
        stop_ = saturation_stop::round_limit;
      } else if (within_limits()) {
        round();
      }
    }
    report_.reason = is_proved() ? saturation_stop::proved : *stop_;
    report_.nodes = graph_.size() - first_node_;
    return report_;
  }

  // For `class_search`.

  constexpr const member_index<Ir>& index() const { return *index_; }
  GRAFT_INLINE constexpr stamp since(int rule) const { return schedule_.since(rule); }
  GRAFT_INLINE constexpr stamp oldest_since() const { return schedule_.oldest_since(); }
  GRAFT_INLINE constexpr bool spend() { return ++report_.work < limits_.work || within_limits(); }

  template <int Rule, int Variant>
  GRAFT_INLINE constexpr bool on_match(const typename rule_applier::matched_place* matched) {
    return apply(row_of<Rules, Rule, Variant, traits, Context>, matched);
  }

 private:
  // Nodes and their operands are numbered in 32 bits.
  static constexpr std::size_t most_nodes = std::size_t{1} << 29U;

  constexpr bool is_proved() {
    return goal_.first != no_id && graph_.find(goal_.first) == graph_.find(goal_.second);
  }

  GRAFT_INLINE constexpr bool within_limits() {
    report_.work += graph_.take_work();
    if (graph_.size() - first_node_ >= limits_.nodes) {
      stop_ = saturation_stop::node_limit;
    } else if (report_.work >= limits_.work) {
      stop_ = saturation_stop::work_limit;
    }
    return !stop_;
  }

  GRAFT_NOINLINE constexpr bool apply(const typename rule_applier::row& variant,
                                      const typename rule_applier::matched_place* matched) {
    const id before = graph_.size();
    ++report_.matches;
    applier_.apply(variant, matched);
    if (graph_.size() != before) schedule_.note_growth(variant.rule, graph_.size() - before);
    return !within_limits();
  }

  constexpr void round() {
    ++report_.rounds;
    report_.work += facts_.update(graph_);
    const member_index<Ir> index(graph_, layout_of<Rules>.calls_functions);
    const stamp seen = graph_.now();
    const id classes = graph_.size();
    const std::size_t merges = graph_.merges();
    graph_.start_round();
    schedule_.start_round();
    index_ = &index;
    const bool finished = search(index, classes);
    index_ = nullptr;
    if (!finished) return;
    const bool all_ran = schedule_.end_round(seen);
    if (graph_.size() != classes || graph_.merges() != merges) return;
    if (all_ran) stop_ = saturation_stop::saturated;
    schedule_.wake_all();
  }

  // False if it was cut short.
  constexpr bool search(const member_index<Ir>& index, id classes) {
    for (id leader = 0; leader < classes; ++leader) {
      for (id at = index.begin(leader); at != index.end(leader); ++at) {
        applier_.set_root(index, index[at]);
        const id entry = graph_.head_at(index[at].head).entry;
        if (!spend() || member_searches<Rules, saturation, Ir>.at[entry](*this, {leader, at}) ||
            is_proved())
          return false;
      }
    }
    return true;
  }

  term_egraph<Ir>& graph_;
  saturation_limits limits_;
  goal goal_;
  id first_node_;
  schedule schedule_;
  facts facts_;
  rule_applier applier_;
  const member_index<Ir>* index_ = nullptr;
  saturation_report report_;
  std::optional<saturation_stop> stop_;
};

}  // namespace graft::detail::eqsat
