// Rules that bring like operands together from anywhere in a nest. What they leave is not tidy, so
// the basic rules run after them.
#pragma once

#include "simplify/rules/vocabulary.hpp"

namespace simplify::rules {

using working::both;
using working::one_of;
using working::summed;
using working::times;

inline constexpr graft::op_list<"nest", ext, junction> nested;
inline constexpr graft::op_list<"nest", working::lesser, working::larger, both, one_of> marked;

// clang-format off
// Only a nest that seems to have like operands is marked, and so searched. A sum becomes a nest of
// `summed`, in which each term has its factor.
inline constexpr auto spreading = graft::rules(
    rule<"spread-sum">(as(z, plus_minus(x, y)), summed(times(x, 1), times(y, fold(plus_minus(0, 1))))).when(has_like_terms(z)),
    rule<"spread-comparison">(as(z, relation(x, y)), relation(summed(times(x, 1), times(y, -1)), 0)).when(is_integer(type_of(x)) && !is_constant(y) && has_like_terms(z)),
    rule<"spread-factor">(times(plus_minus(x, y), c0), summed(times(x, c0), times(y, fold(plus_minus(0, c0))))),
    rule<"spread-multiple">(times(x * c0, c1), times(x, fold(c0 * c1))),
    rule<"mark">(as(z, nested(x, y)), marked(x, y)).when(has_like_terms(z)),
    rule<"mark-left">(marked(nested(x, y), z), marked(marked(x, y), z)),
    rule<"mark-right">(marked(x, nested(y, z)), marked(x, marked(y, z))));

inline constexpr graft::associative<summed, 0> terms;
inline constexpr graft::associative<working::lesser> least;
inline constexpr graft::associative<working::larger> greatest;
inline constexpr graft::associative<both> every;
inline constexpr graft::associative<one_of> some;

inline constexpr graft::op_list<"second order", ops::lt, ops::le> also_less;

// Two comparisons of one term.
constexpr auto related(auto chain) {
  return either(any_order(chain(as(u, less(x, _)), as(v, also_less(x, _)), xs)),
                any_order(chain(as(u, less(_, x)), as(v, also_less(_, x)), xs)),
                any_order(chain(as(u, less(x, y)), as(v, also_less(y, x)), xs)));
}

inline constexpr auto gathering = graft::rules(
    rule<"collect">(any_order(terms(times(x, c0), times(x, c1), xs)), choose(terms(xs).when(c0 + c1 == 0), terms(times(x, fold(c0 + c1)), xs))),
    rule<"rejoin">(any_order(terms(times(x % c0, c1), times(x / c0, c2), xs)), terms(times(x, c1), xs)).when(c0 > 0 && c2 == c0 * c1),
    rule<"rejoin-digits">(any_order(terms(times(x % c0, c1), times(x / c0 % c2, c3), xs)), terms(times(x % fold(c0 * c2), c1), xs)).when(c0 > 0 && c2 > 0 && c3 == c0 * c1),
    rule<"rejoin-quotient">(any_order(terms(times(x / c0 % c1, c2), times(x / c3, c4), xs)), terms(times(x / c0, c2), xs)).when(c0 > 0 && c1 > 0 && c3 == c0 * c1 && c4 == c1 * c2),
    rule<"rejoin-middle">(any_order(terms(times(x % c0, c1), times(x % c2 / c0, c3), xs)), terms(times(x % c2, c1), xs)).when(c0 > 0 && c2 > 0 && c2 % c0 == 0 && c3 == c0 * c1),
    rule<"rejoin-by-term">(any_order(terms(times(x % y, c0), times(comm(x / y * y), c0), xs)), terms(times(x, c0), xs)).when(lower_bound(y) > 0),
    rule<"split-off-remainder">(any_order(terms(times(x, c0), times(x / c1, c2), xs)), terms(times(x % c1, c0), xs)).when(c1 > 0 && c2 == 0 - c0 * c1),

    rule<"least-offset">(any_order(least(x + c0, x + c1, xs)), least(x + fold(min(c0, c1)), xs)),
    rule<"least-own-offset">(any_order(least(x, x + c0, xs)), least(x + fold(min(c0, 0)), xs)),
    rule<"least-repeats">(any_order(least(x, x, xs)), least(x, xs)),
    rule<"greatest-offset">(any_order(greatest(x + c0, x + c1, xs)), greatest(x + fold(max(c0, c1)), xs)),
    rule<"greatest-own-offset">(any_order(greatest(x, x + c0, xs)), greatest(x + fold(max(c0, 0)), xs)),
    rule<"greatest-repeats">(any_order(greatest(x, x, xs)), greatest(x, xs)),

    // A pair leaves the marked nest, and stays together until the other rules have merged it.
    rule<"and-pair-limits">(related(every), every(u && v, xs)),
    rule<"and-pair-equality">(any_order(every(as(u, either(x < _, x <= _, _ < x, _ <= x, x == _)), as(v, equality(x, _)), xs)), every(u && v, xs)),
    rule<"or-pair-limits">(related(some), some(u || v, xs)),
    rule<"or-pair-equality">(any_order(some(as(u, either(x < _, x <= _, _ < x, _ <= x, x == _)), as(v, equality(x, _)), xs)), some(u || v, xs)));

inline constexpr auto unmarking = graft::rules(
    rule<"unmark-sum">(summed(x, y), x + y),
    rule<"unmark-factor">(times(x, c0), x * c0),
    rule<"unmark">(marked(x, y), nested(x, y)));
// clang-format on

}  // namespace simplify::rules
