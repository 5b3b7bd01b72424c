// Every kind of work counts against the budget. Work is measured in calls of the traits.
#include <cstddef>
#include <string>
#include <vector>

#include <graft/bind/bind.hpp>
#include <graft/check/why_not.hpp>
#include <graft/rewrite/drivers.hpp>
#include <graft/rewrite/outermost.hpp>
#include <graft/rewrite/trace.hpp>

#include "support/catch.hpp"
#include "support/hostile_ir.hpp"
#include "support/makers.hpp"

namespace work_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support;
namespace ops = graft::ops;
namespace with = hostile::with;
using term = test_arena::term;

// Counts the operands that are read, and those that are handed to `rebuild`.
template <class Base>
struct counting : Base {
  using view = graft::view_t<Base>;

  auto operand(const view& node, std::size_t index) const {
    return ++*work, Base::operand(node, index);
  }
  auto rebuild(const view& old, std::span<typename Base::node> operands) const {
    return *work += operands.size(), Base::rebuild(old, operands);
  }

  std::size_t* work;
};
using counted_arena = counting<graft::ir_traits<term>>;

// Quadratic work would grow a hundredfold.
template <class Work>
void check_linear(const Work& work_for) {
  const std::size_t small = work_for(100);
  CHECK(small >= 100);
  CHECK(work_for(1000) < 15 * small);
}

inline constexpr auto declining = graft::rules(
    rule<"sub-self">(x - x, 0), rule<"left">(comm(x + y) - z, must_simplify(x - z) + y),
    rule<"right">(z - comm(x + y), must_simplify(z - x) - y));

TEST_CASE("results that decline at every level count as work") {
  arena_maker make;
  term left = make("a"), right = make("b");
  for (int i = 0; i < 20; ++i) {
    left = make.arena.make(ops::add, left, make("a" + std::to_string(i)));
    right = make.arena.make(ops::add, right, make("b" + std::to_string(i)));
  }
  const term input = make.arena.make(ops::sub, left, right);
  std::size_t work = 0;
  CHECK(graft::rewrite<declining>(input, counted_arena{{}, &work}, graft::max_steps(100)).node ==
        input);
  CHECK(work < 2'000'000);  // all the ways down would be 10^11
}

inline constexpr auto proving =
    graft::rules(rule<"asymmetric">(x < y, false).when(provable(y < x)),
                 rule<"flip">((x < y), (y > x)), rule<"flop">((x > y), (y < x)));

TEST_CASE("proofs beside a loop count as work") {
  arena_maker make;
  std::size_t work = 0;
  const auto result =
      graft::rewrite<proving>(make("(< p q)"), counted_arena{{}, &work}, graft::max_steps(20'000));
  CHECK(result.reason == graft::stop_reason::budget);
  CHECK(work < 2'000'000);  // a whole proof for every second step would be 10^7 rewrites
}

inline constexpr auto spinning =
    graft::rules(rule<"enter">(succ(x), must_simplify(f(x, 0))), rule<"spin">(f(x, y), f(y, x)));

TEST_CASE("showing a step starts no fresh budget") {
  arena_maker make;
  std::size_t work = 0;
  graft::trace steps;
  const auto result = graft::rewrite<spinning>(make("(succ p)"), counted_arena{{}, &work},
                                               graft::max_steps(10), graft::observed_by(steps));
  CHECK(result.reason == graft::stop_reason::budget);
  CHECK(work < 1000);
}

inline constexpr auto doubling = graft::rules(rule<"double">(succ(x), succ(x + x)));
inline constexpr graft::rest_wildcard<"items"> items;
inline constexpr auto appending = graft::rules(rule<"append">(list(items), list(items, 0)));

TEST_CASE("`nodes` bounds what a run builds") {
  const graft::budget few{.nodes = 5000};
  const std::uint64_t before = hostile::heap().nodes_made();
  CHECK(graft::rewrite<doubling>(hostile::parse("(succ p)"), hostile::traits<with::unshare>{}, few)
            .reason == graft::stop_reason::budget);
  CHECK(hostile::heap().nodes_made() - before < 2 * few.nodes);

  arena_maker make;
  const auto longer = graft::rewrite<appending>(make("(list p)"), few);
  CHECK(longer.reason == graft::stop_reason::budget);
  CHECK(longer.node.arity() < few.nodes);
}

inline constexpr auto growing = graft::rules(
    rule<"grow">(succ(x), [](const auto& m) { return m.make(succ, m.make(ops::neg, m[x])); }));

TEST_CASE("a growing loop through a lambda is linear without identity") {
  check_linear([](std::size_t steps) {
    std::size_t work = 0;
    const counting<hostile::traits<with::views>> traits{{}, &work};
    CHECK(graft::rewrite<growing>(hostile::parse("(succ p)"), traits, graft::max_steps(steps))
              .steps == steps);
    return work;
  });
}

inline constexpr auto unwrap = graft::rules(rule<"unwrap">(succ(x), x));

TEST_CASE("outermost is linear in the operands of a wide node") {
  check_linear([](std::size_t width) {
    arena_maker make;
    std::vector<term> before, after;
    for (std::size_t i = 0; i < width; ++i) {
      after.push_back(make("v" + std::to_string(i)));
      before.push_back(make.arena.make(succ, after.back()));
    }
    std::size_t work = 0;
    const auto strategy = graft::strategies::outermost(graft::strategies::once<unwrap>);
    CHECK(graft::run(strategy, make.arena.make(list, graft::int_type(), before),
                     counted_arena{{}, &work})
              .node == make.arena.make(list, graft::int_type(), after));
    return work;
  });
}

inline constexpr auto unused = graft::rules(rule<"unused">(ops::let(x, y), y));

TEST_CASE("asking nested lets whether they are used is linear") {
  check_linear([](std::size_t count) {
    graft::arena<ops::let> arena;
    const auto name = [](std::size_t i) { return "v" + std::to_string(i); };
    const graft::term<ops::let> value = arena.variable("p");
    graft::term<ops::let> body = value;
    for (std::size_t i = 0; i < count; ++i)
      body = arena.make(ops::add, body, arena.variable(name(i)));
    for (std::size_t i = 0; i < count; ++i)
      body = arena.make(ops::let, graft::int_type(), std::vector{value, body}, name(i));
    std::size_t work = 0;
    using binders = graft::arena_binders<graft::term<ops::let>, graft::let_binder<ops::let>>;
    CHECK(graft::rewrite<unused>(body, counting<binders>{{}, &work}).node == body);
    return work;
  });
}

// `f(succ(x), 0)` is true if `f(x, 0)` can be proved.
inline constexpr auto induction =
    graft::rules(rule<"base">(f(0, 0) == 1, true),
                 rule<"step">(f(succ(x), 0) == 1, true).when(provable(f(x, 0) == 1)));

TEST_CASE("`proof_depth` lets conditional rules recurse, and why_not tells when it is too low") {
  arena_maker make;
  std::string twelve = "0";
  for (int i = 0; i < 12; ++i) twelve.insert(0, "(succ ").append(")");
  const term claim = make("(== (f " + twelve + " 0) 1)");
  const auto proved = [&](const graft::budget& limits) {
    return graft::rewrite<induction>(claim, limits).node != claim;
  };
  CHECK_FALSE(proved({}));
  CHECK_FALSE(proved({.proof_depth = 11}));
  CHECK(proved({.proof_depth = 12}));
  CHECK(proved(graft::unlimited_budget));
  CHECK(graft::why_not<induction>("step", claim)
            .text.ends_with("a proof was cut short by the budget's proof_depth of 8"));
}

inline constexpr auto repeating =
    graft::rules(rule<"zero">(fact(0), 1), rule<"twice">(fact(succ(x)), f(fact(x), fact(x))));

TEMPLATE_TEST_CASE("a subterm that a result writes twice is reduced once", "", arena_maker,
                   class_maker) {
  std::string forty = "0";
  for (int i = 0; i < 40; ++i) forty.insert(0, "(succ ").append(")");
  TestType make;
  const auto result = graft::rewrite<repeating>(make("(fact " + forty + ")"));
  CHECK(result.steps == 41);
  CHECK(TestType::same(TestType::operand(result.node, 0), TestType::operand(result.node, 1)));
}

}  // namespace work_test
