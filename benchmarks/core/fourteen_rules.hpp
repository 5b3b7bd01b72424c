// The rules that `rewrite` runs against hand-written simplifiers.
#pragma once

#include <graft/pattern/rule.hpp>

namespace fourteen_rules {

using namespace graft::dsl;
using namespace graft::placeholders;

// clang-format off
inline constexpr auto algebra = graft::rules(
    rule<"add-constants">(c0 + c1, fold(c0 + c1)),
    rule<"add-zero">(x + 0, x),
    rule<"add-gather">((x + c0) + c1, x + fold(c0 + c1)),
    rule<"add-lift">((x + c0) + y, (x + y) + c0),
    rule<"add-cancel">((x - y) + y, x),
    rule<"sub-constant">(x - c0, x + fold(-c0)),
    rule<"sub-self">(x - x, 0),
    rule<"sub-difference">(x - (y - z), (x + z) - y),
    rule<"mul-one">(x * 1, x),
    rule<"mul-gather">((x * c0) * c1, x * fold(c0 * c1)),
    rule<"mul-distribute">((x + c0) * c1, x * c1 + fold(c0 * c1)),
    rule<"min-self">(min(x, x), x),
    rule<"min-offsets">(min(x + c0, y + c1), min(x, y + fold(c1 - c0)) + c0).when(c0 < c1),
    rule<"max-self">(max(x, x), x));
// clang-format on

}  // namespace fourteen_rules
