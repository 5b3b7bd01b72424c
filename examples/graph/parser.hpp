// From text to a well-typed world. docs/graphs.md describes the notation.
#pragma once

#include <optional>
#include <string_view>

#include "graph/syntax.hpp"
#include "graph/world.hpp"

namespace cps {

// Adds the program to an empty world, or gives its first mistake.
std::optional<located_error> parse(std::string_view text, world& into);

}  // namespace cps
