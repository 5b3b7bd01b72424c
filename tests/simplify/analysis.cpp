#include "simplify/analysis.hpp"

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <graft/ir/walk.hpp>

#include "simplify/context.hpp"
#include "simplify/parser.hpp"
#include "simplify/reference.hpp"
#include "support/catch.hpp"

namespace analysis_tests {

using reference::wide;
using simplify::bound;
using simplify::term;
using simplify::value_fact;

struct workbench {
  simplify::arena terms;
  simplify::context caches{terms};
  simplify::value_facts& facts = caches;

  term parse(std::string_view text) { return simplify::parser(terms).parse(text).value(); }
  value_fact of(std::string_view text) { return facts.of(parse(text)); }
  bound gap(std::string_view first, std::string_view second) {
    return greatest_difference(of(first), of(second));
  }
};

bool within(wide number, simplify::interval range) {
  return (!range.low.known() || *range.low <= number) &&
         (!range.high.known() || number <= *range.high);
}

// The values of terms, by their ids.
using values_by_id = std::map<std::uint32_t, wide>;

reference::value value_of(const simplify::combination& sum, const values_by_id& values) {
  wide total = 0;
  for (const auto& [anchor, factor] : sum.parts) {
    if (factor == 0) break;
    const auto found = values.find(anchor);
    const reference::value part =
        found == values.end() ? std::nullopt : reference::product(factor, found->second);
    if (!part) return std::nullopt;
    total += *part;
  }
  return total;
}

bool holds(const value_fact& fact, wide number, const values_by_id& values) {
  const auto [modulus, remainder] = fact.aligned;
  if ((modulus == 0 ? number : reference::modulo(number, modulus)) != remainder) return false;
  const reference::value run = reference::product(fact.follows.run, number);
  const reference::value rise = value_of(fact.follows.rise, values);
  return within(number, fact.range) && fact.follows.run > 0 &&
         (!run || !rise || within(*run - *rise, fact.follows.error));
}

// Whether what is known of each subterm, and of each pair of them, is true at these values.
bool all_facts_hold(workbench& bench, term root, const reference::environment& names) {
  std::vector<std::pair<value_fact, wide>> seen;
  values_by_id values;
  bool sound = true;
  graft::walk(root, [&](term node) {
    const reference::value number = reference::evaluate(node, names);
    if (!number) return;
    seen.emplace_back(bench.facts.of(node), *number);
    values[node.id()] = *number;
  });
  for (const auto& [fact, number] : seen) {
    sound = sound && holds(fact, number, values);
    for (const std::int64_t divisor : {-2, 0, 1, 2, 3, 4, 8}) {
      const auto remainder = remainder_of(fact.aligned, divisor);
      sound = sound && (!remainder || *remainder == reference::modulo(number, divisor));
    }
    for (const auto& [other, other_number] : seen) {
      sound = sound && within(number - other_number, {{}, greatest_difference(fact, other)});
    }
  }
  return sound;
}

TEST_CASE("every fact is true under evaluation, also near the limits of 64 bits") {
  reference::generator random(1, {.huge_constants = GENERATE(false, true)});
  for (int round = 0; round < 1500; ++round) {
    workbench bench;
    const std::string text = random.integer(2 + round % 3);
    const term root = bench.parse(text);
    CAPTURE(text);
    REQUIRE(all_facts_hold(bench, root, random.values()));
    REQUIRE(all_facts_hold(bench, root, random.values()));
  }
}

TEST_CASE("bounds, alignment and differences are as tight as the rules need") {
  workbench bench;
  const value_fact scaled = bench.of("(+ (* (% a 8) 4) 3)");
  CHECK(*scaled.range.low == 3);
  CHECK(*scaled.range.high == 31);
  CHECK(remainder_of(scaled.aligned, 4) == 3);
  CHECK_FALSE(remainder_of(scaled.aligned, 8));
  CHECK(*bench.of("(- a (* (/ a 8) 8))").range.high == 7);
  CHECK(*bench.gap("(* (/ a 8) 8)", "a") == 0);
  CHECK(*bench.gap("(/ (+ a 3) 2)", "(/ a 2)") == 2);
  CHECK(*bench.gap("(* (/ a 8) 8)", "(* (/ (+ a 7) 8) 8)") == 0);
  CHECK(*bench.gap("(+ (* (/ (- a b) 8) 8) b)", "a") == 0);
  CHECK(*bench.of("(/ 15 (max a 2))").range.high == 7);
  CHECK(*bench.of("(/ (% a 3) -2)").range.low == -1);
  CHECK_FALSE(bench.gap("a", "b").known());
}

TEST_CASE("a bound that would overflow is unknown") {
  const value_fact fact = workbench().of("(* (max (min a 9223372036854775807) 1) 2)");
  CHECK(*fact.range.low == 2);
  CHECK_FALSE(fact.range.high.known());
}

TEST_CASE("no fact relates a name inside a let to the same name outside") {
  CHECK_FALSE(workbench().gap("(let a b (+ a 1))", "a").known());
}

}  // namespace analysis_tests
