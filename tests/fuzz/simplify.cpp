// graft-simplify: each line is refused with a located error, or else it and its simplified form
// print as text that reads back as the same term, and have the same value.
#include <optional>
#include <string>

#include <graft/ir/print.hpp>
#include <graft/ir/walk.hpp>

#include "fuzz/target.hpp"
#include "simplify/parser.hpp"
#include "simplify/reference.hpp"
#include "simplify/simplifier.hpp"

namespace fuzz {
namespace {

// The arena holds one copy of each term, so the same handle means the same text.
void read_back(simplify::term root, simplify::parser& source) {
  const std::string printed = graft::to_string(root);
  const std::optional<simplify::term> again = source.parse(printed);
  require(again.has_value(), "a printed term parses", printed + '\n' + source.error().cause);
  require(*again == root, "a printed term reads back as itself", printed);
}

void compare_values(simplify::term given, simplify::term simplified) {
  support::random random(1);
  for (int trial = 0; trial < 3; ++trial) {
    reference::environment names;
    graft::walk(given, [&](simplify::term at) {
      if (at.is(graft::ops::variable)) names[at.name()] = random.between(-9, 9);
    });
    const reference::value before = reference::evaluate(given, names);
    const reference::value after = reference::evaluate(simplified, names);
    require(!before || !after || before == after, "simplifying keeps the value",
            graft::to_string(given) + "\nbecame\n" + graft::to_string(simplified));
  }
}

bool try_line(std::string_view line, simplify::simplifier& simplifier) {
  simplifier.clear();
  simplify::parser source(simplifier.terms());
  const std::optional<simplify::term> parsed = source.parse(line);
  if (!parsed) {
    require_error_in_line(line, source.error().column, source.error().cause);
    return false;
  }
  read_back(*parsed, source);
  const auto result = simplifier.run(*parsed);
  require(result.reason == graft::stop_reason::done, "the default budget is enough", line);
  require(result.node.type() == parsed->type(), "simplifying keeps the type", line);
  read_back(result.node, source);
  compare_values(*parsed, result.node);
  return true;
}

}  // namespace

bool simplify_target(std::string_view bytes) {
  memory_file file(bytes);
  simplify::simplifier simplifier;
  bool accepted = true;
  while (const std::optional<support::line> line = file.input().next_line(size_limit)) {
    if (!simplify::is_blank(line->text)) accepted = try_line(line->text, simplifier) && accepted;
  }
  return accepted && file.input().error().empty();
}

}  // namespace fuzz
