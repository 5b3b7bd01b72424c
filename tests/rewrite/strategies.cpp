#include <optional>
#include <string>

#include <graft/rewrite/strategies.hpp>

#include "support/algebra.hpp"
#include "support/catch.hpp"
#include "support/makers.hpp"

namespace strategies_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace graft::strategies;
using namespace support;

constexpr auto expand = graft::rules(rule<"expand">(x * (y + z), x* y + x * z));
constexpr auto flip = graft::rules(rule<"flip">(x + y, y + x));

TEMPLATE_TEST_CASE("strategies compose", "", variant_maker, arena_maker) {
  TestType make;
  using node = typename TestType::node;
  const auto after = [&](const auto& strategy, const char* text) {
    return graft::to_string(graft::run(strategy, make(text)).node);
  };

  SECTION("top_down goes on into a result, and bottom_up does not") {
    const char* term = "(* p (+ q (+ r s)))";
    CHECK(after(top_down(once<expand>), term) == "(+ (* p q) (+ (* p r) (* p s)))");
    CHECK(after(bottom_up(once<expand>), term) == "(+ (* p q) (* p (+ r s)))");
  }

  SECTION("bottom_up sees rewritten operands, and top_down does not") {
    CHECK(after(bottom_up(once<algebra>), "(- (+ p 0) p)") == "0");
    CHECK(after(top_down(once<algebra>), "(- (+ p 0) p)") == "(- p p)");
  }

  SECTION("sequence runs each, and first_of the first that applies") {
    CHECK(after(sequence(once<flip>, once<expand>, once<flip>), "(* p (+ q r))") ==
          "(+ (* p r) (* p q))");
    CHECK(after(first_of(once<expand>, once<algebra>, once<flip>), "(+ p 0)") == "p");
    CHECK(after(first_of(once<expand>, once<algebra>, once<flip>), "(+ p q)") == "(+ q p)");
  }

  SECTION("repeating a pass agrees with the normal form") {
    CHECK(after(repeat(bottom_up(once<algebra>)), "(- (* (+ p 2) 3) 6)") == "(* p 3)");
    CHECK(after(normal_form<algebra>, "(- (* (+ p 2) 3) 6)") == "(* p 3)");
  }

  SECTION("one budget covers the run") {
    const auto result = graft::run(repeat(bottom_up(once<flip>)), make("(+ p q)"),
                                   graft::budget{.steps = 4, .steps_per_node = 1});
    CHECK(result.reason == graft::stop_reason::budget);
    CHECK(result.steps == 7);
    CHECK(result.last_rules.contains("flip"));
  }

  SECTION("a function is a strategy, and sharing is kept") {
    node tower = make("p");
    for (int level = 0; level < 60; ++level) tower = make.apply("*", {tower, tower});
    const node leaf = make("p");
    int calls = 0;
    const auto rename = [&](const node& term) {
      return ++calls, graft::equal(term, leaf) ? std::optional(make("q")) : std::nullopt;
    };
    const node down = graft::run(top_down(rename), tower).node;
    CHECK(calls == 61);
    CHECK(graft::equal(graft::run(bottom_up(rename), tower).node, down));
    CHECK(calls == 122);
    CHECK(make.same(make.operand(down, 0), make.operand(down, 1)));
    CHECK(make.same(graft::run(top_down(rename), down).node, down));
  }
}

}  // namespace strategies_test
