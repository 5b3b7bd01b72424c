// Rules that keep the meaning of the hostile IR's terms, and random terms that they apply to.
#pragma once

#include <cstddef>
#include <string>

#include <graft/ir/print.hpp>
#include <graft/rewrite/drivers.hpp>

#include "support/catch.hpp"
#include "support/hostile_ir.hpp"
#include "support/random.hpp"

namespace hostile_test {

using namespace graft::dsl;
using namespace graft::placeholders;
namespace hostile = support::hostile;
namespace with = hostile::with;
namespace ops = graft::ops;
using hostile::Expr;

inline constexpr auto plain = graft::rules(
    rule<"add-zero">(x + 0, x), rule<"mul-one">(x * 1, x), rule<"mul-zero">(x * 0, 0),
    rule<"fold">(c0 + c1, fold(c0 + c1)), rule<"sub-self">(x - x, 0),
    rule<"gather">((x * c0) * c1, x* fold(c0* c1)), rule<"square">((x - 1) * 2, (x + x) + -2),
    rule<"min">(min(-x, -y), -max(x, y)),
    // The lambda's node is rewritten in turn, and then nothing holds it.
    rule<"negate">(-(x - y), [](const auto& m) { return m.make(ops::sub, m[y], m[x]); }));

inline constexpr auto nesting =
    plain + graft::rules(rule<"reassociate">((x + y) - z, must_simplify(x - z) + y),
                         rule<"irreflexive">(x < x, false),
                         rule<"tie">(min(x, y), x).when(provable(x == y)),
                         rule<"reflexive">(x == x, true));

// Operators sometimes get one operand too few or too many.
inline std::string random_text(support::random& random, int depth, bool effects) {
  static const char* const leaves[] = {"p", "p", "q", "0", "1", "2", "3"};
  static const char* const binary[] = {"+", "+", "-", "-", "*", "*", "min"};
  if (depth == 0 || random.one_in(6)) return random.pick(leaves);
  const auto operand = [&] { return " " + random_text(random, depth - 1, effects); };
  if (effects && random.one_in(8)) return "(print" + operand() + ")";
  if (random.one_in(5)) return "(neg" + operand() + ")";
  std::string text = std::string("(") + random.pick(binary);
  const int count = random.one_in(8) ? random.between(1, 3) : 2;
  for (int i = 0; i < count; ++i) text += operand();
  return text + ")";
}

template <class Traits>
std::string shown(const Expr& node) {
  return graft::to_string(node, Traits{});
}

// Calls `check(term)` on generated terms, and checks that no node is left.
template <class Traits, class Check>
void for_random_terms(const Check& check, int count = 350) {
  support::random random(7);
  const std::size_t live = hostile::heap().live_nodes();
  for (int round = 0; round < count; ++round) {
    const std::string text = random_text(random, 4, !Traits::pure);
    INFO(text);
    check(hostile::parse(text));
  }
  CHECK(hostile::heap().live_nodes() == live);
}

}  // namespace hostile_test
