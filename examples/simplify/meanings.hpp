// What the checks need to know of graft-simplify's rules besides their text.
#pragma once

#include <graft/check/reduction_order.hpp>
#include <graft/check/semantics.hpp>

#include "simplify/rules/vocabulary.hpp"

namespace simplify::rules {

// The rules are proved for any analysis that keeps these promises.
inline constexpr auto meanings = graft::unbounded_integers()
                                     .also(graft::bool_type())
                                     .guarantee(lower_bound(x), answer <= x)
                                     .guarantee(upper_bound(x), x <= answer)
                                     .guarantee(gap(x, y), x - y <= answer)
                                     .guarantee(residue(x, y), y > 0 && answer == x % y);

inline constexpr auto order = graft::knuth_bendix_order().precedence(
    ops::gt, ops::ge, ops::logical_not, ops::select, ops::logical_and, ops::logical_or, ops::lt,
    ops::le, ops::eq, ops::ne, ops::div, ops::mod, ops::min, ops::max, ops::mul, ops::sub,
    ops::add);

}  // namespace simplify::rules
