#include "block/programs.hpp"

namespace block_tests::language_tests {

inline std::string problem_in(const std::string& text) {
  Program program;
  const std::optional<Problem> problem = parse(text, program);
  return text_of(problem ? problem : check(program));
}

TEST_CASE("malformed, ill-scoped and ill-typed programs get a place and a cause") {
  const auto [body, message] = GENERATE(table<std::string, std::string>({
      {"a = x +; yield a", "2:8: expected a name or a constant, found ';'"},
      {"a = x + \u2212 1; yield a", "2:9: expected a name or a constant, found '\u2212' (U+2212)"},
      {"a = x + 1", "3:1: expected 'yield', found '}'"},
      {"a = b + 1; yield a", "2:5: 'b' is not in scope"},
      {"a = a + 1; yield a", "2:5: 'a' is not in scope"},
      {"r = if p { t = 1; yield t } else { yield 0 } yield t", "2:52: 't' is not in scope"},
      {"x = 1; yield x", "2:1: 'x' is already bound"},
      {"a = 99999999999999999999; yield a", "2:5: '99999999999999999999' is not a 64-bit integer"},
      {"a = p + 1; yield a", "2:1: operand 1 of + must be i64, not bool"},
      {"a: bool = x; yield a", "2:1: 'a' is i64, not bool"},
      {"(a, b) = x + 1; yield a", "2:1: 2 names are bound to 1 values"},
      {"a = min(x); yield a", "2:1: min takes 2 operands, not 1"},
      {"a = xs[1, 2]; yield a", "2:1: i64[] cannot take 2 indices"},
      {"a = if p { yield 1 } else { yield 1, 2 } yield a",
       "2:1: a block yields 2 results, but 1 are needed"},
      {"a = loop(b = 1) while p { yield b } yield a", "2:23: 'p' is not a parameter of this loop"},
      {"a: i64[n]@x = iota(n); yield a",
       "2:1: 'a' needs integers as sizes, and a memory block after @"},
      {"a = iota(n); v = flatten(a); b = update(a, 0, 1); yield v",
       "2:51: 'v' is used after it was consumed"},
      {"a = update(xs, 0, 1); yield a",
       "2:1: 'xs' cannot be consumed here: copy it, or make it a parameter marked with *"},
      {"a = iota(n); r = loop(s = 0) for i < n { b = update(a, 0, 1); yield s } yield r",
       "2:42: 'a' cannot be consumed here: copy it, or make it a parameter marked with *"},
      {"a = f(x); yield a", "2:5: there is no earlier function 'f'"},
      {"main(x); yield", "2:1: there is no earlier function 'main'"},
      {"store(x); yield", "2:1: store takes 2 operands, not 1"},
      {"a = load(p); yield a", "2:1: operand 1 of load must be i64, not bool"},
      {"load(x); yield", "2:1: 0 names are bound to 1 values"},
      {"a = iota(n); (b, c) = if p { yield a, a } else { u = update(a, 0, 1); yield u, xs } "
       "d = update(b, 0, 1); yield c",
       "2:106: 'c' is used after it was consumed"},
      {"(b, c) = if p { a = iota(n); yield a, a } else { u = iota(n); yield u, xs } "
       "d = update(b, 0, 1); yield c",
       "2:98: 'c' is used after it was consumed"},
      {"l = alloc 8; m = if p { yield l } else { yield l } a: i64[1]@m = [1]; yield a",
       "2:52: 'a' is a new array, and cannot go in a block that a match returned"},
  }));
  CHECK(problem_in(in_function(body)) == message);
}

TEST_CASE("a program that is cut short or has lost a word is refused, or runs") {
  const std::string whole = in_function(R"(m = alloc 64; b: i32[2]@m[4]+1 = [1, 2]; c = assert(p)
      #[hot] #c h = histogram(n, xs, b, ys, 0, \(d, e) { yield e })
      s = accumulate(h[2] with 0 \(f, g) { yield g }, \(t, u) { w = update(u, 0, 1); yield w })
      r = match x, q case 1, _ { yield 0 } else { k = loop(a = 0) for i < n { yield #c i } yield k }
      yield s, r)");
  std::size_t refused = 0;
  for (std::size_t at = whole.find("m = "); at < whole.size(); at = whole.find(' ', at + 1)) {
    CHECK_FALSE(problem_in(whole.substr(0, at)).empty());
    const std::string holed = std::string(whole).erase(at, whole.find(' ', at + 1) - at);
    if (problem_in(holed).empty()) {
      CHECK_FALSE(outcome(read(holed), {"1", "2", "1", "0", "true", "true", "[1]", "[2]"}).empty());
    } else {
      ++refused;
    }
  }
  CHECK(refused > 50);
}

TEST_CASE("the interpreter") {
  const auto [body, expected] = GENERATE(table<std::string, std::string>({
      {"a = x / y; b = x % y; c = total_div(x, 0); yield a, b, c", "-3; -1; 0"},
      {"a = x / j; yield 1", "failed: division by zero"},
      {"c = assert(q); yield 1", "failed: an assertion failed"},
      {"a = xs[n]; yield a", "failed: an index is out of range"},
      {"a = iota(x); yield a", "failed: an array has a negative size"},
      {"a: i64[y] = iota(n); yield a", "failed: 'a' does not fit its annotation"},
      {"m = alloc 23; a: i64[n]@m = iota(n); yield a",
       "failed: an array does not fit in its memory block"},
      {"m = alloc 24; a: i64[n]@m = iota(n); b: i64[1]@m[n]+1 = [9]; yield a", "[0, 9, 2]"},
      {"a: i8[] = [200]; yield a", "[-56]"},
      {"a = replicate(2, xs); b = update(a, 1, ys); c = b[1, 2]; d = slice(b, 1, 1); yield b, c, d",
       "[[2, 0, 2], [4, 5, 6]]; 6; [[4, 5, 6]]"},
      {"a = match y, p case 2, false { yield 1 } case _, true { yield 2 } else { yield 3 } yield a",
       "2"},
      {"(g, a) = loop(go = p, b = 1) while go { c = b * 2; d = c < 9; yield d, c } yield a", "16"},
      {"store(x, y); a = load(x); b = load(y); print(xs); print(p); yield a, b",
       "[2, 0, 2]\ntrue\n2; 0"},
      {"print(y); a = x / j; print(a); yield", "2\nfailed: division by zero"},
      {"a = loop(b = p) while b { yield b } yield a",
       "failed: the run takes more than 100000 steps"},
      {"a = iota(10000000); yield 1", "failed: the run takes more than 100000 steps"},
      {"a = iota(0); b = replicate(100000000, a); yield 1",
       "failed: the run takes more than 100000 steps"},
      {"a = scan(n, ys, 0, \\(b, c) { d = b + c; yield d }) yield a", "[4, 9, 15]"},
      {"a = map(n, xs, \\(b) { c = [b, y]; yield c }) yield a", "[[2, 2], [0, 2], [2, 2]]"},
      {"a = iota(3); h = histogram(n, xs, a, ys, 0, \\(b, c) { d = b + c; yield d }) yield h",
       "[5, 1, 12]"},
      {"a = iota(3); h = accumulate(a[3] with 0 \\(b, c) { d = b + c; yield d }, "
       "\\(t, e) { f = update(e, 2, 5); g = update(f, 7, 5); yield g }) yield h",
       "[0, 1, 7]"},
  }));
  CHECK(outcome(read(in_function(body)),
                {"-7", "2", "3", "0", "true", "false", "[2,0,2]", "[4,5,6]"}) == expected);
}

TEST_CASE("a call shares no array with its caller") {
  const Program program = read(R"(
      def bump(k, *a: i64[k]) { print(k); b = update(a, 0, 9); yield b }
      def same(a: i64[]) { yield a }
      def main(xs: i64[2]) { b = bump(2, xs); c = same(xs); d = update(c, 1, 7); yield xs, b, d })");
  CHECK(outcome(program, {"[1,2]"}) == "2\n[1, 2]; [9, 2]; [1, 7]");
}

TEST_CASE("what cannot be called is refused") {
  CHECK(problem_in("const a = load(0)") == "1:11: a constant cannot print, load, store or call");
  CHECK(problem_in("def f(m: mem) { yield } def g(m: mem) { f(m); yield }") ==
        "1:41: a function that is called takes and yields only scalars, and arrays without @");
  std::string chain = "def f0() { yield }";
  for (std::size_t i = 1; i <= max_run_depth; ++i) {
    chain += " def f" + std::to_string(i) + "() { f" + std::to_string(i - 1) + "(); yield }";
  }
  CHECK(outcome(read(chain), {}) == "failed: calls are nested too deep");
}

TEST_CASE("print, load and store are no keywords") {
  const Program old = read(R"(def store(print, p: bool) {
      load = print
      (a, b) = if p { yield load, 1 } else { yield 2, 3 } yield a })");
  CHECK(outcome(old, {"5", "true"}) == "5");
  // Inlining brings the name `load` into the scope of the operation.
  const Program inlined = simplified(
      "def f(x) { a = if true { load = x * x; yield load } else { yield 0 } b = load(a); yield b "
      "}");
  CHECK(outcome(inlined, {"5"}) == "0");
}

}  // namespace block_tests::language_tests
