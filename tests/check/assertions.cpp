#include <graft/check/assertions.hpp>

#include "check/algebra.hpp"
#include "support/catch.hpp"

namespace check_tests::assertions {

static_assert(graft::rewrites_to<algebra, (a + 1) + 2, a + 3>);
static_assert(graft::rewrites_to<algebra, min(max(b, a), a) - a, 0>);
static_assert(graft::leaves_alone<algebra, a * 3 / 2>);
static_assert(graft::handled_by<algebra, (a + 1) + 0, "add-zero">);
// The rule that runs inside must_simplify is not the one that handles the term.
static_assert(graft::handled_by<algebra, (a + b) - a, "undo">);

constexpr auto seesaw = graft::rules(rule<"there">(x - y, y - x), rule<"fold">(x * 1.5, x));
constexpr auto narrow = graft::test_leaf<"a">(graft::int_type(8));
constexpr auto real = graft::test_leaf<"r">(graft::float_type());

// A failure stops the compiler, so these read the text that it would print.
template <const auto& Rules, auto Term, auto Expected>
constexpr std::string_view shown =
    graft::detail::check::rewrite_finding<Rules, Term, Expected, false>.view();

TEST_CASE("a failed assertion has the actual term") {
  CHECK(shown<algebra, (a + 1) + 2, a + 4> == "(+ a 3)");
  CHECK(shown<algebra, narrow + 0, a> == "a, with other types");
  CHECK(shown<seesaw, real * 1.5 + -2.25, real> == "(+ r -2.25)");
  CHECK(shown<seesaw, a - b, a>.starts_with("no normal form; last rules: there there"));
}

TEST_CASE("a failed assertion about a rule has the actual rule") {
  using graft::detail::check::handler_finding;
  CHECK(handler_finding<algebra, (a + 1) + 0, "gather">.view() == "add-zero gives (+ a 1)");
  CHECK(handler_finding<algebra, a * b, "gather">.view() == "no rule applies to (* a b)");
  CHECK(handler_finding<algebra, a + 0, "gathre">.view() == "no rule has that name");
}

}  // namespace check_tests::assertions
