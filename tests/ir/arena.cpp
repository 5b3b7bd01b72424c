#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <graft/ir/arena.hpp>
#include <graft/ir/equal.hpp>
#include <graft/ir/print.hpp>

#include "support/catch.hpp"
#include "support/random.hpp"
#include "support/test_ops.hpp"

namespace arena_test {

namespace ops = graft::ops;

static_assert([] {
  graft::arena<support::gcd> arena;
  const auto term = arena.make(support::gcd, arena.variable("p"), arena.constant(-2.5));
  return term.is(support::gcd) && term.operand(0).name() == "p" && graft::hash(term) != 0 &&
         term == arena.make(support::gcd, arena.variable("p"), arena.constant(-2.5));
}());

template <class Op, class... Terms>
concept can_make = requires(graft::arena<> arena, Terms... terms) { arena.make(Op{}, terms...); };
static_assert(can_make<graft::tag<ops::neg>, graft::term<>>);
static_assert(!can_make<graft::tag<ops::add>, graft::term<>>);
static_assert(!can_make<graft::tag<support::succ>, graft::term<>>);

TEST_CASE("an arena has one node for each distinct term") {
  graft::arena<> arena;
  const auto p = arena.variable("p");
  CHECK(arena.make(ops::add, p, arena.constant(1)) == arena.make(ops::add, p, arena.constant(1)));
  CHECK(arena.size() == 3);
  CHECK(p != arena.variable("p", graft::bool_type()));
  CHECK(arena.constant(1) != arena.constant(true));
  CHECK(arena.constant(0.0) != arena.constant(-0.0));
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < 5000; ++i) arena.variable("v" + std::to_string(i));
  }
  CHECK(arena.size() == 5007);
  CHECK(arena.variable("v4321").name() == "v4321");
}

TEST_CASE("an arena infers types") {
  graft::arena<> arena;
  const auto real = arena.variable("r", graft::float_type());
  const auto less = arena.make(ops::lt, real, real);
  CHECK(less.type() == graft::bool_type());
  CHECK(arena.make(ops::select, less, real, real).type() == graft::float_type());
}

TEST_CASE("an arena holds variadic and named nodes") {
  graft::arena<support::call> arena;
  std::vector<graft::term<support::call>> operands;
  operands.reserve(6);
  for (int i = 0; i < 6; ++i) operands.push_back(arena.constant(i));
  const auto call = arena.make(support::call, graft::int_type(), operands, "g");
  CHECK(graft::to_string(call) == "(call g 0 1 2 3 4 5)");
  CHECK(call != arena.make(support::call, graft::int_type(), operands, "h"));
  operands[5] = operands[0];
  CHECK(call != arena.make(support::call, graft::int_type(), operands, "g"));
}

TEST_CASE("an arena agrees with a map, in each use between clearings") {
  using term = graft::term<support::call>;
  graft::arena<support::call> arena;
  support::random rng(1);
  for (const int count : {20'000, 50, 3000}) {
    arena.clear();
    std::vector<term> made;
    std::map<std::pair<std::string, std::vector<std::size_t>>, std::size_t> ids;
    for (int i = 0; i < count; ++i) {
      // Mostly from the oldest nodes, so that they have many parents and repeats are common.
      std::vector<term> operands(made.empty() ? 0 : rng.below(5));
      std::vector<std::size_t> parts;
      for (term& operand : operands) {
        operand = made[rng.below(rng.one_in(4) || made.size() < 4 ? made.size() : 4)];
        parts.push_back(operand.id());
      }
      const std::string name = rng.one_in(2) ? "" : "g";
      const term node = arena.make(support::call, graft::int_type(), operands, name);
      const auto [known, is_new] = ids.emplace(std::pair(name, parts), made.size());
      if (is_new) made.push_back(node);
      if (node.id() != known->second || node != made[known->second] || node.name() != name)
        FAIL("node " << i << " of " << count);
    }
    CHECK(arena.size() == made.size());
  }
}

TEST_CASE("a node may be larger than the arena's blocks") {
  graft::arena<support::call> arena;
  for (int round = 0; round < 2; ++round) {
    const std::vector operands(100'000, arena.variable("p"));
    const auto wide = arena.make(support::call, graft::int_type(), operands, "g");
    CHECK(wide.name() == "g");
    CHECK(wide.operand(99'999) == operands[0]);
    CHECK(wide == arena.make(support::call, graft::int_type(), operands, "g"));
    // Small nodes then get its block, and each must still find its arena.
    arena.clear();
    auto chain = arena.variable("q");
    for (int i = 0; i < 60'000 && chain.name() == "q"; ++i)
      chain = arena.make(support::call, graft::int_type(), {&chain, 1}, "q");
    CHECK(arena.size() == 60'001);
  }
}

TEST_CASE("a cleared arena starts again") {
  graft::arena<> arena;
  for (int i = 0; i < 3000; ++i) arena.constant(i);
  arena.variable("old");
  arena.clear();
  CHECK(arena.size() == 0);
  CHECK(arena.variable("new").id() == 0);
  CHECK(graft::to_string(arena.make(ops::neg, arena.variable("new"))) == "(neg new)");
}

TEST_CASE("terms of two arenas compare by structure") {
  graft::arena<> first;
  graft::arena<> second;
  second.variable("q");
  CHECK(graft::equal(first.variable("p"), second.variable("p")));
  CHECK(graft::hash(first.variable("p")) == graft::hash(second.variable("p")));
  CHECK_FALSE(graft::equal(first.variable("p"), second.variable("q")));
}

}  // namespace arena_test
