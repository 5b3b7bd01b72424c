// Splits a program into words, numbers and signs. `//` starts a comment.
#pragma once

#include <cstddef>
#include <string_view>

#include "blocks/ir.hpp"
#include "support/utf8.hpp"

namespace blocks {

struct Token {
  enum Class { word, number, sign, end };
  Class what = end;
  std::string_view text{};
  Location where{};
};

class Lexer {
 public:
  explicit Lexer(std::string_view text) : rest_(text) {}

  // A character that belongs to no token is a sign that the parser will not expect.
  Token next() {
    skip_blanks();
    if (rest_.empty()) return {Token::end, {}, where_};
    std::size_t length = 0;
    while (length < rest_.size() && is_word_letter(rest_[length])) ++length;
    if (length != 0) return take(is_digit(rest_[0]) ? Token::number : Token::word, length);
    static constexpr std::string_view pairs[] = {"<=", ">=", "==", "!=", "&&", "||"};
    for (const std::string_view pair : pairs) {
      if (rest_.starts_with(pair)) return take(Token::sign, pair.size());
    }
    return take(Token::sign, support::first_character(rest_).bytes.size());
  }

 private:
  static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
  static bool is_word_letter(char letter) {
    return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
           (letter >= 'A' && letter <= 'Z');
  }

  Token take(Token::Class what, std::size_t length) {
    const Token token{what, rest_.substr(0, length), where_};
    for (const char letter : token.text) {
      // Columns count characters, not the bytes that continue one.
      if ((static_cast<unsigned char>(letter) & 0xC0U) != 0x80U) ++where_.column;
      if (letter == '\n') where_ = {where_.line + 1, 1};
    }
    rest_.remove_prefix(token.text.size());
    return token;
  }

  void skip_blanks() {
    while (!rest_.empty()) {
      if (rest_[0] == ' ' || (rest_[0] >= '\t' && rest_[0] <= '\r')) {
        take(Token::end, 1);
      } else if (rest_.starts_with("//")) {
        take(Token::end, rest_.find('\n'));
      } else if (rest_.starts_with("\xC2\xA0")) {  // the no-break space of pasted text
        take(Token::end, 2);
      } else {
        return;
      }
    }
  }

  std::string_view rest_;
  Location where_{1, 1};
};

}  // namespace blocks
