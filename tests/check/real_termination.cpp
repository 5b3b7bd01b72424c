// Checks the termination proof: the generated rules that it accepts come to an end when they run.
//
// The rules rearrange three captures, so most have a way back among the others.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <graft/check/termination.hpp>

#include "check/generated_rules.hpp"
#include "support/catch.hpp"

namespace check_tests::real_termination {

using namespace generated;

inline constexpr auto is_hot = graft::query<"is_hot">(
    [](const auto& m, term node) { return roll(branch(m.context().mood, node.id()), 4) != 0; });
inline constexpr auto negated = pattern(outputs(x), -x, 0 - x);

// Sums commute, and so are the harder case.
template <seed Seed, bool OnlySums, class First, class Second>
constexpr auto joined(const First& first, const Second& second) {
  constexpr int which = roll(Seed, OnlySums ? 2 : 4);
  return nth<which>(first + second, second + first, first - second, second - first);
}

// A term that holds each of the three once.
template <seed Seed, bool OnlySums, class First, class Second, class Third>
constexpr auto arranged(const First& first, const Second& second, const Third& third) {
  constexpr int alone = roll(Seed, 3);
  const auto pair = joined<branch(Seed, 1), OnlySums>(nth<alone>(second, first, first),
                                                      nth<alone>(third, third, second));
  return joined<branch(Seed, 2), OnlySums>(pair, nth<alone>(first, second, third));
}

template <seed Seed, int Index>
constexpr auto generated_rule() {
  constexpr int family = Index % 6;
  constexpr bool sums = family == 0 || roll(branch(Seed, 6), 2) == 0;
  const auto third = one_of<Seed>(z, z, c0);
  const auto left = arranged<branch(Seed, 1), sums>(x, y, third);
  const auto right = arranged<branch(Seed, 2), sums>(y, third, x);
  const auto guard = one_of<branch(Seed, 3)>(!is_constant(x), !is_constant(x) || is_hot(x));
  // A result that spells out its pattern is a mistake, but not once `as` has named it.
  if constexpr (family == 0 || family == 1) {
    return numbered<Index>(left, as(w, right));
  } else if constexpr (family == 2) {
    return numbered<Index>(joined<Seed, sums>(x, c0), as(w, joined<Seed, sums>(c0, x))).when(guard);
  } else if constexpr (family == 3) {
    const auto other = arranged<branch(Seed, 4), sums>(x, third, y);
    return numbered<Index>(left, choose(arm(guard, as(w, right)), as(u, other)));
  } else if constexpr (family == 4) {
    return numbered<Index>(arranged<branch(Seed, 1), sums>(negated(x), y, third),
                           one_of<branch(Seed, 4)>(-right, arranged<Seed, sums>(-x, y, third)));
  } else {
    const auto copy = one_of<branch(Seed, 5)>(w, like(u, x, y), like(w, -x, y));
    return numbered<Index>(as(u, -x - y), joined<Seed, true>(0, as(w, (x - y) + 0)) + copy);
  }
}

template <seed Seed, int... Index>
constexpr auto generate(std::integer_sequence<int, Index...> /*indices*/) {
  // This one changes the operator of a shared part before `like` copies it.
  constexpr int last = sizeof...(Index);
  return graft::rules(generated_rule<branch(Seed, Index), Index>()..., numbered<last>(x + 0, x));
}

inline constexpr auto rules = generate<1>(std::make_integer_sequence<int, 48>{});

enum class operand_order : std::uint8_t { as_stored, leaves_first, leaves_last, by_age };

struct ordering_traits : graft::ir_traits<term> {
  operand_order order;

  bool goes_before(term first, term second) const {
    if (order == operand_order::leaves_first) return first.arity() < second.arity();
    if (order == operand_order::leaves_last) return first.arity() > second.arity();
    return order == operand_order::by_age && first.id() < second.id();
  }
};

graft::reduction_order random_order(support::random& dice) {
  graft::reduction_order order = dice.one_in(2) ? graft::path_order() : graft::knuth_bendix_order();
  const auto vary = [&](auto op) {
    if (dice.one_in(3)) order = order.weight(op, static_cast<std::uint16_t>(dice.below(3)));
    if (dice.one_in(2)) order = order.precedence(op);
    if (dice.one_in(2)) order = dice.one_in(2) ? order.left_to_right(op) : order.right_to_left(op);
    if (dice.one_in(4)) order = order.by_heaviest_operand(op);
  };
  vary(ops::add);
  vary(ops::sub);
  vary(ops::neg);
  return order;
}

// Far more rewrites than any of these small terms needs, as the test makes sure.
constexpr std::size_t endless = 400;

struct tally {
  std::size_t runs = 0;  // in which some rule fired
  std::size_t longest = 0;
  std::string loop;  // a term on which the budget ran out
};

// Runs the rules that the order accepts. A term for one of them is run without most of those
// before it, which could hide it every time.
tally run_accepted(const graft::reduction_order& order, operand_order operands,
                   const subjects& terms, support::random& dice) {
  const graft::check_report report = graft::check_termination<rules>(order);
  const auto is_proved = [&](std::size_t index) {
    return report.verdicts[index].status == graft::rule_status::proved;
  };
  tally found;
  for (std::size_t i = 0; i < rules.size() && found.loop.empty(); ++i) {
    for (int trial = 0; is_proved(i) && trial < 4; ++trial) {
      run_settings run{{}, dice.next()};
      for (std::size_t other = 0; other < rules.size(); ++other)
        run.enabled.push_back(is_proved(other) && (other >= i || dice.one_in(4)));
      const term subject = dice.pick(terms.of_rule(i));
      const auto result =
          graft::rewrite<rules>(subject, ordering_traits{{}, operands}, graft::with_context(run),
                                graft::max_steps(endless));
      found.runs += result.steps == 0 ? 0 : 1;
      if (result.steps > found.longest) found.longest = result.steps;
      if (result.reason != graft::stop_reason::done)
        found.loop = graft::to_string(subject) + " by " + std::string(result.last_rules[0]);
    }
  }
  return found;
}

TEST_CASE("the generated rules that are proved to terminate come to an end when they run") {
  const subjects terms(graft::detail::check::table_for(rules), graft::int_type(), 5, 12);
  support::random dice(9);
  std::size_t plain_runs = 0;
  std::size_t reordered_runs = 0;
  std::size_t loops_unforeseen = 0;
  std::size_t longest = 0;
  for (int round = 0; round < 30; ++round) {
    CAPTURE(round);
    const graft::reduction_order order = random_order(dice);
    const auto operands = static_cast<operand_order>(1 + round % 3);
    const tally plain = run_accepted(order, operand_order::as_stored, terms, dice);
    const tally reordered =
        run_accepted(order.for_traits<ordering_traits>(), operands, terms, dice);
    CAPTURE(plain.loop, reordered.loop);
    CHECK(plain.loop.empty());
    CHECK(reordered.loop.empty());
    plain_runs += plain.runs;
    reordered_runs += reordered.runs;
    longest = std::max({longest, plain.longest, reordered.longest});
    // A proof that is not given the traits accepts loops, and this test can see them.
    loops_unforeseen += run_accepted(order, operands, terms, dice).loop.empty() ? 0 : 1;
  }
  CHECK(plain_runs >= 900);
  CHECK(reordered_runs >= 700);
  CHECK(loops_unforeseen >= 12);
  CHECK(longest < endless / 2);
}

}  // namespace check_tests::real_termination
