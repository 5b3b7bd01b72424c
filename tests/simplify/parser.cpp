#include "simplify/parser.hpp"

#include <string>
#include <string_view>

#include <graft/ir/print.hpp>

#include "support/catch.hpp"

namespace parser_tests {

// The expression as printed, or `column: cause`.
std::string read(std::string_view line) {
  simplify::arena terms;
  simplify::parser parser(terms);
  if (const auto parsed = parser.parse(line)) return graft::to_string(*parsed);
  return std::to_string(parser.error().column) + ": " + parser.error().cause;
}

TEST_CASE("what is parsed prints as it was written") {
  const std::string text =
      GENERATE("-9223372036854775808", "f.s0.x$1_", "(min min let)", "(== true (! false))",
               "(select (>= a 0) (% a 2) (/ a -2))", "(let p (< a b) (&& p (let p 1 (!= p a))))",
               "(+ (let a true (select a 1 2)) a)", "(let a (< a 1) a)");
  CHECK(read(text) == text);
}

TEST_CASE("words that are alike, or many, are kept apart") {
  std::string text = "(+ abcdefg (+ xabcdefg (+ yxabcdefg (+ 1234567 (+ 11234567 abcdefg)))))";
  for (int i = 0; i < 600; ++i) {
    text.insert(0, "(+ v" + std::to_string(i % 200) + " (* " + std::to_string(i % 150) + ' ');
    text += "))";
  }
  CHECK(read(text) == text);
  CHECK(read("(xxselect true 1 2)") == "2: 'xxselect' is not an operator");
  using namespace std::string_view_literals;
  CHECK(read("(+ a \0a)"sv) == "6: '\\x00a' is not a name or an integer");
}

TEST_CASE("a parser keeps no term from one line to the next") {
  simplify::arena terms;
  simplify::parser parser(terms);
  REQUIRE(parser.parse("(+ a 1)"));
  terms.clear();
  CHECK(graft::to_string(parser.parse("(- (* b 2) (+ a 1))").value()) == "(- (* b 2) (+ a 1))");
}

TEST_CASE("spaces are free, and a tab or a comment ends the expression") {
  CHECK(read(" \t (  +  a(* b 2)  )  ") == "(+ a (* b 2))");
  CHECK(read("a\t((") == "a");
  CHECK(read("a ; why") == "a");
  CHECK(simplify::is_blank(" \t; note"));
  CHECK_FALSE(simplify::is_blank("\ta"));
}

TEST_CASE("a malformed line gives its column and cause") {
  CHECK(read("") == "1: expected an expression");
  CHECK(read("(+ a (* b 2)") == "13: missing ')' for the '(' at column 1");
  CHECK(read("(+ a\tb)") == "5: missing ')' for the '(' at column 1; a tab ends the expression");
  CHECK(read("(+ a b))") == "8: this ')' closes nothing");
  CHECK(read(")") == "1: this ')' closes nothing");
  CHECK(read("a b") == "3: more text after the expression");
  CHECK(read("()") == "2: expected an operator after '('");
  CHECK(read("(pow a 2)") == "2: 'pow' is not an operator");
  CHECK(read("(- a)") == "5: too few operands: '-' takes 2 operands");
  CHECK(read("(! true false)") == "9: too many operands: '!' takes 1 operand");
  CHECK(read("(let 1 2 3)") == "6: expected a name after 'let'");
  CHECK(read("(let a 2)") == "9: too few operands: 'let' takes a name, a value and a body");
  CHECK(read("(+ 1x 2)") == "4: '1x' is not a name or an integer");
  CHECK(read("\xC3\xA9") == "1: '\xC3\xA9' (U+00E9) is not a name or an integer");
  CHECK(read("9223372036854775808") == "1: '9223372036854775808' does not fit in 64 bits");
}

TEST_CASE("an ill-typed line names the operand") {
  CHECK(read("(+ 1 (< a b))") == "6: '+' needs an integer here, not a boolean");
  CHECK(read("(&& p true)") == "5: '&&' needs a boolean here, not an integer");
  CHECK(read("(select true 1 false)") == "16: 'select' needs an integer here, not a boolean");
  CHECK(read("(let p true (* p 2))") == "16: '*' needs an integer here, not a boolean");
  CHECK(read("(|| (let p true p) p)") == "20: '||' needs a boolean here, not an integer");
}

}  // namespace parser_tests
