#include "block/programs.hpp"

namespace block_tests::memory_rule_tests {

inline constexpr auto only_unexistentialise = block::without<"decertify">(block::memory_rules);
inline constexpr auto only_decertify = block::without<"unexistentialise">(block::memory_rules);

// `a` is in `m1` and `b` in `m2`. The body reads `r`.
inline std::string with_blocks(const std::string& body, bool in_kernel = true) {
  const std::string start =
      "def main(n, k, cs: bool[1], c0: bool, m1: mem<local>, m2: mem<local>, a: i32[n]@m1, b: "
      "i32[n]@m2) { ";
  if (!in_kernel) return start + "c = c0; " + body + " v = r[0]; yield v }";
  return start + "vs = map(1, cs, \\(c) { " + body + " v = r[0]; yield v }) yield vs }";
}
inline const std::string choice = " = if c { yield m1, a } else { yield m2, b }";

inline std::size_t firings(Program program) {
  graft::rule_counts counts;
  simplify<only_unexistentialise>(program, counts);
  return counts.count("unexistentialise");
}

TEST_CASE("an array that a match returns in either of two blocks gets one of its own") {
  const std::string before = with_blocks("(m, r: i32[n]@m)" + choice);
  const auto after = [](const std::string& pattern, const std::string& block) {
    std::string text = with_blocks("m3: mem<local> = alloc s; " + pattern +
                                   " = if c { a2: i32[n]@m3 = copy a; yield " + block +
                                   "a2 } else { b2: i32[n]@m3 = copy b; yield " + block + "b2 }");
    return text.insert(text.find("vs = "), "s = 4 * n; ");
  };
  check_program<only_unexistentialise>(before, after("(m, r: i32[n]@m)", "m3, "));
  check_program<memory_book>(before, after("r: i32[n]@m3", ""));
  check_program<only_decertify>(before, before);
  CHECK(firings(read(before)) == 1);
}

TEST_CASE("un-existentialising keeps layouts, result certificates and other results") {
  const std::string start =
      "def main(o, w, cs: bool[1], m1: mem, m2: mem, a: i16[1][w]@m1[3][w]+o, b: "
      "i16[1][w]@m2[3][w]+o) { ";
  const std::string head = "vs = map(1, cs, \\(c) { e = assert(c); ";
  const std::string pattern = "(z, m, r: i16[1][w]@m[3][w]+o) = if c { ";
  const std::string end = " v = r[0, z]; yield v }) yield vs }";
  check_program<only_unexistentialise>(
      start + head + pattern + "yield 0, #e m1, #c a } else { yield 1, m2, b }" + end,
      start + "s = 2 * 3; t = s * w; " + head + "m3 = alloc t; " + pattern +
          "a2: i16[1][w]@m3[3][w]+o = copy a; yield 0, #e m3, #c a2 } else { "
          "b2: i16[1][w]@m3[3][w]+o = copy b; yield 1, m3, b2 }" +
          end);
}

TEST_CASE("each qualifying array of a match gets a block") {
  Program program = read(with_blocks(
      "(m, s: i32[n]@m, l, t: i32[n]@l) = if c { yield m1, a, m2, b } else { yield m2, b, m1, a } "
      "i = s[0]; r = slice(t, i, 1)"));
  graft::rule_counts counts;
  simplify<memory_book>(program, counts);
  CHECK(counts.count("unexistentialise") == 1);
  CHECK(print(program).find("(s: i32[n]@m, t: i32[n]@l)") != std::string::npos);
  CHECK(outcome(program, {"2", "0", "[false]", "true", "8", "8", "[5,6]", "[1,0]"}) == "[6]");
}

TEST_CASE("un-existentialising declines unless every condition holds") {
  CHECK(firings(read(with_blocks("(m, r: i32[n]@m)" + choice, false))) == 0);
  const std::string body =
      GENERATE(as<std::string>{}, "(m, r: i32[n]@m1)" + choice,
               "(m, r: i32[n]@m, s: i32[n]@m) = if c { yield m1, a, a } else { yield m2, b, b }",
               "(m, r: i32[6]@m[2][3])" + choice,
               "(m, l, r: i32[l]@m[n]) = if c { yield m1, n, a } else { yield m2, k, b }",
               "(m, l, r: i32[n]@m[l]) = if c { yield m1, n, a } else { yield m2, k, b }",
               "(m, o, r: i32[n]@m+o) = if c { yield m1, 0, a } else { yield m2, k, b }",
               "(m, r: i32[n]@m) = if c { yield m1, a } else { yield m1, b }",
               "(m, r: i32[n]@m) = if<guard> c { yield m1, a } else { yield m2, b }");
  INFO(body);
  CHECK(firings(read(with_blocks(body))) == 0);
}

TEST_CASE("un-existentialising declines if a branch has too few results") {
  Program program =
      read(with_blocks("(r: i32[n]@m, m) = if c { yield a, m1 } else { yield b, m2 }"));
  const Traits traits{&program.names};
  const Statement whole = program.functions[0]->statements[0]->blocks[0]->statements[0];
  auto parts = block::parts_of(whole, traits);
  auto branch = block::parts_of_block(parts.blocks[0], traits);
  branch.results.pop_back();
  parts.blocks[0] = Traits::make_block(branch);
  block::symbol_table<Traits> scope(traits);
  for (const Binding& parameter : program.functions[0]->parameters) scope.declare(parameter);
  scope.enter_kernel();
  const auto fired = [&](const Statement& match) {
    graft::rule_counts counts;
    block::simplify_statements<only_unexistentialise>({match}, scope, graft::observed_by(counts));
    return counts.count("unexistentialise");
  };
  CHECK(fired(whole) == 1);
  CHECK(fired(Traits::rebuild(whole, parts)) == 0);
}

// The same IR, if its integers had 32 bits.
struct NarrowTraits : Traits {
  using kinds = boost::mp11::mp_push_back<Traits::kinds, is<ops::convert, Kind::dummy>>;
  using parts = graft::block::statement_parts<NarrowTraits>;

  static std::optional<graft::scalar_type> type_of(const Binding& bound) {
    return bound.type.is_scalar() ? std::optional(graft::int_type(32)) : std::nullopt;
  }
  static std::optional<graft::block::placement<NarrowTraits>> placement_of(const Binding& bound) {
    const auto found = Traits::placement_of(bound);
    if (!found) return std::nullopt;
    return {{found->memory, found->element_bytes, found->dimensions, found->base}};
  }
  static Statement build(Kind made, const parts& given) {
    return Traits::build(made, {given.pattern, given.operands, given.blocks, {}, given.cases});
  }
  static Statement rebuild(const Statement& old, const parts& given) {
    return build(old->kind, given);
  }
  static Block make_block(const graft::block::block_parts<NarrowTraits>& given) {
    return Traits::make_block({given.parameters, given.statements});
  }
};

TEST_CASE("a narrow dimension is widened before it is multiplied") {
  Program program = read(with_blocks("(m, r: i32[n]@m)" + choice));
  const NarrowTraits traits{{&program.names}};
  block::symbol_table<NarrowTraits> scope(traits);
  scope.declare(program.functions[0]->parameters[0]);
  scope.enter_kernel();
  block::builder<NarrowTraits> out(traits);
  const Statement match = program.functions[0]->statements[0]->blocks[0]->statements[0];
  REQUIRE(block::detail::unexistentialise{}(match, scope, out));
  const std::vector<Statement> emitted = out.take();
  CHECK(block::detail::is<ops::convert>(traits, emitted[0]));
  CHECK(emitted[0]->operands[0].name == named(program, "n"));
  CHECK(traits.text(emitted[1]) == "s'1 = 4 * t'0");
}

TEST_CASE("a safe allocation loses its certificates, and keeps its attributes") {
  const std::string certified = "c = assert(p); #[hot] #c m = alloc 16; yield m";
  check_becomes<only_decertify>(certified, "#[hot] m = alloc 16; yield m");
  check_stays<only_unexistentialise>(certified);
}

TEST_CASE("other statements keep their certificates, and report no change") {
  const std::string body = GENERATE(
      as<std::string>{}, "#c m = alloc n; yield m", "#c m = alloc -1; yield m",
      "#c z = x + y; yield z",
      "l = alloc 8; #c (m, z) = if q { yield l, 1 } else { yield l, 2 } yield m, z",
      "#c (u, v) = map(n, xs, \\(a) { yield a, a }) yield u, v", "m = alloc 16; yield m, c");
  Program program = read(in_function("c = assert(p); " + body));
  const Block before = program.functions[0];
  graft::rule_counts counts;
  CHECK(simplify<only_decertify>(program, counts).steps == 0);
  CHECK(program.functions[0] == before);
}

inline const std::string scratch = "zs: i64[1]@m = [a]; v = zs[0]; ";

TEST_CASE("no allocation leaves a kernel") {
  check_stays<memory_book>("r = map(n, xs, \\(a) { m = alloc 8; " + scratch + "yield v }) yield r");
}

TEST_CASE("an allocation leaves a loop unless the body yields it, or an array in it") {
  const std::string head = "r = loop(a = x) for i < n { ";
  check_becomes<memory_book>(head + "m = alloc 8; " + scratch + "yield v } yield r",
                             "m = alloc 8; " + head + scratch + "yield v } yield r");
  const std::string choosing =
      "zs = if p { ws: i64[1]@m = [a]; yield ws } else { yield xs } v = zs[0]; ";
  check_becomes<memory_book>(head + "m = alloc 8; " + choosing + "yield v } yield r",
                             "m = alloc 8; " + head + choosing + "yield v } yield r");
  check_stays<memory_book>(
      "l = alloc 8; r = loop(a = l) for i < n { m = alloc 8; yield m } yield r");
  check_stays<memory_book>(
      "r = loop(a = xs) for i < n { m = alloc 8; e = a[0]; zs: i64[1]@m = [e]; yield zs } yield r");
}

TEST_CASE("in a whole program, only scalars and a kernel's allocations leave a branch") {
  const std::string allocating =
      "r = if c { m = alloc 8; " + scratch + "yield v } else { yield 0 } ";
  check_stays<memory_book>("c = x < y; a = x + y; " + allocating + "yield r");
  check_stays<memory_book>("r = if p { zs = [x, y]; v = zs[j]; yield v } else { yield 0 } yield r");
  const std::string kernel = "rs = map(n, xs, \\(a) { c = a < y; ";
  check_becomes<memory_book>(kernel + allocating + "yield r }) yield rs",
                             kernel + "m = alloc 8; r = if c { " + scratch +
                                 "yield v } else { yield 0 } yield r }) yield rs");
}

TEST_CASE("in a given scope, the branch blocker is not installed") {
  Program program = read(in_function(
      "r = if p { m = alloc 8; zs = [x]; v = zs[j]; yield #m v } else { yield 0 } yield"));
  block::symbol_table<Traits> scope(Traits{&program.names});
  for (const Binding& parameter : program.functions[0]->parameters) scope.declare(parameter);
  graft::rule_counts counts;
  block::simplify_statements<memory_book>(program.functions[0]->statements, scope,
                                          graft::observed_by(counts));
  CHECK(counts.count("hoist-allocation") == 1);
  CHECK(counts.count("hoist-view") == 1);
}

}  // namespace block_tests::memory_rule_tests
