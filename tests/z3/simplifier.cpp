// The rules on `z3::expr`. Z3 itself is the reference.
#include "z3/simplifier.hpp"

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "support/catch.hpp"
#include "support/random.hpp"
#include "support/small_stack.hpp"

namespace z3_test {

// Terms are written in SMT-LIB, whose parser keeps operators n-ary.
z3::expr parse(z3::context& context, const std::string& term) {
  const std::string script =
      "(declare-const x Real) (declare-const y Real) (declare-const m Int) (declare-const n Int)"
      "(declare-const p Bool) (declare-const q Bool) (declare-fun f (Real) Real)"
      "(assert (let ((term " +
      term + ")) (= term term)))";
  return context.parse_string(script.c_str())[0].arg(0);
}

// Linear, so that Z3 can always decide. There are few leaves, so that terms repeat.
class generator {
 public:
  std::string number(bool real, int depth) {
    if (depth == 0 || random_.one_in(5)) {
      if (random_.one_in(3)) return constant(real);
      return random_.one_in(3) ? (real ? "y" : "m") : (real ? "x" : "n");
    }
    const auto part = [&] { return ' ' + number(real, depth - 1); };
    switch (random_.below(real ? 10 : 7)) {
      case 0:
      case 1:
      case 2:
        return "(+" + several(2, part) + ')';
      case 3:
        return "(-" + several(1, part) + ')';
      case 4:
        return "(* " + constant(real).append(part()) + ')';
      case 5:
        return "(*" + part().append(several(1, [&] { return ' ' + constant(real); })) + ')';
      case 6:
        return "(ite " + condition(depth - 1).append(part()).append(part()) + ')';
      case 7:
        return "(/" + part().append(" ").append(constant(real)) + ')';
      case 8:
        return "(f" + part() + ')';
      default:
        return "(to_real " + number(false, depth - 1) + ')';
    }
  }

  std::string condition(int depth) {
    static const char* const leaves[] = {"p", "p", "q", "(not p)", "(not q)", "true", "false"};
    static const char* const relations[] = {"(< ", "(<= ", "(<= ", "(> ", "(>= ", "(= "};
    if (depth == 0 || random_.one_in(5)) return random_.pick(leaves);
    if (random_.one_in(6)) return "(not " + condition(depth - 1) + ')';
    if (random_.one_in(2)) {
      const std::string connective = random_.one_in(2) ? "(and" : "(or";
      return connective + several(1, [&] { return ' ' + condition(depth - 1); }) + ')';
    }
    const bool real = random_.one_in(2);
    std::string text = random_.pick(relations);
    (text += number(real, depth - 1)) += ' ';
    return text.append(random_.one_in(2) ? constant(real) : number(real, depth - 1)) + ')';
  }

 private:
  std::string constant(bool real) {
    static const char* const wholes[] = {"0", "1", "2",
                                         "3", "6", "340282366920938463463374607431768211457"};
    static const char* const fractions[] = {".0", ".0", ".5", ".125"};
    std::string text = random_.pick(wholes);
    if (real) text += random_.pick(fractions);
    return random_.one_in(4) ? "(- " + text + ')' : text;
  }

  template <class Part>
  std::string several(int least, const Part& part) {
    std::string text;
    for (int left = random_.between(least, least + 2); left > 0; --left) text += part();
    return text;
  }

  support::random random_{17};
};

TEST_CASE("Z3 confirms each result on random terms, and every rule fires") {
  z3::context context;
  generator make;
  const std::vector<std::string_view> names = smt::rule_names();
  std::set<std::string_view> idle(names.begin(), names.end());
  // SMT-LIB cannot spell the first two.
  std::vector<z3::expr> terms{z3::mk_and(z3::expr_vector(context)),
                              z3::mk_or(z3::expr_vector(context))};
  for (int round = 0; round < 450; ++round) {
    const std::string text = round % 3 == 0 ? make.number(round % 2 == 0, 3) : make.condition(3);
    terms.push_back(parse(context, text));
  }
  for (const z3::expr& term : terms) {
    const smt::simplified result = smt::simplify(term);
    INFO(term << " -> " << result.term);
    REQUIRE(result.finished);
    REQUIRE(smt::proved_equal(term, result.term));
    REQUIRE(smt::simplify(result.term).fired.empty());
    for (const std::string_view name : result.fired) idle.erase(name);
  }
  CAPTURE(idle);
  CHECK(idle.empty());
}

TEST_CASE("the proof fails for another value or another sort") {
  z3::context context;
  CHECK_FALSE(smt::proved_equal(parse(context, "(/ x 0.0)"), parse(context, "0.0")));
  CHECK_FALSE(smt::proved_equal(parse(context, "1"), parse(context, "1.0")));
}

TEST_CASE("terms reach the expected form") {
  const char* const cases[][2] = {
      {"(+ (/ x 4.0) y (- (/ x 4.0) y))", "(* 0.5 x)"},
      {"(+ (* x 2.0 y) 1.0 (* 3.0 x y))", "(+ (* 5.0 x y) 1.0)"},
      {"(* 18446744073709551616 n 18446744073709551616)",
       "(* 340282366920938463463374607431768211456 n)"},
      {"(<= (+ (* 2.0 x) 1.0) 2.0)", "(<= x 0.5)"},
      {"(<= (+ (* 2 n) 1) 2)", "(<= (* 2 n) 1)"},
      {"(and (< x y) p (>= x y))", "false"},
      {"(f (- x x))", "(f 0.0)"},
      {"(or false (forall ((k Int)) (> (+ k 0) n)))", "(forall ((k Int)) (> (+ k 0) n))"}};
  z3::context context;
  for (const auto& [before, after] : cases) {
    CHECK(smt::simplify(parse(context, before)).term.to_string() ==
          parse(context, after).to_string());
  }
}

TEST_CASE("a deep term with shared parts takes a step for each level") {
  support::on_small_stack([] {
    constexpr std::size_t depth = 2000;
    z3::context context;
    const z3::func_decl g =
        z3::function("g", context.int_sort(), context.int_sort(), context.int_sort());
    z3::expr_vector padded(context);
    z3::expr_vector plain(context);
    padded.push_back(context.int_const("n"));
    plain.push_back(padded.back());
    for (std::size_t i = 0; i < depth; ++i) {
      padded.push_back(g(padded.back(), padded.back()) + 0);
      plain.push_back(g(plain.back(), plain.back()));
    }
    const smt::simplified result = smt::simplify(padded.back());
    CHECK(result.term.id() == plain.back().id());
    CHECK(result.fired.size() == 2 * depth);
  });
}

}  // namespace z3_test
