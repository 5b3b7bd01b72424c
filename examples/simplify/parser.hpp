// Parses and type-checks one expression, at any depth.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "simplify/ir.hpp"

namespace simplify {

struct parse_error {
  std::size_t column = 0;  // in bytes, from 1
  std::string cause;
};

// True of a line with only white space or a `;` comment.
bool is_blank(std::string_view line);

class parser {
 public:
  explicit parser(arena& terms) : terms_(terms) {}

  // The expression ends at a tab, a `;` or the end of the line. Without a result, see `error()`.
  std::optional<term> parse(std::string_view line);
  const parse_error& error() const { return error_; }

  struct operator_syntax;

  // For the tables of operators and of leaves. Few lines have so many different words.
  static constexpr unsigned slot_bits = 6;
  static constexpr std::size_t slot_count = std::size_t{1} << slot_bits;

 private:
  // An open parenthesis.
  struct frame {
    frame(const operator_syntax* opened, const char* at) : op(opened), start(at) {}

    const operator_syntax* op;
    const char* start;
    std::array<term, 3> operands{};
    term name{};             // of a `let`, as an integer variable
    std::uint8_t count = 0;  // of the operands so far
    bool last_is_boolean = false;
    bool hides_a_boolean = false;  // what that name was outside the `let`
  };

  struct word;
  // What is left of the line. It is no member, so that it can stay in registers.
  class cursor;

  // After a failure these give false, or a null term.
  bool open(cursor& rest);
  term atom(word read);
  term new_leaf(std::string_view letters);
  bool accept(term operand, const char* start);

  term close(cursor& rest);
  std::optional<term> finish(cursor rest, term whole);
  term remember(word read, term leaf);
  bool is_boolean(term name) const;
  void set_boolean(term name, bool boolean);

  // Each sets the error and gives false. Building the messages apart keeps the rest quick.
  [[gnu::cold]] bool fail(const char* at, std::string_view cause);
  [[gnu::cold]] bool fail_word(std::string_view letters, std::string_view complaint);
  [[gnu::cold]] bool fail_at_end(const char* at);
  [[gnu::cold]] bool fail_to_close(const char* at);
  [[gnu::cold]] bool fail_operand(term operand, const char* start);
  std::size_t column_of(const char* at) const;

  arena& terms_;
  std::string text_;  // the line and a `;`, which saves a test for its end at each letter
  // Short words of this line, packed, and their constants or integer variables.
  std::array<std::uint64_t, slot_count> recent_words_{};
  std::array<term, slot_count> recent_leaves_{};
  std::vector<frame> frames_;
  std::vector<std::uint8_t> boolean_names_;  // by the id of the name's integer variable
  parse_error error_;
};

}  // namespace simplify
