#include <set>
#include <string>

#include <graft/rewrite/drivers.hpp>

#include "rewrite/typed_rules.hpp"
#include "support/algebra.hpp"
#include "support/catch.hpp"
#include "support/tree_checks.hpp"

namespace effects_test {

using namespace support::tree;

template <class Traits>
std::string after(const char* text) {
  support::rule_log log;
  return applied<typed_rules::all>(text, Traits{}, graft::observed_by(log));
}

TEST_CASE("a dropped effect makes the rule decline, or is kept in a sequence") {
  CHECK(after<traits>("(* p 0)") == "0");
  CHECK(after<traits>("(* tick1 0)") == no_rule);
  CHECK(after<repairing_traits>("(* tick1 0)") == "(seq tick1 0)");
  CHECK(interpreter::run(parse("(seq tick1 0)"), 0) == support::outcome{0, {"tick1"}});
}

TEST_CASE("a repeated effect makes the rule decline, or is evaluated once") {
  CHECK(after<traits>("(* tick1 3)") == no_rule);
  CHECK(after<repairing_traits>("(* tick1 3)") == "(+ (<< (once tick1) 1) (once tick1))");
}

TEMPLATE_TEST_CASE("what no hook can repair", "", traits, repairing_traits) {
  SECTION("a repeated capture does not match an effect") {
    CHECK(after<TestType>("(- tick1 tick1)") == no_rule);
    CHECK(interpreter::run(parse("(- tick1 tick1)"), 0).value == -1);
  }
  SECTION("effects keep their order") {
    CHECK(after<TestType>("(neg (- tick1 p))") == "(- p tick1)");
    CHECK(after<TestType>("(neg (- tick1 tick2))") == no_rule);
    CHECK(after<TestType>("(+ tick1 (neg tick2))") == "(- tick1 tick2)");
    CHECK(after<TestType>("(+ (neg tick1) tick2)") == no_rule);
  }
  SECTION("effects stay under the same condition") {
    CHECK(after<TestType>("(select true tick1 p)") == no_rule);
    CHECK(after<TestType>("(select true p tick1)") == no_rule);
    CHECK(after<TestType>("(&& false (< tick1 p))") == no_rule);
    CHECK(after<TestType>("(&& (< tick1 p) true)") == "(< tick1 p)");
    CHECK(after<TestType>("(neg (select b:bool tick1 tick2))") ==
          "(select b (neg tick1) (neg tick2))");
  }
  SECTION("a leaf that is not captured, and all that a lambda can reach, have no effects") {
    CHECK(after<TestType>("(select (< p q) r r)") == "r");
    CHECK(after<TestType>("(select (< tick1 q) r r)") == no_rule);
    CHECK(after<TestType>("(& p -1)") == "p");
    CHECK(after<TestType>("(& tick1 -1)") == no_rule);
  }
}

TEMPLATE_TEST_CASE("random trees keep their value and the order of their effects", "", traits,
                   repairing_traits) {
  support::random rng(4);
  support::rule_log log;
  for (int i = 0; i < 1500; ++i) {
    const std::string text = typed_rules::random_value(rng, 1 + i % 4);
    const Expr before = parse(text);
    const auto result =
        graft::rewrite<typed_rules::all>(before, TestType{}, graft::observed_by(log));
    INFO(text << " became " << graft::to_string(result.node));
    REQUIRE(result.reason == graft::stop_reason::done);
    for (std::uint64_t seed = 0; seed < 3; ++seed) {
      REQUIRE(interpreter::run(before, seed) == interpreter::run(result.node, seed));
    }
  }
  CHECK(std::set(log.names.begin(), log.names.end()).size() == typed_rules::all.size());
}

}  // namespace effects_test
