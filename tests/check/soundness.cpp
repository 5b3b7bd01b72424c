#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include <graft/check/exhaustive.hpp>
#include <graft/check/z3.hpp>

#include "check/written_rules.hpp"
#include "support/catch.hpp"

namespace check_tests::soundness {

using graft::rule_status;

constexpr auto integers = graft::unbounded_integers();
constexpr auto wrapping = graft::wrapping_bit_vectors(graft::int_type(8));
constexpr auto trapping = graft::trapping_bit_vectors(graft::int_type(8));

static_assert(graft::sound_between<algebra, "cancel", -4, 4>);
static_assert(graft::sound_between<algebra, "absorb", -2, 2, wrapping>);

TEST_CASE("sound rules are proved, and pass the exhaustive test") {
  CHECK(graft::verify<algebra>(integers).text() == "7 proved, 0 refuted, 0 unknown\n");
  const graft::check_report tested = graft::test_exhaustively<algebra>(integers, -3, 3);
  CHECK(tested.count(rule_status::passed) == algebra.size());
  CHECK_FALSE(tested.all_proved());
}

constexpr graft::op_list<"sign", ops::add, ops::sub> plus_or_minus;
constexpr auto offset = pattern(outputs(x, c0), x + c0, x - c0);

constexpr auto wrong_for_integers = graft::rules(
    rule<"div-self">(x / x, 1), rule<"no-guard">(x* c0 / c0, x),
    rule<"sign">(-1 / x, select(x < 0, 1, -1)), rule<"round">(x / 2 * 2, x),
    rule<"weak-guard">(x* c0 < y * c0, x < y).when(c0 != 0), rule<"off-by-one">(x < y + 1, x < y),
    rule<"bad-fold">((x - c0) - c1, x - fold(c0 - c1)), rule<"truncates">(-x / 2, -(x / 2)),
    rule<"de-morgan">(!(x && y), !x && !y), rule<"one-order">(force_comm(x - 0), x),
    rule<"one-entry">(plus_or_minus(0, x), x), rule<"absent">(maybe(-x) * 1, x),
    rule<"one-alternative">(offset(x, c0) + 1, x + fold(c0 + 1)),
    rule<"second-arm">(x % c0, choose(arm(c0 == 1, 0), arm(c0 == 2, 1))),
    rule<"local">(min(x + c0, c1), min(x, c2) + c0).with(c2, c1 + c0),
    rule<"proof">(max(x, y), x).when(provable(x < y)),
    rule<"or-unknown">(abs(c0), c0).when(c0 > 0 || c0 < -2), rule<"ill-typed">(select(x, 1, 0), x));

constexpr auto wrong_when_wrapping =
    graft::rules(rule<"grows">(x < x + 1, true), rule<"halve">(x * 2 / 2, x),
                 rule<"abs">(0 <= abs(x), true), rule<"shift">(x / 2, x >> 1));

constexpr auto wrong_when_trapping =
    graft::rules(rule<"reassociate">((x + 1) + (y + 2), (x + 3) + y),
                 rule<"eager">(select(y != 0, x / y * 0, 0), x / y * 0));

constexpr auto wrong_for_floats = graft::rules(
    rule<"div-self">(x / x, 1.0), rule<"mul-zero">(0.0 * x, 0.0), rule<"add-zero">(x + 0.0, x),
    rule<"sub-self">(x - x, 0.0), rule<"not-less">(!(x < y), y <= x));

template <const auto& Rules>
void check_all_refuted(const graft::semantics& meanings, std::int64_t least, std::int64_t most) {
  for (const graft::check_report& report :
       {graft::verify<Rules>(meanings), graft::test_exhaustively<Rules>(meanings, least, most)}) {
    INFO(report.text());
    CHECK(report.count(rule_status::refuted) == Rules.size());
    for (const graft::rule_verdict& verdict : report.verdicts)
      CHECK(verdict.detail.find(" = ") != std::string::npos);
  }
}

TEST_CASE("wrong rules are refuted with values") {
  check_all_refuted<wrong_for_integers>(integers, -3, 3);
  check_all_refuted<wrong_when_wrapping>(wrapping, -128, 127);
  check_all_refuted<wrong_when_trapping>(trapping, -128, 127);
  CHECK(graft::verify<wrong_for_integers>(integers).find("div-self")->detail ==
        "(/ x x) at x = 0 is 0, but the result is 1");
}

TEST_CASE("reassociation adds a trap, and only where overflow traps") {
  const auto tested =
      graft::test_exhaustively<wrong_when_trapping>(trapping, -10, 126, "reassociate");
  CHECK(tested.verdicts.at(0).detail ==
        "(+ (+ x 1) (+ y 2)) at x = 125, y = -10 is 118, but the result traps");
  CHECK(graft::verify<wrong_when_trapping>(wrapping).verdicts[0].status == rule_status::proved);
  CHECK(graft::verify<wrong_when_wrapping>(integers).all_proved());
}

constexpr auto right_for_floats = graft::rules(
    rule<"add-minus-zero">(x + -0.0, x), rule<"negate">(-(-x), x), rule<"mirror">(x > y, y < x),
    rule<"integers">(x - x, 0).when(is_integer(root_type())));

TEST_CASE("floats keep their NaNs and signed zeros") {
  const graft::semantics single = graft::ieee_floats(graft::float_type(32));
  const graft::check_report report = graft::verify<wrong_for_floats>(single);
  CHECK(report.count(rule_status::refuted) == wrong_for_floats.size());
  CHECK(report.find("add-zero")->detail == "(+ x 0.0) at x = -0.0 is 0.0, but the result is -0.0");
  CHECK(graft::verify<right_for_floats>(single).text() ==
        "integers: not expressible: it never applies under these semantics\n"
        "3 proved, 0 refuted, 0 unknown, 1 not expressible\n");
}

TEST_CASE("a compile-time test that takes several rounds finds a late counterexample") {
  CHECK(graft::detail::check::exhaustive_finding<wrong_when_trapping, "reassociate", 90, 127, wrapping>
            .view()
            .empty());
  CHECK(
      graft::detail::check::exhaustive_finding<wrong_when_wrapping, "grows", -128, 127, wrapping>.view() ==
      "(< x (+ x 1)) at x = 127 is false, but the result is true");
}

TEST_CASE("a rule that applies nowhere in the range has not passed") {
  CHECK(graft::test_exhaustively<algebra>(integers, -3, 0, "cancel").verdicts.at(0).status ==
        rule_status::unknown);
  CHECK(graft::test_exhaustively<algebra>(integers, 0, 1, "cancle").error ==
        "no rule is named cancle");
}

TEST_CASE("a missing z3 is an error, and proves nothing") {
  const graft::check_report report = graft::verify<algebra>(integers, {.program = "/no/such/z3"});
  CHECK(report.error.starts_with("cannot run '/no/such/z3': No such file"));
  CHECK_FALSE(report.all_proved());
  CHECK(graft::verify<algebra>(integers, {.program = "true"}).error.find("does not answer") !=
        std::string::npos);
}

constexpr auto fermat = graft::rules(
    rule<"cubes">(c0 * c0 * c0 + c1 * c1 * c1 == c2 * c2 * c2, false).when(c0 > 0 && c1 > 0));

TEST_CASE("what z3 gives up on is unknown") {
  CHECK(graft::verify<fermat>(integers, {.effort = 1000, .milliseconds = 50}).text() ==
        "cubes: unknown: z3 gave up\n0 proved, 0 refuted, 1 unknown\n");
}

// A z3 that dies after some answers. The file `left` has their number, which is for each process or
// else for all of them together.
class dying_solver {
 public:
  dying_solver(int answers, bool in_all) {
    REQUIRE(mkdtemp(folder_.data()) != nullptr);
    std::ofstream(folder_ + "/left") << answers << '\n';
    std::ofstream(program()) << "#!/bin/sh\n"
                                "left=${0%/*}/left; read -r count < \"$left\"\n"
                                "z3 \"$@\" | while IFS= read -r line; do\n"
                                "  case $line in *sat) count=$((count - 1));; esac\n"
                                "  [ $count -ge 0 ] || exit 1\n"
                             << (in_all ? "  echo $count > \"$left\"\n" : "")
                             << "  printf '%s\\n' \"$line\"\n"
                                "done\n";
    std::filesystem::permissions(program(), std::filesystem::perms::owner_all);
  }
  dying_solver(const dying_solver&) = delete;
  dying_solver& operator=(const dying_solver&) = delete;
  ~dying_solver() { std::filesystem::remove_all(folder_); }

  std::string program() const { return folder_ + "/z3"; }

 private:
  std::string folder_ = std::filesystem::temp_directory_path() / "graft-solver-XXXXXX";
};

constexpr auto of_each_status =
    graft::rules(rule<"right">(x + 0, x), rule<"never">(x + c0, x).when(c0 < 0 && c0 > 0),
                 rule<"wrong">(x + 1, x));

TEST_CASE("a solver that dies makes no verdict better") {
  const rule_status truth[] = {rule_status::proved, rule_status::not_expressible,
                               rule_status::refuted};
  // One answer shows that the program works, six make the batch, and two more follow it.
  const int answers = GENERATE(range(1, 10));
  const bool in_all = answers > 4 || GENERATE(true, false);
  const dying_solver solver(answers, in_all);
  const graft::check_report report =
      graft::verify<of_each_status>(integers, {.program = solver.program()});
  CAPTURE(answers, in_all, report.text());
  REQUIRE(report.verdicts.size() == std::size(truth));
  for (std::size_t i = 0; i < std::size(truth); ++i) {
    if (report.verdicts[i].status == truth[i]) continue;
    CHECK(in_all);  // a new process would have answered
    CHECK(report.verdicts[i].status == rule_status::unknown);
    CHECK(report.verdicts[i].detail.starts_with("z3 ended without an answer"));
  }
  if (in_all && answers == 1) CHECK(report.count(rule_status::unknown) == std::size(truth));
}

// Three-bit arithmetic, written out plainly.
struct reference {
  bool traps;
  bool is_signed;
  bool euclidean;
  int values[3];  // x, y, c

  int least() const { return is_signed ? -4 : 0; }
  bool fits(int value) const { return value >= least() && value < least() + 8; }

  std::optional<int> divide(bool quotient, int first, int second) const {
    if (second == 0) return euclidean ? std::optional{0} : std::nullopt;
    if (!euclidean && !fits(first / second)) return std::nullopt;
    int remainder = first % second;
    if (euclidean && remainder < 0) remainder += second < 0 ? -second : second;
    return quotient ? (first - remainder) / second : remainder;
  }

  std::optional<int> exact(char op, int first, int second) const {
    if (op == '+' || op == '-') return op == '+' ? first + second : first - second;
    if (op == '*') return first * second;
    if (op == '/' || op == '%') return divide(op == '/', first, second);
    if (op == 'm') return first < second ? first : second;
    if (op == '~') return is_signed ? -1 - first : 7 - first;
    if (op == 'n' || op == 'a') return op == 'a' && first > 0 ? first : -first;
    if (second < 0 || second > 2) return std::nullopt;
    return op == 'l' ? first << second : first >> second;
  }

  std::optional<int> value(std::string_view term) const {
    const char op = term[0];
    if (op == 'F') return 1 - values[2];
    if (const auto at = std::string_view("xyc").find(op); at != std::string_view::npos)
      return values[at];
    if (arity_of(op) == 0) return op - '0';
    const std::optional<int> first = value(term.substr(1));
    const std::optional<int> second = arity_of(op) == 1 ? 0 : value(term.substr(end_of(term, 1)));
    const std::optional<int> whole = first && second ? exact(op, *first, *second) : std::nullopt;
    if (!whole || (traps && !fits(*whole))) return std::nullopt;
    return ((*whole - least()) & 7) + least();
  }

  bool refutes(const written_rule& one) {
    for (int all = 0; all < 512; ++all) {
      for (int i = 0; i < 3; ++i) values[i] = least() + (all >> 3 * i & 7);
      if (one.result.find('F') != std::string::npos && !fits(1 - values[2])) continue;
      const std::optional<int> before = value(one.pattern);
      if (before && before != value(one.result)) return true;
    }
    return false;
  }
};

TEST_CASE("z3, the exhaustive test and a plain evaluator agree on generated rules") {
  namespace check = graft::detail::check;
  support::random dice(11);
  const int mode = GENERATE(0, 3, 5, 6);
  reference plain{(mode & 1) != 0, (mode & 2) == 0, (mode & 4) != 0, {}};
  const graft::scalar_type type = plain.is_signed ? graft::int_type(3) : graft::uint_type(3);
  const graft::semantics meanings =
      (plain.traps ? graft::trapping_bit_vectors(type) : graft::wrapping_bit_vectors(type))
          .dividing(plain.euclidean ? graft::division::euclidean : graft::division::truncating);

  // Most random rules are wrong, and it is the right ones that show a fault in an operator.
  std::vector<written_rule> rules;
  for (int wrong = 0; rules.size() < 50;) {
    const written_rule made = random_rule(dice, "+-*/%m~nalr", 2);
    if (made.pattern != made.result && (!plain.refutes(made) || wrong++ < 10))
      rules.push_back(made);
  }
  const written_set set(rules);
  check::lowering lower_rule(set.table());
  const graft::z3_options options;
  for (std::size_t i = 0; i < rules.size(); ++i) {
    CAPTURE(mode, rules[i].pattern, rules[i].result);
    const auto tested = check::exhaustive_test{}.resumed(lower_rule(static_cast<int>(i)),
                                                         meanings.settings, -4, 7, 1'000'000);
    CHECK((tested.status == rule_status::refuted) == plain.refutes(rules[i]));
  }
  const graft::check_report report = check::verify(set.table(), meanings.settings, options);
  REQUIRE(report.verdicts.size() == rules.size());
  for (std::size_t i = 0; i < rules.size(); ++i) {
    CAPTURE(mode, rules[i].pattern, rules[i].result);
    CHECK((report.verdicts[i].status == rule_status::refuted) == plain.refutes(rules[i]));
  }
  CHECK(report.count(rule_status::unknown) == 0);
  CHECK(report.count(rule_status::proved) >= 20);
}

}  // namespace check_tests::soundness
