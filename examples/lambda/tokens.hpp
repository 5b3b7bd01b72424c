// Splits one line of lambda terms into tokens.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "support/utf8.hpp"

namespace lambda {

enum class symbol { name, lambda, dot, open, close, let, equals, semicolon, in, unknown, end };

struct token {
  symbol kind;
  std::string_view text;
  std::size_t column;
};

class tokens {
 public:
  explicit tokens(std::string_view line) : line_(line) {}

  token next() {
    at_ = std::min(line_.find_first_not_of(" \t\f\v", at_), line_.size());
    const std::string_view rest = line_.substr(at_);
    if (rest.empty() || rest.starts_with("--")) return {symbol::end, {}, at_ + 1};
    if (rest.starts_with(greek_lambda)) return take(symbol::lambda, greek_lambda.size());
    const auto letters = static_cast<std::size_t>(
        std::find_if_not(rest.begin(), rest.end(), is_letter) - rest.begin());
    if (letters == 0)
      return take(punctuation(rest.front()), support::first_character(rest).bytes.size());
    const std::string_view word = rest.substr(0, letters);
    return take(word == "let" ? symbol::let : word == "in" ? symbol::in : symbol::name, letters);
  }

 private:
  static constexpr std::string_view greek_lambda = "\xCE\xBB";

  static bool is_letter(char at) {
    return (at >= 'a' && at <= 'z') || (at >= 'A' && at <= 'Z') || (at >= '0' && at <= '9') ||
           at == '_' || at == '\'';
  }

  static symbol punctuation(char at) {
    switch (at) {
      case '\\':
        return symbol::lambda;
      case '.':
        return symbol::dot;
      case '(':
        return symbol::open;
      case ')':
        return symbol::close;
      case '=':
        return symbol::equals;
      case ';':
        return symbol::semicolon;
      default:
        return symbol::unknown;
    }
  }

  token take(symbol kind, std::size_t size) {
    at_ += size;
    return {kind, line_.substr(at_ - size, size), at_ - size + 1};
  }

  std::string_view line_;
  std::size_t at_ = 0;
};

}  // namespace lambda
