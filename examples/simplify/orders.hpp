// The orders in which the rules of graft-simplify make terms smaller, and so end.
#pragma once

#include <graft/check/termination.hpp>

#include "simplify/rules/claims.hpp"

namespace simplify::rules {

// The basic and the deciding rules run together, and end in the library's default order.

inline constexpr auto marking =
    graft::path_order()
        .precedence(ops::lt, ops::le, ops::eq, ops::ne, ops::add, ops::sub, ops::min, ops::max,
                    ops::logical_and, ops::logical_or, times, summed)
        .right_to_left(ops::lt, ops::le, ops::eq, ops::ne);

inline constexpr auto pairing = graft::knuth_bendix_order().weight(both, 2).weight(one_of, 2);

// The stages of a proof. Together with the other rules, only `proof_steps` is sure to end them.
inline constexpr auto stating = graft::path_order().precedence(stated);
inline constexpr auto sorting = graft::knuth_bendix_order()
                                    .weight(plus, 0)
                                    .weight(insert, 0)
                                    .weight(ops::add, 2)
                                    .weight(ops::sub, 2)
                                    .precedence(insert, plus);
inline constexpr auto working_off = graft::knuth_bendix_order().weight(clause, 2);

}  // namespace simplify::rules
