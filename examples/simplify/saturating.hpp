// The pass of --search: equality saturation on a term that rewriting has finished with.
#pragma once

#include "simplify/context.hpp"

namespace simplify {

// An equal term of fewer nodes as printed, or else the same term.
term search_for_smaller(term simplified, context& facts);

}  // namespace simplify
