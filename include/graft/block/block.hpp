// Statement lists with nested blocks: dependencies, the simplifier engine, and its standard rule
// books. all_rules.hpp adds the other books.
#pragma once

#include <graft/block/builder.hpp>
#include <graft/block/dependencies.hpp>
#include <graft/block/effects.hpp>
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
