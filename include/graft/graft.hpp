// graft: rewrite rules for your own IR, merged into one decision tree at compile time.
// This header has rules, drivers, binders, statement lists, graphs and the compile-time checks. The
// rest has headers of its own, which docs/install.md lists.
#pragma once

#include <graft/ir/detail/host_macros.hpp>

// Early, so that a compiler has few includes to list before it reports a mistake in a rule.
#include <graft/detail/lower/mistake.hpp>

#include <graft/adapt/variant.hpp>
#include <graft/bind/bind.hpp>
#include <graft/block/block.hpp>
#include <graft/check/check.hpp>
#include <graft/graph/graph.hpp>
#include <graft/ir/arena.hpp>
#include <graft/ir/equal.hpp>
#include <graft/ir/owned.hpp>
#include <graft/ir/print.hpp>
#include <graft/ir/visit.hpp>
#include <graft/ir/walk.hpp>
#include <graft/match/first_rule.hpp>
#include <graft/match/match.hpp>
#include <graft/match/search.hpp>
#include <graft/pattern/rule.hpp>
#include <graft/rewrite/drivers.hpp>
#include <graft/rewrite/facts.hpp>
#include <graft/rewrite/outermost.hpp>
#include <graft/rewrite/rule_counts.hpp>
#include <graft/rewrite/strategies.hpp>
#include <graft/rewrite/trace.hpp>
#include <graft/rewrite/worklist.hpp>
#include <graft/version.hpp>
