// The usual start of a plugin for GCC, whose headers must come in this order.
#include <cstdio>  // included later, it would remove the macros that GCC makes of its names
#define INCLUDE_STRING
#define INCLUDE_VECTOR
// clang-format off
#include <gcc-plugin.h>
#include <tree.h>
#include <cp/cp-tree.h>
#include <tree-pass.h>
#include <context.h>
#include <function.h>
#include <basic-block.h>
#include <gimple.h>
#include <gimple-iterator.h>
#include <ssa.h>
#include <fold-const.h>
#include <cgraph.h>
#include <cfgloop.h>
#include <rtl.h>
#include <diagnostic.h>

#include "library.hpp"

#include <graft/check/z3.hpp>
// clang-format on
