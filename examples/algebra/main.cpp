// graft-algebra: expands, collects and differentiates each expression.
#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "algebra/normaliser.hpp"
#include "algebra/parser.hpp"
#include "algebra/printer.hpp"
#include "support/arguments.hpp"
#include "support/input.hpp"

namespace algebra {
namespace {

constexpr std::string_view program = "graft-algebra";
constexpr std::size_t default_steps = 20'000'000;
constexpr std::size_t longest_line = std::size_t{16} << 20U;  // read or written

constexpr int exit_no_answer = support::exit_failure;
constexpr int exit_bad_input = support::exit_usage;

constexpr std::string_view help = R"(usage: graft-algebra [OPTION]... [FILE]

Expands and collects the expression on each line of FILE or standard input:
  12   0.5   name   a + b   a - b   a * b   a / b   -a   a^3   a^-1   (a)
  sin(a)   cos(a)   exp(a)   log(a)   diff(a, x), the derivative of a by x
Numbers are exact fractions of 64-bit integers. '#' starts a comment.
A line may nest 200 deep, and it and its result may each have 16 MiB.

  --max-steps N  give up on a line after N rewrites, or a search as long (default 20000000)
  -h, --help     print this text

A line without a result prints '?', with its cause on standard error. The exit status is 2 for
bad input, or else 1 after an overflow, a division by zero, too many steps or too long a result.
)";

struct refusal {
  parse_error error;
  int status;
};

std::string cause_of(fault why, std::size_t steps) {
  if (why == fault::division_by_zero) return "division by zero";
  if (why == fault::overflow) return "overflow: a coefficient or an exponent needs over 64 bits";
  return "no result within the limit of " + std::to_string(steps) + " steps; --max-steps sets it";
}

// Prints the result, or says why there is none.
std::optional<refusal> answer(const support::line& line, std::size_t steps) {
  if (line.too_long)
    return refusal{{1, "the line is longer than the limit of 16 MiB"}, exit_bad_input};
  store terms;
  const std::variant<term, parse_error> parsed = parse(terms, line.text);
  if (const auto* error = std::get_if<parse_error>(&parsed)) return refusal{*error, exit_bad_input};
  const normal_form result = normalise(terms, std::get<term>(parsed), steps);
  if (result.why != fault::none) return refusal{{1, cause_of(result.why, steps)}, exit_no_answer};
  const std::optional<std::string> text = to_text(terms, result.node, longest_line);
  if (!text) return refusal{{1, "the result is longer than the limit of 16 MiB"}, exit_no_answer};
  support::write_line(*text);
  return std::nullopt;
}

int answer_all(std::string_view path, std::size_t steps) {
  support::input input(path);
  int status = 0;
  while (const std::optional<support::line> line = input.next_line(longest_line)) {
    if (!line->too_long && is_blank(line->text)) continue;
    if (const std::optional<refusal> refused = answer(*line, steps)) {
      support::report(input.name(), line->number, refused->error.column, refused->error.cause);
      support::write_line("?");
      status = std::max(status, refused->status);
    }
    if (std::ferror(stdout) != 0) return support::exit_failure;
  }
  if (input.error().empty()) return status;
  support::report(input.error());
  return exit_bad_input;
}

int run(support::arguments arguments) {
  if (arguments.flag("--help") || arguments.flag("-h")) {
    support::write(help);
    return 0;
  }
  const std::size_t steps = arguments.count("--max-steps").value_or(default_steps);
  const std::string_view path = arguments.file();
  if (arguments.error().empty()) return answer_all(path, steps);
  support::report(std::string(program) + ": " + arguments.error() + "; try --help");
  return support::exit_usage;
}

}  // namespace
}  // namespace algebra

int main(int argc, char** argv) {
  return support::finish_output(algebra::program, algebra::run({argc, argv}));
}
