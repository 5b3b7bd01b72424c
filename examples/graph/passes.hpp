// The two phases that the program offers.
#pragma once

#include <graft/graph/phase.hpp>

#include "graph/world.hpp"

namespace cps {

graft::graph::phase_result add_memory(world& program);
graft::graph::phase_result simplify(world& program);

}  // namespace cps
