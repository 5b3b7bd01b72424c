// The rules. Operands are normal before their parent is tried, and the store puts a product's
// number first, so `product(c0, xs)` is a coefficient and its factors.
#pragma once

#include <graft/pattern/rule.hpp>

#include "algebra/terms.hpp"

namespace algebra::rules {

using namespace graft::dsl;
using namespace graft::placeholders;

inline constexpr auto raised =
    graft::query<"raised">([](rational base, rational exponent) { return raise(base, exponent); });

// Once a number has failed there will be no result, so the rules that make terms grow stand down.
inline constexpr auto is_exact = [](const auto& m) { return !m.traits().terms->failure(); };

inline constexpr graft::rest_wildcard<"zs"> zs;

// clang-format off
inline constexpr auto sums = graft::rules(
    rule<"empty-sum">(sum(), 0),
    rule<"one-summand">(sum(x), x),
    rule<"flatten-sum">(sum(xs, sum(ys), zs), sum(xs, ys, zs)),
    rule<"add-zero">(sum(xs, 0, ys), sum(xs, ys)),
    rule<"add-numbers">(any_order(sum(c0, c1, xs)), sum(fold(c0 + c1), xs)),
    // A coefficient of 1 is not written, nor is a product of one factor.
    rule<"collect">(any_order(sum(product(c0, xs), product(c1, xs), ys)), sum(product(fold(c0 + c1), xs), ys)),
    rule<"collect-product">(any_order(sum(product(c0, xs), product(xs), ys)), sum(product(fold(c0 + 1), xs), ys)),
    rule<"collect-factor">(any_order(sum(product(c0, x), x, ys)), sum(product(fold(c0 + 1), x), ys)),
    rule<"double">(any_order(sum(x, x, ys)), sum(product(2, x), ys)),
    rule<"pythagoras">(any_order(sum(power(sine(x), 2), power(cosine(x), 2), ys)), sum(1, ys)),
    rule<"pythagoras-scaled">(any_order(sum(any_order(product(power(sine(x), 2), xs)),
                                            any_order(product(power(cosine(x), 2), xs)), ys)),
                              sum(product(xs), ys)));

inline constexpr auto products = graft::rules(
    rule<"empty-product">(product(), 1),
    rule<"one-factor">(product(x), x),
    rule<"flatten-product">(product(xs, product(ys), zs), product(xs, ys, zs)),
    rule<"times-zero">(product(xs, 0, ys), 0),
    rule<"times-one">(product(xs, 1, ys), product(xs, ys)),
    rule<"multiply-numbers">(any_order(product(c0, c1, xs)), product(fold(c0 * c1), xs)),
    rule<"add-exponents">(any_order(product(power(x, c0), power(x, c1), xs)), product(power(x, fold(c0 + c1)), xs)),
    rule<"raise-exponent">(any_order(product(power(x, c0), x, xs)), product(power(x, fold(c0 + 1)), xs)),
    // Two sums at a time, so that terms are collected in between: 30 binomials do not make 2^30.
    rule<"multiply-sums">(any_order(product(sum(xs), as(y, sum(ys)), zs)), product(sum(xs.map(x, product(x, y))), zs)).when(is_exact),
    rule<"distribute">(any_order(product(sum(xs), ys)), sum(xs.map(x, product(x, ys)))).when(is_exact),
    // After "distribute", or it would undo "expand-power".
    rule<"square">(any_order(product(x, x, xs)), product(power(x, 2), xs)));

inline constexpr auto powers = graft::rules(
    rule<"power-zero">(power(_, 0), 1),
    rule<"power-one">(power(x, 1), x),
    rule<"power-of-number">(power(c0, c1), fold(raised(c0, c1))),
    rule<"power-of-power">(power(power(x, c0), c1), power(x, fold(c0 * c1))),
    rule<"power-of-product">(power(product(xs), c0), product(xs.map(x, power(x, c0)))),
    // A low power first, so that an overflow is met before a vast exponent has been counted down.
    rule<"split-power">(power(as(x, sum(xs)), c0), product(power(x, 128), power(x, fold(c0 - 128)))).when(c0 > 128).when(is_exact),
    rule<"expand-power">(power(as(x, sum(xs)), c0), product(x, power(x, fold(c0 - 1)))).when(c0 > 1).when(is_exact));

inline constexpr auto functions = graft::rules(
    rule<"sin-zero">(sine(0), 0),
    rule<"cos-zero">(cosine(0), 1),
    rule<"exp-zero">(exponential(0), 1),
    rule<"log-one">(logarithm(1), 0));

inline constexpr auto derivatives = graft::rules(
    rule<"diff-self">(diff(v, v), 1),
    rule<"diff-constant">(diff(either(c0, graft::ops::variable()), _), 0),
    rule<"diff-sum">(diff(sum(xs), v), sum(xs.map(x, diff(x, v)))),
    rule<"diff-product">(diff(product(x, xs), v), sum(product(diff(x, v), xs), product(x, diff(product(xs), v)))),
    rule<"diff-power">(diff(power(x, c0), v), product(c0, power(x, fold(c0 - 1)), diff(x, v))),
    rule<"diff-sin">(diff(sine(x), v), product(cosine(x), diff(x, v))),
    rule<"diff-cos">(diff(cosine(x), v), product(-1, sine(x), diff(x, v))),
    rule<"diff-exp">(diff(as(y, exponential(x)), v), product(y, diff(x, v))),
    rule<"diff-log">(diff(logarithm(x), v), product(power(x, -1), diff(x, v))));
// clang-format on

inline constexpr auto all = sums + products + powers + functions + derivatives;

}  // namespace algebra::rules
