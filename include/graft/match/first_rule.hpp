// Asks which rule of a set matches a node, and builds nothing. The whole decision tree is compiled
// into the caller, so call it in one place.
//
//   if (const graft::rule_info* rule = graft::first_rule<algebra>(expr)) report(rule->name);
#pragma once

#include <graft/match/detail/matcher.hpp>
#include <graft/match/detail/validate.hpp>
#include <graft/match/options.hpp>

namespace graft {
namespace detail {

template <class Ir, class Context>
struct naming_attempt : attempt_state<Ir, Context> {
  using attempt_state<Ir, Context>::attempt_state;

  const rule_info* winner = nullptr;
};

template <const auto& Rules>
struct naming_the_rule {
  static constexpr const auto& rules = Rules;
  template <int Rule, int Variant, class At>
  GRAFT_INLINE static constexpr bool accept(At& at, int /*arm*/) {
    at.winner = &compiled_rules<Rules>.at[Rule].info;
    return true;
  }
};

}  // namespace detail

/// The first rule whose pattern matches, whose guards hold and whose folds succeed; or null.
/// A driver may still decline that rule, for its result's sake or an operand's effects.
/// Options: a traits object, and `with_context`.
template <const auto& Rules, class Node, class... Options>
  requires any_rule_set<decltype(Rules)>
GRAFT_INLINE constexpr const rule_info* first_rule(const Node& node, const Options&... options) {
  using settings = detail::settings_for<Node, Options...>;
  using ir = typename settings::traits;
  if constexpr (detail::validated<Rules, ir, typename settings::context_type, false>()) {
    static_assert(!detail::proves_guards<Rules>,
                  "graft: provable() builds terms, and first_rule builds nothing");
    settings given(options...);
    detail::naming_attempt<ir, typename settings::context_type> at(given.ir, given.context);
    if (detail::search_node<detail::naming_the_rule<Rules>>(at, detail::borrow(given.ir, node)))
      return at.winner;
  }
  return nullptr;
}

}  // namespace graft
