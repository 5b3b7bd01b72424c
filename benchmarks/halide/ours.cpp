#include <graft/adapt/halide.hpp>
#include <graft/rewrite/drivers.hpp>

#include "halide/sides.hpp"

namespace ours {

using namespace graft::dsl;
using namespace graft::placeholders;

#include "graft_rules.hpp"

Halide::Expr apply(const Halide::Expr& root) {
  return graft::apply<rules>(root).value_or(Halide::Expr());
}
Halide::Expr normalise(const Halide::Expr& root) { return graft::rewrite<rules>(root).node; }

}  // namespace ours
