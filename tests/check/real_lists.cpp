// Checks the checks on lists and chains: generated rules that they accept keep each value when they
// run, and come to an end.
//
// Each family of rules is made for two operators, as a list and as a chain. Only one of the two
// commutes, so a result that is right for one is a near miss for the other.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <graft/check/exhaustive.hpp>
#include <graft/check/random_test.hpp>
#include <graft/check/termination.hpp>
#include <graft/check/z3.hpp>

#include "check/generated_rules.hpp"
#include "check/letters.hpp"
#include "support/catch.hpp"

namespace check_tests::real_lists {

using generated::nth;
using generated::numbered;
using generated::run_settings;

// These two give their first operand that is not 0.
inline constexpr graft::op<"or_else", 2> or_else;
inline constexpr graft::op<"first_of", graft::variadic> first_of;
inline constexpr graft::op<"sum", graft::variadic> sum;
inline constexpr graft::associative<or_else, 0> fallbacks;
inline constexpr graft::associative<ops::add, 0> plus;

using arena = graft::arena<or_else, first_of, sum>;
using term = arena::term;
using subjects = generated::subjects_in<arena>;

constexpr graft::scalar_type two_bits = graft::int_type(2);

constexpr int families = 8;

inline constexpr graft::rest_wildcard<"zs"> zs;

template <int Index>
constexpr auto generated_rule() {
  constexpr int family = Index % families;
  const auto list = nth<Index / families>(sum, plus, first_of, fallbacks);
  // A result that spells out its pattern is a mistake, but not once `as` has named it.
  const auto to_one_of = [](const auto& pattern, const auto&... results) {
    return numbered<Index>(pattern, as(w, nth<Index / families % sizeof...(results)>(results...)));
  };
  if constexpr (family == 0) {
    return to_one_of(list(xs, 0, ys), list(xs, ys), list(ys, xs), list(xs, ys, 0));
  } else if constexpr (family == 1) {
    return numbered<Index>(any_order(list(x, -x, xs)), list(xs));
  } else if constexpr (family == 2) {
    return to_one_of(list(xs, sum(ys), zs), list(xs, plus(ys), zs), list(xs, ys, zs));
  } else if constexpr (family == 3) {
    return to_one_of(any_order(list(c0, xs)), list(c0, xs), list(xs, c0));
  } else if constexpr (family == 4) {
    return to_one_of(list(xs, x, ys, x, zs), list(xs, x, ys, zs), list(xs, x * 1, ys, x, zs),
                     list(xs, ys, x, zs));
  } else if constexpr (family == 5) {
    return to_one_of(-list(xs), list(xs.map(y, -y)), list(xs.map(y, 0 - y)));
  } else if constexpr (family == 6) {
    return numbered<Index>(any_order(list(x, xs)) - x, list(xs));
  } else {
    return numbered<Index>(list(x, xs), x)
        .when(nth<Index / families>(xs.all(0), xs.any(0), xs.all(x), xs.all(either(0, x))));
  }
}

template <int... Index>
constexpr auto generate(std::integer_sequence<int, Index...> /*indices*/) {
  // These see the brackets, which a chain's result moves.
  constexpr int last = sizeof...(Index);
  return graft::rules(generated_rule<Index>()..., numbered<last>((x + y) + z, x + (y + z)),
                      numbered<last + 1>(or_else(or_else(x, y), z), or_else(x, or_else(y, z))));
}

inline constexpr auto rules = generate(std::make_integer_sequence<int, 4 * families>{});

// Nothing for a trap.
std::optional<std::int64_t> value_of(term node, std::span<const graft::scalar> values, bool traps) {
  if (node.is(ops::constant)) return node.value().bits;
  if (node.is(ops::variable)) return values[static_cast<std::size_t>(node.name()[0] - 'a')].bits;
  std::int64_t so_far = 0;
  for (std::size_t i = 0; i < node.arity(); ++i) {
    const std::optional<std::int64_t> next = value_of(node.operand(i), values, traps);
    if (!next) return std::nullopt;
    std::int64_t exact = so_far + *next;
    if (node.is(ops::neg) || (node.is(ops::sub) && i == 1)) exact = so_far - *next;
    if (node.is(ops::mul) && i == 1) exact = so_far * *next;
    if (node.is(or_else) || node.is(first_of)) exact = so_far != 0 ? so_far : *next;
    so_far = ((exact + 2) & 3) - 2;
    if (traps && so_far != exact) return std::nullopt;
  }
  return so_far;
}

auto run(term subject, const std::vector<bool>& enabled, std::size_t steps) {
  run_settings chosen{enabled};
  return graft::rewrite<rules>(subject, graft::with_context(chosen), graft::max_steps(steps));
}

std::vector<bool> only(std::size_t index) {
  std::vector<bool> enabled(rules.size());
  enabled[index] = true;
  return enabled;
}

struct comparisons {
  bool traps;
  support::random dice{7};
  std::size_t count = 0;  // in which a rule fired, and the term had a value
  std::string fault{};

  void add(term before, const std::vector<bool>& enabled, std::size_t steps) {
    const auto after = run(before, enabled, steps);
    for (int trial = 0; after.steps != 0 && trial < 6; ++trial) {
      std::vector<graft::scalar> values;
      while (values.size() < subjects::variables) values.push_back({dice.between(-2, 1), two_bits});
      const std::optional<std::int64_t> expected = value_of(before, values, traps);
      count += expected ? 1 : 0;
      if (expected && value_of(after.node, values, traps) != expected)
        fault = graft::to_string(before) + " -> " + graft::to_string(after.node);
    }
  }
};

TEST_CASE("no generated rule on lists that passes changes a value when it runs") {
  const bool traps = GENERATE(false, true);
  const graft::semantics meanings =
      (traps ? graft::trapping_bit_vectors(two_bits) : graft::wrapping_bit_vectors(two_bits))
          .define(or_else(x, y), select(x != 0, x, y))
          .define(first_of(xs), fallbacks(xs))
          .define(sum(xs), plus(xs));
  const graft::check_report proofs = graft::verify<rules>(meanings);
  const graft::check_report tests = graft::test_exhaustively<rules>(meanings, -2, 1);
  REQUIRE(proofs.verdicts.size() == rules.size());
  REQUIRE(tests.verdicts.size() == rules.size());
  CHECK(proofs.count(graft::rule_status::proved) <= 2);

  const subjects terms(graft::detail::check::table_for(rules), two_bits, 3, 40);
  std::vector<bool> accepted(rules.size());
  std::size_t accepted_and_run = 0;
  std::size_t compared = 0;
  std::size_t seen_wrong = 0;
  for (std::size_t i = 0; i < rules.size(); ++i) {
    accepted[i] = proofs.verdicts[i].status <= graft::rule_status::passed;
    comparisons alone{traps};
    for (const term before : terms.of_rule(i)) alone.add(before, only(i), 1);
    CAPTURE(traps, terms.text_of_rule(i), proofs.verdicts[i].detail, alone.fault);
    CHECK(accepted[i] == (tests.verdicts[i].status == graft::rule_status::passed));
    CHECK((alone.fault.empty() || !accepted[i]));
    seen_wrong += alone.fault.empty() ? 0 : 1;
    compared += accepted[i] ? alone.count : 0;
    accepted_and_run += accepted[i] && alone.count != 0 ? 1 : 0;
  }

  comparisons together{traps};
  for (std::size_t i = 0; i < rules.size(); ++i) {
    for (const term before : std::span(terms.of_rule(i)).first(10))
      together.add(before, accepted, 12);
  }
  CAPTURE(traps, together.fault);
  CHECK(together.fault.empty());
  CHECK(accepted_and_run >= (traps ? 8 : 24));
  CHECK(compared >= (traps ? 1000 : 4500));
  CHECK(together.count >= (traps ? 450 : 1400));
  CHECK(seen_wrong >= (traps ? 18 : 9));  // among the other rules, so this test can see a fault
}

graft::reduction_order random_order(support::random& dice) {
  graft::reduction_order order = dice.one_in(2) ? graft::path_order() : graft::knuth_bendix_order();
  const auto vary = [&](auto op) {
    if (dice.one_in(2)) order = order.weight(op, static_cast<std::uint16_t>(dice.below(3)));
    if (dice.one_in(2)) order = order.precedence(op);
    if (dice.one_in(2)) order = dice.one_in(2) ? order.left_to_right(op) : order.right_to_left(op);
    if (dice.one_in(4)) order = order.as_multiset(op);
    if constexpr (op.arity > 0) {
      if (dice.one_in(6)) order = order.by_heaviest_operand(op);
    }
  };
  vary(ops::add);
  vary(or_else);
  vary(sum);
  vary(first_of);
  vary(ops::neg);
  return order;
}

// Far more rewrites than any of these terms needs, as the test makes sure.
constexpr std::size_t endless = 1500;

TEST_CASE("the generated rules on lists that are proved to terminate come to an end") {
  const subjects terms(graft::detail::check::table_for(rules), two_bits, 5, 12);
  support::random dice(9);
  std::vector<bool> ever_proved(rules.size());
  std::size_t runs = 0;
  std::size_t longest = 0;
  for (int round = 0; round < 24; ++round) {
    const graft::check_report report = graft::check_termination<rules>(random_order(dice));
    for (std::size_t i = 0; i < rules.size(); ++i) {
      if (report.verdicts[i].status != graft::rule_status::proved) continue;
      ever_proved[i] = true;
      // Most of the rules before it are left out, as they could hide it every time.
      std::vector<bool> enabled(rules.size());
      for (std::size_t other = 0; other < rules.size(); ++other) {
        enabled[other] = report.verdicts[other].status == graft::rule_status::proved &&
                         (other >= i || dice.one_in(4));
      }
      const term subject = dice.pick(terms.of_rule(i));
      const auto result = run(subject, enabled, endless);
      if (result.reason != graft::stop_reason::done)
        FAIL("round " << round << ": " << graft::to_string(subject) << " by "
                      << result.last_rules[0]);
      runs += result.steps == 0 ? 0 : 1;
      longest = std::max(longest, result.steps);
    }
  }

  // This test can see a loop, and no order has accepted a rule that has one by itself.
  std::size_t loops = 0;
  for (std::size_t i = 0; i < rules.size(); ++i) {
    const bool has_loop =
        std::ranges::any_of(std::span(terms.of_rule(i)).first(4), [&](term subject) {
          return run(subject, only(i), endless / 2).reason != graft::stop_reason::done;
        });
    CAPTURE(terms.text_of_rule(i));
    CHECK_FALSE((has_loop && ever_proved[i]));
    loops += has_loop ? 1 : 0;
  }
  CHECK(std::ranges::count(ever_proved, true) >= 26);
  CHECK(runs >= 300);
  CHECK(longest < endless / 2);
  CHECK(loops >= 5);
}

struct model {
  arena terms;

  term variable(std::size_t index, graft::scalar_type type) {
    return terms.variable(std::string(1, static_cast<char>('a' + index)), type);
  }
  static std::optional<std::int64_t> evaluate(term node, std::span<const graft::scalar> values) {
    return value_of(node, values, false);
  }
};

inline constexpr auto sampled =
    graft::rules(rule<"cancel">(any_order(plus(x, -x, xs)), plus(xs)),
                 rule<"fits">(sum(x, xs), x * -2).when(xs.length() == 3 && xs.all(x * -2 + x)),
                 rule<"moves">(any_order(first_of(1, xs)), 1));

TEST_CASE("a random test makes lists and nests, and shortens those that fail") {
  model own;
  const graft::check_report report =
      graft::random_test<sampled>(own, {.attempts = 400, .types = {two_bits}});
  INFO(report.text());
  CHECK(letters(report) == "ttr");
  CHECK(report.find("moves")->detail == "(first_of a 1) -> 1 at a = -1");
}

}  // namespace check_tests::real_lists
