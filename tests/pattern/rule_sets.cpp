#include <string_view>

#include <graft/check/assertions.hpp>
#include <graft/pattern/rule.hpp>

#include "support/algebra.hpp"
#include "support/catch.hpp"
#include "support/tree_checks.hpp"

namespace rule_sets_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support::tree;

static_assert(graft::rewrites_to<support::algebra, (a + 1) + 2, a + 3>);
static_assert(graft::rewrites_to<support::algebra, min(max(b, a), a) * 2 / 2, a>);

constexpr auto flagged = graft::rules(rule<"flag">(support::f(x, true), x));
static_assert(graft::rewrites_to<flagged, support::f(a, true), a>);

// A tag that takes no operands needs no call.
constexpr graft::op<"nil", 0> nil;
constexpr auto bare =
    graft::rules(rule<"f">(support::f(nil, x), nil), rule<"add">(nil + x, -nil()));
static_assert(graft::rewrites_to<bare, support::f(nil(), a), nil>);
static_assert(graft::rewrites_to<bare, nil + b, -nil()>);
static_assert(graft::leaves_alone<bare, a + nil>);

// A pattern holds no node, so there is no temporary to outlive.
template <class Operand>
concept joins_a_pattern = requires(Operand operand) { x + operand; };
static_assert(joins_a_pattern<int>);
static_assert(!joins_a_pattern<Expr>);

constexpr auto is_p = [](const auto& m) { return m[x]->name == "p"; };
constexpr auto is_q = [](const auto& m) { return m[x]->name == "q"; };
constexpr unsigned first_line = __LINE__ + 1;
constexpr auto library = graft::rules(rule<"one">(x * 1, x), rule<"p">(-x, 1).when(is_p));
constexpr auto overrides = graft::rules(rule<"any">(x * y, y), rule<"q">(-x, 2).when(is_q));
constexpr auto overridden = overrides + library;
constexpr auto extended = graft::rules(library, rule<"rest">(-x, 3), overrides);
constexpr auto reduced = graft::without<"any", "p">(overridden);
constexpr auto nothing = graft::rules();

// The first rule declines where its operand is not unary, so the second can fire.
constexpr auto copying = graft::rules(rule<"copy">(x * y, like(x, y)), rule<"narrower">(x * 1, x));
static_assert(graft::well_formed<copying>);
static_assert(graft::well_formed<overridden>);
static_assert(overridden.size() == 4 && reduced.size() == 2 && reduced[1].name == "one");

// A build step counts operands in one byte, so a longer result must be refused.
constexpr auto seven = (x + x) + (x + x);
constexpr auto thirty_one = (seven + seven) + (seven + seven);
constexpr auto half = (thirty_one + thirty_one) + (thirty_one + thirty_one);
constexpr auto sized = graft::rules(rule<"255">(-x, half* half), rule<"256">(~x, -(half* half)));
static_assert(graft::detail::resolved_rule<sized, 0>.problem.what == graft::detail::mistake::none);
static_assert(graft::detail::resolved_rule<sized, 1>.problem.what ==
              graft::detail::mistake::too_large);

TEST_CASE("concatenation keeps the order, and may shadow") {
  CHECK(applied<overridden>("(* p 1)") == "1");
  CHECK(applied<extended>("(* p 1)") == "p");
  CHECK(rewritten<overridden>("(+ (neg p) (neg q))") == "(+ 1 2)");
  CHECK(rewritten<extended>("(+ (neg p) (neg q))") == "(+ 1 3)");
}

TEST_CASE("rules are removed by name") {
  CHECK(rewritten<reduced>("(+ (neg p) (* (neg q) 1))") == "(+ (neg p) 2)");
}

TEST_CASE("an empty set changes nothing") { CHECK(rewritten<nothing>("(* p 1)") == "(* p 1)"); }

TEST_CASE("a rule knows where it was written") {
  CHECK(library[0].line == first_line);
  CHECK(std::string_view(library[0].file).ends_with("rule_sets.cpp"));
}

}  // namespace rule_sets_test
