// graft-lower: compiles graft-simplify's expressions for a register machine.
#include <cstddef>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

#include "lower/selection.hpp"
#include "simplify/parser.hpp"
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
constexpr std::size_t line_limit = std::size_t{64} << 20U;

// Gives the fault in the line, if it has one.
std::optional<simplify::parse_error> compile(const support::line& line, bool only_cost) {
  if (line.too_long) return {{1, "the line is longer than the limit of 64 MiB"}};
  simplify::arena terms;
  simplify::parser reader(terms);
  const std::optional<simplify::term> parsed = reader.parse(line.text);
  if (!parsed) return reader.error();
  const selection chosen = select_instructions(*parsed);
  if (!chosen.error.empty()) return {{1, chosen.error}};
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

  support::input input(path);
  int status = 0;
  while (const std::optional<support::line> line = input.next_line(line_limit)) {
    if (!line->too_long && simplify::is_blank(line->text)) continue;
    if (const auto fault = compile(*line, only_cost)) {
      support::report(input.name(), line->number, fault->column, fault->cause);
      support::write_line("?");
      status = support::exit_failure;
    }
    if (std::ferror(stdout) != 0) return support::exit_failure;
  }
  if (input.error().empty()) return status;
  support::report(input.error());
  return support::exit_failure;
}

}  // namespace
}  // namespace lower

int main(int argc, char** argv) {
  return support::finish_output(lower::program_name, lower::run_program({argc, argv}));
}
