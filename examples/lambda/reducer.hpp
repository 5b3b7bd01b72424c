// Normal-order reduction.
#pragma once

#include <cstddef>

#include "lambda/term.hpp"

namespace lambda {

// Null if `steps` reductions do not reach it. Renamed binders are added to `names`.
term normal_form(const term& root, symbols& names, std::size_t steps);

}  // namespace lambda
