// Splits one line of algebra into tokens.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace algebra {

enum class symbol { number, name, plus, minus, times, over, caret, open, close, comma, other, end };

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
    if (rest.empty() || rest.front() == '#') return {symbol::end, {}, at_ + 1};
    if (rest.starts_with("**")) return take(symbol::caret, 2);
    // A number takes in the letters after it, so that `2x` and `1e5` are refused as one word.
    if (is_digit(rest.front()) || rest.front() == '.')
      return take_while(symbol::number, [](char at) { return is_in_name(at) || at == '.'; });
    if (is_in_name(rest.front())) return take_while(symbol::name, is_in_name);
    if (is_beyond_ascii(rest.front())) return take_while(symbol::other, is_beyond_ascii);
    return take(punctuation(rest.front()), 1);
  }

 private:
  static bool is_digit(char at) { return at >= '0' && at <= '9'; }
  static bool is_in_name(char at) {
    return (at >= 'a' && at <= 'z') || (at >= 'A' && at <= 'Z') || is_digit(at) || at == '_';
  }
  static bool is_beyond_ascii(char at) { return static_cast<unsigned char>(at) > 127; }

  static symbol punctuation(char at) {
    switch (at) {
      case '+':
        return symbol::plus;
      case '-':
        return symbol::minus;
      case '*':
        return symbol::times;
      case '/':
        return symbol::over;
      case '^':
        return symbol::caret;
      case '(':
        return symbol::open;
      case ')':
        return symbol::close;
      case ',':
        return symbol::comma;
      default:
        return symbol::other;
    }
  }

  token take_while(symbol kind, bool (*belongs)(char)) {
    const std::string_view rest = line_.substr(at_);
    return take(kind,
                static_cast<std::size_t>(std::ranges::find_if_not(rest, belongs) - rest.begin()));
  }

  token take(symbol kind, std::size_t size) {
    at_ += size;
    return {kind, line_.substr(at_ - size, size), at_ - size + 1};
  }

  std::string_view line_;
  std::size_t at_ = 0;
};

}  // namespace algebra
