// The pass of --search: equality saturation on a term that rewriting has finished with.
#pragma once

#include "simplify/simplifier.hpp"

namespace simplify {

// A term of fewer nodes as printed, or else the same term. The two are equal where the assumptions
// of `owner`, which has made the term, hold.
term search_for_smaller(term simplified, simplifier& owner);

}  // namespace simplify
