// What list and chain rules do besides finding the right match: effects, binders, work, the budget,
// depth, observers, and the drivers that only match.
#include <cstddef>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include <graft/check/assertions.hpp>
#include <graft/check/why_not.hpp>
#include <graft/match/first_rule.hpp>
#include <graft/match/match.hpp>
#include <graft/rewrite/drivers.hpp>
#include <graft/rewrite/outermost.hpp>

#include "support/catch.hpp"
#include "support/hostile_ir.hpp"
#include "support/makers.hpp"
#include "support/random.hpp"
#include "support/small_stack.hpp"

namespace lists_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support;
namespace ops = graft::ops;
namespace with = hostile::with;
using term = test_arena::term;

inline constexpr graft::associative<ops::add, 0> plus;
inline constexpr graft::associative<ops::logical_and, true> both;

inline constexpr graft::rest_wildcard<"zs"> zs;

inline constexpr auto sums = graft::rules(
    rule<"cancel">(any_order(list(x, -x, xs)), list(xs)),
    rule<"collect">(any_order(list(x* c0, x* c1, xs)), list(x* fold(c0 + c1), xs)),
    rule<"flatten">(list(xs, list(ys), zs), list(xs, ys, zs)), rule<"add-zero">(x + 0, x),
    rule<"cancel-chain">(any_order(plus(x, -x, xs)), plus(xs)),
    rule<"distribute">(succ(list(xs)), list(xs.map(y, succ(y)))),
    rule<"explode">(fact(any_order(list(x, y, z, w, u, xs))), x).when(xs.any(f(x, u))));

// Counts the nodes that are looked at.
struct counting : arena_maker::traits {
  static inline std::size_t reads = 0;
  static auto kind(term node) { return ++reads, arena_maker::traits::kind(node); }
};

// A quarter of the names also stand negated, anywhere, if `cancels`.
std::vector<term> summands(test_arena& arena, std::size_t count, bool cancels) {
  std::vector<term> all;
  all.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    const bool is_negated = i % 4 == 3;
    const term name = arena.variable("v" + std::to_string(is_negated && cancels ? i - 1 : i));
    all.push_back(is_negated ? arena.make(ops::neg, name) : name);
  }
  support::random dice(count);
  for (std::size_t i = count; i > 1; --i) std::swap(all[i - 1], all[dice.below(i)]);
  return all;
}

term chain_of(test_arena& arena, const std::vector<term>& operands, bool from_left) {
  term sum = operands[0];
  for (const term next : operands | std::views::drop(1))
    sum = from_left ? arena.make(ops::add, sum, next) : arena.make(ops::add, next, sum);
  return sum;
}

TEST_CASE("finding and cancelling pairs is linear, in a list and in a chain of any bracketing") {
  const int shape = GENERATE(0, 1, 2);
  const bool cancels = GENERATE(false, true);
  const auto reads_for = [&](std::size_t count) {
    test_arena arena;
    const std::vector<term> all = summands(arena, count, cancels);
    const term sum =
        shape == 0 ? arena.make(list, graft::int_type(), all) : chain_of(arena, all, shape == 1);
    counting::reads = 0;
    on_small_stack([&] {
      const auto result = graft::rewrite<sums>(sum, counting{});
      CHECK(result.reason == graft::stop_reason::done);
      CHECK(result.steps == (cancels ? count / 4 : 0));
      CHECK((result.node == sum) == !cancels);
    });
    return counting::reads;
  };
  CHECK(reads_for(10'000) <= 11 * reads_for(1'000));
}

TEST_CASE("like terms are collected, and lists flattened, with work linear in their number") {
  const auto reads_for = [](std::size_t count) {
    test_arena arena;
    std::vector<term> all;
    all.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
      const term name = arena.variable("v" + std::to_string(i % (count / 10)));
      all.push_back(arena.make(list, arena.make(ops::mul, name, arena.constant(i))));
    }
    counting::reads = 0;
    CHECK(graft::rewrite<sums>(arena.make(list, graft::int_type(), all), counting{}).node.arity() ==
          count / 10);
    return counting::reads;
  };
  CHECK(reads_for(5'000) <= 11 * reads_for(500));
}

TEST_CASE("a search that explodes ends at the budget, with the term as it was") {
  test_arena arena;
  const graft::budget small{.steps = 1'000, .steps_per_node = 0};
  const term wide =
      arena.make(fact, arena.make(list, graft::int_type(), summands(arena, 100, false)));
  term doubled = arena.variable("p");
  for (int i = 0; i < 60; ++i) doubled = arena.make(ops::add, doubled, doubled);
  for (const term huge : {wide, doubled}) {
    const auto result = graft::rewrite<sums>(huge, counting{}, small);
    CHECK(result.reason == graft::stop_reason::budget);
    CHECK(result.node == huge);
    CHECK(!graft::apply<sums>(huge, counting{}, small));
    CHECK(graft::first_rule<sums>(huge, counting{}, small) == nullptr);
  }
  const auto found = graft::match<any_order(plus(x, -x, xs))>(doubled, small);
  CHECK((!found && found.out_of_budget()));
}

TEST_CASE("a map goes to any depth, and keeps the order of its operands") {
  test_arena arena;
  const term p = arena.variable("p");
  const term q = arena.variable("q");
  constexpr auto wrapped = [](test_arena& in, term first, term inner, term last) {
    return in.make(list, first, in.make(f, inner, first), last);
  };
  static constexpr auto pushing =
      graft::rules(rule<"list">(succ(list(xs)), list(xs.map(y, succ(y)))),
                   rule<"pair">(succ(f(x, y)), f(succ(x), succ(y))));
  term deep = p;
  term expected = arena.make(succ, p);
  for (int i = 0; i < 5'000; ++i) {
    deep = wrapped(arena, p, deep, q);
    expected = wrapped(arena, arena.make(succ, p), expected, arena.make(succ, q));
  }
  on_small_stack([&] { CHECK(graft::rewrite<pushing>(arena.make(succ, deep)).node == expected); });
}

TEST_CASE("an inner node that a rule takes out of its nest is tried as the top of its own") {
  arena_maker make;
  for (const char* text : {"(+ (+ p (neg p)) 0)", "(+ (+ (+ p (neg p)) 0) 0)"})
    CHECK(graft::to_string(graft::rewrite<sums>(make(text), counting{}).node) == "0");
}

// clang-format off
inline constexpr auto retyped = graft::rules(
    rule<"both-sides">(any_order(plus(x, xs)) < any_order(plus(x, ys)), plus(xs) < plus(ys)).when(xs.length() + ys.length() > 0),
    rule<"mapped">(plus(xs) > 0, plus(xs.map(y, -y)) < 0),
    rule<"converted">(convert(any_order(plus(c0, xs))), convert(plus(xs))).when(c0 == 0),
    rule<"lists">(list(x, xs) == list(x, ys), list(xs) == list(ys)),
    rule<"late">(succ(any_order(plus(c0, xs))) != y, succ(y) != fact(plus(xs))),
    rule<"descend">(succ(f(x, y)), f(succ(x), y)));
// clang-format on

TEST_CASE("a list that is made of rests has the type of the one they came from, not the root's") {
  test_arena arena;
  constexpr graft::scalar_type narrow = graft::int_type(8);
  const term p = arena.variable("p", narrow);
  const term q = arena.variable("q", narrow);
  const term r = arena.variable("r", narrow);
  const term zero = arena.constant(graft::scalar{0, narrow});
  const auto make = [&](auto op, auto... operands) { return arena.make(op, operands...); };
  const auto widened = [&](term value) {
    return arena.make(ops::convert, graft::int_type(32), std::span(&value, 1));
  };
  const auto normal = [](term given) { return graft::rewrite<retyped>(given, counting{}).node; };

  CHECK(normal(make(ops::lt, q, chain_of(arena, {p, q, r}, true))) ==
        make(ops::lt, zero, make(ops::add, p, r)));
  CHECK(normal(make(ops::gt, make(ops::add, p, q), zero)) ==
        make(ops::lt, make(ops::add, make(ops::neg, p), make(ops::neg, q)), zero));
  CHECK(normal(widened(chain_of(arena, {p, zero, q}, true))) == widened(make(ops::add, p, q)));
  CHECK(normal(make(ops::eq, make(list, p, q), make(list, p, r))) ==
        make(ops::eq, make(list, q), make(list, r)));

  // The result waits on the heap for its first operand, and needs the type afterwards.
  term deep = p;
  term expected = make(succ, p);
  for (int i = 0; i < 5'000; ++i) {
    deep = make(f, deep, q);
    expected = make(f, expected, q);
  }
  CHECK(normal(make(ops::ne, make(succ, zero), deep)) == make(ops::ne, expected, make(fact, zero)));
}

struct recorder {
  void on_rewrite(const graft::rule_info& rule, const auto& before, const auto& after) {
    lines.push_back(std::string(rule.name) + ' ' + before.text() + ' ' + after.text());
  }
  std::vector<std::string> lines;
};

TEST_CASE("an observer is shown each edit of a long list or chain, and changes no result") {
  test_arena arena;
  const std::vector<term> all = summands(arena, 48, true);
  for (const term sum : {arena.make(list, graft::int_type(), all), chain_of(arena, all, true)}) {
    recorder seen;
    const term result = graft::rewrite<sums>(sum, counting{}, graft::observed_by(seen)).node;
    CHECK(result == graft::rewrite<sums>(sum, counting{}).node);
    REQUIRE(seen.lines.size() == 12);
    term before = sum;
    for (const std::string& line : seen.lines) {
      const term after = graft::apply<sums>(before, counting{}).value();
      CHECK(line.ends_with(graft::to_string(before) + ' ' + graft::to_string(after)));
      before = after;
    }
    CHECK(before == result);
  }
}

// Long enough to be indexed and edited.
static_assert(
    graft::rewrites_to<
        sums, list(a, b, c, d, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, -d, 16, 17, -b),
        list(a, c, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17)>);

bool search_sums(graft::attempt<counting>& attempt) { return graft::search<sums>(attempt); }

TEST_CASE("list and chain rules work behind a search function, and outermost first") {
  arena_maker make;
  const term sum = make("(succ (list p (+ (+ q r) (+ (neg q) s)) (list t (neg p))))");
  const term expected = make("(list (succ (+ r s)) (succ t))");
  CHECK(graft::rewrite<search_sums>(sum, counting{}).node == expected);
  CHECK(graft::run(graft::strategies::outermost(graft::strategies::once<sums>), sum.operand(0),
                   counting{})
            .node == make("(list (+ r s) t)"));
}

TEST_CASE("a query gets a rest as a range") {
  static constexpr auto first_of = graft::query<"first_of">([](const auto& rest) {
    return rest.size() < 2 ? std::nullopt : std::optional(rest.front());
  });
  static constexpr auto heads =
      graft::rules(rule<"head">(any_order(list(0, xs)), z).with(z, first_of(xs)));
  arena_maker make;
  CHECK(graft::apply<heads>(make("(list 0 p q)")) == make("p"));
  CHECK(!graft::apply<heads>(make("(list p 0)")));
}

TEST_CASE("match gives the operands of each rest") {
  arena_maker make;
  const auto found = graft::match<list(xs, -x, ys)>(make("(list p q (neg r) s (neg t))"));
  REQUIRE(found);
  CHECK(found[xs] == std::vector{make("p"), make("q")});
  CHECK(found.view(ys).back() == make("(neg t)"));
  STATIC_REQUIRE(std::ranges::forward_range<graft::detail::operand_range<counting>>);
}

using hostile_traits =
    hostile::traits<with::views | with::effects | with::binders | with::identity>;

inline constexpr auto careful =
    graft::rules(rule<"drop">(succ(any_order(list(0, xs))), list(xs)),
                 rule<"pair">(-any_order(list(succ(x), f(y, 1), xs)), list(x, y, xs)),
                 rule<"rotate">(f(list(xs, 1, ys), 0), list(ys, xs)),
                 rule<"wrap">(f(list(xs), 1), list(xs.map(y, -y))),
                 rule<"square">(f(list(xs), 2), list(xs.map(y, y* y))),
                 rule<"scale">(f(list(xs), succ(x)), list(xs.map(y, y + x))),
                 rule<"lazy">(!both(xs, true, ys), !both(xs, ys)),
                 rule<"sink">(f(as(z, ops::lambda(x)), list(xs)), like(z, list(x, xs))),
                 rule<"lift">(as(z, ops::lambda(list(xs, -x, ys))), f(like(z, list(xs, ys)), x)),
                 rule<"each">(as(z, ops::lambda(succ(list(xs)))), list(xs.map(y, like(z, y)))),
                 rule<"twice">(ops::min(list(xs), ops::lambda(list(xs))), 0),
                 rule<"value">(hostile::lets(xs, succ(x), ys), x));

TEST_CASE("list rules keep effects, and the meaning of names") {
  const auto [text, expected] = GENERATE(table<const char*, const char*>({
      {"(succ (list tick1 0 tick2))", "(list tick1 tick2)"},
      {"(neg (list (succ tick1) (f tick2 1) tick3))", "(list tick1 tick2 tick3)"},
      {"(neg (list (f tick1 1) (succ tick2)))", ""},
      {"(neg (list tick1 (succ tick2) (f p 1)))", ""},
      {"(neg (list (f tick1 1) (succ tick2) (succ p)))", "(list p tick1 (succ tick2))"},
      {"(f (list tick1 1 p) 0)", "(list p tick1)"},
      {"(f (list tick1 1 tick2) 0)", ""},
      {"(f (list tick1 1 tick2 1) 0)", "(list tick1 1 tick2)"},
      {"(f (list tick1 tick2) 1)", "(list (neg tick1) (neg tick2))"},
      {"(f (list p tick1) 2)", ""},
      {"(f (list tick1 p) (succ q))", "(list (+ tick1 q) (+ p q))"},
      {"(f (list p) (succ tick1))", ""},
      {"(! (&& p (&& true q)))", "(! (&& p q))"},
      {"(! (&& p (&& true tick1)))", ""},
      {"(f (lambda.a a) (list p q))", "(lambda a (list a p q))"},
      {"(f (lambda.a a) (list p a))", ""},
      {"(lambda.a (list (neg a) a (neg p)))", "(f (lambda a (list (neg a) a)) p)"},
      {"(lambda.a (succ (list a p)))", "(list (lambda a a) (lambda a p))"},
      {"(min (list p q) (lambda.a (list p q)))", "0"},
      {"(min (list p a) (lambda.a (list p a)))", ""},
      {"(let.a.b p (succ a) q)", "a"},
      {"(let.a.b p q (succ a))", ""},
  }));
  INFO(text);
  const auto result = graft::apply<careful>(hostile::parse(text), hostile_traits{});
  CHECK((result ? graft::to_string(*result, hostile_traits{}) : "") == expected);
}

TEST_CASE("why_not says where the search of a list ends") {
  const auto [name, text, expected] = GENERATE(table<const char*, const char*, const char*>({
      {"drop", "(succ (list p q))", "no operand is left for 0"},
      {"pair", "(neg (list p))", "needs at least 2 operands"},
      {"pair", "(neg (list (succ p) (f q 2)))", "no operand is left for (f y 1)"},
      {"pair", "(neg (list (f tick1 1) (succ tick2)))",
       "operands with effects stand in another order"},
      {"twice", "(min (list p) (lambda.a (list q)))", "no run of operands is left for xs"},
      {"twice", "(min (list p) (lambda.a (list p q)))", "operands are left over"},
      {"square", "(f (list p tick1) 2)", "for xs = [p tick1], but xs has effects"},
      {"sink", "(f (lambda.a a) (list p a))", "the name a in xs would be bound by"},
      {"lift", "(lambda.a (list (neg a) a (neg p)))",
       "xs = [(neg a) a], x = p, ys = [], and it applies"},
  }));
  const std::string said =
      graft::why_not<careful>(name, hostile::parse(text), hostile_traits{}).text;
  INFO(said);
  CHECK(said.find(expected) != std::string::npos);
}

}  // namespace lists_test
