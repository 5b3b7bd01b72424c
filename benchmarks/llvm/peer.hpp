// The plugin's rules with llvm::PatternMatch, as an LLVM pass would have them: one function for
// each opcode, the root's operands read once, and the rules for a constant operand under one test.
// Each function gives the first rule that applies.
#pragma once

#include <string_view>
#include <tuple>
#include <utility>

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "llvm_pass/rules.hpp"

namespace peer {

using namespace llvm::PatternMatch;
using llvm::APInt;
using llvm::ICmpInst;
using llvm::Instruction;
using llvm::Value;

using found_rule = const graft::rule_info*;
inline constexpr found_rule no_rule = nullptr;

consteval found_rule rule(std::string_view name) {
  std::size_t index = 0;
  while (llvm_pass::peepholes[index].name != name) ++index;
  return &llvm_pass::peepholes[index];
}

// Clang leaves constants where the programmer wrote them.
inline std::pair<Value*, Value*> constant_second(Value* left, Value* right) {
  if (llvm::isa<llvm::Constant>(left) && !llvm::isa<llvm::Constant>(right)) return {right, left};
  return {left, right};
}

inline llvm::SimplifyQuery query_at(const Instruction& root) {
  return {root.getModule()->getDataLayout(), &root};
}

inline bool is_constant(Value* value) {
  const APInt* constant = nullptr;
  return match(value, m_APInt(constant));
}

// Like `m_c_Mul` and its kin, but of two constants only the second is `constant`, as in the rules.
template <unsigned Opcode, class Operand, class Constant>
struct with_constant {
  Operand operand;
  Constant constant;

  bool match(Value* value) {
    if (value->getValueID() != Value::InstructionVal + Opcode) return false;
    const auto* own = llvm::cast<llvm::BinaryOperator>(value);
    const auto [left, right] = constant_second(own->getOperand(0), own->getOperand(1));
    return operand.match(left) && constant.match(right);
  }
};

template <unsigned Opcode, class Operand, class Constant>
with_constant<Opcode, Operand, Constant> m_WithConstant(const Operand& operand,
                                                        const Constant& constant) {
  return {operand, constant};
}

inline auto m_Complement(const auto& operand) {
  return m_WithConstant<Instruction::Xor>(operand, m_AllOnes());
}

inline bool complementary(Value* left, Value* right) {
  return match(right, m_Complement(m_Specific(left))) ||
         match(left, m_Complement(m_Specific(right)));
}

// Whether one operand matches `first` and the other `second`.
inline bool match_pair(Value* left, Value* right, const auto& first, const auto& second) {
  return (match(left, first) && match(right, second)) ||
         (match(right, first) && match(left, second));
}

inline bool any_and_both(Value* left, Value* right) {
  Value *x, *y;
  return match(left, m_Or(m_Value(x), m_Value(y))) &&
         match(right, m_c_And(m_Specific(x), m_Specific(y)));
}

inline bool both_complemented(Value* left, Value* right) {
  return match(left, m_OneUse(m_Complement(m_Value()))) &&
         match(right, m_OneUse(m_Complement(m_Value())));
}

inline found_rule visit_add(llvm::BinaryOperator& root) {
  const auto [left, right] = constant_second(root.getOperand(0), root.getOperand(1));
  const APInt *c = nullptr, *inner = nullptr;
  Value *x, *y;
  const bool constant = match(right, m_APInt(c));
  if (constant) {
    if (is_constant(left)) return rule("fold-binary");
    if (c->isZero()) return rule("neutral-zero");
    if (match(left, m_WithConstant<Instruction::Add>(m_Value(), m_APInt(inner))))
      return rule("gather-sum");
  }
  if (match(left, m_Sub(m_Value(), m_Specific(right))) ||
      match(right, m_Sub(m_Value(), m_Specific(left))))
    return rule("undo-subtract");
  if (match(right, m_Neg(m_Value())) || match(left, m_Neg(m_Value()))) return rule("add-negation");
  if (constant && match(left, m_Complement(m_Value()))) return rule("complement-plus");
  if (match(left, m_WithConstant<Instruction::Mul>(m_Specific(right), m_APInt(inner))) ||
      match(right, m_WithConstant<Instruction::Mul>(m_Specific(left), m_APInt(inner))))
    return rule("one-more-time");
  if (complementary(left, right)) return rule("merge-complement");
  if (match_pair(left, right, m_And(m_Value(x), m_Value(y)), m_c_Or(m_Deferred(x), m_Deferred(y))))
    return rule("both-plus-any");
  return no_rule;
}

inline found_rule visit_sub(llvm::BinaryOperator& root) {
  Value *left = root.getOperand(0), *right = root.getOperand(1), *x, *y;
  if (const APInt * c; match(right, m_APInt(c))) {
    if (is_constant(left)) return rule("fold-binary");
    return c->isZero() ? rule("neutral-zero") : rule("subtract-constant");
  }
  if (left == right) return rule("self-difference");
  if (match(left, m_c_Add(m_Value(), m_Specific(right)))) return rule("undo-add");
  if (match(right, m_Sub(m_Specific(left), m_Value()))) return rule("subtract-difference");
  if (match(right, m_c_Add(m_Specific(left), m_Value()))) return rule("subtract-sum");
  if (match(right, m_Neg(m_Value()))) return rule("subtract-negation");
  if (match(left, m_Add(m_Value(x), m_Value(y))) &&
      match(right, m_c_Add(m_CombineOr(m_Specific(x), m_Specific(y)), m_Value())))
    return rule("common-term");
  return any_and_both(left, right) ? rule("any-but-both") : no_rule;
}

inline found_rule visit_mul(llvm::BinaryOperator& root) {
  const auto [left, right] = constant_second(root.getOperand(0), root.getOperand(1));
  const APInt *c = nullptr, *inner = nullptr;
  if (!match(right, m_APInt(c))) return no_rule;
  if (is_constant(left)) return rule("fold-binary");
  if (c->isOne()) return rule("neutral-one");
  if (c->isZero()) return rule("times-zero");
  if (match(left, m_WithConstant<Instruction::Mul>(m_Value(), m_APInt(inner))))
    return rule("gather-product");
  if (c->isAllOnes()) return rule("times-minus-one");
  return c->isPowerOf2() ? rule("times-power") : no_rule;
}

template <unsigned Opcode>
found_rule visit_division(llvm::BinaryOperator& root) {
  constexpr bool is_signed = Opcode == Instruction::SDiv || Opcode == Instruction::SRem;
  constexpr bool is_quotient = Opcode == Instruction::SDiv || Opcode == Instruction::UDiv;
  Value *left = root.getOperand(0), *right = root.getOperand(1);
  if (const APInt * c, *dividend; match(right, m_APInt(c))) {
    if (match(left, m_APInt(dividend)) && !c->isZero() &&
        !(is_signed && c->isAllOnes() && dividend->isMinSignedValue()))
      return rule("fold-binary");
    if (c->isOne()) return is_quotient ? rule("neutral-one") : rule("modulo-one");
    if (!is_signed && c->isPowerOf2())
      return is_quotient ? rule("divide-power") : rule("modulo-power");
    if (Opcode == Instruction::SDiv && c->isPowerOf2() && !c->isNegative() && root.isExact())
      return rule("exact-power");
  }
  return no_rule;
}

template <unsigned Opcode>
found_rule visit_shift(llvm::BinaryOperator& root) {
  Value *left = root.getOperand(0), *right = root.getOperand(1);
  const APInt *c = nullptr, *inner = nullptr;
  const bool constant = match(right, m_APInt(c));
  const bool in_range = constant && c->ult(c->getBitWidth());
  if (constant) {
    if (in_range && is_constant(left)) return rule("fold-binary");
    if (c->isZero()) return rule("neutral-zero");
    if (match(left, m_BinOp(Opcode, m_Value(), m_APInt(inner))) &&
        (*c + *inner).ult(c->getBitWidth()))
      return rule("shift-twice");
  }
  if constexpr (Opcode == Instruction::LShr) {
    if (match(left, m_NUWShl(m_Value(), m_Specific(right)))) return rule("undo-unsigned-shift");
    if (in_range && match(left, m_Shl(m_Value(), m_Specific(right)))) return rule("clear-high");
  } else if constexpr (Opcode == Instruction::AShr) {
    if (match(left, m_NSWShl(m_Value(), m_Specific(right)))) return rule("undo-signed-shift");
    if (llvm::isKnownNonNegative(left, query_at(root))) return rule("shift-non-negative");
  } else {
    if (in_range && match(left, m_Shr(m_Value(), m_Specific(right)))) return rule("clear-low");
  }
  return no_rule;
}

inline found_rule visit_and(llvm::BinaryOperator& root) {
  const auto [left, right] = constant_second(root.getOperand(0), root.getOperand(1));
  const APInt *c = nullptr, *inner = nullptr;
  const bool constant = match(right, m_APInt(c));
  if (constant) {
    if (is_constant(left)) return rule("fold-binary");
    if (c->isZero()) return rule("times-zero");
    if (c->isAllOnes()) return rule("and-ones");
    if (match(left, m_WithConstant<Instruction::And>(m_Value(), m_APInt(inner))))
      return rule("gather");
  }
  if (left == right) return rule("idempotent");
  if (match(right, m_c_Or(m_Specific(left), m_Value())) ||
      match(left, m_c_Or(m_Specific(right), m_Value())))
    return rule("absorb");
  if (complementary(left, right)) return rule("and-complement");
  if (both_complemented(left, right)) return rule("de-morgan");
  if (constant && match(left, m_WithConstant<Instruction::Or>(m_Value(), m_APInt(inner))) &&
      !c->intersects(*inner))
    return rule("masked-away");
  if (constant && (*c | llvm::computeKnownBits(left, 0, query_at(root)).Zero).isAllOnes())
    return rule("needless-mask");
  return no_rule;
}

inline found_rule visit_or(llvm::BinaryOperator& root) {
  const auto [left, right] = constant_second(root.getOperand(0), root.getOperand(1));
  const APInt *c = nullptr, *inner = nullptr;
  Value *x, *y;
  if (match(right, m_APInt(c))) {
    if (is_constant(left)) return rule("fold-binary");
    if (c->isZero()) return rule("neutral-zero");
    if (c->isAllOnes()) return rule("or-ones");
    if (match(left, m_WithConstant<Instruction::Or>(m_Value(), m_APInt(inner))))
      return rule("gather");
  }
  if (match_pair(left, right, m_Shl(m_Value(x), m_APInt(c)),
                 m_LShr(m_Deferred(x), m_APInt(inner))) &&
      *c + *inner == c->getBitWidth())
    return rule("rotate");
  if (left == right) return rule("idempotent");
  if (match(right, m_c_And(m_Specific(left), m_Value())) ||
      match(left, m_c_And(m_Specific(right), m_Value())))
    return rule("absorb");
  if (complementary(left, right)) return rule("merge-complement");
  if (both_complemented(left, right)) return rule("de-morgan");
  if (match_pair(left, right, m_And(m_Value(x), m_Value(y)), m_c_Xor(m_Deferred(x), m_Deferred(y))))
    return rule("both-or-one");
  if (match(left, m_WithConstant<Instruction::And>(m_Value(x), m_APInt(c))) &&
      match(right, m_WithConstant<Instruction::And>(m_Specific(x), m_APInt(inner))))
    return rule("join-masks");
  return no_rule;
}

inline found_rule visit_xor(llvm::BinaryOperator& root) {
  const auto [left, right] = constant_second(root.getOperand(0), root.getOperand(1));
  const APInt *c = nullptr, *inner = nullptr;
  const bool constant = match(right, m_APInt(c));
  if (constant) {
    if (is_constant(left)) return rule("fold-binary");
    if (c->isZero()) return rule("neutral-zero");
    if (match(left, m_WithConstant<Instruction::Xor>(m_Value(), m_APInt(inner))))
      return rule("gather");
  }
  if (left == right) return rule("self-difference");
  if (match(left, m_c_Xor(m_Value(), m_Specific(right))) ||
      match(right, m_c_Xor(m_Value(), m_Specific(left))))
    return rule("undo-xor");
  if (complementary(left, right)) return rule("merge-complement");
  if (any_and_both(left, right)) return rule("any-but-both");
  if (!constant || !llvm::isa<llvm::CmpInst>(left)) return no_rule;
  return llvm::isa<ICmpInst>(left) ? rule("negate-compare") : rule("negate-real-compare");
}

inline found_rule visit_equality(ICmpInst& root) {
  const auto [left, right] = constant_second(root.getOperand(0), root.getOperand(1));
  const bool equal = root.getPredicate() == ICmpInst::ICMP_EQ;
  const APInt *c = nullptr, *inner = nullptr;
  if (!match(right, m_APInt(c))) {
    if (left != right) return no_rule;
    return equal ? rule("reflexive") : rule("irreflexive");
  }
  if (is_constant(left)) return rule("fold-compare");
  if (c->isZero()) {
    if (!equal && c->getBitWidth() == 1) return rule("is-true");
    if (match(left, m_CombineOr(m_Sub(m_Value(), m_Value()), m_Xor(m_Value(), m_Value()))))
      return rule("no-difference");
    if (match(left, m_Intrinsic<llvm::Intrinsic::ctpop>())) return rule("no-bits");
    if (match(left, m_ZExtOrSExt(m_Value()))) return rule("extended-zero");
  }
  return match(left, m_WithConstant<Instruction::Add>(m_Value(), m_APInt(inner)))
             ? rule("move-offset")
             : no_rule;
}

inline found_rule visit_compare(ICmpInst& root) {
  if (root.isEquality()) return visit_equality(root);
  Value *left = root.getOperand(0), *right = root.getOperand(1), *x, *y, *z, *w;
  const ICmpInst::Predicate predicate = root.getPredicate();
  if (is_constant(left)) return is_constant(right) ? rule("fold-compare") : rule("constant-second");
  if (left == right) return root.isTrueWhenEqual() ? rule("reflexive") : rule("irreflexive");
  if (predicate == ICmpInst::ICMP_ULT) {
    if (match(right, m_ZeroInt())) return rule("below-zero");
  } else if (predicate == ICmpInst::ICMP_UGT) {
    if (match(right, m_ZeroInt())) return rule("above-zero");
  } else if (match(left, m_NSWAdd(m_Value(x), m_Value(y))) &&
             match(right, m_NSWAdd(m_Value(z), m_Value(w))) && root.isSigned() &&
             constant_second(x, y).first == constant_second(z, w).first) {
    return rule("ordered-sums");
  }
  return no_rule;
}

inline found_rule visit_select(llvm::SelectInst& root) {
  Value *condition = root.getCondition(), *then = root.getTrueValue(),
        *otherwise = root.getFalseValue();
  if ((!root.getType()->isIntOrIntVectorTy() && !root.getType()->isFPOrFPVectorTy()) ||
      root.getType()->isVectorTy() != condition->getType()->isVectorTy())
    return no_rule;
  if (const APInt * c; match(condition, m_APInt(c)))
    return c->isOne() ? rule("select-true") : rule("select-false");
  if (then == otherwise) return rule("select-same");
  if (match(otherwise, m_ZeroInt()) && match(then, m_One())) return rule("select-bit");
  if (match(condition, m_Complement(m_Value()))) return rule("select-not");
  ICmpInst::Predicate predicate{};
  if (Value * x, *y; match(condition, m_ICmp(predicate, m_Value(x), m_Value(y)))) {
    const bool straight = x == then && y == otherwise;
    if (straight || (y == then && x == otherwise)) {
      if (predicate == ICmpInst::ICMP_EQ) return rule("select-equal");
      if (predicate != ICmpInst::ICMP_NE)
        return straight ? rule("select-winner") : rule("select-loser");
    }
    if (predicate == ICmpInst::ICMP_SLT && x == otherwise && match(y, m_ZeroInt()) &&
        match(then, m_Neg(m_Specific(x))))
      return rule("select-magnitude");
  }
  return no_rule;
}

template <unsigned Opcode>
found_rule visit_cast(llvm::CastInst& root) {
  Value *operand = root.getOperand(0), *x;
  if (is_constant(operand)) return rule("fold-cast");
  if (Opcode == Instruction::Trunc && match(operand, m_ZExtOrSExt(m_Value(x))) &&
      x->getType() == root.getType())
    return rule("undo-extend");
  if (operand->getValueID() == Value::InstructionVal + Opcode) return rule("resize-twice");
  if (Opcode != Instruction::SExt) return no_rule;
  if (match(operand, m_ZExt(m_Value()))) return rule("extend-unsigned");
  return llvm::isKnownNonNegative(operand, query_at(root)) ? rule("extend-non-negative") : no_rule;
}

inline bool is_real(Value* value) {
  const llvm::APFloat* constant = nullptr;
  return match(value, m_APFloat(constant));
}

// An instruction, and not a subtraction from zero, which `m_FNeg` also takes.
inline bool is_negation(Value* value) { return llvm::isa<llvm::UnaryOperator>(value); }

template <unsigned Opcode>
found_rule visit_real(llvm::BinaryOperator& root) {
  Value *left = root.getOperand(0), *right = root.getOperand(1);
  if (Opcode == Instruction::FAdd || Opcode == Instruction::FMul)
    std::tie(left, right) = constant_second(left, right);
  if (const llvm::APFloat * c; match(right, m_APFloat(c))) {
    if (is_real(left)) return rule("fold-real");
    if (Opcode == Instruction::FAdd && c->isNegZero()) return rule("add-negative-zero");
    if (Opcode == Instruction::FAdd && c->isZero() && root.hasNoSignedZeros())
      return rule("add-any-zero");
    if (Opcode == Instruction::FSub && c->isPosZero()) return rule("subtract-zero");
    if (Opcode == Instruction::FMul && c->isExactlyValue(1.0)) return rule("real-times-one");
    if (Opcode == Instruction::FMul && c->isExactlyValue(-1.0)) return rule("real-times-minus-one");
  }
  if (Opcode != Instruction::FSub) return no_rule;
  if (left == right && root.hasNoNaNs()) return rule("real-self-difference");
  return is_negation(right) ? rule("subtract-negative") : no_rule;
}

inline found_rule visit_real_compare(llvm::FCmpInst& root) {
  Value *left = root.getOperand(0), *right = root.getOperand(1);
  if (is_real(left) && is_real(right)) return rule("fold-real-compare");
  return is_negation(left) && is_negation(right) ? rule("compare-negatives") : no_rule;
}

inline found_rule visit_real_cast(llvm::CastInst& root) {
  Value *operand = root.getOperand(0), *x;
  if (is_real(operand) || is_constant(operand)) return rule("fold-real-cast");
  return match(&root, m_FPTrunc(m_FPExt(m_Value(x)))) && x->getType() == root.getType()
             ? rule("undo-real-extend")
             : no_rule;
}

template <llvm::Intrinsic::ID Dual>
found_rule visit_extremum(llvm::CallInst& root) {
  Value *left = root.getArgOperand(0), *right = root.getArgOperand(1), *x, *y;
  if (left == right) return rule("idempotent");
  if (match(right, m_Intrinsic<Dual>(m_Value(x), m_Value(y))) && (x == left || y == left))
    return rule("absorb");
  if (match(left, m_Intrinsic<Dual>(m_Value(x), m_Value(y))) && (x == right || y == right))
    return rule("absorb");
  return no_rule;
}

inline found_rule visit_call(llvm::CallInst& root) {
  const llvm::Function* callee = root.getCalledFunction();
  if (callee == nullptr) return no_rule;
  switch (callee->getIntrinsicID()) {
    case llvm::Intrinsic::smin:
      return visit_extremum<llvm::Intrinsic::smax>(root);
    case llvm::Intrinsic::smax:
      return visit_extremum<llvm::Intrinsic::smin>(root);
    case llvm::Intrinsic::umin:
      return visit_extremum<llvm::Intrinsic::umax>(root);
    case llvm::Intrinsic::umax:
      return visit_extremum<llvm::Intrinsic::umin>(root);
    case llvm::Intrinsic::fabs:
      if (is_real(root.getArgOperand(0))) return rule("fold-sign");
      return is_negation(root.getArgOperand(0)) || match(root.getArgOperand(0), m_FAbs(m_Value()))
                 ? rule("ignore-sign")
                 : no_rule;
    case llvm::Intrinsic::minnum:
    case llvm::Intrinsic::maxnum:
      return root.getArgOperand(0) == root.getArgOperand(1) ? rule("real-idempotent") : no_rule;
    case llvm::Intrinsic::abs:
      return match(root.getArgOperand(0), m_Neg(m_Value())) ? rule("magnitude-of-negation")
                                                            : no_rule;
    default:
      return no_rule;
  }
}

inline found_rule first_rule(Instruction& root) {
  using llvm::cast;
  using binary = llvm::BinaryOperator;
  switch (root.getOpcode()) {
    case Instruction::Add:
      return visit_add(cast<binary>(root));
    case Instruction::Sub:
      return visit_sub(cast<binary>(root));
    case Instruction::Mul:
      return visit_mul(cast<binary>(root));
    case Instruction::SDiv:
      return visit_division<Instruction::SDiv>(cast<binary>(root));
    case Instruction::UDiv:
      return visit_division<Instruction::UDiv>(cast<binary>(root));
    case Instruction::SRem:
      return visit_division<Instruction::SRem>(cast<binary>(root));
    case Instruction::URem:
      return visit_division<Instruction::URem>(cast<binary>(root));
    case Instruction::Shl:
      return visit_shift<Instruction::Shl>(cast<binary>(root));
    case Instruction::LShr:
      return visit_shift<Instruction::LShr>(cast<binary>(root));
    case Instruction::AShr:
      return visit_shift<Instruction::AShr>(cast<binary>(root));
    case Instruction::And:
      return visit_and(cast<binary>(root));
    case Instruction::Or:
      return visit_or(cast<binary>(root));
    case Instruction::Xor:
      return visit_xor(cast<binary>(root));
    case Instruction::ICmp:
      return visit_compare(cast<ICmpInst>(root));
    case Instruction::Select:
      return visit_select(cast<llvm::SelectInst>(root));
    case Instruction::Trunc:
      return visit_cast<Instruction::Trunc>(cast<llvm::CastInst>(root));
    case Instruction::ZExt:
      return visit_cast<Instruction::ZExt>(cast<llvm::CastInst>(root));
    case Instruction::SExt:
      return visit_cast<Instruction::SExt>(cast<llvm::CastInst>(root));
    case Instruction::FAdd:
      return visit_real<Instruction::FAdd>(cast<binary>(root));
    case Instruction::FSub:
      return visit_real<Instruction::FSub>(cast<binary>(root));
    case Instruction::FMul:
      return visit_real<Instruction::FMul>(cast<binary>(root));
    case Instruction::FDiv:
      return visit_real<Instruction::FDiv>(cast<binary>(root));
    case Instruction::FNeg:
      if (is_real(root.getOperand(0))) return rule("fold-sign");
      return is_negation(root.getOperand(0)) ? rule("negate-twice") : no_rule;
    case Instruction::FCmp:
      return visit_real_compare(cast<llvm::FCmpInst>(root));
    case Instruction::FPExt:
    case Instruction::FPTrunc:
    case Instruction::FPToSI:
    case Instruction::FPToUI:
    case Instruction::SIToFP:
    case Instruction::UIToFP:
      return visit_real_cast(cast<llvm::CastInst>(root));
    case Instruction::Call:
      return visit_call(cast<llvm::CallInst>(root));
    default:
      return no_rule;
  }
}

}  // namespace peer
