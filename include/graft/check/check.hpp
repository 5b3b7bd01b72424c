// The checks that run at compile time, and the ready observers.
#pragma once

#include <graft/check/assertions.hpp>
#include <graft/check/assumptions.hpp>
#include <graft/check/exhaustive.hpp>
#include <graft/check/termination.hpp>
#include <graft/rewrite/rule_counts.hpp>
#include <graft/rewrite/trace.hpp>
