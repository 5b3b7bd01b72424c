// graft-query: shows a few plans before and after the rules, and debugs a rule that does not fire.
#include <string>
#include <string_view>

#include "query/optimiser.hpp"
#include "support/output.hpp"

namespace {

using namespace query;

void show(std::string_view title, const Plan& plan) {
  support::write_line(title);
  support::write_line("  before: " + to_text(plan));
  support::write_line("  after:  " + to_text(optimise(plan)));
}

}  // namespace

int main(int argc, char** /*argv*/) {
  if (argc > 1) {
    support::report("usage: graft-query");
    return support::exit_usage;
  }
  const Plan orders = scan("orders", {"item", "price", "tax"});
  const Plan archive = scan("archive", orders->columns);
  const Plan people = scan("people", {"age", "budget"});
  const Plan cheap = less(column("price"), number(10));

  show("Each condition goes to the side of a join that has its columns.",
       filter(join(orders, people, all({})), all({cheap, less(column("age"), number(30)),
                                                  less(column("price"), column("budget"))})));
  show("A filter goes into each input of a union.", filter(unite({orders, archive}), cheap));

  const Plan gross = add(column("price"), column("tax"));
  const Plan taxed = filter(project(orders, {{"price", gross}}), cheap);
  show("This filter stays above its projection.", taxed);
  support::write_line("  why not below-project: " + explain("below-project", taxed));

  // The rule is right: below the projection, `price` is the price without tax.
  show("With a name of its own for the sum, `price` keeps its meaning, and the rule fires.",
       filter(project(orders, {{"price", column("price")}, {"gross", gross}}), cheap));
  return support::finish_output("graft-query", 0);
}
