// The parser's view of its input: one token ahead, and the first error. After an error the input
// seems to have ended, so that every loop of the parser stops.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "blocks/lexer.hpp"
#include "support/output.hpp"

namespace blocks {

inline bool is_keyword(std::string_view word) {
  static const auto keywords = [] {
    std::unordered_set<std::string_view> all = {"def", "const", "yield", "if",   "else",  "case",
                                                "for", "while", "with",  "true", "false", "_"};
    for (const Operation& operation : operations) {
      if (operation.syntax != Syntax::builtin) all.insert(operation.spelling);
    }
    return all;
  }();
  return keywords.contains(word);
}

class Tokens {
 public:
  explicit Tokens(std::string_view text) : lexer_(text), next_(lexer_.next()) {}

  const Token& peek() const { return next_; }
  const std::optional<Problem>& problem() const { return problem_; }
  bool at(std::string_view text) const { return next_.text == text; }
  bool at_end() const { return next_.what == Token::end; }

  Token take() { return at_end() ? next_ : std::exchange(next_, lexer_.next()); }
  bool accept(std::string_view text) {
    if (!at(text)) return false;
    take();
    return true;
  }
  void expect(std::string_view text) {
    if (!accept(text)) unexpected(support::quoted(text));
  }

  void fail(Location where, std::string cause) {
    if (!problem_) problem_ = {where, std::move(cause)};
    next_ = {};
  }
  void unexpected(const std::string& wanted) {
    fail(next_.where, "expected " + wanted + ", found " +
                          (at_end() ? "the end of the file" : support::quoted(next_.text)));
  }

  // Calls `read` for each element of a list with commas.
  template <class Read>
  void list(const Read& read) {
    do {
      read();
    } while (accept(","));
  }
  // The same for a list that may be empty, and its closing sign.
  template <class Read>
  void list_until(std::string_view closer, const Read& read) {
    if (!at(closer)) list(read);
    expect(closer);
  }

  bool at_name() const { return next_.what == Token::word && !is_keyword(next_.text); }
  Token word(const std::string& wanted) {
    if (next_.what != Token::word) unexpected(wanted);
    return take();
  }
  Token name() {
    if (!at_name()) unexpected("a name");
    return take();
  }

  graft::scalar constant(bool negative = false) {
    if (!negative && (at("true") || at("false"))) return graft::scalar::of(take().text == "true");
    negative = negative || accept("-");
    if (next_.what != Token::number) unexpected(negative ? "a number" : "a name or a constant");
    const Token token = take();
    const std::string digits = (negative ? "-" : "") + std::string(token.text);
    std::int64_t value = 0;
    const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc{} || stop != digits.data() + digits.size()) {
      fail(token.where, support::quoted(digits) + " is not a 64-bit integer");
    }
    return graft::scalar::of(value);
  }

 private:
  Lexer lexer_;
  Token next_;
  std::optional<Problem> problem_;
};

}  // namespace blocks
