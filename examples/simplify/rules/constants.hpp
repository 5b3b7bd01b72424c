// Rules that fold constants, and move them to where the other rules look for them.
#pragma once

#include "simplify/rules/vocabulary.hpp"

namespace simplify::rules {

// clang-format off
inline constexpr auto constants = graft::rules(
    rule<"fold-arithmetic">(arithmetic(c0, c1), fold(arithmetic(c0, c1))),
    rule<"fold-relation">(relation(c0, c1), fold(relation(c0, c1))),
    rule<"add-zero">(either(comm(x + 0), x - 0), x),
    rule<"mul-one">(comm(x * 1), x),
    rule<"gather-constants">(monoid(monoid(x, c0), c1), monoid(x, fold(monoid(c0, c1)))),
    rule<"constant-right">(monoid(c0, x), monoid(x, c0)).when(!is_constant(x)),
    rule<"equality-constant-right">(equality(c0, x), equality(x, c0)).when(!is_constant(x)),
    rule<"constant-outwards">(comm(monoid(monoid(x, c0), y)), monoid(monoid(x, y), c0)).when(!is_constant(x) && !is_constant(y)));
// clang-format on

}  // namespace simplify::rules
