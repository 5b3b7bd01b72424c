// A typed machine number: the literals of rules, and a ready-made constant for typed IRs.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>

#include <graft/ir/detail/refuse.hpp>

namespace graft {

enum class scalar_code : std::uint8_t {
  signed_integer,
  unsigned_integer,
  floating,
  boolean,
  brain_floating
};

struct scalar_type {
  scalar_code code;
  std::uint8_t bits;

  constexpr bool is_signed() const { return code == scalar_code::signed_integer; }
  constexpr bool is_unsigned() const { return code == scalar_code::unsigned_integer; }
  constexpr bool is_integer() const { return is_signed() || is_unsigned(); }
  constexpr bool is_float() const {
    return code == scalar_code::floating || code == scalar_code::brain_floating;
  }
  constexpr bool is_boolean() const { return code == scalar_code::boolean; }
  friend constexpr bool operator==(scalar_type first, scalar_type second) {
    return std::bit_cast<std::uint16_t>(first) == std::bit_cast<std::uint16_t>(second);
  }
};

namespace detail {

constexpr std::uint8_t checked_width(unsigned bits) {
  if (bits > UINT8_MAX) refuse_argument("graft: a scalar_type has at most 255 bits");
  return static_cast<std::uint8_t>(bits);
}

}  // namespace detail

/// More than 255 bits is a compile error in a constant expression. At run time it throws
/// `std::invalid_argument`; without exceptions it prints the message and aborts.
constexpr scalar_type int_type(unsigned bits = 64) {
  return {scalar_code::signed_integer, detail::checked_width(bits)};
}
constexpr scalar_type uint_type(unsigned bits = 64) {
  return {scalar_code::unsigned_integer, detail::checked_width(bits)};
}
constexpr scalar_type float_type(unsigned bits = 64) {
  return {scalar_code::floating, detail::checked_width(bits)};
}
/// bfloat16, which has the exponent of a 32-bit float.
constexpr scalar_type bfloat_type() { return {scalar_code::brain_floating, 16}; }
constexpr scalar_type bool_type() { return {scalar_code::boolean, 1}; }

/// Equality is exact: the types agree, and `0.0` is not `-0.0`.
struct scalar {
  std::int64_t bits;  ///< An integer's value, or the representation of a `double`.
  scalar_type type;

  static constexpr scalar of(bool value) { return {value ? 1 : 0, bool_type()}; }
  template <std::integral Integer>
  static constexpr scalar of(Integer value) {
    const auto bits = static_cast<std::int64_t>(value);
    return {bits, std::unsigned_integral<Integer> && bits < 0 ? uint_type() : int_type()};
  }
  template <std::floating_point Float>
  static constexpr scalar of(Float value) {
    return {std::bit_cast<std::int64_t>(static_cast<double>(value)), float_type()};
  }

  constexpr double as_double() const {
    if (type.is_float()) return std::bit_cast<double>(bits);
    return type.is_unsigned() ? static_cast<double>(static_cast<std::uint64_t>(bits))
                              : static_cast<double>(bits);
  }

  /// The same number in another type, if that holds it. Only a narrower float rounds.
  GRAFT_INLINE constexpr std::optional<scalar> to(scalar_type target) const {
    if (target == type) return *this;
    return target.is_float() ? to_float(target) : to_integer(target);
  }

  friend constexpr bool operator==(const scalar&, const scalar&) = default;

 private:
  GRAFT_NOINLINE constexpr std::optional<scalar> to_float(scalar_type target) const {
    const double wide = as_double();
    const double largest = std::numeric_limits<float>::max();
    if (target.bits < 64 && (wide > largest || wide < -largest)) return std::nullopt;
    const double held = target.bits < 64 ? static_cast<float>(wide) : wide;
    if (!type.is_float() && (held != wide || wide >= 0x1p53 || wide <= -0x1p53)) {
      return std::nullopt;
    }
    return scalar{std::bit_cast<std::int64_t>(held), target};
  }

  GRAFT_INLINE constexpr std::optional<scalar> to_integer(scalar_type target) const {
    if (type.is_float()) return std::nullopt;
    if (bits < 0 && type.is_signed() != target.is_signed()) return std::nullopt;
    if (target.bits < 64) {
      const std::int64_t high = bits >> (target.is_signed() ? target.bits - 1 : target.bits);
      if (high != 0 && !(target.is_signed() && high == -1)) return std::nullopt;
    }
    return scalar{bits, target};
  }
};

}  // namespace graft
