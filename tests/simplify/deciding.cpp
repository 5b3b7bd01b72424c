// What graft-simplify finds by assuming, gathering and proving.
#include <string>

#include "simplify/reference.hpp"
#include "simplify/saturating.hpp"
#include "simplify/workbench.hpp"
#include "support/catch.hpp"
#include "support/small_stack.hpp"

namespace deciding_tests {

using namespace from_text;
using simplify::term;

// `(op (op first part(0)) part(1))` and so on.
std::string nest_of(const std::string& op, const std::string& first, int count, auto part) {
  std::string text = repeated('(' + op + ' ', static_cast<std::size_t>(count)) + first;
  for (int i = 0; i < count; ++i) ((text += ' ') += part(i)) += ')';
  return text;
}

std::string numbered(int index) { return 'v' + std::to_string(index); }

TEST_CASE("a condition is known in the operands that it guards, and only there") {
  CHECK(simplified("(select (< a b) (min a b) (min a b))") == "(min a b)");
  CHECK(simplified("(select (<= b a) (max a b) c)") == "(select (<= b a) a c)");
  CHECK(simplified("(&& (< a 4) (== (min a 9) b))") == "(&& (< a 4) (== a b))");
  CHECK(simplified("(|| (< 4 a) (< (min a 9) b))") == "(|| (< 4 a) (< a b))");
  CHECK(simplified("(* (select (< a 4) (min a 9) b) (min a 9))") ==
        "(* (select (< a 4) a b) (min a 9))");
  CHECK(simplified("(select (< a 4) (let a b (min a 9)) c)") == "(select (< a 4) (min b 9) c)");
}

TEST_CASE("sums of any length cancel and collect") {
  CHECK(simplified("(- (+ (+ (+ (+ a b) c) d) e) (+ (+ d b) a))") == "(+ c e)");
  const int count = GENERATE(5, 50, 500);
  const auto backwards = [&](int i) { return numbered(count - 1 - i); };
  const std::string first = nest_of("+", "a", count, numbered);
  const std::string second = nest_of("+", "b", count, backwards);
  CHECK(simplified("(- " + first + ' ' + second + ')') == "(- a b)");
  CHECK(simplified(nest_of("-", nest_of("+", "(* a 2)", count, numbered), count + 1, [&](int i) {
          return i == count ? "(* a -3)" : numbered(i);
        })) == "(* a 5)");
}

TEST_CASE("comparisons of one term merge or contradict anywhere") {
  const int count = GENERATE(1, 8, 40);
  const auto unrelated = [](int i) { return "(< " + numbered(i) + " 0)"; };
  const auto around = [&](const char* op, const char* first, const char* last) {
    return std::string("(") + op + ' ' + nest_of(op, first, count, unrelated) + ' ' + last + ')';
  };
  CHECK(simplified(around("&&", "(> a 3)", "(< a 1)")) == "false");
  CHECK(simplified(around("&&", "(== a 7)", "(!= a 7)")) == "false");
  CHECK(simplified(around("||", "(< a b)", "(<= b a)")) == "true");
  const std::string merged = simplified(around("&&", "(< a 9)", "(< a 5)"));
  CHECK(merged.find("(< a 5)") != std::string::npos);
  CHECK(merged.find("(< a 9)") == std::string::npos);
}

TEST_CASE("bounds and alignment decide equalities") {
  CHECK(simplified("(== (min a 20) 25)") == "false");
  CHECK(simplified("(!= (% (max a b) 8) 8)") == "true");
  CHECK(simplified("(== (/ (max a 16) 4) 3)") == "false");
  CHECK(simplified("(== (* a 4) (+ (* (+ a b) 4) 6))") == "false");
  CHECK(simplified("(!= (min (* a 4) (* b 6)) 7)") == "true");
}

TEST_CASE("splits into several parts rejoin") {
  CHECK(simplified("(+ (+ (* (/ a 6) 6) (* (% (/ a 3) 2) 3)) (% a 3))") == "a");
  CHECK(simplified("(+ (+ (% a 4) (* (/ a 64) 64)) "
                   "(+ (* (% (/ a 16) 4) 16) (* (% (/ a 4) 4) 4)))") == "a");
}

TEST_CASE("a goal is decided only if it has one value") {
  for (const char* goal :
       {"(<= (+ (/ a 2) (/ (+ a 1) 2)) a)", "(<= (min (* (/ a 8) 8) b) (min a (+ b 1)))",
        "(<= a (* a a))", "(<= (/ a a) 1)", "(<= (* (/ a (max b 1)) (max b 1)) a)",
        "(<= (/ (- 16 a) 2) (+ (/ a -2) 8))", "(|| (< a 0) (<= (% a b) a))"}) {
    CAPTURE(goal);
    CHECK(simplified(goal) == "true");
  }
  for (const char* goal : {"(< a (* a a))", "(== (/ a a) 1)", "(<= (% a b) a)",
                           // No sample refutes this one.
                           "(<= (min (+ a b) 1000000) (min (+ (* (/ a 2) 2) (+ b 1)) 999999))"}) {
    CAPTURE(goal);
    CHECK(simplified(goal).front() == '(');
  }
}

TEST_CASE("the caller's assumptions are used") {
  const char* const in_range = "(&& (<= 0 i) (< i n))";
  CHECK(simplified("(max (min i (- n 1)) 0)", in_range) == "i");
  CHECK(simplified("(% i n)", in_range) == "i");
  CHECK(simplified("(< (+ (* i 4) 3) (* n 4))", in_range) == "true");
  CHECK(simplified("(let i j (max i 0))", in_range) == "(max j 0)");
  CHECK(simplified("(* (/ n 8) 8)", "(== (% n 16) 0)") == "n");
}

// Requires equal values if the condition holds and both terms have one. Says whether that is so.
bool compare_under(term condition, term input, term output, const reference::environment& names) {
  const reference::value before = reference::evaluate(input, names);
  const reference::value after = reference::evaluate(output, names);
  if (!before || !after || reference::evaluate(condition, names) != 1) return false;
  REQUIRE((*before == *after));
  return true;
}

TEST_CASE("a result equals its input wherever the assumption holds") {
  reference::generator random(3, {.lets = true, .huge_constants = GENERATE(false, true)});
  workbench bench;
  int compared = 0;
  int changed_by_assuming = 0;
  for (int round = 0; round < 600; ++round) {
    bench.clear();
    const std::string assumed = random.boolean(2);
    const std::string text = round % 2 == 0 ? random.boolean(3) : random.integer(3);
    const term condition = bench.parse(assumed);
    const term input = bench.parse(text);
    const term plain = bench.run(input).node;
    bench.assume(condition);
    const term output = bench.run(input).node;
    CAPTURE(assumed, text, graft::to_string(output));
    for (int sample = 0; sample < 12; ++sample) {
      if (!compare_under(condition, input, output, random.values())) continue;
      ++compared;
      changed_by_assuming += output != plain ? 1 : 0;
    }
  }
  CHECK(compared > 3000);
  CHECK(changed_by_assuming > 50);
}

TEST_CASE("a search uses the caller's assumptions") {
  const auto searched = [](const char* assumed) {
    workbench bench;
    bench.assume(bench.parse(assumed));
    const term input = bench.parse("(min (min (min (min i a) b) c) n)");
    return graft::to_string(search_for_smaller(input, bench));
  };
  CHECK(searched("(&& (<= 0 i) (< i n))").find(" n") == std::string::npos);
  CHECK(searched("(! (|| (< 0 i) (< n 5)))").find(" n") == std::string::npos);
  // Neither part of a disjunction need hold.
  CHECK(searched("(|| (< i n) (< a 0))") == "(min (min (min (min i a) b) c) n)");
  CHECK(searched("(! (&& (< n i) (< a 0)))") == "(min (min (min (min i a) b) c) n)");
}

TEST_CASE("a search keeps the value wherever the assumption holds") {
  reference::generator random(5, {.lets = true, .huge_constants = GENERATE(false, true)});
  workbench bench;
  int compared_after_change = 0;
  for (int round = 0; round < 60; ++round) {
    bench.clear();
    const std::string assumed = random.boolean(2);
    const std::string text = random.integer(4);
    const term condition = bench.parse(assumed);
    // It is not simplified first, which would leave the search little to find.
    const term input = bench.parse(text);
    bench.assume(condition);
    const term output = search_for_smaller(input, bench);
    CAPTURE(assumed, text, graft::to_string(output));
    for (int sample = 0; sample < 40; ++sample) {
      if (!compare_under(condition, input, output, random.values())) continue;
      compared_after_change += output != input ? 1 : 0;
    }
  }
  CHECK(compared_after_change > 100);
}

TEST_CASE("long nests of conditions need no stack") {
  support::on_small_stack([] {
    constexpr int depth = 3000;
    std::string text;
    for (int i = 0; i < depth; ++i) text += "(select (< " + numbered(i) + " 0) ";
    const std::string arms = repeated(" b)", depth);
    const std::string result = simplified(text + "(min v0 5)" + arms);
    CHECK(result.find("min") == std::string::npos);
  });
}

}  // namespace deciding_tests
