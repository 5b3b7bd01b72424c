#include <cstdint>
#include <optional>

#include <graft/pattern/rule.hpp>

#include "support/catch.hpp"
#include "support/tree_checks.hpp"

namespace guards_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support::tree;
using support::f;
using support::list;

constexpr auto exact_log2 = graft::query<"log2">([](graft::scalar value) -> std::optional<int> {
  if (value.bits <= 0 || (value.bits & (value.bits - 1)) != 0) return std::nullopt;
  return __builtin_ctzll(static_cast<std::uint64_t>(value.bits));
});
constexpr auto line_of = graft::query<"line">([](const Node* node) { return node->line; });

constexpr auto guarded = graft::rules(
    rule<"constants">(f(c0, c1), c0).when(c0 > 0 && c1 % c0 == 0),
    rule<"types">(convert(x), x).when(type_of(x) == root_type()),
    rule<"type-queries">(-x, x).when(is_unsigned(type_of(x)) && bits_of(type_of(x)) <= 8),
    rule<"stated-type">(!x, x).when(type_of(x) == graft::int_type(16)),
    rule<"query-in-fold">(x* c0, x << fold(exact_log2(c0))),
    rule<"query-of-node">(x - y, x).when(line_of(x) < line_of(y)),
    rule<"unknown-or">(min(c0, c1), c0).when(c0 + c1 > 0 || c1 == 100),
    rule<"unknown-not">(max(c0, c1), c0).when(!(c0 + c1 < 0)),
    rule<"selects">(c0& c1, fold(select(c0 < c1, abs(c0), -c1))));

TEST_CASE("a guard is an expression over constants and types") {
  CHECK(applied<guarded>("(f 2 6)") == "2");
  CHECK(applied<guarded>("(f 4 6)") == no_rule);
  CHECK(applied<guarded>("(f 0 6)") == no_rule);
  CHECK(applied<guarded>("(convert:i32 p)") == "p");
  CHECK(applied<guarded>("(convert:i64 p)") == no_rule);
  CHECK(applied<guarded>("(neg p:u8)") == "p");
  CHECK(applied<guarded>("(neg p:u16)") == no_rule);
  CHECK(applied<guarded>("(neg p:i8)") == no_rule);
  CHECK(applied<guarded>("(! p:i16)") == "p");
  CHECK(applied<guarded>("(! p)") == no_rule);
  CHECK(applied<guarded>("(& -1 2)") == "1");
  CHECK(applied<guarded>("(& 3 2)") == "-2");
}

TEST_CASE("a query can answer a guard or a fold, or not know") {
  CHECK(applied<guarded>("(* p 8)") == "(<< p 3)");
  CHECK(applied<guarded>("(* p 6)") == no_rule);
  CHECK(applied<guarded>("(- p@1 q@2)") == "p");
  CHECK(applied<guarded>("(- p@2 q@1)") == no_rule);
}

TEST_CASE("no guard rests on an overflow") {
  CHECK(applied<guarded>("(min 100:i8 101:i8)") == no_rule);
  CHECK(applied<guarded>("(min 100:i8 100:i8)") == "100");
  CHECK(applied<guarded>("(max 1:i8 2:i8)") == "1");
  CHECK(applied<guarded>("(max 100:i8 100:i8)") == no_rule);
}

struct options {
  std::int64_t limit = 0;
  bool fast = false;
  int computed = 0;
};

constexpr auto doubled = [](const auto& m) {
  ++m.context().computed;
  return 2 * m.value(c0).bits;
};

constexpr auto with_context = graft::rules(
    rule<"small">(x + c0, x).when(
        [](const auto& m) { return m.value(c0).bits < m.context().limit; }),
    graft::rules(rule<"first">(x - x, 0), rule<"second">(x* c0, x).when(c0 == 1))
        .when([](const auto& m) { return m.context().fast; }),
    rule<"local">(x / c0, choose(list(x, c1).when(c1 > 10), (-x).when(c1 > 4), arm(c1 == 4, 7)))
        .with(c1, doubled)
        .when(c1 != 100),
    rule<"fallback">(x / y, y));

TEST_CASE("a lambda gets the captures by name, and the context") {
  options context{5};
  CHECK(applied<with_context>("(+ p 4)", graft::with_context(context)) == "p");
  CHECK(applied<with_context>("(+ p 5)", graft::with_context(context)) == no_rule);
}

TEST_CASE("a guard can cover a group of rules") {
  options context;
  CHECK(rewritten<with_context>("(* (- p p) 1)", graft::with_context(context)) == "(* (- p p) 1)");
  context.fast = true;
  CHECK(rewritten<with_context>("(* (- p p) 1)", graft::with_context(context)) == "0");
  CHECK(applied<with_context>("(* p 2)", graft::with_context(context)) == no_rule);
}

TEST_CASE("a choice takes the first arm that holds, and a local is computed once") {
  options context;
  CHECK(applied<with_context>("(/ p 6)", graft::with_context(context)) == "(list p 12)");
  CHECK(applied<with_context>("(/ p 3)", graft::with_context(context)) == "(neg p)");
  CHECK(applied<with_context>("(/ p 2)", graft::with_context(context)) == "7");
  CHECK(applied<with_context>("(/ p 1)", graft::with_context(context)) == "1");
  CHECK(applied<with_context>("(/ p 50)", graft::with_context(context)) == "50");
  CHECK(context.computed == 5);
}

constexpr auto proving = graft::rules(
    rule<"le-self">(x <= x, true),
    rule<"le-min">(comm(min(x, y)) <= z, true).when(provable(x <= z)),
    rule<"le-offset">(x + c0 <= x + c1, fold(c0 <= c1)),
    rule<"max">(max(x, y), y).when(provable(x <= y)),
    rule<"circular">(x < y, true).when(provable(x < y)), rule<"endless">(f(x, y), f(y, x)),
    rule<"costly">(x - y, 0).when(provable(f(x, y))),
    rule<"folds">(x* c0, x).when(provable(x + c0 <= x + fold(c0 * c0))));

TEST_CASE("a provable guard rewrites its condition with the same rules") {
  CHECK(applied<proving>("(max (min p (min q r)) r)") == "r");
  CHECK(applied<proving>("(max (min p q) r)") == no_rule);
  CHECK(applied<proving>("(max (+ p 1) (+ p 2))") == "(+ p 2)");
  CHECK(applied<proving>("(max (+ p 2) (+ p 1))") == no_rule);
  CHECK(applied<proving>("(* p 3)") == "p");
  CHECK(graft::rewrite<proving>(parse("(max p p)")).steps == 1);
}

TEST_CASE("a proof that does not end fails, and costs the caller no budget") {
  CHECK(applied<proving>("(< p q)") == no_rule);
  const auto result = graft::rewrite<proving>(parse("(- p q)"), graft::max_steps(1));
  CHECK(result.reason == graft::stop_reason::done);
  CHECK(result.steps == 0);
  CHECK(applied<proving>("(max (min p q) q)", graft::budget{.proof_steps = 1}) == no_rule);
}

}  // namespace guards_test
