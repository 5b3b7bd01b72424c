// The rules. None has a guard about columns: graft declines a rule that would change what a name
// means, as the traits describe it.
#pragma once

#include <graft/pattern/rule.hpp>

#include "query/tags.hpp"

namespace query::rules {

using namespace graft::dsl;
using namespace graft::placeholders;  // x and y are plans here
using tags::all, tags::filter, tags::join, tags::project, tags::unite;

inline constexpr graft::wildcard<"p"> p;  // conditions
inline constexpr graft::wildcard<"q"> q;
inline constexpr graft::wildcard<"node"> node;

// clang-format off
inline constexpr auto push_down = graft::rules(
    rule<"split">(filter(x, all(p, q, xs)), filter(filter(x, p), all(q, xs))),
    rule<"all-of-one">(all(p), p),
    rule<"into-union">(filter(unite(xs), p), unite(xs.map(x, filter(x, p)))),
    rule<"union-of-one">(unite(x), x),
    rule<"below-project">(filter(as(node, project(x, xs)), p), like(node, filter(x, p), xs)),
    rule<"join-left">(filter(as(node, join(x, y, q)), p), like(node, filter(x, p), y, q)),
    rule<"join-right">(filter(as(node, join(x, y, q)), p), like(node, x, filter(y, p), q)),
    rule<"into-join">(filter(as(node, join(x, y, q)), p), like(node, x, y, all(q, p))));

inline constexpr graft::rest_wildcard<"zs"> zs;

// "merge" undoes "split", so the two sets run one after the other.
inline constexpr auto tidy = graft::rules(
    rule<"compare">(c0 < c1, fold(c0 < c1)),
    rule<"all-of-one">(all(p), p),
    rule<"all-true">(all(xs, 1, ys), all(xs, ys)),
    rule<"all-false">(all(xs, 0, ys), 0),
    rule<"all-in-all">(all(xs, all(ys), zs), all(xs, ys, zs)),
    rule<"all-repeats">(all(xs, p, ys, p, zs), all(xs, p, ys, zs)),
    rule<"union-in-union">(unite(xs, unite(ys), zs), unite(xs, ys, zs)),
    rule<"keep-all">(filter(x, either(1, all())), x),
    rule<"merge">(filter(filter(x, p), q), filter(x, all(p, q))));
// clang-format on

}  // namespace query::rules
