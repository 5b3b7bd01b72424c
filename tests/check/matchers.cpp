#include <graft/check/catch2.hpp>

#include "check/algebra.hpp"
#include "support/catch.hpp"
#include "support/makers.hpp"

namespace check_tests::matchers {

using namespace graft::matchers;

TEMPLATE_TEST_CASE("Catch2 matches and prints terms", "", support::arena_maker,
                   support::class_maker) {
  using node = typename TestType::node;
  TestType term;
  const node sum = term("(+ (+ p 1) 2)");
  CHECK(Catch::StringMaker<node>::convert(sum) == "(+ (+ p 1) 2)");
  CHECK_THAT(sum, equals_term(term("(+ (+ p 1) 2)")) && !equals_term(term("(+ p 3)")));
  CHECK_THAT(sum, rewrites_to<algebra>(term("(+ p 3)")));
  CHECK_THAT(sum, !rewrites_to<algebra>(sum, graft::max_steps(0)));
  CHECK_THAT(sum,
             (is_handled_by<algebra, node>("gather") && !is_handled_by<algebra, node>("undo")));
  CHECK_THAT(sum, !(is_left_alone<algebra, node>()));
  CHECK_THAT(term("(* p 2)"), (is_left_alone<algebra, node>()));

  const auto wrong = rewrites_to<algebra>(term("q"));
  CHECK_FALSE(wrong.match(sum));
  CHECK(wrong.toString() == "rewrites to q (gives (+ p 3))");
  CHECK_FALSE(wrong.match(term("(+ r 0)")));
  CHECK(wrong.toString() == "rewrites to q (gives r)");
}

}  // namespace check_tests::matchers
