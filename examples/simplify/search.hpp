// The rules behind plain functions, so that each decision tree is compiled once.
#pragma once

#include <graft/match/attempt.hpp>

#include "simplify/context.hpp"

namespace simplify {

using attempt = graft::attempt<traits, context>;

// `basic_rules`
bool search_basic(attempt& at);
// `deciding_rules`
bool search_deciding(attempt& at);

inline bool search_both(attempt& at) { return search_basic(at) || search_deciding(at); }

}  // namespace simplify
