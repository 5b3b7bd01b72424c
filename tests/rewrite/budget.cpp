#include <graft/rewrite/drivers.hpp>

#include "support/algebra.hpp"
#include "support/catch.hpp"
#include "support/makers.hpp"

namespace budget_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support;

constexpr auto looping = graft::rules(
    rule<"factor">(x * c0 + c1, (x + fold(c1 / c0)) * c0).when(c0 != 0 && c1 % c0 == 0),
    rule<"distribute">((x + c0) * c1, x* c1 + fold(c0 * c1)),
    rule<"grow">(succ(x), fact(succ(x + 1))));

TEMPLATE_TEST_CASE("rules that undo each other stop, and are named", "", class_maker, arena_maker) {
  TestType make;
  const auto result = graft::rewrite<looping>(make("(- q (+ (* p 4) 4))"),
                                              graft::budget{.steps = 1000, .steps_per_node = 2});
  CHECK(result.reason == graft::stop_reason::budget);
  CHECK(result.steps == 1000 + 2 * 7);
  CHECK(graft::to_string(result.node) == "(- q (+ (* p 4) 4))");
  CHECK(result.last_rules.contains("factor"));
  CHECK(result.last_rules.contains("distribute"));
}

TEST_CASE("the default budget stops a loop", "[long]") {
  arena_maker make;
  const auto result = graft::rewrite<looping>(make("(+ (* p 4) 4)"));
  CHECK(result.reason == graft::stop_reason::budget);
  CHECK(result.last_rules.size() == graft::recent_rules::capacity);
  CHECK(result.last_rules.contains("factor"));
  CHECK(result.last_rules.contains("distribute"));
}

TEST_CASE("a budget that runs out inside a result leaves a whole term") {
  const auto result = graft::rewrite<looping>(class_maker{}("(succ p)"), graft::max_steps(2));
  CHECK(graft::to_string(result.node) == "(fact (fact (succ (+ (+ p 1) 1))))");
  CHECK(result.reason == graft::stop_reason::budget);
}

TEST_CASE("the budget is the reason only if another rule would apply") {
  const classes::Expr term = class_maker{}("(+ (+ p 1) -1)");
  CHECK(graft::rewrite<algebra>(term, graft::max_steps(2)).reason == graft::stop_reason::done);
  const auto cut = graft::rewrite<algebra>(term, graft::max_steps(1));
  CHECK(cut.reason == graft::stop_reason::budget);
  CHECK(graft::to_string(cut.node) == "(+ p 0)");
  CHECK(cut.last_rules[0] == "gather");
  CHECK(class_maker::same(graft::rewrite<algebra>(term, graft::max_steps(0)).node, term));
}

}  // namespace budget_test
