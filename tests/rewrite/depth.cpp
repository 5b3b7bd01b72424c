// Terms far deeper than the stack, whether they come as input or the rules make them.
#include <cstddef>
#include <string>

#include <graft/ir/equal.hpp>
#include <graft/rewrite/strategies.hpp>

#include "support/algebra.hpp"
#include "support/catch.hpp"
#include "support/makers.hpp"
#include "support/small_stack.hpp"

namespace depth_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support;

// Quicker than the makers, which look operators up by name.
template <auto Op, class Node, class... Others>
Node make_op(const Node& first, const Others&... others) {
  using traits = graft::ir_traits<Node>;
  using table = graft::detail::table_of<traits>;
  Node operands[] = {first, others...};
  const auto origin = graft::detail::borrow(traits{}, first);
  return traits::build(typename table::template at<table::index_of(Op.id)>{}, operands,
                       {origin, graft::detail::type_of(traits{}, origin)});
}

constexpr auto peano = graft::rules(
    rule<"add-zero">(0 + y, y), rule<"add">(succ(x) + y, succ(x + y)), rule<"mul-zero">(0 * y, 0),
    rule<"mul">(succ(x) * y, y + x * y), rule<"fact-zero">(fact(0), succ(0)),
    rule<"fact">(fact(succ(x)), succ(x) * fact(x)));

TEMPLATE_TEST_CASE("Peano factorial of 9", "", class_maker, arena_maker) {
  on_small_stack([] {
    TestType make;
    auto nine = make("0");
    for (int i = 0; i < 9; ++i) nine = make_op<succ>(nine);
    const auto result = graft::rewrite<peano>(make_op<fact>(nine));
    CHECK(result.reason == graft::stop_reason::done);
    const std::string text = graft::to_string(result.node);
    CHECK(text.find_first_not_of("(succ ") == 362880 * std::string("(succ ").size());
    CHECK(text.substr(text.find('0')) == "0" + std::string(362880, ')'));
  });
}

// The result's operands change places, and it has its own operator both inside and at its root.
constexpr auto rotating =
    graft::rules(rule<"rotate">(select(succ(x), y, z), select(x, select(true, z, z), y)),
                 rule<"pick">(select(true, y, z), y), rule<"stop">(select(0, y, z), y));

TEST_CASE("a long chain of rewrites at one root") {
  on_small_stack([] {
    arena_maker make;
    auto count = make("0");
    for (int i = 0; i < 10'001; ++i) count = make_op<succ>(count);
    const auto term = make_op<graft::ops::select>(count, make("p"), make("q"));
    const auto result = graft::rewrite<rotating>(term);
    CHECK(graft::to_string(result.node) == "q");
    CHECK(result.steps == 2 * 10'001 + 1);
    const auto cut = graft::rewrite<rotating>(term, graft::max_steps(20'000));
    CHECK(graft::to_string(cut.node) == "(select (succ 0) p q)");
    CHECK(cut.reason == graft::stop_reason::budget);
  });
}

TEMPLATE_TEST_CASE("100,000 nested additions of 0", "", class_maker, arena_maker) {
  on_small_stack([] {
    TestType make;
    const auto zero = make("0");
    auto term = make("p");
    for (int i = 0; i < 100'000; ++i) term = make_op<graft::ops::add>(term, zero);
    const auto result = graft::rewrite<algebra>(term, graft::budget{.steps = 0});
    CHECK(graft::to_string(result.node) == "p");
    CHECK(result.steps == 100'000);
    CHECK(result.reason == graft::stop_reason::done);
    using namespace graft::strategies;
    CHECK(graft::to_string(graft::run(bottom_up(once<algebra>), term).node) == "p");
    CHECK(graft::run(top_down(once<algebra>), term).steps == 50'000);
  });
}

TEMPLATE_TEST_CASE("a left-leaning or of a million comparisons", "[long]", class_maker,
                   arena_maker) {
  on_small_stack([] {
    TestType make;
    const auto comparison = make("(< p q)");
    auto term = make("(< (+ p 0) q)");
    auto expected = comparison;
    for (int i = 1; i < 1'000'000; ++i) {
      term = make_op<graft::ops::logical_or>(term, comparison);
      expected = make_op<graft::ops::logical_or>(expected, comparison);
    }
    const auto result = graft::rewrite<algebra>(term).node;
    CHECK(graft::equal(result, expected));
    CHECK(graft::to_string(result).size() == 999'999 * std::string("(||  (< p q))").size() + 7);
  });
}

constexpr auto computed_sum =
    graft::rules(rule<"add-zero">(0 + y, y), rule<"add">(succ(x) + y, [](const auto& m) {
                   return m.make(succ, m.make(graft::ops::add, m[x], m[y]));
                 }));

TEST_CASE("depth that lambdas make is safe, and captures are not visited again") {
  on_small_stack([] {
    classes::Expr number = classes::number(0);
    for (int i = 0; i < 30'000; ++i) number = make_op<succ>(number);
    const auto result =
        graft::rewrite<computed_sum>(make_op<graft::ops::add>(number, classes::number(0)));
    CHECK(result.steps == 30'001);
    CHECK(graft::equal(result.node, number));
  });
}

}  // namespace depth_test
