// graft-z3: shows a few of Z3's terms before and after the rules, and has Z3 confirm each result.
#include <string>
#include <string_view>

#include "support/output.hpp"
#include "z3/simplifier.hpp"

namespace {

bool show(std::string_view title, const z3::expr& term) {
  const smt::simplified result = smt::simplify(term);
  const bool confirmed = smt::proved_equal(term, result.term);
  std::string fired;
  for (const std::string_view name : result.fired) (fired += ' ') += name;
  support::write_line(title);
  support::write_line("  before: " + term.to_string());
  support::write_line("  after:  " + result.term.to_string());
  support::write_line("  rules: " + fired);
  support::write_line(confirmed ? "  Z3 proves them equal." : "  Z3 does not prove them equal.");
  return confirmed;
}

}  // namespace

int main(int argc, char** /*argv*/) {
  if (argc > 1) {
    support::report("usage: graft-z3");
    return support::exit_usage;
  }
  z3::set_param("pp.single_line", true);
  z3::context context;
  const z3::expr x = context.real_const("x");
  const z3::expr y = context.real_const("y");
  const z3::expr n = context.int_const("n");
  const z3::expr p = context.bool_const("p");
  const z3::expr huge = context.int_val("100000000000000000000");

  bool confirmed = show("Like terms meet anywhere in a sum.", x / 3 + y + (x / 6 - y));
  confirmed &= show("Constants have any size.", huge * (huge * n + 1) - huge);
  confirmed &= show("A real bound may be a fraction.", 3 * x + 1 <= 5);
  confirmed &= show("An integer bound may not, so that rule declines.", 3 * n + 1 <= 5);
  confirmed &= show("A condition meets its negation anywhere in a list.", (x < y && p) && x >= y);
  return support::finish_output("graft-z3", confirmed ? 0 : support::exit_failure);
}
