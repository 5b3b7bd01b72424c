#include "simplify/saturating.hpp"

#include <cstddef>
#include <cstdint>
#include <deque>
#include <numeric>
#include <set>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include <graft/bind/lets.hpp>
#include <graft/search/egraph.hpp>

#include "simplify/rules/searching.hpp"

namespace simplify {
namespace {

// These rules never saturate. Starting again from the best term gets further than a larger e-graph.
constexpr int most_searches = 4;
constexpr graft::saturation_budget limits{
    .nodes = 1500, .rounds = 12, .work = 100'000, .growth = 50};
constexpr std::size_t extraction_effort = 20'000;

// A shared term is printed once, but each use of it is a node.
struct operand_count {
  double operator()(term /*node*/, std::span<const double> operands) const {
    return std::accumulate(operands.begin(), operands.end(), static_cast<double>(operands.size()));
  }
};

// An e-graph has no scopes. But the caller's assumptions hold throughout the term, so what they
// tell can be part of the analysis itself.
class assumed_facts final : knowledge {
 public:
  assumed_facts(arena& terms, std::span<const term> conditions)
      : analysis_{&terms, &orderings_, &learnt_}, facts_(analysis_) {
    for (const term condition : conditions) assume(condition);
  }
  assumed_facts(const assumed_facts&) = delete;
  assumed_facts& operator=(const assumed_facts&) = delete;

  value_facts& cache() { return facts_; }

 private:
  // The analysis takes the parts of a conjunction one by one.
  void assume(term condition) {
    namespace ops = graft::ops;
    for (std::vector pending{std::pair(condition, true)}; !pending.empty();) {
      const auto [part, holds] = pending.back();
      pending.pop_back();
      if (!seen_.emplace(part.id(), holds).second) continue;
      if (part.is(ops::logical_not)) {
        pending.emplace_back(part.operand(0), !holds);
      } else if (holds ? part.is(ops::logical_and) : part.is(ops::logical_or)) {
        pending.emplace_back(part.operand(1), holds);
        pending.emplace_back(part.operand(0), holds);
      } else {
        analysis_.learn_from(part, holds, *this);
      }
    }
  }

  value_fact of(term node) const override { return facts_.of(node); }
  void learn(term node, const value_fact& fact) override {
    learnt_[node.id()] = fact;
    facts_.clear();
  }

  std::deque<ordering> orderings_;
  std::unordered_map<std::uint32_t, value_fact> learnt_;
  std::set<std::pair<std::uint32_t, bool>> seen_;  // a conjunction may share its parts
  value_analysis analysis_;
  mutable value_facts facts_;
};

term search_once(term given, value_facts& facts) {
  graft::egraph<traits> graph;
  const graft::eclass root = graph.add(graft::inline_lets(given, let_traits{}));
  graph.saturate<rules::searching>(limits, graft::with_context(facts));
  term best = given;
  for (const term found :
       {graph.extract(root, operand_count{}).node,
        graph.extract(root, graft::shared_once{operand_count{}, extraction_effort}).node}) {
    const term printed = graft::introduce_lets(found, let_traits{});
    if (node_count(printed) < node_count(best)) best = printed;
  }
  return best;
}

}  // namespace

term search_for_smaller(term simplified, simplifier& owner) {
  assumed_facts known(owner.terms(), owner.assumed());
  term best = simplified;
  for (int i = 0; i < most_searches; ++i) {
    const term smaller = search_once(best, known.cache());
    if (smaller == best) break;
    best = smaller;
  }
  if (best == simplified) return best;
  // Extraction leaves operands in any order. The rules put constants back on the right.
  const term tidy = owner.run(best).node;
  return node_count(tidy) <= node_count(best) ? tidy : best;
}

}  // namespace simplify
