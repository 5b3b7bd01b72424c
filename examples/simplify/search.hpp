// The rules behind plain functions, so that each decision tree is compiled once.
#pragma once

#include <graft/match/attempt.hpp>

#include "simplify/passes.hpp"

namespace simplify {

using attempt = graft::attempt<traits, context>;

// `basic_rules`
bool search_basic(attempt& at);
// `deciding_rules`
bool search_deciding(attempt& at);

inline bool search_both(attempt& at) { return search_basic(at) || search_deciding(at); }

// `graft::rewrite<basic_rules>`. Most of the work is this, and it is quicker with the rules in
// view.
pass_result rewrite_basic(term input, const graft::budget& limits, context& facts);

}  // namespace simplify
