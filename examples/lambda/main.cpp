// graft-lambda: prints the normal form of each lambda term, by normal-order reduction.
#include <cstddef>
#include <cstdio>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "lambda/parser.hpp"
#include "lambda/printer.hpp"
#include "lambda/reducer.hpp"
#include "support/answers.hpp"
#include "support/arguments.hpp"

namespace lambda {
namespace {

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

// Prints the normal form, or says why there is none.
std::optional<support::refusal> answer(std::span<const source_line> lines, std::size_t steps) {
  symbols names;
  parser source(lines, names);
  const term parsed = source.parse();
  if (!parsed) return source.error();
  const term normal = normal_form(parsed, names, steps);
  if (!normal) {
    return support::refusal{lines.front().number, 1,
                            "no normal form within the limit of " + std::to_string(steps) +
                                " steps; --max-steps sets it"};
  }
  print(normal, names, [](std::string_view piece) {
    support::write(piece);
    return std::ferror(stdout) == 0;
  });
  support::write("\n");
  return std::nullopt;
}

int answer_all(std::string_view path, std::size_t steps) {
  support::input input(path);
  reader terms(input);
  return support::answer_each(
      input, [&] { return terms.next_term(); },
      [&](std::span<const source_line> lines) { return answer(lines, steps); });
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
