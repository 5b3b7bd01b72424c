// Every public header is still where it was, and they compile together.
#pragma once

#include <graft/adapt/halide_ops.hpp>
#include <graft/adapt/llvm_ops.hpp>
#include <graft/adapt/variant.hpp>
#include <graft/bind/alpha.hpp>
#include <graft/bind/arena_binders.hpp>
#include <graft/bind/bind.hpp>
#include <graft/bind/lets.hpp>
#include <graft/bind/names.hpp>
#include <graft/bind/scope.hpp>
#include <graft/bind/substitute.hpp>
#include <graft/bind/words.hpp>
#include <graft/block/block.hpp>
#include <graft/block/builder.hpp>
#include <graft/block/dependencies.hpp>
#include <graft/block/memory_rules.hpp>
#include <graft/block/names.hpp>
#include <graft/block/observer.hpp>
#include <graft/block/ops.hpp>
#include <graft/block/properties.hpp>
#include <graft/block/rule_book.hpp>
#include <graft/block/simplify.hpp>
#include <graft/block/standard_rules.hpp>
#include <graft/block/symbols.hpp>
#include <graft/block/traits.hpp>
#include <graft/block/usage.hpp>
#include <graft/check/assertions.hpp>
#include <graft/check/check.hpp>
#include <graft/check/decision_tree.hpp>
#include <graft/check/dot.hpp>
#include <graft/check/exhaustive.hpp>
#include <graft/check/is_constant.hpp>
#include <graft/check/random_test.hpp>
#include <graft/check/reduction_order.hpp>
#include <graft/check/report.hpp>
#include <graft/check/semantics.hpp>
#include <graft/check/smt.hpp>
#include <graft/check/termination.hpp>
#include <graft/check/test_options.hpp>
#include <graft/check/test_term.hpp>
#include <graft/check/tools.hpp>
#include <graft/check/why_not.hpp>
#include <graft/check/z3.hpp>
#include <graft/graft.hpp>
#include <graft/graph/free_variables.hpp>
#include <graft/graph/graph.hpp>
#include <graft/graph/hooks.hpp>
#include <graft/graph/memory.hpp>
#include <graft/graph/phase.hpp>
#include <graft/graph/placement.hpp>
#include <graft/graph/rewriter.hpp>
#include <graft/graph/rule_phase.hpp>
#include <graft/graph/substitute.hpp>
#include <graft/graph/task.hpp>
#include <graft/graph/traits.hpp>
#include <graft/ir/arena.hpp>
#include <graft/ir/arithmetic.hpp>
#include <graft/ir/binders.hpp>
#include <graft/ir/division.hpp>
#include <graft/ir/equal.hpp>
#include <graft/ir/kinds.hpp>
#include <graft/ir/op.hpp>
#include <graft/ir/ops.hpp>
#include <graft/ir/print.hpp>
#include <graft/ir/scalar.hpp>
#include <graft/ir/text.hpp>
#include <graft/ir/traits.hpp>
#include <graft/ir/visit.hpp>
#include <graft/ir/walk.hpp>
#include <graft/match/attempt.hpp>
#include <graft/match/bindings.hpp>
#include <graft/match/first_rule.hpp>
#include <graft/match/match.hpp>
#include <graft/match/options.hpp>
#include <graft/match/search.hpp>
#include <graft/pattern/captures.hpp>
#include <graft/pattern/dsl.hpp>
#include <graft/pattern/expression.hpp>
#include <graft/pattern/op_list.hpp>
#include <graft/pattern/query.hpp>
#include <graft/pattern/rule.hpp>
#include <graft/rewrite/drivers.hpp>
#include <graft/rewrite/facts.hpp>
#include <graft/rewrite/observer.hpp>
#include <graft/rewrite/outermost.hpp>
#include <graft/rewrite/result.hpp>
#include <graft/rewrite/rule_counts.hpp>
#include <graft/rewrite/strategies.hpp>
#include <graft/rewrite/trace.hpp>
#include <graft/rewrite/worklist.hpp>
#include <graft/version.hpp>

// These need another library, so they are only looked for.
#if !__has_include(<graft/adapt/halide.hpp>)
#error "graft/adapt/halide.hpp is missing"
#endif
#if !__has_include(<graft/adapt/halide_type.hpp>)
#error "graft/adapt/halide_type.hpp is missing"
#endif
#if !__has_include(<graft/adapt/llvm.hpp>)
#error "graft/adapt/llvm.hpp is missing"
#endif
#if !__has_include(<graft/check/catch2.hpp>)
#error "graft/check/catch2.hpp is missing"
#endif

static_assert(GRAFT_VERSION_MAJOR == 1 && GRAFT_VERSION >= 10000);
static_assert(graft::halide_ops::broadcast.name == "broadcast" && graft::llvm_ops::udiv.arity == 2);
