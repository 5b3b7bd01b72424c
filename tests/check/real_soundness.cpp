// Checks the checks of soundness: no generated rule that they accept changes a value when it runs.
//
// Each rule is right but for a generated loophole, such as a guard that may or may not be able to
// hold. The queries answer as awkwardly as their meanings allow.
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <graft/check/exhaustive.hpp>
#include <graft/check/z3.hpp>

#include "check/generated_rules.hpp"
#include "support/catch.hpp"

namespace check_tests::real_soundness {

using namespace generated;
using graft::scalar;

// Few enough for the exhaustive test to try every value, and one more at each end.
constexpr unsigned bits = 3;
constexpr int value_count = 1 << bits;

constexpr std::int64_t lowest_of(graft::scalar_type type) {
  return type.is_signed() ? -value_count / 2 : 0;
}

// The same in one run for one node and one query, and else unrelated.
int whim(const run_settings& run, term node, unsigned query, int sides) {
  return roll(branch(branch(run.mood, node.id()), query), sides);
}

inline constexpr auto cost =
    graft::query<"cost">([](const auto& m, term node) -> std::optional<int> {
      constexpr int answers[] = {-1000, -5, -1, 0, 1, 2, 3, 4, 7, 9, 1000};
      if (whim(m.context(), node, 1, 12) == 0) return std::nullopt;
      return answers[whim(m.context(), node, 2, std::size(answers))];
    });
inline constexpr auto weight = graft::query<"weight">([](const auto& m, term node) {
  const scalar answers[] = {{1, node.type()},
                            {3, node.type()},
                            {200, graft::uint_type(8)},
                            scalar::of(~std::uint64_t{0}),
                            scalar::of(0.5),
                            scalar::of(2.5),
                            scalar::of(std::numeric_limits<double>::quiet_NaN())};
  return answers[whim(m.context(), node, 3, std::size(answers))];
});
inline constexpr auto is_hot = graft::query<"is_hot">(
    [](const auto& m, term node) { return whim(m.context(), node, 4, 2) == 0; });
inline constexpr auto namesake = graft::query<"is_hot">(
    [](const auto& m, term node) { return whim(m.context(), node, 5, 2) == 0; });
inline constexpr auto x_is_hot =
    graft::query<"x_is_hot">([](const auto& m) { return whim(m.context(), m[x], 4, 2) == 0; });
// A lower bound, which may be just outside the type.
inline constexpr auto least = graft::query<"least">([](const auto& m, term node) {
  const std::int64_t bound = node.is(ops::constant) ? node.value().bits : lowest_of(node.type());
  return bound - whim(m.context(), node, 6, 2);
});
inline constexpr auto halved = graft::query<"halved">([](scalar value) { return value.bits >> 1; });

constexpr graft::semantics meanings_at(graft::scalar_type type) {
  return graft::wrapping_bit_vectors(type)
      .guarantee(least(x), answer <= x)
      .define(halved(x), x >> 1);
}

template <seed Seed, class Node>
constexpr auto number(const Node& node) {
  const auto asked = one_of<branch(Seed, 1)>(cost(node), cost(node), weight(node), least(node),
                                             least(node), halved(c0));
  return one_of<Seed>(asked, asked, asked, asked + c0, asked + asked, ~asked, asked * 3, 1 - asked);
}

template <seed Seed>
constexpr int limit = one_of<Seed>(-9, -5, 0, 2, 3, 7, 200);

constexpr int loophole_kinds = 6;

// A condition that cannot hold, or only looks so. If unsigned, `other` has the value of `x`.
template <int Kind, seed Seed, class Node>
constexpr auto loophole(const Node& other) {
  constexpr int bound = limit<branch(Seed, 1)>;
  const auto again = one_of<branch(Seed, 2)>(x, other);
  const auto first = number<branch(Seed, 3)>(x);
  const auto second = number<branch(Seed, 3)>(again);
  if constexpr (Kind == 0) {
    return is_hot(x) && !one_of<branch(Seed, 4)>(is_hot(again), is_hot(again), namesake(x));
  } else if constexpr (Kind == 1) {
    return one_of<branch(Seed, 4)>(first > 200, first < -9, first == 9, first > 3);
  } else if constexpr (Kind == 2) {
    const auto between = one_of<branch(Seed, 4)>(weight(x), first);
    constexpr int below = one_of<branch(Seed, 5)>(0, 2);
    return between > below && between < below + 1;
  } else if constexpr (Kind == 3) {
    return first == c0 && second != c0;
  } else if constexpr (Kind == 4) {
    return !(first < c0) && !(second >= c0);
  } else {
    return first == c0 && one_of<branch(Seed, 4)>(c0<bound, c0> bound, c0 == bound);
  }
}

// `2 * (x + y)` with a shared part, or a near miss.
template <seed Seed>
constexpr auto doubled() {
  const auto shared = as(w, one_of<branch(Seed, 1)>(y + x, x - -y, (x + y) + 0, x - y));
  return one_of<Seed>(shared + w, shared - -w, shared * 3 - w, like(z, shared, w),
                      shared + like(z, y, x), shared + like(w, x, y), shared * w);
}

template <seed Seed, int Index>
constexpr auto generated_rule() {
  // Each kind of loophole stands in a guard and in an arm by turns.
  constexpr int families = loophole_kinds + 4;
  constexpr int family = Index % families;
  if constexpr (family < loophole_kinds && Index / families % 2 == 0) {
    return numbered<Index>(as(z, abs(x)) * c0, 0).when(c0 == 0 || loophole<family, Seed>(z));
  } else if constexpr (family < loophole_kinds) {
    const auto guard = loophole<family, Seed>(z);
    return numbered<Index>(as(z, abs(x)) + c0, choose(arm(guard, c0), c0 + z));
  } else if constexpr (family == loophole_kinds) {
    const auto hot = one_of<Seed>(x_is_hot(), is_hot(x));
    const auto warm = pattern(outputs(x), x.when(hot));
    const auto cold = pattern(outputs(x), x.when(!hot));
    const auto both = pattern(outputs(x), x.when(hot && !hot));
    const auto clash = one_of<branch(Seed, 1)>(warm(y) - cold(z), both(y) - z, y - both(z));
    return numbered<Index>(either(y - 0, clash), y);
  } else if constexpr (family == loophole_kinds + 1) {
    const auto second = doubled<branch(Seed, 1)>();
    return numbered<Index>(as(z, x + y) * 2, choose(arm(is_hot(x), (x + y) + z), second));
  } else if constexpr (family == loophole_kinds + 2) {
    const auto bound = one_of<Seed>(least(x), least(x) - 1, least(x) + 1, least(x) + least(x));
    const auto guard = one_of<branch(Seed, 1)>(bound >= c0, bound > c0, bound - c0 >= 0);
    return numbered<Index>(comm(max(x, c0)), x).when(guard);
  } else {
    return numbered<Index>(x + c0, c1 + x)
        .with(c1, number<Seed>(x))
        .when(one_of<branch(Seed, 1)>(c1 == c0, c1 - c0 == 0, !(c1 < c0) && !(c1 > c0), c1 >= c0));
  }
}

template <seed Seed, int... Index>
constexpr auto generate(std::integer_sequence<int, Index...> /*indices*/) {
  // This one changes the operator of a shared part before `like` copies it.
  constexpr int last = sizeof...(Index);
  return graft::rules(generated_rule<branch(Seed, Index), Index>()..., numbered<last>(x + 0, x));
}

inline constexpr auto rules = generate<1>(std::make_integer_sequence<int, 60>{});

std::int64_t value_of(term node, const std::int64_t* variables) {
  if (node.is(ops::constant)) return node.value().bits;
  std::int64_t exact = 0;
  if (node.is(ops::variable)) {
    exact = variables[node.name()[0] - 'a'];
  } else {
    const std::int64_t first = value_of(node.operand(0), variables);
    const std::int64_t second = node.arity() == 1 ? 0 : value_of(node.operand(1), variables);
    if (node.is(ops::add)) exact = first + second;
    if (node.is(ops::sub)) exact = first - second;
    if (node.is(ops::mul)) exact = first * second;
    if (node.is(ops::max)) exact = first < second ? second : first;
    if (node.is(ops::neg)) exact = -first;
    if (node.is(ops::abs)) exact = first < 0 ? -first : first;
  }
  const std::int64_t lowest = lowest_of(node.type());
  return ((exact - lowest) & (value_count - 1)) + lowest;
}

bool same_values(term before, term after, support::random& dice) {
  for (int trial = 0; trial < 4; ++trial) {
    std::int64_t variables[subjects::variables];
    for (std::int64_t& variable : variables) variable = dice.between(0, value_count - 1);
    if (value_of(before, variables) != value_of(after, variables)) return false;
  }
  return before.type() == after.type();
}

TEST_CASE("no generated rule that is proved or passed changes a value when it runs") {
  const graft::scalar_type type = GENERATE(graft::int_type(bits), graft::uint_type(bits));
  const graft::check_report proofs = graft::verify<rules>(meanings_at(type));
  const graft::check_report tests = graft::test_exhaustively<rules>(
      meanings_at(type), lowest_of(type) - 1, lowest_of(type) + value_count);
  REQUIRE(proofs.verdicts.size() == rules.size());
  REQUIRE(tests.verdicts.size() == rules.size());

  const subjects terms(graft::detail::check::table_for(rules), type, 3, 150);
  support::random dice(7);
  run_settings accepted{std::vector<bool>(rules.size())};
  std::size_t accepted_and_run = 0;
  std::size_t seen_wrong = 0;
  std::size_t comparisons = 0;
  for (std::size_t i = 0; i < rules.size(); ++i) {
    const bool proved = proofs.verdicts[i].status == graft::rule_status::proved;
    const bool passed = tests.verdicts[i].status == graft::rule_status::passed;
    accepted.enabled[i] = proved || passed;
    run_settings alone{std::vector<bool>(rules.size())};
    alone.enabled[i] = true;
    std::size_t firings = 0;
    std::string fault;
    for (const term before : terms.of_rule(i)) {
      alone.mood = dice.next();
      const std::optional<term> after = graft::apply<rules>(before, graft::with_context(alone));
      if (!after) continue;
      ++firings;
      if (!same_values(before, *after, dice))
        fault = graft::to_string(before) + " -> " + graft::to_string(*after);
    }
    CAPTURE(type.is_signed(), terms.text_of_rule(i), proved, passed, fault);
    CHECK((fault.empty() || !accepted.enabled[i]));
    seen_wrong += fault.empty() ? 0 : 1;
    if (!accepted.enabled[i]) continue;
    comparisons += firings;
    accepted_and_run += firings == 0 ? 0 : 1;
  }

  // Together, the rules also rewrite the parts of each other's results.
  std::size_t normal_forms = 0;
  for (std::size_t i = 0; i < rules.size(); ++i) {
    for (std::size_t at = 0; at < 20; ++at) {
      const term before = terms.of_rule(i)[at];
      accepted.mood = dice.next();
      const auto result =
          graft::rewrite<rules>(before, graft::with_context(accepted), graft::max_steps(8));
      normal_forms += result.steps == 0 ? 0 : 1;
      if (!same_values(before, result.node, dice))
        FAIL(graft::to_string(before) << " -> " << graft::to_string(result.node));
    }
  }
  CHECK(accepted_and_run >= 28);
  CHECK(comparisons >= 1900);
  CHECK(normal_forms >= 600);
  CHECK(seen_wrong >= 14);  // among the other rules, so this test can see a fault
}

}  // namespace check_tests::real_soundness
