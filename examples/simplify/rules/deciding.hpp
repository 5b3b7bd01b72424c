// Rules that need a proof. Each asks first whether the samples agree.
#pragma once

#include "simplify/rules/claims.hpp"

namespace simplify::rules {

// When one of these is assumed, no bounds need follow from it.
inline constexpr graft::op_list<"unordered", equality, junction> unordered;
inline constexpr graft::op_list<"condition", less, unordered> condition;

// clang-format off
inline constexpr auto deciding = graft::rules(
    rule<"assumed-value">(as(x, ops::variable), c0).with(c0, lower_bound(x)).when(upper_bound(x) == c0),
    rule<"assumed">(as(z, unordered(_, _)), fold(truth(z))),
    rule<"proved">(as(z, condition(x, y)), true).when(seems_true(z) && always(affirmed(z))),
    rule<"disproved">(as(z, condition(x, y)), false).when(seems_false(z) && always(denied(z))),
    rule<"and-implied">(comm(x && y), x).when(implies(x, y)),
    rule<"or-implied">(comm(x || y), y).when(implies(x, y)));
// clang-format on

}  // namespace simplify::rules
