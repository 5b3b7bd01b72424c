// The rule sets of graft-simplify, each in the order in which it is tried. This header is slow to
// compile: to run the rules, use passes.hpp.
#pragma once

#include "simplify/rules/clauses.hpp"
#include "simplify/rules/comparisons.hpp"
#include "simplify/rules/constants.hpp"
#include "simplify/rules/deciding.hpp"
#include "simplify/rules/extrema.hpp"
#include "simplify/rules/gathering.hpp"
#include "simplify/rules/logic.hpp"
#include "simplify/rules/products.hpp"
#include "simplify/rules/sums.hpp"

namespace simplify {

inline constexpr auto basic_rules = rules::constants + rules::sums + rules::products +
                                    rules::extrema + rules::comparisons + rules::logic +
                                    rules::unmarking;

// These fire only inside a `provable`.
inline constexpr auto proof_rules = rules::statements + rules::linear_forms + rules::clauses;
inline constexpr auto deciding_rules = rules::deciding + proof_rules;

}  // namespace simplify
