// Gives the result of every rule that applies at a root, for a search of your own.
//
//   graft::for_each_match<algebra>(expr, [&](const graft::rule_info& rule, Expr result) {
//     if (size(result) < size(best)) best = result;
//   });
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

// First, so that a compiler has few includes to list before it reports a mistake in a rule.
#include <graft/detail/lower/mistake.hpp>

#include <graft/rewrite/drivers.hpp>
#include <graft/search/detail/validate_choices.hpp>

namespace graft {

struct match_summary {
  std::size_t results;  ///< how many the visitor was given
  stop_reason reason;   ///< `budget` if there may be more, which the visitor did not decline
};

namespace detail {

// Builds each result as `apply` builds the first, and goes on while `visit` gives true.
template <const auto& Rules, class Ir, class Context, class Visit>
struct every_application {
  using news_type = announcer<Ir, Context, no_observer>;

  template <class Search>
  constexpr bool operator()(const Search& search, subject<Ir>& root) const {
    news_type news(given, true);
    if constexpr (needs_of<Rules>.nests) {
      using shared = engine<Ir, Context, no_observer>;
      engine_for<Rules, shared> run(given.ir, given.context, spending, news);
      return in<shared>(run, news, search, root);
    } else {
      metered_environment<Ir, Context, progress, needs_of<Rules>.lists> run(given.ir, given.context,
                                                                            spending);
      return in<environment<Ir, Context>>(run, news, search, root);
    }
  }

  template <class Shared, class Search>
  constexpr bool in(environment<Ir, Context>& shared, news_type& news,
                    [[maybe_unused]] const Search& search, subject<Ir>& root) const {
    start_assuming(shared, given.assumed);
    if constexpr (assuming_ir<Ir>) shared.scopes.drop_names_bound_in(root.origin);
    auto on_match = [&](const action<Ir, Context>& result, match_state<Ir, Context>& match) {
      outcome<Ir> out{};
      const first_result<Shared, progress&, news_type&, Ir, needs_of<Rules>.computes, true,
                         has_general_steps<Rules, Ir>>
          build{spending, news, root, out};
      if (!build(result, match)) return false;
      // Without a node, the budget is spent.
      return !out.has_node() || !visit(*result.rule, out.take());
    };
    if constexpr (any_rule_set<decltype(Rules)>) {
      by_action<Rules, Ir, Context, decltype(on_match)> handler{on_match};
      return search(shared, root, handler);
    } else {
      return search_function<Rules>(shared, root, on_match);
    }
  }

  const settings<Ir, Context, no_observer>& given;
  progress& spending;
  const Visit& visit;
};

template <const auto& Rules, class Node, class Ir, class Context, class Visitor>
constexpr match_summary visit_matches(const settings<Ir, Context, no_observer>& given,
                                      const Node& root, Visitor& visitor) {
  std::size_t results = 0;
  const auto visit = [&](const rule_info& rule, node_t<Ir>&& made) -> bool {
    ++results;
    if constexpr (std::is_void_v<std::invoke_result_t<Visitor&, const rule_info&, Node>>) {
      return visitor(rule, to_sort<Node>(given.ir, std::move(made))), true;
    } else {
      return visitor(rule, to_sort<Node>(given.ir, std::move(made)));
    }
  };
  progress spending(given.limits);
  const every_application<Rules, Ir, Context, decltype(visit)> apply{given, spending, visit};
  const view_t<Ir> node = borrow(given.ir, root);
  if constexpr (any_rule_set<decltype(Rules)>) {
    search_node<Rules, Context, bool>(given.ir, node, apply);
  } else {
    subject<Ir> whole = existing_root<Ir>(node, operator_index(given.ir, node));
    apply(nullptr, whole);
  }
  return {results, spending.reason()};
}

}  // namespace detail

/// Calls `visitor(rule, result)` for each way in which a rule applies at the root, in the order
/// that `apply` tries them. The visitor may return false to end the search. It takes a rule set or
/// a search function, and the options of `apply` but for an observer.
template <const auto& Rules, class Node, std::invocable<const rule_info&, Node> Visitor,
          class... Options>
  requires detail::set_or_search<decltype(Rules)>
constexpr match_summary for_each_match(const Node& root, Visitor&& visitor,
                                       const Options&... options) {
  using settings = detail::settings_for<Node, Options...>;
  using ir = typename settings::traits;
  static_assert(!detail::observed<Options...>,
                "graft: for_each_match takes no observer: its visitor is told of each rule");
  static_assert(!owned_ir<ir>,
                "graft: for_each_match shares captures among results, which an owned tree cannot");
  if constexpr (!owned_ir<ir> && !detail::observed<Options...>) {
    if constexpr (detail::validated_as_choices<Rules, ir, true>()) {
      if constexpr (detail::validated_functions<Rules, ir, typename settings::context_type, true>())
        return detail::visit_matches<Rules>(settings(options...), root, visitor);
    }
  }
  return {};
}

}  // namespace graft
