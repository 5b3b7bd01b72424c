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

 private:
  // An open parenthesis.
  struct frame {
    const operator_syntax* op;
    const char* start;
    std::array<term, 3> operands;
    term name;             // of a `let`, as an integer variable
    std::uint8_t count;    // of the operands so far
    bool hides_a_boolean;  // what that name was outside the `let`
  };

  // What is left of the line. It is no member, so that it can stay in registers.
  class cursor;

  // After a failure these give false, or a null term.
  bool open(cursor& rest);
  term close(cursor& rest);
  term atom(cursor& rest);
  bool accept(term operand, const char* start);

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
  std::string_view text_;
  std::vector<frame> frames_;
  std::vector<std::uint8_t> boolean_names_;  // by the id of the name's integer variable
  parse_error error_;
};

}  // namespace simplify
