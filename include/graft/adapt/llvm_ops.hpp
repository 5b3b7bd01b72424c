// The words of rules for LLVM IR: operator tags, queries, and the arithmetic of folds. This header
// includes nothing of LLVM, so rule sets can be checked and proved without it.
//
// The usual tags are the signed instructions: `/` is sdiv, `%` srem, `>>` ashr, `<` icmp slt, and
// `min` is llvm.smin. LLVM has no negation or complement: write `0 - x` and `x ^ -1`.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>

#include <graft/ir/arithmetic.hpp>
#include <graft/ir/detail/config.hpp>
#include <graft/pattern/query.hpp>

namespace graft {

/// What lets an instruction give poison for operands that are not.
enum class llvm_flag : std::uint8_t { nsw, nuw, exact, disjoint, nneg, any };

namespace detail {

// Forced inline: one call that is given the match would keep all of its state in memory.
template <llvm_flag Flag>
struct llvm_flag_query {
  static constexpr bool names_no_capture = true;

  GRAFT_INLINE constexpr bool operator()(const auto& match, const auto& view) const {
    return match.traits().has_flag(view, Flag);
  }
};

}  // namespace detail

namespace llvm_ops {

inline constexpr op<"udiv", 2> udiv;
inline constexpr op<"urem", 2> urem;
inline constexpr op<"lshr", 2> lshr;

inline constexpr op<"ult", 2, comparison, "ugt"> ult;
inline constexpr op<"ule", 2, comparison, "uge"> ule;
inline constexpr op<"ugt", 2, comparison, "ult"> ugt;
inline constexpr op<"uge", 2, comparison, "ule"> uge;

inline constexpr op<"trunc", 1, conversion> trunc;
inline constexpr op<"zext", 1, conversion> zext;
inline constexpr op<"sext", 1, conversion> sext;

inline constexpr op<"umin", 2, commutative> umin;
inline constexpr op<"umax", 2, commutative> umax;
inline constexpr op<"uadd_sat", 2, commutative> uadd_sat;
inline constexpr op<"sadd_sat", 2, commutative> sadd_sat;
inline constexpr op<"usub_sat", 2> usub_sat;
inline constexpr op<"ssub_sat", 2> ssub_sat;
inline constexpr op<"ctpop", 1> ctpop;
inline constexpr op<"ctlz", 1> ctlz;
inline constexpr op<"cttz", 1> cttz;
inline constexpr op<"bswap", 1> bswap;
inline constexpr op<"bitreverse", 1> bitreverse;
inline constexpr op<"fshl", 3> fshl;
inline constexpr op<"fshr", 3> fshr;

// A pattern matches an instruction whatever its flags. To ask for one: `where(x + y, has_nsw)`.
inline constexpr auto has_nsw = query<"has_nsw">(detail::llvm_flag_query<llvm_flag::nsw>{});
inline constexpr auto has_nuw = query<"has_nuw">(detail::llvm_flag_query<llvm_flag::nuw>{});
inline constexpr auto has_exact = query<"has_exact">(detail::llvm_flag_query<llvm_flag::exact>{});
inline constexpr auto has_disjoint =
    query<"has_disjoint">(detail::llvm_flag_query<llvm_flag::disjoint>{});
inline constexpr auto has_nneg = query<"has_nneg">(detail::llvm_flag_query<llvm_flag::nneg>{});
inline constexpr auto has_flags = query<"has_flags">(detail::llvm_flag_query<llvm_flag::any>{});

inline constexpr auto never_poison = query<"never_poison">(
    [](const auto& match, const auto& view) { return match.traits().never_poison(view); });
inline constexpr auto never_undef = query<"never_undef">(
    [](const auto& match, const auto& view) { return match.traits().never_undef(view); });

}  // namespace llvm_ops

/// An integer constant of at most 64 bits, or the element that a constant vector repeats.
struct llvm_integer {
  /// The width of a plain number, such as a literal. It takes the width of what it meets, if it
  /// fits there as a signed or an unsigned number.
  static constexpr unsigned number = 0;
  /// The width of a folded `trunc`. It is cut to the width of what it meets.
  static constexpr unsigned truncated = 65;

  std::uint64_t bits;  ///< zero-extended
  unsigned width;

  GRAFT_INLINE constexpr bool has_width() const { return width != number && width != truncated; }

  GRAFT_INLINE constexpr std::int64_t as_signed() const {
    const unsigned spare = (64 - width) % 64;
    return static_cast<std::int64_t>(bits << spare) >> spare;
  }

  /// The low bits of `value`. A plain number keeps all.
  GRAFT_INLINE static constexpr llvm_integer wrapped(std::uint64_t value, unsigned width) {
    return {value & ~std::uint64_t{0} >> (64 - width) % 64, width};
  }

  /// This value at a width of at most 64 bits, if it can have that.
  GRAFT_INLINE constexpr std::optional<llvm_integer> at(unsigned target) const {
    if (target == width) return *this;
    if (has_width() || target == number) return std::nullopt;
    if (bits <= 1) return llvm_integer{bits, target};  // the usual literals cost no test
    llvm_integer cut = wrapped(bits, target);
    const bool fits = cut.bits == bits || cut.as_signed() == static_cast<std::int64_t>(bits);
    return fits || width == truncated ? std::optional{cut} : std::nullopt;
  }

  friend constexpr bool operator==(llvm_integer, llvm_integer) = default;
};

/// Wraps as LLVM's instructions do without flags. There is no result where the instruction gives
/// poison or is undefined: a shift by the width or more, division by 0, and `MIN / -1`.
struct llvm_arithmetic {
  using value = llvm_integer;

  static constexpr std::optional<value> from_literal(scalar literal) {
    if (literal.type.is_float()) return std::nullopt;
    return value{static_cast<std::uint64_t>(literal.bits),
                 literal.type.is_boolean() ? 1 : value::number};
  }
  static constexpr std::optional<value> from_literal(scalar literal, value /*sibling*/) {
    return from_literal(literal);
  }

  /// `true` and `false` match only i1. Both 255 and -1 match an i8 with all bits set.
  GRAFT_INLINE static constexpr bool is(value constant, scalar literal) {
    if (literal.type.is_float() || (literal.type.is_boolean() && constant.width != 1)) return false;
    return literal.bits < 0 ? constant.as_signed() == literal.bits
                            : constant.bits == static_cast<std::uint64_t>(literal.bits);
  }

  template <detail::relation Op>
  GRAFT_INLINE static constexpr std::optional<bool> compare(Op op, value first, value second) {
    if (!unify(first, second)) return std::nullopt;
    if (op == ops::eq || op == ops::ne) return detail::relate(op, first.bits, second.bits);
    return detail::relate(op, first.as_signed(), second.as_signed());
  }

  template <detail::op_among<ops::neg, ops::bit_not, ops::abs> Op>
  GRAFT_INLINE static constexpr std::optional<value> apply(Op op, value operand) {
    if (operand.width == value::truncated) return std::nullopt;
    if (op == ops::abs && operand.as_signed() >= 0) return operand;
    return value::wrapped(op == ops::bit_not ? ~operand.bits : 0 - operand.bits, operand.width);
  }

  /// A fold does not know the type that it converts to, so the result has no width yet.
  template <detail::op_among<llvm_ops::trunc, llvm_ops::zext, llvm_ops::sext> Op>
  GRAFT_INLINE static constexpr std::optional<value> apply(Op op, value operand) {
    if (op == llvm_ops::trunc) return value{operand.bits, value::truncated};
    if (!operand.has_width()) return std::nullopt;
    if (op == llvm_ops::zext && operand.bits >> 63U != 0) return std::nullopt;
    return value{op == llvm_ops::zext ? operand.bits : signed_bits(operand), value::number};
  }

  template <detail::op_among<llvm_ops::ctpop, llvm_ops::ctlz, llvm_ops::cttz, llvm_ops::bswap,
                             llvm_ops::bitreverse>
                Op>
  GRAFT_INLINE static constexpr std::optional<value> apply(Op op, value operand) {
    if (!operand.has_width()) return std::nullopt;
    auto [bits, width] = operand;
    if (op == llvm_ops::bitreverse) return reversed(operand, 1);
    if (op == llvm_ops::bswap && width % 16 != 0) return std::nullopt;
    if (op == llvm_ops::bswap) return reversed(operand, 8);
    if (op == llvm_ops::ctpop) return value{static_cast<unsigned>(std::popcount(bits)), width};
    if (op == llvm_ops::ctlz)
      return value{width - static_cast<unsigned>(std::bit_width(bits)), width};
    return value{bits == 0 ? width : static_cast<unsigned>(std::countr_zero(bits)), width};
  }

  template <class Op>
    requires detail::binary_arithmetic<Op> ||
             detail::op_among<Op, llvm_ops::udiv, llvm_ops::urem, llvm_ops::lshr, llvm_ops::umin,
                              llvm_ops::umax, llvm_ops::uadd_sat, llvm_ops::sadd_sat,
                              llvm_ops::usub_sat, llvm_ops::ssub_sat>
  GRAFT_INLINE static constexpr std::optional<value> apply(Op op, value first, value second) {
    if (!unify(first, second) || !is_defined(op, first, second)) return std::nullopt;
    return value::wrapped(compute(op, first, second), first.width);
  }

  template <detail::op_among<llvm_ops::ult, llvm_ops::ule, llvm_ops::ugt, llvm_ops::uge> Op>
  GRAFT_INLINE static constexpr std::optional<value> apply(Op op, value first, value second) {
    if (!unify(first, second)) return std::nullopt;
    const bool holds = first.bits == second.bits ? op == llvm_ops::ule || op == llvm_ops::uge
                                                 : (first.bits < second.bits) ==
                                                       (op == llvm_ops::ult || op == llvm_ops::ule);
    return value{holds ? 1U : 0U, 1};
  }

  template <detail::op_among<llvm_ops::fshl, llvm_ops::fshr> Op>
  GRAFT_INLINE static constexpr std::optional<value> apply(Op op, value high, value low,
                                                           value amount) {
    if (!high.has_width())
      high = high.at(low.has_width() ? low.width : amount.width).value_or(high);
    if (!high.has_width() || !unify(high, low) || !unify(high, amount)) return std::nullopt;
    const std::uint64_t count = amount.bits % high.width;
    if (count == 0) return op == llvm_ops::fshl ? high : low;
    const std::uint64_t left = op == llvm_ops::fshl ? count : high.width - count;
    return value::wrapped(high.bits << left | low.bits >> (high.width - left), high.width);
  }

 private:
  static constexpr std::uint64_t signed_bits(value operand) {
    return static_cast<std::uint64_t>(operand.as_signed());
  }
  static constexpr std::uint64_t sign_bit(value like) {
    return std::uint64_t{1} << (like.width - 1) % 64;
  }

  // Gives the two one width. Plain numbers stay so, and are computed with 64 bits.
  GRAFT_INLINE static constexpr bool unify(value& first, value& second) {
    if (first.width == second.width) return first.width != value::truncated;
    if (first.has_width()) return fit(second, first.width);
    return second.has_width() && fit(first, second.width);
  }
  GRAFT_INLINE static constexpr bool fit(value& operand, unsigned width) {
    std::optional<value> fitted = operand.at(width);
    if (fitted) operand = {fitted->bits, width};
    return fitted.has_value();
  }

  static constexpr value reversed(value operand, unsigned unit) {
    std::uint64_t result = 0;
    for (unsigned at = 0; at < operand.width; at += unit)
      result = result << unit | value::wrapped(operand.bits >> at, unit).bits;
    return {result, operand.width};
  }

  template <class Op>
  GRAFT_INLINE static constexpr bool is_defined(Op op, value first, value second) {
    if (op == ops::shl || op == ops::shr || op == llvm_ops::lshr)
      return second.bits < (first.has_width() ? first.width : 64);
    if (op == ops::div || op == ops::mod)
      return second.bits != 0 && (first.bits != sign_bit(first) || second.as_signed() != -1);
    return second.bits != 0 || (op != llvm_ops::udiv && op != llvm_ops::urem);
  }

  template <class Op>
  GRAFT_INLINE static constexpr std::uint64_t compute(Op op, value first, value second) {
    const std::uint64_t left = first.bits;
    const std::uint64_t right = second.bits;
    if (op == ops::add) return left + right;
    if (op == ops::sub) return left - right;
    if (op == ops::mul) return left * right;
    if (op == ops::div) return static_cast<std::uint64_t>(first.as_signed() / second.as_signed());
    if (op == ops::mod) return static_cast<std::uint64_t>(first.as_signed() % second.as_signed());
    if (op == llvm_ops::udiv) return left / right;
    if (op == llvm_ops::urem) return left % right;
    if (op == ops::bit_and) return left & right;
    if (op == ops::bit_or) return left | right;
    if (op == ops::bit_xor) return left ^ right;
    if (op == ops::shl) return left << right;
    if (op == ops::shr) return static_cast<std::uint64_t>(first.as_signed() >> right);
    if (op == llvm_ops::lshr) return left >> right;
    if (op == ops::min || op == ops::max)
      return (first.as_signed() < second.as_signed()) == (op == ops::min) ? left : right;
    if (op == llvm_ops::umin || op == llvm_ops::umax)
      return (left < right) == (op == llvm_ops::umin) ? left : right;
    if (op == llvm_ops::usub_sat) return left < right ? 0 : left - right;
    if (op == llvm_ops::uadd_sat)
      return value::wrapped(left + right, first.width).bits < left ? ~0ULL : left + right;
    // Signed saturation. Overflow leaves a sign that the operands rule out.
    const std::uint64_t sign = sign_bit(first);
    const std::uint64_t exact = op == llvm_ops::sadd_sat ? left + right : left - right;
    const std::uint64_t pulls = op == llvm_ops::sadd_sat ? right : ~right;
    if (((exact ^ left) & (exact ^ pulls) & sign) == 0) return exact;
    return (left & sign) != 0 ? sign : sign - 1;
  }
};

}  // namespace graft
