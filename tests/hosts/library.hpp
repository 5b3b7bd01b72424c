// Every header that needs only the standard library and Boost, and a use of them. Each file of this
// folder includes it after the headers of some host program; .ci/checks.py compiles them.
#pragma once

#include <graft/graft.hpp>

#include <graft/adapt/halide_ops.hpp>
#include <graft/adapt/llvm_dsl.hpp>
#include <graft/adapt/mlir_ops.hpp>
#include <graft/check/tools.hpp>
#include <graft/search/every_match.hpp>
#include <graft/search/lowering.hpp>
#include <graft/search/saturate.hpp>

namespace hosted {

using namespace graft::dsl;
using namespace graft::placeholders;

// A sum of sets, as -fms-extensions, the default on Windows, can make a set pass for a pattern.
inline constexpr auto algebra = graft::rules(rule<"min-self">(min(x, x), x)) +
                                graft::rules(rule<"gather">((x + c0) + c1, x + fold(c0 + c1)));

static_assert(graft::rewrites_to<algebra, (min(a, a) + 1) + 2, a + 3>);

}  // namespace hosted
