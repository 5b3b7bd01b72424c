// graft-graph: a program is refused with a located error, or else, before and after each phase, it
// passes the checker, prints as text that reads back as itself, and can be drawn and run.
// Threading keeps its effects and their order.
#include <optional>
#include <string>

#include "fuzz/target.hpp"
#include "graph/checker.hpp"
#include "graph/interpreter.hpp"
#include "graph/parser.hpp"
#include "graph/passes.hpp"
#include "graph/printer.hpp"

namespace fuzz {
namespace {

constexpr std::size_t graph_steps = 500;

cps::outcome try_world(cps::world& program, const std::string& stage) {
  const std::string printed = cps::print(program.roots);
  if (const cps::problem problem = cps::world_problem(program)) {
    fail("a " + stage + " program passes the checker", *problem + '\n' + printed);
  }
  cps::world again;
  if (const auto error = cps::parse(printed, again)) {
    fail("the text of a " + stage + " program parses", error->cause + '\n' + printed);
  }
  require_same_text(printed, cps::print(again.roots));
  require(cps::draw(program).ends_with("}\n"), "a drawing is complete");
  const std::int32_t inputs[] = {3, 1};
  cps::outcome ended = cps::run(program.roots.front(), inputs, graph_steps);
  require(ended.error != "", "a failed run has a cause");
  return ended;
}

// Threading keeps the order of the effects that it chains. One in a function that returns may stay
// off the chain, and one in a callback of outside code may be performed ahead.
bool only_jumps(const cps::world& program) {
  for (cps::node any : cps::reachable(program)) {
    const bool folds =
        any->kind == cps::kind::primitive && (any->name == "fold" || any->name == "iterate");
    if (folds || (any->kind == cps::kind::function && !cps::is_continuation(any->type)))
      return false;
  }
  return true;
}

}  // namespace

bool graph_target(std::string_view bytes) {
  const std::optional<std::string> text = memory_file(bytes).whole();
  if (!text) return false;
  cps::world program;
  if (const auto error = cps::parse(*text, program)) {
    require_error_in_text(*text, error->where.line, error->where.column, error->cause);
    return false;
  }
  const cps::outcome before = try_world(program, "parsed");
  const bool comparable =
      !before.error && only_jumps(program) && before.output.find("<function>") == std::string::npos;
  if (const auto error = cps::add_memory(program).error) {
    require(!error->message.empty(), "a refusal to thread has a cause");
  }
  const cps::outcome after = try_world(program, "threaded");
  if (comparable && !after.error)
    require(before.effects == after.effects, "threading keeps the effects");
  require(cps::simplify(program).reason == graft::stop_reason::done,
          "the default budget is enough");
  try_world(program, "simplified");
  return true;
}

}  // namespace fuzz
