// The peephole rules of the pass. They hold at every width, lane by lane on vectors, and where an
// operand is poison. Nothing here includes LLVM.
#pragma once

#include <graft/adapt/llvm_ops.hpp>
#include <graft/pattern/rule.hpp>

namespace llvm_pass {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace graft::llvm_ops;
// The C library has a function of this name.
using graft::llvm_ops::trunc;
namespace ops = graft::ops;
using graft::op_list;

// Lists with one name advance in step.
inline constexpr op_list<"compare", ops::lt, ops::le, ops::gt, ops::ge, ult, ule, ugt, uge> ordered;
inline constexpr op_list<"compare", ops::gt, ops::ge, ops::lt, ops::le, ugt, uge, ult, ule>
    mirrored;
inline constexpr op_list<"compare", ordered, ops::eq, ops::ne> compare;
inline constexpr op_list<"compare", ops::ge, ops::gt, ops::le, ops::lt, uge, ugt, ule, ult, ops::ne,
                         ops::eq>
    negated;
inline constexpr op_list<"compare", ops::min, ops::min, ops::max, ops::max, umin, umin, umax, umax>
    winner;
inline constexpr op_list<"compare", ops::max, ops::max, ops::min, ops::min, umax, umax, umin, umin>
    loser;
inline constexpr op_list<"compare", ops::lt, ops::le, ops::gt, ops::ge> signed_order;
inline constexpr op_list<"compare", ops::eq, ops::le, ops::ge, ule, uge> reflexive;
inline constexpr op_list<"compare", ops::ne, ops::lt, ops::gt, ult, ugt> irreflexive;
inline constexpr op_list<"compare", ops::eq, ops::ne> equality;

inline constexpr op_list<"op", ops::add, ops::mul, ops::bit_and, ops::bit_or, ops::bit_xor>
    associative;
inline constexpr op_list<"op", associative, ops::sub, ops::div, ops::mod, udiv, urem, ops::shl,
                         ops::shr, lshr>
    binary;
inline constexpr op_list<"op", ops::add, ops::sub, ops::bit_or, ops::bit_xor, ops::shl, ops::shr,
                         lshr>
    ignores_zero;
inline constexpr op_list<"op", ops::mul, ops::div, udiv> ignores_one;
inline constexpr op_list<"op", ops::mul, ops::bit_and> product;
inline constexpr op_list<"op", ops::sub, ops::bit_xor> difference;
inline constexpr op_list<"op", ops::add, ops::bit_or, ops::bit_xor> merge;
inline constexpr op_list<"op", ops::mod, urem> modulo;
inline constexpr op_list<"op", ops::shl, ops::shr, lshr> shift;
inline constexpr op_list<"op", ops::shr, lshr> shift_right;
inline constexpr op_list<"op", ops::bit_and, ops::bit_or> bitwise;
inline constexpr op_list<"op", ops::bit_or, ops::bit_and> bitwise_dual;
inline constexpr op_list<"op", bitwise, ops::min, ops::max, umin, umax> lattice;
inline constexpr op_list<"op", bitwise_dual, ops::max, ops::min, umax, umin> lattice_dual;

inline constexpr op_list<"cast", zext, sext> extend;
inline constexpr op_list<"cast", zext, sext, trunc> resize;

inline constexpr auto one_bit = (c0 & (c0 - 1)) == 0 && c0 != 0;
inline constexpr auto width = bits_of(root_type());

// clang-format off
inline constexpr auto constant_rules = graft::rules(
    rule<"fold-binary">(binary(c0, c1), fold(binary(c0, c1))),
    rule<"fold-compare">(compare(c0, c1), fold(compare(c0, c1))),
    rule<"fold-cast">(resize(c0), fold(resize(c0))),
    rule<"constant-second">(ordered(c0, x), mirrored(x, c0)),
    rule<"neutral-zero">(ignores_zero(x, 0), x),
    rule<"neutral-one">(ignores_one(x, 1), x),
    rule<"times-zero">(product(x, 0), 0),
    rule<"modulo-one">(modulo(x, 1), 0),
    rule<"and-ones">(x & -1, x),
    rule<"or-ones">(x | -1, -1),
    rule<"gather">(associative(associative(x, c0), c1), associative(x, fold(associative(c0, c1)))));

inline constexpr auto sum_rules = graft::rules(
    rule<"self-difference">(difference(x, x), 0),
    rule<"subtract-constant">(x - c0, x + fold(-c0)),
    rule<"undo-add">(comm(x + y) - y, x),
    rule<"undo-subtract">(comm((x - y) + y), x),
    rule<"subtract-difference">(x - (x - y), y),
    rule<"subtract-sum">(x - comm(x + y), 0 - y),
    rule<"add-negation">(comm(x + (0 - y)), x - y),
    rule<"subtract-negation">(x - (0 - y), x + y),
    rule<"complement-plus">((x ^ -1) + c0, fold(c0 - 1) - x),
    rule<"common-term">(comm(x + y) - comm(x + z), y - z));

inline constexpr auto product_rules = graft::rules(
    rule<"one-more-time">(comm(x * c0 + x), x * fold(c0 + 1)),
    rule<"times-minus-one">(x * -1, 0 - x),
    rule<"times-power">(x * c0, x << fold(cttz(c0))).when(one_bit),
    rule<"divide-power">(udiv(x, c0), lshr(x, fold(cttz(c0)))).when(one_bit),
    rule<"modulo-power">(urem(x, c0), x & fold(c0 - 1)).when(one_bit),
    rule<"exact-power">(where(x / c0, has_exact), x >> fold(cttz(c0))).when(c0 > 0 && one_bit));

inline constexpr auto shift_rules = graft::rules(
    rule<"shift-twice">(shift(shift(x, c0), c1), shift(x, fold(c0 + c1))).when(ult(c0 + c1, width)),
    rule<"undo-unsigned-shift">(lshr(where(x << y, has_nuw), y), x),
    rule<"undo-signed-shift">(where(x << y, has_nsw) >> y, x),
    rule<"clear-high">(lshr(x << c0, c0), x & fold(lshr(-1, c0))),
    rule<"clear-low">(shift_right(x, c0) << c0, x & fold(-1 << c0)),
    rule<"rotate">(comm((x << c0) | lshr(x, c1)), fshl(x, x, c0)).when(c0 + c1 == width));

inline constexpr auto bit_rules = graft::rules(
    rule<"idempotent">(lattice(x, x), x),
    rule<"absorb">(comm(lattice(x, comm(lattice_dual(x, y)))), x),
    rule<"undo-xor">(comm(comm(x ^ y) ^ y), x),
    rule<"and-complement">(comm(x & (x ^ -1)), 0),
    rule<"merge-complement">(comm(merge(x, x ^ -1)), -1),
    rule<"de-morgan">(bitwise(single_use(x ^ -1), single_use(y ^ -1)), bitwise_dual(x, y) ^ -1),
    rule<"any-but-both">(difference(x | y, comm(x & y)), x ^ y),
    rule<"both-plus-any">(comm((x & y) + comm(x | y)), x + y),
    rule<"both-or-one">(comm((x & y) | comm(x ^ y)), x | y),
    rule<"join-masks">((x & c0) | (x & c1), x & fold(c0 | c1)),
    rule<"masked-away">((x | c0) & c1, x & c1).when((c0 & c1) == 0));

inline constexpr auto comparison_rules = graft::rules(
    rule<"reflexive">(reflexive(x, x), true),
    rule<"irreflexive">(irreflexive(x, x), false),
    rule<"below-zero">(ult(x, 0), false),
    rule<"above-zero">(ugt(x, 0), x != 0),
    rule<"is-true">(x != false, x),
    rule<"no-difference">(equality(difference(x, y), 0), equality(x, y)),
    rule<"move-offset">(equality(x + c0, c1), equality(x, fold(c1 - c0))),
    rule<"no-bits">(equality(ctpop(x), 0), equality(x, 0)),
    rule<"negate-compare">(compare(x, y) ^ true, negated(x, y)),
    rule<"ordered-sums">(signed_order(where(x + y, has_nsw), where(x + z, has_nsw)), signed_order(y, z)));

inline constexpr auto select_rules = graft::rules(
    rule<"select-true">(select(true, x, y), x),
    rule<"select-false">(select(false, x, y), y),
    rule<"select-same">(select(x, y, y), y),
    rule<"select-bit">(select(x, 1, 0), zext(x)),
    rule<"select-not">(select(x ^ true, y, z), select(x, z, y)),
    rule<"select-equal">(select(comm(x == y), x, y), y),
    rule<"select-winner">(select(ordered(x, y), x, y), winner(x, y)),
    rule<"select-loser">(select(ordered(x, y), y, x), loser(x, y)),
    rule<"select-magnitude">(select(x < 0, 0 - x, x), abs(x)),
    rule<"magnitude-of-negation">(abs(0 - x), abs(x)));

inline constexpr auto cast_rules = graft::rules(
    rule<"undo-extend">(trunc(extend(x)), x).when(type_of(x) == root_type()),
    rule<"resize-twice">(resize(resize(x)), resize(x)),
    rule<"extend-unsigned">(sext(zext(x)), zext(x)),
    rule<"extended-zero">(equality(extend(x), 0), equality(x, 0)));
// clang-format on

inline constexpr auto peepholes =
    graft::rules(constant_rules, sum_rules, product_rules, shift_rules, bit_rules, comparison_rules,
                 select_rules, cast_rules);

}  // namespace llvm_pass
