// Which parts of an owned tree each kind of result moves, and which it clones.
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <graft/check/traits.hpp>
#include <graft/check/why_not.hpp>
#include <graft/ir/owned.hpp>
#include <graft/rewrite/drivers.hpp>

#include "support/catch.hpp"
#include "support/hostile_owned.hpp"
#include "support/small_stack.hpp"

namespace owned_moves_test {

using namespace graft::dsl;
using namespace graft::placeholders;
namespace hostile = support::hostile;
namespace with = hostile::with;
namespace owned = support::owned;
namespace ops = graft::ops;
using hostile::mark;
using support::f, support::list, support::call, support::succ;

inline constexpr graft::payload_wildcard<"n"> n;
inline constexpr graft::associative<ops::min> least;
inline constexpr auto first_operand = graft::query<"first_operand">(
    [](const auto& m, auto node) { return m.traits().operand(node, 0); });

// The number picks the rule.
inline constexpr auto rules =
    graft::rules(
        rule<"swap">(f(1, x - y), -y + x), rule<"twice">(f(2, x - y), x*(y + x)),
        rule<"root">(as(w, x / 3), succ(w)).when([](const auto& m) { return m.location() == 0; }),
        rule<"overlap">(f(4, as(w, x - y)), -x + w),
        rule<"like">(f(5, as(w, x - y)), like(w, -y, x)),
        rule<"map">(f(6, list(xs)), list(xs.map(y, -y))),
        rule<"map-and-rest">(f(7, list(x, xs)), call(xs, xs.map(y, y* x))),
        rule<"lambda">(f(8, x), [](const auto& m) { return m.make(ops::neg, m[x]); }),
        rule<"take">(f(9, x), [](const auto& m) { return m.make(ops::neg, m.take(x)); }),
        rule<"take-in-trial">(f(10, x), must_simplify(f(9, x))),
        rule<"field">(f(11, (x - y)[mark(n)]), (-x * y)[mark(n + 1)]),
        rule<"same-field">((x % y)[mark(n)], (x % y)[mark(min(n + 1, 2))]),
        rule<"proof">(f(12, x - y), y).when(provable(-x == y)), rule<"equal">(x == x, true),
        rule<"local">(f(13, x), z + x).with(z, first_operand(x)),
        rule<"give-back">(max(x, y), [](const auto& m) { return m.make(ops::max, m[x], m[y]); }),
        rule<"cancel">(any_order(list(x, -x, xs)), list(xs)),
        rule<"repeat">(any_order(least(x, x, xs)), least(x, xs)),
        rule<"take-and-decline">(f(14, x),
                                 [](const auto& m) {
                                   auto taken = m.take(x);
                                   return m.traits().arity(&taken) == 0
                                              ? std::nullopt
                                              : std::optional(std::move(taken));
                                 }))
        .optimised_for(graft::optimise::size);

using pointed = hostile::owned_traits<owned::by_pointer, with::types>;
using valued = hostile::owned_traits<owned::by_value>;

struct example {
  const char* term;
  const char* result;
  std::size_t cloned_nodes;
};

TEMPLATE_TEST_CASE("only what a result uses twice, or gives to a function, is cloned", "", pointed,
                   valued) {
  const example examples[] = {
      {"(f 1 (- (succ p) q))", "(+ (neg q) (succ p))", 0},
      {"(f 2 (- (succ p) q))", "(* (succ p) (+ q (succ p)))", 2},
      {"(f 4 (- (succ p) q))", "(+ (neg (succ p)) (- (succ p) q))", 2},
      {"(f 5 (- (succ p) q))", "(- (neg q) (succ p))", 0},
      {"(f 6 (list p (succ q)))", "(list (neg p) (neg (succ q)))", 0},
      {"(f 7 (list p (succ q) r))", "(call (succ q) r (* (succ q) p) (* r p))", 5},
      {"(f 8 (succ p))", "(neg (succ p))", 2},
      {"(f 9 (succ p))", "(neg (succ p))", 0},
      {"(f 10 (succ p))", "(f 10 (succ p))", 2},
      {"(f 11 (- (succ p) q))", "(* (neg (succ p)) q)", 0},
      {"(% (succ p) q)", "(% (succ p) q)", 0},
      {"(f 12 (- (succ p) (neg (succ p))))", "(neg (succ p))", 0},
      {"(f 12 (- (succ p) (neg (succ q))))", "(f 12 (- (succ p) (neg (succ q))))", 0},
      {"(f 13 (succ p))", "(+ p (succ p))", 1},
      {"(max (succ p) q)", "(max (succ p) q)", 3},
      {"(list (succ p) q (neg (succ p)))", "(list q)", 0},
      {"(min (min (succ p) q) (min r (succ p)))", "(min (min (succ p) q) r)", 0},
  };
  for (const example& own : examples) {
    INFO(own.term);
    auto tree = TestType::parse(own.term);
    owned::counts().clones = 0;
    const auto result = graft::rewrite<rules>(std::move(tree), TestType{});
    CHECK(graft::to_string(result.node, TestType{}) == own.result);
    CHECK(owned::counts().clones == own.cloned_nodes);
    CHECK(result.reason == graft::stop_reason::done);
  }
  CHECK(owned::counts().live == 0);

  const auto marked = graft::rewrite<rules>(TestType::parse("(% p q)"), TestType{});
  CHECK(marked.steps == 2);
  CHECK(TestType::payload(mark, &marked.node) == 2);

  CHECK_THROWS_AS(graft::rewrite<rules>(TestType::parse("(f 14 p)"), TestType{}),
                  std::invalid_argument);
}

TEST_CASE("a rule can move its root, and the new nodes still get its location") {
  auto tree = pointed::parse("(/ p 3)");
  pointed::form::head(&tree).line = 0;
  const void* const root = tree.get();
  const auto result = graft::apply<rules>(std::move(tree), pointed{});
  CHECK(graft::to_string(result.node, pointed{}) == "(succ (/ p 3))");
  CHECK(result.node->operands[0].get() == root);
  CHECK(result.node->line == 0);
}

TEMPLATE_TEST_CASE(
    "half of a long owned list cancels with no clone, and a long map waits on the heap", "",
    pointed, valued) {
  std::string terms;
  std::string opposites;
  std::string left;
  for (int i = 0; i < 2000; ++i) {
    const std::string term = " (succ v" + std::to_string(i) + ")";
    terms += term;
    (i % 2 == 0 ? opposites : left) += i % 2 == 0 ? " (neg" + term + ")" : term;
  }
  auto tree = TestType::parse("(list" + terms + opposites + ")");
  owned::counts().clones = 0;
  tree = graft::rewrite<rules>(std::move(tree), TestType{}).node;
  CHECK(graft::to_string(tree, TestType{}) == "(list" + left + ")");

  support::on_small_stack([] {
    // Each map builds the next rule's subject, until the stack is full many times over.
    static constexpr auto sinking = graft::rules(rule<"sink">(-list(xs), list(xs.map(y, -y + 1))))
                                        .optimised_for(graft::optimise::size);
    constexpr std::size_t depth = 3000;
    auto nested = TestType::parse("p");
    for (std::size_t i = 0; i <= depth; ++i) {
      typename TestType::node operands[] = {std::move(nested), TestType::parse("q")};
      nested = i == depth ? TestType::make({hostile::kind_of<ops::neg>}, {operands, 1})
                          : TestType::make({hostile::kind_of<list>}, operands);
    }
    auto sunk = graft::rewrite<sinking>(std::move(nested), TestType{});
    CHECK(sunk.steps == depth);
    std::size_t size = 0;
    graft::walk(sunk.node, [&](auto /*node*/) { ++size; }, TestType{});
    CHECK(size == 7 * depth + 2);
    graft::discard(std::move(sunk.node), TestType{});
  });
  CHECK(owned::counts().clones == 0);
}

TEST_CASE("why_not explains a rule on an owned tree, and leaves it as it was") {
  const auto tree = pointed::parse("(f 10 (succ p))");
  CHECK(graft::why_not<rules>("take-in-trial", tree, pointed{}).what == graft::obstacle::result);
  CHECK(graft::why_not<rules>("swap", tree, pointed{}).what == graft::obstacle::pattern);
  CHECK(graft::why_not_within<rules>("swap", pointed::parse("(succ (f 1 (- p q)))"), pointed{})
            .what == graft::obstacle::none);
  CHECK(graft::to_string(tree, pointed{}) == "(f 10 (succ p))");
}

struct swapping : pointed {
  static node build(std::size_t own_kind, std::span<node> operands, const place& where) {
    if (operands.size() == 2) std::swap(operands[0], operands[1]);
    return pointed::build(own_kind, operands, where);
  }
};

TEST_CASE("check_traits tries the hooks of an owned tree") {
  const pointed::node samples[] = {pointed::parse("(- (succ p) (* q 2))")};
  CHECK(graft::check_traits(samples, pointed{}).passed());
  const graft::traits_report report = graft::check_traits(samples, swapping{});
  CHECK(report.text().find("exchanged") != std::string::npos);
}

}  // namespace owned_moves_test
