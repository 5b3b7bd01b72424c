// graft-lambda: each term is refused with a located error, or else it and its normal form print as
// text that reads back as the same term.
#include <optional>
#include <string>
#include <vector>

#include "fuzz/target.hpp"
#include "lambda/parser.hpp"
#include "lambda/printer.hpp"
#include "lambda/reducer.hpp"

namespace fuzz {
namespace {

// Each reduction can double a term's text.
constexpr std::size_t lambda_steps = 12;
constexpr std::size_t longest_lambda_text = 20'000;

std::optional<std::string> text_of(const lambda::term& root, const lambda::symbols& names) {
  std::string text;
  const auto append = [&](std::string_view piece) {
    return text.append(piece).size() <= longest_lambda_text;
  };
  return lambda::print(root, names, append) ? std::optional(text) : std::nullopt;
}

// Null if the text is too long to try.
lambda::term read_back(const lambda::term& root, lambda::symbols& names) {
  const std::optional<std::string> printed = text_of(root, names);
  if (!printed) return {};
  const lambda::source_line line{*printed, 1, false};
  lambda::parser source({&line, 1}, names);
  lambda::term again = source.parse();
  require(bool(again), "a printed term parses", *printed);
  require_same_text(*printed, text_of(again, names).value_or("a longer text"));
  return again;
}

bool try_term(const std::vector<lambda::source_line>& lines) {
  lambda::symbols names;
  lambda::parser source(lines, names);
  const lambda::term parsed = source.parse();
  if (!parsed) {
    const support::refusal& error = source.error();
    const auto line = std::ranges::find(lines, error.line, &lambda::source_line::number);
    require(line != lines.end(), "an error is in a line of its term", error.cause);
    require_error_in_line(line->text, error.column, error.cause);
    return false;
  }
  read_back(parsed, names);
  const lambda::term normal = lambda::normal_form(parsed, names, lambda_steps);
  if (!normal) return true;
  require((normal->free & ~parsed->free & ~lambda::name_bit(lambda::shared_bit)) == 0,
          "reduction lets no bound name escape");
  if (const lambda::term again = read_back(normal, names)) {
    require(lambda::normal_form(again, names, 1).get() == again.get(), "a normal form stays");
  }
  return true;
}

}  // namespace

bool lambda_target(std::string_view bytes) {
  memory_file file(bytes);
  lambda::reader terms(file.input());
  bool accepted = true;
  while (const auto lines = terms.next_term()) {
    accepted = try_term(*lines) && accepted;
  }
  return accepted && file.input().error().empty();
}

}  // namespace fuzz
