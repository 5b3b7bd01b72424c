// The rules of --search. All of them apply wherever they can, in an e-graph, so they may undo each
// other and need not make anything smaller. Since operands commute, each is written in one order.
#pragma once

#include <graft/search/both_ways.hpp>

#include "simplify/rules/vocabulary.hpp"

namespace simplify::rules {

// clang-format off
inline constexpr auto shrinking = graft::rules(
    rule<"search-fold">(arithmetic(c0, c1), fold(arithmetic(c0, c1))),
    rule<"search-add-zero">(x + 0, x),
    rule<"search-mul-zero">(x * 0, 0),
    rule<"search-mul-one">(x * 1, x),
    rule<"search-sub-self">(x - x, 0),
    rule<"search-sub-constant">(x - c0, x + fold(0 - c0)),
    rule<"search-add-self">(x + x, x * 2),
    rule<"search-add-to-multiple">(x * c0 + x, x * fold(c0 + 1)),
    rule<"search-collect-multiples">(plus_minus(x * c0, x * c1), x * fold(plus_minus(c0, c1))),
    rule<"search-factor">(plus_minus(x * z, y * z), plus_minus(x, y) * z),
    rule<"search-min-decided">(min(x, y), x).when(gap(x, y) <= 0),
    rule<"search-max-decided">(max(x, y), x).when(gap(y, x) <= 0),
    rule<"search-common-term">(ext(plus_minus(x, z), plus_minus(y, z)), plus_minus(ext(x, y), z)),
    rule<"search-common-minuend">(ext(z - x, z - y), z - opposite(x, y)),
    rule<"search-common-factor">(ext(x * c0, y * c0), ext(x, y) * c0).when(c0 > 0),
    rule<"search-common-divisor">(ext(x / c0, y / c0), ext(x, y) / c0).when(c0 > 0),
    rule<"search-remainder">(x - x / c0 * c0, x % c0).when(c0 != 0));

inline constexpr auto moving = graft::rules(
    rule<"search-factor-offset">(x * c0 + c1, (x + fold(c1 / c0)) * c0).when(c0 > 1 && c1 % c0 == 0),
    rule<"search-distribute">(plus_minus(x, y) * c0, plus_minus(x * c0, y * c0)),
    rule<"search-into-quotient">(x / c0 + c1, (x + fold(c0 * c1)) / c0).when(c0 > 0),
    rule<"search-out-of-quotient">((x + c0) / c1, (x + fold(c0 % c1)) / c1 + fold(c0 / c1)).when(c1 > 0),
    rule<"search-multiple-in-quotient">((x * c0 + y) / c0, x + y / c0).when(c0 != 0),
    rule<"search-offset-out-of-extremum">(ext(x + c0, y), ext(x, y + fold(0 - c0)) + c0),
    rule<"search-into-extremum">(plus_minus(ext(x, y), z), ext(plus_minus(x, z), plus_minus(y, z))),
    rule<"search-extremum-subtracted">(z - ext(x, y), opposite(z - x, z - y)),
    rule<"search-term-across">(less(x + y, z), less(x, z - y)),
    rule<"search-term-back">(less(x, y + z), less(x - z, y)),
    rule<"search-subtrahend-across">(less(x - y, z), less(x, z + y)),
    rule<"search-subtrahend-back">(less(x, y - z), less(x + z, y)));

inline constexpr auto searching = shrinking + moving +
    both_ways<"search-sum-minus">((x + y) - z, x + (y - z)) +
    both_ways<"search-minus-sum">(x - (y + z), (x - y) - z) +
    both_ways<"search-minus-difference">(x - (y - z), (x - y) + z) +
    graft::rules(
        rule<"search-associate">(monoid(monoid(x, y), z), monoid(x, monoid(y, z))),
        rule<"search-commute">(monoid(x, y), monoid(y, x)));
// clang-format on

}  // namespace simplify::rules
