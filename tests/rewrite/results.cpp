// A result has the right type and names, whoever is watching.
#include <stdexcept>
#include <string>
#include <vector>

#include <graft/bind/bind.hpp>
#include <graft/check/why_not.hpp>
#include <graft/rewrite/drivers.hpp>
#include <graft/rewrite/rule_counts.hpp>
#include <graft/rewrite/trace.hpp>

#include "support/catch.hpp"
#include "support/hostile_ir.hpp"
#include "support/makers.hpp"

namespace right_results_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support;
namespace ops = graft::ops;
namespace with = hostile::with;
using term = test_arena::term;

inline constexpr auto typing = graft::rules(
    rule<"flip">((x > y), (y < x)), rule<"widen-square">(convert(x* x), as(z, convert(x)) * z));

TEST_CASE("a comparison that replaces another keeps its type") {
  arena_maker make;
  for (const graft::scalar_type type : {graft::int_type(32), graft::bool_type()}) {
    const term greater = make.arena.make(ops::gt, type, std::vector{make("p"), make("q")});
    CHECK(graft::rewrite<typing>(greater).node ==
          make.arena.make(ops::lt, type, std::vector{make("q"), make("p")}));
  }
}

TEST_CASE("a part that is named and used again takes the expected type") {
  graft::arena<> arena;
  const graft::term<> narrow = arena.variable("p", graft::int_type(8));
  const auto widened = [&](graft::term<> node) {
    return arena.make(ops::convert, graft::int_type(32), std::vector{node});
  };
  CHECK(graft::rewrite<typing>(widened(arena.make(ops::mul, narrow, narrow))).node ==
        arena.make(ops::mul, widened(narrow), widened(narrow)));
}

struct type_keeping : graft::ir_traits<term> {
  static constexpr bool keeps_root_type = true;
};
inline constexpr auto dropping = graft::rules(rule<"drop">(succ(x), x));

TEST_CASE("with `keeps_root_type`, a result of another type declines") {
  arena_maker make;
  const term other = make.arena.make(succ, graft::int_type(8), std::vector{make("p")});
  CHECK(graft::apply<dropping>(other) == make("p"));
  CHECK_FALSE(graft::apply<dropping>(other, type_keeping{}));
  CHECK(graft::apply<dropping>(make("(succ p)"), type_keeping{}) == make("p"));
  CHECK(
      graft::why_not<dropping>("drop", other, type_keeping{}).text.ends_with("`keeps_root_type`"));
}

inline constexpr graft::wildcard<"binder"> binder;
inline constexpr auto copying = graft::rules(
    rule<"both">(as(binder, ops::let(x, y)) - z, as(w, like(binder, x, y)) + like(w, x, -z)));

TEST_CASE("a copy of a binder that the result names captures no name") {
  using traits = hostile::traits<with::binders>;
  const auto result = graft::apply<copying>(hostile::parse("(- (let.v 1 v) v)"), traits{});
  CHECK((!result || graft::occurs_free(*result, "v", traits{})));
  CHECK(graft::apply<copying>(hostile::parse("(- (let.v 1 v) u)"), traits{}));
}

inline constexpr auto counting_uses =
    graft::rules(rule<"fold">(c0 + c1, fold(c0 + c1)), rule<"mul-one">(x * 1, x),
                 rule<"spread">(single_use(x + y) * c0, x* c0 + y * c0));

TEST_CASE("a trace adds no user to a node") {
  const char* const text = "(* (* (+ p q) (+ 0 1)) 2)";
  arena_maker unwatched, watched;
  graft::trace steps;
  CHECK(graft::to_string(graft::rewrite<counting_uses>(unwatched(text)).node) ==
        graft::to_string(
            graft::rewrite<counting_uses>(watched(text), graft::observed_by(steps)).node));
}

inline constexpr auto trying =
    graft::rules(rule<"sub-succ">(succ(x) - y, succ(x - y)),
                 rule<"reassociate">((x + y) - z, must_simplify(x - z) + y));

TEMPLATE_TEST_CASE("observers hear of no rewrite that is taken back", "", arena_maker,
                   class_maker) {
  TestType make;
  graft::rule_counts counts(trying);
  CHECK(graft::rewrite<trying>(make("(- (+ (succ r) s) t)"), graft::observed_by(counts)).steps ==
        0);
  CHECK(counts.count("sub-succ") == 0);
}

inline constexpr auto with_effects =
    graft::rules(rule<"mul-zero">(x * 0, 0),
                 rule<"keep-print">(hostile::print(x) * 0, seq(hostile::print(x), 0)));
inline constexpr auto with_refusals =
    graft::rules(rule<"ones">(x | ~x, -1), rule<"unsigned-ones">(x | ~x, ~(x & 0)));

TEST_CASE("a rule lives if the IR may decline the one before it") {
  using traits = hostile::traits<with::effects>;
  CHECK(graft::to_string(
            graft::rewrite<with_effects>(hostile::parse("(* (print p) 0)"), traits{}).node,
            traits{}) == "(seq (print p) 0)");
  graft::arena<> arena;
  const graft::term<> byte = arena.variable("u", graft::uint_type(8));
  const graft::term<> ones = arena.make(ops::bit_or, byte, arena.make(ops::bit_not, byte));
  CHECK(graft::to_string(graft::rewrite<with_refusals>(ones).node) == "(~ (& u 0))");
}

TEST_CASE("the arena refuses a wrong count of operands") {
  arena_maker make;
  const std::vector<term> three{make("p"), make("0"), make("q")};
  const std::size_t size = make.arena.size();
  CHECK_THROWS_WITH(make.arena.make(ops::add, graft::int_type(), three),
                    "graft: `+` takes 2 operands, but was given 3");
  CHECK_THROWS_AS(make.arena.make(ops::neg, graft::int_type(), std::span<const term>{}),
                  std::invalid_argument);
  CHECK(make.arena.size() == size);
}

}  // namespace right_results_test
