// Equality saturation in one call: the cheapest equal term, or why two terms are equal.
//
//   Expr best = graft::saturate<algebra>(expr, graft::term_size{}).node;
//   if (const auto proof = graft::prove_equal<algebra>(first, second)) show(proof.steps);
#pragma once

#include <type_traits>
#include <utility>

#include <graft/search/egraph.hpp>
#include <graft/search/provably_equal.hpp>

namespace graft {

template <class Node, class Cost>
struct saturation_result : extraction<Node, Cost>, saturation_report {};

/// If the terms were not found equal, `saturated` says that the rules cannot show it.
template <class Node>
struct equality_result : equality_proof<Node>, saturation_report {};

namespace detail::eqsat {

template <class Option>
using is_traits = std::bool_constant<!run_option<Option>>;

template <class Node, class... Options>
using traits_in = option_type<is_traits, typename default_traits<Node>::type, Options...>;

template <class Ir, class... Options>
constexpr bool accepts_options() {
  constexpr bool fit = (0 + ... + int{is_traits<Options>::value}) <= 1 &&
                       (0 + ... + int{is_context<Options>::value}) <= 1 &&
                       (0 + ... + int{std::same_as<Options, saturation_budget>}) <= 1 &&
                       !(std::same_as<Options, budget> || ...);
  static_assert(fit,
                "graft: the options are at most one each of: a traits object, saturation_budget, "
                "with_context(...)");
  if constexpr (fit && lack_in<Ir, true, true>() != lack::nothing)
    static_cast<void>(&error_in_traits<lack_in<Ir, true, true>()>);
  return fit && lack_in<Ir, true, true>() == lack::nothing;
}

}  // namespace detail::eqsat

/// The cheapest term that the rules show to equal this one; itself, if none is cheaper.
/// The cost may be left out. Options: a traits object, `saturation_budget` and `with_context`.
template <const auto& Rules, class Node, class Cost = term_size, class... Options>
  requires any_rule_set<decltype(Rules)>
constexpr auto saturate(const Node& term, const Cost& cost = {}, const Options&... options) {
  using ir = detail::eqsat::traits_in<Node, Options...>;
  if constexpr (detail::eqsat::run_option<Cost> || readable_ir<Cost>) {
    return graft::saturate<Rules>(term, term_size{}, cost, options...);
  } else if constexpr (detail::eqsat::accepts_options<ir, Options...>()) {
    static_assert(cost_function_for<Cost, ir>,
                  "graft: the second argument is the cost: a function of a view and a "
                  "std::span<const Cost> that returns a Cost");
    const ir traits = detail::pick_option<ir>(options...);
    egraph<ir> graph(traits);
    const eclass root = graph.add(term);
    const saturation_report report = graph.template saturate<Rules>(
        detail::pick_option<saturation_budget>(options...),
        detail::pick_option<detail::eqsat::context_in<Options...>>(options...));
    auto best = graph.extract(root, cost);
    return saturation_result<Node, decltype(best.cost)>{
        {detail::to_sort<Node>(traits, std::move(best.node)), std::move(best.cost), best.optimal},
        report};
  }
}

/// Saturates until the two terms meet, and gives the rewrites from the first to the second. It
/// takes the same options.
template <const auto& Rules, class Node, class... Options>
  requires any_rule_set<decltype(Rules)>
constexpr auto prove_equal(const Node& first, const Node& second, const Options&... options) {
  using ir = detail::eqsat::traits_in<Node, Options...>;
  if constexpr (detail::eqsat::accepts_options<ir, Options...>()) {
    egraph<ir> graph(with_explanations{}, detail::pick_option<ir>(options...));
    const until_equal terms{graph.add(first), graph.add(second)};
    const auto limits = detail::pick_option<saturation_budget>(options...);
    const saturation_report report = graph.template saturate<Rules>(
        limits, terms, detail::pick_option<detail::eqsat::context_in<Options...>>(options...));
    return equality_result<node_t<ir>>{graph.explain(terms.first, terms.second, limits.work),
                                       report};
  }
}

}  // namespace graft
