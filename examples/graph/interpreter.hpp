// Runs a program. A node is evaluated when it is needed, and once for each binding of its free
// variables. Effects happen then, whatever token they are given, so unthreaded programs run too.
//
// Operands go from left to right, but an argument before its callee and an index before its tuple.
// In a tuple, plain values go first, then those that hold memory, then continuations.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graph/world.hpp"

namespace cps {

struct effect {
  primitive operation;
  std::int32_t value;  // that was stored or printed; else 0

  friend auto operator<=>(const effect&, const effect&) = default;
};

struct outcome {
  // What was printed, and last the call of the outside continuation that ended the run.
  std::string output;
  std::vector<effect> effects;
  // Whether each effect, and that last call, was given the newest memory token.
  bool chained = true;
  std::size_t steps = 0;  // jumps, and nodes evaluated
  std::optional<std::string> error;
};

inline constexpr std::size_t default_max_steps = 5'000'000;

// Each number among the entry's parameters takes the next of `inputs`, or 0. Each pointer gets a
// cell that holds 0, and each continuation ends the run.
outcome run(node entry, std::span<const std::int32_t> inputs,
            std::size_t max_steps = default_max_steps);

}  // namespace cps
