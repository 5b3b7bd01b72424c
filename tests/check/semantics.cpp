#include <cstddef>
#include <cstdint>
#include <set>
#include <string>

#include <graft/check/exhaustive.hpp>
#include <graft/check/z3.hpp>

#include "check/algebra.hpp"
#include "check/letters.hpp"
#include "support/catch.hpp"

namespace check_tests::semantics {

using graft::rule_status;
using support::list;

// The checks never call a query.
constexpr auto unused = [](const auto&...) { return 0; };
constexpr auto least = graft::query<"least">(unused);
constexpr auto gap = graft::query<"gap">(unused);
constexpr auto root = graft::query<"root">(unused);
constexpr auto is_even = graft::query<"is_even">(unused);
constexpr auto no_wrap = graft::query<"no_wrap">(unused);
constexpr graft::op<"distance", 2, graft::commutative> distance;
constexpr graft::op<"exact", 2> exact;

constexpr auto with_queries = graft::rules(
    rule<"bounded">(max(x, c0), x).when(least(x) >= c0),
    rule<"wrong-way">(min(x, c0), x).when(least(x) >= c0),
    rule<"same-answer">(x < c0, false).when(least(x) - least(x) + least(x) >= c0),
    rule<"even">(where(x, is_even) % 2, 0), rule<"not-even">(x % 2, 1).when(!is_even(x)),
    rule<"square">(c0 + 0, fold(root(c0) * root(c0))),
    // Where there is no root the query has no answer, and the other side still holds.
    rule<"no-answer">(abs(c0), c0).when(root(c0) > 0 || c0 < 0),
    rule<"own">(comm(distance(x, 0)), abs(x)), rule<"partial">(exact(x, 2) * 2, x),
    rule<"undefined">(x / 2, exact(x, 2)));

constexpr auto meanings = graft::unbounded_integers()
                              .guarantee(least(x), answer <= x)
                              .guarantee(is_even(x), !answer || x % 2 == 0)
                              .guarantee(root(x), answer* answer == x)
                              .define(distance(x, y), max(x, y) - min(x, y))
                              .define(exact(x, y), (x / y).when(x % y == 0));

constexpr auto for_numbers =
    graft::rules(rule<"apart">(x == y, false).when(is_integer(type_of(x)) && gap(x, y) < 0));

TEST_CASE("a guarantee about numbers does not spoil the case of booleans") {
  const auto both = meanings.also(graft::bool_type()).guarantee(gap(x, y), x - y <= answer);
  CHECK(letters(graft::verify<for_numbers>(both)) == "p");
}

TEST_CASE("queries and own tags mean what the user says") {
  CHECK(letters(graft::verify<with_queries>(meanings)) == "prpprprppr");
  CHECK(letters(graft::test_exhaustively<with_queries>(meanings, -3, 4)) == "trttrtrttr");
  CHECK(graft::verify<with_queries>(meanings.define(is_even(x), x % 2 == 0))
            .find("not-even")
            ->status == rule_status::proved);
  CHECK(letters(graft::verify<with_queries>(graft::unbounded_integers())) == "xxxxxxxxxx");
}

constexpr auto beyond = graft::rules(
    rule<"result">(x + 0, [](const auto& m) { return m[x]; }),
    rule<"guard">(x* y, x).when([](const auto&) { return true; }),
    rule<"rest">(list(0, xs), list(xs)), rule<"tag">(support::gcd(x, x), x), rule<"bits">(x& x, x),
    rule<"needless-guard">(x - 0, x).when([](const auto&) { return true; }),
    rule<"rebuilt">(as(z, -(-(-x))), like(z, x)),
    rule<"proof">(select(x < y, z, w), z).when(provable(x + 1 <= y)),
    rule<"shared">((x + y) * 2, as(z, x + y) + z),
    rule<"quotient">(comm(x* c0 + y) % c0, y % c0).when(c0 != 0),
    rule<"shared-fold">(c0 * 2, as(z, fold(c0 + 0)) + z),
    rule<"truth-as-number">(either(x * 0, (x < y) * 0), 1 - x * 0 - 1),
    rule<"counted-truths">(c0 - c1, 0).when(c0 == c1 || (c0 > 0) + (c1 > 0) == 2));

TEST_CASE("what has no meaning is reported as such") {
  CHECK(graft::verify<beyond>(graft::unbounded_integers()).text() ==
        "result: not expressible: a computed result\n"
        "guard: not expressible: no meaning for a lambda\n"
        "rest: not expressible: no meaning for list\n"
        "tag: not expressible: no meaning for gcd\n"
        "bits: not expressible: a bitwise operator on unbounded integers\n"
        "truth-as-number: not expressible: booleans as operands of *\n"
        "counted-truths: not expressible: no meaning for +\n"
        "6 proved, 0 refuted, 0 unknown, 7 not expressible\n");
}

constexpr auto folding = graft::rules(
    rule<"declines">(c0 < c0 + c1, true).when(c1 > 0 && c0 + c1 != 0),
    rule<"wide-literal">(x* c0, 0).when(c0 < 1000), rule<"too-wide">(x + c0, 1000),
    rule<"mixed">(min(convert(c0), by_value(c0)), convert(c0)),
    rule<"width">(x >> c0, 0).when(is_unsigned(type_of(x)) && c0 == bits_of(type_of(x)) - 1));

TEST_CASE("a guard or fold that overflows makes its rule decline") {
  constexpr auto bytes = graft::wrapping_bit_vectors(graft::int_type(8));
  CHECK(letters(graft::verify<folding>(bytes)) == "prxpx");
  CHECK(letters(graft::verify<folding>(bytes.wrapping_folds())) == "rrrpx");
  CHECK(letters(graft::verify<folding>(bytes.also(graft::uint_type(16)))) == "prrpr");
}

constexpr auto by_width =
    graft::rules(rule<"wide">(x + 1 > x, true).when(bits_of(type_of(x)) >= 32),
                 rule<"wide-and-wrong">(x + 1 < x, true).when(bits_of(type_of(x)) >= 32),
                 rule<"exactly">(x + 32, x + fold(bits_of(root_type()))),
                 rule<"of-a-truth">(x < x, false).when(bits_of(root_type()) == 1));

TEST_CASE("unbounded integers have the width that the user gives them") {
  constexpr auto integers = graft::unbounded_integers();
  constexpr auto words = integers.with_width(32);
  CHECK(letters(graft::verify<by_width>(integers)) == "xxxp");
  CHECK(letters(graft::verify<by_width>(words)) == "prpp");
  CHECK(letters(graft::verify<by_width>(integers.with_width(16))) == "xxrp");
  CHECK(letters(graft::test_exhaustively<by_width>(words, -2, 2)) == "trtt");
  CHECK(graft::verify<by_width>(integers.with_width(0)).error == "a width is from 1 to 255 bits");
  CHECK_FALSE(graft::verify<by_width>(integers.with_width(256)).error.empty());
  CHECK_FALSE(graft::verify<by_width>(graft::ieee_floats().with_width(32)).error.empty());
}

constexpr auto extremes = graft::rules(
    rule<"below">(min(x, c0) <= c0, true).when(c0 == c0),
    rule<"mirrored">(max(c0, x) >= c0, true).when(c0 == c0),
    rule<"stays-nan">(min(x, 1.0) == min(x, 1.0), x == x),
    rule<"std-max">(max(x, y), select(x < y, y, x)), rule<"minss">(min(x, y), select(x < y, x, y)),
    rule<"itself">(min(x, x), x), rule<"twice">(max(max(x, 1.0), 1.0), max(x, 1.0)));

TEST_CASE("min and max treat NaN as the user says, and by default in any way") {
  using enum graft::nan_policy;
  const graft::semantics floats = graft::ieee_floats(graft::float_type(32));
  CHECK(letters(graft::verify<extremes>(floats.with_nan_policy(ignore))) == "pprrrpp");
  CHECK(letters(graft::verify<extremes>(floats.with_nan_policy(propagate))) == "rrprrpp");
  CHECK(letters(graft::verify<extremes>(floats.with_nan_policy(first))) == "rppprpp");
  CHECK(letters(graft::verify<extremes>(floats.with_nan_policy(second))) == "prrrppp");
  const graft::check_report report = graft::verify<extremes>(floats);
  CHECK(letters(report) == "rrrrrpp");
  CHECK_THAT(report.verdicts.at(0).detail,
             Catch::Matchers::Matches(".* x = nan, .*min keeps a first NaN = true.*"));
}

constexpr graft::op<"udiv", 2> udiv;
constexpr graft::op<"zext", 1, graft::conversion> zext;
constexpr graft::op<"ult", 2, graft::comparison> ult;

constexpr auto machine =
    graft::rules(rule<"udiv-self">(udiv(x, x), 1), rule<"adds-trap">(x * 0, udiv(0, x)),
                 rule<"widened">(ult(zext(x), 0), false), rule<"sign">(zext(x) < 0, false),
                 rule<"flagged">(x < where(x + 1, no_wrap), true), rule<"plain">(x < x + 1, true),
                 rule<"spreads-poison">(select(x, y, false), x& y), rule<"stops-poison">(x - x, 0),
                 rule<"malformed">(x << 0, y));

constexpr auto instructions =
    graft::wrapping_bit_vectors(graft::int_type(8))
        .also(graft::int_type(16))
        .also(graft::bool_type())
        .with_poison()
        .eager()
        .smt(udiv, "(bvudiv $0 $1)", "(and (not $p1) (distinct $1 (_ bv0 $w)))")
        .smt(ult, "(bvult $0 $1)")
        .smt(zext,
             [](const graft::smt_call& call) -> graft::smt_meaning {
               const int more = call.type.bits - call.types[0].bits;
               if (more <= 0) return {};
               return {call.format("((_ zero_extend " + std::to_string(more) + ") $0)")};
             })
        .flag(no_wrap, [](const graft::smt_call& call) -> graft::smt_meaning {
          return {.poison = call.format("(or (bvslt (bvadd $0 $1) $0) (= $w 1))")};
        });

TEST_CASE("meanings in SMT-LIB may trap, give poison and convert") {
  const graft::check_report report = graft::verify<machine>(instructions);
  INFO(report.text());
  CHECK(letters(report) == "prppprrpx");
  CHECK(report.find("spreads-poison")->detail.ends_with("is false, but the result is poison"));
  CHECK(report.verdicts.back().detail.starts_with("a rule has a mistake"));
}

TEST_CASE("a mistake in a meaning proves nothing") {
  const graft::check_report report =
      graft::verify<machine>(instructions.smt(udiv, "(bvudiv $0 $2)"));
  CHECK(report.verdicts[0].status == rule_status::unknown);
  CHECK(report.verdicts[0].detail.find("no-such-operand") != std::string::npos);
  CHECK_FALSE(graft::verify<algebra>(meanings.define(x + 1, x)).error.empty());
  CHECK_FALSE(graft::verify<algebra>(meanings.also(graft::float_type())).error.empty());
  CHECK(graft::verify<with_queries>(meanings.define(distance(x, y), z)).find("own")->detail ==
        "a meaning with the unbound capture z");
}

constexpr graft::wildcard<"a|b\n(assert false)"> odd_name;
constexpr auto oddly_named =
    graft::rules(rule<"line\n(assert false)">(comm(odd_name + 1), odd_name));

TEST_CASE("an exported rule has a script for each variant, and names stay comments") {
  const std::vector<graft::smt_rule> exported = graft::to_smt<oddly_named>(meanings);
  REQUIRE(exported.at(0).scripts.size() == 2);
  for (const std::string& script : exported[0].scripts)
    CHECK(graft::detail::check::run_process({"z3", "-in"}, script).text == "sat\n");
  CHECK(graft::to_smt<beyond>(meanings)[0].not_expressible == "a computed result");
}

// The scripts of every rule as one input, and the logics that they set.
template <const auto& Rules>
void add_scripts(const graft::semantics& given, std::string& input, std::set<std::string>& logics) {
  for (const graft::smt_rule& exported : graft::to_smt<Rules>(given)) {
    for (const std::string& script : exported.scripts) {
      const std::size_t command = script.find('\n') + 1;  // after the title
      logics.insert(script.substr(command, script.find('\n', command) - command));
      input += script + "(reset)\n";
    }
  }
}

TEST_CASE("scripts set their logic, and keep to the standard") {
  const auto bytes = graft::trapping_bit_vectors(graft::int_type(8)).also(graft::uint_type(16));
  std::string input;
  std::set<std::string> logics;
  add_scripts<with_queries>(meanings, input, logics);
  add_scripts<beyond>(meanings, input, logics);
  add_scripts<algebra>(bytes.dividing(graft::division::euclidean), input, logics);
  add_scripts<folding>(bytes, input, logics);
  add_scripts<extremes>(graft::ieee_floats(), input, logics);
  add_scripts<machine>(instructions, input, logics);
  CHECK(logics == std::set<std::string>{"(set-logic ALL)", "(set-logic QF_BV)",
                                        "(set-logic QF_BVFP)", "(set-logic QF_NIA)"});

  const auto parse = [](const std::string& scripts) {
    return graft::detail::check::run_process(
        {"cvc5", "--lang=smt2", "--strict-parsing", "--parse-only"}, scripts);
  };
  const auto without_logic = parse("(declare-const x Int)");
  if (!without_logic.error.empty()) {
    WARN("cvc5 is not installed, so no strict parser has read the scripts");
    return;
  }
  CHECK(without_logic.text.starts_with("(error"));
  CHECK(parse(input).text.empty());
  CHECK(parse(input + "(no-such-command)").text.starts_with("(error"));  // it reads them all
}

// A shift by a field. If it is `rough`, the lowest bit of what it gives is open.
constexpr graft::op<"scale", 1> scale;
constexpr graft::field<"places", std::uint8_t> places;
constexpr graft::field<"rough", bool> rough;
constexpr graft::field<"colour", int> colour;
constexpr graft::payload_wildcard<"m"> m;
constexpr graft::payload_wildcard<"n"> n;

graft::smt_meaning by_places(const graft::smt_call& call) {
  if (call.name != "scale") return {};
  return {call.format("(bvshl $0 ((_ extract 7 0) $f))"), call.format("(bvult $f (_ bv200 64))")};
}
graft::smt_meaning roughly(const graft::smt_call& call) {
  return {.alternative = call.format("(and $f (= $o (bvxor $v #x01)))")};
}

constexpr auto with_fields = graft::rules(
    rule<"adds-places">(scale(scale(x)[places(m)])[places(n)], scale(x)[places(m + n)]),
    rule<"loses-places">(scale(scale(x)[places(m)])[places(n)] + 0, scale(x)[places(n)]),
    rule<"never-so-many">(scale(x)[places(n)] - 1, x).when(n > 200),
    rule<"like-inherits">(as(z, scale(x + 0)), like(z, x)),
    rule<"like-overrides">(as(z, scale(x - 0)), like(z, x)[places(1)]),
    rule<"uses-licence">((x + 1)[rough(true)], (x + 1) ^ 1),
    rule<"lacks-licence">((x + 2)[rough(false)], (x + 2) ^ 1),
    rule<"invents-licence">(x * 2, (x + x)[rough(true)]),
    rule<"has-no-meaning">(x * 1, (x + 0)[colour(1)]));

TEST_CASE("a field's meaning holds in patterns, in results and in copies") {
  const auto report = graft::verify<with_fields>(graft::wrapping_bit_vectors(graft::int_type(8))
                                                     .unspecified(scale)
                                                     .field(places, by_places)
                                                     .field(rough, roughly));
  INFO(report.text());
  for (const char* name : {"adds-places", "like-inherits", "uses-licence"})
    CHECK(report.find(name)->status == rule_status::proved);
  for (const char* name : {"loses-places", "like-overrides", "lacks-licence", "invents-licence"})
    CHECK(report.find(name)->status == rule_status::refuted);
  CHECK(report.find("never-so-many")->detail == "it never applies under these semantics");
  CHECK(report.find("has-no-meaning")->detail == "a field of a payload");
}

}  // namespace check_tests::semantics
