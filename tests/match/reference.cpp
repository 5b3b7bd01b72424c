// The decision tree against the rule-by-rule search of rule_model.py, on generated rule sets.
// Each result lists its rule's captures, so equal results mean equal bindings.
#include <cstdlib>
#include <fstream>
#include <optional>
#include <set>
#include <string>

#include <graft/match/first_rule.hpp>
#include <graft/rewrite/drivers.hpp>

#include "support/algebra.hpp"
#include "support/catch.hpp"
#include "support/makers.hpp"
#include "support/owned_tree_ir.hpp"
#include "support/tree_ir.hpp"

// After the operators that it uses.
#include "reference_rules.hpp"

namespace reference_test {

namespace tree = support::tree;

// `apply(text, log)` gives the optional result. Returns how many different rules won.
template <class Apply>
std::size_t check_cases(const std::string& wanted_set, const Apply& apply) {
  const char* path = std::getenv("GRAFT_REFERENCE_CASES");
  REQUIRE(path != nullptr);
  std::ifstream cases(path);
  std::set<std::string> winners;
  std::string set;
  std::string term;
  std::string rule;
  std::string expected;
  while (std::getline(cases, set, '\t') && std::getline(cases, term, '\t') &&
         std::getline(cases, rule, '\t') && std::getline(cases, expected)) {
    if (set != wanted_set) continue;
    support::rule_log log;
    const auto result = apply(term, log);
    INFO(term << " should go to " << rule << ", and went to "
              << (log.names.empty() ? "-" : log.names.back()));
    REQUIRE((result ? graft::to_string(*result) : "-") == expected);
    if (!result) continue;
    REQUIRE(log.names.back() == rule);
    winners.insert(rule);
  }
  return winners.size();
}

template <const auto& Rules, class Traits>
std::optional<tree::Expr> apply_to_tree(const std::string& text, support::rule_log& log) {
  int limit = 2;
  return graft::apply<Rules>(tree::parse(text), Traits{}, graft::with_context(limit),
                             graft::observed_by(log));
}

constexpr auto everything_folded = generated::everything.optimised_for(graft::optimise::speed);
constexpr auto everything_in_tables = generated::everything.optimised_for(graft::optimise::size);
constexpr auto looking_in_tables = generated::looking.optimised_for(graft::optimise::size);

TEST_CASE("every feature agrees with the reference") {
  CHECK(check_cases("everything", apply_to_tree<everything_folded, tree::traits>) > 55);
  CHECK(check_cases("everything", apply_to_tree<everything_in_tables, tree::traits>) > 55);
}

template <template <class> class Form>
std::optional<tree::Expr> apply_to_owned(const std::string& text, support::rule_log& log) {
  using traits = tree::owned_traits<Form>;
  int limit = 2;
  const tree::Expr given = tree::parse(text);
  const auto result = graft::apply<everything_in_tables>(
      traits::from_shared(given), traits{}, graft::with_context(limit), graft::observed_by(log));
  tree::Expr left = traits::to_shared(&result.node);
  if (result.steps != 0) return left;
  REQUIRE(graft::equal(left, given));
  return std::nullopt;
}

TEST_CASE("every feature agrees with the reference on both forms of owned tree") {
  CHECK(check_cases("everything", apply_to_owned<support::owned::by_pointer>) > 55);
  CHECK(check_cases("everything", apply_to_owned<support::owned::by_value>) > 55);
  CHECK(support::owned::counts().live == 0);
}

struct looking_traits : tree::traits {
  static std::optional<view> look_through(view n) {
    while (n->op == support::Op::copy) n = n->operands[0].get();
    return n->opaque ? std::nullopt : std::optional(n);
  }
  static bool goes_before(view first, view second) {
    return first->op != support::Op::constant && second->op == support::Op::constant;
  }
};

TEST_CASE("look-through agrees with the reference") {
  CHECK(check_cases("looking", apply_to_tree<generated::looking, looking_traits>) >= 18);
  CHECK(check_cases("looking", apply_to_tree<looking_in_tables, looking_traits>) >= 18);
}

TEST_CASE("a crowded root agrees with the reference") {
  static_assert(!graft::detail::root_index<generated::crowded, graft::ops::sub.id, 0,
                                           support::arena_maker::traits>::is_last);
  support::arena_maker make;
  CHECK(check_cases("crowded", [&](const std::string& text, support::rule_log& log) {
          const auto term = make(text);
          auto result = graft::apply<generated::crowded>(term, graft::observed_by(log));
          const graft::rule_info* by_tree = graft::first_rule<generated::crowded>(term);
          REQUIRE((by_tree != nullptr) == result.has_value());
          if (by_tree != nullptr) REQUIRE(by_tree->name == log.names.back());
          return result;
        }) > 100);
}

constexpr auto small_tables = generated::small.optimised_for(graft::optimise::size);

TEST_CASE("a small set agrees with the reference, for speed and for size") {
  support::arena_maker make;
  CHECK(check_cases("small", [&](const std::string& text, support::rule_log& log) {
          return graft::apply<generated::small>(make(text), graft::observed_by(log));
        }) > 8);
  CHECK(check_cases("small", [&](const std::string& text, support::rule_log& log) {
          return graft::apply<small_tables>(make(text), graft::observed_by(log));
        }) > 8);
}

}  // namespace reference_test
