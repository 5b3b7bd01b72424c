// The rules of graft-mlir-opt. They hold at every width, lane by lane on vectors, and where an
// operand is poison. What arith's folders do is left out, since MLIR's driver runs those first.
// Nothing here includes MLIR.
#pragma once

#include <graft/adapt/mlir_ops.hpp>
#include <graft/pattern/rule.hpp>

namespace mlir_example {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace graft::mlir_ops;
namespace ops = graft::ops;
using graft::op_list;

// Lists with one name advance in step.
inline constexpr op_list<"op", ops::add, ops::mul, ops::bit_and, ops::bit_or, ops::bit_xor>
    associative;
inline constexpr op_list<"op", ops::bit_and, ops::bit_or> bitwise;
inline constexpr op_list<"op", ops::bit_or, ops::bit_and> bitwise_dual;
inline constexpr op_list<"op", ops::min, ops::max> extremum;
inline constexpr op_list<"op", ops::max, ops::min> opposite;
inline constexpr op_list<"op", ops::shl, shrui> shift;
inline constexpr op_list<"op", extsi, extui> extend;
inline constexpr op_list<"compare", ops::eq, ops::ne> equality;
inline constexpr op_list<"compare", ops::lt, ops::le> less;
inline constexpr op_list<"compare", ops::ge, ops::gt> not_less;

inline constexpr auto one_bit = (c0 & (c0 - 1)) == 0 && c0 != 0;

// Arith's folders put the constant operand of a commutative operation second.
// clang-format off
inline constexpr auto sum_rules = graft::rules(
    rule<"gather">(associative(associative(x, c0), c1), associative(x, fold(associative(c0, c1)))),
    rule<"subtract-constant">(x - c0, x + fold(-c0)),
    rule<"offset-difference">((c0 - x) + c1, fold(c0 + c1) - x),
    rule<"subtract-difference">(x - (x - y), y),
    rule<"subtract-sum">(x - comm(x + y), 0 - y),
    rule<"add-negation">(comm(x + (0 - y)), x - y),
    rule<"subtract-negation">(x - (0 - y), x + y),
    rule<"complement-plus">((x ^ -1) + c0, fold(c0 - 1) - x),
    rule<"common-term">(comm(x + y) - comm(x + z), y - z));

inline constexpr auto product_rules = graft::rules(
    rule<"one-more-time">(comm(x * c0 + x), x * fold(c0 + 1)),
    rule<"join-factors">(x * c0 + x * c1, x * fold(c0 + c1)),
    rule<"times-minus-one">(x * -1, 0 - x),
    rule<"product-of-negations">((0 - x) * (0 - y), x * y),
    rule<"modulo-power">(remui(x, c0), x & fold(c0 - 1)).when(one_bit));

inline constexpr auto bit_rules = graft::rules(
    rule<"shift-twice">(shift(shift(x, c0), c1), shift(x, fold(c0 + c1))).when(ult(c0 + c1, bits_of(root_type()))),
    rule<"undo-shift">(shrui(where(x << y, has_nuw), y), x),
    rule<"clear-high">(shrui(x << c0, c0), x & fold(shrui(-1, c0))),
    rule<"absorb">(comm(bitwise(x, comm(bitwise_dual(x, y)))), x),
    rule<"de-morgan">(bitwise(no_other_use(x ^ -1), no_other_use(y ^ -1)), bitwise_dual(x, y) ^ -1),
    rule<"any-but-both">((x | y) - comm(x & y), x ^ y),
    rule<"join-masks">((x & c0) | (x & c1), x & fold(c0 | c1)));

inline constexpr auto order_rules = graft::rules(
    rule<"clamp-twice">(extremum(extremum(x, c0), c1), extremum(x, fold(extremum(c0, c1)))),
    rule<"absorb-extremum">(comm(extremum(x, comm(opposite(x, y)))), x),
    rule<"no-difference">(equality(x - y, 0), equality(x, y)),
    rule<"move-offset">(equality(x + c0, c1), equality(x, fold(c1 - c0))),
    rule<"negate-compare">(less(x, y) ^ true, not_less(x, y)),
    rule<"ordered-sums">(less(where(x + y, has_nsw), where(x + z, has_nsw)), less(y, z)));

inline constexpr auto select_rules = graft::rules(
    rule<"select-not">(select(x ^ true, y, z), select(x, z, y)),
    rule<"select-twice">(select(x, select(x, y, _), z), select(x, y, z)),
    rule<"select-lesser">(select(less(x, y), x, y), min(x, y)),
    rule<"select-greater">(select(less(x, y), y, x), max(x, y)),
    rule<"extend-unsigned">(extsi(extui(x)), extui(x)),
    rule<"extended-zero">(equality(extend(x), 0), equality(x, 0)));

/// The tests prove each of these.
inline constexpr auto peepholes =
    graft::rules(sum_rules, product_rules, bit_rules, order_rules, select_rules);

// main.cpp ties these to scf.if, memref.load and memref.store.
inline constexpr graft::op<"if", 3> if_else;
inline constexpr graft::op<"load", graft::variadic> load;
inline constexpr graft::op<"store", graft::variadic> store;

/// Rules with no result, several results and regions. Proofs have no meaning for those, so the
/// tests only evaluate them.
inline constexpr auto structural = graft::rules(
    rule<"carry-of-complement">(comm(addui_extended(x, x ^ -1)), results(-1, false)),
    rule<"low-product">(result<0>(no_other_use(mului_extended(x, y))), x * y),
    rule<"if-true">(if_else(true, x, _), inlined(x)),
    rule<"if-false">(if_else(false, _, y), inlined(y)),
    rule<"if-not">(if_else(x ^ true, y, z), if_else(x, z, y)),
    rule<"if-select">(if_else(x, yields(y), yields(z)), select(x, y, z)),
    rule<"store-back">(store(as(z, load(x, y)), x, y), results()).when(
        [](const auto& m) { return m.traits().is_just_before(m[z], m.origin()); }));
// clang-format on

inline constexpr auto all_rules = peepholes + structural;

}  // namespace mlir_example
