#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <graft/rewrite/strategies.hpp>
#include <graft/rewrite/worklist.hpp>

#include "support/algebra.hpp"
#include "support/catch.hpp"
#include "support/chances.hpp"
#include "support/loop_ir.hpp"
#include "support/makers.hpp"

namespace exceptions_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support;

// Every hook, lambda and observer call is a chance to throw.
struct throwing_traits : throwing<classes::traits> {
  static constexpr bool builds_verbatim = true;

  THROWING_HOOK(borrow)
  THROWING_HOOK(own)
  THROWING_HOOK(kind)
  THROWING_HOOK(operand)
  THROWING_HOOK(same_payload)
  THROWING_HOOK(value_of)
  THROWING_HOOK(rebuild)
  THROWING_HOOK(build)
  THROWING_HOOK(make_constant)
};

constexpr auto rules =
    algebra +
    graft::rules(
        rule<"lambda">(f(x, y), [](const auto& m) { return m.make(graft::ops::sub, m[x], m[y]); }),
        rule<"shared">(gcd(x, y), as(z, x* y) + must_simplify(z - z)).when(provable(x - x + 1)));

// `rewrite(term, traits)` is run with a throw at each chance in turn. Returns how many there were.
template <class Rewrite>
std::size_t check_every_chance(const Rewrite& rewrite) {
  const char* text = "(min (f (* (+ p 2) 3) (+ q 0)) (gcd (- (* p q) 1) (+ (+ q 1) 2)))";
  const classes::Expr term = class_maker{}(text);
  const long alive = classes::counted.made - classes::counted.freed;
  chances source;
  throwing_traits traits{{{}, &source}};
  const auto check_input = [&] {
    REQUIRE(graft::to_string(term) == text);
    REQUIRE(classes::counted.made - classes::counted.freed == alive);
  };
  const std::size_t count = source.try_each(
      [&] {
        const classes::Expr result = rewrite(term, traits);
        CHECK(graft::to_string(result) == "(min (- (+ (* p 3) 6) q) (* (+ (* p q) -1) (+ q 3)))");
      },
      check_input);
  check_input();
  return count;
}

TEST_CASE("a hook that throws, at any point, leaks nothing and leaves the input intact") {
  const auto observed = check_every_chance([](const classes::Expr& term, throwing_traits& traits) {
    using namespace graft::strategies;
    const auto both = sequence(top_down(once<rules>), normal_form<rules>, bottom_up(once<rules>));
    return graft::run(both, term, traits, graft::observed_by(traits)).node;
  });
  CHECK(observed > 300);
  // Without an observer, results are built and rewritten by recursion.
  const auto unobserved =
      check_every_chance([](const classes::Expr& term, throwing_traits& traits) {
        const classes::Expr product = class_maker::operand(class_maker::operand(term, 0), 0);
        const bool applied = graft::apply<rules>(product, traits).has_value();
        CHECK(applied);
        return graft::rewrite<rules>(term, traits).node;
      });
  CHECK(unobserved > 200);
}

// Not `rollback`, which runs during unwinding.
struct throwing_loop_traits : throwing<loop_ir::traits> {
  THROWING_HOOK(kind)
  THROWING_HOOK(operand)
  THROWING_HOOK(look_through)
  THROWING_HOOK(same_payload)
  THROWING_HOOK(identity)
  THROWING_HOOK(value_of)
  THROWING_HOOK(use_count)
  THROWING_HOOK(make_constant)
  THROWING_HOOK(build)
  THROWING_HOOK(rebuild)
  THROWING_HOOK(move_to)
  THROWING_HOOK(checkpoint)
  THROWING_HOOK(for_each_new)
  THROWING_HOOK(for_each_user)
  THROWING_HOOK(for_each_operand)
  THROWING_HOOK(replace_uses)
  THROWING_HOOK(is_removable)
  THROWING_HOOK(erase)
};

constexpr auto factoring =
    graft::rules(rule<"factor">(single_use(x * y) + single_use(x * z), x*(y + z)),
                 rule<"fold">(c0 + c1, fold(c0 + c1)));

TEST_CASE("wherever a hook throws, rewriting in place leaves a function that computes the same") {
  using loop_ir::Op;
  const auto fill = [](loop_ir::Loop& loop) {
    const loop_ir::Id input = loop.input(3);
    const loop_ir::Id first = loop.emit(Op::mul, {input, loop.constant(4)});
    const loop_ir::Id second = loop.emit(Op::mul, {input, loop.constant(5)});
    loop.emit(Op::print, {loop.emit(Op::add, {first, second})});
  };
  std::optional<loop_ir::Loop> loop;
  chances source;
  const auto check_meaning = [&] { REQUIRE(loop->run(1) == std::vector<std::uint64_t>{27}); };
  const std::size_t count = source.try_each(
      [&] {
        fill(loop.emplace());
        const throwing_loop_traits traits{{{&*loop}, &source}};
        graft::rewrite_in_place<factoring>(loop->instructions(), traits,
                                           graft::observed_by(traits));
      },
      check_meaning);
  CHECK(count > 50);
  check_meaning();
  CHECK(loop->body.size() == 2);
}

}  // namespace exceptions_test
