// Rules for *, / and %. Division is Euclidean, and a divisor of 0 gives 0.
#pragma once

#include "simplify/rules/vocabulary.hpp"

namespace simplify::rules {

// clang-format off
inline constexpr auto products = graft::rules(
    // *
    rule<"mul-zero">(x * 0, 0),
    rule<"mul-offset">((x + c0) * c1, x * c1 + fold(c0 * c1)),
    rule<"mul-negation">((0 - x) * c0, x * fold(0 - c0)),
    rule<"mul-difference-by-minus-one">((x - y) * -1, y - x),
    rule<"round-aligned">(x / c0 * c0, x + fold(0 - residue(x, c0))),
    rule<"mul-constant-arms">(select(x, c0, c1) * c2, select(x, fold(c0 * c2), fold(c1 * c2))),
    rule<"mul-min-and-max">(comm(min(x, y) * comm(max(x, y))), x * y),

    // /
    rule<"div-by-zero">(x / 0, 0),
    rule<"div-by-one">(x / 1, x),
    rule<"div-by-minus-one">(x / -1, 0 - x),
    rule<"div-of-zero">(0 / x, 0),
    rule<"div-self">(x / x, 1).when(lower_bound(x) > 0 || upper_bound(x) < 0),
    rule<"minus-one-by-positive">(-1 / x, -1).when(lower_bound(x) > 0),
    rule<"minus-one-by-negative">(-1 / x, 1).when(upper_bound(x) < 0),
    rule<"div-undoes-mul">(comm(x * y) / y, x).when(lower_bound(y) > 0 || upper_bound(y) < 0),
    rule<"div-by-greater">(x / y, 0).when(!is_constant(y) && lower_bound(x) >= 0 && gap(x, y) < 0),
    rule<"div-multiple">(x * c0 / c1, x * fold(c0 / c1)).when(c1 != 0 && c0 % c1 == 0),
    rule<"div-by-multiple">(x * c0 / c1, x / fold(c1 / c0)).when(c0 > 0 && c1 > 0 && c1 % c0 == 0),
    rule<"div-twice">(x / c0 / c1, x / fold(c0 * c1)).when(c0 > 0 && c1 > 0),
    rule<"div-offset-quotient">((x / c0 + c1) / c2, (x + fold(c0 * c1)) / fold(c0 * c2)).when(c0 > 0 && c2 > 0),
    rule<"div-whole-offset">((x + c0) / c1, x / c1 + fold(c0 / c1)).when(c1 != 0 && c0 % c1 == 0),
    rule<"div-offset-multiple">((x * c0 + c1) / c2, (x + fold(c1 / c0)) / fold(c2 / c0)).when(c0 > 0 && c2 > 0 && c2 % c0 == 0),
    rule<"div-aligned-offset">((x + c0) / c1, x / c1 + fold((residue(x, c1) + c0) / c1)),
    rule<"div-sum-with-multiple">(comm(x * c0 + y) / c1, x * fold(c0 / c1) + y / c1).when(c1 != 0 && c0 % c1 == 0),
    rule<"div-less-multiple">((y - x * c0) / c1, y / c1 - x * fold(c0 / c1)).when(c1 != 0 && c0 % c1 == 0),
    rule<"div-offset-sum-with-multiple">((comm(x * c0 + y) + c1) / c0, x + (y + c1) / c0).when(c0 != 0),
    rule<"div-offset-less-multiple">(((y - x * c0) + c1) / c0, (y + c1) / c0 - x).when(c0 != 0),
    rule<"div-offset-sum-with-larger-multiple">((comm(x * c0 + y) + c1) / c2, x * fold(c0 / c2) + (y + c1) / c2).when(c2 != 0 && c0 % c2 == 0),
    rule<"div-extremum-of-multiple">(comm(ext(x * c0, y)) / c0, ext(x, y / c0)).when(c0 > 0),
    rule<"div-constant-arms">(select(x, c0, c1) / c2, select(x, fold(c0 / c2), fold(c1 / c2))),
    rule<"div-narrow-range">(x / c0, fold(lower_bound(x) / c0)).when(c0 > 0 && lower_bound(x) / c0 == upper_bound(x) / c0),

    // %
    rule<"mod-by-zero">(x % 0, 0),
    rule<"mod-by-one">(x % 1, 0),
    rule<"mod-by-minus-one">(x % -1, 0),
    rule<"mod-of-zero">(0 % x, 0),
    rule<"mod-self">(x % x, 0),
    rule<"mod-own-factor">(comm(x * y) % y, 0),
    rule<"mod-twice">(x % y % y, x % y),
    rule<"mod-by-greater">(x % y, x).when(!is_constant(y) && lower_bound(x) >= 0 && gap(x, y) < 0),
    rule<"mod-aligned">(x % c0, fold(residue(x, c0))),
    rule<"mod-of-coarser-mod">(x % c0 % c1, x % c1).when(c0 != 0 && c0 % c1 == 0),
    rule<"mod-sum-with-multiple">(comm(x + y) % c0, y % c0).when(residue(x, c0) == 0),
    rule<"mod-less-multiple">((x - y) % c0, x % c0).when(residue(y, c0) == 0),
    rule<"mod-offset-sum-with-multiple">((comm(x + y) + c1) % c0, (y + c1) % c0).when(residue(x, c0) == 0),
    rule<"mod-sum-with-divisor">(comm(x + y) % y, x % y),
    rule<"mod-narrow-range">(x % c0, x + fold(0 - lower_bound(x) / c0 * c0)).when(c0 > 0 && lower_bound(x) / c0 == upper_bound(x) / c0));
// clang-format on

}  // namespace simplify::rules
