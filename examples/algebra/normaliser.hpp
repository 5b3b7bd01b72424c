// Runs the rules. They are compiled once, in normaliser.cpp.
#pragma once

#include <cstddef>

#include "algebra/terms.hpp"

namespace algebra {

enum class fault { none, overflow, division_by_zero, out_of_steps };

struct normal_form {
  term node;  // of no use after a fault
  fault why;
};

// Expands, collects and differentiates. A store that has met a bad number keeps reporting it.
normal_form normalise(store& terms, term input, std::size_t steps);

}  // namespace algebra
