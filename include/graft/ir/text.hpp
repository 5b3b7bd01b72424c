// Strings as template arguments: the names of operators, captures and rules.
#pragma once

#include <cstddef>
#include <string_view>

namespace graft {

/// A string literal held by value. Compilers print it in their messages.
template <std::size_t Size>
struct text {
  char letters[Size];

  constexpr text(const char (&literal)[Size]) : text(std::string_view(literal, Size - 1), 0) {}
  constexpr text(std::string_view source, int /*unterminated*/) : letters{} {
    for (std::size_t i = 0; i + 1 < Size; ++i) letters[i] = source[i];
    letters[Size - 1] = 0;  // left implicit, it makes clang print some lengths as numbers
  }
  constexpr std::string_view view() const { return {letters, Size - 1}; }
};

namespace detail {

// Turns a computed string back into a template argument.
template <std::size_t Length>
constexpr text<Length + 1> text_of(std::string_view source) {
  return {source, 0};
}

}  // namespace detail
}  // namespace graft
