// What graft-simplify's operators and queries mean, for proofs of its rules.
#pragma once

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

}  // namespace simplify::rules
