#include <graft/ir/print.hpp>
#include <graft/match/match.hpp>

#include "support/catch.hpp"
#include "support/makers.hpp"

namespace match_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support;

TEMPLATE_TEST_CASE("one pattern is matched, and its captures are read", "", class_maker,
                   variant_maker, arena_maker) {
  TestType make;
  const auto term = make("(+ (- p q) (* r 4))");
  const auto found = graft::match<comm(x * c0 + y)>(term);
  REQUIRE(found);
  CHECK(graft::to_string(found[x]) == "r");
  CHECK(graft::to_string(found[c0]) == "4");
  CHECK(make.same(found[y], make.operand(term, 0)));
  CHECK_FALSE(graft::match<x * c0 + y>(term));
  CHECK(graft::match<(_ + _ * c0).when(c0 > 3)>(term));
  CHECK_FALSE(graft::match<(_ + _ * c0).when(c0 > 4)>(term));
}

TEST_CASE("a match takes no reference until a handle is asked for") {
  const classes::Expr term = class_maker{}("(- (* p 4) (* p 4))");
  const long taken = classes::counted.references_taken;
  const auto found = graft::match<as(y, x * c0) - y>(term);
  REQUIRE(found);
  CHECK(found.value(c0) == 4);
  CHECK(found.view(x)->kind == classes::Kind::name);
  CHECK(classes::counted.references_taken == taken);
}

TEST_CASE("a match gives a rest capture, and its lambdas a context") {
  arena_maker make;
  const auto found = graft::match<list(x, xs)>(make("(list p q r)"));
  REQUIRE(found);
  CHECK(found[xs] == std::vector{make("q"), make("r")});

  constexpr auto small = (-c0).when([](const auto& m) { return m.value(c0).bits < m.context(); });
  int limit = 5;
  CHECK(graft::match<small>(make("(neg 4)"), graft::with_context(limit)));
  CHECK_FALSE(graft::match<small>(make("(neg 5)"), graft::with_context(limit)));
}

}  // namespace match_test
