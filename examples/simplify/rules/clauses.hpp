// How a proof shows that one of some limits on linear forms always holds.
//
// `clause(focus, todo, done)` is true if any literal in it is. The focus is split into cases until
// its form has only atoms, and then joins `done`. There, two forms with opposite multiples of an
// atom give one without it, as in Fourier-Motzkin elimination. Each rule only ever concludes
// `true`.
#pragma once

#include "simplify/rules/linear_forms.hpp"

namespace simplify::rules {

inline constexpr auto is_atom =
    graft::query<"is_atom">([](term node) { return rank_of(node) <= rank::nonlinear; });
inline constexpr auto is_newer =
    graft::query<"is_newer">([](term first, term second) { return first.id() > second.id(); });

inline constexpr graft::wildcard<"todo"> todo;
inline constexpr graft::wildcard<"done"> done;
inline constexpr graft::constant_wildcard<"loose"> loose;

constexpr auto focus(auto literal) { return clause(literal, todo, done); }
constexpr auto holds_with(auto literal) { return provable(focus(literal)); }
// The leading term, times `c0`, is `first` where the condition holds and else `second`.
constexpr auto holds_either_way(auto is_false, auto is_true, auto first, auto second) {
  return holds_with(replaced(first, c0) || is_false) && holds_with(replaced(second, c0) || is_true);
}

// The extremum is `winner`, and not `loser`.
constexpr auto beats(auto winner, auto loser) {
  return at_least(sum_of(winner, fold(select(ext == ops::max, 1, -1)), loser,
                         fold(select(ext == ops::max, -1, 1))),
                  1);
}

constexpr auto among_atoms(auto... literals) {
  return affirmed(any_order(any_of(literals..., xs)));
}
constexpr auto holds_among(auto literal) { return provable(clause(literal, false, any_of(xs))); }

constexpr auto is_not_zero(auto number) { return below(number, 0) || below(0, number); }

// Bounds that are linear in each case, for a positive divisor.
constexpr auto least_quotient(auto dividend, auto divisor) {
  return select(divisor <= dividend, 1,
                select(0 - divisor <= dividend, max(min(dividend, 0), -1), dividend));
}
constexpr auto greatest_quotient(auto dividend, auto divisor) {
  return select(dividend < divisor, max(min(dividend, 0), -1), dividend - divisor + 1);
}

// A positive multiple of `part * factor` is no less than that, unless that is negative.
constexpr auto keeps_sign(auto part, auto factor) {
  return at_least(insert(part, factor, 0), 0) && replaced(part, factor);
}

// clang-format off
inline constexpr auto clauses = graft::rules(
    rule<"clause-true">(focus(true), true),
    rule<"clause-next">(clause(false, or_else(x, todo), done), focus(x)),
    rule<"clause-done">(clause(false, false, done), affirmed(done)),
    rule<"clause-or">(focus(x || y), clause(x, or_else(y, todo), done)),
    rule<"clause-and">(focus(x && y), true).when(holds_with(x) && holds_with(y)),

    // The leading term of the focus.
    rule<"take-atom">(clause(as(y, leading(x, _)), or_else(w, todo), any_of(xs)), clause(w, todo, any_of(xs, y))).when(is_atom(x)),
    rule<"take-last-atom">(clause(as(y, leading(x, _)), false, any_of(xs)), affirmed(any_of(xs, y))).when(is_atom(x)),
    rule<"split-needing-both">(focus(leading(ext(x, y), c0)), true).when((ext == ops::min) == (c0 > 0) && holds_with(replaced(x, c0)) && holds_with(replaced(y, c0))),
    rule<"split-needing-one">(focus(leading(ext(x, y), c0)), true).when((ext == ops::min) != (c0 > 0) && holds_with(replaced(x, c0) || replaced(y, c0))),
    rule<"split-select">(focus(leading(select(w, x, y), c0)), true).when(holds_either_way(denied(w), affirmed(w), x, y)),
    rule<"clear-divisor">(focus(at_least(as(w, plus(x / c0, c1, z)), limit)), true).when(c0 > 0).with(loose, loosest(w, limit))
        .when(holds_with(at_least(insert(x % c0, fold(0 - c1), sum_of(x, c1, z, c0)), fold(c0 * (loose - 1) + 1)))),
    rule<"negate-divisor">(focus(leading(x / c0, c1)), true).when(c0 < 0 && holds_with(replaced(x / fold(0 - c0), fold(0 - c1)))),
    rule<"open-remainder">(focus(leading(x / c1 % c2, c0)), true).when(c1 > 0 && c2 > 0 && holds_with(at_least(insert(x / c1, c0, insert(x / fold(c1 * c2), fold(0 - c0 * c2), z)), limit))),
    rule<"split-remainder">(focus(leading(ext(x, y) % c1, c0)), true).when(holds_with(replaced(x % c1, c0) || beats(y, x)) && holds_with(replaced(y % c1, c0) || beats(x, y))),
    rule<"open-rounding">(focus(leading(comm(x / y * y), c0)), true).when(holds_either_way(at_most(y, 0) && at_most(0, y), is_not_zero(y), x - x % y, 0)),
    rule<"split-product">(focus(leading(comm(ext(x, y) * w), c0)), true).when(holds_with(replaced(x * w, c0) || beats(y, x)) && holds_with(replaced(y * w, c0) || beats(x, y))),
    rule<"split-selected-product">(focus(leading(comm(select(u, x, y) * w), c0)), true).when(holds_either_way(denied(u), affirmed(u), x * w, y * w)),
    rule<"split-selected-remainder">(focus(leading(select(w, x, y) % c1, c0)), true).when(holds_either_way(denied(w), affirmed(w), x % c1, y % c1)),
    rule<"bound-remainder">(focus(leading(x % y, c0)), true).when(!is_constant(y) && ((c0 > 0 && holds_with(at_least(z, limit))) || (c0 < 0 && holds_with(replaced(max(max(y, 0 - y), 1) + -1, c0))))),
    rule<"bound-remainder-by-dividend">(focus(leading(x % y, c0)), true).when(!is_constant(y) && c0 < 0 && holds_with(replaced(select(0 <= x, x, max(max(y, 0 - y), 1) + -1), c0))),
    rule<"distribute">(focus(leading(comm(plus_minus(x, y) * w), c0)), true).when(holds_with(at_least(insert(x * w, c0, insert(y * w, fold(plus_minus(0, c0)), z)), limit))),
    rule<"open-product">(focus(leading(comm(x * c1 * w), c0)), true).when(holds_with(replaced(x * w, fold(c0 * c1)))),
    rule<"order-product">(focus(leading(x * y, c0)), true).when(is_newer(x, y) && holds_with(replaced(y * x, c0))),

    // Atoms.
    rule<"resolve">(among_atoms(at_least(as(u, plus(x, c0, y)), c1).when(c0 > 0), at_least(as(v, plus(x, c2, z)), c3)), true).when(c2 < 0)
        .with(loose, loosest(u, c1)).with(c4, loosest(v, c3))
        .when(holds_among(at_least(sum_of(y, fold(0 - c2), z, c0), fold(c0 * (c4 - 1) - c2 * (loose - 1) + 1)))),
    rule<"nest-remainders">(among_atoms(at_least(plus(x % c1, c0, plus(as(y, x % c2), c3, z)), limit)), true).when(c2 > 0 && c1 > 0 && c1 % c2 == 0)
        .when(holds_among(at_least(insert(y, fold(c0 + c3), z), fold(limit - min(c0, 0) * (c1 - c2))))),
    rule<"unshift-remainder">(among_atoms(leading((x + c1) % c2, c0)), true).when(c2 > 0).with(c3, c1 % c2)
        .when(holds_among(at_least(insert(x % c2, c0, z), fold(limit - c0 * c3)) || at_most(fold(c2 - c3), x % c2)) &&
              holds_among(at_least(insert(x % c2, c0, z), fold(limit - c0 * (c3 - c2))) || below(x % c2, fold(c2 - c3)))),
    rule<"bound-square">(among_atoms(leading(x * x, c0)), true).when(c0 > 0 && holds_among(replaced(max(x, 0 - x), c0))),
    rule<"bound-product">(among_atoms(leading(x * y, c0)), true)
        .when(holds_among(at_most(y, 0) || keeps_sign(x, c0)) && holds_among(at_most(0, y) || keeps_sign(0 - x, c0)) && holds_among(is_not_zero(y) || at_least(z, limit))),
    rule<"bound-quotient">(among_atoms(leading(x / y, c0)), true).when(holds_among(is_not_zero(y) || at_least(z, limit)))
        .when((c0 > 0 && holds_among(at_most(y, 0) || replaced(least_quotient(x, y), c0)) && holds_among(at_most(0, y) || replaced(greatest_quotient(x, 0 - y), fold(0 - c0)))) ||
              (c0 < 0 && holds_among(at_most(y, 0) || replaced(greatest_quotient(x, y), c0)) && holds_among(at_most(0, y) || replaced(least_quotient(x, 0 - y), fold(0 - c0))))),
    rule<"use-bound">(among_atoms(leading(x, c0)), true).with(c1, select(c0 > 0, lower_bound(x), upper_bound(x)))
        .when(holds_among(at_least(z, fold(limit - c0 * c1)))));
// clang-format on

}  // namespace simplify::rules
