// The driver that goes on past the first match.
#include <cstddef>
#include <string>
#include <vector>

#include <graft/ir/print.hpp>
#include <graft/search/every_match.hpp>

#include "support/catch.hpp"
#include "support/makers.hpp"
#include "support/tree_ir.hpp"

namespace every_match_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support;
using lines = std::vector<std::string>;

template <const auto& Rules, class Node, class... Options>
lines every_result(const Node& term, const Options&... options) {
  lines results;
  const graft::match_summary summary = graft::for_each_match<Rules>(
      term,
      [&](const graft::rule_info& rule, const Node& result) {
        results.push_back(std::string(rule.name) + ": " + graft::to_string(result));
      },
      options...);
  CHECK(summary.results == results.size());
  if (summary.reason == graft::stop_reason::budget) results.emplace_back("...");
  return results;
}

// To `apply`, "swap" would hide "swap-and-negate".
inline constexpr auto folded =
    graft::rules(rule<"scale">(comm(x + y * c0), y* fold(c0 + 1) - (y - x)).when(c0 > 1),
                 rule<"never">(x + 0, x), rule<"swap">(x + y, y + x),
                 rule<"swap-and-negate">(x + y, y - (0 - x)));
inline constexpr auto tabled = folded.optimised_for(graft::optimise::size);

inline bool compiled(graft::attempt<class_maker::traits>& attempt) {
  static constexpr auto part = graft::rules(rule<"both">(comm(x + y), x - y));
  return graft::search<part>(attempt);
}

TEST_CASE("each rule and result comes in source order") {
  const char* const text = "(+ (* p 2) (* q 3))";
  const lines expected{"scale: (- (* q 4) (- q (* p 2)))", "scale: (- (* p 3) (- p (* q 3)))",
                       "swap: (+ (* q 3) (* p 2))", "swap-and-negate: (- (* q 3) (- 0 (* p 2)))"};
  arena_maker arena;
  CHECK(every_result<folded>(class_maker{}(text)) == expected);
  CHECK(every_result<tabled>(arena(text)) == expected);
  CHECK(every_result<folded>(class_maker{}("(* p 2)")).empty());
  CHECK(every_result<compiled>(class_maker{}("(+ p q)")) ==
        lines{"both: (- p q)", "both: (- q p)"});
}

TEST_CASE("the visitor or the budget ends the search for matches") {
  const classes::Expr term = class_maker{}("(+ (* p 2) (* q 3))");
  CHECK(every_result<folded>(term, graft::max_steps(1)) ==
        lines{"scale: (- (* q 4) (- q (* p 2)))", "..."});
  CHECK(every_result<folded>(term, graft::max_steps(0)) == lines{"..."});
  CHECK(every_result<folded>(term, graft::max_steps(4)).size() == 4);
  const graft::match_summary stopped = graft::for_each_match<folded>(
      term, [](const graft::rule_info& rule, const classes::Expr&) { return rule.name != "swap"; });
  CHECK(stopped.results == 3);
  CHECK(stopped.reason == graft::stop_reason::done);
}

inline constexpr auto demanding =
    graft::rules(rule<"pick">(list(xs, x - y, ys), list(xs, y, ys)),
                 rule<"cancel">(comm(x + y) - z, must_simplify(x - z) + y),
                 rule<"tie">(comm(min(x, y)), x).when(provable(x - y == 0)),
                 rule<"sub-self">(x - x, 0), rule<"equal">(x == x, true), rule<"swap">(x* y, y* x),
                 rule<"bracket">(x* y, f(x, y)))
        .optimised_for(graft::optimise::size);

TEST_CASE("every match includes lists and proofs, and leaves out what declines") {
  const auto results = [](const char* text) { return every_result<demanding>(tree::parse(text)); };
  CHECK(results("(list (- p q) r (- r s))") ==
        lines{"pick: (list q r (- r s))", "pick: (list (- p q) r s)"});
  CHECK(results("(- (+ p q) q)") == lines{"cancel: (+ 0 p)"});
  CHECK(results("(- (+ p p) p)") == lines{"cancel: (+ 0 p)", "cancel: (+ 0 p)"});
  CHECK(results("(min p p)") == lines{"tie: p", "tie: p"});
  CHECK(results("(min p q)").empty());
  CHECK(results("(* tick1 tick2)") == lines{"bracket: (f tick1 tick2)"});
}

static_assert([] {
  test_arena arena;
  const auto sum = arena.make(graft::ops::add, arena.variable("p"), arena.constant(0));
  return graft::for_each_match<tabled>(sum, [](const graft::rule_info&, auto) {}).results;
}() == 3);

}  // namespace every_match_test
