// Collects like terms, and tidies comparisons and connectives. A term becomes a flat sum of
// products, each with its one coefficient first.
#pragma once

#include <graft/pattern/rule.hpp>

#include "z3/tags.hpp"

namespace smt {

using namespace graft::dsl;
using namespace graft::placeholders;

inline constexpr graft::op_list<"list", sum, product, all_of, any_of> list;
inline constexpr graft::op_list<"connective", all_of, any_of> connective;

inline constexpr graft::rest_wildcard<"zs"> zs;

// clang-format off
inline constexpr auto rules = graft::rules(
    rule<"single">(list(x), x),
    rule<"flatten">(list(xs, list(ys), zs), list(xs, ys, zs)),

    rule<"subtract">(x - y, sum(x, product(-1, y))),
    rule<"negate">(-x, product(-1, x)),
    // Z3 leaves a quotient by zero open.
    rule<"divide">(x / c0, product(fold(1 / c0), x)).when(c0 != 0),
    rule<"to-real">(to_real(c0), with_type(root_type(), fold(c0))),

    rule<"times-zero">(product(xs, 0, ys), 0),
    rule<"times-one">(product(xs, 1, ys), product(xs, ys)),
    rule<"multiply">(any_order(product(c0, c1, xs)), product(fold(c0 * c1), xs)),
    rule<"coefficient-first">(product(x, xs, c0, ys), product(c0, x, xs, ys)),
    rule<"distribute">(product(c0, sum(xs)), sum(xs.map(y, product(c0, y)))),

    rule<"plus-zero">(sum(xs, 0, ys), sum(xs, ys)),
    rule<"add">(any_order(sum(c0, c1, xs)), sum(xs, fold(c0 + c1))),
    rule<"collect">(any_order(sum(product(c0, ys), product(c1, ys), xs)), sum(product(fold(c0 + c1), ys), xs)),
    rule<"collect-one">(any_order(sum(product(c0, x), x, xs)), sum(product(fold(c0 + 1), x), xs)),
    rule<"double">(any_order(sum(x, x, xs)), sum(product(2, x), xs)),

    rule<"greater">(x > y, y < x),
    rule<"at-least">(x >= y, y <= x),
    rule<"less">(x < y, !(y <= x)),
    rule<"compare">(c0 <= c1, fold(c0 <= c1)),
    rule<"equate">(c0 == c1, fold(c0 == c1)),
    rule<"reflexive">(either(x <= x, x == x), true),
    rule<"move-constant">(any_order(sum(c0, xs)) <= c1, sum(xs) <= fold(c1 - c0)),
    rule<"scale">(product(c0, x) <= c1, x <= fold(c1 / c0)).when(c0 > 0),

    rule<"not-constant">(!c0, fold(c0 == 0)),
    rule<"not-not">(!!x, x),
    rule<"and-constant">(all_of(xs, c0, ys), choose(arm(c0 == 0, false), all_of(xs, ys))),
    rule<"or-constant">(any_of(xs, c0, ys), choose(arm(c0 == 1, true), any_of(xs, ys))),
    rule<"empty-and">(all_of(), true),
    rule<"empty-or">(any_of(), false),
    rule<"repeat">(connective(xs, x, ys, x, zs), connective(xs, x, ys, zs)),
    rule<"contradiction">(any_order(all_of(x, !x, xs)), false),
    rule<"known-branch">(select(c0, x, y), choose(arm(c0 == 1, x), y)));
// clang-format on

}  // namespace smt
