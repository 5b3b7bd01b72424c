// graft-graph: reads a program in continuation-passing style, transforms it, and prints or runs it.
#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/interpreter.hpp"
#include "graph/parser.hpp"
#include "graph/passes.hpp"
#include "graph/printer.hpp"
#include "support/arguments.hpp"
#include "support/input.hpp"
#include "support/output.hpp"

namespace {

constexpr std::string_view usage = R"(usage: graft-graph [OPTION]... [FILE]
Reads a program from FILE or standard input, checks its types, and prints it.

  --add-mem        give every continuation a memory parameter, and chain the effects
  --simplify       apply the algebraic rules, after --add-mem if both are given
  --run            run `main`, or else the first exported function, in place of printing
  --inputs N,...   the numbers among its parameters (default: all 0)
  --max-steps N    stop the run after N steps (default: 5000000)
  --dot            print a Graphviz drawing in place of the text
  --help           print this
)";

constexpr std::size_t max_input_bytes = std::size_t{1} << 28U;

std::optional<std::vector<std::int32_t>> read_numbers(std::string_view list) {
  std::vector<std::int32_t> numbers;
  for (const char *at = list.data(), *end = at + list.size(); at != end;) {
    if (!numbers.empty() && *at++ != ',') return std::nullopt;
    const auto [stop, problem] = std::from_chars(at, end, numbers.emplace_back());
    if (problem != std::errc{}) return std::nullopt;
    at = stop;
  }
  return numbers;
}

int fail_at(const support::input& file, const cps::located_error& error) {
  support::report(file.name(), error.where.line, error.where.column, error.cause);
  return support::exit_failure;
}

cps::location definition_of(std::string_view name, std::string_view text) {
  for (const cps::definition& own : cps::read_syntax(text).definitions) {
    if (own.name == name) return own.where;
  }
  return {};
}

cps::node entry_of(const cps::world& program) {
  const auto named = std::ranges::find(program.roots, "main", &cps::node_data::name);
  return named != program.roots.end() ? *named : program.roots.front();
}

}  // namespace

int main(int argc, char** argv) {
  support::arguments arguments(argc, argv);
  if (arguments.flag("--help")) {
    support::write(usage);
    return support::finish_output("graft-graph", 0);
  }
  const auto inputs = read_numbers(arguments.value("--inputs").value_or(""));
  const std::size_t max_steps = arguments.count("--max-steps").value_or(cps::default_max_steps);
  const bool add_memory = arguments.flag("--add-mem");
  const bool simplify = arguments.flag("--simplify");
  const bool run = arguments.flag("--run");
  const bool dot = arguments.flag("--dot");
  const std::string_view path = arguments.file();
  std::string mistake = arguments.error();
  if (!inputs) mistake = "--inputs needs 32-bit integers with commas between them";
  if (run && dot) mistake = "give --run or --dot, not both";
  if (!mistake.empty()) {
    support::report("graft-graph: " + mistake + "; see --help");
    return support::exit_usage;
  }

  support::input file(path);
  const std::optional<std::string> text = file.whole(max_input_bytes);
  if (!text) {
    support::report(file.error());
    return support::exit_failure;
  }
  cps::world program;
  if (const auto error = cps::parse(*text, program)) return fail_at(file, *error);
  if (add_memory) {
    if (const auto error = cps::add_memory(program).error) {
      return fail_at(file, {definition_of(error->function, *text), error->message});
    }
  }
  if (simplify && cps::simplify(program).reason == graft::stop_reason::budget) {
    support::report(file.name() + ": the budget ran out; the program is only partly simplified");
  }

  if (!run) {
    support::write(dot ? cps::draw(program) : cps::print(program.roots));
    return support::finish_output("graft-graph", 0);
  }
  const cps::outcome done = cps::run(entry_of(program), *inputs, max_steps);
  support::write(done.output);
  const int status = support::finish_output("graft-graph", 0);
  if (!done.error) return status;
  return fail_at(file, {definition_of(entry_of(program)->name, *text), *done.error});
}
