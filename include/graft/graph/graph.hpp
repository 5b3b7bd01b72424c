// Cyclic graphs: the rewriter, the variable rewriter, phases and memory threading.
#pragma once

#include <graft/graph/free_variables.hpp>
#include <graft/graph/hooks.hpp>
#include <graft/graph/memory.hpp>
#include <graft/graph/phase.hpp>
#include <graft/graph/placement.hpp>
#include <graft/graph/rewriter.hpp>
#include <graft/graph/rule_phase.hpp>
#include <graft/graph/substitute.hpp>
#include <graft/graph/task.hpp>
#include <graft/graph/traits.hpp>
