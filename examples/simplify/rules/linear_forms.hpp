// How a proof turns a condition into limits on linear forms.
//
// A *form* is `plus(x, c, rest)`, for `x * c + rest`, and ends in 0. `insert` means the same, and
// sorts its term into the form. Only the first term is ever taken apart, and that is the newest,
// so its like terms have met and cancelled by then.
#pragma once

#include "simplify/rules/claims.hpp"
#include "simplify/term_ranks.hpp"

namespace simplify::rules {

inline constexpr auto comes_before = graft::query<"comes_before">(
    [](term first, term second) { return ranks_above(first, second); });

inline constexpr graft::constant_wildcard<"limit"> limit;

// `head * factor + z >= limit`: as a pattern, and as a result.
constexpr auto leading(auto head, auto factor) { return at_least(plus(head, factor, z), limit); }
constexpr auto replaced(auto head, auto factor) { return at_least(insert(head, factor, z), limit); }

// clang-format off
inline constexpr auto statements = graft::rules(
    rule<"state-below">(either(affirmed(x < y), denied(y <= x)), below(x, y)),
    rule<"state-at-most">(either(affirmed(x <= y), denied(y < x)), at_most(x, y)),
    rule<"state-equal">(either(affirmed(x == y), denied(x != y)), at_most(x, y) && at_most(y, x)).when(is_integer(type_of(x))),
    rule<"state-unequal">(either(affirmed(x != y), denied(x == y)), below(x, y) || below(y, x)).when(is_integer(type_of(x))),
    rule<"affirm-junction">(affirmed(junction(x, y)), junction(affirmed(x), affirmed(y))),
    rule<"deny-junction">(denied(junction(x, y)), dual(denied(x), denied(y))),
    rule<"state-not">(stated(!x, c0), stated(x, fold(!c0))),
    rule<"state-select">(stated(select(x, y, z), c0), (denied(x) || stated(y, c0)) && (affirmed(x) || stated(z, c0))));

inline constexpr auto linear_forms = graft::rules(
    rule<"insert-nothing">(either(insert(0, _, z), insert(_, 0, z)), z),
    rule<"insert-form">(insert(plus(x, c0, y), c1, z), insert(x, fold(c0 * c1), insert(y, c1, z))),
    rule<"insert-like">(insert(x, c0, plus(x, c1, z)), choose(z.when(c0 + c1 == 0), plus(x, fold(c0 + c1), z))),
    rule<"insert-later">(insert(x, c0, plus(y, c1, z)), plus(y, c1, insert(x, c0, z))).when(comes_before(y, x)),
    rule<"insert-here">(insert(x, c0, z), plus(x, c0, z)),

    rule<"limit-on-nothing">(at_least(0, limit), fold(0 >= limit)),
    rule<"limit-on-constant">(leading(c0, c1), at_least(z, fold(limit - c0 * c1))),
    rule<"limit-on-offset">(leading(x + c0, c1), at_least(insert(x, c1, z), fold(limit - c0 * c1))),
    rule<"limit-on-sum">(leading(plus_minus(x, y), c0), at_least(insert(x, c0, insert(y, fold(plus_minus(0, c0)), z)), limit)),
    rule<"limit-on-multiple">(leading(x * c0, c1), replaced(x, fold(c0 * c1))),
    rule<"limit-reached">(at_least(x, limit), true).when(lower_bound(x) >= limit),
    rule<"limit-out-of-reach">(at_least(x, limit), false).when(upper_bound(x) < limit));
// clang-format on

}  // namespace simplify::rules
