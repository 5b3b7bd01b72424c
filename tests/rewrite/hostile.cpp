// The drivers and strategies on the hostile IR, against its interpreter and a plain recursion.
#include <optional>
#include <vector>

#include <graft/rewrite/drivers.hpp>
#include <graft/rewrite/outermost.hpp>
#include <graft/rewrite/rule_counts.hpp>
#include <graft/rewrite/worklist.hpp>

#include "rewrite/hostile_terms.hpp"
#include "support/catch.hpp"
#include "support/hostile_in_place.hpp"
#include "support/hostile_interpreter.hpp"
#include "support/hostile_ir.hpp"

namespace hostile_test {

template <const auto& Rules, class Traits>
Expr by_recursion(const Expr& node) {
  std::vector<Expr> operands = hostile::content(node).operands;
  for (Expr& operand : operands) operand = by_recursion<Rules, Traits>(operand);
  const Expr rebuilt = hostile::make_node(hostile::content(node), operands);
  const std::optional<Expr> next = graft::apply<Rules>(rebuilt, Traits{});
  return next ? by_recursion<Rules, Traits>(*next) : rebuilt;
}

using addresses = hostile::traits<with::identity>;
using temporaries = hostile::traits<with::identity | with::wrappers | with::types>;
using hinted = hostile::traits<with::views | with::identity | with::is_shared | with::dense_id |
                               with::builds_verbatim | with::rollback | with::refusing>;
using effectful = hostile::traits<with::handle_views | with::effects | with::sequence |
                                  with::evaluate_once | with::unshare | with::normalising>;

TEMPLATE_TEST_CASE("rewrite keeps the meaning on the hostile IR, and an observer changes nothing",
                   "", addresses, temporaries, hinted, effectful) {
  std::size_t steps = 0;
  for_random_terms<TestType>([&](const Expr& term) {
    const auto result = graft::rewrite<nesting>(term, TestType{});
    REQUIRE(result.reason == graft::stop_reason::done);
    for (const std::uint64_t seed : {1U, 2U})
      REQUIRE(hostile::evaluate(result.node, seed) == hostile::evaluate(term, seed));

    graft::rule_counts counts(nesting);
    const auto watched = graft::rewrite<nesting>(term, TestType{}, graft::observed_by(counts));
    REQUIRE(shown<TestType>(watched.node) == shown<TestType>(result.node));
    REQUIRE(watched.steps == result.steps);
    std::size_t heard = 0;
    for (int i = 0; i < nesting.rule_count; ++i)
      heard += counts.count(nesting.entries[i].info.name);
    REQUIRE(heard == result.steps);
    steps += result.steps;
  });
  CHECK(steps > 200);
}

TEMPLATE_TEST_CASE("rewrite gives what recursion over apply gives", "", addresses, temporaries) {
  for_random_terms<TestType>([](const Expr& term) {
    REQUIRE(shown<TestType>(graft::rewrite<plain>(term, TestType{}).node) ==
            shown<TestType>(by_recursion<plain, TestType>(term)));
  });
}

TEMPLATE_TEST_CASE("the other drivers keep the meaning on the hostile IR", "", temporaries,
                   hinted) {
  namespace strategies = graft::strategies;
  for_random_terms<TestType>([](const Expr& term) {
    const auto expected = hostile::evaluate(term, 1);
    const auto keeps_meaning = [&](const auto& result) {
      return hostile::evaluate(result.node, 1) == expected;
    };

    const auto once = strategies::once<plain>;
    REQUIRE(keeps_meaning(graft::run(strategies::outermost(once), term, TestType{})));
    REQUIRE(keeps_meaning(graft::run(strategies::top_down(once), term, TestType{})));
    REQUIRE(keeps_meaning(
        graft::run(strategies::repeat(strategies::bottom_up(once)), term, TestType{})));
    for (const std::size_t limit : {0U, 1U, 3U})
      REQUIRE(keeps_meaning(graft::rewrite<plain>(term, TestType{}, graft::max_steps(limit))));
  });
}

inline constexpr auto nesting_in_tables = nesting.optimised_for(graft::optimise::size);

using in_place = hostile::in_place_traits<with::types | with::normalising | with::refusing>;

TEST_CASE("the worklist keeps the meaning at any budget, where constructors normalise or refuse") {
  std::size_t steps = 0;
  for_random_terms<in_place>([&](Expr term) {
    const auto expected = hostile::evaluate(term, 1);
    hostile::function body(std::move(term));
    const in_place in_body{{}, &body};
    const auto rewrite = [&](const graft::budget& limits) {
      return graft::rewrite_in_place<nesting_in_tables>(in_body.instructions(), in_body, limits);
    };
    for (const graft::budget& limits : {graft::max_steps(0), graft::max_steps(1), {}}) {
      steps += rewrite(limits).steps;
      REQUIRE(hostile::evaluate(body.result(), 1) == expected);
      REQUIRE(body.size() == body.count_needed());
    }
    REQUIRE_FALSE(rewrite({}).changed());
  });
  CHECK(steps > 200);
}

inline constexpr auto wasteful =
    graft::rules(rule<"build">(support::succ(x), -(x + 1) * 0), rule<"drop">(x * 0, 0));

TEST_CASE("the worklist reads no new instruction that it has erased along with its user") {
  hostile::function body(hostile::parse("(succ p)"));
  const in_place in_body{{}, &body};
  CHECK(graft::rewrite_in_place<wasteful>(in_body.instructions(), in_body).steps == 2);
  CHECK(shown<in_place>(body.result()) == "0");
  CHECK(body.size() == 2);
}

TEMPLATE_TEST_CASE("a pattern matches only its own count of operands", "", addresses, temporaries) {
  for (const char* const text : {"(+ p 0 q)", "(+ p)", "(* (* p 2 q) 3)", "(* (* p) 3)"}) {
    CHECK_FALSE(graft::apply<plain>(hostile::parse(text), TestType{}));
    CHECK(graft::rewrite<plain>(hostile::parse(text), TestType{}).steps == 0);
  }
}

}  // namespace hostile_test
