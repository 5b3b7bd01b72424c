// Parses and type-checks one expression, at any depth.
#pragma once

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
    std::size_t start;
    std::size_t first_operand;
    term name;             // of a `let`, as an integer variable
    bool hides_a_boolean;  // what that name was outside the `let`
  };

  struct word {
    std::string_view letters;
    bool is_name;
  };

  // After a failure these give false, or a null term.
  bool step();
  bool open();
  term close();
  term atom();
  bool accept(term operand, std::size_t start);

  word next_word();
  void skip_spaces();
  bool at_end() const;
  bool is_boolean(term name) const;
  void set_boolean(term name, bool boolean);

  // Each sets the error and gives false. Building the messages apart keeps the rest quick.
  [[gnu::cold]] bool fail(std::size_t offset, std::string_view cause);
  [[gnu::cold]] bool fail_word(std::string_view letters, std::string_view complaint);
  [[gnu::cold]] bool fail_at_end();
  [[gnu::cold]] bool fail_to_close();
  [[gnu::cold]] bool fail_operand(term operand, std::size_t start);

  arena& terms_;
  std::string_view text_;
  std::size_t at_ = 0;
  std::vector<frame> frames_;
  std::vector<term> operands_;
  std::vector<std::uint8_t> boolean_names_;  // by the id of the name's integer variable
  parse_error error_;
};

}  // namespace simplify
