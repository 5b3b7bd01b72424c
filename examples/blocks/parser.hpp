// Reads the notation of docs/blocks.md. It resolves names and fills in the types that are left out.
#pragma once

#include <optional>
#include <string_view>

#include "blocks/ir.hpp"

namespace blocks {

// Fills in an empty program, which `check` should see next. Blocks may nest
// `graft::block::max_nesting` deep.
std::optional<Problem> parse(std::string_view text, Program& program);

}  // namespace blocks
