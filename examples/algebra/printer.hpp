// Prints a normal form as text that parses to the same normal form.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "algebra/terms.hpp"

namespace algebra {

// Nothing if it is over `limit` bytes: a term that shares its parts can have exponential length.
std::optional<std::string> to_text(const store& terms, term normal, std::size_t limit);

}  // namespace algebra
