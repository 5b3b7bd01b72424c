// One run of equality saturation. A round repairs the e-graph, updates its facts, lays it out for
// matching, and applies each new match as it is found, so that no list of matches takes memory.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <graft/search/detail/applier.hpp>
#include <graft/search/detail/class_search.hpp>
#include <graft/search/detail/schedule.hpp>
#include <graft/search/saturation_budget.hpp>

namespace graft::detail::eqsat {

// Two nodes whose merging ends the run.
struct goal {
  id first = no_id;
  id second = no_id;
};

template <const auto& Rules, class Ir>
using facts_for = rule_facts<Ir, typename analyses_in<Rules>::type>;

template <const auto& Rules, class Ir, class Context>
class saturation {
  using facts = facts_for<Rules, Ir>;
  using rule_applier = applier<Ir, Context, facts>;
  using traits = typename rule_applier::traits;
  using row = typename rule_applier::row;
  using matched_place = typename rule_applier::matched_place;

 public:
  constexpr saturation(term_egraph<Ir>& graph, const saturation_budget& limits, Context* context,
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
  GRAFT_INLINE constexpr stamp since() const { return schedule_.since(); }
  GRAFT_INLINE constexpr bool may_run(std::size_t rule) { return schedule_.may_run(rule); }
  GRAFT_INLINE constexpr bool spend() { return ++report_.work < limits_.work || within_limits(); }

  // Rules without a guard are those that match millions of times, so only their results are folded.
  template <int Rule, int Variant, folding Folded>
  GRAFT_INLINE constexpr bool on_match(const matched_place* matched) {
    constexpr const row& variant = row_of<Rules, Rule, Variant, traits, Context>;
    if constexpr (Folded == folding::all && variant.needs == sight::nothing) {
      return count_match(Rule, [&]() GRAFT_INLINE_LAMBDA {
        applier_.apply_folded(variant, fixed_action<Rules, variant.first_action, traits, Context>{},
                              matched);
      });
    } else {
      return apply(variant, matched);
    }
  }

 private:
  // Nodes and their operands are numbered in 32 bits.
  static constexpr std::size_t most_nodes = std::size_t{1} << 29U;

  constexpr bool is_proved() {
    return goal_.first != no_id && graph_.find(goal_.first) == graph_.find(goal_.second);
  }

  constexpr bool within_limits() {
    report_.work += graph_.take_work();
    if (graph_.size() - first_node_ >= limits_.nodes) {
      stop_ = saturation_stop::node_limit;
    } else if (report_.work >= limits_.work) {
      stop_ = saturation_stop::work_limit;
    }
    return !stop_;
  }

  // Gives true if the run is over.
  template <class Apply>
  GRAFT_INLINE constexpr bool count_match(std::size_t rule, const Apply& apply_it) {
    const id size = graph_.size();
    const std::size_t classes = graph_.class_count();
    ++report_.matches;
    apply_it();
    if (graph_.size() == size && !graph_.has_worked()) [[likely]]
      return false;
    if (graph_.class_count() > classes)
      schedule_.note_classes(rule, graph_.class_count() - classes);
    return !within_limits();
  }

  GRAFT_NOINLINE constexpr bool apply(const row& variant, const matched_place* matched) {
    return count_match(variant.rule,
                       [&]() GRAFT_INLINE_LAMBDA { applier_.apply(variant, matched); });
  }

  constexpr void round() {
    ++report_.rounds;
    report_.work += facts_.update(graph_);
    const member_index<Ir> index(graph_, layout_of<Rules>.calls_functions);
    const id size = graph_.size();
    const std::size_t merges = graph_.merges();
    const std::vector<id> leaders = schedule_.start_round(graph_);
    graph_.start_round();
    index_ = &index;
    const bool finished = search(index, leaders);
    index_ = nullptr;
    // No rule is held back in a round that adds nothing.
    if (finished && graph_.size() == size && graph_.merges() == merges)
      stop_ = saturation_stop::saturated;
  }

  // False if it was cut short.
  constexpr bool search(const member_index<Ir>& index, const std::vector<id>& leaders) {
    for (const id leader : leaders) {
      for (id at = index.begin(leader); at != index.end(leader); ++at) {
        applier_.set_root(index, index[at]);
        const id entry = graph_.head_at(index[at].head).entry;
        schedule_.start_root(index[at].node);
        if (!spend() || member_searches<Rules, saturation, Ir>.at[entry](*this, {leader, at}) ||
            is_proved())
          return false;
      }
    }
    return true;
  }

  term_egraph<Ir>& graph_;
  saturation_budget limits_;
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
