#include <cstddef>
#include <set>
#include <string>

#include <graft/rewrite/drivers.hpp>

#include "rewrite/typed_rules.hpp"
#include "support/algebra.hpp"
#include "support/catch.hpp"
#include "support/ssa_ir.hpp"

namespace ssa_test {

using support::ssa::Function;
using support::ssa::traits;

struct change {
  std::string result;
  std::size_t new_instructions;
};

// Rewrites the last instruction.
change rewrite_last(const char* text, std::optional<support::Op> illegal = {}) {
  Function function(text);
  function.illegal = illegal;
  const std::size_t size = function.body.size();
  function.insertion = size - 1;
  support::rule_log log;
  const auto result = graft::rewrite_root<typed_rules::all>(function.result, traits{&function},
                                                            graft::observed_by(log));
  return {graft::to_string(result.node, traits{&function}), function.body.size() - size};
}

TEST_CASE("a result's inner nodes become instructions") {
  const change made = rewrite_last("(* tick1 3)");
  CHECK(made.result == "(+ (<< tick1 1) tick1)");
  CHECK(made.new_instructions == 2);
}

TEST_CASE("a rule that declines emits nothing") {
  const change refused = rewrite_last("(* p 3)", support::Op::add);
  CHECK(refused.result == "(* p 3)");
  CHECK(refused.new_instructions == 0);
  const change unsimplified = rewrite_last("(- (+ p q) r)");
  CHECK(unsimplified.result == "(- (+ p q) r)");
  CHECK(unsimplified.new_instructions == 0);
}

TEST_CASE("when the IR refuses a node, the next rule gets its turn") {
  CHECK(rewrite_last("(+ (* p q) (neg r))").result == "(- (* p q) r)");
  CHECK(rewrite_last("(+ (* p q) (neg r))", support::Op::sub).result == "(fma p q (neg r))");
}

using namespace graft::dsl;
using namespace graft::placeholders;

constexpr auto looking =
    graft::rules(rule<"gather">((x + c0) + c1, x + fold(c0 + c1)), rule<"cancel">((x + y) - y, x),
                 rule<"existing">(x* y, must_simplify(x - y)));

std::string looked(const char* text) {
  Function function(text);
  support::rule_log log;
  support::ssa::simplify<looking>(function, graft::observed_by(log));
  return graft::to_string(function.result, traits{&function});
}

TEST_CASE("look-through follows an operand, or refuses") {
  CHECK(looked("(+ (copy (+ p (copy 1))) 2)") == "(+ p 3)");
  CHECK(looked("(+ ?(+ p 1) 2)") == "(+ (+ p 1) 2)");
  CHECK(looked("(+ (+ ?(neg p) 1) 2)") == "(+ (neg p) 3)");
}

TEST_CASE("commutative operands are seen in the IR's canonical order") {
  CHECK(looked("(+ 2 (+ (copy 1) p))") == "(+ p 3)");
}

TEST_CASE("any existing value is a leaf for must_simplify") {
  CHECK(looked("(* (+ (neg p) q) q)") == "(neg p)");
}

TEST_CASE("random functions keep their value and the order of their effects") {
  support::random rng(5);
  support::rule_log log;
  for (int i = 0; i < 1500; ++i) {
    const std::string text = typed_rules::random_value(rng, 1 + i % 4);
    const Function before(text);
    Function after(text);
    if (i % 5 == 0) after.illegal = support::Op::sub;
    support::ssa::simplify<typed_rules::all>(after, graft::observed_by(log));
    INFO(text);
    for (std::uint64_t seed = 0; seed < 3; ++seed) REQUIRE(before.run(seed) == after.run(seed));
  }
  CHECK(std::set(log.names.begin(), log.names.end()).size() == typed_rules::all.size());
}

}  // namespace ssa_test
