// The arithmetics over big numbers against GMP's C functions, and rules on IRs with such constants.
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <gmpxx.h>

#include <graft/adapt/wrapping_arithmetic.hpp>
#include <graft/check/assertions.hpp>
#include <graft/check/exhaustive.hpp>
#include <graft/check/smt.hpp>
#include <graft/check/termination.hpp>
#include <graft/check/z3.hpp>
#include <graft/ir/print.hpp>
#include <graft/rewrite/drivers.hpp>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace numbers_test {

using namespace graft::dsl;
using namespace graft::placeholders;
namespace ops = graft::ops;
using boost::multiprecision::cpp_int;
using boost::multiprecision::cpp_rational;
using graft::division;
using graft::numeral;
using graft::scalar;

// Small, or of up to 300 bits and often next to a power of two.
mpz_class random_integer(support::random& random) {
  if (random.one_in(3)) return random.between(-3, 9);
  const std::size_t bits = random.one_in(2) ? 64 * random.below(4) : random.below(300);
  mpz_class number = 0;
  if (random.one_in(2)) {
    number = (mpz_class(1) << bits) + random.between(-1, 1);
  } else {
    for (std::size_t i = 0; i < bits; i += 16) number = (number << 16) + random.between(0, 65535);
  }
  return random.one_in(2) ? number : mpz_class(-number);
}

template <class Number>
Number from_text(const std::string& text) {
  return Number(text.c_str());
}

template <class Arithmetic>
std::string shown(const std::optional<typename Arithmetic::value>& value) {
  return value ? Arithmetic::to_text(*value) : "none";
}
template <class Number>
std::string expected(const std::optional<Number>& number) {
  return number ? number->get_str() : "none";
}

// The exact answer. A shift or a power is given a small count.
std::optional<mpz_class> reference(std::string_view op, division how, const mpz_class& first,
                                   const mpz_class& second) {
  mpz_class result;
  const auto with = [&](auto function, auto right) {
    function(result.get_mpz_t(), first.get_mpz_t(), right);
    return result;
  };
  const mpz_srcptr right = second.get_mpz_t();
  if (op == "/" || op == "%") {
    if (second == 0) return how == division::euclidean ? std::optional(second) : std::nullopt;
    const mpz_class truncated = with(mpz_tdiv_q, right);
    const mpz_class floored = with(mpz_fdiv_q, right);
    const mpz_class euclidean = second > 0 ? floored : with(mpz_cdiv_q, right);
    if (how == division::cautious && (truncated != floored || truncated != euclidean))
      return std::nullopt;
    const mpz_class& quotient = how == division::euclidean ? euclidean : truncated;
    return op == "/" ? quotient : mpz_class(first - quotient * second);
  }
  if (op == "<<" || op == ">>" || op == "pow") {
    if (second < 0 || (op == "pow" && first == 0 && second == 0)) return std::nullopt;
    return with(op == "<<"   ? mpz_mul_2exp
                : op == ">>" ? mpz_fdiv_q_2exp
                             : mpz_pow_ui,
                second.get_ui());
  }
  if (op == "min" || op == "max") return (cmp(first, second) < 0) == (op == "min") ? first : second;
  return with(op == "+"   ? mpz_add
              : op == "-" ? mpz_sub
              : op == "*" ? mpz_mul
              : op == "&" ? mpz_and
              : op == "|" ? mpz_ior
                          : mpz_xor,
              right);
}

// Calls `check(op, first, second)` for each binary operator on random operands.
template <class Check>
void for_random_folds(const Check& check) {
  support::random random(3);
  for (int round = 0; round < 300; ++round) {
    const mpz_class first = random_integer(random);
    const auto each = [&](const mpz_class& second, auto... op) { (check(op, first, second), ...); };
    each(random_integer(random), ops::add, ops::sub, ops::mul, ops::div, ops::mod, ops::min,
         ops::max, ops::bit_and, ops::bit_or, ops::bit_xor);
    each(random.between(-1, random.one_in(2) ? 4 : 140), ops::shl, ops::shr, ops::pow);
  }
}

template <class Integer, division Division>
void check_integers() {
  constexpr unsigned most_bits = 400;
  using arithmetic = graft::big_integer_arithmetic<Integer, Division, most_bits>;
  for_random_folds([](auto op, const mpz_class& first, const mpz_class& second) {
    std::optional<mpz_class> exact = reference(op.name, Division, first, second);
    if (exact && mpz_sizeinbase(exact->get_mpz_t(), 2) > most_bits) exact.reset();
    const auto left = from_text<Integer>(first.get_str());
    const auto right = from_text<Integer>(second.get_str());
    INFO(first.get_str() << ' ' << op.name << ' ' << second.get_str());
    REQUIRE(shown<arithmetic>(arithmetic::apply(op, left, right)) == expected(exact));
    REQUIRE(arithmetic::compare(ops::lt, left, right) == (cmp(first, second) < 0));
    REQUIRE(shown<arithmetic>(arithmetic::apply(ops::bit_not, left)) ==
            mpz_class(~first).get_str());
  });
}

TEST_CASE("big integer folds are exact, or decline past the limit") {
  check_integers<cpp_int, division::euclidean>();
  check_integers<mpz_class, division::cautious>();
}

mpz_class wrapped(const mpz_class& number, graft::bit_format format) {
  const mpz_class offset = format.is_signed ? mpz_class(1) << (format.width - 1) : mpz_class(0);
  mpz_class result = number + offset;
  mpz_fdiv_r_2exp(result.get_mpz_t(), result.get_mpz_t(), format.width);
  return result - offset;
}

template <class Integer, division Division>
void check_wrapping() {
  using arithmetic = graft::wrapping_arithmetic<Integer, Division>;
  support::random random(5);
  for_random_folds([&](auto op, const mpz_class& one, const mpz_class& other) {
    constexpr unsigned widths[] = {1, 2, 7, 64, 65, 128, 256, 1000};
    const graft::bit_format format{random.pick(widths), random.one_in(2)};
    const mpz_class first = wrapped(one, format);
    const mpz_class second = wrapped(other, format);
    if (op == ops::pow && second > 1000) return;  // too large for the reference
    const bool is_shift = op == ops::shl || op == ops::shr;
    std::optional<mpz_class> exact;
    if (!is_shift || second < format.width) exact = reference(op.name, Division, first, second);
    const bool traps = (op == ops::div || op == ops::mod) && Division != division::euclidean &&
                       second == -1 && wrapped(-first, format) != -first;
    if (traps) exact.reset();
    if (exact) exact = wrapped(*exact, format);
    INFO(first.get_str() << ' ' << op.name << ' ' << second.get_str() << " in " << format.width);
    REQUIRE(shown<arithmetic>(arithmetic::apply(op, {from_text<Integer>(one.get_str()), format},
                                                {from_text<Integer>(other.get_str()), format})) ==
            expected(exact));
  });
}

TEST_CASE("wrapping folds are exact modulo the width") {
  check_wrapping<cpp_int, division::cautious>();
  check_wrapping<mpz_class, division::truncating>();
  check_wrapping<mpz_class, division::euclidean>();
}

TEST_CASE("a literal takes a wrapping constant's format if its bits fit") {
  using arithmetic = graft::wrapping_arithmetic<>;
  const arithmetic::value ones(255, {8, false});
  const auto sum = [&](int literal) {
    return shown<arithmetic>(
        arithmetic::apply(ops::add, *arithmetic::from_literal(scalar::of(literal)), ones));
  };
  CHECK(sum(255) + sum(-128) + sum(256) + sum(-129) == "254127nonenone");
  CHECK(arithmetic::is(ones, scalar::of(-1)));
  CHECK_FALSE(arithmetic::is(ones, scalar::of(511)));
  CHECK(arithmetic::compare(ops::lt, ones, *arithmetic::from_literal(scalar::of(256))) == true);
  CHECK_FALSE(arithmetic::apply(ops::add, ones, {1, {9, false}}));
  CHECK(shown<arithmetic>(arithmetic::apply(ops::neg, ones)) == "1");
  CHECK(shown<arithmetic>(arithmetic::apply(ops::pow, {3, {8, false}},
                                            {cpp_int(1) << 200, {256, false}})) == "1");
}

TEMPLATE_TEST_CASE("rational folds are exact and in lowest terms", "", cpp_rational, mpq_class) {
  using arithmetic = graft::rational_arithmetic<TestType>;
  support::random random(9);
  const auto random_fraction = [&](TestType& same) {
    const std::string above = random_integer(random).get_str();
    const std::string text = above + '/' + mpz_class(abs(random_integer(random)) + 1).get_str();
    same = *arithmetic::from_literal(graft::wide_number(text));
    mpq_class fraction(text);
    fraction.canonicalize();
    return fraction;
  };
  for (int round = 0; round < 200; ++round) {
    TestType left;
    TestType right;
    const mpq_class first = random_fraction(left);
    const mpq_class second = random_fraction(right);
    const auto gives = [&](auto op, const TestType& operand,
                           const std::optional<mpq_class>& exact) {
      INFO(first.get_str() << ' ' << op.name << ' ' << arithmetic::to_text(operand));
      REQUIRE(shown<arithmetic>(arithmetic::apply(op, left, operand)) == expected(exact));
    };
    gives(ops::add, right, first + second);
    gives(ops::sub, right, first - second);
    gives(ops::mul, right, first * second);
    gives(ops::div, right, second == 0 ? std::nullopt : std::optional<mpq_class>(first / second));
    gives(ops::max, right, first < second ? second : first);
    gives(ops::pow, -3,
          first == 0 ? std::nullopt : std::optional<mpq_class>(1 / (first * first * first)));
    gives(ops::pow, TestType(1) / 2, std::nullopt);
    REQUIRE((arithmetic::hash(left) == arithmetic::hash(right)) == (first == second));
  }
}

TEST_CASE("a fold that would explode declines at once") {
  using integers = graft::big_integer_arithmetic<>;
  const cpp_int huge = cpp_int(1) << 100;
  CHECK(integers::apply(ops::shl, 1, graft::default_max_bits - 1));
  CHECK_FALSE(integers::apply(ops::shl, 1, graft::default_max_bits));
  CHECK_FALSE(integers::apply(ops::shl, 1, huge));
  CHECK_FALSE(integers::apply(ops::pow, 2, huge));
  CHECK(shown<integers>(integers::apply(ops::pow, -1, huge + 1)) == "-1");
  CHECK_FALSE(graft::rational_arithmetic<>::apply(ops::pow, cpp_rational(1, 2), huge));
}

TEST_CASE("machine literals keep their value") {
  using integers = graft::big_integer_arithmetic<mpz_class>;
  CHECK(shown<integers>(integers::from_literal(scalar::of(UINT64_MAX))) == "18446744073709551615");
  CHECK(shown<integers>(integers::from_literal(scalar::of(INT64_MIN))) == "-9223372036854775808");
  CHECK_FALSE(integers::from_literal(scalar::of(1.0)));
  CHECK_FALSE(integers::from_literal(graft::wide_number("1/2")));
}

enum class Kind { number, name, add, mul, div, mod };

template <class Arithmetic>
struct tree {
  using arithmetic = Arithmetic;
  using value = typename Arithmetic::value;
  struct Node;
  using node = std::shared_ptr<const Node>;
  struct Node {
    Kind kind;
    std::optional<value> number;
    std::vector<node> operands;
  };
  using kinds =
      graft::kinds<graft::kind<ops::constant, Kind::number>, graft::kind<ops::variable, Kind::name>,
                   graft::kind<ops::add, Kind::add>, graft::kind<ops::mul, Kind::mul>,
                   graft::kind<ops::div, Kind::div>, graft::kind<ops::mod, Kind::mod>>;
  static constexpr bool pure = true;

  static node make(Kind own, std::optional<value> number = {}, std::vector<node> operands = {}) {
    return std::make_shared<Node>(Node{own, std::move(number), std::move(operands)});
  }
  static node number(value own) { return make(Kind::number, std::move(own)); }
  static node p() { return make(Kind::name); }
  static node of(Kind own, node left, node right) {
    return make(own, {}, {std::move(left), std::move(right)});
  }

  static Kind kind(const node& n) { return n->kind; }
  static node operand(const node& n, std::size_t index) { return n->operands[index]; }
  static bool same_payload(const node& one, const node& other) {
    return one->number == other->number;
  }
  static std::string_view label(const node& n) { return n->kind == Kind::name ? "p" : ""; }
  static const value& value_of(const node& n) { return *n->number; }
  static node rebuild(const node& old, std::span<node> all) {
    return of(old->kind, all[0], all[1]);
  }
  static node build(Kind own, std::span<node> all, const graft::site<node>& /*where*/) {
    return of(own, all[0], all[1]);
  }
  static node make_constant(const value& own, const graft::site<node>& /*where*/) {
    return number(own);
  }
};

template <const auto& Rules, class Ir>
std::string simplified(const typename Ir::node& term) {
  return graft::to_string(graft::rewrite<Rules>(term, Ir{}).node, Ir{});
}

inline constexpr auto two_to_64 = numeral<"0x10000000000000000">;
inline constexpr auto negated =
    graft::query<"negated">([]<class Number>(const Number& number) -> Number { return -number; });

// Without its return type, that query would be refused.
template <class Result, class Arithmetic>
constexpr bool is_refused = graft::detail::expression_template<Result, tree<Arithmetic>>;
static_assert(is_refused<decltype(-mpq_class()), graft::rational_arithmetic<mpq_class>>);
static_assert(is_refused<decltype(-std::declval<cpp_int&>()), graft::big_integer_arithmetic<>>);
static_assert(!is_refused<graft::bit_vector<>, graft::wrapping_arithmetic<>>);
static_assert(!graft::big_integer<boost::multiprecision::int256_t>, "it would overflow unseen");

inline constexpr auto exact =
    graft::rules(rule<"pattern">(x % two_to_64, x + numeral<"-100000000000000000000">),
                 rule<"guard">(x + c0, x).when(c0 > two_to_64 * 2 + 1),
                 rule<"fold">(c0* c1, fold(c0* negated(negated(c1)) + negated(two_to_64))),
                 rule<"small">(x / numeral<"-1">, x * -1));

TEST_CASE("rules spell wide literals in patterns, guards, folds and results") {
  using ir = tree<graft::big_integer_arithmetic<mpz_class>>;
  const auto with = [](Kind kind, const mpz_class& number, const ir::node& left = ir::p()) {
    const ir::node term = ir::of(kind, left, ir::number(number));
    return graft::to_string(graft::apply<exact>(term, ir{}).value_or(term), ir{});
  };
  const mpz_class wide = mpz_class(1) << 64;
  CHECK(with(Kind::mod, wide) == "(+ p -100000000000000000000)");
  CHECK(with(Kind::mod, 0) == "(% p 0)");
  CHECK(with(Kind::add, 2 * wide + 2) == "p");
  CHECK(with(Kind::add, 2 * wide + 1) == "(+ p 36893488147419103233)");
  CHECK(with(Kind::mul, wide, ir::number(wide)) == mpz_class(wide * wide - wide).get_str());
  CHECK(with(Kind::div, -1) == "(* p -1)");
  CHECK(graft::hash(ir::number(wide), ir{}) != graft::hash(ir::number(0), ir{}));
}

inline constexpr auto fractions =
    graft::rules(rule<"divide">(x / c0, x* fold(negated(-1 / c0))),
                 rule<"half">(x* numeral<"2/4"> + x * numeral<"1/2">, x + numeral<"0/3">));

TEST_CASE("constants may be rationals") {
  using ir = tree<graft::rational_arithmetic<mpq_class>>;
  const auto over = [](const mpq_class& number) {
    return ir::of(Kind::div, ir::p(), ir::number(number));
  };
  CHECK(simplified<fractions, ir>(over(mpq_class(-3, 7))) == "(* p -7/3)");
  CHECK(simplified<fractions, ir>(over(0)) == "(/ p 0)");
  CHECK(simplified<fractions, ir>(ir::of(Kind::add, over(2), over(2))) == "(+ p 0)");
}

inline constexpr auto gather =
    graft::rules(rule<"gather">((x + c0) + c1, x + c2).with(c2, c0 + c1 + two_to_64));

TEST_CASE("constants need no default constructor, at any depth") {
  using ir = tree<graft::wrapping_arithmetic<>>;
  static_assert(!std::is_default_constructible_v<ir::value>);
  constexpr int depth = 1000;
  const cpp_int step = (cpp_int(1) << 255) + 1;
  ir::node term = ir::p();
  for (int i = 0; i < depth; ++i) term = ir::of(Kind::add, term, ir::number({step, {256, false}}));
  const cpp_int sum = depth + (cpp_int(depth - 1) << 64);
  CHECK(simplified<gather, ir>(term) == "(+ p " + sum.str() + ")");
}

// Each wide rule is wrong for unbounded integers, but only for numbers that 64 bits cannot hold.
inline constexpr auto checked = graft::rules(
    rule<"pattern">(x % two_to_64, x), rule<"guard">(x + c0, x).when(c0 == 0 || c0 > two_to_64),
    rule<"result">(x * 1, x + two_to_64), rule<"small">(x - numeral<"0x0">, x + numeral<"0">));

inline constexpr auto right = graft::rules(
    rule<"bases">(x * two_to_64, x* numeral<"18446744073709551616">),
    rule<"negative">(x - numeral<"-100000000000000000000">, x + numeral<"0x56BC75E2D63100000">),
    rule<"guard">(min(x % two_to_64, c0), x % two_to_64).when(c0 >= two_to_64 - 1),
    rule<"fold">((x + c0) % two_to_64, (x + fold(c0 - two_to_64)) % two_to_64)
        .when(c0 > two_to_64));
inline constexpr auto nearly_right =
    graft::rules(rule<"bases">(x * two_to_64, x* numeral<"18446744073709551617">),
                 rule<"guard">(min(x % two_to_64, c0), x % two_to_64).when(c0 >= two_to_64 - 2));

// These numerals fit 64 bits, but only without a sign.
inline constexpr auto all_ones = numeral<"0xffffffffffffffff">;
inline constexpr auto unsigned_literals = graft::rules(
    rule<"right">((x - all_ones) + c0, x + fold(c0 - all_ones)),
    rule<"right-too">(x + all_ones, x + two_to_64 - 1), rule<"pattern">(x + either(0, all_ones), x),
    rule<"result">(x* c0, choose(x.when(c0 == 1), (x + all_ones).when(c0 == 7))),
    rule<"guard">(x - c0, x).when(c0 == 0 || c0 == all_ones));

TEST_CASE("an unbounded integer holds a literal of 2^63 or more") {
  const graft::check_report proofs = graft::verify<unsigned_literals>(graft::unbounded_integers());
  INFO(proofs.text());
  CHECK(proofs.count(graft::rule_status::proved) == 2);
  CHECK(proofs.count(graft::rule_status::refuted) == 3);
  CHECK(graft::test_exhaustively<unsigned_literals>(graft::unbounded_integers(), -8, 8)
            .count(graft::rule_status::passed) == 0);
}

TEST_CASE("verify proves and refutes rules with wide integers") {
  constexpr graft::semantics meanings = graft::unbounded_integers();
  const graft::check_report proofs = graft::verify<right>(meanings);
  INFO(proofs.text());
  CHECK(proofs.count(graft::rule_status::proved) == 4);
  CHECK(graft::verify<checked>(meanings).count(graft::rule_status::refuted) == 3);
  CHECK(graft::verify<nearly_right>(meanings).count(graft::rule_status::refuted) == 2);
}

TEST_CASE("a check that cannot model a wide literal says so") {
  constexpr graft::semantics bytes = graft::wrapping_bit_vectors(graft::int_type(8));
  for (const graft::semantics& meanings : {graft::unbounded_integers(), bytes}) {
    const graft::check_report report = graft::test_exhaustively<checked>(meanings, -3, 3);
    CHECK(report.count(graft::rule_status::not_expressible) == 3);
    CHECK(report.find("small")->status == graft::rule_status::passed);
  }
  CHECK(graft::to_smt<checked>(bytes).at(0).not_expressible ==
        "the fraction or wide number 0x10000000000000000");
}

// Just enough of an arithmetic on 128 bits for one rule.
struct long_arithmetic {
  __extension__ using value = __int128;

  static constexpr std::optional<value> from_literal(graft::scalar literal) { return literal.bits; }
  static constexpr std::optional<value> from_literal(const graft::wide_number& literal) {
    value number = 0;
    for (const char digit : literal.digits) number = number * literal.base + (digit - '0');
    return number;
  }
  static constexpr bool is(value number, graft::scalar literal) { return number == literal.bits; }
  static constexpr std::optional<value> apply(auto /*add*/, value one, value other) {
    return one + other;
  }
};
template <class Term>
struct long_traits : graft::ir_traits<Term> {
  using arithmetic = long_arithmetic;
};
inline constexpr auto adding = graft::rules(rule<"add">(c0 + c1, fold(c0 + c1)));
static_assert(graft::rewrites_to<adding, two_to_64 + 1, numeral<"18446744073709551617">,
                                 graft::test_traits<long_traits>>);

inline constexpr auto looping =
    graft::rules(rule<"up">(x + two_to_64, x + numeral<"18446744073709551616">));

TEST_CASE("to the termination proof a wide literal is a constant") {
  CHECK_FALSE(graft::check_termination<looping>().all_proved());
  CHECK(graft::check_termination<gather>().all_proved());
}

TEST_CASE("machine arithmetic has no value for a wide literal") {
  CHECK_FALSE(graft::scalar_arithmetic<>::from_literal(graft::wide_number("18446744073709551616")));
  CHECK_FALSE(graft::integer_arithmetic<>::from_literal(graft::wide_number("1/2")));
}

// Numerals at the edges of 64 bits.
template <graft::text Written>
constexpr bool is_plain = numeral<Written>.nodes[0].what == graft::detail::form::literal;
static_assert(is_plain<"18446744073709551615"> && !is_plain<"18446744073709551616">);
static_assert(is_plain<"-9223372036854775808"> && !is_plain<"-9223372036854775809">);

}  // namespace numbers_test
