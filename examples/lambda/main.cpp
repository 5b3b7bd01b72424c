// graft-lambda: prints the normal form of each lambda term, by normal-order reduction.
#include <cstddef>
#include <cstdio>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <graft/bind/words.hpp>
#include <graft/pattern/rule.hpp>
#include <graft/rewrite/outermost.hpp>

#include "lambda/parser.hpp"
#include "support/arguments.hpp"

namespace lambda {
namespace {

using namespace graft::dsl;
using namespace graft::placeholders;

constexpr graft::wildcard<"f"> f;
constexpr auto beta =
    graft::rules(rule<"beta">(application(as(f, abstraction(x)), y), substituted(x, f, y)));

constexpr std::string_view program = "graft-lambda";
constexpr std::size_t default_steps = 2'000'000;

constexpr std::string_view help = R"(usage: graft-lambda [OPTION]... [FILE]

Prints the normal form of each lambda term in FILE or standard input:
  name   \name.body   function argument   (term)   let a = term; b = term in body
A term is one line, but a let may span lines. '--' starts a comment. Names may be free.

  --max-steps N  give up on a term after N reductions (default 2000000)
  -h, --help     print this text

A bad term, or one that reaches the step limit, prints '?', with its cause on standard error,
and the exit status is 1.
)";

// A rule that gives back its subject counts as a fixed point, so a redex that reduces to itself,
// as `(\x.x x) (\x.x x)` does, is left in place where it would have used up the steps.
bool has_redex(const term& root, const traits& ir) {
  const auto look = [](const node* at) {
    const bool redex = at->kind == form::application && at->operands[0]->kind == form::abstraction;
    return redex ? graft::walk_step::stop : graft::walk_step::descend;
  };
  return !graft::walk(root, look, ir);
}

// Straight to the output: with sharing, the text may be far larger than the term.
void print(const term& root, const symbols& names) {
  struct piece {
    const node* at;
    std::string_view text;
  };
  std::vector<piece> pending{{nullptr, "\n"}, {root.get(), {}}};
  const auto push = [&](const node* at, bool bracketed) {
    if (bracketed) pending.push_back({nullptr, ")"});
    pending.push_back({at, bracketed ? "(" : ""});
  };
  while (!pending.empty() && std::ferror(stdout) == 0) {
    const auto [at, text] = pending.back();
    pending.pop_back();
    support::write(text);
    if (at == nullptr) continue;
    if (at->kind == form::variable) {
      support::write(names[at->called]);
    } else if (at->kind == form::abstraction) {
      support::write("\\");
      support::write(names[at->called]);
      pending.push_back({at->operands[0], "."});
    } else {
      push(at->operands[1], at->operands[1]->kind != form::variable);
      pending.push_back({nullptr, " "});
      push(at->operands[0], at->operands[0]->kind == form::abstraction);
    }
  }
}

// Prints the normal form, or says why there is none.
std::optional<parse_error> answer(std::span<const source_line> lines, std::size_t steps) {
  using namespace graft::strategies;
  symbols names;
  parser source(lines, names);
  const term parsed = source.parse();
  if (!parsed) return source.error();
  const traits ir{&names};
  const auto result = graft::run(outermost(once<beta>), parsed, ir, graft::max_steps(steps));
  if (result.reason == graft::stop_reason::budget || has_redex(result.node, ir)) {
    return parse_error{lines.front().number, 1,
                       "no normal form within the limit of " + std::to_string(steps) +
                           " steps; --max-steps sets it"};
  }
  print(result.node, names);
  return std::nullopt;
}

int answer_all(std::string_view path, std::size_t steps) {
  support::input input(path);
  reader terms(input);
  int status = 0;
  for (auto lines = terms.next_term(); !lines.empty(); lines = terms.next_term()) {
    if (const std::optional<parse_error> error = answer(lines, steps)) {
      support::report(input.name(), error->line, error->column, error->cause);
      support::write_line("?");
      status = support::exit_failure;
    }
    if (std::ferror(stdout) != 0) return support::exit_failure;
  }
  if (input.error().empty()) return status;
  support::report(input.error());
  return support::exit_failure;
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
}  // namespace lambda

int main(int argc, char** argv) {
  return support::finish_output(lambda::program, lambda::run({argc, argv}));
}
