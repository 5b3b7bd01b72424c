// One test for each way to write a pattern. `list(...)` results show the bindings.
#include <graft/pattern/rule.hpp>

#include <algorithm>

#include "support/catch.hpp"
#include "support/tree_checks.hpp"

namespace patterns_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support::tree;
using support::f;
using support::list;
namespace ops = graft::ops;

inline constexpr graft::wildcard<"base"> base;
inline constexpr graft::constant_wildcard<"stride"> stride;
inline constexpr graft::wildcard<"seventh"> seventh;

constexpr auto captures =
    graft::rules(rule<"own-names">(base * stride, list(stride, base)), rule<"anonymous">(_ - x, x),
                 rule<"many">(list(x, y, z, w, u, v, seventh), list(seventh, x)),
                 rule<"subpattern">(-as(z, x + y), list(z, x, y)), rule<"repeated">(f(x, x), x),
                 rule<"by-value">(min(by_value(x), x), x), rule<"literal">(max(x, 0), x),
                 rule<"float-literal">(x / 0.0, x), rule<"boolean-literal">(x && true, x));

TEST_CASE("captures have the names that the user picks, in any number") {
  CHECK(applied<captures>("(* p 4)") == "(list 4 p)");
  CHECK(applied<captures>("(* p q)") == no_rule);
  CHECK(applied<captures>("(- (+ p 1) q)") == "q");
  CHECK(applied<captures>("(list 1 2 3 4 5 6 7)") == "(list 7 1)");
}

TEST_CASE("a captured subpattern binds the node and looks inside it") {
  CHECK(applied<captures>("(neg (+ p q))") == "(list (+ p q) p q)");
}

TEST_CASE("a repeated capture needs equal terms of one type") {
  CHECK(applied<captures>("(f (+ p 1) (+ p 1))") == "(+ p 1)");
  CHECK(applied<captures>("(f (+ p 1) (+ p 2))") == no_rule);
  CHECK(applied<captures>("(f 3:i8 3:i32)") == no_rule);
}

TEST_CASE("a capture repeated by value may differ in type, and binds the plain occurrence") {
  CHECK(graft::apply<captures>(parse("(min 3:i8 3:u16)")).value()->type == graft::uint_type(16));
  CHECK(applied<captures>("(min 3:i8 4:u16)") == no_rule);
  CHECK(applied<captures>("(min p p)") == "p");
  CHECK(applied<captures>("(min 0.0 -0.0)") == no_rule);
}

TEST_CASE("a literal matches one value") {
  CHECK(applied<captures>("(max p 0:u8)") == "p");
  CHECK(applied<captures>("(max p 1)") == no_rule);
  CHECK(applied<captures>("(max p 0.0)") == no_rule);
  CHECK(applied<captures>("(&& p true)") == "p");
  CHECK(applied<captures>("(&& p 1)") == no_rule);
}

constexpr auto minus_zero = graft::rules(rule<"sub-zero">(x - 0.0, x));

TEST_CASE("0.0 does not match -0.0") {
  CHECK(applied<minus_zero>("(- p:f64 0.0)") == "p");
  CHECK(applied<minus_zero>("(- p:f64 -0.0)") == no_rule);
}

constexpr auto power_of_two = [](const Node* node) {
  return node->bits > 0 && (node->bits & (node->bits - 1)) == 0;
};
constexpr auto negated = pattern(outputs(x), -x, 0 - x, (x * c0).when(c0 == -1));
constexpr auto named = graft::rules(
    rule<"predicate">(x / where(c0, power_of_two), x), rule<"add-negated">(x + negated(y), x - y),
    rule<"twice">(f(negated(x), negated(x)), x),
    rule<"own-c0">(min(negated(x + c0), y), list(x, c0)),
    rule<"alternatives">(-either(f(x, 0), f(_, x)), x),
    rule<"next-alternative">(!either(f(x, _), f(_, x)), x).when([](const auto& m) {
      return m[x]->name == "q";
    }));

TEST_CASE("a leaf predicate is the user's function of the node") {
  CHECK(applied<named>("(/ p 8)") == "p");
  CHECK(applied<named>("(/ p 6)") == no_rule);
}

TEST_CASE("a named pattern has ordered alternatives, guards and captures of its own") {
  CHECK(applied<named>("(+ p (neg q))") == "(- p q)");
  CHECK(applied<named>("(+ p (- 0 q))") == "(- p q)");
  CHECK(applied<named>("(+ p (* q -1))") == "(- p q)");
  CHECK(applied<named>("(+ p (* q 2))") == no_rule);
  CHECK(applied<named>("(f (neg p) (* p -1))") == "p");
  CHECK(applied<named>("(f (neg p) (* q -1))") == no_rule);
  CHECK(applied<named>("(min (* (+ p 5) -1) q)") == "(list p 5)");
}

TEST_CASE("a failed alternative binds nothing") {
  CHECK(applied<named>("(neg (f p q))") == "q");
  CHECK(applied<named>("(neg (f p 0))") == "p");
  CHECK(applied<named>("(! (f p q))") == "q");
}

constexpr auto commuted = graft::rules(
    rule<"backtrack">(comm(comm(x + y) * x), list(x, y)), rule<"absorb">(comm(comm(x& y) | x), x),
    rule<"guarded">(comm(x + y), list(x, y)).when([](const auto& m) {
      return m[y]->op == support::Op::constant;
    }),
    rule<"mirrored">(comm(x < c0), list(x, c0)), rule<"ternary">(comm(fma(x, 1, y)), x + y),
    rule<"forced">(force_comm(x - c0), list(x, c0)),
    rule<"written-order-first">(comm(min(x, y)), list(x, y)));

TEST_CASE("commutation backtracks at any nesting") {
  CHECK(applied<commuted>("(* (+ p q) q)") == "(list q p)");
  for (const char* term : {"(| (& p q) p)", "(| (& q p) p)", "(| p (& p q))", "(| p (& q p))"}) {
    CHECK(applied<commuted>(term) == "p");
  }
  CHECK(applied<commuted>("(min p q)") == "(list p q)");
}

// Variants that coincide are merged.
constexpr auto symmetric = graft::rules(rule<"double">(comm(x + x), x * 2));
static_assert(graft::detail::resolved_rule<symmetric, 0>.variant_count == 1);

TEST_CASE("a guard's refusal tries the other order") {
  CHECK(applied<commuted>("(+ 3 p)") == "(list p 3)");
}

TEST_CASE("a comparison is mirrored, a ternary swaps its pair, and anything can be forced") {
  CHECK(applied<commuted>("(> 3 p)") == "(list p 3)");
  CHECK(applied<commuted>("(< 3 p)") == no_rule);
  CHECK(applied<commuted>("(fma 1 p q)") == "(+ p q)");
  CHECK(applied<commuted>("(fma p q 1)") == no_rule);
  CHECK(applied<commuted>("(- 3 p)") == "(list p 3)");
}

constexpr auto optional = graft::rules(
    rule<"together">(maybe(convert(x * 2)) + maybe(convert(y * 2)), list(x, y)),
    rule<"independent">(maybe<1>(convert(x * 2)) - maybe<2>(convert(y * 2)), list(x, y)),
    rule<"captured">(-as(z, maybe(convert(x))), list(z, x)),
    rule<"slowest">(comm(min(maybe(-x), y)), list(x, y)));

TEST_CASE("optional operators come and go in groups") {
  CHECK(applied<optional>("(+ (convert (* p 2)) (convert (* q 2)))") == "(list p q)");
  CHECK(applied<optional>("(+ (* p 2) (* q 2))") == "(list p q)");
  CHECK(applied<optional>("(+ (convert (* p 2)) (* q 2))") == no_rule);
  CHECK(applied<optional>("(- (convert (* p 2)) (* q 2))") == "(list p q)");
  CHECK(applied<optional>("(- (* p 2) (convert (* q 2)))") == "(list p q)");
}

TEST_CASE("a capture on an absent operator binds its operand") {
  CHECK(applied<optional>("(neg (convert p))") == "(list (convert p) p)");
  CHECK(applied<optional>("(neg p)") == "(list p p)");
}

TEST_CASE("an optional operator is tried present in both orders before it is tried absent") {
  CHECK(applied<optional>("(min p (neg q))") == "(list q p)");
}

inline constexpr graft::op_list<"sum", ops::add, ops::sub> sum;
inline constexpr graft::op_list<"sum", ops::sub, ops::add> inverse;
inline constexpr graft::op_list<"order", ops::lt, ops::le> below;
inline constexpr graft::op_list<"order", below, ops::gt, ops::ge> order;
inline constexpr graft::op_list<"order", ops::min, ops::max> cycling;
inline constexpr graft::op_list<"order", ops::mul, graft::no_op, ops::shl, graft::no_op> sometimes;

constexpr auto listed = graft::rules(
    rule<"in-step">(sum(x, -y), inverse(x, y)),
    rule<"in-guard">(order(sum(c0, c1), 0), true).when(order(sum(c0, c1), 0)),
    rule<"cycles">(!order(x, y), cycling(x, y)), rule<"null-entry">(-order(x, y), sometimes(x, y)),
    rule<"in-lambda">(f(sum(x, y), z), z).when([](const auto& m) {
      return m.is(inverse, ops::add);
    }));

TEST_CASE("operator lists advance in step, in pattern, guard and result") {
  CHECK(applied<listed>("(+ p (neg q))") == "(- p q)");
  CHECK(applied<listed>("(- p (neg q))") == "(+ p q)");
  CHECK(applied<listed>("(f (- p q) r)") == "r");
  CHECK(applied<listed>("(f (+ p q) r)") == no_rule);
}

TEST_CASE("operator lists of different groups nest") {
  CHECK(applied<listed>("(< (- 1 2) 0)") == "true");
  CHECK(applied<listed>("(< (+ 1 2) 0)") == no_rule);
  CHECK(applied<listed>("(>= (+ 1 2) 0)") == "true");
}

TEST_CASE("a shorter list cycles, and a null entry skips the rule") {
  CHECK(applied<listed>("(! (> p q))") == "(min p q)");
  CHECK(applied<listed>("(! (>= p q))") == "(max p q)");
  CHECK(applied<listed>("(neg (> p q))") == "(<< p q)");
  CHECK(applied<listed>("(neg (<= p q))") == no_rule);
}

constexpr auto used_once =
    graft::rules(rule<"two-new-nodes">(single_use(x + y) * z, x* z + y * z),
                 rule<"one-new-node">(single_use(x + c0) + c1, x + fold(c0 + c1)));

TEST_CASE("single use matters only to a result with more than one new node") {
  CHECK(applied<used_once>("(* (+ p q) r)") == "(+ (* p r) (* q r))");
  CHECK(applied<used_once>("(* ^(+ p q) r)") == no_rule);
  CHECK(applied<used_once>("(+ ^(+ p 1) 2)") == "(+ p 3)");
}

constexpr auto variadic =
    graft::rules(rule<"by-count">(support::hypot(x), x),
                 rule<"by-callee">(support::hypot(0, xs), support::hypot(xs)),
                 rule<"flatten">(list(list(xs), ys), list(xs, 0, ys)),
                 rule<"keeps-callee">(as(z, support::call(-x, xs)), like(z, xs, x)),
                 rule<"in-lambda">(-list(x, xs), [](const auto& m) { return m[xs].back(); }));

TEST_CASE("calls match by callee and operand count") {
  CHECK(applied<variadic>("(call.hypot p)") == "p");
  CHECK(applied<variadic>("(call.hypot p q)") == no_rule);
  CHECK(applied<variadic>("(call.g p)") == no_rule);
}

TEST_CASE("a rest capture is spliced back") {
  CHECK(rewritten<variadic>("(call.hypot 0 0 p q r s)") == "(hypot p q r s)");
  CHECK(rewritten<variadic>("(call.hypot 0 0 p)") == "p");
  CHECK(applied<variadic>("(list (list p q) r s)") == "(list p q 0 r s)");
  CHECK(applied<variadic>("(list (list))") == "(list 0)");
  CHECK(rewritten<variadic>("(call.g (neg p) (neg q) r)") == "(call g r p q)");
  CHECK(applied<variadic>("(neg (list p q r))") == "r");
}

namespace beside_std {

using namespace std;

// `std::min` and `std::max` take two operands of one type.
constexpr auto same_types =
    graft::rules(rule<"min">(min(x, x), x), rule<"max">(max(x + 1, y + 1), max(x, y)));
static_assert(graft::well_formed<same_types> && min(1, 2) == 1);

}  // namespace beside_std

}  // namespace patterns_test
