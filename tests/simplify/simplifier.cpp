#include "simplify/simplifier.hpp"

#include <cstddef>
#include <string>

#include <graft/ir/print.hpp>

#include "simplify/inspect.hpp"
#include "simplify/reference.hpp"
#include "simplify/saturating.hpp"
#include "simplify/workbench.hpp"
#include "support/catch.hpp"
#include "support/small_stack.hpp"

namespace simplifier_tests {

using namespace from_text;
using simplify::term;

// Unoptimised code under AddressSanitizer takes too long over the full depth.
#if defined(__has_feature)
constexpr std::size_t great_depth = __has_feature(address_sanitizer) ? 100'000 : 1'000'000;
#else
constexpr std::size_t great_depth = 1'000'000;
#endif

TEST_CASE("-1 / q goes by the sign of q only where q cannot be 0") {
  CHECK(simplified("(/ -1 q)") == "(/ -1 q)");
  CHECK(simplified("(/ -1 (max q 0))") == "(/ -1 (max q 0))");
  CHECK(simplified("(let q 0 (/ -1 q))") == "0");
  CHECK(simplified("(/ -1 (max q 1))") == "-1");
  CHECK(simplified("(/ -1 (min q -1))") == "1");
}

TEST_CASE("division is Euclidean, and by 0 gives 0") {
  CHECK(simplified("(/ -7 2)") == "-4");
  CHECK(simplified("(/ -7 -2)") == "4");
  CHECK(simplified("(% -7 -2)") == "1");
  CHECK(simplified("(+ (/ p 0) (% p 0))") == "0");
  CHECK(simplified("(/ p p)") == "(/ p p)");
}

TEST_CASE("a fold that would overflow is left undone") {
  const std::string text =
      GENERATE("(+ 9223372036854775807 1)", "(* 4294967296 4294967296)",
               "(- 0 -9223372036854775808)", "(- p -9223372036854775808)",
               "(+ (+ p 9223372036854775807) 1)", "(* (* p 4294967296) 4294967296)");
  CHECK(simplified(text) == text);
}

TEST_CASE("lets are simplified, shadowed ones too") {
  CHECK(simplified("(let a 1 (let a (+ a 1) (* a 3)))") == "6");
  CHECK(simplified("(let b a (let a 1 (+ a b)))") == "(+ a 1)");
  CHECK(simplified("(- (let a b (* a a)) (* a a))") == "(- (* b b) (* a a))");
  CHECK(simplified("(let p (< a b) (&& p (! (! p))))") == "(< a b)");
  CHECK(simplified("(let unused (/ a b) c)") == "c");
}

TEST_CASE("a chain of squarings stays small") {
  const std::string text = repeated("(let t (* t t) ", 60) + "t" + repeated(")", 60);
  CHECK(simplified(text).size() < 2 * text.size());
}

TEST_CASE("shared selects are not taken apart") {
  const std::string level =
      "(let c (< i 0) (let i (* i j) (let h (select c f g) (let g (select c g f) (let f h ";
  const std::string text = repeated(level, 60) + "(min (+ f g) (min f g))" + repeated(")))))", 60);
  CHECK(simplified(text).size() < 2 * text.size());
}

TEST_CASE("a line that rewriting would blow up stays as it is") {
  // Each division would move into the sum, and so make a copy of it.
  std::string sum = repeated("(+ ", 200) + "p";
  for (int i = 1; i <= 200; ++i) {
    sum += " (* a" + std::to_string(i) + ' ' + std::to_string(720720 * i) + "))";
  }
  std::string uses = repeated("(* ", 15) + "q";
  for (int divisor = 2; divisor <= 16; ++divisor) uses += " (/ s " + std::to_string(divisor) + "))";
  const std::string text = "(let s " + sum + ' ' + uses + ')';
  CHECK(simplified(text) == text);
}

TEST_CASE("simplifying keeps the value, and ends within the budget") {
  constexpr int rounds = 1500;
  constexpr int samples = 4;
  const bool huge_constants = GENERATE(false, true);
  reference::generator random(2, {.lets = true, .huge_constants = huge_constants});
  workbench bench;
  std::size_t steps = 0;
  int compared = 0;
  int compared_after_change = 0;
  for (int round = 0; round < rounds; ++round) {
    bench.clear();
    const std::string text = round % 3 == 0 ? random.boolean(4) : random.integer(2 + round % 4);
    const term input = bench.parse(text);
    const auto result = bench.run(input);
    const std::string printed = graft::to_string(result.node);
    CAPTURE(text, printed);
    REQUIRE(result.reason == graft::stop_reason::done);
    // Read back, so that the types and the scopes of new names are checked too.
    const term output = bench.parse(printed);
    REQUIRE(output.type() == input.type());
    for (int sample = 0; sample < samples; ++sample) {
      const reference::environment names = random.values();
      const reference::value before = reference::evaluate(input, names);
      const reference::value after = reference::evaluate(output, names);
      if (!before || !after) continue;  // too large for the reference
      REQUIRE((*before == *after));
      ++compared;
      compared_after_change += output != input ? 1 : 0;
    }
    steps += result.steps;
  }
  CHECK(steps > 4000);
  // Only products of huge constants go beyond the reference's 120 bits.
  CHECK(compared >= rounds * samples * (huge_constants ? 95 : 100) / 100);
  CHECK(compared_after_change > compared * 9 / 10);
}

TEST_CASE("lets whose names differ only inside keep their own values") {
  CHECK(simplified(
            "(let a1b1c p (let a2b2c q (min (let a1b1c r (* a1b1c a2b2c)) (- a1b1c a3b3c))))") ==
        "(min (* r q) (- p a3b3c))");
}

TEST_CASE("a search keeps the value, and never makes a result larger") {
  const bool huge_constants = GENERATE(false, true);
  reference::generator random(3, {.lets = true, .huge_constants = huge_constants});
  workbench bench;
  int smaller = 0;
  for (int round = 0; round < 60; ++round) {
    bench.clear();
    const std::string text = round % 3 == 0 ? random.boolean(3) : random.integer(4);
    const term plain = bench.run(bench.parse(text)).node;
    const std::string printed = graft::to_string(search_for_smaller(plain, bench));
    CAPTURE(text, printed);
    const term searched = bench.parse(printed);
    REQUIRE(simplify::node_count(searched) <= simplify::node_count(plain));
    smaller += searched != plain ? 1 : 0;
    for (int sample = 0; sample < 20; ++sample) {
      const reference::environment names = random.values();
      const reference::value before = reference::evaluate(plain, names);
      const reference::value after = reference::evaluate(searched, names);
      if (before && after) REQUIRE((*before == *after));
    }
  }
  CHECK(smaller > 0);
}

// cli.py has the proofs, which take the facts on trust.
TEST_CASE("each rule fires on terms made from its pattern, with the real facts, and is right") {
  const graft::check_report report = simplify::test_randomly(1);
  INFO(report.text());
  CHECK(report.verdicts.size() >= 268);
  CHECK(report.all_passed());
}

TEST_CASE("a line a million deep is read, simplified and printed on a small stack") {
  support::on_small_stack([] {
    constexpr std::size_t depth = great_depth;
    CHECK(simplified(repeated("(! ", depth) + "(< a b)" + repeated(")", depth)) == "(< a b)");
  });
}

TEST_CASE("deep lets, and deep terms whose facts are read, need no stack") {
  support::on_small_stack([] {
    constexpr std::size_t depth = 20'000;
    CHECK(simplified(repeated("(let a (+ a 1) ", depth) + "a" + repeated(")", depth)) ==
          "(+ a 20000)");
    const std::string chain = repeated("(* b ", depth) + "a" + repeated(")", depth);
    CHECK(simplified("(< (% " + chain + " 8) 8)") == "true");
  });
}

}  // namespace simplifier_tests
