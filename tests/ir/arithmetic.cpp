#include <cstdint>
#include <limits>
#include <optional>
#include <stdexcept>
#include <type_traits>

#include <graft/ir/arithmetic.hpp>

#include "support/catch.hpp"

namespace arithmetic_test {

namespace ops = graft::ops;
using graft::division;
using graft::scalar;

// Holds both arithmetics, at 8 bits, against the exact answer.
template <division Division, class Op>
bool agrees(Op op, int first, int second, std::optional<int> exact) {
  if (exact && (*exact < -128 || *exact > 127)) exact.reset();
  const auto plain = graft::integer_arithmetic<std::int8_t, Division>::apply(
      op, static_cast<std::int8_t>(first), static_cast<std::int8_t>(second));
  const graft::scalar_type type = graft::int_type(8);
  const auto typed =
      graft::scalar_arithmetic<Division>::apply(op, scalar{first, type}, scalar{second, type});
  return exact ? plain == *exact && typed == scalar{*exact, type} : !plain && !typed;
}

TEST_CASE("8-bit folds are exact, or decline") {
  const std::optional<int> none;
  int wrong = 0;
  for (int a = -128; a < 128; ++a) {
    for (int b = -128; b<128; b += b> - 10 && b < 10 ? 1 : 7) {
      const int size = b < 0 ? -b : b;
      const int remainder = b == 0 ? 0 : (a % size + size) % size;
      const bool traps = b == 0 || (a == -128 && b == -1);
      const bool all_agree = !traps && (remainder == 0 || (a >= 0 && b > 0));
      const bool right =
          agrees<division::euclidean>(ops::add, a, b, a + b) &&
          agrees<division::euclidean>(ops::sub, a, b, a - b) &&
          agrees<division::euclidean>(ops::mul, a, b, a * b) &&
          agrees<division::euclidean>(ops::min, a, b, a < b ? a : b) &&
          agrees<division::euclidean>(ops::max, a, b, a < b ? b : a) &&
          agrees<division::euclidean>(ops::bit_xor, a, b, a ^ b) &&
          agrees<division::euclidean>(ops::shl, a, b, b >= 0 && b < 8 ? a * (1 << b) : none) &&
          agrees<division::euclidean>(ops::shr, a, b, b >= 0 && b < 8 ? a >> b : none) &&
          agrees<division::euclidean>(ops::mod, a, b, remainder) &&
          agrees<division::euclidean>(ops::div, a, b, b == 0 ? 0 : (a - remainder) / b) &&
          agrees<division::truncating>(ops::div, a, b, traps ? none : a / b) &&
          agrees<division::truncating>(ops::mod, a, b, traps ? none : a % b) &&
          agrees<division::cautious>(ops::div, a, b, all_agree ? a / b : none);
      wrong += right ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("64-bit folds decline at the edges") {
  using arithmetic = graft::scalar_arithmetic<division::euclidean>;
  const scalar least = scalar::of(std::numeric_limits<std::int64_t>::min());
  CHECK_FALSE(arithmetic::apply(ops::neg, least));
  CHECK_FALSE(arithmetic::apply(ops::abs, least));
  CHECK_FALSE(arithmetic::apply(ops::div, least, scalar::of(-1)));
  CHECK(arithmetic::apply(ops::mod, least, scalar::of(-1)) == scalar::of(0));
  CHECK(arithmetic::apply(ops::mod, scalar::of(-1), least) ==
        scalar::of(std::numeric_limits<std::int64_t>::max()));
}

TEST_CASE("scalars of other types") {
  using arithmetic = graft::scalar_arithmetic<>;
  const scalar largest = scalar::of(std::numeric_limits<std::uint64_t>::max());
  const scalar byte{200, graft::uint_type(8)};
  CHECK(arithmetic::compare(ops::lt, scalar::of(-1), largest) == true);
  CHECK(arithmetic::compare(ops::lt, byte, scalar::of(256)) == true);
  CHECK_FALSE(arithmetic::is(largest, scalar::of(-1)));
  CHECK_FALSE(arithmetic::apply(ops::add, byte, byte));
  CHECK_FALSE(arithmetic::apply(ops::add, byte, scalar::of(1)));
  CHECK(arithmetic::apply(ops::bit_not, byte) == scalar{55, graft::uint_type(8)});
  CHECK(arithmetic::apply(ops::mul, scalar::of(1.5), scalar::of(2.0)) == scalar::of(3.0));
  CHECK(arithmetic::apply(ops::neg, scalar::of(0.0)) == scalar::of(-0.0));
  CHECK_FALSE(arithmetic::apply(ops::div, scalar::of(1.0), scalar::of(0.0)));
  CHECK_FALSE(scalar::of(-1).to(graft::uint_type(8)));
  CHECK_FALSE(scalar::of(2).to(graft::bool_type()));
  CHECK_FALSE(scalar::of(16777217).to(graft::float_type(32)));
}

template <unsigned Bits>
concept is_width = requires { typename std::bool_constant<graft::int_type(Bits).is_signed()>; };
static_assert(is_width<255> && !is_width<256>);

TEST_CASE("a type that is too wide is refused") {
  CHECK(graft::uint_type(255).bits == 255);
  CHECK_THROWS_AS(graft::int_type(256), std::invalid_argument);
  CHECK_THROWS_AS(graft::uint_type(320), std::invalid_argument);
  CHECK_THROWS_AS(graft::float_type(256), std::invalid_argument);
}

}  // namespace arithmetic_test
