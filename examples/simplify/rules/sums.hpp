// Rules for + and -.
#pragma once

#include "simplify/rules/vocabulary.hpp"

namespace simplify::rules {

// clang-format off
inline constexpr auto sums = graft::rules(
    // +
    rule<"add-self">(x + x, x * 2).when(!is_constant(x)),
    rule<"add-to-negation">((c0 - x) + c1, fold(c0 + c1) - x),
    rule<"add-negation">(comm(x + (c0 - y)), (x - y) + c0).when(!is_constant(x) && !is_constant(y)),
    rule<"add-undoes-sub">(comm((x - y) + y), x),
    rule<"add-undoes-inner-sub">(comm(comm((x - y) + z) + y), x + z),
    rule<"add-undoes-first-sub">(comm(((x - y) - z) + y), x - z),
    rule<"add-undoes-sub-of-sum">(comm((x - comm(y + z)) + y), x - z),
    rule<"add-sum-undoes-sub">(comm((x - y) + comm(y + z)), x + z),
    rule<"add-chained-differences">(comm((x - y) + (y - z)), x - z),
    rule<"add-repeated-term">(comm(comm(x + y) + x), x * 2 + y).when(!is_constant(x)),
    rule<"add-to-multiple">(comm(x * c0 + x), x * fold(c0 + 1)),
    rule<"add-negative-multiple">(comm(x + y * -1), x - y),
    rule<"collect-multiples">(plus_minus(x * c0, x * c1), x * fold(plus_minus(c0, c1))),
    rule<"factor-constant">(plus_minus(x * c0, y * c0), plus_minus(x, y) * c0),
    rule<"factor-term">(plus_minus(comm(x * y), comm(x * z)), x * plus_minus(y, z)),
    rule<"factor-constant-in-sum">(comm(comm(x * c0 + y) + z * c0), (x + z) * c0 + y),
    rule<"add-quotient-and-remainder">(comm(x / c0 * c0 + x % c0), x).when(c0 != 0),
    rule<"add-halves">(comm(x / 2 + (x + c0) / 2), x + fold(c0 / 2)).when(c0 % 2 == 1),
    rule<"add-min-and-max">(comm(min(x, y) + comm(max(x, y))), x + y),
    rule<"add-cancels-offset-in-extremum">(comm(ext(x + c0, y)) + c1, ext(x, y + c1)).when(c0 + c1 == 0),
    rule<"add-cancels-offset-in-minuend">((comm(ext(x + c0, y)) - z) + c1, ext(x, y + c1) - z).when(c0 + c1 == 0),
    rule<"add-cancels-offset-in-subtrahend">((z - comm(ext(x + c0, y))) + c0, z - ext(x, y + fold(0 - c0))),
    rule<"add-into-offset-quotient">((x + c0) / c1 + c2, (x + fold(c0 + c2 * c1)) / c1).when(c1 != 0),
    rule<"add-cancels-in-extremum">(comm(comm(ext(x - y, z)) + y), ext(x, z + y)),
    rule<"add-to-constant-arms">(select(x, c0, c1) + c2, select(x, fold(c0 + c2), fold(c1 + c2))),
    rule<"add-to-constant-first-arm">(select(x, c0, y + c1) + c2, select(x, fold(c0 + c2), y + fold(c1 + c2))),
    rule<"add-to-constant-second-arm">(select(x, y + c0, c1) + c2, select(x, y + fold(c0 + c2), fold(c1 + c2))),

    // -
    rule<"sub-gathers-constants">((x + c0) - c1, x + fold(c0 - c1)),
    rule<"sub-constant">(x - c0, x + fold(0 - c0)),
    rule<"sub-self">(x - x, 0),
    rule<"sub-from-offset">((x + c0) - y, (x - y) + c0),
    rule<"sub-offset">(x - (y + c0), (x - y) + fold(0 - c0)),
    rule<"sub-negation">(x - (c0 - y), (x + y) + fold(0 - c0)),
    rule<"sub-from-negation">((c0 - x) - y, c0 - (x + y)).when(!is_constant(x) && !is_constant(y)),
    rule<"negate-difference">(c0 - (x - y), (y - x) + c0),
    rule<"negate-multiple">(0 - x * c0, x * fold(0 - c0)),
    rule<"sub-undoes-add">(comm(x + y) - x, y),
    rule<"sub-own-sum">(x - comm(x + y), 0 - y),
    rule<"sub-own-difference">(x - (x - y), y),
    rule<"sub-minuend">((x - y) - x, 0 - y),
    rule<"sub-common-term">(comm(x + y) - comm(x + z), y - z),
    rule<"sub-common-minuend">((x - y) - (x - z), z - y),
    rule<"sub-common-subtrahend">((x - y) - (z - y), x - z),
    rule<"sub-difference-from-sum">(comm(x + y) - (x - z), y + z),
    rule<"sub-sum-from-difference">((x - y) - comm(x + z), 0 - (y + z)),
    rule<"sub-undoes-inner-add">(comm(comm(x + y) + z) - x, y + z),
    rule<"sub-undoes-add-in-difference">((comm(x + y) - z) - x, y - z),
    rule<"sub-own-inner-sum">(x - comm(comm(x + y) + z), 0 - (y + z)),
    rule<"sub-common-inner-term">(comm(comm(x + y) + z) - comm(x + w), (y + z) - w),
    rule<"sub-common-term-of-inner-sum">(comm(x + w) - comm(comm(x + y) + z), w - (y + z)),
    rule<"sub-from-multiple">(x * c0 - x, x * fold(c0 - 1)),
    rule<"sub-own-multiple">(x - x * c0, x * fold(1 - c0)),
    rule<"factor-constant-from-sum">(comm(x * c0 + y) - z * c0, (x - z) * c0 + y),
    rule<"sub-rounded">(x - x / c0 * c0, x % c0).when(c0 != 0),
    rule<"sub-from-rounded">(x / c0 * c0 - x, 0 - x % c0).when(c0 != 0),
    rule<"sub-remainder">(x - x % c0, x / c0 * c0).when(c0 != 0 && !is_constant(x)),
    rule<"sub-near-quotient">((x + c0) / c1 - x / c1, (x % c1 + c0) / c1).when(c1 > 0),
    rule<"sub-operand-of-extremum">(comm(ext(x, y)) - x, ext(y - x, 0)).when(!is_constant(x)),
    rule<"sub-extremum-of-self">(x - comm(ext(x, y)), opposite(x - y, 0)).when(!is_constant(x)),
    rule<"sub-offset-operand-of-extremum">(comm(ext(x + c0, y)) - x, ext(y - x, c0)),
    rule<"sub-extremum-of-own-offset">(x - comm(ext(x + c0, y)), opposite(x - y, fold(0 - c0))),
    rule<"sub-cancels-in-extremum">(comm(ext(comm(x + y), z)) - x, ext(y, z - x)),
    rule<"sub-extremum-of-own-sum">(x - comm(ext(comm(x + y), z)), 0 - ext(y, z - x)).when(!is_constant(x)),
    rule<"sub-shifted-extremum">(ext(x, y) - comm(ext(z, w)), c0).with(c0, gap(x, z)).when(gap(y, w) <= c0 && gap(z, x) + c0 <= 0 && gap(w, y) + c0 <= 0),
    rule<"sub-known-difference">(x - y, fold(gap(x, y))).when(gap(x, y) + gap(y, x) == 0));
// clang-format on

}  // namespace simplify::rules
