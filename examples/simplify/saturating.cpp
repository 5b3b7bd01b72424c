#include "simplify/saturating.hpp"

#include <cstddef>
#include <numeric>
#include <span>

#include <graft/bind/lets.hpp>
#include <graft/search/egraph.hpp>

#include "simplify/rules/searching.hpp"
#include "simplify/simplifier.hpp"

namespace simplify {
namespace {

// These rules never saturate. Starting again from the best term gets further than a larger e-graph.
constexpr int most_searches = 4;
constexpr graft::saturation_limits limits{
    .nodes = 1500, .rounds = 12, .work = 100'000, .growth = 50};
constexpr std::size_t extraction_effort = 20'000;

// A shared term is printed once, but each use of it is a node.
struct operand_count {
  double operator()(term /*node*/, std::span<const double> operands) const {
    return std::accumulate(operands.begin(), operands.end(), static_cast<double>(operands.size()));
  }
};

term search_once(term given, context& facts) {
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

term search_for_smaller(term simplified, context& facts) {
  for (int i = 0; i < most_searches; ++i) {
    const term smaller = search_once(simplified, facts);
    if (smaller == simplified) break;
    simplified = smaller;
  }
  return simplified;
}

}  // namespace simplify
