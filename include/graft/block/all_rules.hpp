// The simplifier for statement lists, with every ready rule book. block.hpp has only the standard
// books, so that graft.hpp need not compile the others.
#pragma once

#include <graft/block/block.hpp>
#include <graft/block/condition_rules.hpp>
#include <graft/block/cse_rules.hpp>
#include <graft/block/index_rules.hpp>
#include <graft/block/operation_rules.hpp>
