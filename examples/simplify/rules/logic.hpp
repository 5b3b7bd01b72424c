// Rules for ! && || and select.
#pragma once

#include "simplify/rules/vocabulary.hpp"

namespace simplify::rules {

// clang-format off
inline constexpr auto logic = graft::rules(
    // !
    rule<"not-true">(ops::logical_not(true), false),
    rule<"not-false">(ops::logical_not(false), true),
    rule<"not-not">(!!x, x),
    rule<"not-less">(!less(x, y), other_less(y, x)),
    rule<"not-equality">(!equality(x, y), other_equality(x, y)),

    // && and ||
    rule<"and-true">(comm(x && true), x),
    rule<"and-false">(comm(x && false), false),
    rule<"or-true">(comm(x || true), true),
    rule<"or-false">(comm(x || false), x),
    rule<"junction-self">(junction(x, x), x),
    rule<"and-contradiction">(comm(x && !x), false),
    rule<"or-excluded-middle">(comm(x || !x), true),
    rule<"junction-repeats">(comm(junction(comm(junction(x, y)), x)), junction(x, y)),
    rule<"junction-absorbs">(comm(junction(comm(dual(x, y)), x)), x),
    rule<"junction-distributes">(junction(comm(dual(x, y)), comm(dual(x, z))), dual(x, junction(y, z))),
    rule<"de-morgan">(junction(!x, !y), !dual(x, y)),
    rule<"and-opposite-orders">(comm(x < y && less(y, x)), false),
    rule<"or-opposite-orders">(comm(x <= y || less(y, x)), true),
    rule<"and-both-ways">(x <= y && y <= x, x == y),
    rule<"or-both-ways">(x < y || y < x, x != y),
    rule<"and-upper-limits">(less(x, y) && less(x, z), less(x, min(y, z))),
    rule<"and-lower-limits">(less(y, x) && less(z, x), less(max(y, z), x)),
    rule<"or-upper-limits">(less(x, y) || less(x, z), less(x, max(y, z))),
    rule<"or-lower-limits">(less(y, x) || less(z, x), less(min(y, z), x)),

    // select
    rule<"select-true">(select(true, x, y), x),
    rule<"select-false">(select(false, x, y), y),
    rule<"select-same">(select(x, y, y), y),
    rule<"select-not">(select(!x, y, z), select(x, z, y)),
    rule<"select-or">(select(x, true, y), x || y),
    rule<"select-and">(select(x, y, false), x && y),
    rule<"select-negates">(select(x, false, true), !x),
    rule<"select-min">(select(less(x, y), x, y), min(x, y)),
    rule<"select-max">(select(less(x, y), y, x), max(x, y)),
    rule<"select-equal">(select(comm(x == y), x, y), y),
    rule<"select-unequal">(select(comm(x != y), x, y), x),
    rule<"select-again-in-first-arm">(select(x, select(x, y, z), w), select(x, y, w)),
    rule<"select-again-in-second-arm">(select(x, w, select(x, y, z)), select(x, w, z)),
    rule<"select-shares-first-arm">(select(x, y, select(z, y, w)), select(x || z, y, w)),
    rule<"select-shares-second-arm">(select(x, select(z, w, y), y), select(x && z, w, y)),
    rule<"select-common-operand">(select(x, monoid(y, z), monoid(w, z)), monoid(select(x, y, w), z)),
    rule<"select-common-first-operand">(select(x, plus_minus(y, z), plus_minus(y, w)), plus_minus(y, select(x, z, w))),
    rule<"select-common-subtrahend">(select(x, y - z, w - z), select(x, y, w) - z));
// clang-format on

}  // namespace simplify::rules
