#include "graph/passes.hpp"

#include <graft/graph/memory.hpp>
#include <graft/graph/rule_phase.hpp>

#include "graph/rules.hpp"
#include "graph/traits.hpp"

namespace cps {

graft::graph::phase_result add_memory(world& program) {
  return graft::graph::run_phase(program, graft::graph::memory_phase{});
}

graft::graph::phase_result simplify(world& program) {
  return graft::graph::run_phase(program, graft::graph::rule_phase<algebra>{});
}

}  // namespace cps
