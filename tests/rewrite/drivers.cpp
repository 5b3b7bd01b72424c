#include <optional>
#include <span>
#include <string>
#include <vector>

#include <graft/ir/walk.hpp>
#include <graft/rewrite/drivers.hpp>

#include "support/algebra.hpp"
#include "support/catch.hpp"
#include "support/makers.hpp"

namespace drivers_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support;

// The obvious way to a normal form: build everything, and look at it all again.
template <class Node>
Node slow_normal_form(const Node& term) {
  const Node rebuilt =
      graft::map_operands(term, [](const Node& operand) { return slow_normal_form(operand); });
  const std::optional<Node> next = graft::apply<algebra>(rebuilt);
  return next ? slow_normal_form(*next) : rebuilt;
}

TEMPLATE_TEST_CASE("one rule set runs on each way in", "", class_maker, variant_maker,
                   arena_maker) {
  TestType make;
  const auto normal = [&](const char* text) {
    return graft::to_string(graft::rewrite<algebra>(make(text)).node);
  };

  SECTION("apply uses one rule, at the root only") {
    CHECK(graft::to_string(graft::apply<algebra>(make("(+ (+ p 1) -1)")).value()) == "(+ p 0)");
    CHECK_FALSE(graft::apply<algebra>(make("(* (+ p 0) q)")));
    CHECK_FALSE(graft::apply<algebra>(make("(+ p 0)"), graft::max_steps(0)));
  }

  SECTION("rewrite reaches a normal form") {
    CHECK(normal("(- (* (+ p 2) 3) 6)") == "(* p 3)");
    CHECK(normal("(select (< p q) (/ (* r 4) 4) (min r (max q r)))") == "r");
    CHECK(normal("(/ (* p 0) 0)") == "(/ (* p 0) 0)");
    CHECK(normal("(+ 9223372036854775807 1)") == "(+ 9223372036854775807 1)");
  }

  SECTION("rewrite_root leaves the operands of existing nodes alone") {
    const auto result = graft::rewrite_root<algebra>(make("(+ (+ (- q q) 1) -1)"));
    CHECK(graft::to_string(result.node) == "(- q q)");
    CHECK(result.steps == 2);
  }

  SECTION("the normal form is the one that the slow way finds") {
    support::random rng(3);
    for (int i = 0; i < 400; ++i) {
      const auto term = make(random_term(rng, 5));
      REQUIRE(graft::to_string(graft::rewrite<algebra>(term).node) ==
              graft::to_string(slow_normal_form(term)));
    }
  }

  SECTION("an untouched subterm is the same handle") {
    const auto term = make("(min (* p q) (+ (* q r) 0))");
    const auto result = graft::rewrite<algebra>(term).node;
    CHECK(make.same(make.operand(result, 0), make.operand(term, 0)));
    CHECK(make.same(make.operand(result, 1), make.operand(make.operand(term, 1), 0)));
    CHECK(make.same(graft::rewrite<algebra>(result).node, result));
  }

  SECTION("a shared node is rewritten once, and stays shared") {
    auto tower = make("(+ p 0)");
    for (int level = 0; level < 60; ++level) tower = make.apply("*", {tower, tower});
    const auto result = graft::rewrite<algebra>(tower);
    int nodes = 0;
    graft::walk(result.node, [&](auto /*view*/) { ++nodes; });
    CHECK(nodes == 61);
    CHECK(result.steps == 1);
  }
}

TEST_CASE("a node that gets rewritten is never built") {
  const classes::Expr term = class_maker{}("(- (* (+ p 2) 3) 6)");
  const long made = classes::counted.made;
  const classes::Expr result = graft::rewrite<algebra>(term).node;
  // The constants 6, -6 and 0, and the operators `p * 3` and `p * 3 + 6`.
  CHECK(classes::counted.made - made == 5);
}

TEST_CASE("matching takes no reference") {
  const classes::Expr term =
      class_maker{}("(min (- (* p q) (* p r)) (max (* p 2) (select p q r)))");
  const long taken = classes::counted.references_taken;
  CHECK_FALSE(graft::apply<algebra>(term));
  CHECK(classes::counted.references_taken == taken);
  const auto result = graft::rewrite<algebra>(term);
  CHECK(classes::counted.references_taken == taken + 1);
}

struct text_log {
  std::vector<std::string> lines;
  void on_rewrite(const graft::rule_info& rule, const auto& before, const auto& after) {
    lines.push_back(std::string(rule.name) + ": " + before.text() + " -> " + after.text());
  }
};

TEST_CASE("the order of allocation changes neither the result nor the trace") {
  const auto trace = [](bool reversed) {
    arena_maker make;
    if (reversed) make("(+ (- q 1) (+ 3 (+ 2 p)))");
    text_log log;
    const auto result =
        graft::rewrite<algebra>(make("(min (+ (+ p 2) 3) (- (+ q 1) 1))"), graft::observed_by(log));
    log.lines.push_back(graft::to_string(result.node));
    return log.lines;
  };
  const std::vector<std::string> expected{
      "gather: (+ (+ p 2) 3) -> (+ p 5)", "sub-constant: (- (+ q 1) 1) -> (+ (+ q 1) -1)",
      "gather: (+ (+ q 1) -1) -> (+ q 0)", "add-zero: (+ q 0) -> q", "(min (+ p 5) q)"};
  CHECK(trace(false) == expected);
  CHECK(trace(true) == expected);
}

// Its constructor turns `a * a` into `a - a`: another kind, to which a rule applies.
struct normalising_traits : classes::traits {
  static node build(classes::Kind own, std::span<node> operands, graft::site<view> /*where*/) {
    const bool square = own == classes::Kind::mul && graft::equal(operands[0], operands[1]);
    return operation(square ? classes::Kind::sub : own, operands);
  }
  static node rebuild(view old, std::span<node> operands) {
    return build(old->kind, operands, {old, {}});
  }
};

TEST_CASE("what a normalising constructor returns is rewritten too") {
  const auto result =
      graft::rewrite<algebra>(class_maker{}("(+ q (* (+ p 0) p))"), normalising_traits{});
  CHECK(graft::to_string(result.node) == "q");
}

// The least that traits can be: handles as views, and so no identity.
struct minimal_traits {
  using node = classes::Expr;
  using full = classes::traits;
  using kinds = full::kinds;
  static constexpr bool pure = true;
  static classes::Kind kind(const node& n) { return n.get()->kind; }
  static node operand(const node& n, std::size_t index) {
    return node(full::operand(n.get(), index));
  }
  static bool same_payload(const node& a, const node& b) {
    return full::same_payload(a.get(), b.get());
  }
  static std::int64_t value_of(const node& n) { return full::value_of(n.get()); }
  static node make_constant(std::int64_t value, const auto& /*where*/) {
    return classes::number(value);
  }
  static node rebuild(const node& old, std::span<node> all) { return operation(kind(old), all); }
  static node build(classes::Kind own, std::span<node> all, const auto& /*where*/) {
    return operation(own, all);
  }
};
static_assert(!graft::identity_ir<minimal_traits>);

TEST_CASE("an IR without views or identity still copies nothing untouched") {
  const classes::Expr term = class_maker{}("(min (* p q) (- (* (+ p 2) 3) 6))");
  const classes::Expr result = graft::rewrite<algebra>(term, minimal_traits{}).node;
  CHECK(graft::to_string(result) == "(min (* p q) (* p 3))");
  CHECK(class_maker::same(class_maker::operand(result, 0), class_maker::operand(term, 0)));
}

// No constants, and no way to make a new operator.
struct rebuilding_traits {
  using full = classes::traits;
  using node = full::node;
  using view = full::view;
  using kinds = full::kinds;
  static constexpr bool pure = true;
  static constexpr auto borrow = full::borrow;
  static constexpr auto own = full::own;
  static constexpr auto kind = full::kind;
  static constexpr auto operand = full::operand;
  static constexpr auto same_payload = full::same_payload;
  static constexpr auto rebuild = full::rebuild;
};
constexpr auto projecting = graft::rules(rule<"first">(f(x, x), x));

TEST_CASE("traits need only the hooks that the rules use") {
  const auto result =
      graft::rewrite<projecting>(class_maker{}("(+ (f p p) q)"), rebuilding_traits{});
  CHECK(graft::to_string(result.node) == "(+ p q)");
}

constexpr auto on_leaves = graft::rules(
    rule<"clamp">(c0, 9).when(c0 > 9),
    rule<"rename">(
        where(x, [](const classes::Node* node) { return classes::traits::label(node) == "p"; }),
        20),
    rule<"add">(c0 + c1, fold(c0 + c1)));

TEST_CASE("a pattern's root may be a leaf or a wildcard") {
  CHECK(graft::to_string(graft::rewrite<on_leaves>(class_maker{}("(* (+ p 5) (+ q 12))")).node) ==
        "(* 9 (+ q 9))");
}

}  // namespace drivers_test
