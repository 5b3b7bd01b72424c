// Rules for min and max. `gap(x, y) <= 0` says that x is never above y.
#pragma once

#include "simplify/rules/vocabulary.hpp"

namespace simplify::rules {

// clang-format off
inline constexpr auto extrema = graft::rules(
    // One operand decides.
    rule<"extremum-self">(ext(x, x), x),
    rule<"min-decided">(comm(min(x, y)), x).when(gap(x, y) <= 0),
    rule<"max-decided">(comm(max(x, y)), x).when(gap(y, x) <= 0),
    rule<"min-under-max">(comm(min(comm(max(x, y)), z)), z).when(gap(z, x) <= 0),
    rule<"max-over-min">(comm(max(comm(min(x, y)), z)), z).when(gap(x, z) <= 0),
    rule<"min-under-offset-max">(comm(min(comm(max(x, y)) + c0, z)), z).when(gap(z, x) <= c0),
    rule<"max-over-offset-min">(comm(max(comm(min(x, y)) + c0, z)), z).when(gap(x, z) + c0 <= 0),
    rule<"extremum-of-both">(comm(ext(ext(x, y), comm(opposite(x, z)))), ext(x, y)),
    rule<"min-of-two-mins">(comm(min(min(x, y), comm(min(z, w)))), min(x, y)).when(gap(x, z) <= 0 && gap(y, w) <= 0),
    rule<"max-of-two-maxes">(comm(max(max(x, y), comm(max(z, w)))), max(x, y)).when(gap(z, x) <= 0 && gap(w, y) <= 0),
    rule<"min-takes-offset-extremum">(comm(min(ext(x, y) + c0, comm(ext(z, w)))), ext(x, y) + c0).when(gap(x, z) + c0 <= 0 && gap(y, w) + c0 <= 0),
    rule<"min-drops-offset-extremum">(comm(min(ext(x, y) + c0, comm(ext(z, w)))), ext(z, w)).when(gap(z, x) <= c0 && gap(w, y) <= c0),
    rule<"max-takes-offset-extremum">(comm(max(ext(x, y) + c0, comm(ext(z, w)))), ext(x, y) + c0).when(gap(z, x) <= c0 && gap(w, y) <= c0),
    rule<"max-drops-offset-extremum">(comm(max(ext(x, y) + c0, comm(ext(z, w)))), ext(z, w)).when(gap(x, z) + c0 <= 0 && gap(y, w) + c0 <= 0),

    // An operand of a nested extremum is redundant.
    rule<"min-drops-outer">(comm(min(comm(min(x, y)), z)), min(x, y)).when(gap(x, z) <= 0),
    rule<"max-drops-outer">(comm(max(comm(max(x, y)), z)), max(x, y)).when(gap(z, x) <= 0),
    rule<"min-drops-inner">(comm(min(comm(min(x, y)), z)), min(y, z)).when(gap(z, x) <= 0),
    rule<"max-drops-inner">(comm(max(comm(max(x, y)), z)), max(y, z)).when(gap(x, z) <= 0),
    rule<"offset-min-drops-outer">(comm(min(comm(min(x, y)) + c0, z)), min(x, y) + c0).when(gap(x, z) + c0 <= 0),
    rule<"offset-max-drops-outer">(comm(max(comm(max(x, y)) + c0, z)), max(x, y) + c0).when(gap(z, x) <= c0),
    rule<"offset-min-drops-inner">(comm(min(comm(min(x, y)) + c0, z)), min(y + c0, z)).when(gap(z, x) <= c0),
    rule<"offset-max-drops-inner">(comm(max(comm(max(x, y)) + c0, z)), max(y + c0, z)).when(gap(x, z) + c0 <= 0),
    rule<"deep-min-drops-outer">(min(min(comm(min(x, y)), w), z), min(min(x, y), w)).when(gap(x, z) <= 0),
    rule<"deep-max-drops-outer">(max(max(comm(max(x, y)), w), z), max(max(x, y), w)).when(gap(z, x) <= 0),
    rule<"deep-min-drops-inner">(min(min(comm(min(x, y)), w), z), min(min(y, w), z)).when(gap(z, x) <= 0),
    rule<"deep-max-drops-inner">(max(max(comm(max(x, y)), w), z), max(max(y, w), z)).when(gap(x, z) <= 0),
    rule<"extremum-common-operand">(ext(comm(ext(x, y)), comm(ext(x, z))), ext(ext(x, y), z)),
    rule<"extremum-distributes">(ext(comm(opposite(x, y)), comm(opposite(x, z))), opposite(ext(y, z), x)),

    // What both operands share moves out.
    rule<"extremum-two-offsets">(ext(x + c0, y + c1), ext(x, y + fold(c1 - c0)) + c0),
    rule<"extremum-offset-and-constant">(ext(x + c0, c1), ext(x, fold(c1 - c0)) + c0),
    rule<"extremum-negation-and-constant">(ext(c0 - x, c1), c0 - opposite(x, fold(c0 - c1))),
    rule<"extremum-own-sum">(comm(ext(comm(x + y), x)), ext(y, 0) + x),
    rule<"extremum-own-difference">(comm(ext(x - y, x)), x - opposite(y, 0)),
    rule<"extremum-own-offset-sum">(comm(ext(comm(x + y) + c0, x)), (ext(y, fold(0 - c0)) + x) + c0),
    rule<"extremum-sum-and-own-offset">(comm(ext(comm(x + y), x + c0)), ext(y, c0) + x),
    rule<"extremum-common-term">(ext(comm(x + y), comm(x + z)), ext(y, z) + x),
    rule<"extremum-common-term-offset">(comm(ext(comm(x + y), comm(x + z) + c0)), ext(y, z + c0) + x),
    rule<"extremum-common-minuend">(ext(x - y, x - z), x - opposite(y, z)),
    rule<"extremum-common-subtrahend">(ext(x - z, y - z), ext(x, y) - z),
    rule<"extremum-positive-factor">(ext(x * c0, y * c0), ext(x, y) * c0).when(c0 > 0),
    rule<"extremum-negative-factor">(ext(x * c0, y * c0), opposite(x, y) * c0).when(c0 < 0),
    rule<"extremum-factor-offset">(comm(ext(x * c0, y * c0 + c1)), ext(x, y + fold(c1 / c0)) * c0).when(c0 > 0 && c1 % c0 == 0),
    rule<"extremum-factor-and-constant">(ext(x * c0, c1), ext(x, fold(c1 / c0)) * c0).when(c0 > 0 && c1 % c0 == 0),
    rule<"extremum-positive-divisor">(ext(x / c0, y / c0), ext(x, y) / c0).when(c0 > 0),
    rule<"extremum-negative-divisor">(ext(x / c0, y / c0), opposite(x, y) / c0).when(c0 < 0),
    rule<"extremum-divisor-offset">(comm(ext(x / c0, y / c0 + c1)), ext(x, y + fold(c1 * c0)) / c0).when(c0 > 0),
    rule<"extremum-nested-offset">(ext(comm(ext(x + c0, y)), z + c0), ext(ext(x, z) + c0, y)),
    rule<"extremum-nested-factor">(ext(comm(ext(x * c0, y)), z * c0), ext(ext(x, z) * c0, y)).when(c0 > 0),
    rule<"extremum-nested-divisor">(ext(comm(ext(x / c0, y)), z / c0), ext(ext(x, z) / c0, y)).when(c0 > 0),
    rule<"extremum-constant-arms">(ext(select(x, c0, c1), c2), select(x, fold(ext(c0, c2)), fold(ext(c1, c2)))));
// clang-format on

}  // namespace simplify::rules
