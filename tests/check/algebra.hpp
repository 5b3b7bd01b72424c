// The rule set that the tests of the checks share.
#pragma once

#include <graft/check/is_constant.hpp>
#include <graft/pattern/rule.hpp>

#include "support/test_ops.hpp"

namespace check_tests {

using namespace graft::dsl;
using namespace graft::placeholders;
namespace ops = graft::ops;

inline constexpr auto algebra =
    graft::rules(rule<"add-zero">(x + 0, x), rule<"gather">((x + c0) + c1, x + fold(c0 + c1)),
                 rule<"constant-last">(c0 + x, x + c0).when(!is_constant(x)),
                 rule<"cancel">(x* c0 / c1, x* fold(c0 / c1)).when(c1 > 0 && c0 % c1 == 0),
                 rule<"absorb">(comm(min(x, comm(max(x, y)))), x), rule<"sub-self">(x - x, 0),
                 rule<"undo">((x + y) - z, y + must_simplify(x - z)));

}  // namespace check_tests
