// Writes a world as text that parses again, or as a Graphviz drawing.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "graph/world.hpp"

namespace cps {

// Of the kinds from `kind::add` on.
inline constexpr std::string_view binary_signs[] = {"+", "-", "*", "==", "<"};

enum class naming {
  given,     // the nodes' own names, made unique
  numbered,  // by order of appearance, so that graphs of one shape have one text
};

std::string print(std::span<const node> roots, naming names = naming::given);

// A type, a literal or another small node for a message. It is cut short if it is long.
std::string describe(node shown);

std::string draw(const world& drawn);

}  // namespace cps
