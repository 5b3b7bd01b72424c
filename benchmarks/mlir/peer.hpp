// The peepholes of examples/mlir/rules.hpp by hand: an `OpRewritePattern` for each rule and root
// class, in the same order. Constants are read from `arith.constant`, which is quicker than the
// usual `m_ConstantInt`, since that calls the operation's folder.
#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/IR/PatternMatch.h>
#include <mlir/IR/TypeUtilities.h>

namespace peer {

using namespace mlir::arith;
using llvm::APInt;
using mlir::PatternRewriter;
using mlir::Value;

inline std::optional<APInt> constant(Value value) {
  auto op = value.getDefiningOp<ConstantOp>();
  if (!op) return std::nullopt;
  const mlir::Attribute attribute = op.getValue();
  if (const auto integer = llvm::dyn_cast<mlir::IntegerAttr>(attribute)) return integer.getValue();
  const auto splat = llvm::dyn_cast<mlir::SplatElementsAttr>(attribute);
  if (!splat || !splat.getElementType().isIntOrIndex()) return std::nullopt;
  return splat.getSplatValue<APInt>();
}

inline bool is_zero(Value value) {
  const auto number = constant(value);
  return number && number->isZero();
}
inline bool is_ones(Value value) {
  const auto number = constant(value);
  return number && number->isAllOnes();
}

inline Value make_constant(PatternRewriter& rewriter, mlir::Location where, mlir::Type type,
                           const APInt& number) {
  if (const auto shaped = llvm::dyn_cast<mlir::ShapedType>(type))
    return rewriter.create<ConstantOp>(where, mlir::DenseElementsAttr::get(shaped, number));
  return rewriter.create<ConstantOp>(where, rewriter.getIntegerAttr(type, number));
}
inline Value make_constant(PatternRewriter& rewriter, mlir::Operation* root, const APInt& number) {
  return make_constant(rewriter, root->getLoc(), root->getResult(0).getType(), number);
}
inline APInt zero_like(Value value) {
  const mlir::Type lane = mlir::getElementTypeOrSelf(value);
  return APInt::getZero(lane.isIndex() ? mlir::IndexType::kInternalStorageBitWidth
                                       : lane.getIntOrFloatBitWidth());
}

// `x op c`, as x and c.
template <class Op>
std::optional<std::pair<Value, APInt>> with_constant(Value value) {
  auto op = value.getDefiningOp<Op>();
  if (!op) return std::nullopt;
  auto number = constant(op.getRhs());
  if (!number) return std::nullopt;
  return std::pair(op.getLhs(), *std::move(number));
}

// Each gives x, or null: of `0 - x`, of `x ^ -1`, and of `known op x` in either order.
inline Value negated(Value value) {
  auto op = value.getDefiningOp<SubIOp>();
  return op && is_zero(op.getLhs()) ? op.getRhs() : nullptr;
}
inline Value complemented(Value value) {
  auto op = value.getDefiningOp<XOrIOp>();
  return op && is_ones(op.getRhs()) ? op.getLhs() : nullptr;
}
template <class Op>
Value beside(Value value, Value known) {
  auto op = value.getDefiningOp<Op>();
  if (!op) return nullptr;
  return op.getLhs() == known ? op.getRhs() : op.getRhs() == known ? op.getLhs() : nullptr;
}

inline bool is_equality(CmpIOp op) {
  const CmpIPredicate predicate = op.getPredicate();
  return predicate == CmpIPredicate::eq || predicate == CmpIPredicate::ne;
}
inline bool is_less(CmpIOp op) {
  const CmpIPredicate predicate = op.getPredicate();
  return predicate == CmpIPredicate::slt || predicate == CmpIPredicate::sle;
}

template <class New, class... Arguments>
bool become(PatternRewriter& rewriter, mlir::Operation* root, Arguments... arguments) {
  rewriter.replaceOpWithNewOp<New>(root, arguments...);
  return true;
}
inline bool become(PatternRewriter& rewriter, mlir::Operation* root, Value value) {
  rewriter.replaceOp(root, value);
  return true;
}

template <class Op>
APInt combine(const APInt& first, const APInt& second) {
  if constexpr (std::is_same_v<Op, AddIOp>) return first + second;
  if constexpr (std::is_same_v<Op, MulIOp>) return first * second;
  if constexpr (std::is_same_v<Op, AndIOp>) return first & second;
  if constexpr (std::is_same_v<Op, OrIOp>) return first | second;
  if constexpr (std::is_same_v<Op, XOrIOp>) return first ^ second;
  if constexpr (std::is_same_v<Op, MinSIOp>) return llvm::APIntOps::smin(first, second);
  if constexpr (std::is_same_v<Op, MaxSIOp>) return llvm::APIntOps::smax(first, second);
}

// Also "clamp-twice".
template <class Op>
bool gather(Op op, PatternRewriter& rewriter) {
  const auto inner = with_constant<Op>(op.getLhs());
  if (!inner) return false;
  const auto outer = constant(op.getRhs());
  return outer && become<Op>(rewriter, op, inner->first,
                             make_constant(rewriter, op, combine<Op>(inner->second, *outer)));
}

inline bool subtract_constant(SubIOp op, PatternRewriter& rewriter) {
  const auto number = constant(op.getRhs());
  return number && become<AddIOp>(rewriter, op, op.getLhs(), make_constant(rewriter, op, -*number));
}

inline bool offset_difference(AddIOp op, PatternRewriter& rewriter) {
  auto inner = op.getLhs().getDefiningOp<SubIOp>();
  if (!inner) return false;
  const auto first = constant(inner.getLhs());
  if (!first) return false;
  const auto second = constant(op.getRhs());
  return second && become<SubIOp>(rewriter, op, make_constant(rewriter, op, *first + *second),
                                  inner.getRhs());
}

inline bool subtract_difference(SubIOp op, PatternRewriter& rewriter) {
  auto inner = op.getRhs().getDefiningOp<SubIOp>();
  return inner && inner.getLhs() == op.getLhs() && become(rewriter, op, inner.getRhs());
}

inline bool subtract_sum(SubIOp op, PatternRewriter& rewriter) {
  const Value y = beside<AddIOp>(op.getRhs(), op.getLhs());
  return y && become<SubIOp>(rewriter, op, make_constant(rewriter, op, zero_like(y)), y);
}

inline bool add_negation(AddIOp op, PatternRewriter& rewriter) {
  if (const Value y = negated(op.getRhs())) return become<SubIOp>(rewriter, op, op.getLhs(), y);
  const Value y = negated(op.getLhs());
  return y && become<SubIOp>(rewriter, op, op.getRhs(), y);
}

inline bool subtract_negation(SubIOp op, PatternRewriter& rewriter) {
  const Value y = negated(op.getRhs());
  return y && become<AddIOp>(rewriter, op, op.getLhs(), y);
}

inline bool complement_plus(AddIOp op, PatternRewriter& rewriter) {
  const Value x = complemented(op.getLhs());
  if (!x) return false;
  const auto number = constant(op.getRhs());
  return number && become<SubIOp>(rewriter, op, make_constant(rewriter, op, *number - 1), x);
}

inline bool common_term(SubIOp op, PatternRewriter& rewriter) {
  auto sum = op.getLhs().getDefiningOp<AddIOp>();
  if (!sum) return false;
  if (const Value z = beside<AddIOp>(op.getRhs(), sum.getLhs()))
    return become<SubIOp>(rewriter, op, sum.getRhs(), z);
  const Value z = beside<AddIOp>(op.getRhs(), sum.getRhs());
  return z && become<SubIOp>(rewriter, op, sum.getLhs(), z);
}

inline bool one_more_time(AddIOp op, PatternRewriter& rewriter) {
  const auto with = [&](Value product, Value x) {
    const auto found = with_constant<MulIOp>(product);
    return found && found->first == x &&
           become<MulIOp>(rewriter, op, x, make_constant(rewriter, op, found->second + 1));
  };
  return with(op.getLhs(), op.getRhs()) || with(op.getRhs(), op.getLhs());
}

// "join-factors" and "join-masks".
template <class Op, class Inner>
bool join(Op op, PatternRewriter& rewriter) {
  const auto left = with_constant<Inner>(op.getLhs());
  if (!left) return false;
  const auto right = with_constant<Inner>(op.getRhs());
  return right && left->first == right->first &&
         become<Inner>(rewriter, op, left->first,
                       make_constant(rewriter, op, combine<Op>(left->second, right->second)));
}

inline bool times_minus_one(MulIOp op, PatternRewriter& rewriter) {
  return is_ones(op.getRhs()) &&
         become<SubIOp>(rewriter, op, make_constant(rewriter, op, zero_like(op)), op.getLhs());
}

inline bool product_of_negations(MulIOp op, PatternRewriter& rewriter) {
  const Value x = negated(op.getLhs());
  if (!x) return false;
  const Value y = negated(op.getRhs());
  return y && become<MulIOp>(rewriter, op, x, y);
}

inline bool modulo_power(RemUIOp op, PatternRewriter& rewriter) {
  const auto number = constant(op.getRhs());
  return number && number->isPowerOf2() &&
         become<AndIOp>(rewriter, op, op.getLhs(), make_constant(rewriter, op, *number - 1));
}

template <class Op>
bool shift_twice(Op op, PatternRewriter& rewriter) {
  const auto inner = with_constant<Op>(op.getLhs());
  if (!inner) return false;
  const auto outer = constant(op.getRhs());
  if (!outer || mlir::getElementTypeOrSelf(op.getType()).isIndex()) return false;
  const APInt sum = inner->second + *outer;
  return sum.ult(sum.getBitWidth()) &&
         become<Op>(rewriter, op, inner->first, make_constant(rewriter, op, sum));
}

inline bool undo_shift(ShRUIOp op, PatternRewriter& rewriter) {
  auto inner = op.getLhs().getDefiningOp<ShLIOp>();
  return inner && inner.getRhs() == op.getRhs() && inner.hasNoUnsignedWrap() &&
         become(rewriter, op, inner.getLhs());
}

inline bool clear_high(ShRUIOp op, PatternRewriter& rewriter) {
  auto inner = op.getLhs().getDefiningOp<ShLIOp>();
  if (!inner || inner.getRhs() != op.getRhs()) return false;
  const auto count = constant(op.getRhs());
  if (!count || count->uge(count->getBitWidth())) return false;
  const APInt mask = APInt::getAllOnes(count->getBitWidth()).lshr(*count);
  return become<AndIOp>(rewriter, op, inner.getLhs(), make_constant(rewriter, op, mask));
}

// Also "absorb-extremum".
template <class Op, class Dual>
bool absorb(Op op, PatternRewriter& rewriter) {
  if (beside<Dual>(op.getRhs(), op.getLhs())) return become(rewriter, op, op.getLhs());
  return beside<Dual>(op.getLhs(), op.getRhs()) && become(rewriter, op, op.getRhs());
}

template <class Op, class Dual>
bool de_morgan(Op op, PatternRewriter& rewriter) {
  const Value x = complemented(op.getLhs());
  if (!x) return false;
  const Value y = complemented(op.getRhs());
  if (!y || !op.getLhs().hasOneUse() || !op.getRhs().hasOneUse()) return false;
  const Value inner = rewriter.create<Dual>(op.getLoc(), x, y);
  return become<XOrIOp>(rewriter, op, inner, make_constant(rewriter, op, ~zero_like(x)));
}

inline bool any_but_both(SubIOp op, PatternRewriter& rewriter) {
  auto any = op.getLhs().getDefiningOp<OrIOp>();
  return any && beside<AndIOp>(op.getRhs(), any.getLhs()) == any.getRhs() &&
         become<XOrIOp>(rewriter, op, any.getLhs(), any.getRhs());
}

inline bool no_difference(CmpIOp op, PatternRewriter& rewriter) {
  auto inner = op.getLhs().getDefiningOp<SubIOp>();
  return inner && is_equality(op) && is_zero(op.getRhs()) &&
         become<CmpIOp>(rewriter, op, op.getPredicate(), inner.getLhs(), inner.getRhs());
}

inline bool move_offset(CmpIOp op, PatternRewriter& rewriter) {
  if (!is_equality(op)) return false;
  const auto sum = with_constant<AddIOp>(op.getLhs());
  if (!sum) return false;
  const auto number = constant(op.getRhs());
  return number && become<CmpIOp>(rewriter, op, op.getPredicate(), sum->first,
                                  make_constant(rewriter, op.getLoc(), sum->first.getType(),
                                                *number - sum->second));
}

inline bool negate_compare(XOrIOp op, PatternRewriter& rewriter) {
  auto inner = op.getLhs().getDefiningOp<CmpIOp>();
  return inner && is_less(inner) && is_ones(op.getRhs()) &&
         become<CmpIOp>(rewriter, op, invertPredicate(inner.getPredicate()), inner.getLhs(),
                        inner.getRhs());
}

inline bool ordered_sums(CmpIOp op, PatternRewriter& rewriter) {
  auto left = op.getLhs().getDefiningOp<AddIOp>();
  if (!left) return false;
  auto right = op.getRhs().getDefiningOp<AddIOp>();
  return right && left.getLhs() == right.getLhs() && is_less(op) && left.hasNoSignedWrap() &&
         right.hasNoSignedWrap() &&
         become<CmpIOp>(rewriter, op, op.getPredicate(), left.getRhs(), right.getRhs());
}

inline bool select_not(SelectOp op, PatternRewriter& rewriter) {
  const Value x = complemented(op.getCondition());
  return x && become<SelectOp>(rewriter, op, x, op.getFalseValue(), op.getTrueValue());
}

inline bool select_twice(SelectOp op, PatternRewriter& rewriter) {
  auto inner = op.getTrueValue().getDefiningOp<SelectOp>();
  return inner && inner.getCondition() == op.getCondition() &&
         become<SelectOp>(rewriter, op, op.getCondition(), inner.getTrueValue(),
                          op.getFalseValue());
}

// "select-lesser" and "select-greater".
template <class Extremum>
bool select_extremum(SelectOp op, PatternRewriter& rewriter) {
  auto compare = op.getCondition().getDefiningOp<CmpIOp>();
  if (!compare) return false;
  Value x = op.getTrueValue();
  Value y = op.getFalseValue();
  if (std::is_same_v<Extremum, MaxSIOp>) std::swap(x, y);
  return compare.getLhs() == x && compare.getRhs() == y && is_less(compare) &&
         become<Extremum>(rewriter, op, x, y);
}

inline bool extend_unsigned(ExtSIOp op, PatternRewriter& rewriter) {
  auto inner = op.getIn().getDefiningOp<ExtUIOp>();
  return inner && become<ExtUIOp>(rewriter, op, op.getType(), inner.getIn());
}

inline bool extended_zero(CmpIOp op, PatternRewriter& rewriter) {
  mlir::Operation* const inner = op.getLhs().getDefiningOp();
  if (!llvm::isa_and_present<ExtSIOp, ExtUIOp>(inner) || !is_equality(op) || !is_zero(op.getRhs()))
    return false;
  const Value x = inner->getOperand(0);
  return become<CmpIOp>(rewriter, op, op.getPredicate(), x,
                        make_constant(rewriter, op.getLoc(), x.getType(), zero_like(x)));
}

template <auto Rule>
struct pattern;
template <class Op, bool (*Rule)(Op, PatternRewriter&)>
struct pattern<Rule> final : mlir::OpRewritePattern<Op> {
  using mlir::OpRewritePattern<Op>::OpRewritePattern;

  mlir::LogicalResult matchAndRewrite(Op op, PatternRewriter& rewriter) const override {
    return mlir::success(Rule(op, rewriter));
  }
};

template <auto... Rules>
void add(mlir::RewritePatternSet& patterns) {
  patterns.add<pattern<Rules>...>(patterns.getContext());
}

inline void add_patterns(mlir::RewritePatternSet& patterns) {
  add<gather<AddIOp>, gather<MulIOp>, gather<AndIOp>, gather<OrIOp>, gather<XOrIOp>,
      subtract_constant, offset_difference, subtract_difference, subtract_sum, add_negation,
      subtract_negation, complement_plus, common_term>(patterns);
  add<one_more_time, join<AddIOp, MulIOp>, times_minus_one, product_of_negations, modulo_power>(
      patterns);
  add<shift_twice<ShLIOp>, shift_twice<ShRUIOp>, undo_shift, clear_high, absorb<AndIOp, OrIOp>,
      absorb<OrIOp, AndIOp>, de_morgan<AndIOp, OrIOp>, de_morgan<OrIOp, AndIOp>, any_but_both,
      join<OrIOp, AndIOp>>(patterns);
  add<gather<MinSIOp>, gather<MaxSIOp>, absorb<MinSIOp, MaxSIOp>, absorb<MaxSIOp, MinSIOp>,
      no_difference, move_offset, negate_compare, ordered_sums>(patterns);
  add<select_not, select_twice, select_extremum<MinSIOp>, select_extremum<MaxSIOp>, extend_unsigned,
      extended_zero>(patterns);
}

}  // namespace peer
