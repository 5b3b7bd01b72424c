// The drivers and strategies on the hostile IR, against its interpreter and a plain recursion.
#include <optional>
#include <string>
#include <vector>

#include <graft/ir/print.hpp>
#include <graft/rewrite/drivers.hpp>
#include <graft/rewrite/outermost.hpp>
#include <graft/rewrite/rule_counts.hpp>

#include "support/catch.hpp"
#include "support/hostile_interpreter.hpp"
#include "support/hostile_ir.hpp"
#include "support/random.hpp"

namespace hostile_test {

using namespace graft::dsl;
using namespace graft::placeholders;
namespace hostile = support::hostile;
namespace with = hostile::with;
namespace ops = graft::ops;
using hostile::Expr;

inline constexpr auto plain = graft::rules(
    rule<"add-zero">(x + 0, x), rule<"mul-one">(x * 1, x), rule<"mul-zero">(x * 0, 0),
    rule<"fold">(c0 + c1, fold(c0 + c1)), rule<"sub-self">(x - x, 0),
    rule<"gather">((x * c0) * c1, x* fold(c0* c1)), rule<"square">((x - 1) * 2, (x + x) + -2),
    rule<"min">(min(-x, -y), -max(x, y)),
    // The lambda's node is rewritten in turn, and then nothing holds it.
    rule<"negate">(-(x - y), [](const auto& m) { return m.make(ops::sub, m[y], m[x]); }));

inline constexpr auto nesting =
    plain + graft::rules(rule<"reassociate">((x + y) - z, must_simplify(x - z) + y),
                         rule<"irreflexive">(x < x, false),
                         rule<"tie">(min(x, y), x).when(provable(x == y)),
                         rule<"reflexive">(x == x, true));

// Operators sometimes get one operand too few or too many.
inline std::string random_text(support::random& random, int depth, bool effects) {
  static const char* const leaves[] = {"p", "p", "q", "0", "1", "2", "3"};
  static const char* const binary[] = {"+", "+", "-", "-", "*", "*", "min"};
  if (depth == 0 || random.one_in(6)) return random.pick(leaves);
  const auto operand = [&] { return " " + random_text(random, depth - 1, effects); };
  if (effects && random.one_in(8)) return "(print" + operand() + ")";
  if (random.one_in(5)) return "(neg" + operand() + ")";
  std::string text = std::string("(") + random.pick(binary);
  const int count = random.one_in(8) ? random.between(1, 3) : 2;
  for (int i = 0; i < count; ++i) text += operand();
  return text + ")";
}

template <class Traits>
std::string shown(const Expr& node) {
  return graft::to_string(node, Traits{});
}

template <const auto& Rules, class Traits>
Expr by_recursion(const Expr& node) {
  std::vector<Expr> operands = hostile::content(node).operands;
  for (Expr& operand : operands) operand = by_recursion<Rules, Traits>(operand);
  const Expr rebuilt = hostile::make_node(hostile::content(node), operands);
  const std::optional<Expr> next = graft::apply<Rules>(rebuilt, Traits{});
  return next ? by_recursion<Rules, Traits>(*next) : rebuilt;
}

// Calls `check(term)` on generated terms, and checks that no node is left.
template <class Traits, class Check>
void for_random_terms(const Check& check) {
  support::random random(7);
  const std::size_t live = hostile::heap().live_nodes();
  for (int round = 0; round < 350; ++round) {
    const std::string text = random_text(random, 4, !Traits::pure);
    INFO(text);
    check(hostile::parse(text));
  }
  CHECK(hostile::heap().live_nodes() == live);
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

TEMPLATE_TEST_CASE("a pattern matches only its own count of operands", "", addresses, temporaries) {
  for (const char* const text : {"(+ p 0 q)", "(+ p)", "(* (* p 2 q) 3)", "(* (* p) 3)"}) {
    CHECK_FALSE(graft::apply<plain>(hostile::parse(text), TestType{}));
    CHECK(graft::rewrite<plain>(hostile::parse(text), TestType{}).steps == 0);
  }
}

}  // namespace hostile_test
