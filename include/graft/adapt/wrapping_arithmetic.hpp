// Arithmetic modulo 2^width for guards and folds, at any width. The numbers are
// Boost.Multiprecision's, or GMP's if you include <gmpxx.h> and name `mpz_class`.
//
//   using arithmetic = graft::wrapping_arithmetic<>;  // each constant has a width of its own
//   static graft::bit_vector<> value_of(view n) { return {n->number, {256, false}}; }
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <graft/adapt/exact_arithmetic.hpp>

namespace graft {

struct bit_format {
  /// 0 is for a rule's literal that has met no constant yet. It is exact, and does not wrap.
  unsigned width;
  bool is_signed;

  friend constexpr bool operator==(bit_format, bit_format) = default;
};

/// An integer that is always in the range of its format.
template <big_integer Integer = detail::big::default_integer>
class bit_vector {
 public:
  /// Wraps the number.
  bit_vector(Integer number, bit_format format) : number_(std::move(number)), format_(format) {
    if (format.width == 0) return;
    const Integer modulus = detail::big::power_of_two<Integer>(format.width);
    number_ &= Integer(modulus - 1);
    if (format.is_signed && !detail::big::fits(number_, format.width - 1)) number_ -= modulus;
  }

  const Integer& number() const { return number_; }
  bit_format format() const { return format_; }

  /// For `make_constant`. Nothing if the format is another, or if a literal does not fit: that
  /// takes the width's bits as either a signed or an unsigned number, so -1 is all ones.
  std::optional<bit_vector> to(bit_format target) const {
    if (target == format_) return *this;
    if (format_.width != 0 || target.width == 0) return std::nullopt;
    const bool fits = number_ < 0 ? detail::big::fits(Integer(number_ + 1), target.width - 1)
                                  : detail::big::fits(number_, target.width);
    if (!fits) return std::nullopt;
    return bit_vector(number_, target);
  }

  friend bool operator==(const bit_vector& first, const bit_vector& second) {
    return first.format_ == second.format_ && first.number_ == second.number_;
  }

 private:
  Integer number_;
  bit_format format_;
};

/// Operands share a format, which a literal takes from the other operand. A comparison, a shift
/// and a power may mix formats. A shift by the width or more declines.
template <big_integer Integer = detail::big::default_integer,
          division Division = division::cautious>
struct wrapping_arithmetic {
  using value = bit_vector<Integer>;

  static std::optional<value> from_literal(scalar literal) {
    return in_format(exact::from_literal(literal), unsized);
  }
  static std::optional<value> from_literal(scalar literal, const value& /*sibling*/) {
    return from_literal(literal);
  }
  static std::optional<value> from_literal(const wide_number& literal) {
    return in_format(exact::from_literal(literal), unsized);
  }
  static bool is(const value& constant, scalar literal) {
    const std::optional<value> wanted = from_literal(literal);
    return wanted && compare(ops::eq, constant, *wanted).value_or(false);
  }
  static std::string to_text(const value& constant) { return exact::to_text(constant.number()); }
  static std::uint64_t hash(const value& constant) { return exact::hash(constant.number()); }

  /// `==` and `!=` read a literal as a pattern does, so -1 equals all ones. Order is by number.
  template <detail::relation Op>
  static std::optional<bool> compare(Op op, const value& first, const value& second) {
    if constexpr (detail::op_among<Op, ops::eq, ops::ne>) {
      if (const auto both = alike(first, second))
        return exact::compare(op, both->first.number(), both->second.number());
    }
    return exact::compare(op, first.number(), second.number());
  }

  template <detail::unary_arithmetic Op>
  static std::optional<value> apply(Op /*op*/, const value& operand) {
    return value(detail::big::compute<Op>(operand.number()), operand.format());
  }

  template <detail::big::binary_op Op>
  static std::optional<value> apply(Op op, const value& first, const value& second) {
    constexpr bool counts = detail::op_among<Op, ops::shl, ops::shr, ops::pow>;
    if (first.format().width == 0 && second.format().width == 0)
      return in_format(exact::apply(op, first.number(), second.number()), unsized);
    if (counts && first.format().width != 0) return wrapped<Op>(first, second.number());
    const auto both = alike(first, second);
    if (!both) return std::nullopt;
    return wrapped<Op>(both->first, both->second.number());
  }

 private:
  using exact = big_integer_arithmetic<Integer, Division>;
  static constexpr bit_format unsized{0, true};

  static std::optional<value> in_format(std::optional<Integer> number, bit_format format) {
    if (!number) return std::nullopt;
    return value(*std::move(number), format);
  }

  static std::optional<std::pair<value, value>> alike(const value& first, const value& second) {
    const bit_format format = first.format().width != 0 ? first.format() : second.format();
    std::optional<value> left = first.to(format);
    std::optional<value> right = second.to(format);
    if (!left || !right) return std::nullopt;
    return std::pair(*std::move(left), *std::move(right));
  }

  template <class Op>
  static std::optional<value> wrapped(const value& first, const Integer& right) {
    namespace big = detail::big;
    using detail::op_among;
    const Integer& left = first.number();
    const bit_format format = first.format();
    if constexpr (op_among<Op, ops::div, ops::mod>) {
      // Where the quotient overflows, hardware traps, and on the remainder too.
      if (Division != division::euclidean && right == -1 && left < 0 &&
          !big::fits(left, format.width - 1))
        return std::nullopt;
      return in_format(big::divide<Division, op_among<Op, ops::div>>(left, right), format);
    } else if constexpr (op_among<Op, ops::shl, ops::shr>) {
      if (right < 0 || right >= format.width) return std::nullopt;
      const unsigned count = big::as_unsigned(right);
      return value(op_among<Op, ops::shl> ? Integer(left << count) : big::shift_right(left, count),
                   format);
    } else if constexpr (op_among<Op, ops::pow>) {
      const auto wrap = [&](Integer& product) {
        product = value(product, format).number();
        return true;
      };
      // It takes up to a product for each bit of the exponent.
      if (!big::fits(right, most_exponent_bits)) return std::nullopt;
      return in_format(big::power(left, right, wrap), format);
    } else {
      return value(big::compute<Op>(left, right), format);
    }
  }

  static constexpr unsigned most_exponent_bits = 4096;
};

}  // namespace graft
