// A set gives the same run whether its steps are folded into code or run from tables.
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <graft/rewrite/drivers.hpp>

#include "support/algebra.hpp"
#include "support/catch.hpp"
#include "support/makers.hpp"

namespace speed_or_size_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support;

// It refuses large constants, and its `max` of equal operands is that operand.
struct fussy_traits : classes::traits {
  static constexpr bool builds_verbatim(classes::Kind built) { return built != classes::Kind::max; }
  static std::optional<node> make_constant(std::int64_t value, graft::site<view> where) {
    if (value > 8) return std::nullopt;
    return classes::traits::make_constant(value, where);
  }
  static node build(classes::Kind built, std::span<node> all, graft::site<view> where) {
    if (built == classes::Kind::max && graft::equal(all[0], all[1])) return all[0];
    return classes::traits::build(built, all, where);
  }
  static node rebuild(view old, std::span<node> all) { return build(old->kind, all, {}); }
};

// These decline late, rewrite a leaf, need their root as a node, and call a lambda.
constexpr auto rules =
    algebra + graft::rules(rule<"float-constant">((x + c0) + y, (x + y) + c0),
                           rule<"shrink">(min(x, y) + c0, max(x + c0, y + fold(c0 * c0))),
                           rule<"instead">(min(x, y) + c0, min(y, x)), rule<"no-four">(4, 1),
                           rule<"whole">(as(z, x / y), like(z, x, 2) - y).when([](const auto& m) {
                             return graft::equal(m[x], m[y]) && graft::to_string(m[x]) != "2";
                           }),
                           rule<"lambda">(max(x, y) * z, [](const auto& m) {
                             return m.make(graft::ops::sub, m[x], m[z]);
                           }));

constexpr auto in_tables = rules.optimised_for(graft::optimise::size);

template <class Node, class Traits>
void check_both_ways(const Node& term, const graft::budget& limits, const Traits& traits) {
  const auto expected = graft::rewrite<in_tables>(term, limits, traits);
  const auto found = graft::rewrite<rules>(term, limits, traits);
  REQUIRE(graft::equal(found.node, expected.node));
  REQUIRE(found.steps == expected.steps);
  REQUIRE(found.reason == expected.reason);
  REQUIRE(std::vector(found.last_rules.begin(), found.last_rules.end()) ==
          std::vector(expected.last_rules.begin(), expected.last_rules.end()));
}

template <class Maker, class Traits>
void check_random_terms(const Traits& traits) {
  Maker make;
  support::random rng(11);
  const std::vector<std::string> operators{"+", "+", "-", "*", "min", "max"};
  for (std::size_t round = 0; round < 150; ++round) {
    auto term = make(random_term(rng, 4));
    const auto shared = make(random_term(rng, 2));
    // Some spines are long enough for the engine to suspend.
    for (std::size_t level = round % 10 == 0 ? round : round % 4; level-- > 0;)
      term = make.apply(rng.pick(operators),
                        {term, rng.one_in(3) ? shared : make(random_term(rng, 1))});
    INFO(graft::to_string(term));
    check_both_ways(term, graft::max_steps(2000), traits);
    check_both_ways(term, graft::max_steps(round % 7), traits);
    check_both_ways(term, graft::budget{0, 1}, traits);
  }
}

TEST_CASE("code and tables agree on owning handles") {
  const long alive = classes::counted.made - classes::counted.freed;
  check_random_terms<class_maker>(fussy_traits{});
  CHECK(classes::counted.made - classes::counted.freed == alive);
}

TEST_CASE("code and tables agree on an arena") {
  check_random_terms<arena_maker>(arena_maker::traits{});
}

constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min();
constexpr auto wide = graft::rules(
    rule<"short">(f(x, y), list(32767, 32768, -32768, -32769)),
    rule<"long">(gcd(x, y), graft::ops::min(least, 0x7fff'0000'ffff'8000) + 0x1'8000'0000));

TEST_CASE("a literal of any width survives in a result") {
  arena_maker make;
  for (const auto& [given, wanted] :
       {std::pair("(f p q)", "(list 32767 32768 -32768 -32769)"),
        std::pair("(gcd p q)", "(+ (min -9223372036854775808 9223090566172999680) 6442450944)")}) {
    CHECK(graft::to_string(graft::rewrite<wide>(make(given)).node) == wanted);
    CHECK(graft::to_string(graft::apply<wide>(make(given)).value()) == wanted);
  }
}

}  // namespace speed_or_size_test
