// What the tests of statement lists share: reading, simplifying and comparing small programs.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <graft/rewrite/rule_counts.hpp>

#include "blocks/checker.hpp"
#include "blocks/interpreter.hpp"
#include "blocks/parser.hpp"
#include "blocks/rules.hpp"
#include "blocks/traits.hpp"
#include "support/catch.hpp"

namespace block_tests {

using namespace blocks;

// `line:column: cause`, or empty.
inline std::string text_of(const std::optional<Problem>& problem) {
  if (!problem) return {};
  return std::to_string(problem->where.line) + ':' + std::to_string(problem->where.column) + ": " +
         problem->cause;
}

inline Program read(const std::string& text) {
  Program program;
  std::optional<Problem> problem = parse(text, program);
  if (!problem) problem = check(program);
  if (problem) FAIL(text_of(problem) << " in\n" << text);
  return program;
}

// A function with the parameters that the tests use.
inline std::string in_function(const std::string& body) {
  return "def main(x, y, n, j, p: bool, q: bool, xs: i64[n], ys: i64[n]) {\n" + body + "\n}";
}

// The same for programs that differ only in their names. It shows that the printed form parses.
inline std::string canonical(const Program& program) {
  Program again = read(print(program));
  for (std::size_t i = 0; i < again.names.texts.size(); ++i) {
    again.names.texts[i] = 'v' + std::to_string(i);
  }
  return print(again);
}

template <const auto& Book>
auto simplify(Program& program, graft::rule_counts& counts, graft::budget limits = {}) {
  auto result = block::simplify_program<Book>(
      block::program<Statement, Block>{program.constants, program.functions},
      Traits{&program.names}, graft::observed_by(counts), limits);
  program.constants = result.node.constants;
  program.functions = result.node.functions;
  return result;
}

template <const auto& Book = plain_book>
void check_program(const std::string& before, const std::string& after) {
  Program program = read(before);
  graft::rule_counts counts;
  CHECK(simplify<Book>(program, counts).reason == graft::stop_reason::done);
  INFO(before << "\nbecame\n" << print(program));
  CHECK(text_of(check(program)).empty());
  CHECK(canonical(program) == canonical(read(after)));
}

template <const auto& Book = plain_book>
void check_becomes(const std::string& before, const std::string& after) {
  check_program<Book>(in_function(before), in_function(after));
}

template <const auto& Book = plain_book>
void check_stays(const std::string& body) {
  check_becomes<Book>(body, body);
}

inline std::string shown(const std::vector<Value>& values) {
  std::string text;
  for (const Value& value : values) text += (text.empty() ? "" : "; ") + show(value);
  return text;
}

// Runs the last function.
inline Outcome run_on(const Program& program, const std::vector<std::string>& written,
                      std::size_t max_steps = 100'000) {
  std::vector<Value> arguments;
  for (const Binding& parameter : program.functions.back()->parameters) {
    arguments.push_back(read_value(written.at(arguments.size()), parameter.type).value());
  }
  return run(program, program.functions.size() - 1, arguments, {max_steps});
}

// What is printed, and then the results or the failure.
inline std::string outcome(const Program& program, const std::vector<std::string>& written) {
  const Outcome ended = run_on(program, written);
  return ended.printed + (ended.failure ? "failed: " + ended.failure->cause : shown(ended.values));
}

template <const auto& Book = plain_book>
Program simplified(const std::string& text) {
  Program program = read(text);
  graft::rule_counts counts;
  simplify<Book>(program, counts);
  return read(print(program));
}

inline Name named(const Program& program, const std::string& text) {
  for (std::size_t i = 0; i < program.names.texts.size(); ++i) {
    if (program.names.texts[i] == text) return static_cast<Name>(i);
  }
  FAIL("no name is written " << text);
  return {};
}

}  // namespace block_tests
