// A rule set as a phase: each immutable node goes through the rules once it is rebuilt.
//
//   graph::run_phase(world, graph::rule_phase<algebra>{}, graft::observed_by(trace));
//
// The traits also need the layers that the rules use. New nodes go in the world of `site.origin`.
#pragma once

#include <cstddef>
#include <optional>

#include <graft/graph/phase.hpp>
#include <graft/rewrite/drivers.hpp>

GRAFT_BEGIN_COROUTINES
namespace graft::graph {

/// Requests another round if a rule fired. Built-in definitions are left as they are.
template <const auto& Rules>
  requires graft::detail::set_or_search<decltype(Rules)>
struct rule_phase {};

namespace detail {

// To rules and observers a mutable node is a leaf: it may be empty yet, and it closes cycles.
template <class Ir>
struct acyclic_view : Ir {
  static constexpr bool exact_arities = false;

  std::size_t arity(node_t<Ir> own) const { return Ir::is_mutable(own) ? 0 : Ir::arity(own); }
};

template <const auto& Rules, class Settings>
struct rule_hooks {
  using node = node_t<typename Settings::traits>;

  template <class Self>
  task<node> operator()(on_any_immutable /*tag*/, Self& self, node old) {
    const node rebuilt = co_await self.rewrite_default(old);
    co_return self.bootstrapping() ? rebuilt : apply(self, old, rebuilt);
  }

  // `rewrite_root`, on a budget that the whole run shares.
  template <class Self>
  node apply(Self& self, node old, node rebuilt) {
    if (given.ir.is_mutable(rebuilt)) return rebuilt;
    spending.earn_for_node();
    auto result =
        graft::detail::run_rules<Rules, graft::detail::reach::root>(given, spending, news, rebuilt);
    if (!result.has_node()) return rebuilt;
    self.request_round();
    return named_after(self.traits(), self.target(), old, result.take());
  }

  const Settings& given;
  graft::detail::progress& spending;
  typename graft::detail::run_state<Settings>::engine_type::announcer_type& news;
};

template <const auto& Rules>
struct phase_runner<rule_phase<Rules>> {
  template <class World, class Ir, class Context, class Observer>
  static bool run(rule_phase<Rules> /*phase*/, World& world,
                  phase_run<graft::detail::settings<Ir, Context, Observer>>& run) {
    if constexpr (graft::detail::validated<Rules, acyclic_view<Ir>>()) {
      using settings = graft::detail::settings<acyclic_view<Ir>, Context, Observer>;
      const settings given(acyclic_view<Ir>{run.given.ir}, run.given.limits,
                           graft::detail::context_option<Context>{run.given.context},
                           graft::detail::observer_option<Observer>{run.given.observer});
      graft::detail::announcer<acyclic_view<Ir>, Context, Observer> news(
          given, graft::detail::needs_of<Rules>.sees_spare_nodes);
      const bool again =
          phase_runner<rule_hooks<Rules, settings>>::run({given, run.spending, news}, world, run);
      news.finish();
      return again;
    } else {
      return false;
    }
  }
};

}  // namespace detail
}  // namespace graft::graph
GRAFT_END_COROUTINES
