// graft-blocks: a program is refused with a located error, or else it and its simplified forms pass
// the checker, and print as text that reads back as itself. Nothing is run: the interpreter has no
// step limit.
#include <optional>
#include <string>

#include "blocks/checker.hpp"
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

void try_simplifying(blocks::Program program, blocks::Book book) {
  const blocks::Simplified result = blocks::simplify(program, book, {});
  if (result.error) fail("a checked program can be simplified", result.error->message);
  require(result.reason == graft::stop_reason::done, "the default budget is enough");
  if (const auto problem = blocks::check(program)) {
    fail("a simplified program passes the checker", problem->cause + '\n' + blocks::print(program));
  }
  read_back(program);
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
