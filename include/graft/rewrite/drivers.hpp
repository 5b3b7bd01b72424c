// The drivers: apply one rule at the root, or rewrite to a normal form.
//
//   std::optional<Expr> once = graft::apply<algebra>(expr);
//   Expr simple = graft::rewrite<algebra>(expr).node;
//
// Each takes a rule set or a search function, and then the options of match/options.hpp.
#pragma once

#include <concepts>
#include <optional>
#include <utility>

// First, so that a compiler has few includes to list before it reports a mistake in a rule.
#include <graft/lower/mistake.hpp>

#include <graft/match/search.hpp>
#include <graft/rewrite/detail/descent.hpp>
#include <graft/rewrite/detail/direct.hpp>
#include <graft/rewrite/detail/engine.hpp>

namespace graft {
namespace detail {

template <const auto& Rules, class Ir, class Context, class Observer>
constexpr environment<Ir, Context> environment_for(const settings<Ir, Context, Observer>& given) {
  static_assert(std::same_as<Observer, no_observer> || observes_rules<Observer> ||
                    observes_changes<Observer, shown_term<Ir>>,
                "graft: an observer needs `on_rewrite(rule)` or `on_rewrite(rule, before, after)`");
  return {given.ir, given.context, search_for<Rules, Ir, Context>(), given.limits.proof_steps,
          nullptr};
}

// Whether some rule matches the root; the attempt then holds the match.
template <const auto& Rules, class Ir, class Context>
GRAFT_INLINE constexpr bool probe(attempt<Ir, Context>& at, view_t<Ir> root) {
  at.aim_at(root);
  at.resume = 0;
  if constexpr (any_rule_set<decltype(Rules)>) {
    return search_by_value<Rules, attempt_state<Ir, Context>>(at);
  } else {
    at.kind = kind_index(at.ir, root);
    return Rules(at);
  }
}

// Out of line, so that an attempt that fails pays nothing for the engine.
template <reach Extent, bool Shortcuts, class Ir, class Context, class Observer>
GRAFT_NOINLINE constexpr std::optional<node_t<Ir>> run_engine(attempt<Ir, Context>& at,
                                                              progress& spending,
                                                              Observer* observer, view_t<Ir> root) {
  constexpr bool descends = Shortcuts && can_descend<Ir, Observer>;
  const std::size_t steps_before = spending.steps;
  std::conditional_t<descends, descent<Ir, Context>, engine<Ir, Context, Observer>> runner(
      at, spending, observer, Extent);
  if constexpr (Extent == reach::whole) {
    runner.normalise(root);
  } else {
    runner.reduce(root);
  }
  if (spending.steps == steps_before) return std::nullopt;
  return runner.take_result();
}

template <const auto& Rules, class Ir, class Context, class Observer>
GRAFT_NOINLINE constexpr std::optional<node_t<Ir>> apply_by_engine(
    attempt<Ir, Context>& at, const settings<Ir, Context, Observer>& given) {
  at.complete(environment_for<Rules>(given));
  progress spending(given.limits);
  return run_engine<reach::once, false>(at, spending, given.observer, at.self);
}

template <const auto& Rules, class Ir, class Context, class Observer>
GRAFT_NOINLINE constexpr std::optional<node_t<Ir>> finish_once(
    attempt<Ir, Context>& at, const settings<Ir, Context, Observer>& given) {
  if constexpr (builds_plainly<Ir> && std::same_as<Observer, no_observer>) {
    if (at.rule->plain && given.limits.steps != 0) {
      plain_builder<Ir, Context> builder(at);
      node_t<Ir> made = builder.part(at.result);
      if (!builder.refused()) return made;
    }
  }
  return apply_by_engine<Rules>(at, given);
}

// The rules on one term, as far as `Extent` goes. Nothing if none applied.
template <const auto& Rules, reach Extent, class Ir, class Context, class Observer>
constexpr std::optional<node_t<Ir>> run_rules(const settings<Ir, Context, Observer>& given,
                                              progress& spending, view_t<Ir> root) {
  attempt<Ir, Context> at(environment_for<Rules>(given));
  if constexpr (Extent != reach::whole) {
    if (!probe<Rules>(at, root)) return std::nullopt;
  }
  constexpr bool shortcuts = with_shortcuts && Extent == reach::whole;
  return run_engine<Extent, shortcuts>(at, spending, given.observer, root);
}

template <class Node, class Ir>
constexpr rewrite_result<Node> conclude(const Ir& ir, const Node& input,
                                        std::optional<node_t<Ir>>&& output,
                                        const progress& spending) {
  return {output ? to_sort<Node>(ir, *std::move(output)) : input, spending.reason(), spending.steps,
          spending.last_rules()};
}

template <const auto& Rules, reach Extent, class Node, class Settings>
constexpr rewrite_result<Node> drive(const Settings& given, const Node& root) {
  progress spending(given.limits);
  return conclude(given.ir, root, run_rules<Rules, Extent>(given, spending, borrow(given.ir, root)),
                  spending);
}

template <const auto& Rules, class Ir, class Context, class Observer>
GRAFT_INLINE constexpr std::optional<node_t<Ir>> apply_once(
    const settings<Ir, Context, Observer>& given, view_t<Ir> root) {
  if constexpr (std::same_as<Observer, no_observer> && applies_directly<Rules, Ir>()) {
    std::optional<node_t<Ir>> result;
    direct_attempt<Ir, Context> at(given.ir, given.context, result);
    if (given.limits.steps != 0) search_node<building_directly<Rules>>(at, root);
    return result;
  } else {
    attempt<Ir, Context> at(given.ir, given.context);
    if constexpr (proves_guards<Rules>) at.complete(environment_for<Rules>(given));
    if (!probe<Rules>(at, root)) return std::nullopt;
    // A copy, so that an attempt that fails need not store the settings.
    return finish_once<Rules>(at, settings<Ir, Context, Observer>(given));
  }
}

}  // namespace detail

/// The result of the first rule that applies at the root, as that rule writes it; or nothing.
template <const auto& Rules, class Node, class... Options>
  requires detail::set_or_search<decltype(Rules)>
GRAFT_INLINE constexpr std::optional<Node> apply(const Node& root, const Options&... options) {
  using settings = detail::settings_for<Node, Options...>;
  using ir = typename settings::traits;
  if constexpr (detail::validated<Rules, ir, typename settings::context_type>()) {
    settings given(options...);  // g++ 12 would keep a const one in memory
    if constexpr (std::same_as<Node, node_t<ir>>) {
      return detail::apply_once<Rules>(given, detail::borrow(given.ir, root));
    } else if (auto result = detail::apply_once<Rules>(given, detail::borrow(given.ir, root))) {
      return detail::to_sort<Node>(given.ir, *std::move(result));
    }
  }
  return std::nullopt;
}

/// Rewrites innermost first, left to right, until no rule applies anywhere or the budget is spent.
/// An untouched subterm comes back as the same handle, and a shared one stays shared.
template <const auto& Rules, class Node, class... Options>
  requires detail::set_or_search<decltype(Rules)>
constexpr rewrite_result<Node> rewrite(const Node& root, const Options&... options) {
  using settings = detail::settings_for<Node, Options...>;
  if constexpr (detail::validated<Rules, typename settings::traits,
                                  typename settings::context_type>()) {
    return detail::drive<Rules, detail::reach::whole>(settings(options...), root);
  } else {
    return {root, {}, {}, {}};
  }
}

/// Like `rewrite`, but takes the root's operands as they are: only the root and the nodes that
/// rules make are rewritten. This is the driver for one instruction of an SSA form.
template <const auto& Rules, class Node, class... Options>
  requires detail::set_or_search<decltype(Rules)>
constexpr rewrite_result<Node> rewrite_root(const Node& root, const Options&... options) {
  using settings = detail::settings_for<Node, Options...>;
  if constexpr (detail::validated<Rules, typename settings::traits,
                                  typename settings::context_type>()) {
    return detail::drive<Rules, detail::reach::root>(settings(options...), root);
  } else {
    return {root, {}, {}, {}};
  }
}

}  // namespace graft
