#include <graft/match/search.hpp>

#include "match/parts/parts.hpp"

using namespace graft::dsl;
using namespace graft::placeholders;

constexpr auto first_rules = graft::rules(
    rule<"reassociate">(comm(x + y) - z, must_simplify(x - z) + y), rule<"mul-one">(x * 1, x));

bool parts::first(attempt& at) { return graft::search<first_rules>(at); }
