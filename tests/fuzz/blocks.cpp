// graft-blocks: a program is refused with a located error, or else it and its simplified forms pass
// the checker, print as text that reads back as itself, and run within the step limit. If a run
// succeeds, that of each simplified form prints and gives the same, in not many more steps.
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "blocks/checker.hpp"
#include "blocks/interpreter.hpp"
#include "blocks/parser.hpp"
#include "blocks/printer.hpp"
#include "blocks/simplifier.hpp"
#include "fuzz/target.hpp"

namespace fuzz {
namespace {

std::optional<blocks::Problem> read_checked(std::string_view text, blocks::Program& program) {
  const std::optional<blocks::Problem> problem = blocks::parse(text, program);
  return problem ? problem : blocks::check(program);
}

void read_back(const blocks::Program& program) {
  const std::string printed = blocks::print(program);
  blocks::Program again;
  if (const auto problem = read_checked(printed, again)) {
    fail("a printed program is accepted", problem->cause + '\n' + printed);
  }
  require_same_text(printed, blocks::print(again));
}

constexpr std::size_t max_steps = 2'000;

// Every number and every dimension is `size`, so that most annotations hold.
std::vector<blocks::Value> arguments_for(const blocks::BlockNode& function, std::int64_t size) {
  constexpr std::int64_t block_bytes = 256;
  constexpr std::size_t most_dimensions = 3;  // further ones are empty, to keep arrays small
  std::vector<blocks::Value> arguments;
  for (const blocks::Binding& parameter : function.parameters) {
    const blocks::Type& type = parameter.type;
    blocks::Value value{type.sort, type.sort == blocks::Sort::boolean ? size % 2 : size,
                        type.element};
    if (type.sort == blocks::Sort::memory) value.number = block_bytes;
    while (value.shape.size() < type.dimensions.size()) {
      value.shape.push_back(value.shape.size() < most_dimensions ? size : 0);
    }
    if (type.has_elements()) {
      value.storage = std::make_shared<blocks::Storage>();
      for (std::int64_t i = 0; i < value.count(); ++i) value.store(i, (i + 1) % size);
    }
    arguments.push_back(value);
  }
  return arguments;
}

std::string observed(const blocks::Outcome& outcome) {
  if (outcome.failure) return outcome.printed + outcome.failure->cause;
  std::string text = outcome.printed;
  for (const blocks::Value& value : outcome.values) text += blocks::show(value) + '\n';
  return text;
}

// The simplifier assumes that nothing reads a dummy, or an array whose memory was overwritten.
bool has_one_meaning(const blocks::Program& program) {
  const std::string text = blocks::print(program);
  return text.find("dummy") == std::string::npos && text.find('@') == std::string::npos;
}

void compare_runs(const blocks::Program& before, const blocks::Program& after) {
  if (before.functions.empty()) return;
  const std::size_t last = before.functions.size() - 1;
  const bool comparable = has_one_meaning(before);
  for (const std::int64_t size : {0, 2, 3}) {
    const std::vector<blocks::Value> arguments = arguments_for(*before.functions[last], size);
    const blocks::Outcome expected = blocks::run(before, last, arguments, {max_steps});
    require(expected.steps <= max_steps, "a run keeps to its limit");
    // Each index may gain a bounds check for each view that it goes through, and each statement
    // may be hoisted to where it runs once though it never did.
    const std::size_t allowed = 100 * expected.steps + 4 * after.names.texts.size();
    const blocks::Outcome found = blocks::run(after, last, arguments, {allowed});
    // What failed may have been dead, and so have been deleted.
    if (expected.failure || !comparable || observed(found) == observed(expected)) continue;
    fail("a simplified program does the same",
         observed(expected) + "\nbecame\n" + observed(found) + "\nin\n" + blocks::print(after));
  }
}

void try_simplifying(const blocks::Program& original, blocks::Book book) {
  blocks::Program program = original;
  const blocks::Simplified result = blocks::simplify(program, book, {});
  if (result.error) fail("a checked program can be simplified", result.error->message);
  require(result.reason == graft::stop_reason::done, "the default budget is enough");
  if (const auto problem = blocks::check(program)) {
    fail("a simplified program passes the checker", problem->cause + '\n' + blocks::print(program));
  }
  read_back(program);
  compare_runs(original, program);
}

}  // namespace

bool blocks_target(std::string_view bytes) {
  const std::optional<std::string> text = memory_file(bytes).whole();
  if (!text) return false;
  blocks::Program program;
  if (const auto problem = read_checked(*text, program)) {
    require_error_in_text(*text, problem->where.line, problem->where.column, problem->cause);
    return false;
  }
  read_back(program);
  try_simplifying(program, blocks::Book::plain);
  try_simplifying(program, blocks::Book::memory);
  return true;
}

}  // namespace fuzz
