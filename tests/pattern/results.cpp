#include <optional>

#include <graft/pattern/rule.hpp>

#include "support/algebra.hpp"
#include "support/catch.hpp"
#include "support/tree_checks.hpp"

namespace results_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support::tree;
using support::f;
using support::list;
namespace ops = graft::ops;

constexpr auto folding =
    graft::rules(rule<"add">(c0 + c1, fold(c0 + c1)), rule<"div">(c0 / c1, fold(c0 / c1)),
                 rule<"too-wide">(x - x, 300), rule<"next">(x - y, f(x, y)));

TEST_CASE("a fold declines on overflow or a trap") {
  CHECK(applied<folding>("(+ 100:i8 27:i8)") == "127");
  CHECK(applied<folding>("(+ 100:i8 28:i8)") == no_rule);
  CHECK(applied<folding>("(+ 1.5 2.0)") == "3.5");
  CHECK(applied<folding>("(/ 6 0)") == no_rule);
}

TEST_CASE("when the IR refuses a constant, the search goes on") {
  CHECK(applied<folding>("(- p p)") == "300");
  CHECK(applied<folding>("(- p:i8 p:i8)") == "(f p p)");
}

constexpr auto computing = graft::rules(
    rule<"same">(f(x, 0), [](const auto& m) { return m.make(f, m[x], *m.constant(0)); }),
    rule<"sometimes">(comm(x* y),
                      [](const auto& m) -> std::optional<Expr> {
                        if (m[y]->name != "two") return std::nullopt;
                        return m.make(ops::add, m.make(ops::sub, m[x], m[x]), m[x]);
                      }),
    rule<"part">(-(x + y), computed([](const auto& m,
                                       const Expr& part) { return m.make(ops::lt, part, m[y]); },
                                    x - x) &&
                               y),
    rule<"sub-self">(x - x, 0));

TEST_CASE("a lambda builds the result, or declines") {
  CHECK(applied<computing>("(* two p)") == "(+ (- p p) p)");
  CHECK(applied<computing>("(* p q)") == no_rule);
  CHECK(applied<computing>("(neg (+ p q))") == "(&& (< (- p p) q) q)");
}

TEST_CASE("what a lambda builds is rewritten in turn") {
  CHECK(rewritten<computing>("(f (* two p) q)") == "(f (+ 0 p) q)");
  CHECK(rewritten<computing>("(neg (+ p q))") == "(&& (< 0 q) q)");
}

TEST_CASE("a lambda that returns its subject is a fixed point") {
  const Expr term = parse("(f p 0)");
  const auto result = graft::rewrite<computing>(term, graft::max_steps(1));
  CHECK(result.node == term);
  CHECK(result.steps == 0);
  CHECK(result.reason == graft::stop_reason::done);
  CHECK(result.last_rules.empty());
  CHECK(graft::rewrite<computing>(parse("(f (- p p) 0)")).steps == 1);
}

constexpr auto reassociating =
    graft::rules(rule<"sub-self">(x - x, 0), rule<"sub-negated">(x - -y, x + y),
                 rule<"reassociate">(comm(x + y) - z, must_simplify(x - z) + y));

TEST_CASE("must_simplify applies only if that part rewrites to a leaf") {
  CHECK(applied<reassociating>("(- (+ p q) p)") == "(+ 0 q)");
  CHECK(applied<reassociating>("(- (+ p q) q)") == "(+ 0 p)");
  CHECK(applied<reassociating>("(- (+ p q) r)") == no_rule);
  CHECK(graft::rewrite<reassociating>(parse("(- (+ (+ p q) r) p)")).steps == 0);
}

constexpr auto rebuilding =
    graft::rules(rule<"like">(f(z, x), like(z, x)), rule<"flag">(-x, f(x, true)),
                 rule<"tail">(list(x, xs), [](const auto& m) { return m.make(list, m[xs]); }));

TEST_CASE("like declines where the node cannot take that many operands") {
  CHECK(applied<rebuilding>("(f (neg p) q)") == "(neg q)");
  CHECK(applied<rebuilding>("(f (list p p) q)") == "(list q)");
  CHECK(applied<rebuilding>("(f (+ p p) q)") == no_rule);
  CHECK(applied<rebuilding>("(f 3 q)") == no_rule);
}

TEST_CASE("a boolean literal stays boolean beside a number") {
  CHECK(applied<rebuilding>("(neg p)") == "(f p true)");
}

TEST_CASE("a lambda builds a variadic node from a vector") {
  CHECK(applied<rebuilding>("(list p q r)") == "(list q r)");
}

constexpr auto sharing = graft::rules(rule<"square">(f(x, y), as(z, x + y) * z));

TEST_CASE("a shared part is built once") {
  const Expr result = graft::apply<sharing>(parse("(f p q)")).value();
  CHECK(graft::to_string(result) == "(* (+ p q) (+ p q))");
  CHECK(result->operands[0] == result->operands[1]);
}

TEST_CASE("an IR that forbids sharing gets a copy for every use but the last") {
  const Expr term = parse("(f (neg p) q)");
  const Expr result = graft::apply<sharing>(term, repairing_traits{}).value();
  CHECK(graft::to_string(result) == "(* (+ (neg p) q) (+ (neg p) q))");
  CHECK(result->operands[0]->operands[0] != term->operands[0]);
  CHECK(result->operands[1]->operands[0] == term->operands[0]);
}

constexpr auto typing = graft::rules(
    rule<"expected">(convert(convert(x)), convert(x)),
    rule<"stated">(-convert(x), convert(-convert_to(graft::int_type(16), x))),
    rule<"like-sibling">(convert(x) + y, convert_to(type_of(y), x) - y),
    rule<"comparison">(!(x < y), 1 + y <= x), rule<"select">(min(x, y), select(x < y, 0, y)),
    rule<"from-root">(f(x, y), 1 - convert(x)), rule<"overridden">(x* x, 1000 + support::widen(x)),
    rule<"shift">(x * 3, (x << 1) + x));

TEST_CASE("a conversion takes the expected or a stated type, and vanishes if it changes nothing") {
  CHECK(applied<typing>("(convert:i32 (convert:i64 p))") == "p");
  CHECK(graft::apply<typing>(parse("(convert:i8 (convert:i64 p))")).value()->type ==
        graft::int_type(8));
  const Expr stated = graft::apply<typing>(parse("(neg (convert:i64 p:i8))")).value();
  CHECK(stated->type == graft::int_type(64));
  CHECK(stated->operands[0]->type == graft::int_type(16));
  CHECK(applied<typing>("(neg (convert:i16 p:i16))") == "(neg p)");
  CHECK(applied<typing>("(+ (convert:i64 p) q)") == "(- p q)");
}

TEST_CASE("new nodes and literals get their types from operands, siblings or the root") {
  const Expr comparison = graft::apply<typing>(parse("(! (< p:u8 q:u8))")).value();
  CHECK(comparison->type == graft::bool_type());
  CHECK(comparison->operands[0]->operands[0]->type == graft::uint_type(8));
  const Expr selection = graft::apply<typing>(parse("(min p:f32 q:f32)")).value();
  CHECK(selection->type == graft::float_type(32));
  CHECK(graft::to_string(selection) == "(select (< p q) 0.0 q)");
  const Expr from_root = graft::apply<typing>(parse("(f:i64 p q)")).value();
  CHECK(from_root->operands[0]->type == graft::int_type(64));
  CHECK(from_root->operands[1]->type == graft::int_type(64));
}

TEST_CASE("the IR can override a result's type") {
  CHECK(applied<typing>("(* p:i8 p:i8)") == no_rule);
  const Expr widened = graft::apply<typing>(parse("(* p:i8 p:i8)"), repairing_traits{}).value();
  CHECK(widened->type == graft::int_type(16));
  CHECK(widened->operands[0]->type == graft::int_type(16));
}

TEST_CASE("new nodes take the root's location, and captures keep theirs") {
  const Expr result = graft::rewrite<typing>(parse("(neg@11 (*@12 p@3 3@4))")).node;
  CHECK(graft::to_string(result) == "(neg (+ (<< p 1) p))");
  const Node& sum = *result->operands[0];
  CHECK(result->line == 11);
  CHECK(sum.line == 12);
  CHECK(sum.operands[0]->line == 12);
  CHECK(sum.operands[0]->operands[1]->line == 12);
  CHECK(sum.operands[1]->line == 3);
}

}  // namespace results_test
