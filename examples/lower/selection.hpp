// Chooses the machine's instructions for one of graft-simplify's expressions.
#pragma once

#include <cstdint>
#include <string>

#include "lower/machine.hpp"
#include "simplify/ir.hpp"

namespace lower {

struct selection {
  program code;
  std::uint64_t cost = 0;  // in cycles
  std::string error;       // empty, unless the term has an operator that the parser never gives
};

selection select_instructions(simplify::term expression);

}  // namespace lower
