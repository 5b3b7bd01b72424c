#include "block/programs.hpp"

namespace block_tests::hoisting_tests {

// A loop that adds up `v`, which its body computes.
inline std::string summing(const std::string& body) {
  return "r = loop(a = 0) for i < n { " + body + "; a2 = a + v; yield a2 } yield r";
}
inline std::string mapping(const std::string& body) {
  return "r = map(n, xs, \\(a) { " + body + "; a2 = a + v; yield a2 }) yield r";
}
inline const std::string guarded_read = "v = if<guard> g { t = xs[j]; yield t } else { yield 0 } ";

TEST_CASE("safe statements leave loops and kernels unguarded") {
  const auto around = GENERATE(&summing, &mapping);
  check_becomes(around("k = x * y; h = k / 2; v = h * a"),
                "k = x * y; h = k / 2; " + around("v = h * a"));
}

TEST_CASE("unsafe statements leave loops and kernels under a guard") {
  const auto around = GENERATE(&summing, &mapping);
  check_becomes(
      around("u = xs[j]; v = u * a"),
      "g = 0 < n; u = if<guard> g { t = xs[j]; yield t } else { yield 0 } " + around("v = u * a"));
  check_becomes(around("c = assert(p); #c v = xs[a]"),
                "g = 0 < n; h = !g; o = h || p; c = assert(o); " + around("#c v = xs[a]"));
  check_becomes(
      around("d = x / y; v = a * d"),
      "g = 0 < n; d = if<guard> g { t = x / y; yield t } else { yield 0 } " + around("v = a * d"));
}

TEST_CASE("a division becomes total only under a certificate that covers its divisor") {
  const auto [test, division, total] = GENERATE(table<std::string, std::string, bool>({
      {"y != 0", "10 / y", true},
      {"0 < y", "x / y", true},
      {"y >= 1", "x % y", true},
      {"y != 0", "x / y", false},  // the least integer over -1
      {"y != 0", "-9223372036854775808 / y", false},
      {"y >= 0", "10 / y", false},
      {"y < 0", "10 / y", false},
      {"x != 0", "10 / y", false},
  }));
  const std::string text =
      in_function(summing("t = " + test + "; c = assert(t); #c v = " + division));
  CAPTURE(text);
  const Program after = simplified(text);
  CHECK((print(after).find("total_") != std::string::npos) == total);
  CHECK(after.functions[0]->statements.back()->blocks[0]->statements.size() == 1);
  for (const char* divisor : {"0", "-1", "2"}) {
    const std::vector<std::string> arguments = {
        "-9223372036854775808", divisor, "1", "0", "true", "true", "[1]", "[1]"};
    CHECK(outcome(after, arguments) == outcome(read(text), arguments));
  }
}

TEST_CASE("a read at a fixed index leaves a loop, and one at the loop's index stays") {
  check_becomes(
      summing("v = xs[j]"),
      "g = 0 < n; " + guarded_read + "r = loop(a = 0) for i < n { a2 = a + v; yield a2 } yield r");
  check_stays(summing("v = xs[i]"));
}

TEST_CASE("a loop of no turns that divides by zero does not trap after hoisting") {
  Program program = read(in_function(summing("v = x / y")));
  graft::rule_counts counts;
  simplify<plain_book>(program, counts);
  CHECK(counts.count("hoist-from-loop") == 1);
  CHECK(outcome(program, {"7", "0", "0", "0", "true", "true", "[]", "[]"}) == "0");
  CHECK(outcome(program, {"7", "2", "2", "0", "true", "true", "[1,2]", "[1,2]"}) == "6");
  CHECK(outcome(program, {"7", "0", "2", "0", "true", "true", "[1,2]", "[1,2]"}) ==
        "failed: division by zero");
}

TEST_CASE("a width or shape that holds only where the statement runs is not tested elsewhere") {
  const std::string claim = GENERATE(
      as<std::string>{}, "v = reduce(j, xs, 0, \\(b, d) { z = b + d; yield z })",
      "zs = map(j, xs, \\(b) { yield y }) v = zs[a]", "zs: i64[j] = flatten(xs); v = zs[a]",
      "zs: i64[j] = [1, 2]; v = zs[a]",
      "zs: i64[j] = if q { yield xs } else { yield ys } v = zs[a]",
      "(zs: i64[j], k) = loop(b = xs, d = 0) for l < 2 { e = b[d]; yield ys, e } v = zs[a]");
  const std::string body =
      GENERATE_COPY(as<std::string>{}, summing("t = j == n; c = assert(t); #c " + claim),
                    mapping("t = j == n; c = assert(t); #c " + claim),
                    "a = 0; t = j == n; r = if<equivalent> t { " + claim +
                        "; yield v } else { yield 0 } yield r");
  CAPTURE(body);
  const std::vector<std::string> empty = {"1", "1", "0", "3", "true", "true", "[]", "[]"};
  CHECK(outcome(simplified(in_function(body)), empty) == outcome(read(in_function(body)), empty));
}

TEST_CASE("a kernel whose width is its array's length is safe, and so may leave a loop") {
  const auto doubling = [](const std::string& width) {
    return summing("zs = map(" + width + ", xs, \\(b) { d = b + b; yield d }) v = zs[i]");
  };
  check_stays(doubling("j"));
  check_becomes(doubling("n"),
                "g = 0 < n; zs: i64[] = if<guard> g { t = map(n, xs, \\(b) { d = b + b; yield d }) "
                "yield t } else { u: i64[] = dummy; yield u } " +
                    summing("v = zs[i]"));
}

TEST_CASE("a long loop is hoisted under a guard, and does not run where it did not") {
  const Program after =
      simplified(in_function(summing("v = if p { t = loop(b = 0) for k < x { c = b + k; yield c } "
                                     "u = t + i; yield u } else { yield i }")));
  CHECK(after.functions[0]->statements.size() == 4);
  CHECK(outcome(after, {"1000000000000", "0", "1", "0", "false", "true", "[1]", "[1]"}) == "0");
  CHECK(outcome(after, {"1000000000000", "0", "0", "0", "true", "true", "[]", "[]"}) == "0");
  CHECK(outcome(after, {"4", "0", "1", "0", "true", "true", "[1]", "[1]"}) == "6");
}

TEST_CASE("a long loop is not moved before a statement that may fail") {
  const std::string costly = "t = loop(b = 0) for k < x { c = b + k; yield c } ";
  check_stays("r = map(j, xs, \\(a) { " + costly + "v = a + t; yield v }) yield r");
  check_stays(summing("e = i + j; d = xs[e]; " + costly + "v = d + t"));
  check_becomes(summing("d = xs[i]; " + costly + "v = d + t"),
                "g = 0 < n; t = if<guard> g { u = loop(b = 0) for k < x { c = b + k; yield c } "
                "yield u } else { yield 0 } " +
                    summing("d = xs[i]; v = d + t"));
}

TEST_CASE("a statement leaves several blocks under one guard, which extends the guard before it") {
  check_becomes(
      summing("v = if p { b = xs[j]; c = if q { d = ys[j]; e = d * i; yield e } else { yield b } "
              "yield c } else { yield i }"),
      R"(g = 0 < n; h = g && p; b = if<guard> h { t = xs[j]; yield t } else { yield 0 }
         k = h && q; d = if<guard> k { u = ys[j]; yield u } else { yield 0 } )" +
          summing("v = if p { c = if q { e = d * i; yield e } else { yield b } yield c } else { "
                  "yield i }"));
}

TEST_CASE("a constant trip count needs no guard") {
  check_becomes("r = loop(a = 0) for i < 3 { v = xs[j]; b = a + v; yield b } yield r",
                "v = xs[j]; r = loop(a = 0) for i < 3 { b = a + v; yield b } yield r");
}

TEST_CASE("the guard of a while loop is its initial condition") {
  const std::string rest = "a2 = a + v; more = a2 < y; yield more, a2 } yield r";
  const std::string header = "(e, r) = loop(go = g, a = 0) while go { ";
  check_becomes("g = x < y; " + header + "v = xs[j]; " + rest,
                "g = x < y; " + guarded_read + header + rest);
}

TEST_CASE("an allocation's guard makes its size zero") {
  const std::string uses = "zs: i64[1]@m = [a]; v = zs[0]";
  check_becomes(
      summing("m = alloc x; " + uses),
      "g = 0 < n; s = if<guard> g { yield x } else { yield 0 } m = alloc s; " + summing(uses));
}

TEST_CASE("what is consumed stays in loops and kernels") {
  const auto around = GENERATE(&summing, &mapping);
  check_stays(around("zs = [1, 2]; ws = update(zs, 0, a); v = ws[1]"));
  check_stays(around("zs = [1, 2]; f = flatten(zs); ws = update(f, 0, a); v = ws[1]"));
  check_becomes(around("zs = [1, 2]; v = zs[a]"), "zs = [1, 2]; " + around("v = zs[a]"));
}

TEST_CASE("what a loop yields to a consumable parameter stays") {
  check_stays(R"(zs = [1, 2]; (r, s) = loop(*a = zs, b = 0) for i < n {
                   u = update(a, 0, i); b2 = u[b]; next = [1, 0]; yield next, b2 } yield s)");
}

TEST_CASE("an unsafe array stays in a loop, but leaves a kernel") {
  check_stays(summing("zs = iota(j); v = zs[i]"));
  check_becomes(mapping("zs: i64[j] = iota(j); v = zs[a]"),
                "g = 0 < n; zs: i64[j] = if<guard> g { t: i64[j] = iota(j); yield t } "
                "else { d: i64[j] = dummy; yield d } " +
                    mapping("v = zs[a]"));
}

TEST_CASE("without a width only safe statements leave a kernel, and nothing leaves other blocks") {
  check_becomes(
      "b = iota(3); h = histogram(n, xs, b, ys, 0, \\(c, d) { k = x + y; e = xs[k]; yield e }) "
      "yield h",
      "b = iota(3); k = x + y; h = histogram(n, xs, b, ys, 0, \\(c, d) { e = xs[k]; yield e }) "
      "yield h");
  check_stays(
      "b = iota(3); h = accumulate(b[3], \\(t, c) { k = x + y; d = update(c, 0, k); yield d }) "
      "yield h");
}

inline std::string branching(const std::string& body, const std::string& head = "if p") {
  return "r = " + head + " { " + body + "; yield v } else { yield 0 } yield r";
}

TEST_CASE("ordinary work stays in a branch, unless the branches are equivalent") {
  check_stays(branching("k = x + y; v = xs[k]"));
  check_becomes(branching("k = x + y; v = xs[k]", "if<equivalent> p"),
                "k = x + y; " + branching("v = xs[k]", "if<equivalent> p"));
  check_stays(branching("zs = copy xs; v = zs[0]", "if<equivalent> p"));
  check_stays(branching("v = loop(a = 0) for i < n { b = a + i; yield b }", "if<equivalent> p"));
}

TEST_CASE("safe literals and views leave a branch") {
  check_becomes(branching("zs = [x, y]; f = flatten(zs); v = f[j]"),
                "zs = [x, y]; f = flatten(zs); " + branching("v = f[j]"));
  check_stays(branching("zs = slice(xs, 1, j); v = zs[0]"));
}

TEST_CASE("allocations and sizes leave a branch, under its case and no earlier one") {
  const std::string head = "match x, q case 1, _ { yield 1 } case 2, false";
  const std::string uses = "zs: i64[1]@m = [x]; v = zs[j]";
  check_becomes(branching("m = alloc y; " + uses, head),
                "a = x == 2; b = !q; c = x == 1; d = !c; e = a && b; g = e && d; "
                "s = if<guard> g { yield y } else { yield 0 } m = alloc s; " +
                    branching(uses, head));
  check_becomes(branching("k = x + y; zs: i64[k] = iota(k); v = zs[0]"),
                "k = x + y; " + branching("zs: i64[k] = iota(k); v = zs[0]"));
  check_becomes(
      "r = if p { yield 0 } else { v = xs[j]; zs: i64[v] = iota(v); w = zs[0]; yield w } yield r",
      "g = !p; " + guarded_read +
          "r = if p { yield 0 } else { zs: i64[v] = iota(v); w = zs[0]; yield w } yield r");
}

TEST_CASE("nothing leaves a guard for being a size, and nothing that consumes leaves a branch") {
  check_stays(
      "v = if<guard> p { t = xs[j]; yield t } else { yield 0 } zs: i64[v] = iota(v); yield zs");
  check_stays("zs = iota(3); " +
              branching("k = loop(*a = zs) for i < n { b = update(a, 0, i); yield b } v = k[0]",
                        "if<equivalent> p"));
  check_stays("zs = iota(3); " +
              branching("k = if q { b = update(zs, 0, 1); e = b[0]; yield e } else { yield 1 } "
                        "ws: i64[k] = iota(k); v = ws[0]"));
}

TEST_CASE("scalars leave a branch if they and the scrutinees are invariant in the loop") {
  const auto choosing = [](const std::string& test, const std::string& body) {
    return "v = if " + test + " { " + body + "w = h * i; yield w } else { yield 0 }";
  };
  check_becomes(summing(choosing("p", "k = x * y; h = k * k; ")),
                "k = x * y; h = k * k; " + summing(choosing("p", "")));
  check_stays(summing("c = i < 2; " + choosing("c", "h = x * y; ")));
}

}  // namespace block_tests::hoisting_tests
