// Runs a rule set on one term, as far as a driver wants it to go.
#pragma once

#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>

#include <graft/rewrite/detail/traversal.hpp>

namespace graft::detail {

// What all the passes of one driver share.
template <class Settings>
struct run_state {
  using traits = typename Settings::traits;
  using context_type = typename Settings::context_type;
  using engine_type = engine<traits, context_type, typename Settings::observer_type>;

  // `sees_spare_nodes` is as in `rule_needs`.
  GRAFT_INLINE constexpr run_state(const Settings& options, bool sees_spare_nodes)
      : given(options), spending(options.limits), news(options, sees_spare_nodes) {}

  const Settings& given;
  progress spending;
  typename engine_type::announcer_type news;
};

// An engine, or a traversal, that is ready for the rules.
template <const auto& Rules, class Engine, class Base = Engine>
struct engine_for : Engine {
  GRAFT_INLINE constexpr engine_for(const typename Base::traits& given,
                                    typename Base::context_type* shared, progress& budget,
                                    typename Base::announcer_type& observer)
      : Engine(given, shared, budget, observer, code_of<Rules, Base>,
               !std::is_same_v<Engine, Base>) {
    if constexpr (needs_of<Rules>.nests) this->prove = &detail::prove<Base>;
    if constexpr (needs_of<Rules>.lists) {
      this->charge = [](environment<typename Base::traits, typename Base::context_type>& self,
                        std::size_t tries) {
        return static_cast<Base&>(self).spending.add_tries(tries);
      };
    }
    if constexpr (!std::is_same_v<Engine, Base> && known_nests<Rules>.count != 0) {
      this->visit_inner_input = &detail::visit_inner_input<Base>;
      this->visit_inner_made = &detail::visit_inner_made<Base>;
    }
    if constexpr (!std::is_same_v<Engine, Base>) {
      this->visitors = std::is_constant_evaluated() ? visitors_of<Rules, Base, false>.at
                                                    : visitors_of<Rules, Base, true>.at;
    }
  }
};

// The budget of an `apply` whose rules run no others.
struct single_step {
  GRAFT_INLINE constexpr explicit single_step(const budget& /*limits*/) {}
  GRAFT_INLINE static constexpr bool spend(const rule_info& /*rule*/, std::size_t /*growth*/) {
    return true;
  }
  GRAFT_INLINE static constexpr void refund(std::size_t /*growth*/) {}
};

// The handler of a search that builds the first result as it is written. `Shared` is an engine if
// some result or guard runs the rules. `Computes` is as in `rule_needs`. A search with only one
// call of its handler can afford to have the builder in line.
template <class Shared, class Spending, class Announcer, class Ir, bool Computes, bool CalledOnce,
          bool General>
struct first_result {
  template <class Action, class Context>
  GRAFT_INLINE constexpr bool operator()(const Action& result,
                                         match_state<Ir, Context>& match) const {
    if constexpr (is_fixed<Action> || CalledOnce) {
      return build(result, match);
    } else {
      return build_apart(result, match);
    }
  }
  template <class Context>
  GRAFT_NOINLINE constexpr bool build_apart(const action<Ir, Context>& result,
                                            match_state<Ir, Context>& match) const {
    return build(result, match);
  }

  template <class Action, class Context>
  GRAFT_INLINE constexpr bool build(const Action& result, match_state<Ir, Context>& match) const {
    const action<Ir, Context>& row = result;
    if (!keeps_effects(result, match)) return false;
    if constexpr (requires(Shared& run) { run.spending; }) {
      if (result.shape.rewrites)
        return out = fire_once(static_cast<Shared&>(*match.shared), row, match, root),
               out.how != status::declined;
    }
    if (!spending.spend(*result.rule, result.shape.growth)) return true;
    if ((Computes || General) && result.shape.checks_root) match.root = &root;
    news.begin(row, match, root);
    transaction<Ir> built(match.ir(), result.shape.trial);
    if (run_steps(plain_target<Ir, false, General>{&match.ir()}, result, match, out) ==
            flow::declined ||
        is_refused(match.ir())) {
      spending.refund(result.shape.growth);
      news.withdraw();
      return false;
    }
    built.kept = true;
    news.stands(row);
    return true;
  }

  // Drops a finished result if the traits say that it cannot stand for the root.
  GRAFT_INLINE constexpr bool is_refused([[maybe_unused]] const Ir& ir) const {
    if constexpr (judges_results<Ir>) {
      if (!ir.can_replace(root.origin, borrow(ir, node_in<Ir>(out.held)))) return out = {}, true;
    }
    return false;
  }

  [[no_unique_address]] Spending spending;
  [[no_unique_address]] Announcer news;
  const subject<Ir>& root;
  outcome<Ir>& out;
};

// A reference, unless there is nothing to refer to.
template <class T>
using held_by = std::conditional_t<std::is_empty_v<T>, T, T&>;

// Applies one rule, once a search is under way.
template <const auto& Rules, class Ir, class Context, class Observer, class Spending>
struct first_application {
  using news_type = announcer<Ir, Context, Observer>;

  template <class Search>
  GRAFT_INLINE constexpr outcome<Ir> operator()(const Search& search, subject<Ir>& root) const {
    if constexpr (needs_of<Rules>.nests) {
      held_by<news_type> listener = news;
      engine_for<Rules, engine<Ir, Context, Observer>> run(traits, context, spending, listener);
      return in<engine<Ir, Context, Observer>>(run, search, root);
    } else {
      metered_environment<Ir, Context, Spending, needs_of<Rules>.lists> shared(traits, context,
                                                                               spending);
      return in<environment<Ir, Context>>(shared, search, root);
    }
  }

  template <class Shared, class Search>
  GRAFT_INLINE constexpr outcome<Ir> in(environment<Ir, Context>& shared,
                                        [[maybe_unused]] const Search& search,
                                        subject<Ir>& root) const {
    using handler = first_result<Shared, held_by<Spending>, held_by<news_type>, Ir,
                                 needs_of<Rules>.computes, requires {
                                   requires Search::calls_handler_once;
                                 }, has_general_steps<Rules, Ir>>;
    start_assuming(shared, assumed);
    if constexpr (assuming_ir<Ir>) shared.scopes.drop_names_bound_in(root.origin);
    outcome<Ir> out{};
    if constexpr (any_rule_set<decltype(Rules)>) {
      by_action<Rules, Ir, Context, handler> on_match{{spending, news, root, out}};
      search(shared, root, on_match);
    } else {
      handler on_match{spending, news, root, out};
      search_function<Rules>(shared, root, on_match);
    }
    return out;
  }

  [[no_unique_address]] Ir traits;
  Context* context;
  [[no_unique_address]] held_by<Spending> spending;
  [[no_unique_address]] held_by<news_type> news;
  [[no_unique_address]] caller_assumes<Ir> assumed;
};

inline constexpr std::size_t unknown_entry = ~std::size_t{0};

// `Entry` is the node's in the IR's table, if the caller knows it.
template <const auto& Rules, std::size_t Entry = unknown_entry, class Ir, class Context,
          class Observer, class Spending>
GRAFT_INLINE constexpr outcome<Ir> apply_first(const settings<Ir, Context, Observer>& given,
                                               Spending& spending,
                                               announcer<Ir, Context, Observer>& news,
                                               const view_t<Ir>& node) {
  first_application<Rules, Ir, Context, Observer, Spending> apply{given.ir, given.context, spending,
                                                                  news, given.assumed};
  if constexpr (!any_rule_set<decltype(Rules)>) {
    subject<Ir> root =
        existing_root<Ir>(node, Entry == unknown_entry ? operator_index(given.ir, node) : Entry);
    return apply(nullptr, root);
  } else if constexpr (Entry == unknown_entry) {
    return search_node<Rules, Context, outcome<Ir>>(given.ir, node, apply);
  } else {
    subject<Ir> root = existing_root<Ir>(node, Entry);
    return apply(search_of_root<Rules, code_for_kind<Rules, Ir, Entry>>{}, root);
  }
}

// The outcome has a node if a rule has applied.
template <const auto& Rules, reach Extent, class Ir, class Context, class Observer>
GRAFT_INLINE constexpr outcome<Ir> run_rules(const settings<Ir, Context, Observer>& given,
                                             progress& spending,
                                             announcer<Ir, Context, Observer>& news,
                                             const view_t<Ir>& root) {
  using base = engine<Ir, Context, Observer>;
  if constexpr (Extent == reach::whole) {
    using walker =
        std::conditional_t<known_nests<Rules>.count == 0, traversal<Ir, Context, Observer>,
                           nest_traversal<Ir, Context, Observer>>;
    engine_for<Rules, walker, base> whole(given.ir, given.context, spending, news);
    base& run = whole;
    start_assuming(run, given.assumed);
    spending.count_visits(1);
    return run.finish(detail::visit(run, root));
  } else if constexpr (Extent == reach::root) {
    engine_for<Rules, base> own(given.ir, given.context, spending, news);
    base& run = own;
    start_assuming(run, given.assumed);
    return run.finish(reduce_existing(run, root));
  } else {
    return apply_first<Rules>(given, spending, news, root);
  }
}

template <const auto& Rules, reach Extent, class Settings, class Ir = typename Settings::traits>
GRAFT_INLINE constexpr std::optional<node_t<Ir>> run_rules(run_state<Settings>& state,
                                                           const view_t<Ir>& root) {
  [[maybe_unused]] const std::size_t steps = moves_nodes<Ir> ? state.spending.steps() : 0;
  outcome<Ir> out = run_rules<Rules, Extent>(state.given, state.spending, state.news, root);
  if constexpr (moves_nodes<Ir>) {
    // An owned tree changes in place.
    state.given.ir.editor->replace(root, out.has_node() ? out.take() : root, true);
    return state.spending.steps() != steps ? std::optional(root) : std::nullopt;
  } else {
    if (!out.has_node()) return std::nullopt;
    return out.take();
  }
}

}  // namespace graft::detail
