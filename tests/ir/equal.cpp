#include <string>

#include <graft/ir/equal.hpp>

#include "support/algebra.hpp"
#include "support/catch.hpp"
#include "support/makers.hpp"
#include "support/small_stack.hpp"

namespace equal_test {

using namespace support;

TEMPLATE_TEST_CASE("terms are equal when their text is", "", class_maker, variant_maker,
                   arena_maker) {
  TestType make;
  support::random rng(1);
  int equal_pairs = 0;
  for (int i = 0; i < 2000; ++i) {
    const std::string first = random_term(rng, i % 3);
    const std::string second = rng.one_in(8) ? first : random_term(rng, i % 3);
    equal_pairs += first == second ? 1 : 0;
    REQUIRE(graft::equal(make(first), make(second)) == (first == second));
    REQUIRE((graft::hash(make(first)) == graft::hash(make(second))) == (first == second));
  }
  CHECK(equal_pairs > 200);
}

TEMPLATE_TEST_CASE("shared terms are compared and hashed once for each node", "", class_maker,
                   variant_maker) {
  TestType make;
  const auto tower = [&](const char* leaf) {
    auto term = make(leaf);
    for (int level = 0; level < 200; ++level) term = make.apply("*", {term, term});
    return term;
  };
  CHECK(graft::equal(tower("p"), tower("p")));
  CHECK(graft::hash(tower("p")) == graft::hash(tower("p")));
  CHECK_FALSE(graft::equal(make.apply("+", {tower("p"), tower("p")}),
                           make.apply("+", {tower("p"), tower("q")})));
}

TEST_CASE("a difference at the bottom of a deep term is found") {
  on_small_stack([] {
    const auto chain = [](const char* leaf) {
      classes::Expr term = classes::name(leaf);
      for (int i = 0; i < 100'000; ++i) term = classes::operation(classes::Kind::succ, {&term, 1});
      return term;
    };
    CHECK(graft::equal(chain("p"), chain("p")));
    CHECK_FALSE(graft::equal(chain("p"), chain("q")));
    CHECK(graft::hash(chain("p")) != graft::hash(chain("q")));
  });
}

}  // namespace equal_test
