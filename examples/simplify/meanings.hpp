// What graft-simplify's operators and queries mean, for proofs of its rules.
#pragma once

#include <graft/check/semantics.hpp>

#include "simplify/rules/claims.hpp"

namespace simplify::rules {

inline constexpr graft::associative<ops::logical_or, false> disjunction;

// clang-format off
inline constexpr auto meanings = graft::unbounded_integers().also(graft::bool_type())
    .with_rests_up_to(1)  // no rule looks into a rest, so one operand stands for any number
    .define(summed(x, y), x + y)
    .define(times(x, y), x * y)
    .define(lesser(x, y), min(x, y))
    .define(larger(x, y), max(x, y))
    .define(both(x, y), x && y)
    .define(one_of(x, y), x || y)
    .define(stated(x, y), (x && y) || (!x && !y))
    .define(plus(x, y, z), x * y + z)
    .define(insert(x, y, z), x * y + z)
    .define(at_least(x, y), x >= y)
    .define(clause(x, y, z), x || y || z)
    .define(or_else(x, y), x || y)
    .define(any_of(xs), disjunction(xs))

    // The rules are proved for any analysis that keeps these promises.
    .guarantee(lower_bound(x), answer <= x)
    .guarantee(upper_bound(x), x <= answer)
    .guarantee(gap(x, y), x - y <= answer)
    .guarantee(residue(x, y), y > 0 && answer == x % y)
    .guarantee(misaligned(x, y), !answer || x != y)
    .guarantee(loosest(x, y), (answer <= x) == (y <= x))
    .guarantee(truth(x), (answer && x) || (!answer && !x));
// clang-format on

}  // namespace simplify::rules
