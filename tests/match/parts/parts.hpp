// A rule set that is split over two source files.
#pragma once

#include <graft/match/attempt.hpp>

#include "support/class_ir.hpp"

namespace parts {

using attempt = graft::attempt<graft::ir_traits<support::classes::Expr>>;

bool first(attempt& at);
bool second(attempt& at);

inline bool both(attempt& at) { return first(at) || second(at); }

}  // namespace parts
