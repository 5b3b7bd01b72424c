// Edits by words, lines and bracketed groups. Changed bytes seldom get past a check of names and
// types, and these often do.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "support/random.hpp"

namespace fuzz {

// Views into one text.
using pieces = std::vector<std::string_view>;

inline void add_words(std::string_view text, pieces& found) {
  constexpr std::string_view letters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  for (std::size_t start = 0; (start = text.find_first_of(letters, start)) < text.size();) {
    found.push_back(text.substr(start, text.find_first_not_of(letters, start) - start));
    start += found.back().size();
  }
}

inline void add_groups(std::string_view text, pieces& found) {
  std::vector<std::size_t> open;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(' || text[at] == '[' || text[at] == '{') open.push_back(at);
    if ((text[at] == ')' || text[at] == ']' || text[at] == '}') && !open.empty()) {
      found.push_back(text.substr(open.back(), at + 1 - open.back()));
      open.pop_back();
    }
  }
}

inline void add_lines(std::string_view text, pieces& found) {
  for (std::size_t end = 0; (end = text.find('\n')) < text.size(); text.remove_prefix(end + 1)) {
    found.push_back(text.substr(0, end + 1));
  }
}

// Puts one piece of the text in place of another, or else removes one.
inline std::string mutate_pieces(std::string_view text, support::random& random) {
  pieces found;
  const std::size_t choice = random.below(8);
  if (choice < 6) add_words(text, found);
  if (choice >= 4 && choice < 7) add_groups(text, found);
  if (choice == 7) add_lines(text, found);
  std::string changed(text);
  if (found.empty()) return changed;
  const std::string_view old = random.pick(found);
  return changed.replace(static_cast<std::size_t>(old.data() - text.data()), old.size(),
                         random.one_in(8) ? "" : random.pick(found));
}

}  // namespace fuzz
