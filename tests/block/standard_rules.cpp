#include "block/programs.hpp"

namespace block_tests::standard_rule_tests {

TEST_CASE("an invariant parameter is bound before the loop") {
  const std::string simple = "s = loop(b = 0) for i < n { b2 = b + x; yield b2 } yield x, s";
  check_becomes("(r, s) = loop(a = x, b = 0) for i < n { b2 = b + a; yield a, b2 } yield r, s",
                simple);
  check_becomes("(r, s) = loop(a = x, b = 0) for i < n { b2 = b + a; yield x, b2 } yield r, s",
                simple);
  check_becomes("(r: i64[k], k) = loop(a: i64[l] = xs, l = n) for i < j { yield a, l } yield r, k",
                "yield xs, n");
}

TEST_CASE("parameters that hand one value along, or round, go in one step") {
  Program program =
      read(in_function("(r, s, t, u, w) = loop(a = x, b = x, c = x, d = y, e = y) for i < n { "
                       "yield a, a, b, e, d } yield t, w"));
  graft::rule_counts counts;
  CHECK(simplify<plain_book>(program, counts).steps == 1);
  CHECK(canonical(program) == canonical(read(in_function("yield x, y"))));
  check_stays("(r, s) = loop(a = x, b = y) for i < n { yield b, a } yield r");
  check_stays("(r, s, t) = loop(a = x, b = x, c = x) for i < n { yield i, a, b } yield t");
}

TEST_CASE("a parameter whose annotation varies is invariant only if it yields its initial value") {
  const std::string head =
      "(k, r: i64[k]) = loop(l = n, a: i64[l] = xs) for i < j { l2 = min(l, n); yield l2, ";
  check_stays(head + "a } yield k, r");
  check_becomes(head + "xs } yield k, r",
                "k = loop(l = n) for i < j { l2 = min(l, n); yield l2 } yield k, xs");
}

TEST_CASE("a while loop keeps its condition, wherever that moves to") {
  check_stays("(c, r) = loop(go = p, a = 0) while go { b = a + 1; yield go, b } yield r");
  check_becomes(
      R"((d, k, c, r) = loop(e = 0, l = y, go = p, a = 0) while go {
                     e2 = e + 1; b = a + 1; more = b < l; yield e2, l, more, b } yield r)",
      "(c, r) = loop(go = p, a = 0) while go { b = a + 1; more = b < y; yield more, b } yield r");
}

TEST_CASE("invariant results keep their certificates, and stay if those are local") {
  check_becomes("c = assert(p); r = loop(a = x) for i < n { yield #c a } yield r",
                "c = assert(p); yield #c x");
  check_stays("r = loop(a = x) for i < n { t = i < j; c = assert(t); yield #c a } yield r");
  check_becomes("c = assert(p); r = if q { yield x } else { yield #c x } yield r",
                "c = assert(p); yield #c x");
  check_stays("r = if q { yield x } else { c = assert(p); yield #c x } yield r");
}

TEST_CASE("dead parameters go") {
  check_becomes(R"((r, s, t, u) = loop(a = 0, b = 1, c = 2, d = 3) for i < n {
                     a2 = a + b; b2 = b + c; c2 = c + i; d2 = d + a; yield a2, b2, c2, d2 } yield r)",
                R"((r, s, t) = loop(a = 0, b = 1, c = 2) for i < n {
                     a2 = a + b; b2 = b + c; c2 = c + i; yield a2, b2, c2 } yield r)");
  check_becomes(R"(zs = iota(3); (r, s) = loop(a = 0, *b = zs) for i < n {
                     a2 = a + i; b2 = update(b, i, a); yield a2, b2 } yield r)",
                "r = loop(a = 0) for i < n { a2 = a + i; yield a2 } yield r");
}

TEST_CASE("a parameter in an annotation, or behind a certificate, is not dead") {
  check_stays(R"((k, r: i64[k]) = loop(l = n, a: i64[l] = xs) for i < j {
                   b: i64[i] = slice(a, 0, i); yield i, b } yield r)");
  check_stays(R"((r, s) = loop(a = 0, b = 0) for i < n {
                   t = b < 9; c = assert(t); a2 = a + i; b2 = b + i; yield #c a2, b2 } yield r)");
}

TEST_CASE("code that used a dead parameter is gone even if the budget ends there") {
  Program program = read(in_function(R"((r, s) = loop(a = 0, d = 0) for i < n {
      t = i < 5
      (a2, d2) = if t { k = i - d; e = 1 - k; f = 1 / e; g = d + f; h = a + 1; yield h, g } else { yield a, d }
      yield a2, d2 } yield r)"));
  graft::rule_counts counts;
  simplify<plain_book>(program, counts, graft::max_steps(1));
  CHECK(counts.count("dead-parameter") == 1);
  CHECK(outcome(program, {"0", "0", "2", "0", "true", "true", "[1,2]", "[1,2]"}) == "2");
}

TEST_CASE("a parameter that feeds only a dead result of a map goes, unless the map can fail") {
  check_becomes(R"((r, s) = loop(a: i64[n] = xs, b: i64[n] = ys) for i < j {
                     (a2, b2) = map(n, a, b, \(u, v) { w = u + v; yield i, w }) yield a2, b2 } yield r)",
                R"(r = loop(a: i64[n] = xs) for i < j {
                     (a2, b2) = map(n, a, ys, \(u, v) { w = u + v; yield i, w }) yield a2 } yield r)");
  check_stays(R"((r, s) = loop(a: i64[n] = xs, b: i64[n] = ys) for i < j {
                   (a2, b2) = map(n, a, b, \(u, v) { w = u / v; yield i, w }) yield a2, b2 } yield r)");
  check_stays(R"((r, s) = loop(a = xs, b = ys) for i < j {
                   (a2, b2) = map(n, a, b, \(u, v) { w = u + v; yield i, w }) yield a2, b2 } yield r)");
}

TEST_CASE("loops of no or one trip are inlined") {
  const auto looping = [](const std::string& trips) {
    return "r = loop(a = x) for i < " + trips + " { b = xs[i]; c = a * b; yield c } yield r";
  };
  check_becomes(looping("0"), "yield x");
  check_becomes(looping("-3"), "yield x");
  check_becomes(looping("1"), "b = xs[0]; c = x * b; yield c");
  check_stays(looping("2"));
}

TEST_CASE("impossible cases vanish, and a certain one becomes the default") {
  check_becomes(
      "r = match 2, x case 1, _ { yield 1 } case 2, 5 { yield 2 } else { yield 3 } yield r",
      "r = match 2, x case 2, 5 { yield 2 } else { yield 3 } yield r");
  check_becomes(R"(r = match 2, x case _, 1 { yield 1 } case 2, _ { yield 2 } case _, 3 { yield 3 }
                   else { yield 4 } yield r)",
                "r = match 2, x case _, 1 { yield 1 } else { yield 2 } yield r");
}

TEST_CASE("a caseless match is inlined, with its certificates") {
  check_becomes("c = assert(p); #c r = if true { a = xs[j]; yield a } else { yield 0 } yield r",
                "c = assert(p); #c a = xs[j]; yield #c a");
  check_becomes("(r: i64[k], k) = match x else { zs = iota(y); yield zs, y } yield r",
                "zs = iota(y); yield zs");
}

TEST_CASE("a result that is the same outside atom in all branches is bound before the match") {
  check_becomes("(r, s) = if p { yield x, y } else { yield x, j } yield r, s",
                "s = if p { yield y } else { yield j } yield x, s");
  check_becomes("(k, r: i64[k]) = if p { yield n, xs } else { yield j, xs } yield k, r",
                "k = if p { yield n } else { yield j } yield k, xs");
}

TEST_CASE("unused results go, unless a used sibling's annotation mentions them") {
  check_becomes("(r, s) = if p { a = xs[j]; yield a, 1 } else { yield 0, 2 } yield s",
                "s = if p { yield 1 } else { yield 2 } yield s");
  const std::string sized =
      "(k, r: i64[k]) = if p { yield n, xs } else { zs = iota(j); yield j, zs } ";
  check_stays(sized + "yield r");
  check_becomes(sized + "yield k", "k = if p { yield n } else { yield j } yield k");
}

}  // namespace block_tests::standard_rule_tests
