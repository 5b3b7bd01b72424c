// Runs a checked program. Every statement is evaluated, needed or not, and annotations are tested.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "blocks/ir.hpp"
#include "blocks/value.hpp"

namespace blocks {

struct Outcome {
  std::vector<Value> values;
  std::optional<Problem> failure;
};

// There must be one argument of the right type for each parameter. Arrays are copied in.
Outcome run(const Program& program, std::size_t function, const std::vector<Value>& arguments);

}  // namespace blocks
