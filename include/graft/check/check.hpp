// Everything for testing and debugging rules that needs only the standard library and Boost.
// check/z3.hpp and check/catch2.hpp are opt-in.
#pragma once

#include <graft/check/assertions.hpp>
#include <graft/check/decision_tree.hpp>
#include <graft/check/dot.hpp>
#include <graft/check/exhaustive.hpp>
#include <graft/check/random_test.hpp>
#include <graft/check/smt.hpp>
#include <graft/check/termination.hpp>
#include <graft/check/why_not.hpp>
#include <graft/rewrite/rule_counts.hpp>
#include <graft/rewrite/trace.hpp>
