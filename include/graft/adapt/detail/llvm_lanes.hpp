// LLVM's constants as lists of lanes, and what each operator does to one lane.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APSInt.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include <graft/adapt/llvm_dsl.hpp>

namespace graft::detail::llvm_lanes {

using llvm::APFloat;
using llvm::APInt;
namespace fp = llvm_dsl::fp;

// A float is kept as its bits.
using lane = std::optional<APInt>;

struct format {
  unsigned width;
  const llvm::fltSemantics* real;  // null for an integer

  friend bool operator==(const format&, const format&) = default;
};

inline std::optional<format> format_of(const llvm::Type* type) {
  const llvm::Type* own = type->getScalarType();
  if (!own->isIntegerTy() && !own->isFloatingPointTy()) return std::nullopt;
  return format{own->getScalarSizeInBits(), own->isIntegerTy() ? nullptr : &own->getFltSemantics()};
}

struct list {
  llvm::SmallVector<APInt, 4> bits;  // just one if all lanes are alike
  format shape;

  const APInt& operator[](std::size_t index) const { return bits[bits.size() == 1 ? 0 : index]; }
  void merge_if_alike() {
    if (llvm::all_equal(bits)) bits.truncate(1);
  }
};

inline lane bits_in(const llvm::Constant* element) {
  if (const auto* integer = llvm::dyn_cast_or_null<llvm::ConstantInt>(element))
    return integer->getValue();
  if (const auto* real = llvm::dyn_cast_or_null<llvm::ConstantFP>(element))
    return real->getValueAPF().bitcastToAPInt();
  return std::nullopt;
}

// A lane that is poison may be given any value, and takes that of the first that is not. Nothing
// if a lane is undef or an expression.
inline std::optional<list> read(const llvm::Constant* constant) {
  const std::optional<format> shape = format_of(constant->getType());
  if (!shape) return std::nullopt;
  if (const lane only = bits_in(constant)) return list{{*only}, *shape};
  if (!constant->getType()->isVectorTy()) return std::nullopt;
  if (const lane only = bits_in(constant->getSplatValue())) return list{{*only}, *shape};
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(constant->getType());
  if (vector == nullptr) return std::nullopt;
  lane filler;
  for (unsigned i = 0; i < vector->getNumElements() && !filler; ++i)
    filler = bits_in(constant->getAggregateElement(i));
  list found{{}, *shape};
  for (unsigned i = 0; i < vector->getNumElements(); ++i) {
    const llvm::Constant* element = constant->getAggregateElement(i);
    const lane own = llvm::isa_and_nonnull<llvm::PoisonValue>(element) ? filler : bits_in(element);
    if (!own) return std::nullopt;
    found.bits.push_back(*own);
  }
  found.merge_if_alike();
  return found;
}

// A scalar if the lanes are alike.
inline llvm::Constant* write(const list& lanes, llvm::LLVMContext& context) {
  llvm::SmallVector<llvm::Constant*, 4> elements;
  for (const APInt& bits : lanes.bits) {
    if (lanes.shape.real == nullptr) {
      elements.push_back(llvm::ConstantInt::get(context, bits));
    } else {
      elements.push_back(llvm::ConstantFP::get(context, APFloat(*lanes.shape.real, bits)));
    }
  }
  return elements.size() == 1 ? elements[0] : llvm::ConstantVector::get(elements);
}

// A signed number stands for its low bits, if it fits as a signed or an unsigned one.
inline lane fit_integer(const APInt& number, format to) {
  if (to.real != nullptr) return std::nullopt;
  const bool fits = number.isNegative() ? number.isSignedIntN(to.width) : number.isIntN(to.width);
  return fits ? lane(number.sextOrTrunc(to.width)) : std::nullopt;
}

inline lane fit_real(double number, format to) {
  if (to.real == nullptr) return std::nullopt;
  APFloat held(number);
  bool rounded = false;
  held.convert(*to.real, APFloat::rmNearestTiesToEven, &rounded);
  return rounded ? std::nullopt : lane(held.bitcastToAPInt());
}

// What these give depends on the target: it may flush a denormal, and may or may not quiet a NaN.
inline bool is_portable(const APFloat& number) {
  return !number.isDenormal() && !number.isSignaling();
}

// Nothing where the cast is invalid or gives poison. One to the same type does nothing.
inline lane cast(unsigned opcode, const APInt& bits, format from, format to) {
  using llvm::Instruction;
  if (from == to) return bits;
  const bool widens = to.width > from.width;
  if (from.real == nullptr && to.real == nullptr) {
    if (opcode == Instruction::Trunc && !widens) return bits.trunc(to.width);
    if (opcode == Instruction::ZExt && widens) return bits.zext(to.width);
    if (opcode == Instruction::SExt && widens) return bits.sext(to.width);
    return std::nullopt;
  }
  if (from.real == nullptr) {
    if (opcode != Instruction::SIToFP && opcode != Instruction::UIToFP) return std::nullopt;
    APFloat result(*to.real);
    result.convertFromAPInt(bits, opcode == Instruction::SIToFP, APFloat::rmNearestTiesToEven);
    return result.bitcastToAPInt();
  }
  APFloat number(*from.real, bits);
  bool ignored = false;
  if (to.real == nullptr) {
    if (opcode != Instruction::FPToSI && opcode != Instruction::FPToUI) return std::nullopt;
    llvm::APSInt result(to.width, opcode == Instruction::FPToUI);
    if (number.convertToInteger(result, APFloat::rmTowardZero, &ignored) == APFloat::opInvalidOp)
      return std::nullopt;
    return APInt(result);
  }
  if (opcode != (widens ? Instruction::FPExt : Instruction::FPTrunc) || to.width == from.width ||
      !is_portable(number))
    return std::nullopt;
  number.convert(*to.real, APFloat::rmNearestTiesToEven, &ignored);
  return number.bitcastToAPInt();
}

inline lane compare(llvm_predicate how, const APInt& first, const APInt& second, format shape) {
  const auto own = static_cast<llvm::CmpInst::Predicate>(how);
  if (shape.real == nullptr) {
    if (!llvm::CmpInst::isIntPredicate(own)) return std::nullopt;
    return APInt(1, llvm::ICmpInst::compare(first, second, own) ? 1 : 0);
  }
  const APFloat left(*shape.real, first);
  const APFloat right(*shape.real, second);
  if (!llvm::CmpInst::isFPPredicate(own) || left.isDenormal() || right.isDenormal())
    return std::nullopt;
  return APInt(1, llvm::FCmpInst::compare(left, right, own) ? 1 : 0);
}

// Nothing where the instruction gives poison or is undefined, as in `llvm_arithmetic`.
inline lane fold_integers(std::uint64_t op, llvm::ArrayRef<APInt> in) {
  const APInt& first = in.front();
  const APInt& last = in.back();
  const unsigned width = first.getBitWidth();
  if ((op == ops::shl.id || op == ops::shr.id || op == llvm_ops::lshr.id) && last.uge(width))
    return std::nullopt;
  const bool divides_signed = op == ops::div.id || op == ops::mod.id;
  if ((divides_signed || op == llvm_ops::udiv.id || op == llvm_ops::urem.id) && last.isZero())
    return std::nullopt;
  if (divides_signed && first.isMinSignedValue() && last.isAllOnes()) return std::nullopt;
  const auto truth = [](bool holds) { return APInt(1, holds ? 1 : 0); };
  // clang-format off
  switch (op) {
    case ops::neg.id: return -first;
    case ops::bit_not.id: return ~first;
    case ops::abs.id: return first.abs();
    case ops::add.id: return first + last;
    case ops::sub.id: return first - last;
    case ops::mul.id: return first * last;
    case ops::div.id: return first.sdiv(last);
    case ops::mod.id: return first.srem(last);
    case ops::bit_and.id: return first & last;
    case ops::bit_or.id: return first | last;
    case ops::bit_xor.id: return first ^ last;
    case ops::shl.id: return first.shl(last);
    case ops::shr.id: return first.ashr(last);
    case ops::min.id: return llvm::APIntOps::smin(first, last);
    case ops::max.id: return llvm::APIntOps::smax(first, last);
    case llvm_ops::udiv.id: return first.udiv(last);
    case llvm_ops::urem.id: return first.urem(last);
    case llvm_ops::lshr.id: return first.lshr(last);
    case llvm_ops::umin.id: return llvm::APIntOps::umin(first, last);
    case llvm_ops::umax.id: return llvm::APIntOps::umax(first, last);
    case llvm_ops::uadd_sat.id: return first.uadd_sat(last);
    case llvm_ops::sadd_sat.id: return first.sadd_sat(last);
    case llvm_ops::usub_sat.id: return first.usub_sat(last);
    case llvm_ops::ssub_sat.id: return first.ssub_sat(last);
    case llvm_ops::ult.id: return truth(first.ult(last));
    case llvm_ops::ule.id: return truth(first.ule(last));
    case llvm_ops::ugt.id: return truth(first.ugt(last));
    case llvm_ops::uge.id: return truth(first.uge(last));
    case llvm_ops::ctpop.id: return APInt(width, first.popcount());
    case llvm_ops::ctlz.id: return APInt(width, first.countl_zero());
    case llvm_ops::cttz.id: return APInt(width, first.countr_zero());
    case llvm_ops::bitreverse.id: return first.reverseBits();
    case llvm_ops::bswap.id: return width % 16 == 0 ? lane(first.byteSwap()) : std::nullopt;
    case llvm_ops::fshl.id: return first.concat(in[1]).extractBits(width, width - static_cast<unsigned>(last.urem(width)));
    case llvm_ops::fshr.id: return first.concat(in[1]).extractBits(width, static_cast<unsigned>(last.urem(width)));
    default: return std::nullopt;
  }
  // clang-format on
}

template <class Op>
concept folds_reals =
    op_among<Op, fp::add, fp::sub, fp::mul, fp::div, fp::rem, fp::neg, fp::abs, fp::copysign,
             fp::minnum, fp::maxnum, fp::minimum, fp::maximum, fp::fma, fp::muladd, fp::floor,
             fp::ceil, fp::trunc, fp::round, fp::roundeven, fp::rint, fp::nearbyint>;

inline lane fold_reals(std::uint64_t op, llvm::ArrayRef<APInt> bits,
                       const llvm::fltSemantics& real) {
  constexpr auto nearest = APFloat::rmNearestTiesToEven;
  llvm::SmallVector<APFloat, 3> in;
  for (const APInt& own : bits) in.emplace_back(real, own);
  const bool only_sets_sign = op == fp::neg.id || op == fp::abs.id || op == fp::copysign.id;
  if (!only_sets_sign && !llvm::all_of(in, is_portable)) return std::nullopt;
  APFloat result = in[0];
  // clang-format off
  switch (op) {
    case fp::neg.id: result.changeSign(); break;
    case fp::abs.id: result.clearSign(); break;
    case fp::copysign.id: result.copySign(in[1]); break;
    case fp::add.id: result.add(in[1], nearest); break;
    case fp::sub.id: result.subtract(in[1], nearest); break;
    case fp::mul.id: result.multiply(in[1], nearest); break;
    case fp::div.id: result.divide(in[1], nearest); break;
    case fp::rem.id: result.mod(in[1]); break;
    case fp::minnum.id: result = llvm::minnum(in[0], in[1]); break;
    case fp::maxnum.id: result = llvm::maxnum(in[0], in[1]); break;
    case fp::minimum.id: result = llvm::minimum(in[0], in[1]); break;
    case fp::maximum.id: result = llvm::maximum(in[0], in[1]); break;
    case fp::fma.id:
    case fp::muladd.id: result.fusedMultiplyAdd(in[1], in[2], nearest); break;
    case fp::floor.id: result.roundToIntegral(APFloat::rmTowardNegative); break;
    case fp::ceil.id: result.roundToIntegral(APFloat::rmTowardPositive); break;
    case fp::trunc.id: result.roundToIntegral(APFloat::rmTowardZero); break;
    case fp::round.id: result.roundToIntegral(APFloat::rmNearestTiesToAway); break;
    case fp::roundeven.id:
    case fp::rint.id:
    case fp::nearbyint.id: result.roundToIntegral(nearest); break;
    default: return std::nullopt;
  }
  // clang-format on
  return result.bitcastToAPInt();
}

}  // namespace graft::detail::llvm_lanes
