// Saturation on IRs with effects, binders, types, payload, one owner, and constructors with a mind
// of their own.
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <graft/ir/print.hpp>
#include <graft/search/saturate.hpp>

#include "support/catch.hpp"
#include "support/hostile_interpreter.hpp"
#include "support/owned_tree_ir.hpp"
#include "support/random.hpp"
#include "support/ssa_ir.hpp"

namespace hostile_egraph_test {

using namespace graft::dsl;
using namespace graft::placeholders;
namespace hostile = support::hostile;
namespace with = hostile::with;
namespace ops = graft::ops;

inline constexpr auto algebra = graft::rules(
    rule<"commute">(x + y, y + x), rule<"associate">((x + y) + z, x + (y + z)),
    rule<"fold">(c0 + c1, fold(c0 + c1)), rule<"add-zero">(x + 0, x), rule<"mul-zero">(x * 0, 0),
    rule<"sub-self">(x - x, 0), rule<"factor">(x* y + x * z, x*(y + z)),
    rule<"negated-min">(-min(-x, -y), max(x, y)),
    rule<"sub-negation">(x - -y, [](const auto& m) { return m.make(ops::add, m[x], m[y]); }));

using careful =
    hostile::traits<with::views | with::wrappers | with::identity | with::types | with::effects |
                    with::sequence | with::evaluate_once | with::binders>;
using wilful = hostile::traits<with::handle_views | with::effects | with::unshare | with::refusing |
                               with::normalising | with::binders>;

template <class Traits = careful>
std::string best(const std::string& text) {
  return graft::to_string(
      graft::saturate<algebra>(hostile::parse(text), graft::term_size{}, Traits{}).node, Traits{});
}

TEST_CASE("no rule sees a term with effects, but its pure operands are improved") {
  CHECK(best("(* (print (+ p 0)) 0)") == "(* (print p) 0)");
  CHECK(best("(- (print p) (print p))") == "(- (print p) (print p))");
  graft::egraph<careful> graph;
  const graft::eclass effect = graph.add(hostile::parse("(print p)"));
  CHECK(graph.find(effect) != graph.find(graph.add(hostile::parse("(print p)"))));
  CHECK_FALSE(graph.merge(effect, graph.add(hostile::parse("p"))));
}

TEST_CASE("a binder is opaque, and equal only to its like") {
  CHECK(best("(+ (let.p 1 (+ p 0)) (* p 0))") == "(let p 1 (+ p 0))");
  CHECK(best("(- (let.a 1 a) (let.a 1 a))") == "0");
  CHECK(best("(- (let.a 1 a) (let.a 2 a))") == "(- (let a 1 a) (let a 2 a))");
  CHECK(graft::saturate<algebra>(hostile::parse("(let.a 1 (+ a 0))"), graft::term_size{}, careful{})
            .cost == 5);
}

TEST_CASE("payload, types, locations and odd operand counts survive") {
  CHECK(best("(- (call.g (+ p 0)) (call.h p))") == "(- (call g p) (call h p))");
  CHECK(best("(+ (+ p 0) 0 q)") == "(+ p 0 q)");
  const hostile::Expr narrow =
      graft::saturate<algebra>(
          hostile::parse("(list (+@1 p q) (+@2 (+@3 r:i8 1:i8) 2:i8) (-@4 (+ q 0) p))"),
          graft::term_size{}, careful{})
          .node;
  const std::vector<hostile::Expr>& parts = hostile::content(narrow).operands;
  CHECK(hostile::content(parts[0]).line == 1);
  CHECK(hostile::content(parts[1]).line == 2);
  CHECK(hostile::content(parts[2]).line == 4);
  CHECK(hostile::content(parts[1]).operands.size() == 2);
  for (const hostile::Expr& operand : hostile::content(parts[1]).operands)
    CHECK(hostile::content(operand).type == graft::int_type(8));
  // The result would change the type of its root.
  CHECK(best("(+:i8 p 0)") == "(+ p 0)");
}

TEST_CASE("a node that the IR refuses is not in the e-graph") {
  CHECK(best("(neg (min (neg p) (neg q)))") == "(max p q)");
  CHECK(best<wilful>("(neg (min (neg p) (neg q)))") == "(neg (min (neg p) (neg q)))");
}

std::string random_term(support::random& dice, int depth) {
  if (depth == 0 || dice.one_in(8))
    return dice.pick(std::vector<std::string>{"p", "p", "q", "0", "0", "3", "tick1"});
  const std::string op = dice.pick(
      std::vector<std::string>{"+", "+", "+", "-", "-", "*", "min", "neg", "print", "let.p"});
  const std::string first = "(" + op + " " + random_term(dice, depth - 1);
  return op == "neg" || op == "print" ? first + ")"
                                      : first + " " + random_term(dice, depth - 1) + ")";
}

TEMPLATE_TEST_CASE("values and effects are as before, and nothing leaks", "", careful, wilful) {
  const auto live = hostile::heap().live_nodes();
  int changed = 0;
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    support::random dice(seed);
    const std::string text = random_term(dice, 4);
    const hostile::Expr input = hostile::parse(text);
    const graft::saturation_budget few{.nodes = 100};
    const auto result = graft::saturate<algebra>(input, graft::term_size{}, TestType{}, few);
    CAPTURE(text, graft::to_string(result.node, TestType{}));
    REQUIRE(hostile::evaluate(result.node, seed) == hostile::evaluate(input, seed));
    std::set<std::string> passed{graft::to_string(input, TestType{})};
    for (const auto& step : graft::prove_equal<algebra>(input, result.node, TestType{}, few).steps)
      REQUIRE(passed.insert(graft::to_string(step.term, TestType{})).second);
    changed += graft::equal(result.node, input, TestType{}) ? 0 : 1;
  }
  CHECK(changed > 20);
  CHECK(hostile::heap().live_nodes() == live);
}

TEST_CASE("in SSA form, an operand that is hidden from patterns stays hidden") {
  support::ssa::Function function("(+ (- ?(+ p 0) p) (* (+ q 0) 0))");
  function.insertion = function.body.size();
  const support::ssa::traits traits{&function};
  const auto result = graft::saturate<algebra>(function.result, graft::term_size{}, traits);
  CHECK(graft::to_string(result.node, traits) == "(- (+ p 0) p)");
}

TEST_CASE("an owned tree is read, and a new one is given") {
  using traits = support::tree::owned_traits<support::owned::by_pointer>;
  const traits::node input =
      traits::from_shared(support::tree::parse("(+ (* (- p (neg 0)) q) (* p (- r (neg q))))"));
  const auto result = graft::saturate<algebra>(input, graft::term_size{}, traits{});
  CHECK(result.cost == 7);
  const traits::node expected = traits::from_shared(support::tree::parse("(* p (+ (+ q q) r))"));
  CHECK(graft::prove_equal<algebra>(result.node, expected, traits{}).equal);
  CHECK(graft::to_string(input, traits{}) == "(+ (* (- p (neg 0)) q) (* p (- r (neg q))))");
}

}  // namespace hostile_egraph_test
