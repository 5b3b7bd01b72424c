// Rules on vectors, each of which keeps the value wherever its result is well typed.
#pragma once

#include "adapt/halide_support.hpp"

namespace halide_test {

using tags::broadcast;
using tags::lanes;
using tags::ramp;

inline constexpr graft::payload_wildcard<"n"> n;
inline constexpr graft::payload_wildcard<"m"> m;
inline constexpr graft::op_list<"lanewise", graft::ops::add, graft::ops::sub, graft::ops::mul,
                                graft::ops::min, graft::ops::max>
    lanewise;

// clang-format off
inline constexpr auto vector_rules = graft::rules(
    rule<"add-zero">(x + 0, x),
    rule<"mirror">(ramp(x, y) > broadcast(z), broadcast(z) < ramp(x, y)),
    rule<"hoist">(lanewise(broadcast(x), broadcast(y)), broadcast(lanewise(x, y))),
    rule<"spread-comparison">(broadcast(x <= y), broadcast(x) <= broadcast(y)),
    rule<"spread-cast">(broadcast(convert(x)), convert(broadcast(x))),
    rule<"shift-ramp">(ramp(x, y) + c0, ramp(x + c0, y)),
    rule<"shift-ramp-back">(c0 + ramp(x, y), ramp(c0 + x, y)),
    rule<"scale-ramp">(ramp(x, y) * c0, ramp(x * c0, y * c0)),
    rule<"add-ramps">(ramp(x, y)[lanes(n)] + ramp(z, w)[lanes(n)], ramp(x + z, y + w)[lanes(n)]),
    // These two say nothing of how their ramps nest.
    rule<"subtract-ramps">(ramp(x, y) - ramp(z, w), ramp(x - z, y - w)),
    rule<"subtract-copies">(ramp(x, y) - broadcast(z), ramp(x - z, y)),
    rule<"flat-ramp">(ramp(x, 0), broadcast(x)),
    rule<"flatten">(broadcast(broadcast(x)[lanes(n)])[lanes(m)], broadcast(x)[lanes(n * m)]),
    rule<"into-ramp">(ramp(x, y) + broadcast(z), ramp(x + broadcast(z), y)).when(tags::lanes_of(type_of(z)) == 1),
    rule<"select-truth">(select(x, true, false), x),
    rule<"scalar-condition">(select(broadcast(x), y, z), select(x, y, z)),
    rule<"negate-comparison">(!(x < y), y <= x).when(is_integer(type_of(x))));
// clang-format on

inline Expr vectors_simplified(const Expr& input) {
  return graft::rewrite<vector_rules>(input).node;
}

}  // namespace halide_test
