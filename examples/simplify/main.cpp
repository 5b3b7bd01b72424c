// graft-simplify: reads one expression a line, and prints each one simplified.
#include <chrono>
#include <cstddef>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <graft/ir/print.hpp>

#include "simplify/inspect.hpp"
#include "simplify/parser.hpp"
#include "simplify/saturating.hpp"
#include "simplify/simplifier.hpp"
#include "support/answers.hpp"
#include "support/arguments.hpp"
#include "support/input.hpp"
#include "support/output.hpp"

namespace simplify {
namespace {

constexpr std::string_view program = "graft-simplify";
constexpr support::line_format format{.mebibytes = 64, .is_blank = is_blank};

constexpr std::string_view help = R"(usage: graft-simplify [OPTION]... [FILE]

Simplifies the expressions in FILE or standard input, one a line, of up to 64 MiB:
  (OP a b) for + - * / % min max < <= > >= == != && ||
  (! a)  (select c a b)  (let name value body)  integers  true  false  names
A tab or a ';' ends the expression. Division is Euclidean, and by 0 gives 0.

  --assume COND  results need be right only where this condition holds; may be repeated
  --max-steps N  stop after N rewrites in each line
  --search       then search an e-graph for a smaller result: at most 4 times a line,
                 each of up to 1,500 new nodes, 12 rounds and 100,000 steps
These write to standard error:
  --stats        print node counts and the time spent simplifying
  --trace        print each rewrite
  --coverage     print how often each rule fired, and which never did
  --why RULE     say for each line what kept the rule from firing
These read no input:
  --dot          print the main rules' decision tree for Graphviz
  --verify       prove the rules with z3; the exit status is 1 if one is refuted
  -h, --help     print this text

A bad line prints '?', with its cause on standard error, and the exit status is 1.
)";

struct options {
  bool search = false;
  bool stats = false;
  bool trace = false;
  bool coverage = false;
  std::optional<std::string_view> why;
  std::vector<std::string_view> assumed;
  graft::budget limits;
};

struct statistics {
  std::size_t expressions = 0;
  std::size_t nodes_in = 0;
  std::size_t nodes_out = 0;
  std::size_t rewrites = 0;
  std::chrono::duration<double, std::milli> time{};

  void print() const {
    static_cast<void>(std::fprintf(
        stderr, "%zu expressions, %zu nodes in, %zu nodes out, %zu rewrites, %.3f ms simplifying\n",
        expressions, nodes_in, nodes_out, rewrites, time.count()));
  }
};

std::string counted(std::size_t count, std::string_view noun) {
  return (std::to_string(count) + ' ').append(noun).append(count == 1 ? "" : "s");
}

std::string stop_message(const graft::rewrite_result<term>& result) {
  std::string message = "stopped after " + counted(result.steps, "rewrite");
  if (!result.last_rules.empty()) message += "; last rules:";
  for (const std::string_view name : result.last_rules) (message += ' ') += name;
  return message;
}

class line_filter {
 public:
  line_filter(const options& chosen, std::string_view path) : options_(chosen), input_(path) {}

  int run() {
    const int status = support::answer_lines(
        input_, format, [&](const support::line& line) { return answer(line); });
    if (std::ferror(stdout) != 0 || !input_.error().empty()) return status;
    if (options_.coverage) support::write(counts_.text(), stderr);
    if (options_.stats) statistics_.print();
    return status;
  }

 private:
  std::optional<support::refusal> answer(const support::line& line) {
    simplifier_.clear();
    for (const std::string_view text : options_.assumed) {
      if (const std::optional<term> condition = parser_.parse(text)) simplifier_.assume(*condition);
    }
    const std::optional<term> parsed = parser_.parse(line.text);
    if (!parsed)
      return support::refusal{line.number, parser_.error().column, parser_.error().cause};

    const std::size_t fired_before = options_.why ? counts_.count(*options_.why) : 0;
    const graft::rewrite_result<term> result = options_.stats ? measure(*parsed) : rewrite(*parsed);
    if (options_.why)
      say_why(line, counts_.count(*options_.why) - fired_before, *parsed, result.node);
    if (result.reason == graft::stop_reason::budget) {
      support::report(input_.name(), line.number, 1, stop_message(result));
    }
    text_.clear();
    graft::print(text_, result.node);
    support::write_line(text_);
    return std::nullopt;
  }

  graft::rewrite_result<term> rewrite(term parsed) {
    graft::rewrite_result<term> result =
        simplifier_.run(parsed, options_.limits,
                        {options_.trace ? &trace_ : nullptr,
                         options_.coverage || options_.why ? &counts_ : nullptr});
    if (options_.search && result.reason == graft::stop_reason::done)
      result.node = search_for_smaller(result.node, simplifier_);
    return result;
  }

  void say_why(const support::line& line, std::size_t fired, term given, term simplified) {
    const auto say = [&](const std::string& text) {
      support::report(input_.name(), line.number, 1, text);
    };
    if (fired != 0) return say(std::string(*options_.why) + " fired " + counted(fired, "time"));
    say("in the input: " + explain(*options_.why, given, simplifier_.facts()));
    if (simplified == given) return;
    say("in the result: " + explain(*options_.why, simplified, simplifier_.facts()));
  }

  graft::rewrite_result<term> measure(term parsed) {
    const auto start = std::chrono::steady_clock::now();
    const graft::rewrite_result<term> result = rewrite(parsed);
    statistics_.time += std::chrono::steady_clock::now() - start;
    ++statistics_.expressions;
    statistics_.nodes_in += node_count(parsed);
    statistics_.nodes_out += node_count(result.node);
    statistics_.rewrites += result.steps;
    return result;
  }

  options options_;
  support::input input_;
  simplifier simplifier_;
  parser parser_{simplifier_.terms()};
  statistics statistics_;
  graft::trace trace_{stderr};
  graft::rule_counts counts_ = new_counts();
  std::string text_;
};

int refuse_usage(const std::string& cause) {
  support::report(std::string(program) + ": " + cause + "; try --help");
  return support::exit_usage;
}

// Empty if the text is a condition.
std::string fault_in_assumption(std::string_view text) {
  // These would end the expression, and the rest of the condition would be lost.
  if (text.find_first_of("\t;") != std::string_view::npos) return "it holds a tab or a ';'";
  arena terms;
  parser reader(terms);
  const std::optional<term> parsed = reader.parse(text);
  if (!parsed)
    return "column " + std::to_string(reader.error().column) + ": " + reader.error().cause;
  return parsed->type().is_boolean() ? "" : "it is an integer, not a condition";
}

int run(support::arguments arguments) {
  if (arguments.flag("--help") || arguments.flag("-h")) {
    support::write(help);
    return 0;
  }
  options chosen;
  chosen.search = arguments.flag("--search");
  chosen.stats = arguments.flag("--stats");
  chosen.trace = arguments.flag("--trace");
  chosen.coverage = arguments.flag("--coverage");
  chosen.assumed = arguments.values("--assume");
  chosen.why = arguments.value("--why");
  if (const auto steps = arguments.count("--max-steps")) chosen.limits = graft::max_steps(*steps);
  const bool wants_tree = arguments.flag("--dot");
  const bool wants_proofs = arguments.flag("--verify");
  const std::string_view path = arguments.file();
  if (!arguments.error().empty()) return refuse_usage(arguments.error());
  if (chosen.why && !is_rule(*chosen.why)) {
    return refuse_usage("no rule is named " + support::quoted(*chosen.why) +
                        " (--coverage lists them)");
  }
  for (const std::string_view text : chosen.assumed) {
    if (const std::string fault = fault_in_assumption(text); !fault.empty())
      return refuse_usage("--assume " + support::quoted(text) + ": " + fault);
  }
  if (wants_tree && wants_proofs) return refuse_usage("give --dot or --verify, not both");

  if (wants_proofs) return verify(stdout);
  if (!wants_tree) return line_filter(chosen, path).run();
  support::write(tree_as_dot());
  return 0;
}

}  // namespace
}  // namespace simplify

int main(int argc, char** argv) {
  return support::finish_output(simplify::program, simplify::run({argc, argv}));
}
