// How an arithmetic is given a rule's `graft::numeral` that no `scalar` can hold.
#pragma once

#include <cstddef>
#include <string_view>

namespace graft {

/// An integer beyond 64 bits, or a fraction. Its text has no spaces, separators or leading zeros.
struct wide_number {
  constexpr explicit wide_number(std::string_view written)
      : text(written), negative(written.starts_with('-')) {
    written.remove_prefix(negative ? 1 : 0);
    if (written.starts_with("0x")) {
      base = 16;
      written.remove_prefix(2);
    }
    // Not `find`: with sanitizers on, g++ cannot evaluate that when compiling.
    std::size_t slash = 0;
    while (slash < written.size() && written[slash] != '/') ++slash;
    digits = written.substr(0, slash);
    if (slash < written.size()) denominator = written.substr(slash + 1);
  }

  std::string_view text;  ///< As written.
  bool negative;
  unsigned base = 10;            ///< 10, or 16 for an integer written with `0x`.
  std::string_view digits;       ///< Without the sign and the `0x`.
  std::string_view denominator;  ///< Empty for an integer. A fraction need not be in lowest terms.
};

namespace detail {

// 16 if the letter is no digit.
constexpr unsigned digit_value(char letter) {
  if (letter >= '0' && letter <= '9') return static_cast<unsigned>(letter - '0');
  if (letter >= 'a' && letter <= 'f') return static_cast<unsigned>(letter - 'a') + 10;
  return letter >= 'A' && letter <= 'F' ? static_cast<unsigned>(letter - 'A') + 10 : 16;
}

}  // namespace detail
}  // namespace graft
