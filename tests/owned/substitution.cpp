// Substitution in an owned tree, against the same in a shared one.
#include <cstddef>
#include <map>
#include <string>
#include <utility>

#include <graft/bind/words.hpp>
#include <graft/ir/print.hpp>
#include <graft/rewrite/outermost.hpp>

#include "support/catch.hpp"
#include "support/hostile_owned.hpp"
#include "support/random.hpp"

namespace owned_substitution_test {

using namespace graft::dsl;
using namespace graft::placeholders;
namespace hostile = support::hostile;
namespace with = hostile::with;
namespace owned = support::owned;
namespace ops = graft::ops;

using pointed = hostile::owned_traits<owned::by_pointer, with::binders>;
using valued = hostile::owned_traits<owned::by_value, with::binders | with::effects>;
using shared = hostile::traits<with::binders | with::identity>;

std::string random_text(support::random& random, int depth) {
  static const char* const names[] = {"a", "b", "c"};
  if (depth == 0 || random.one_in(6)) return random.pick(names);
  const auto operand = [&] { return " " + random_text(random, depth - 1); };
  const std::string name = random.pick(names);
  if (random.one_in(4)) return "(lambda." + name + operand() + ")";
  if (random.one_in(8)) return "(print" + operand() + ")";
  const std::string first = operand();
  return (random.one_in(3) ? "(let." + name : "(+") + first + operand() + ")";
}

TEMPLATE_TEST_CASE("substitution in an owned tree gives what it gives in a shared one", "", pointed,
                   valued) {
  const TestType ir;
  support::random random(5);
  std::size_t renamed = 0;
  for (int round = 0; round < 300; ++round) {
    const std::string text = random_text(random, 5);
    const std::string value = random_text(random, 2);
    const std::string other = random_text(random, 1);
    CAPTURE(text, value, other);
    const auto agree = [&](const typename TestType::node& found, const hostile::Expr& expected) {
      const std::string shown = graft::to_string(found, ir);
      renamed += shown.find('_') != std::string::npos ? 1 : 0;
      REQUIRE(shown == graft::to_string(expected, shared{}));
      if constexpr (!TestType::pure) REQUIRE(TestType::has_effects(&found) == expected->effects);
    };
    using hostile::parse;
    const auto kept = ir.parse(value);
    agree(graft::substitute(ir.parse(text), "a", kept, ir).node,
          graft::substitute(parse(text), "a", parse(value), shared{}));
    agree(graft::substitute(ir.parse(text), "b", ir.parse(value), ir).node,
          graft::substitute(parse(text), "b", parse(value), shared{}));
    agree(graft::substitute_subterm(ir.parse(text), ir.parse(other), kept, ir).node,
          graft::substitute_subterm(parse(text), parse(other), parse(value), shared{}));

    std::map<std::string, typename TestType::node> values;
    values.emplace("a", ir.parse(value));
    values.emplace("c", ir.parse(other));
    const std::map<std::string, hostile::Expr> shared_values{{"a", parse(value)},
                                                             {"c", parse(other)}};
    agree(graft::substitute_all(ir.parse(text), values, ir).node,
          graft::substitute_all(parse(text), shared_values, shared{}));
  }
  CHECK(renamed > 100);
  CHECK(owned::counts().live == 0);
}

TEST_CASE(
    "substitution leaves untouched nodes where they are, and moves a value that it is given") {
  auto tree = pointed::parse("(+ (let.b 1 (* b 2)) (lambda.c (+ a (* a c))))");
  auto value = pointed::parse("(succ c)");
  const void* const root = tree.get();
  const void* const untouched = tree->operands[0].get();
  const auto* const body = tree->operands[1]->operands[0].get();
  const void* const given = value.get();
  owned::counts().clones = 0;
  tree = graft::substitute(std::move(tree), "a", std::move(value), pointed{});
  CHECK(graft::to_string(tree, pointed{}) ==
        "(+ (let b 1 (* b 2)) (lambda c_1 (+ (succ c) (* (succ c) c_1))))");
  CHECK(tree.get() == root);
  CHECK(tree->operands[0].get() == untouched);
  CHECK(tree->operands[1]->operands[0].get() == body);
  CHECK(body->operands[1]->operands[0].get() == given);
  CHECK(owned::counts().clones == 2);
}

TEST_CASE("one node of an owned tree is replaced, even by a term around it") {
  auto tree = pointed::parse("(+ (succ a) (succ a))");
  const auto& second = tree->operands[1];
  const auto result =
      graft::substitute_node(std::move(tree), second->operands[0], second, pointed{});
  CHECK(graft::to_string(result.node, pointed{}) == "(+ (succ a) (succ (succ a)))");
}

TEST_CASE("nothing leaks from a substitution in which a hook throws") {
  for (long calls = 0; calls < 6; ++calls) {
    auto tree = valued::parse("(lambda.c (+ a (* a c)))");
    const auto value = valued::parse("(succ c)");
    hostile::fuse::left = calls;
    CHECK_THROWS_AS(graft::substitute(std::move(tree), "a", value, valued{}), hostile::fuse::blown);
  }
  CHECK(owned::counts().live == 0);
}

inline constexpr auto calculus =
    graft::rules(rule<"beta">(support::f(as(w, ops::lambda(x)), y), substituted(x, w, y)),
                 rule<"same">(x - up_to_renaming(x), 0));

TEST_CASE("rules on an owned tree substitute, and compare up to renaming") {
  const auto normal = [](const char* text) {
    return graft::to_string(graft::rewrite<calculus>(pointed::parse(text), pointed{}).node,
                            pointed{});
  };
  CHECK(normal("(f (lambda.a (lambda.b (+ a b))) b)") == "(lambda b_1 (+ b b_1))");
  CHECK(normal("(- (lambda.a a) (lambda.b b))") == "0");
  CHECK(normal("(- (lambda.a a) (lambda.b a))") == "(- (lambda a a) (lambda b a))");
}

}  // namespace owned_substitution_test
