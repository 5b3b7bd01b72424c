#include <string>
#include <vector>

#include <graft/ir/arena.hpp>
#include <graft/ir/equal.hpp>
#include <graft/ir/print.hpp>

#include "support/catch.hpp"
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
