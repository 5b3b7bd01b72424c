// An e-graph over your own IR: many equal terms at once, grown by the same rules that rewrite them.
//
//   graft::egraph<Expr> graph;
//   const graft::eclass root = graph.add(expr);
//   graph.saturate<algebra>();
//   Expr best = graph.extract(root, graft::term_size{}).node;
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

// First, so that a compiler has few includes to list before it reports a mistake in a rule.
#include <graft/detail/lower/mistake.hpp>

#include <graft/match/options.hpp>
#include <graft/search/both_ways.hpp>
#include <graft/search/detail/draw.hpp>
#include <graft/search/detail/explain.hpp>
#include <graft/search/detail/extract_shared.hpp>
#include <graft/search/detail/saturation.hpp>
#include <graft/search/detail/validate_choices.hpp>

namespace graft {

/// A term in an e-graph, and through it the class of all that equal it. It stays valid across
/// merges. To ask whether two are equal, compare what `find` gives for them.
enum class eclass : std::uint32_t {};

/// Has an e-graph note the reason for each merge, which takes more nodes.
struct with_explanations {};

/// The option that ends `egraph::saturate` once two terms are equal.
struct until_equal {
  eclass first;
  eclass second;
};

namespace detail::eqsat {

template <class Option>
concept run_option = std::same_as<Option, saturation_budget> || is_context<Option>::value;

template <class... Options>
using context_in = option_type<is_context, context_option<no_context>, Options...>;

template <class T>
concept has_ir_traits = requires { typename ir_traits<T>::kinds; };

template <class T>
using traits_or_default = std::conditional_t<has_ir_traits<T>, ir_traits<T>, T>;

template <class Ir>
concept egraph_ir = buildable_ir<Ir> && (pure_ir<Ir> || effectful_ir<Ir>);

inline constexpr rule_info merged_by_user{"merge", "", 0};

}  // namespace detail::eqsat

/// It holds the terms that it is given, so their arena or module must outlive it. One thread uses
/// it at a time. Each query first repairs what `merge` has left to do, so make merges in batches.
/// The argument is a traits type, or a node type that has `ir_traits`.
template <class IrOrNode>
  requires detail::eqsat::egraph_ir<detail::eqsat::traits_or_default<IrOrNode>>
class egraph {
  using Ir = detail::eqsat::traits_or_default<IrOrNode>;
  using traits = detail::eqsat::term_traits<Ir>;
  using id = detail::eqsat::id;

 public:
  constexpr explicit egraph(const Ir& ir = {}) : graph_(traits(ir), false) {}
  constexpr explicit egraph(with_explanations /*wanted*/, const Ir& ir = {})
      : graph_(traits(ir), true) {}

  constexpr eclass add(const node_t<Ir>& term) {
    return eclass{graph_.add_input(detail::own(graph_.ir(), detail::borrow(graph_.ir(), term)))};
  }

  /// States that two terms are equal. False, and nothing is merged, if their types differ or one
  /// has effects. An explanation calls this step "merge".
  constexpr bool merge(eclass first, eclass second) {
    const auto& one = graph_.head_of(node_of(first));
    const auto& other = graph_.head_of(node_of(second));
    if (one.pinned || other.pinned || !(one.type == other.type)) return false;
    graph_.merge(node_of(first), node_of(second), {&detail::eqsat::merged_by_user});
    return true;
  }

  /// The same value for all terms of a class, until the next merge.
  constexpr eclass find(eclass term) { return eclass{repaired().find(node_of(term))}; }

  constexpr std::size_t class_count() { return repaired().class_count(); }
  constexpr std::size_t node_count() { return repaired().live_count(); }

  /// Options: `saturation_budget`, `with_context` and `until_equal`.
  template <const auto& Rules, class... Options>
    requires any_rule_set<decltype(Rules)> &&
             ((detail::eqsat::run_option<Options> || std::same_as<Options, until_equal>) && ...)
  constexpr saturation_report saturate(const Options&... options) {
    if constexpr (detail::eqsat::can_saturate<Rules, traits>()) {
      using given = detail::eqsat::context_in<Options...>;
      using context = boost::mp11::mp_front<given>;
      using seen_by_rules =
          detail::eqsat::rule_traits<traits, detail::eqsat::facts_for<Rules, traits>>;
      if constexpr (detail::validated_functions<Rules, seen_by_rules, context, true>()) {
        detail::eqsat::goal wanted;
        if constexpr ((std::same_as<Options, until_equal> || ...)) {
          const auto pair = detail::pick_option<until_equal>(options...);
          wanted = {node_of(pair.first), node_of(pair.second)};
        }
        return detail::eqsat::saturation<Rules, traits, context>(
                   graph_, detail::pick_option<saturation_budget>(options...),
                   detail::pick_option<given>(options...).context, wanted)
            .run();
      }
    }
    return {};
  }

  /// The cheapest term of the class. If none is cheaper than the one that was added, that one.
  template <cost_function_for<Ir> Cost = term_size>
  constexpr auto extract(eclass term, const Cost& cost = {}) {
    return detail::eqsat::extract(repaired(), node_of(term), cost);
  }

  /// What the analysis knows of the class, from all of its terms. It reads the whole e-graph.
  template <eclass_analysis Analysis>
    requires analysis_for<Analysis, Ir>
  constexpr typename Analysis::fact fact_of(eclass term, const Analysis& analysis) {
    detail::eqsat::class_facts<Analysis, traits> known(analysis);
    known.update(repaired());
    return known.of(graph_.find(node_of(term)));
  }

  /// The rewrites from one term to the other. The e-graph must be made `with_explanations`.
  constexpr equality_proof<node_t<Ir>> explain(eclass from, eclass to,
                                               std::size_t work = saturation_budget{}.work) {
    if (!graph_.explains())
      detail::refuse_argument("graft: `explain` needs an e-graph that is made with_explanations");
    return detail::eqsat::explain(repaired(), node_of(from), node_of(to), work);
  }

  std::string to_dot() { return detail::eqsat::draw(repaired()); }

 private:
  constexpr id node_of(eclass term) const {
    if (static_cast<id>(term) >= graph_.size())
      detail::refuse_argument("graft: the eclass is not one of this e-graph");
    return static_cast<id>(term);
  }
  constexpr detail::eqsat::term_egraph<traits>& repaired() {
    graph_.repair();
    return graph_;
  }

  detail::eqsat::term_egraph<traits> graph_;
};

template <readable_ir Ir>
egraph(const Ir&) -> egraph<Ir>;
template <readable_ir Ir>
egraph(with_explanations, const Ir&) -> egraph<Ir>;

}  // namespace graft
