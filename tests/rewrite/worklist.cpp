#include <algorithm>
#include <cstdint>
#include <vector>

#include <graft/rewrite/worklist.hpp>

#include "support/catch.hpp"
#include "support/loop_ir.hpp"
#include "support/random.hpp"
#include "support/small_stack.hpp"

namespace worklist_tests {

using namespace graft::dsl;
using namespace graft::placeholders;
using loop_ir::Id;
using loop_ir::Loop;
using loop_ir::Op;
using loop_ir::traits;

inline constexpr auto algebra =
    graft::rules(rule<"add-zero">(x + 0, x), rule<"times-zero">(x * 0, 0), rule<"cancel">(x - x, 0),
                 rule<"gather">((x + c0) + c1, x + fold(c0 + c1)), rule<"undo">((x + y) - y, x),
                 rule<"factor">(single_use(x* y) + single_use(x * z), x*(y + z)),
                 rule<"deep">(((single_use(x ^ y) ^ z) ^ w) ^ y, (x ^ z) ^ w),
                 rule<"spread">((x - y) * c0, must_simplify(x* c0) - y * c0));

inline constexpr auto faulty =
    graft::rules(rule<"swap">(x + y, y + x), rule<"own-root">(as(z, x* y), z ^ 0));

graft::in_place_result simplify(Loop& loop, graft::budget limits = {}) {
  return graft::rewrite_in_place<algebra>(loop.instructions(), traits{&loop}, limits);
}

void fill_at_random(Loop& loop, support::random& random) {
  std::vector<Id> known{loop.input(random.between(-99, 99)), loop.input(random.between(-99, 99))};
  const Id phis[] = {loop.emit(Op::phi, {known[0]}), loop.emit(Op::phi, {known[1]})};
  known.insert(known.end(), std::begin(phis), std::end(phis));
  const auto recent = [&] { return known[known.size() - 1 - random.below(4)]; };
  for (int i = 0; i < 40; ++i) {
    const Op op = random.pick(std::vector{Op::add, Op::add, Op::sub, Op::mul, Op::bit_xor});
    const Id first = recent();
    const Id second = random.one_in(3) ? loop.constant(random.between(-1, 2)) : recent();
    known.push_back(loop.emit(op, {first, second}));
    if (random.one_in(10)) loop.emit(Op::print, {recent()});
  }
  for (const Id phi : phis) loop.add_operand(phi, random.pick(known));
}

// The slow way: what the prints need, by repeated search.
std::size_t count_needed(const Loop& loop) {
  std::vector<Id> needed;
  const auto is_needed = [&](Id id) { return std::count(needed.begin(), needed.end(), id) != 0; };
  for (std::size_t before = ~std::size_t{0};
       std::exchange(before, needed.size()) != needed.size();) {
    for (const Id id : loop.body) {
      const loop_ir::Value& own = loop.values[id];
      if (!is_needed(id) &&
          (own.op == Op::print || std::any_of(own.users.begin(), own.users.end(), is_needed)))
        needed.push_back(id);
    }
  }
  return needed.size();
}

TEST_CASE("random loops print the same, and end with no dead code and no rule that applies") {
  std::size_t steps = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    support::random random(seed);
    Loop loop;
    fill_at_random(loop, random);
    const auto expected = loop.run();
    std::vector<Id> order = loop.instructions();
    if (seed % 2 == 1) std::reverse(order.begin(), order.end());

    const auto result = graft::rewrite_in_place<algebra>(order, traits{&loop}, graft::budget{});
    steps += result.steps;
    REQUIRE(result.reason == graft::stop_reason::done);
    REQUIRE(loop.run() == expected);
    REQUIRE(count_needed(loop) == loop.body.size());
    for (const Id id : loop.instructions()) {
      traits{&loop}.move_to(id);
      REQUIRE(graft::rewrite_root<algebra>(id, traits{&loop}).steps == 0);
    }
    REQUIRE_FALSE(simplify(loop).changed());
  }
  REQUIRE(steps > 500);
}

TEST_CASE("every budget leaves a loop that prints the same") {
  for (std::size_t limit = 0; limit < 60; ++limit) {
    support::random random(limit / 6);
    Loop loop;
    fill_at_random(loop, random);
    const auto expected = loop.run();
    const auto result = simplify(loop, graft::max_steps(limit % 6));
    REQUIRE(result.steps <= limit % 6);
    REQUIRE(loop.run() == expected);
    if (simplify(loop).steps != 0) REQUIRE(result.reason == graft::stop_reason::budget);
  }
}

TEST_CASE("a counter that nothing reads any more is erased, though it uses itself") {
  Loop loop;
  const Id counter = loop.emit(Op::phi, {loop.constant(0)});
  loop.add_operand(counter, loop.emit(Op::add, {counter, loop.constant(1)}));
  const Id print = loop.emit(Op::print, {loop.emit(Op::mul, {counter, loop.constant(0)})});
  const auto result = simplify(loop);
  REQUIRE(loop.instructions() == std::vector{print});
  REQUIRE(result.steps == 1);
  REQUIRE(result.erased == 3);
}

TEST_CASE("a use that goes late lets a pattern match far above it") {
  Loop loop;
  const Id key = loop.input(5);
  const Id inner = loop.emit(Op::bit_xor, {loop.input(3), key});
  Id outer = inner;
  for (const Id operand : {loop.input(9), loop.input(17), key})
    outer = loop.emit(Op::bit_xor, {outer, operand});
  loop.emit(Op::print, {outer});
  loop.emit(Op::print, {loop.emit(Op::sub, {inner, inner})});
  const auto result = simplify(loop);
  REQUIRE(result.steps == 2);
  REQUIRE(result.last_rules[1] == "deep");
}

TEST_CASE("instructions outside the list are neither rewritten nor erased, and keep others alive") {
  Loop loop;
  const Id kept = loop.emit(Op::mul, {loop.input(3), loop.input(4)});
  const Id inside = loop.emit(Op::add, {kept, loop.constant(0)});
  const Id outside = loop.emit(Op::add, {inside, loop.constant(0)});
  graft::rewrite_in_place<algebra>(std::vector{kept, inside, inside}, traits{&loop},
                                   graft::budget{});
  REQUIRE(loop.instructions() == std::vector{kept, outside});
  REQUIRE(loop.values[outside].operands[0] == kept);
}

TEST_CASE("rules that loop stop at the budget, and are named") {
  Loop loop;
  loop.emit(Op::print, {loop.emit(Op::add, {loop.input(3), loop.input(4)})});
  const auto result =
      graft::rewrite_in_place<faulty>(loop.instructions(), traits{&loop}, graft::max_steps(10'000));
  REQUIRE(result.reason == graft::stop_reason::budget);
  REQUIRE(result.steps == 10'000);
  REQUIRE(result.last_rules.contains("swap"));
  REQUIRE(loop.body.size() == 2);
  REQUIRE(loop.run(1) == std::vector<std::uint64_t>{7});
}

TEST_CASE("a result that is computed from its root is taken back") {
  Loop loop;
  loop.emit(Op::print, {loop.emit(Op::mul, {loop.input(3), loop.input(4)})});
  const auto before = loop.instructions();
  REQUIRE_FALSE(graft::rewrite_in_place<faulty>(before, traits{&loop}, graft::budget{}).changed());
  REQUIRE(loop.instructions() == before);
}

TEST_CASE("a hook that throws leaves no half-built result") {
  Loop loop;
  const Id factor = loop.input(3);
  const Id first = loop.emit(Op::mul, {factor, loop.input(4)});
  loop.emit(Op::print, {loop.emit(Op::add, {first, loop.emit(Op::mul, {factor, loop.input(5)})})});
  const auto before = loop.instructions();
  loop.builds_left = 1;
  REQUIRE_THROWS_AS(simplify(loop), std::runtime_error);
  REQUIRE(loop.instructions() == before);
}

TEST_CASE("a chain of 200,000 instructions dies on a small stack") {
  support::on_small_stack([] {
    Loop loop;
    const Id input = loop.input(3);
    Id chain = input;
    for (int i = 0; i < 200'000; ++i) chain = loop.emit(Op::mul, {chain, i == 0 ? input : chain});
    loop.emit(Op::print, {loop.emit(Op::sub, {chain, chain})});
    REQUIRE(simplify(loop).erased == 200'001);
    REQUIRE(loop.body.size() == 1);
  });
}

TEST_CASE("a long chain takes one step a link, within a budget that grows with it") {
  Loop loop;
  Id chain = loop.input(0);
  for (int i = 0; i < 5'000; ++i) chain = loop.emit(Op::add, {chain, loop.constant(1)});
  loop.emit(Op::print, {chain});
  const auto result = simplify(loop, {.steps = 0, .steps_per_node = 1});
  REQUIRE(result.reason == graft::stop_reason::done);
  REQUIRE(result.steps == 4'999);
  REQUIRE(loop.body.size() == 2);
  REQUIRE(loop.run(1) == std::vector<std::uint64_t>{5'000});
}

// As in an IR whose stores have no result, and so cannot be listed as users.
struct hiding_prints : traits {
  void for_each_user(Id id, const auto& function) const {
    traits::for_each_user(id, [&](Id user) {
      if (kind(user) != Op::print) function(user);
    });
  }
};

TEST_CASE("a value stays if only its use count tells of its user") {
  Loop loop;
  loop.emit(Op::print, {loop.emit(Op::mul, {loop.input(3), loop.input(5)})});
  REQUIRE(graft::rewrite_in_place<algebra>(loop.instructions(), hiding_prints{{&loop}}).erased ==
          0);
  REQUIRE(loop.run(1) == std::vector<std::uint64_t>{15});
}

}  // namespace worklist_tests
