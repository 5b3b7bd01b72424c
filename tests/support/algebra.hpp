// The one rule set that the class, variant and arena IRs all run.
#pragma once

#include <string>
#include <vector>

#include <graft/pattern/rule.hpp>

#include "support/random.hpp"

namespace support {
namespace algebra_rules {

using namespace graft::dsl;
using namespace graft::placeholders;

// clang-format off
inline constexpr auto all = graft::rules(
    rule<"add-constants">(c0 + c1, fold(c0 + c1)),
    rule<"add-zero">(comm(x + 0), x),
    rule<"gather">((x + c0) + c1, x + fold(c0 + c1)),
    rule<"sub-self">(x - x, 0),
    rule<"sub-constant">(x - c0, x + fold(-c0)),
    rule<"mul-one">(comm(x * 1), x),
    rule<"distribute">((x + c0) * c1, x * c1 + fold(c0 * c1)),
    rule<"cancel">(x * c0 / c0, x).when(c0 != 0),
    rule<"div-constants">(c0 / c1, fold(c0 / c1)),
    rule<"absorb">(comm(min(x, comm(max(x, y)))), x),
    rule<"select-same">(select(x, y, y), y));
// clang-format on

}  // namespace algebra_rules

// Not a reference: inside a template, g++ 15 and 16 refuse one as the argument of `once`.
inline constexpr auto algebra = algebra_rules::all;

// Few leaves and small constants, so that rules fire often.
inline std::string random_term(random& rng, int depth) {
  static const std::vector<std::string> leaves{"p", "q", "0", "1", "2", "-3"};
  static const std::vector<std::string> operators{"+", "+", "+", "-", "*", "*", "/", "min", "max"};
  if (depth == 0 || rng.one_in(5)) return rng.pick(leaves);
  std::string text = "(" + rng.pick(operators);
  for (int i = 0; i < 2; ++i) text += " " + random_term(rng, depth - 1);
  return text + ")";
}

// The names of the rules that fired, in order.
struct rule_log {
  std::vector<std::string> names;
  void on_rewrite(const graft::rule_info& rule) { names.emplace_back(rule.name); }
};

}  // namespace support
