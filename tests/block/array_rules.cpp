#include "block/programs.hpp"

namespace block_tests::array_rule_tests {

inline void becomes(const std::string& before, const std::string& after) {
  check_becomes<full_book>(before, after);
}
inline void stays(const std::string& body) { check_stays<full_book>(body); }

TEST_CASE("a repeated statement takes the results of one in scope") {
  becomes("a = x * y; b = y * x; c = x - y; d = y - x; yield a, b, c, d",
          "a = x * y; c = x - y; d = y - x; yield a, a, c, d");
  becomes("a = xs[j]; r = if p { b = xs[j]; c = b * b; yield c } else { yield a } yield r",
          "a = xs[j]; r = if p { c = a * a; yield c } else { yield a } yield r");
  stays(
      "r = if p { a = xs[j]; yield a } else { b = xs[j]; c = b * b; yield c } d = xs[j]; yield r, "
      "d");
  becomes("a = iota(j); b = iota(j); yield a, b", "a = iota(j); yield a, a");
  stays("a: i32[] = iota(j); b = iota(j); yield a, b");
}

TEST_CASE("statements with blocks are the same if only their names differ") {
  const std::string first = "r = loop(a = 0) for i < n { b = a - i; yield b } ";
  becomes(first + "s = loop(c = 0) for k < n { d = c - k; yield d } yield r, s",
          first + "yield r, r");
  stays(first + "s = loop(c = 0) for k < n { d = k - c; yield d } yield r, s");
  stays(
      "r = match x case 1 { yield y } else { yield j } s = match x case 2 { yield y } else { yield "
      "j } yield r, s");
}

TEST_CASE("the users of a repeated statement keep its certificates") {
  becomes("a = xs[j]; c = assert(p); #c b = xs[j]; d = b * y; yield a, d",
          "a = xs[j]; c = assert(p); #c d = a * y; yield a, d");
  stays(
      "c = assert(p); r = if q { yield #c x } else { yield y } s = if q { yield x } else { yield y "
      "} yield r, s");
}

TEST_CASE("an array that is consumed, and memory, are never shared") {
  stays("a = iota(j); b = iota(j); u = update(b, 0, 9); yield a, u");
  stays("a = iota(j); v = flatten(a); u = update(v, 0, 9); b = iota(j); yield b, u");
  stays(
      "a = iota(j); b = iota(j); u = loop(*c = a) for i < n { d = update(c, i, 9); yield d } yield "
      "b, u");
  stays("l = alloc 8; m = alloc 8; yield l, m");
  stays(
      "m = alloc 8; a: i64[1]@m = [x]; print(a); b: i64[1]@m = [y]; print(b); c: i64[1]@m = [x]; "
      "yield c");
}

TEST_CASE("a read is shared only where no write can come between") {
  becomes("store(x, y); a = load(x); b = load(x); yield a, b",
          "store(x, y); a = load(x); yield a, a");
  stays("a = load(x); store(y, 1); b = load(x); yield a, b");
  stays("a = load(x); () = if p { store(y, 1); yield } else { yield } b = load(x); yield a, b");
  stays("a = load(x); () = loop() for i < n { b = load(x); store(i, b); yield } yield a");
  becomes("a = load(x); r = if p { store(y, 1); yield 1 } else { b = load(x); yield b } yield a, r",
          "a = load(x); r = if p { store(y, 1); yield 1 } else { yield a } yield a, r");
}

inline const std::string j_in_range = "l = 0 <= j; h = j < y; t = l && h; c = assert(t); ";

TEST_CASE("an index through iota or replicate keeps its bounds check") {
  becomes("a = iota(y); v = a[j]; yield v", j_in_range + "yield #c j");
  becomes("a = replicate(y, x); v = a[j]; yield v", j_in_range + "yield #c x");
  becomes("a = replicate(y, xs); v = a[j, x]; yield v", j_in_range + "#c v = xs[x]; yield v");
  becomes("a = iota(5); v = a[4]; yield v", "yield 4");
  becomes("a = iota(5); v = a[5]; yield v", "c = assert(false); yield #c 5");
  becomes("a = iota(y); r = loop(s = 0) for i < y { v = a[i]; u = s + v; yield u } yield r",
          "r = loop(s = 0) for i < y { u = s + i; yield u } yield r");
  becomes("c = assert(p); #c a = iota(5); v = a[4]; yield v", "c = assert(p); yield #c 4");
}

TEST_CASE("an index through a literal needs a constant in range, and an element that was not cut") {
  becomes("a = [x, y]; v = a[1]; yield v", "yield y");
  becomes("a: i8[] = [100, x]; v = a[0]; yield v", "yield 100");
  stays("a = [x, y]; u = a[2]; v = a[j]; w = a[-1]; yield u, v, w");
  stays("a: i8[] = [200, x]; v = a[0]; w = a[1]; yield v, w");
  stays("a: i64[j] = [x, y]; v = a[0]; yield v");
}

TEST_CASE("an index goes through views") {
  becomes("a = slice(xs, x, y); v = a[j]; yield v",
          R"(f = 0 <= x; d = n - x; e = y <= d; g = f && e; l = 0 <= j; k = g && l; h = j < y
             t = k && h; i = j + x; c = assert(t); #c v = xs[i]; yield v)");
  check_program<full_book>("def f(m: i64[][], i, j) { r = m[i]; v = r[j]; yield v }",
                           "def f(m: i64[][], i, j) { v = m[i, j]; yield v }");
  check_program<full_book>("def f(m: i64[][3], i) { r = flatten(m); v = r[i]; yield v }",
                           "def f(m: i64[][3], i) { q = i / 3; r = i % 3; v = m[q, r]; yield v }");
}

TEST_CASE("an index goes through a copy unless the original may change") {
  becomes("a = copy xs; v = a[j]; yield v", "v = xs[j]; yield v");
  stays("a: i8[] = copy xs; v = a[j]; yield v");
  stays(
      "a = scan(n, xs, 0, \\(s, t) { yield s }) f = flatten(a); b = copy f; u = update(a, 0, 9); v "
      "= b[j]; yield v, u");
}

TEST_CASE("an index goes through a map whose body is short and safe") {
  becomes("a = map(n, xs, \\(e) { d = e * y; yield d }) v = a[0]; yield v",
          "t = 0 < n; c = assert(t); e = xs[0]; d = e * y; yield #c d");
  stays("a = map(n, xs, \\(e) { d = y / e; yield d }) v = a[0]; yield v");
  stays("a = map(j, xs, \\(e) { d = e * y; yield d }) v = a[0]; yield v");
}

TEST_CASE("unused and identity results, and unused inputs, leave a map") {
  becomes("(a, b) = map(n, xs, ys, \\(e, f) { g = e * e; h = f * f; yield g, h }) yield b",
          "b = map(n, ys, \\(f) { h = f * f; yield h }) yield b");
  becomes("(a, b) = map(n, xs, ys, \\(e, f) { h = f * f; yield e, h }) yield a, b",
          "a = copy xs; b = map(n, ys, \\(f) { h = f * f; yield h }) yield a, b");
  becomes("a = map(n, xs, \\(e) { yield e }) u = update(a, 0, 1); yield u",
          "a = copy xs; u = update(a, 0, 1); yield u");
  // The map tests this width, and nothing else would.
  stays("a = map(j, xs, ys, \\(e, f) { yield e }) yield a");
}

TEST_CASE("an operation simplifies its own block") {
  becomes(
      "r = replicate(n, y); a = map(n, r, xs, xs, \\(e, f, g) { h = e * f; k = h - g; yield k }) "
      "yield a",
      "a = map(n, xs, \\(f) { h = y * f; k = h - f; yield k }) yield a");
}

TEST_CASE("a branch that gives a truth value becomes its test") {
  becomes("r = if p { yield true } else { yield false } yield r", "yield p");
  becomes("r = if p { yield false } else { yield true } yield r", "r = !p; yield r");
  becomes("r = if p { yield p } else { yield false } yield r", "yield p");
  becomes("r = match x case 3 { yield true } else { yield false } yield r", "r = x == 3; yield r");
  becomes("r = if p { print(x); yield true } else { yield false } yield r",
          "() = if p { print(x); yield } else { yield } yield p");
  stays("r = if p { yield true } else { yield q } yield r");
}

TEST_CASE("a test that an enclosing branch has decided goes") {
  const auto [before, outer, inner, value] =
      GENERATE(table<std::string, std::string, std::string, std::string>({
          {"", "if p", "s = if p", "1"},
          {"", "if p", "t = !p; s = if t", "2"},
          {"u = !p; ", "if u", "s = if p", "2"},
          {"u = p && q; ", "if u", "s = if q", "1"},
          {"u = x < y; ", "if u", "t = x < y; s = if t", "1"},
          {"u = x == 4; ", "if u", "s = match x case 4", "1"},
          {"u = x != 4; ", "if u", "s = match x case 4", "2"},
          {"", "match x case 4", "t = x < 3; s = if t", "2"},
          {"", "match x case 4 { yield j } case 5", "t = x == 4; s = if t", "2"},
      }));
  const std::string start = before + "r = " + outer + " { ";
  becomes(start + inner + " { yield 1 } else { yield 2 } yield s } else { yield y } yield r",
          start + "yield " + value + " } else { yield y } yield r");
}

TEST_CASE("a default branch knows only of the cases that test one scrutinee") {
  const std::string inner = "s = match x case 1 { yield 1 } else { yield 2 } yield s } yield r";
  becomes("r = match x case 1 { yield y } else { " + inner,
          "r = match x case 1 { yield y } else { yield 2 } yield r");
  stays("r = match x, q case 1, true { yield y } else { " + inner);
  stays(
      "u = p && q; r = if u { yield y } else { s = if p { yield 1 } else { yield 2 } yield s } "
      "yield r");
  stays("r = if p { yield y } else { yield j } s = if p { yield 1 } else { yield 2 } yield r, s");
}

TEST_CASE("a while loop that starts false goes") {
  const std::string rest = ", a = x) while go { print(a); b = a + 1; t = b < y; yield t, b } ";
  becomes("(c, r) = loop(go = false" + rest + "yield c, r", "yield false, x");
  becomes("s = if p { yield y } else { (c, r) = loop(go = p" + rest + "yield r } yield s",
          "s = if p { yield y } else { yield x } yield s");
}

inline constexpr auto lesser_book = block::without<"index-iota", "false-while">(array_rules);

TEST_CASE("each of these rules can be left out by name") {
  STATIC_REQUIRE(lesser_book.size() == array_rules.size() - 2);
  check_becomes<lesser_book>("a = iota(5); b = [x]; u = a[0]; v = b[0]; yield u, v",
                             "a = iota(5); u = a[0]; yield u, x");
}

}  // namespace block_tests::array_rule_tests
