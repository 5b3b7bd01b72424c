// One sound rule set for the typed tree and the SSA form, and random programs to run it on.
#pragma once

#include <string>
#include <vector>

#include <graft/pattern/rule.hpp>

#include "support/random.hpp"

namespace typed_rules {

using namespace graft::dsl;
using namespace graft::placeholders;
namespace ops = graft::ops;

inline constexpr graft::op_list<"extremum", ops::min, ops::max> extremum;
inline constexpr graft::op_list<"extremum", ops::max, ops::min> opposite;
inline constexpr auto negated = pattern(outputs(x), -x, 0 - x, comm(x * -1));

// Between them the rules drop, repeat and reorder operands, and move them in and out of lazy ones.
// clang-format off
inline constexpr auto all = graft::rules(
    rule<"mul-zero">(comm(x * 0), 0),
    rule<"mul-three">(comm(x * 3), (x << 1) + x),
    rule<"sub-self">(x - x, 0),
    rule<"add-negated">(comm(x + negated(y)), x - y),
    rule<"negate-sub">(-(x - y), y - x),
    rule<"gather">(comm(comm(x + c0) + c1), x + fold(c0 + c1)),
    rule<"reassociate">(comm(x + y) - z, must_simplify(x - z) + y),
    rule<"fuse">(comm(single_use(x * y) + z), fma(x, y, z)),
    rule<"unfuse">(comm(fma(x, 2, y)), as(z, x + y) + (z - y) - 0 * z),
    rule<"absorb">(comm(extremum(x, comm(opposite(x, y)))), x),
    rule<"select-min">(select(comm(x < y), x, y), min(x, y)),
    rule<"select-not">(select(!x, y, z), select(x, z, y)),
    rule<"select-known">(select(c0, x, y), choose(x.when(c0), y)),
    rule<"select-same">(select(_, x, x), x),
    rule<"select-hoist">(select(x, y + c0, z + c0), select(x, y, z) + c0),
    rule<"select-sink">(-select(x, y, z), select(x, -y, -z)),
    rule<"and-false">(comm(x && false), false),
    rule<"and-true">(comm(x && true), x),
    rule<"or-not">(comm(!x || !y), !(x && y)),
    rule<"round-trip">(convert(convert(x)), convert(x)).when(bits_of(root_type()) <= 8),
    rule<"computed">(x & c0, [](const auto& m) { return m[x]; }).when(c0 == -1));
// clang-format on

inline std::string random_condition(support::random& rng, int depth);

inline std::string random_value(support::random& rng, int depth) {
  static const std::vector<std::string> leaves{"p", "p",  "q",     "0",    "2",
                                               "3", "-1", "tick1", "tick2"};
  static const std::vector<std::string> binary{"+", "+", "+",   "-",   "-",
                                               "*", "*", "min", "max", "&"};
  if (depth == 0 || rng.one_in(6)) return rng.pick(leaves);
  const std::size_t shape = rng.below(16);
  const std::string first = random_value(rng, depth - 1);
  const std::string second = rng.one_in(6) ? first : random_value(rng, depth - 1);
  if (shape < 2) return "(neg " + first + ")";
  if (shape == 2) return "(convert:i32 (convert:i8 (convert:i16 " + first + ")))";
  if (shape == 3) return "(select (< " + first + " " + second + ") " + first + " " + second + ")";
  if (shape == 4)
    return "(select " + random_condition(rng, depth - 1) + " (+ " + first + " 2) (+ " + second +
           " 2))";
  if (shape < 7)
    return "(select " + random_condition(rng, depth - 1) + " " + first + " " + second + ")";
  if (shape == 7) return "(min " + first + " (max " + second + " " + first + "))";
  return "(" + rng.pick(binary) + " " + first + " " + second + ")";
}

inline std::string random_condition(support::random& rng, int depth) {
  const std::size_t shape = rng.below(depth == 0 ? 3 : 7);
  if (shape == 0) return rng.one_in(2) ? "true" : "false";
  if (shape == 3) return "(! " + random_condition(rng, depth - 1) + ")";
  const std::string first =
      shape < 3 ? random_value(rng, depth / 2) : random_condition(rng, depth - 1);
  const std::string second =
      shape < 3 ? random_value(rng, depth / 2) : random_condition(rng, depth - 1);
  if (shape == 6) return "(|| (! " + first + ") (! " + second + "))";
  return (shape < 3 ? "(< " : "(&& ") + first + " " + second + ")";
}

}  // namespace typed_rules
