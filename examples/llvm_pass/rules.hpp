// The peephole rules of the pass. They hold at every width, lane by lane on vectors, and where an
// operand is poison. Nothing here includes LLVM.
#pragma once

#include <graft/adapt/llvm_dsl.hpp>
#include <graft/pattern/rule.hpp>

namespace llvm_pass {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace graft::llvm_dsl;
// The C library has a function of this name.
using graft::llvm_ops::trunc;
namespace ops = graft::ops;
using graft::op_list;

// Lists with one name advance in step.
inline constexpr op_list<"compare", ops::lt, ops::le, ops::gt, ops::ge, ult, ule, ugt, uge> ordered;
inline constexpr op_list<"compare", ops::gt, ops::ge, ops::lt, ops::le, ugt, uge, ult, ule>
    mirrored;
inline constexpr op_list<"compare", ordered, ops::eq, ops::ne> compare;
inline constexpr op_list<"compare", ops::min, ops::min, ops::max, ops::max, umin, umin, umax, umax>
    winner;
inline constexpr op_list<"compare", ops::max, ops::max, ops::min, ops::min, umax, umax, umin, umin>
    loser;
inline constexpr op_list<"compare", ops::lt, ops::le, ops::gt, ops::ge> signed_order;
inline constexpr op_list<"compare", ops::eq, ops::le, ops::ge, ule, uge> reflexive;
inline constexpr op_list<"compare", ops::ne, ops::lt, ops::gt, ult, ugt> irreflexive;
inline constexpr op_list<"compare", ops::eq, ops::ne> equality;

inline constexpr op_list<"op", ops::bit_and, ops::bit_or, ops::bit_xor> logic;
inline constexpr op_list<"op", ops::add, ops::mul, logic, ops::sub, ops::div, ops::mod, udiv, urem,
                         ops::shl, ops::shr, lshr>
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

inline constexpr op_list<"op", fp::add, fp::sub, fp::mul, fp::div> real_binary;
inline constexpr op_list<"op", fp::neg, fp::abs> sign_change;
inline constexpr op_list<"op", fp::minnum, fp::maxnum> real_extremum;
inline constexpr op_list<"cast", fp::extend, fp::narrow, fp::to_signed, fp::to_unsigned,
                         fp::from_signed, fp::from_unsigned>
    real_cast;

// The flags of the root, those of its operand, and a predicate.
inline constexpr graft::payload_wildcard<"f"> f;
inline constexpr graft::payload_wildcard<"g"> g;
inline constexpr graft::payload_wildcard<"p"> p;

using graft::llvm_flags;
// Keeps the flags, but `nsw` only where the condition holds.
constexpr auto keep(const auto& old, const auto& signed_too) {
  return flags(
      select(signed_too, old & (llvm_flags::nsw | llvm_flags::nuw), old & llvm_flags::nuw));
}
// Only the least number has no negation.
inline constexpr auto not_least = ssub_fits(c0 & 0, c0);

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
    rule<"gather">(logic(logic(x, c0), c1), logic(x, fold(logic(c0, c1)))),
    rule<"gather-sum">(((x + c0)[flags(g)] + c1)[flags(f)], (x + fold(c0 + c1))[keep(f & g, sadd_fits(c0, c1))]));

// Z3 cannot decide the overflow of wide products, so these two are proved at fewer bits.
inline constexpr auto overflow_rules = graft::rules(
    rule<"gather-product">(((x * c0)[flags(g)] * c1)[flags(f)], (x * fold(c0 * c1))[keep(f & g, smul_fits(c0, c1))]),
    rule<"times-power">((x * c0)[flags(f)], (x << fold(cttz(c0)))[keep(f, not_least)]).when(one_bit));

inline constexpr auto sum_rules = graft::rules(
    rule<"self-difference">(difference(x, x), 0),
    rule<"subtract-constant">((x - c0)[nsw(f)], (x + fold(-c0))[nsw(f && not_least)]),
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
    rule<"divide-power">(udiv(x, c0)[exact(f)], lshr(x, fold(cttz(c0)))[exact(f)]).when(one_bit),
    rule<"modulo-power">(urem(x, c0), x & fold(c0 - 1)).when(one_bit),
    rule<"exact-power">((x / c0)[exact(true)], (x >> fold(cttz(c0)))[exact(true)]).when(c0 > 0 && one_bit));

inline constexpr auto shift_rules = graft::rules(
    rule<"shift-twice">(shift(shift(x, c0), c1), shift(x, fold(c0 + c1))).when(ult(c0 + c1, width)),
    rule<"undo-unsigned-shift">(lshr((x << y)[nuw(true)], y), x),
    rule<"undo-signed-shift">((x << y)[nsw(true)] >> y, x),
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
    rule<"negate-compare">(icmp(x, y)[predicate(p)] ^ true, icmp(x, y)[predicate(inverse(p))]),
    rule<"ordered-sums">(signed_order((x + y)[nsw(true)], (x + z)[nsw(true)]), signed_order(y, z)));

inline constexpr auto select_rules = graft::rules(
    rule<"select-true">(select(true, x, y), x),
    rule<"select-false">(select(false, x, y), y),
    rule<"select-same">(select(x, y, y), y),
    rule<"select-bit">(select(x, 1, 0), zext(x)),
    rule<"select-not">(select(x ^ true, y, z)[flags(f)], select(x, z, y)[flags(f)]),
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

// These ask LLVM's value tracking, which is slow, so they come last.
inline constexpr auto tracking_rules = graft::rules(
    rule<"needless-mask">(x & c0, x).when((c0 | known_zeros(x)) == -1),
    rule<"shift-non-negative">((x >> y)[exact(f)], lshr(x, y)[exact(f)]).when(known_non_negative(x)),
    rule<"extend-non-negative">(sext(x), zext(x)[nneg(true)]).when(known_non_negative(x)));

inline constexpr auto real_rules = graft::rules(
    rule<"fold-real">(real_binary(c0, c1), fold(real_binary(c0, c1))),
    rule<"fold-sign">(sign_change(c0), fold(sign_change(c0))),
    rule<"fold-real-compare">(fp::cmp(c0, c1)[predicate(p)], fold(compared(p, c0, c1))),
    rule<"add-negative-zero">(fp::add(x, -0.0), x),
    rule<"add-any-zero">(fp::add(x, 0.0)[nsz(true)], x),
    rule<"subtract-zero">(fp::sub(x, 0.0), x),
    rule<"real-self-difference">(fp::sub(x, x)[nnan(true)], 0.0),
    rule<"subtract-negative">(fp::sub(x, fp::neg(y))[flags(f)], fp::add(x, y)[flags(f)]),
    rule<"real-times-one">(fp::mul(x, 1.0), x),
    rule<"real-times-minus-one">(fp::mul(x, -1.0)[flags(f)], fp::neg(x)[flags(f)]),
    rule<"negate-twice">(fp::neg(fp::neg(x)), x),
    rule<"ignore-sign">(as(z, fp::abs(sign_change(x))), like(z, x)),
    rule<"real-idempotent">(real_extremum(x, x), x),
    rule<"negate-real-compare">(fp::cmp(x, y)[predicate(p)][flags(f)] ^ true, fp::cmp(x, y)[predicate(inverse(p))][flags(f)]),
    rule<"compare-negatives">(fp::cmp(fp::neg(x), fp::neg(y))[predicate(p)][flags(f)], fp::cmp(x, y)[predicate(swapped(p))][flags(f)]));

inline constexpr auto real_cast_rules = graft::rules(
    rule<"fold-real-cast">(real_cast(c0), fold(real_cast(c0))),
    rule<"undo-real-extend">(fp::narrow(fp::extend(x)), x).when(type_of(x) == root_type()));
// clang-format on

inline constexpr auto peepholes = graft::rules(
    constant_rules, sum_rules, overflow_rules, product_rules, shift_rules, bit_rules,
    comparison_rules, select_rules, cast_rules, tracking_rules, real_rules, real_cast_rules);

}  // namespace llvm_pass
