// Asks which rule of a set matches a node, and builds nothing.
//
//   if (const graft::rule_info* rule = graft::first_rule<algebra>(expr)) report(rule->name);
#pragma once

#include <graft/match/detail/search.hpp>
#include <graft/match/detail/validate.hpp>
#include <graft/match/options.hpp>

namespace graft {
namespace detail {

template <const auto& Rules>
inline constexpr auto rule_of_action = [] {
  table<int, action_count<Rules>> rules{};
  for (int rule = 0, action = 0; rule < Rules.rule_count; ++rule) {
    while (action < layout_of<Rules>.first_action[rule + 1]) rules.at[action++] = rule;
  }
  return rules;
}();

template <const auto& Rules>
struct name_the_rule {
  GRAFT_INLINE constexpr bool operator()(int action, const auto& /*match*/) {
    winner = rule_infos<Rules>.at + rule_of_action<Rules>.at[action];
    return true;
  }

  const rule_info* winner = nullptr;
};

// In place of a budget that nothing will draw on.
struct no_steps {
  constexpr no_steps(std::size_t /*steps*/) {}
  constexpr operator std::size_t() const { return 0; }
};

template <const auto& Rules, class Ir, class Context>
struct rule_finder {
  GRAFT_INLINE constexpr const rule_info* operator()(const auto& search, subject<Ir>& root) const {
    try_limit tries(steps);
    metered_environment<Ir, Context, try_limit, layout_of<Rules>.has_lists> shared(traits, context,
                                                                                   tries);
    name_the_rule<Rules> on_match;
    search(shared, root, on_match);
    return tries.exhausted ? nullptr : on_match.winner;
  }

  [[no_unique_address]] Ir traits;
  Context* context;
  [[no_unique_address]] std::conditional_t<layout_of<Rules>.has_lists, std::size_t, no_steps> steps;
};

}  // namespace detail

/// The first rule whose pattern matches, whose guards hold and whose folds succeed; or null.
/// A driver may still decline that rule, for its result's sake or an operand's effects.
/// Options: a traits object, `with_context`, and a budget, at which a search of lists gives null.
template <const auto& Rules, class Node, class... Options>
  requires any_rule_set<decltype(Rules)>
GRAFT_INLINE constexpr const rule_info* first_rule(const Node& node, const Options&... options) {
  using settings = detail::settings_for<Node, Options...>;
  using ir = typename settings::traits;
  static_assert(!detail::assumes<Options...>, "graft: `first_rule` takes no assumptions");
  if constexpr (detail::validated<Rules, ir, typename settings::context_type, false>()) {
    static_assert(!detail::layout_of<Rules>.proves,
                  "graft: provable() builds terms, and first_rule builds nothing");
    settings given(options...);
    using context = typename settings::context_type;
    detail::rule_finder<Rules, ir, context> find{given.ir, given.context, given.limits.steps};
    return detail::search_node<Rules, context, const rule_info*>(
        given.ir, detail::borrow(given.ir, node), find);
  }
  return nullptr;
}

}  // namespace graft
