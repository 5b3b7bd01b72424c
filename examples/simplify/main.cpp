// graft-simplify: reads one expression a line, and prints each one simplified.
#include <cstddef>
#include <cstdio>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>

#include <graft/ir/print.hpp>

#include "simplify/parser.hpp"
#include "simplify/simplifier.hpp"
#include "support/arguments.hpp"
#include "support/input.hpp"
#include "support/output.hpp"

namespace simplify {
namespace {

constexpr std::string_view program = "graft-simplify";
constexpr std::size_t line_limit = std::size_t{64} << 20U;

constexpr std::string_view help = R"(usage: graft-simplify [OPTION]... [FILE]

Simplifies the expressions in FILE or standard input, one a line, of up to 64 MiB:
  (OP a b) for + - * / % min max < <= > >= == != && ||
  (! a)  (select c a b)  (let name value body)  integers  true  false  names
A tab or a ';' ends the expression. Division is Euclidean, and by 0 gives 0.

  --stats        print node counts and the time spent simplifying
  --max-steps N  stop after N rewrites in each line
  -h, --help     print this text

A bad line prints '?', with its cause on standard error, and the exit status is 1.
)";

struct options {
  bool stats = false;
  graft::budget limits;
};

struct statistics {
  std::size_t expressions = 0;
  std::size_t nodes_in = 0;
  std::size_t nodes_out = 0;
  std::size_t rewrites = 0;
  std::clock_t ticks = 0;

  void print() const {
    static_cast<void>(std::fprintf(
        stderr, "%zu expressions, %zu nodes in, %zu nodes out, %zu rewrites, %.3f ms simplifying\n",
        expressions, nodes_in, nodes_out, rewrites,
        1000.0 * static_cast<double>(ticks) / CLOCKS_PER_SEC));
  }
};

std::string stop_message(const graft::rewrite_result<term>& result) {
  std::string message = "stopped after " + std::to_string(result.steps) + " rewrites";
  if (!result.last_rules.empty()) message += "; the last were";
  for (const std::string_view name : result.last_rules) (message += ' ') += name;
  return message;
}

class line_filter {
 public:
  line_filter(const options& chosen, std::string_view path) : options_(chosen), input_(path) {}

  int run() {
    while (const std::optional<support::line> line = input_.next_line(line_limit)) {
      if (line->too_long || !is_blank(line->text)) answer(*line);
      if (std::ferror(stdout) != 0) return support::exit_failure;
    }
    if (!input_.error().empty()) {
      support::report(input_.error());
      return support::exit_failure;
    }
    if (options_.stats) statistics_.print();
    return status_;
  }

 private:
  void answer(const support::line& line) {
    if (line.too_long) return refuse(line, {1, "the line is longer than the limit of 64 MiB"});
    simplifier_.clear();
    const std::optional<term> parsed = parser_.parse(line.text);
    if (!parsed) return refuse(line, parser_.error());

    const graft::rewrite_result<term> result = options_.stats ? measure(*parsed) : rewrite(*parsed);
    if (result.reason == graft::stop_reason::budget) {
      support::report(input_.name(), line.number, 1, stop_message(result));
    }
    text_.clear();
    graft::print(text_, result.node);
    support::write_line(text_);
  }

  graft::rewrite_result<term> rewrite(term parsed) {
    return simplifier_.run(parsed, options_.limits);
  }

  graft::rewrite_result<term> measure(term parsed) {
    const std::clock_t start = std::clock();
    const graft::rewrite_result<term> result = rewrite(parsed);
    statistics_.ticks += std::clock() - start;
    ++statistics_.expressions;
    statistics_.nodes_in += node_count(parsed);
    statistics_.nodes_out += node_count(result.node);
    statistics_.rewrites += result.steps;
    return result;
  }

  void refuse(const support::line& line, const parse_error& error) {
    support::report(input_.name(), line.number, error.column, error.cause);
    support::write_line("?");
    status_ = support::exit_failure;
  }

  options options_;
  support::input input_;
  simplifier simplifier_;
  parser parser_{simplifier_.terms()};
  statistics statistics_;
  std::string text_;
  int status_ = 0;
};

int run(support::arguments arguments) {
  if (arguments.flag("--help") || arguments.flag("-h")) {
    support::write(help);
    return 0;
  }
  options chosen;
  chosen.stats = arguments.flag("--stats");
  if (const auto steps = arguments.count("--max-steps")) chosen.limits = graft::max_steps(*steps);
  const std::string_view path = arguments.file();
  if (!arguments.error().empty()) {
    support::report(std::string(program) + ": " + arguments.error() + "; try --help");
    return support::exit_usage;
  }
  return line_filter(chosen, path).run();
}

}  // namespace
}  // namespace simplify

int main(int argc, char** argv) {
  return support::finish_output(simplify::program, simplify::run({argc, argv}));
}
