// The values of MLIR's constants, and the arithmetic of guards and folds on them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APInt.h>
#include <llvm/ADT/SmallString.h>

#include <graft/adapt/mlir_ops.hpp>
#include <graft/ir/arithmetic.hpp>
#include <graft/ir/wide_number.hpp>

namespace graft {

/// An integer of any width or a float, or the element that a splat repeats.
struct mlir_constant {
  enum class sort : std::uint8_t {
    integer,
    floating,
    number,       ///< an integer literal, which takes the width of what it meets if it fits
    truncated,    ///< a folded `trunci`, which is cut to the width of what it meets
    real_number,  ///< a float literal, which takes the format of what it meets if that is exact
  };

  llvm::APInt bits = llvm::APInt();
  sort what = sort::integer;
  const llvm::fltSemantics* format = nullptr;  ///< of a float

  static mlir_constant of(const llvm::APFloat& real, sort what = sort::floating) {
    return {real.bitcastToAPInt(), what, &real.getSemantics()};
  }

  /// The integer at this width, if it can have that. A number may fit as signed or as unsigned.
  std::optional<llvm::APInt> at(unsigned width) const {
    if (what == sort::integer)
      return width == bits.getBitWidth() ? std::optional(bits) : std::nullopt;
    const bool fits = what == sort::number
                          ? (bits.isNegative() ? bits.isSignedIntN(width) : bits.isIntN(width))
                          : what == sort::truncated && width <= bits.getBitWidth();
    return fits ? std::optional(bits.sextOrTrunc(width)) : std::nullopt;
  }

  /// The float in this format, if it can have that.
  std::optional<llvm::APFloat> in(const llvm::fltSemantics& wanted) const {
    if (format == nullptr || (what == sort::floating && format != &wanted)) return std::nullopt;
    llvm::APFloat real(*format, bits);
    bool inexact = false;
    if (format != &wanted) real.convert(wanted, llvm::APFloat::rmNearestTiesToEven, &inexact);
    return inexact ? std::nullopt : std::optional(std::move(real));
  }
};

/// Computes as arith's operations do without flags. There is no result where the operation gives
/// poison or is undefined: a shift by the width or more, division by 0, and `MIN / -1`.
struct mlir_arithmetic {
  using value = mlir_constant;

  static std::optional<value> from_literal(scalar literal) {
    if (literal.type.is_float())
      return value::of(llvm::APFloat(literal.as_double()), sort::real_number);
    const auto bits = static_cast<std::uint64_t>(literal.bits);
    if (literal.type.is_boolean()) return truth(bits != 0);
    // A number's top bit is its sign, so a large unsigned one needs one more.
    const bool large = literal.type.is_unsigned() && literal.bits < 0;
    return value{llvm::APInt(large ? 65 : 64, bits), sort::number};
  }
  static std::optional<value> from_literal(scalar literal, const value& /*sibling*/) {
    return from_literal(literal);
  }
  static std::optional<value> from_literal(const wide_number& literal) {
    if (!literal.denominator.empty()) return std::nullopt;
    // Four bits hold a digit of either base, and one more the sign.
    const auto width = static_cast<unsigned>(4 * literal.digits.size() + 1);
    const llvm::APInt size(width, literal.digits, static_cast<std::uint8_t>(literal.base));
    return value{literal.negative ? -size : size, sort::number};
  }

  /// `true` and `false` match only i1. Both 255 and -1 match an i8 with all bits set.
  GRAFT_INLINE static bool is(const value& constant, scalar literal) {
    if (literal.type.is_float()) return is_real(constant, literal);
    if (constant.format != nullptr) return false;
    if (literal.type.is_boolean() && constant.bits.getBitWidth() != 1) return false;
    if (literal.bits < 0 && !literal.type.is_unsigned())
      return constant.bits.trySExtValue() == literal.bits;
    return constant.bits == static_cast<std::uint64_t>(literal.bits);
  }

  /// Integers are compared as signed, and floats as in C++.
  template <detail::relation Op>
  static std::optional<bool> compare(Op op, const value& first, const value& second) {
    if (const auto reals = as_floats(first, second)) {
      const llvm::APFloat::cmpResult order = reals->first.compare(reals->second);
      if (order == llvm::APFloat::cmpUnordered) return op == ops::ne;
      return detail::relate(op, order, llvm::APFloat::cmpEqual);
    }
    return on_integers(first, second, [&](const integer& left, const integer& right, sort) {
      return std::optional(detail::relate(op, left.slt(right) ? -1 : int{left != right}, 0));
    });
  }

  template <detail::unary_arithmetic Op>
  static std::optional<value> apply(Op op, const value& operand) {
    if (operand.what != sort::integer && operand.what != sort::number) return std::nullopt;
    const integer& bits = operand.bits;
    if (op == ops::bit_not) return value{~bits, operand.what};
    if (op == ops::abs && !bits.isNegative()) return operand;
    const bool grows = operand.what == sort::number && bits.isMinSignedValue();
    return value{-bits.sext(bits.getBitWidth() + (grows ? 1 : 0)), operand.what};
  }

  /// A fold does not know the type that it converts to, so the result has no width yet.
  template <detail::op_among<mlir_ops::extsi, mlir_ops::extui, mlir_ops::trunci> Op>
  static std::optional<value> apply(Op op, const value& operand) {
    if (operand.what != sort::integer) return std::nullopt;
    if (op == mlir_ops::trunci) return value{operand.bits, sort::truncated};
    if (op == mlir_ops::extsi) return value{operand.bits, sort::number};
    return value{operand.bits.zext(operand.bits.getBitWidth() + 1), sort::number};
  }

  template <detail::op_among<mlir_ops::ult, mlir_ops::ule, mlir_ops::ugt, mlir_ops::uge> Op>
  static std::optional<value> apply(Op op, const value& first, const value& second) {
    return on_integers(first, second, [&](const integer& left, const integer& right, sort) {
      const bool below = op == mlir_ops::ult || op == mlir_ops::ule;
      const bool equal = op == mlir_ops::ule || op == mlir_ops::uge;
      return std::optional(truth(left == right ? equal : left.ult(right) == below));
    });
  }

  template <class Op>
    requires detail::binary_arithmetic<Op> ||
             detail::op_among<Op, mlir_ops::divui, mlir_ops::remui, mlir_ops::ceildivsi,
                              mlir_ops::ceildivui, mlir_ops::floordivsi, mlir_ops::shrui,
                              mlir_ops::minui, mlir_ops::maxui>
  static std::optional<value> apply(Op op, const value& first, const value& second) {
    return on_integers(
        first, second,
        [&](const integer& left, const integer& right, sort what) -> std::optional<value> {
          if (!is_defined(op, left, right) || (what == sort::number && !is_exact(op, left, right)))
            return std::nullopt;
          return value{compute<Op>(left, right), what};
        });
  }

  static std::optional<value> apply(tag<mlir_ops::negf> /*op*/, const value& operand) {
    if (operand.format == nullptr) return std::nullopt;
    return value::of(-llvm::APFloat(*operand.format, operand.bits), operand.what);
  }

  template <
      detail::op_among<mlir_ops::addf, mlir_ops::subf, mlir_ops::mulf, mlir_ops::divf,
                       mlir_ops::minimumf, mlir_ops::maximumf, mlir_ops::minnumf, mlir_ops::maxnumf>
          Op>
  static std::optional<value> apply(Op op, const value& first, const value& second) {
    const auto reals = as_floats(first, second);
    if (!reals) return std::nullopt;
    const auto& [left, right] = *reals;
    return value::of(op == mlir_ops::addf       ? left + right
                     : op == mlir_ops::subf     ? left - right
                     : op == mlir_ops::mulf     ? left * right
                     : op == mlir_ops::divf     ? left / right
                     : op == mlir_ops::minimumf ? llvm::minimum(left, right)
                     : op == mlir_ops::maximumf ? llvm::maximum(left, right)
                     : op == mlir_ops::minnumf  ? llvm::minnum(left, right)
                                                : llvm::maxnum(left, right),
                     first.what == second.what ? first.what : sort::floating);
  }

  static std::string to_text(const value& constant) {
    llvm::SmallString<32> text;
    if (constant.format != nullptr) {
      llvm::APFloat(*constant.format, constant.bits).toString(text);
    } else {
      constant.bits.toString(text, 10, constant.bits.getBitWidth() != 1);
    }
    return std::string(text);
  }
  static std::uint64_t hash(const value& constant) { return llvm::hash_value(constant.bits); }

 private:
  using sort = value::sort;
  using integer = llvm::APInt;

  static value truth(bool holds) { return {integer(1, holds ? 1 : 0)}; }

  static bool is_real(const value& constant, scalar literal) {
    if (constant.format == nullptr) return false;
    const std::optional<llvm::APFloat> wanted = from_literal(literal)->in(*constant.format);
    return wanted && wanted->bitcastToAPInt() == constant.bits;
  }

  static std::optional<std::pair<llvm::APFloat, llvm::APFloat>> as_floats(const value& first,
                                                                          const value& second) {
    if (first.format == nullptr || second.format == nullptr) return std::nullopt;
    const llvm::fltSemantics& format = *(first.what == sort::floating ? first : second).format;
    std::optional<llvm::APFloat> left = first.in(format);
    std::optional<llvm::APFloat> right = second.in(format);
    if (!left || !right) return std::nullopt;
    return std::pair(*std::move(left), *std::move(right));
  }

  // Calls `use` with the two at one width, and with the sort of a result. Two numbers get room for
  // their product.
  template <class Use>
  static auto on_integers(const value& first, const value& second, const Use& use)
      -> decltype(use(first.bits, second.bits, sort::integer)) {
    if (first.what == sort::integer && second.what == sort::integer &&
        first.bits.getBitWidth() == second.bits.getBitWidth())
      return use(first.bits, second.bits, sort::integer);
    const bool numbers = first.what == sort::number && second.what == sort::number;
    if (!numbers && first.what != sort::integer && second.what != sort::integer) return {};
    const unsigned width = numbers
                               ? first.bits.getBitWidth() + second.bits.getBitWidth()
                               : (first.what == sort::integer ? first : second).bits.getBitWidth();
    const std::optional<integer> left = first.at(width);
    const std::optional<integer> right = second.at(width);
    if (!left || !right) return {};
    return use(*left, *right, numbers ? sort::number : sort::integer);
  }

  template <class Op>
  static bool is_defined(Op /*op*/, const integer& left, const integer& right) {
    using detail::op_among;
    if constexpr (op_among<Op, ops::shl, ops::shr, mlir_ops::shrui>)
      return right.ult(left.getBitWidth());
    if constexpr (op_among<Op, ops::div, ops::mod, mlir_ops::ceildivsi, mlir_ops::floordivsi>)
      return !right.isZero() && !(left.isMinSignedValue() && right.isAllOnes());
    return !op_among<Op, mlir_ops::divui, mlir_ops::remui, mlir_ops::ceildivui> || !right.isZero();
  }

  // Whether the result for two numbers is the same at any width that holds it.
  template <class Op>
  static bool is_exact(Op op, const integer& left, const integer& right) {
    if (op == ops::shl) return left.shl(right).ashr(right) == left;
    return detail::binary_arithmetic<Op> || !(left.isNegative() || right.isNegative());
  }

  template <class Op>
  static integer compute(const integer& left, const integer& right) {
    namespace with = llvm::APIntOps;
    constexpr Op op;
    if constexpr (op == ops::add) return left + right;
    if constexpr (op == ops::sub) return left - right;
    if constexpr (op == ops::mul) return left * right;
    if constexpr (op == ops::div) return left.sdiv(right);
    if constexpr (op == ops::mod) return left.srem(right);
    if constexpr (op == ops::bit_and) return left & right;
    if constexpr (op == ops::bit_or) return left | right;
    if constexpr (op == ops::bit_xor) return left ^ right;
    if constexpr (op == ops::shl) return left.shl(right);
    if constexpr (op == ops::shr) return left.ashr(right);
    if constexpr (op == ops::min) return with::smin(left, right);
    if constexpr (op == ops::max) return with::smax(left, right);
    if constexpr (op == mlir_ops::divui) return left.udiv(right);
    if constexpr (op == mlir_ops::remui) return left.urem(right);
    if constexpr (op == mlir_ops::shrui) return left.lshr(right);
    if constexpr (op == mlir_ops::minui) return with::umin(left, right);
    if constexpr (op == mlir_ops::maxui) return with::umax(left, right);
    if constexpr (op == mlir_ops::ceildivui)
      return with::RoundingUDiv(left, right, integer::Rounding::UP);
    if constexpr (op == mlir_ops::ceildivsi)
      return with::RoundingSDiv(left, right, integer::Rounding::UP);
    if constexpr (op == mlir_ops::floordivsi)
      return with::RoundingSDiv(left, right, integer::Rounding::DOWN);
  }
};

}  // namespace graft
