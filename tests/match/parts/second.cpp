#include <graft/match/search.hpp>

#include "match/parts/parts.hpp"

using namespace graft::dsl;
using namespace graft::placeholders;

constexpr auto second_rules = graft::rules(
    rule<"sub-self">(x - x, 0), rule<"sub-product">(x - y * z, must_simplify(y* z)),
    rule<"sub-any-product">(x - y * z, min(y, z)), rule<"mul-constant">(x* c0, support::f(x, c0)));

bool parts::second(attempt& at) { return graft::search<second_rules>(at); }
