// Compiled by compile_costs.py, to measure what a generated rule set costs to build.
#include <graft/ir/arena.hpp>
#include <graft/rewrite/drivers.hpp>

#include "generated_rules.hpp"

graft::term<> simplify(graft::term<> term) { return graft::rewrite<generated::rules>(term).node; }
