// Parses one line of infix algebra.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <variant>

#include "algebra/terms.hpp"

namespace algebra {

// Of parentheses and calls. The parser, the order of terms and the printer all recurse.
inline constexpr std::size_t max_nesting = 200;

struct parse_error {
  std::size_t column;  // in bytes, from 1
  std::string cause;
};

// True of a line with only white space or a `#` comment.
bool is_blank(std::string_view line);

std::variant<term, parse_error> parse(store& terms, std::string_view line);

}  // namespace algebra
