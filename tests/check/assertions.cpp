#include <graft/check/assertions.hpp>

#include <optional>
#include <span>
#include <string_view>

#include <graft/bind/arena_binders.hpp>
#include <graft/check/termination.hpp>
#include <graft/rewrite/facts.hpp>

#include "check/algebra.hpp"
#include "support/catch.hpp"

namespace check_tests::assertions {

static_assert(graft::rewrites_to<algebra, (a + 1) + 2, a + 3>);
static_assert(graft::rewrites_to<algebra, min(max(b, a), a) - a, 0>);
static_assert(graft::leaves_alone<algebra, a * 3 / 2>);
static_assert(graft::handled_by<algebra, (a + 1) + 0, "add-zero">);
// The rule that runs inside must_simplify is not the one that handles the term.
static_assert(graft::handled_by<algebra, (a + b) - a, "undo">);

constexpr auto seesaw = graft::rules(rule<"there">(x - y, y - x), rule<"fold">(x * 1.5, x));
constexpr auto narrow = graft::test_leaf<"a">(graft::int_type(8));
constexpr auto real = graft::test_leaf<"r">(graft::float_type());

struct limits {
  int most;
  int asked = 0;
};
constexpr limits tight{2};
constexpr limits loose{8};
constexpr auto limited = graft::rules(rule<"small">(x << c0, x).when([](const auto& m) {
  ++m.context().asked;
  return m.value(c0).bits <= m.context().most;
}));
static_assert(graft::rewrites_to<limited, a << 5, a, graft::with_context(loose)>);
static_assert(graft::leaves_alone<limited, a << 5, graft::with_context(tight)>);
static_assert(
    graft::handled_by<limited, a << 2, "small", graft::max_steps(1), graft::with_context(tight)>);

template <class Term>
struct truncating : graft::ir_traits<Term> {
  using arithmetic = graft::scalar_arithmetic<graft::division::truncating>;
};
struct height {
  using fact = int;
  constexpr int operator()(graft::term<> /*node*/, std::span<const int> operands) const {
    return operands.empty() ? 0 : operands[0] + 1;
  }
};
template <class Ir>
using heights = graft::facts<height, Ir>;
constexpr auto height_of = graft::fact_query<"height", height>([](int found) { return found; });
constexpr auto measured = graft::rules(rule<"measure">(~x, fold(-7 / height_of(x))));
static_assert(graft::rewrites_to<measured, ~-(a + b), -4, graft::test_context<heights>>);
static_assert(graft::rewrites_to<measured, ~-(a + b), -3, graft::test_context<heights>,
                                 graft::test_traits<truncating>>);

// On an IR with binders the first rule can decline, so the second is no mistake.
constexpr auto floating = graft::rules(rule<"float">(as(z, ops::let(x, y)) + w, like(z, x, y + w)),
                                       rule<"unused">(ops::let(x, y) + w, y + w));
constexpr auto outwards = graft::path_order().precedence(ops::add);
static_assert(graft::terminates<floating, outwards>);

// Numbers modulo 7, which are no scalars.
struct residue {
  int least;
  friend constexpr bool operator==(residue, residue) = default;
};
struct modulo_seven {
  using value = residue;

  static constexpr std::optional<residue> from_literal(graft::scalar number) {
    return residue{static_cast<int>((number.bits % 7 + 7) % 7)};
  }
  static constexpr bool is(residue own, graft::scalar number) { return number.bits == own.least; }
  static constexpr std::optional<residue> apply(graft::tag<ops::add> /*op*/, residue one,
                                                residue other) {
    return residue{(one.least + other.least) % 7};
  }
};
template <class Term>
struct modular : graft::ir_traits<Term> {
  using arithmetic = modulo_seven;
};
constexpr auto sums =
    graft::rules(rule<"zero">(x + 0, x), rule<"gather">((x + c0) + c1, x + fold(c0 + c1)));
static_assert(graft::rewrites_to<sums, (a + 5) + 4, a + 9, graft::test_traits<modular>>);
static_assert(graft::rewrites_to<sums, (a + 5) + 2, a, graft::test_traits<modular>>);

struct texts {
  using value = std::string_view;

  static constexpr std::optional<value> from_literal(value text) { return text; }
  static constexpr std::optional<value> from_literal(graft::scalar /*number*/) { return {}; }
  static constexpr bool is(value /*text*/, graft::scalar /*number*/) { return false; }
  static constexpr std::optional<bool> compare(auto op, value one, value other) {
    return (one == other) == (op == ops::eq);
  }
};
template <class Term>
struct textual : graft::ir_traits<Term> {
  using arithmetic = texts;
};
constexpr auto on_texts = graft::test_traits<textual>;

enum class predicate_kind { none, less, greater };
constexpr graft::op<"compare", 2, graft::comparison> compare;
constexpr graft::field<"predicate", predicate_kind> predicate;
constexpr graft::field<"line", unsigned char> line;
constexpr graft::field<"callee", std::string_view> callee;
constexpr graft::payload_wildcard<"n"> n;
constexpr auto less = predicate(predicate_kind::less);
constexpr auto greater = predicate(predicate_kind::greater);
using graft::literal;
using support::call;

constexpr auto mirrors =
    graft::rules(rule<"mirror">(as(z, compare(x, y)[greater]), like(z, y, x)[less]),
                 rule<"next-line">((-no_other_use(x))[line(n)], (~x)[line(n + 1)]));
static_assert(
    graft::rewrites_to<mirrors, compare(a, b)[greater][line(4)], compare(b, a)[line(4)][less]>);
static_assert(graft::leaves_alone<mirrors, compare(a, b)>);
static_assert(graft::rewrites_to<mirrors, -a, (~a)[line(1)]>);
static_assert(graft::handled_by<mirrors, (-a[line(2)])[line(254)], "next-line">);
static_assert(graft::leaves_alone<mirrors, (-a)[line(255)]>);

constexpr auto calls =
    graft::rules(rule<"empty">(x + literal<"">, x),
                 rule<"direct">(call(c0, xs)[callee(literal<"apply">)], call(xs)[callee(c0)]),
                 rule<"greet">(~x, literal<"hello"> + x));
static_assert(graft::rewrites_to<calls, ~(a + literal<"">), literal<"hello"> + a, on_texts>);
static_assert(graft::rewrites_to<calls, call(literal<"f">, a)[callee(literal<"apply">)],
                                 call(a)[callee(literal<"f">)], on_texts>);

// A failure stops the compiler, so these read the text that it would print.
template <const auto& Rules, auto Term, auto Expected, auto... Options>
constexpr std::string_view shown =
    graft::detail::check::rewrite_finding<Rules, Term, Expected, false, Options...>.view();

TEST_CASE("a failed assertion has the actual term") {
  CHECK(shown<algebra, (a + 1) + 2, a + 4> == "(+ a 3), not (+ a 4), for (+ (+ a 1) 2)");
  CHECK(shown<algebra, narrow + 0, a> == "a, with other types, for (+ a 0)");
  CHECK(shown<seesaw, real * 1.5 + -2.25, real>.starts_with("(+ r -2.25), not r"));
  CHECK(shown<algebra, (a + 1) + -1, a, graft::max_steps(1)>.starts_with("no normal form"));
  CHECK(shown<seesaw, a - b, a>.starts_with("no normal form; last rules: there there"));
}

TEST_CASE("a failed assertion shows fields, and constants of any arithmetic") {
  CHECK(shown<mirrors, compare(a, b)[greater], compare(b, a)>.starts_with(
      "(compare [predicate 1] b a), not (compare b a)"));
  CHECK(shown<sums, (a + 5) + 4, a + 3, graft::test_traits<modular>>.starts_with(
      "(+ a 2), not (+ a 3)"));
  CHECK(shown<calls, ~a, literal<"hullo"> + a, on_texts>.starts_with(
      R"((+ "hello" a), not (+ "hullo" a))"));
}

TEST_CASE("a failed assertion about a rule has the actual rule") {
  using graft::detail::check::handler_finding;
  CHECK(handler_finding<algebra, (a + 1) + 0, "gather">.view() ==
        "add-zero, not gather, for (+ (+ a 1) 0); it gives (+ a 1)");
  CHECK(handler_finding<algebra, a * b, "gather">.view() == "no rule, not gather, for (* a b)");
  CHECK(handler_finding<algebra, a + 0, "gathre">.view() == "no rule is named gathre");
}

// As on vector units, a comparison that is folded gives a mask.
template <class Term>
struct with_masks : graft::ir_traits<Term> {
  struct arithmetic : graft::scalar_arithmetic<> {
    static constexpr std::optional<value> fold_comparison(auto op, value first, value second) {
      return value{compare(op, first, second).value() ? -1 : 0, first.type};
    }
  };
};

constexpr auto masks = graft::rules(rule<"mask">(c0 - c1, fold(c0 < c1)).when(c0 != c1));
static_assert(graft::rewrites_to<masks, ops::sub(1, 2), -1, graft::test_traits<with_masks>>);
static_assert(graft::leaves_alone<masks, ops::sub(2, 2), graft::test_traits<with_masks>>);
static_assert(graft::rewrites_to<masks, ops::sub(1, 2), 1>);

}  // namespace check_tests::assertions
