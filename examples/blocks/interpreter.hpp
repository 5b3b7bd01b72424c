// Runs a checked program. Every statement is evaluated, needed or not, and annotations are tested.
#pragma once

#include <cstddef>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "blocks/ir.hpp"
#include "blocks/value.hpp"

namespace blocks {

// Some seconds of work.
inline constexpr std::size_t default_run_steps = 20'000'000;

// Blocks and calls together. The interpreter recurses on both.
inline constexpr std::size_t max_run_depth = 4 * graft::block::max_nesting;

struct RunOptions {
  // A step is a statement, a block, or some elements of an array that is made or printed.
  std::size_t max_steps = default_run_steps;
  std::FILE* output = nullptr;  // gets what is printed, in place of the outcome
};

struct Outcome {
  std::vector<Value> values;
  std::optional<Problem> failure;
  std::string printed{};
  std::size_t steps = 0;
  bool out_of_steps = false;  // that is the failure
};

// There must be one argument of the right type for each parameter. Arrays are copied in.
Outcome run(const Program& program, std::size_t function, const std::vector<Value>& arguments,
            const RunOptions& options = {});

}  // namespace blocks
