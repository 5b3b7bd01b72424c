// The other half of first.cpp. It asks for the opt-in parts after the header was included.
#include "linked.hpp"

#define GRAFT_WITH_TOOLS
#define GRAFT_WITH_Z3
#define GRAFT_WITH_HALIDE_OPS
#define GRAFT_WITH_LLVM_OPS
#define GRAFT_WITH_MLIR_OPS
#define GRAFT_WITH_BLOCK_RULES
#define GRAFT_WITH_EGRAPH
#define GRAFT_WITH_LOWERING
#include <graft/graft.hpp>

// Compiles only if the second include added something.
using graft::why_not;

std::string linked::rewritten_elsewhere() {
  graft::arena<> arena;
  const auto sum = arena.make(graft::ops::add, arena.variable("q"), arena.constant(0));
  return graft::to_string(graft::rewrite<algebra>(sum).node);
}
