// Checks scopes, types and consumption, of a parsed program or of one that rules have changed.
#pragma once

#include <optional>

#include "blocks/ir.hpp"

namespace blocks {

// The first problem, if there is one.
std::optional<Problem> check(const Program& program);

}  // namespace blocks
