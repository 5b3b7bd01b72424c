// On random terms, an owned tree gets what the same term gets when it is shared and immutable.
#include <cstddef>
#include <string>
#include <vector>

#include <graft/rewrite/drivers.hpp>

#include "rewrite/hostile_terms.hpp"
#include "support/catch.hpp"
#include "support/hostile_interpreter.hpp"
#include "support/hostile_owned.hpp"

namespace owned_agreement_test {

using namespace hostile_test;
namespace owned = support::owned;

// Captures that overlap, that are read after their use, or whose types are; and a moved root.
inline constexpr auto rules =
    (nesting +
     graft::rules(
         rule<"whole-and-part">(as(w, x* y) - y, w + -y),
         rule<"part-first">(min(as(w, -x), 3), -(x + 0) - w + min(3, w)),
         rule<"model">(as(w, x + y) * 3, (-y - y) + like(w, x * 2 + x, y + y)),
         rule<"read-later">(
             -(x + c0), ops::add(-x, [](const auto& m) { return m.make(ops::sub, m[x], m[c0]); })),
         rule<"named">((x - y) * 2, as(z, x - y) + z)))
        .optimised_for(graft::optimise::size);

// With types and locations.
std::string in_full(const Expr& term) {
  const hostile::Node& own = hostile::content(term);
  std::string out = "(" + std::to_string(own.kind) + " " + own.label + std::to_string(own.bits) +
                    ":" + std::to_string(own.type.bits) + "@" + std::to_string(own.line);
  for (const Expr& operand : own.operands) out += in_full(operand);
  return out + ")";
}

Expr with_lines(const Expr& term, int& next) {
  hostile::Head head = hostile::content(term);
  head.line = next++;
  std::vector<Expr> operands = hostile::content(term).operands;
  for (Expr& operand : operands) operand = with_lines(operand, next);
  return hostile::make_node(head, operands);
}

struct transcript {
  void on_rewrite(const graft::rule_info& rule, const auto& before, const auto& after) {
    text += std::string(rule.name) + ": " + before.text() + " -> " + after.text() + "\n";
  }
  std::string text;
};

template <class Traits>
void check_agreement() {
  using shared = typename Traits::shared;
  std::size_t steps = 0;
  for_random_terms<shared>([&](const Expr& given) {
    int line = 1;
    const Expr term = with_lines(given, line);
    for (const graft::budget& limits : {graft::budget{}, graft::max_steps(2)}) {
      transcript expected_story;
      transcript story;
      const auto expected =
          graft::rewrite<rules>(term, shared{}, limits, graft::observed_by(expected_story));
      const auto found = graft::rewrite<rules>(Traits::from_shared(term), Traits{}, limits,
                                               graft::observed_by(story));
      REQUIRE(story.text == expected_story.text);
      REQUIRE(in_full(Traits::to_shared(found.node)) == in_full(expected.node));
      REQUIRE(found.steps == expected.steps);
      steps += found.steps;
    }
  });
  CHECK(steps > 400);
  CHECK(owned::counts().live == 0);
}

TEST_CASE("an owned tree is rewritten as a shared one is, step for step") {
  check_agreement<hostile::owned_traits<owned::by_pointer, with::types>>();
  check_agreement<hostile::owned_traits<owned::by_value,
                                        with::effects | with::sequence | with::evaluate_once>>();
}

using wayward = hostile::owned_traits<owned::by_pointer, with::normalising | with::refusing>;
using refusing = hostile::owned_traits<owned::by_value, with::types | with::refusing>;
inline constexpr auto folded = nesting.optimised_for(graft::optimise::speed);

TEMPLATE_TEST_CASE(
    "an owned tree keeps its meaning, and ends normal, where constructors normalise or refuse", "",
    wayward, refusing) {
  std::size_t steps = 0;
  for_random_terms<TestType>([&](const Expr& term) {
    auto found = graft::rewrite<folded>(TestType::from_shared(term), TestType{});
    REQUIRE(found.reason == graft::stop_reason::done);
    REQUIRE(hostile::evaluate(TestType::to_shared(found.node), 1) == hostile::evaluate(term, 1));
    steps += found.steps;
    REQUIRE(graft::rewrite<folded>(std::move(found.node), TestType{}).steps == 0);
  });
  CHECK(steps > 200);
  CHECK(owned::counts().live == 0);
}

TEMPLATE_TEST_CASE("nothing of an owned tree leaks, whichever call of a hook throws", "", wayward,
                   refusing) {
  std::size_t throws = 0;
  for_random_terms<TestType>(
      [&](const Expr& term) {
        for (long calls = 0;; ++calls) {
          auto tree = TestType::from_shared(term);
          hostile::fuse::left = calls;
          try {
            static_cast<void>(graft::rewrite<folded>(std::move(tree), TestType{}));
          } catch (const hostile::fuse::blown&) {
            ++throws;
          }
          if (std::exchange(hostile::fuse::left, -1) >= 0) break;
        }
        REQUIRE(owned::counts().live == 0);
      },
      60);
  CHECK(throws > 200);
}

}  // namespace owned_agreement_test
