// The type checker. Each function says what is wrong, or gives nothing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/world.hpp"

namespace cps {

using problem = std::optional<std::string>;

// One node, taking its operands' types on trust.
problem node_problem(world& in, node checked);
// Whether `whole[index]` makes sense for an index that is not a literal position.
problem selection_problem(world& in, node whole, node index);
// Whether a root uses a parameter outside its function.
problem scope_problem(node root);
// All of the above for all that the roots reach, and whether it lies in this world.
problem world_problem(world& in);

// What the roots reach through operands, types and binders, breadth first.
std::vector<node> reachable(const world& in);

}  // namespace cps
