// With second.cpp: two source files that include the single header must link. Both take the opt-in
// parts that need no other library, so that a definition that lacks `inline` there is found too.
#define GRAFT_WITH_TOOLS
#define GRAFT_WITH_Z3
#define GRAFT_WITH_HALIDE_OPS
#define GRAFT_WITH_LLVM_OPS
#include <graft/graft.hpp>

#include "linked.hpp"

int main() {
  graft::arena<> arena;
  const auto sum = arena.make(graft::ops::add, arena.variable("p"), arena.constant(0));
  const std::string here = graft::to_string(graft::rewrite<linked::algebra>(sum).node);
  return here == "p" && linked::rewritten_elsewhere() == "q" ? 0 : 1;
}
