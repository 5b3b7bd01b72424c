#include <set>
#include <sstream>

#include "block/programs.hpp"

namespace block_tests::dependency_tests {

struct Analysed {
  explicit Analysed(const std::string& text) : program(read(text)), deps(Traits{&program.names}) {
    REQUIRE_FALSE(deps.add_block(program.functions[0]));
  }

  Name operator[](const std::string& text) const { return named(program, text); }
  block::name_set<Name> set(const std::string& words) const {
    std::vector<Name> names;
    std::istringstream in(words);
    for (std::string word; in >> word;) names.push_back((*this)[word]);
    return block::name_set<Name>(names);
  }
  // In alphabetical order.
  std::string text(const block::name_set<Name>& names) const {
    std::set<std::string> sorted;
    for (const Name name : names) sorted.insert(program.names[name]);
    std::string all;
    for (const std::string& word : sorted) all += (all.empty() ? "" : " ") + word;
    return all;
  }
  std::string needs(const std::string& name) const { return text(deps.needs((*this)[name])); }
  Block last_block() const { return program.functions[0]->statements.back()->blocks.back(); }

  Program program;
  block::dependencies<Traits> deps;
};

TEST_CASE("an ordinary statement needs its free names, transitively") {
  const Analysed d(in_function("a = x + y; b = a * 2; zs: i64[j] = iota(b); yield b"));
  CHECK(d.needs("a") == "x y");
  CHECK(d.needs("b") == "a x y");
  CHECK(d.needs("zs") == "a b j x y");
  CHECK(d.text(d.deps.direct_needs(d["b"])) == "a");
  CHECK(d.needs("x").empty());
  CHECK(d.text(d.deps.of(d.set("b n"))) == "a b n x y");
  CHECK(d.deps.of_atom(Traits::make_constant(graft::scalar::of(1))).empty());
  const std::vector<Atom> shape = {{d["b"]}, Traits::make_constant(graft::scalar::of(2))};
  CHECK(d.text(d.deps.names_in(shape)) == "b");
  const auto arrays = d.deps.arrays({d["a"]}, std::vector<Atom>{{d["xs"]}, {d["zs"]}});
  CHECK(d.text(arrays[0]) == "a x xs y");
  CHECK(d.text(arrays[1]) == "a x y zs");
}

TEST_CASE("a loop is ordinary, and its body gets no entries") {
  const Analysed d(
      in_function("(r, s) = loop(a = x, b = 0) for i < n { t = a + y; yield t, b } yield r"));
  CHECK(d.needs("r") == "n x y");
  CHECK(d.needs("s") == "n x y");
  CHECK_FALSE(d.deps.contains(d["t"]));
}

TEST_CASE("each name of a match needs its own results") {
  const Analysed d(
      "def f(c: bool, x, y, z) { (p, q) = if c { t = x + 1; yield t, 0 } else { yield y, z } yield "
      "p }");
  CHECK(d.needs("t") == "x");
  CHECK(d.needs("p") == "c t x y");
  CHECK(d.needs("q") == "c z");
  const Analysed sized(
      in_function("(r: i64[j], s) = if p { yield xs, 1 } else { yield ys, 2 } yield s"));
  CHECK(sized.needs("r") == "j p xs ys");
  CHECK(sized.needs("s") == "p");
}

TEST_CASE("certificates count as inputs") {
  const Analysed d(in_function(R"(c = assert(p); e = assert(q); #c a = x + 1
      #c (r, s) = match j case 1 { yield #e 1, 2 } else { yield 3, 4 }
      #c zs = map(n, xs, \(v) { yield #e v }) yield a)"));
  CHECK(d.needs("a") == "c p x");
  CHECK(d.needs("r") == "c e j p q");
  CHECK(d.needs("s") == "c j p");
  CHECK(d.needs("zs") == "c e n p q xs");
}

TEST_CASE("the IR's hook speaks for maps, scans and histograms") {
  const Analysed d(in_function(R"(w = n + 0
      (u, v: i64[j]) = map(w, xs, ys, λ(a, b) { yield b, a })
      s = scan(n, u, x, \(e, f) { g = e + f; yield g })
      bins = iota(y)
      h = histogram(n, xs, bins, ys, 0, \(k, l) { yield l }) yield u)"));
  CHECK(d.needs("u") == "n w ys");
  CHECK(d.needs("v") == "j n w xs");
  CHECK(d.needs("s") == "n u w x ys");
  CHECK(d.needs("h") == "bins n xs y ys");
  CHECK_FALSE(d.deps.contains(d["g"]));
}

TEST_CASE("a hook that gives too few sets is an error with both counts and the operation") {
  Program program = read(in_function("(u, v) = map(n, xs, \\(a) { yield a, a }) yield u"));
  StatementNode wrong = *program.functions[0]->statements[0];
  wrong.pattern.push_back({program.names.add("w")});
  block::dependencies<Traits> deps(Traits{&program.names});
  const auto failure = deps.add(std::make_shared<StatementNode>(wrong));
  REQUIRE(failure);
  CHECK_THAT(failure->message,
             Catch::Matchers::StartsWith(
                 "the pattern has 3 names, but the operation has dependencies for 2"));
  CHECK(failure->message.find("map(n, xs") != std::string::npos);
}

TEST_CASE("an accumulator needs its array, its shape and its updates") {
  const std::string start = "def f(n, *xs: i64[n], i, v, z, k) { r = accumulate(xs[n]";
  const std::string end = ", λ(tok, acc) { u = update(acc, i, v); yield u }) yield r }";
  CHECK(Analysed(start + end).needs("r") == "i n v xs");
  CHECK(Analysed(start + " with z λ(a, b) { c = b * k; yield c }" + end).needs("r") ==
        "i k n v xs z");
}

TEST_CASE("a lambda's results are cut down to its inputs and free names") {
  Analysed d(in_function("k = j + 1; r = map(n, xs, λ(a) { t = a + k; yield t }) yield r"));
  CHECK(d.text(d.deps.lambda(d.last_block(), {d.set("y")})[0]) == "k y");
  d.deps.assume(d["k"], d.set("x"));
  CHECK(d.text(d.deps.lambda(d.last_block(), {})[0]) == "k");

  // Here `j` is a free name too, and the first result needs it by way of `k`.
  Analysed both(in_function("k = j + 1; (r, s) = map(n, xs, λ(a) { yield k, j }) yield r"));
  CHECK(both.text(both.deps.lambda(both.last_block(), {both.set("y")})[0]) == "j k");
}

TEST_CASE("a reduction feeds its results back until nothing changes") {
  Analysed sum(in_function("z = 0; r = reduce(n, xs, z, λ(a, b) { c = a + b; yield c }) yield r"));
  CHECK(sum.text(sum.deps.reduction(sum.last_block(), std::vector<Atom>{{sum["z"]}},
                                    {sum.set("xs")})[0]) == "xs z");
  const Analysed rotating(in_function(R"(
      (r, s, t) = reduce(n, xs, xs, ys, 0, x, y, λ(a, b, c, d, e, f) { yield b, c, c }) yield r)"));
  CHECK(rotating.needs("r") == "n x xs y ys");
  CHECK(rotating.needs("t") == "n y ys");
}

TEST_CASE("nested reductions do not take exponential time") {
  std::string body = "yield x";
  for (int i = 0; i < 60; ++i) {
    std::ostringstream outer;
    outer << 'r' << i << " = reduce(n, xs, 0, \\(a" << i << ", b" << i << ") {" << body
          << "}) yield r" << i;
    body = outer.str();
  }
  CHECK(Analysed(in_function(body)).needs("r59") == "n x xs");
}

TEST_CASE("necessary parameters") {
  Analysed d(in_function(R"((r, s, t, u) = loop(a = 0, b = 0, c = 0, d = 0) for i < n {
      a2 = a + b; b2 = b + c; d2 = d + a; yield a2, b2, c, d2 } yield r)"));
  REQUIRE_FALSE(d.deps.add_block(d.last_block()));
  const std::vector<block::carried_value<Traits>> carried = {
      {d["a"], {d["a2"]}}, {d["b"], {d["b2"]}}, {d["c"], {d["c"]}}, {d["d"], {d["d2"]}}};
  CHECK(d.text(d.deps.necessary(d.set("a"), carried)) == "a b c");
  CHECK(d.text(d.deps.necessary(d.set("d"), carried)) == "a b c d");
  CHECK(d.deps.necessary({}, carried).empty());
  const Atom one = Traits::make_constant(graft::scalar::of(1));
  CHECK(d.text(d.deps.necessary(d.set("a"), {{d["a"], one}, {d["b"], {d["a"]}}})) == "a");
  CHECK(d.text(d.deps.necessary(d.set("b"), {{d["a"], one}, {d["b"], {d["a"]}}})) == "a b");
}

TEST_CASE("free names leave out what is bound within") {
  Analysed d(
      in_function("(k, r: i64[k]) = if p { t = x + 1; zs: i64[t] = iota(t); yield t, zs } else { "
                  "yield n, xs } yield r"));
  const Traits traits{&d.program.names};
  const Statement match = d.program.functions[0]->statements[0];
  CHECK(d.text(block::free_variables(match, traits)) == "n p x xs");
  CHECK(d.text(block::free_variables_of_block(match->blocks[0], traits)) == "x");
}

}  // namespace block_tests::dependency_tests
