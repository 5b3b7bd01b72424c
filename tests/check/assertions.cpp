#include <graft/check/assertions.hpp>

#include <span>

#include <graft/bind/arena_binders.hpp>
#include <graft/check/termination.hpp>
#include <graft/rewrite/facts.hpp>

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

struct limits {
  int most;
  int asked = 0;
};
constexpr limits tight{2};
constexpr limits loose{8};
constexpr auto limited = graft::rules(rule<"small">(x << c0, x).when([](const auto& m) {
  ++m.context().asked;
  return m.value(c0).bits <= m.context().most;
}));
static_assert(graft::rewrites_to<limited, a << 5, a, graft::with_context(loose)>);
static_assert(graft::leaves_alone<limited, a << 5, graft::with_context(tight)>);
static_assert(
    graft::handled_by<limited, a << 2, "small", graft::max_steps(1), graft::with_context(tight)>);

template <class Term>
struct truncating : graft::ir_traits<Term> {
  using arithmetic = graft::scalar_arithmetic<graft::division::truncating>;
};
struct height {
  using fact = int;
  constexpr int operator()(graft::term<> /*node*/, std::span<const int> operands) const {
    return operands.empty() ? 0 : operands[0] + 1;
  }
};
template <class Ir>
using heights = graft::facts<height, Ir>;
constexpr auto height_of = graft::fact_query<"height", height>([](int found) { return found; });
constexpr auto measured = graft::rules(rule<"measure">(~x, fold(-7 / height_of(x))));
static_assert(graft::rewrites_to<measured, ~-(a + b), -4, graft::test_context<heights>>);
static_assert(graft::rewrites_to<measured, ~-(a + b), -3, graft::test_context<heights>,
                                 graft::test_traits<truncating>>);

// On an IR with binders the first rule can decline, so the second is no mistake.
constexpr auto floating = graft::rules(rule<"float">(as(z, ops::let(x, y)) + w, like(z, x, y + w)),
                                       rule<"unused">(ops::let(x, y) + w, y + w));
constexpr auto outwards = graft::path_order().precedence(ops::add);
static_assert(graft::terminates<floating, outwards>);

// A failure stops the compiler, so these read the text that it would print.
template <const auto& Rules, auto Term, auto Expected, auto... Options>
constexpr std::string_view shown =
    graft::detail::check::rewrite_finding<Rules, Term, Expected, false, Options...>.view();

TEST_CASE("a failed assertion has the actual term") {
  CHECK(shown<algebra, (a + 1) + 2, a + 4> == "(+ a 3), not (+ a 4), for (+ (+ a 1) 2)");
  CHECK(shown<algebra, narrow + 0, a> == "a, with other types, for (+ a 0)");
  CHECK(shown<seesaw, real * 1.5 + -2.25, real>.starts_with("(+ r -2.25), not r"));
  CHECK(shown<algebra, (a + 1) + -1, a, graft::max_steps(1)>.starts_with("no normal form"));
  CHECK(shown<seesaw, a - b, a>.starts_with("no normal form; last rules: there there"));
}

TEST_CASE("a failed assertion about a rule has the actual rule") {
  using graft::detail::check::handler_finding;
  CHECK(handler_finding<algebra, (a + 1) + 0, "gather">.view() ==
        "add-zero, not gather, for (+ (+ a 1) 0); it gives (+ a 1)");
  CHECK(handler_finding<algebra, a * b, "gather">.view() == "no rule, not gather, for (* a b)");
  CHECK(handler_finding<algebra, a + 0, "gathre">.view() == "no rule is named gathre");
}

}  // namespace check_tests::assertions
