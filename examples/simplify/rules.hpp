// All the rules of graft-simplify, in the order in which they are tried. This header is slow to
// compile: to run the rules, use `search_rules` from search.hpp.
#pragma once

#include "simplify/rules/comparisons.hpp"
#include "simplify/rules/constants.hpp"
#include "simplify/rules/extrema.hpp"
#include "simplify/rules/gathering.hpp"
#include "simplify/rules/logic.hpp"
#include "simplify/rules/products.hpp"
#include "simplify/rules/sums.hpp"

namespace simplify {

inline constexpr auto basic_rules = rules::constants + rules::sums + rules::products +
                                    rules::extrema + rules::comparisons + rules::logic +
                                    rules::unmarking;

}  // namespace simplify
