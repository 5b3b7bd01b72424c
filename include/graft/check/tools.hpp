// All the checks that need only the standard library and Boost, with the tools for test programs.
// Those are slow to compile, so graft.hpp leaves them out. z3.hpp and catch2.hpp need more.
#pragma once

#include <graft/check/check.hpp>
#include <graft/check/decision_tree.hpp>
#include <graft/check/dot.hpp>
#include <graft/check/random_test.hpp>
#include <graft/check/smt.hpp>
#include <graft/check/traits.hpp>
#include <graft/check/why_not.hpp>
