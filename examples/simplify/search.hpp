// The rules behind a plain function, so that their decision tree is compiled once.
#pragma once

#include <graft/match/attempt.hpp>

#include "simplify/analysis.hpp"

namespace simplify {

bool search_rules(graft::attempt<traits, value_facts>& attempt);

}  // namespace simplify
