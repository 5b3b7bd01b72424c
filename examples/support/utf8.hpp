// The characters of UTF-8 text, so that a message never shows a part of one.
#pragma once

#include <optional>
#include <string_view>

#include <boost/locale/utf.hpp>

namespace support {

struct character {
  std::string_view bytes;
  std::optional<char32_t> code_point;  // nothing for a byte that starts no valid character
};

// The text must not be empty.
inline character first_character(std::string_view text) {
  namespace utf = boost::locale::utf;
  auto end = text.begin();
  const utf::code_point decoded = utf::utf_traits<char>::decode(end, text.end());
  if (decoded == utf::illegal || decoded == utf::incomplete) return {text.substr(0, 1), {}};
  return {{text.begin(), end}, static_cast<char32_t>(decoded)};
}

// False for controls, for blanks other than the space, and for the marks that join or reorder text.
inline bool is_visible(char32_t code_point) {
  struct range {
    char32_t first;
    char32_t last;
  };
  constexpr range hidden[] = {{0x00, 0x1F},     {0x7F, 0xA0},     {0xAD, 0xAD},
                              {0x061C, 0x061C}, {0x2000, 0x200F}, {0x2028, 0x202F},
                              {0x205F, 0x206F}, {0x3000, 0x3000}, {0xFEFF, 0xFEFF}};
  for (const range& codes : hidden) {
    if (codes.first <= code_point && code_point <= codes.last) return false;
  }
  return true;
}

}  // namespace support
