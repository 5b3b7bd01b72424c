#include "block/programs.hpp"

namespace block_tests::effect_tests {

inline std::string looping(const std::string& body) {
  return "r = loop(a = 0) for i < n { " + body + "; b = a + v; yield b } yield r";
}

TEST_CASE("a write is never deleted, at any depth, and an unused read is") {
  check_stays<full_book>("print(x); print(x); store(x, y); store(x, y); yield");
  check_becomes("a = load(x); r = if p { print(x); yield 1 } else { yield 2 } yield",
                "() = if p { print(x); yield } else { yield } yield");
  check_becomes("r = loop(a = 0) for i < n { b = a + i; store(i, x); yield b } yield",
                "() = loop() for i < n { store(i, x); yield } yield");
  check_becomes<full_book>("zs = map(n, xs, ys, \\(a, b) { print(a); yield b }) yield",
                           "() = map(n, xs, \\(a) { print(a); yield }) yield");
  check_becomes("r = if false { print(x); yield 1 } else { print(y); yield 2 } yield",
                "print(y); yield");
}

TEST_CASE("a call has the effects of its function") {
  const std::string functions =
      "def pure(a) { yield a } def reader(a) { b = load(a); yield b } "
      "def writer(a) { () = if true { print(a); yield } else { yield } yield a }";
  const Program after = simplified(
      functions + in_function("a = pure(x); b = reader(x); c = writer(x); d = writer(y); yield"));
  CHECK(outcome(after, {"1", "2", "0", "0", "true", "true", "[]", "[]"}) == "1\n2\n");
  CHECK(after.functions.back()->statements.size() == 2);
}

TEST_CASE("a write is never hoisted") {
  check_stays(looping("print(x); v = a * i"));
  check_stays(looping("v = if p { store(x, y); yield 1 } else { yield 2 }"));
  check_stays("() = if<equivalent> p { print(x); yield } else { print(x); yield } yield");
}

TEST_CASE("a read leaves a loop only if nothing in the loop writes") {
  check_becomes(looping("v = load(x)"),
                "v = load(x); r = loop(a = 0) for i < n { b = a + v; yield b } yield r");
  check_stays(looping("v = load(x); store(i, v)"));
  check_stays(looping("v = load(x); () = if q { yield } else { store(i, v); yield }"));
  check_stays(looping("v = if p { w = load(x); yield w } else { yield i } store(i, v)"));
  check_becomes(
      looping("store(x, i); v = loop(c = 0) for k < j { d = load(x); e = c + d; yield e }"),
      looping("store(x, i); d = load(x); v = loop(c = 0) for k < j { e = c + d; yield e }"));
}

TEST_CASE("a read leaves a branch only from before its writes") {
  const auto choosing = [](const std::string& body) {
    return "r = if<equivalent> p { " + body + "; yield v } else { yield 0 } yield r";
  };
  check_becomes(choosing("v = load(x); store(x, y)"), "v = load(x); " + choosing("store(x, y)"));
  check_stays(choosing("store(x, y); v = load(x)"));
}

TEST_CASE("what may fail is not moved before a write, and what cannot is") {
  check_stays(looping("print(i); v = x / y"));
  check_becomes(looping("print(i); v = x * y"), "v = x * y; " + looping("print(i)"));
  check_becomes(
      looping("v = x / y; print(i)"),
      "g = 0 < n; v = if<guard> g { t = x / y; yield t } else { yield 0 } " + looping("print(i)"));
}

TEST_CASE("a loop parameter that only a write needs, or that decides one, stays") {
  check_stays("r = loop(a = 0) for i < n { print(a); b = a + i; yield b } yield");
  check_stays(
      "r = loop(a = p) for i < n { () = if a { print(i); yield } else { yield } b = !a; yield b } "
      "yield");
  check_becomes(
      R"((r, s) = loop(a = 0, d = 1) for i < n {
           e = if p { print(a); f = 9 / d; yield f } else { yield d } b = a + i; yield b, e } yield)",
      "r = loop(a = 0) for i < n { () = if p { print(a); yield } else { yield } b = a + i; yield b "
      "} yield");
}

TEST_CASE("a function shares no read with the constants") {
  Program program = read("def f() { a = load(0); b = load(0); c = a * b; yield c }");
  const Traits traits{&program.names};
  auto function = block::parts_of_block(program.functions[0], traits);
  program.constants = {function.statements[0]};
  function.statements.erase(function.statements.begin());
  program.functions = {Traits::make_block(function)};
  graft::rule_counts counts;
  CHECK(simplify<full_book>(program, counts).steps == 0);
}

// The same IR, in which patterns can name a load, and can name a call that may write.
inline constexpr graft::op<"load", 1> load;
inline constexpr graft::op<"call", 1> call;
struct Naming : Traits {
  using kinds =
      boost::mp11::mp_push_back<Traits::kinds, is<load, Kind::load>, is<call, Kind::call>>;
  using parts = graft::block::statement_parts<Naming>;

  static Statement build(Kind made, const parts& given) {
    return Traits::build(made, {given.pattern, given.operands});
  }
  static Statement rebuild(const Statement& old, const parts& given) {
    return build(old->kind, given);
  }
  static Block make_block(const graft::block::block_parts<Naming>& /*given*/) { return {}; }
};

inline constexpr auto careless = [] {
  using namespace graft::dsl;
  using namespace graft::placeholders;
  return graft::rules(rule<"reload">(load(x) + 0, load(x)), rule<"drop-call">(call(x), x));
}();
inline constexpr auto careless_book = block::patterns<careless>;

TEST_CASE("patterns see through no effect, and replace no write") {
  Program program = read(
      "def pure(a) { yield a } def noisy(a) { print(a); yield a } "
      "def f(x) { a = load(x); store(x, 1); b = a + 0; c = noisy(x); d = pure(x); yield }");
  block::symbol_table<Naming> scope(Naming{{&program.names}});
  scope.declare(program.functions[2]->parameters[0]);
  const auto result =
      block::simplify_statements<careless_book>(program.functions[2]->statements, scope);
  CHECK(block::shown_statements<Naming>{scope.traits(), result.node}.text() ==
        "a = load(x); store(x, 1); b = a + 0; c = noisy(x); d = x");
}

TEST_CASE("a read needs what the writes before it need, and so does a loop") {
  Program program = read(in_function(R"(
      a = load(x)
      t = y < 0; () = if t { store(j, 1); yield } else { yield }
      b = load(x); c = x + x
      d = loop(s = 0) for i < 2 { e = load(i); yield e }
      print(n); yield)"));
  block::dependencies<Traits> deps(Traits{&program.names});
  REQUIRE_FALSE(deps.add_block(program.functions[0]));
  const auto names = [&](const std::vector<std::string>& texts) {
    block::name_set<Name> all;
    for (const std::string& text : texts) all |= {named(program, text)};
    return all;
  };
  CHECK(deps.needs(named(program, "a")) == names({"x"}));
  CHECK(deps.needs(named(program, "b")) == names({"x", "y", "t", "j"}));
  CHECK(deps.needs(named(program, "c")) == names({"x"}));
  CHECK(deps.needs(named(program, "d")) == names({"y", "t", "j"}));
  CHECK(deps.necessary({}, {}) == names({"y", "t", "j", "n"}));
  deps.forget_writes();
  CHECK(deps.needed_by_writes().empty());
  CHECK(deps.needs(named(program, "b")) == names({"x", "y", "t", "j"}));
}

}  // namespace block_tests::effect_tests
