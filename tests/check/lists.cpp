// What the checks say of rules on lists and chains, and of locals, classes and fields. No rule runs
// here: real_lists.cpp compares verdicts with runs.
#include <string>

#include <graft/bind/words.hpp>
#include <graft/check/exhaustive.hpp>
#include <graft/check/termination.hpp>
#include <graft/check/z3.hpp>

#include "check/algebra.hpp"
#include "check/letters.hpp"
#include "support/catch.hpp"

namespace check_tests::lists {

constexpr graft::op<"sum", graft::variadic> sum;
constexpr graft::op<"mean", graft::variadic> mean;
constexpr graft::op<"first", graft::variadic> first;
constexpr graft::op<"all_of", graft::variadic> all_of;
constexpr graft::op<"none_of", graft::variadic> none_of;
constexpr graft::op<"slope", 1> slope;
constexpr graft::op<"last", 2> last;
constexpr graft::associative<ops::add, 0> plus;
constexpr graft::associative<ops::mul, 1> times;
constexpr graft::associative<ops::min> least;
constexpr graft::associative<ops::logical_and, true> both;
constexpr graft::associative<last> lasts;

// The checks never call a query.
constexpr auto unused = [](const auto&...) { return 0; };
constexpr auto is_hot = graft::query<"is_hot">(unused);

constexpr graft::semantics with_lists(const graft::semantics& numbers) {
  return numbers.define(sum(xs), plus(xs))
      .define(mean(xs), (plus(xs) / xs.length()).when(xs.length() > 0))
      .define(first(x, xs), x)
      .define(all_of(xs), both(xs))
      .define(none_of(xs), both(xs.map(y, !y)))
      .define(last(x, y), y);
}
constexpr auto integers = with_lists(graft::unbounded_integers());
constexpr auto brief = integers.with_rests_up_to(2);

// The verdicts of the solver, with which the exhaustive test must agree as far as it can.
template <const auto& Rules>
std::string verdicts(const graft::semantics& meanings) {
  const graft::check_report proofs = graft::verify<Rules>(meanings);
  const graft::check_report tests = graft::test_exhaustively<Rules>(meanings, -1, 2);
  std::string expected = letters(proofs);
  for (char& letter : expected) letter = letter == 'p' ? 't' : letter;
  INFO(proofs.text() << tests.text());
  CHECK(letters(tests) == expected);
  return letters(proofs);
}

inline constexpr graft::rest_wildcard<"zs"> zs;

constexpr auto right =
    graft::rules(rule<"drop-true">(all_of(xs, true, ys), all_of(xs, ys)),
                 rule<"flatten">(sum(xs, sum(ys), zs), sum(xs, ys, zs)),
                 rule<"halve">(sum(x, xs, x, xs), sum(x, xs) * 2),
                 rule<"cancel">(any_order(plus(x, -x, xs)), plus(xs)),
                 rule<"collect">(any_order(sum(x* c0, x* c1, xs)), sum(x* fold(c0 + c1), xs)),
                 rule<"repeat">(least(xs, x, ys, x, zs), least(xs, x, ys, zs)),
                 rule<"negate">(-sum(xs), sum(xs.map(y, -y))),
                 rule<"neither">(none_of(xs), all_of(xs.map(y, !y))),
                 rule<"contradiction">(any_order(all_of(x, xs)), false).when(xs.any(!x)),
                 rule<"copies">(sum(x, xs), x* fold(xs.length() + 1)).when(xs.all(x)),
                 rule<"small">(abs(sum(xs)), sum(xs)).when(xs.all(c0.when(c0 >= 0))),
                 rule<"lone">(any_order(plus(x, xs)) - x, plus(xs)),
                 rule<"average">(mean(x, xs), x).when(xs.length() == 0),
                 rule<"kept">(as(z, sum(xs, 0)), like(z, xs)));

TEST_CASE("a rule on lists passes up to a length, and is not proved") {
  CHECK(verdicts<right>(brief) == std::string(right.size(), 't'));
  CHECK(graft::test_exhaustively<right>(integers, 0, 1, "halve").text() ==
        "halve: passed: for rests of up to 3 operands in all\n"
        "1 passed, 0 proved, 0 refuted, 0 unknown\n");
  CHECK(graft::to_smt<right>(integers.with_rests_up_to(1))[0].bound ==
        "for rests of up to 1 operand in all");
  CHECK_FALSE(graft::verify<right>(integers.with_rests_up_to(0)).error.empty());
}

TEST_CASE("a chain of rests under a comparison has the type of the chain that was matched") {
  static constexpr auto compared =
      graft::rules(rule<"mirror">(plus(xs) > 0, plus(xs.map(y, -y)) < 0),
                   rule<"strict">(plus(xs) >= 0, plus(xs.map(y, -y)) < 0));
  CHECK(verdicts<compared>(brief) == "tr");
}

constexpr auto one_operand = integers.with_rests_up_to(1);
static_assert(graft::sound_between<right, "cancel", 0, 1, one_operand>);
static_assert(graft::sound_between<right, "contradiction", 0, 1, one_operand>);

constexpr auto wrong = graft::rules(
    rule<"drops">(sum(xs, 0, ys), sum(xs)), rule<"moves">(any_order(first(x, xs)), x),
    rule<"commutes">(any_order(lasts(x, 0, xs)), lasts(x, xs, 0)),
    rule<"some">(sum(x, xs), x* fold(xs.length() + 1)).when(xs.any(x)),
    rule<"none">(times(x, xs), x).when(!xs.any(_ * _)),
    rule<"maps">(sum(xs) + 1, sum(xs.map(y, y + 1))), rule<"empty">(sum(xs) * 0, mean(xs) * 0),
    rule<"long">(sum(xs), 0).when(xs.length() == 0 || xs.length() > 2),
    rule<"asks">(sum(xs, 0, ys), 0).when(is_hot(xs) && !is_hot(ys)));

TEST_CASE("a fault in a rule on lists is found within the length") {
  CHECK(verdicts<wrong>(integers) == "rrrrrrrrx");
  CHECK(graft::test_exhaustively<wrong>(brief, 0, 1, "long").all_passed());
  CHECK(graft::test_exhaustively<wrong>(brief, 0, 1, "moves").verdicts[0].detail ==
        "(first xs[0] x) at xs[0] = 0, x = 1 is 0, but the result is 1");
}

constexpr auto emptied = graft::rules(rule<"emptied">(sum(xs), 0));

TEST_CASE("a meaning that fits only some lengths does not hide the others") {
  const auto truths = integers.define(sum(xs), select(both(xs), 1, 0) * 0);
  CHECK(graft::test_exhaustively<emptied>(truths, 0, 1).verdicts[0].detail ==
        "a meaning of the wrong type for sum");
}

constexpr graft::associative<ops::sub> minus;
constexpr graft::associative<ops::mul, 0> zeroed;

// But for the claims of their chains, these are right in any arithmetic.
constexpr auto claims = graft::rules(
    rule<"regroups">(plus(x, y, z), x + y + z), rule<"builds">(x + y + z, plus(x, y, z)),
    rule<"subtracts">(x - y, minus(x, y)), rule<"identity">(x* y, zeroed(x, y)));

TEST_CASE("the claims of a chain are tested under the semantics") {
  CHECK(verdicts<claims>(graft::wrapping_bit_vectors(graft::int_type(2))) == "tprr");
  const graft::check_report trapping =
      graft::test_exhaustively<claims>(graft::trapping_bit_vectors(graft::int_type(2)), -2, 1);
  CHECK(letters(trapping) == "rrrr");
  CHECK(
      trapping.verdicts[0].detail ==
      "+ is not associative: (+ (+ x y) z) at x = -2, y = 1, z = 1 is 0, but (+ x (+ y z)) traps");
  CHECK(graft::test_exhaustively<claims>(integers, 0, 1, "identity").verdicts[0].detail ==
        "0 is no identity of *: x at x = 1 is 1, but (* 0 x) is 0");
}

constexpr auto regroups = graft::rules(rule<"regroups">(plus(x, y, z), x + y + z));

TEST_CASE("a chain of floats is refuted") {
  const graft::check_report report =
      graft::verify<regroups>(graft::ieee_floats(graft::float_type(32)));
  INFO(report.text());
  CHECK(letters(report) == "r");
}

constexpr graft::type_local<"own"> own;
constexpr graft::op_list<"order", ops::lt, ops::le> order;
constexpr graft::field<"exact", bool> exact;

constexpr auto words = graft::rules(
    rule<"pick">(select(c0, x, y), z).with(z, select(c0, x, y)),
    rule<"mispick">(select(c0, x, y), z).with(z, select(c0, y, x)),
    rule<"typed">(x - x, with_type(own, 0)).with(own, type_of(x)).when(is_integer(own)),
    rule<"class">(x* c0.of(is_integer), c0* x), rule<"no-class">(x* c0.of(is_float), x),
    rule<"operator">(order(x, x), fold(order == ops::le)),
    rule<"other-operator">(order(x, x), fold(order == ops::lt)),
    rule<"asks">(order(x, y), false).when(is_hot(order) && !is_hot(ops::lt)),
    rule<"arm-local">(x* c0, choose((x * c1 + x).with(c1, c0 - 1).when(c1 > 0), c0* x)),
    // The second arm has its turn where the first one's second guard is false.
    rule<"later-guard">(x* c0, choose(x.when(c0 > 0).when(c0 < 2), (x * 0).when(c0 >= 0))),
    rule<"two-locals">(x + c0,
                       choose((c0 + x).with(c1, 0).when(is_hot()), x.with(c1, 1).when(is_hot()))),
    rule<"sole">(no_other_use(-x) * 1, x), rule<"renamed">(x - up_to_renaming(x), 0),
    rule<"reads-field">((x / 1)[exact(true)], x), rule<"gives-field">(x / y, (x / y)[exact(true)]),
    rule<"string">(x + graft::literal<"s">, graft::literal<"s"> + x));

TEST_CASE("locals, classes and operators are modelled, and fields and strings are not") {
  const graft::check_report report = graft::verify<words>(integers);
  INFO(report.text());
  CHECK(letters(report) == "prppxprxprxrpxxx");
  CHECK(letters(graft::test_exhaustively<words>(integers, -1, 2)) == "trttutrxtrxrtxxx");
  CHECK(report.find("gives-field")->detail == "a field of a payload");
  CHECK(report.find("string")->detail == "a literal that is no number");
}

constexpr auto usual =
    graft::rules(rule<"drop-true">(all_of(xs, true, ys), all_of(xs, ys)),
                 rule<"flatten">(sum(xs, sum(ys), zs), sum(xs, ys, zs)),
                 rule<"cancel">(any_order(sum(x, -x, xs)), sum(xs)),
                 rule<"collect">(any_order(sum(x* c0, x* c1, xs)), sum(x* fold(c0 + c1), xs)),
                 rule<"cancel-chain">(any_order(plus(x, -x, xs)), plus(xs)),
                 rule<"repeat">(least(xs, x, ys, x, zs), least(xs, x, ys, zs)),
                 rule<"pick">(select(c0, x, y), z).with(z, select(c0, x, y)));
constexpr auto shrinking =
    usual + graft::rules(rule<"collect-chain">(any_order(plus(x * c0, x* c1, xs)),
                                               plus(x* fold(c0 + c1), xs)));
constexpr auto derivatives =
    graft::rules(rule<"of-list">(slope(sum(xs)), sum(xs.map(y, slope(y)))),
                 rule<"of-chain">(slope(plus(xs)), plus(xs.map(y, slope(y)))));
constexpr auto calculus = shrinking + derivatives;
constexpr auto expanding =
    usual + derivatives + graft::rules(rule<"distribute">(x * sum(xs), sum(xs.map(y, x* y))));

constexpr auto weightless = graft::knuth_bendix_order().weight(slope, 0).precedence(slope);
constexpr auto outwards = graft::path_order().precedence(slope, ops::mul).as_multiset(sum);
static_assert(graft::terminates<shrinking>);
static_assert(graft::terminates<calculus, weightless>);
static_assert(graft::terminates<expanding, outwards>);

// Each of these can fire for ever.
constexpr auto endless = graft::rules(
    rule<"to-front">(any_order(sum(0, xs)), sum(0, xs)),
    rule<"exchange">(sum(xs, x, y, ys), sum(xs, y, x, ys)),
    rule<"double">(sum(xs, 0, ys), sum(xs, ys, ys)),
    rule<"wrap">(sum(-x, xs), sum(xs.map(y, -y), xs)),
    rule<"spread">(sum(x, 0, xs), sum(xs.map(y, x), xs, xs.map(y, 0))),
    rule<"lone">(slope(plus(x, xs)), slope(x)), rule<"identity">(-plus(0, xs), -plus(xs)),
    rule<"sort">(any_order(plus(0, xs)), plus(xs, 0)), rule<"bracket">(plus(x, y, z), x + (y + z)),
    rule<"unbracket">(plus(x, y, z), x + y + z), rule<"rebuild">(x + y + z, plus(x, y, z)),
    rule<"outer-element">(-sum(xs), sum(xs.map(y, -sum(xs.map(z, y))))),
    rule<"either">(as(w, x - c0), z).with(z, select(c0 > 0, x, w)));

TEST_CASE("no order accepts a rule on lists that can loop") {
  const graft::reduction_order start = GENERATE(graft::knuth_bendix_order(), graft::path_order());
  for (const graft::reduction_order& one :
       {start, start.as_multiset(sum, ops::add), start.left_to_right(ops::add).right_to_left(sum),
        start.weight(ops::neg, 0).precedence(ops::neg), start.by_heaviest_operand(ops::add)}) {
    CHECK(letters(graft::check_termination<endless>(one)) == std::string(endless.size(), 'u'));
  }
}

TEST_CASE("a map that makes a term heavier needs another order") {
  CHECK(graft::check_termination<derivatives>().verdicts[0].detail ==
        "(sum (map xs y (slope y))) may not be smaller than (slope (sum xs))");
  CHECK(letters(graft::check_termination<usual>(graft::path_order())) == "puppppp");
}

constexpr auto wide =
    graft::rules(rule<"plain">(x + 0, x), rule<"commuted">(comm(comm(x + y) * 0), 0));

TEST_CASE("a rule is lowered into the room that it needs") {
  graft::detail::check::lowering lower_rule(graft::detail::check::table_for(wide));
  CHECK(lower_rule(0).room.variants == 1);
  CHECK(lower_rule(1).room.variants == 4);
  CHECK(lower_rule(1).variant_count == 4);
}

}  // namespace check_tests::lists
