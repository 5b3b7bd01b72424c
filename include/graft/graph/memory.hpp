// Memory threading: gives every continuation a memory parameter, and links the effects along each
// path into one chain. Each happens as often as before, and in the same order.
//
//   if (auto result = graph::run_phase(world, graph::memory_phase{}); result.error) report(...);
#pragma once

#include <utility>
#include <vector>

#include <graft/graph/detail/threader.hpp>
#include <graft/graph/phase.hpp>

namespace graft::graph {

/// Hooks by kind see the nodes as they are threaded. Their `self` has `rewrite`, `rewrite_default`,
/// `target`, `traits`, `request_round`, `current_memory` and `preserving`.
template <class Hooks = hooks<>>
struct memory_phase {
  Hooks own{};
};
template <class Hooks>
memory_phase(Hooks) -> memory_phase<Hooks>;

template <class Hooks>
struct detail::phase_runner<memory_phase<Hooks>> {
  template <class World, class Run>
  static bool run(memory_phase<Hooks> phase, World& world, Run& run) {
    using traits = typename Run::traits;
    static_assert(memory_graph_ir<traits>,
                  "graft: memory threading needs the memory layer, `memory_graph_ir`");
    static_assert(!hooks_into<Hooks, on_entry, threader<traits, Hooks>>,
                  "graft: memory threading has its own entry point: hook into kinds instead");
    if (!analyse(phase.own, std::as_const(world), run)) return false;
    const traits& ir = run.given.ir;
    std::vector<node_t<traits>> roots;
    for (const node_t<traits> root : ir.roots(world)) roots.push_back(root);
    survey<traits> surveyed(ir, roots);
    run.error = check_scopes(ir, surveyed);
    if (run.error) return false;
    schedule plan;
    make_schedule(ir, surveyed, plan);
    if (plan.refused != none) {
      run.error = fault_of(ir, surveyed.graph[surveyed.functions[plan.refused]],
                           "captures an effect that would be repeated, or moved past another");
      return false;
    }
    surveyed.graph.forget_edges();  // the walk needs their room
    World target = make_world(ir, world);
    rewriter<traits> verbatim(target, {}, ir);
    const bool bootstrapped = copy_builtins(verbatim, world);
    threader<traits, Hooks> self(verbatim, phase.own, surveyed, plan, run.error);
    replace_world(self, bootstrapped, world, run);
    return verbatim.round_requested();
  }
};

}  // namespace graft::graph
