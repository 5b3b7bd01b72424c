// Rules for < <= > >= == and !=.
#pragma once

#include "simplify/rules/vocabulary.hpp"

namespace simplify::rules {

// clang-format off
inline constexpr auto comparisons = graft::rules(
    rule<"mirror-greater">(greater(x, y), less(y, x)),
    rule<"compare-self">(relation(x, x), fold(relation(0, 0))),
    rule<"compare-two-offsets">(relation(x + c0, y + c1), relation(x, y + fold(c1 - c0))),
    rule<"compare-offset-and-constant">(relation(x + c0, c1), relation(x, fold(c1 - c0))),
    rule<"compare-negation-and-constant">(relation(c0 - x, c1), relation(fold(c0 - c1), x)),
    rule<"compare-difference-and-zero">(relation(x - y, 0), relation(x, y)),
    rule<"compare-common-term">(relation(comm(x + y), comm(x + z)), relation(y, z)),
    rule<"compare-common-minuend">(relation(x - y, x - z), relation(z, y)),
    rule<"compare-common-subtrahend">(relation(x - z, y - z), relation(x, y)),
    rule<"compare-positive-factor">(relation(x * c0, y * c0), relation(x, y)).when(c0 > 0),
    rule<"compare-negative-factor">(relation(x * c0, y * c0), relation(y, x)).when(c0 < 0),

    // < and <=
    rule<"less-always">(less(x, y), true).when(less(gap(x, y), 0)),
    rule<"less-never">(less(x, y), false).when(other_less(gap(y, x), 0)),
    rule<"below-successor">(x < y + 1, x <= y),
    rule<"predecessor-below">(x + -1 < y, x <= y),
    rule<"successor-at-most">(x + 1 <= y, x < y),
    rule<"at-most-predecessor">(x <= y + -1, x < y),
    rule<"constant-less-offset">(less(c0, x + c1), less(fold(c0 - c1), x)),
    rule<"constant-less-negation">(less(c0, c1 - x), less(x, fold(c1 - c0))),
    rule<"zero-less-difference">(less(0, x - y), less(y, x)),
    rule<"sum-less-own-term">(less(comm(x + y), x), less(y, 0)),
    rule<"term-less-own-sum">(less(x, comm(x + y)), less(0, y)),
    rule<"difference-less-minuend">(less(x - y, x), less(0, y)),
    rule<"minuend-less-difference">(less(x, x - y), less(y, 0)),
    rule<"offset-sum-less-own-term">(less(comm(x + y) + c0, x), less(y, fold(0 - c0))),
    rule<"term-less-own-offset-sum">(less(x, comm(x + y) + c0), less(fold(0 - c0), y)),
    rule<"sum-less-offset-sum">(less(comm(x + y), comm(x + z) + c0), less(y, z + c0)),
    rule<"offset-sum-less-sum">(less(comm(x + y) + c0, comm(x + z)), less(y + c0, z)),
    rule<"multiple-below-constant">(x * c0 < c1, x <= fold((c1 - 1) / c0)).when(c0 > 0),
    rule<"multiple-at-most-constant">(x * c0 <= c1, x <= fold(c1 / c0)).when(c0 > 0),
    rule<"constant-below-multiple">(c1 < x * c0, fold(c1 / c0) < x).when(c0 > 0),
    rule<"constant-at-most-multiple">(c1 <= x * c0, fold((c1 - 1) / c0) < x).when(c0 > 0),
    rule<"quotient-below-constant">(x / c0 < c1, x < fold(c1 * c0)).when(c0 > 0),
    rule<"quotient-at-most-constant">(x / c0 <= c1, x < fold((c1 + 1) * c0)).when(c0 > 0),
    rule<"constant-below-quotient">(c1 < x / c0, fold((c1 + 1) * c0) <= x).when(c0 > 0),
    rule<"constant-at-most-quotient">(c1 <= x / c0, fold(c1 * c0) <= x).when(c0 > 0),
    rule<"min-less-always">(less(comm(min(x, y)), z), true).when(less(gap(x, z), 0)),
    rule<"less-max-always">(less(z, comm(max(x, y))), true).when(less(gap(z, x), 0)),
    rule<"max-less-never">(less(comm(max(x, y)), z), false).when(other_less(gap(z, x), 0)),
    rule<"less-min-never">(less(z, comm(min(x, y))), false).when(other_less(gap(x, z), 0)),
    rule<"min-less-by-other">(less(comm(min(x, y)), z), less(y, z)).when(other_less(gap(z, x), 0)),
    rule<"less-max-by-other">(less(z, comm(max(x, y))), less(z, y)).when(other_less(gap(x, z), 0)),
    rule<"max-less-by-other">(less(comm(max(x, y)), z), less(y, z)).when(less(gap(x, z), 0)),
    rule<"less-min-by-other">(less(z, comm(min(x, y))), less(z, y)).when(less(gap(z, x), 0)),

    // == and !=
    rule<"equal-true">(x == true, x),
    rule<"unequal-false">(x != false, x),
    rule<"equal-false">(either(x == false, x != true), !x),
    rule<"equality-never">(equality(x, y), fold(equality(0, 1))).when(is_integer(type_of(x)) && (gap(x, y) < 0 || gap(y, x) < 0 || misaligned(x, y))),
    rule<"equality-always">(equality(x, y), fold(equality(0, 0))).when(is_integer(type_of(x)) && gap(x, y) <= 0 && gap(y, x) <= 0),
    rule<"equality-own-sum">(comm(equality(comm(x + y), x)), equality(y, 0)),
    rule<"equality-own-difference">(comm(equality(x - y, x)), equality(y, 0)),
    rule<"equality-multiple">(equality(x * c0, c1), equality(x, fold(c1 / c0))).when(c0 != 0 && c1 % c0 == 0),
    rule<"equal-to-min">(comm(comm(min(x, y)) == x), x <= y),
    rule<"equal-to-max">(comm(comm(max(x, y)) == x), y <= x));
// clang-format on

}  // namespace simplify::rules
