// A rule that holds from left to right and from right to left, for equality saturation.
//
//   graft::rules(both_ways<"associate">((x + y) + z, x + (y + z)), ...)
#pragma once

#include <cstddef>
#include <source_location>
#include <string_view>

#include <graft/pattern/rule.hpp>

namespace graft {
namespace detail {

template <text Name>
inline constexpr auto reversed_name = [] {
  constexpr std::string_view suffix = "-reversed";
  char letters[sizeof Name.letters + suffix.size()]{};
  char* next = letters;
  for (const char letter : Name.view()) *next++ = letter;
  for (const char letter : suffix) *next++ = letter;
  return text(letters);
}();

}  // namespace detail

namespace dsl {

/// A set of two rules: `Name`, and `Name-reversed` with the sides exchanged. Its `.when` guards
/// both.
template <text Name, detail::part Left, detail::part Right>
constexpr auto both_ways(const Left& left, const Right& right,
                         std::source_location where = std::source_location::current()) {
  return graft::rules(rule<Name>(left, right, where),
                      rule<detail::reversed_name<Name>>(right, left, where));
}

}  // namespace dsl
}  // namespace graft
