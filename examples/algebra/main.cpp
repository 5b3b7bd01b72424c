// graft-algebra: expands, collects and differentiates each expression.
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "algebra/normaliser.hpp"
#include "algebra/parser.hpp"
#include "algebra/printer.hpp"
#include "support/answers.hpp"
#include "support/arguments.hpp"
#include "support/input.hpp"

namespace algebra {
namespace {

constexpr std::string_view program = "graft-algebra";
constexpr std::size_t default_steps = 20'000'000;

constexpr int exit_no_answer = support::exit_failure;
constexpr int exit_bad_input = support::exit_usage;

constexpr support::line_format format{
    .mebibytes = 16, .is_blank = is_blank, .bad_input = exit_bad_input};
constexpr std::size_t longest_result = format.mebibytes << 20U;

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

std::string cause_of(fault why, std::size_t steps) {
  if (why == fault::division_by_zero) return "division by zero";
  if (why == fault::overflow) return "overflow: a coefficient or an exponent needs over 64 bits";
  return "no result within the limit of " + std::to_string(steps) + " steps; --max-steps sets it";
}

// Prints the result, or says why there is none.
std::optional<support::refusal> answer(const support::line& line, std::size_t steps) {
  const auto no_answer = [&](const std::string& cause) {
    return support::refusal{line.number, 1, cause, exit_no_answer};
  };
  store terms;
  const std::variant<term, parse_error> parsed = parse(terms, line.text);
  if (const auto* error = std::get_if<parse_error>(&parsed))
    return support::refusal{line.number, error->column, error->cause, exit_bad_input};
  const normal_form result = normalise(terms, std::get<term>(parsed), steps);
  if (result.why != fault::none) return no_answer(cause_of(result.why, steps));
  const std::optional<std::string> text = to_text(terms, result.node, longest_result);
  if (!text) return no_answer("the result is longer than the limit of 16 MiB");
  support::write_line(*text);
  return std::nullopt;
}

int run(support::arguments arguments) {
  if (arguments.flag("--help") || arguments.flag("-h")) {
    support::write(help);
    return 0;
  }
  const std::size_t steps = arguments.count("--max-steps").value_or(default_steps);
  const std::string_view path = arguments.file();
  const auto answer_line = [&](const support::line& line) { return answer(line, steps); };
  if (arguments.error().empty()) {
    support::input source(path);
    return support::answer_lines(source, format, answer_line);
  }
  support::report(std::string(program) + ": " + arguments.error() + "; try --help");
  return support::exit_usage;
}

}  // namespace
}  // namespace algebra

int main(int argc, char** argv) {
  return support::finish_output(algebra::program, algebra::run({argc, argv}));
}
