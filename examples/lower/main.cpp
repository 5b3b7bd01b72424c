// graft-lower: compiles graft-simplify's expressions for a register machine.
#include <optional>
#include <string>
#include <string_view>

#include "lower/selection.hpp"
#include "simplify/parser.hpp"
#include "support/answers.hpp"
#include "support/arguments.hpp"
#include "support/input.hpp"
#include "support/output.hpp"

namespace lower {
namespace {

constexpr std::string_view program_name = "graft-lower";
constexpr std::string_view help = R"(usage: graft-lower [--cost] [FILE]

Reads one expression a line, in the syntax of graft-simplify, from FILE or standard input. For each,
prints its cost in cycles and its code for a register machine; for a bad line, prints `?`.

  --cost  print only the costs
  --help  print this text

The exit status is 1 after bad input, and 2 for a bad command line.
)";

// That of graft-simplify.
constexpr support::line_format format{.mebibytes = 64, .is_blank = simplify::is_blank};

// Prints the code, or says why there is none.
std::optional<support::refusal> compile(const support::line& line, bool only_cost) {
  simplify::arena terms;
  simplify::parser reader(terms);
  const std::optional<simplify::term> parsed = reader.parse(line.text);
  if (!parsed) return support::refusal{line.number, reader.error().column, reader.error().cause};
  const selection chosen = select_instructions(*parsed);
  if (!chosen.error.empty()) return support::refusal{line.number, 1, chosen.error};
  support::write_line("cost " + std::to_string(chosen.cost));
  if (!only_cost) support::write(listing(chosen.code));
  return std::nullopt;
}

int run_program(support::arguments arguments) {
  if (arguments.flag("--help") || arguments.flag("-h")) return support::write(help), 0;
  const bool only_cost = arguments.flag("--cost");
  const std::string_view path = arguments.file();
  if (!arguments.error().empty()) {
    support::report(std::string(program_name) + ": " + arguments.error() + "; try --help");
    return support::exit_usage;
  }
  support::input source(path);
  return support::answer_lines(source, format,
                               [&](const support::line& line) { return compile(line, only_cost); });
}

}  // namespace
}  // namespace lower

int main(int argc, char** argv) {
  return support::finish_output(lower::program_name, lower::run_program({argc, argv}));
}
