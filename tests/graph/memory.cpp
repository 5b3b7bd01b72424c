#include <string>

#include "graph/generator.hpp"
#include "graph/programs.hpp"

namespace memory_tests {

using cps::node;
using programs::parsed;
using programs::shape;

// On both IRs; and threading the result changes nothing.
void threads(const std::string& before, const std::string& after) {
  INFO(before);
  const std::string expected = shape(after);
  cps::world program = parsed(before);
  cps::world other = programs::threaded_as_table(program);
  CHECK(shape(other) == expected);
  for (int round = 0; round < 2; ++round) {
    programs::add_memory(program);
    CHECK(shape(program) == expected);
  }
}

void threads_type(const std::string& before, const std::string& after) {
  const auto declaring = [](const std::string& type) {
    return "export f(s: Nat) -> I32 = g(0); g(x: I32) -> I32 = h(make(x)); make(y: I32) -> " +
           type + "; h(value: " + type + ") -> I32;";
  };
  threads(declaring(before), declaring(after));
}

// The two names in the error. The world must be as it was.
std::string refusal(const std::string& text) {
  cps::world program = parsed(text);
  const auto error = cps::add_memory(program).error;
  REQUIRE(error);
  CHECK(shape(program) == shape(text));
  CHECK(error->message.find('\'' + error->function + '\'') != std::string::npos);
  CHECK(error->message.find(error->other) != std::string::npos);
  return error->function + ' ' + error->other;
}

constexpr const char* identity_step = "c(x: I32, k: cn(I32)) = k(x);";

TEST_CASE("continuation types gain memory", "[graph]") {
  threads_type("cn()", "cn(M)");
  threads_type("cn(I32, cn(I32))", "cn(M, I32, cn(M, I32))");
  threads_type("cn(M, cn(I32))", "cn(M, cn(M, I32))");
  threads_type("cn((M, I32), F32)", "cn((M, I32), F32)");
  threads_type("(I32 -> I32)", "(I32 -> I32)");
  threads_type("cn([2]Idx s)", "cn(M, Idx s, Idx s)");
  threads_type("cn(I32, M)", "cn(M, I32, M)");
  threads_type("cn(((M, I32), F32), F32)", "cn(M, ((M, I32), F32), F32)");
  threads_type("cn([s]I32)", "cn(M, [s]I32)");
  threads_type("([3]cn() -> cn())", "([3]cn(M) -> cn(M))");
}

TEST_CASE("a dependent domain refers to its components one place later", "[graph]") {
  threads_type("cn(n: Nat, a: [n]I32)", "cn(M, n: Nat, a: [n]I32)");
  threads_type("cn(n: Nat, cn(k: Nat, [n][k]I32), Idx n)",
               "cn(M, n: Nat, cn(M, k: Nat, [n][k]I32), Idx n)");
  threads("export f(n: Nat, a: [n]I32, i: Idx n) = g(n, a, a[i]); g(k: Nat, b: [k]I32, x: I32);",
          "export f(m: M, n: Nat, a: [n]I32, i: Idx n) = g(m, n, a, a[i]);"
          "g(mg: M, k: Nat, b: [k]I32, x: I32);");

  cps::world program = parsed("export f(n: Nat, a: [n]I32);");
  programs::add_memory(program);
  node domain = program.roots[0]->type->operands[0];
  CHECK(domain->operands[2]->operands[0] == program.project(program.variable(domain), 1));
}

TEST_CASE("a recursive domain gains memory at every level", "[graph]") {
  cps::world program;
  node domain = program.stub(cps::kind::tuple_type, nullptr, 2);
  domain->operands[0] = program.type(cps::base::int32);
  domain->operands[1] = program.continuation_type(domain);
  program.roots.push_back(program.stub(cps::kind::function, domain->operands[1], 1));
  programs::add_memory(program);
  node wide = program.roots[0]->type->operands[0];
  REQUIRE(wide->operands.size() == 3);
  CHECK(cps::is_base(wide->operands[0], cps::base::memory));
  CHECK(wide->operands[2] == program.roots[0]->type);
}

TEST_CASE("parameters move up and keep their names", "[graph]") {
  const std::string before = "export f(a: I32, b: F32) = k(params); k(c: I32, d: F32);";
  threads(before, "export f(m: M, a: I32, b: F32) = k(m, a, b); k(mk: M, c: I32, d: F32);");
  cps::world program = parsed(before);
  programs::add_memory(program);
  CHECK(cps::print(program.roots) ==
        "export f(m: M, a: I32, b: F32) = k(m, a, b);\nk(m_1: M, c: I32, d: F32);\n");
}

TEST_CASE("current memory starts as the first token among the parameters", "[graph]") {
  threads("export f(t: (M, I32), x: F32) = k(⊥); k(m: M);",
          "export f(t: (M, I32), x: F32) = k(t.0); k(m: M);");
  threads("export f(a: [2]M, t: (I32, (F32, M)), m: M) -> M = ⊥;",
          "export f(a: [2]M, t: (I32, (F32, M)), m: M) -> M = t.1.1;");
  const std::string memoryless = "export f(p: Ptr) -> I32 = load(⊥, p).1;";
  threads(memoryless, memoryless);
}

TEST_CASE("a function without memory leaves that of the outer one alone", "[graph]") {
  threads(
      "export f(p: Ptr, ret: cn(I32, I32)) = ret(g(0), load(⊤, p).1);"
      "g(x: I32) -> I32 = load(⊥, p).1;",
      "export f(m: M, p: Ptr, ret: cn(M, I32, I32)) = ret(L.0, g(0), L.1); L = load(m, p);"
      "g(x: I32) -> I32 = load(⊥, p).1;");
}

TEST_CASE("memory operands become the current memory", "[graph]") {
  const std::string g = "g(mg: M, b: I32, k: cn(M));";
  threads("export f(m: M, a: I32, ret: cn(M)) = g(⊤, a, ret);" + g,
          "export f(m: M, a: I32, ret: cn(M)) = g(m, a, ret);" + g);
  threads("export f(m: M, k: cn(M, I32, M)) = k(print(m, 1), 0, print(m, 2));",
          "export f(m: M, k: cn(M, I32, M)) = k(P, 0, P); P = print(print(m, 1), 2);");
  threads("export f(m: M, p: Ptr, k: cn((M, I32), I32)) = k(load(m, p), load(⊥, p).1);",
          "export f(m: M, p: Ptr, k: cn((M, I32), I32)) = k(load(L.0, p), L.1); L = load(m, p);");
  threads("export f(m: M, p: Ptr) = (k, k)[L.1 == 0](load(m, p)); L = load(⊥, p); k(a: M, b: I32);",
          "export f(m: M, p: Ptr) = (k, k)[L.1 == 0](L.0, A.1); A = load(m, p); L = load(A.0, p);"
          "k(a: M, b: I32);");
}

TEST_CASE("the argument is threaded before the callee", "[graph]") {
  threads(
      "export f(m: M, p: Ptr, ret: cn(M, I32)) = t(L.1); L = load(m, p);"
      "t(y: I32) = ret(L.0, y);",
      "export f(m: M, p: Ptr, ret: cn(M, I32)) = t(L.0, L.1); L = load(m, p);"
      "t(mt: M, y: I32) = ret(mt, y);");
}

TEST_CASE("two functions with one body pass their own memory", "[graph]") {
  threads("export f(g: cn(cn())) = g(t); t() = g(t);",
          "export f(m: M, g: cn(M, cn(M))) = g(m, t); t(mt: M) = g(mt, t);");
}

TEST_CASE("fresh becomes a call with the current memory", "[graph]") {
  threads("export f(m: M) = fresh(0, k); k(mk: M) = f(print(⊥, 1));",
          "export f(m: M) = k(m); k(mk: M) = f(print(mk, 1));");
  threads("export f(ret: cn()) = fresh(0, k); k(mk: M) = ret();",
          "export f(m: M, ret: cn(M)) = k(m); k(mk: M) = ret(mk);");
}

TEST_CASE("tuples go in three ranks", "[graph]") {
  const std::string f = "export f(m: M, p: Ptr, ret: cn(M, I32)) = ";
  threads(f + "ret(⊥, load(⊥, p).1);", f + "ret(L.0, L.1); L = load(m, p);");
  threads(f + "g(c, L.1); L = load(⊥, p); c() = ret(⊥, L.1); g(k: cn(), x: I32);",
          f + "g(L.0, c, L.1); L = load(m, p); c(mc: M) = ret(mc, L.1);"
              "g(mg: M, k: cn(M), x: I32);");
}

TEST_CASE("a tuple with a memory operand is never memoised", "[graph]") {
  const std::string f =
      "fillA(a: M, x: I32) -> (M, I32); fillB(b: M, y: I32) -> (M, I32);"
      "export f(m: M, v: I32, ret: cn(M, I32, I32)) = ";
  threads(f + "ret(⊥, fillA(⊥, v).1, fillB(⊥, v).1);",
          f + "ret(B.0, A.1, B.1); A = fillA(m, v); B = fillB(A.0, v);");
}

TEST_CASE("a pinned function is copied as it is", "[graph]") {
  const std::string c = identity_step;
  threads("export f(ret: cn(I32)) = ret(fold(c, 0));" + c,
          "export f(m: M, ret: cn(M, I32)) = ret(m, fold(c, 0));" + c);
  // At a later stage, with a function that it reaches, and with a captured value.
  const std::string pinned = "d(y: I32, j: cn(I32)) = c(y + n, j);" + c;
  threads("export f(n: I32, ret: cn(I32)) = ret(iterate(3)(d, 0));" + pinned,
          "export f(m: M, n: I32, ret: cn(M, I32)) = ret(m, iterate(3)(d, 0));" + pinned);
}

TEST_CASE("one type has both of its images, whichever comes first", "[graph]") {
  const std::string user = "export u() -> I32 = fold(c, 0);" + std::string(identity_step);
  const std::string before = "export t(a: I32, b: cn(I32)) = b(a);";
  const std::string after = "export t(m: M, a: I32, b: cn(M, I32)) = b(m, a);";
  threads(user + before, user + after);
  threads(before + user, after + user);
}

TEST_CASE("built-in definitions are copied as they are, and do not leak", "[graph]") {
  cps::world program = parsed("export f(ret: cn(I32)) = c(1, ret);" + std::string(identity_step));
  program.builtins.push_back(programs::named(program, "c"));
  programs::add_memory(program);
  CHECK(cps::describe(program.builtins.back()->type) == "cn(I32, cn(I32))");
  CHECK(shape(program) == shape("export f(m: M, ret: cn(M, I32)) = c(m, 1, ret);"
                                "c(mc: M, x: I32, k: cn(M, I32)) = k(mc, x);"));
}

TEST_CASE("a continuation may not cross between pinned and threaded code", "[graph]") {
  const std::string c = identity_step;
  CHECK(refusal("export f(ret: cn(I32)) = ret(fold(c, 0)); c(x: I32, k: cn(I32)) = ret(x);") ==
        "c f");
  CHECK(refusal("export f(ret: cn(I32)) = c(fold(c, 0), ret);" + c) == "f c");
  CHECK(refusal("export f(g: cn(I32, cn(I32, cn(I32)))) = g(fold(c, 0), c);" + c) == "f c");
  CHECK(refusal("export f(s: cn(I32, cn(I32)), ret: cn(I32)) = ret(fold(s, 0));") == "f fold");
  CHECK(refusal("export f(k: cn(cn(Nat, cn(M)))) = k(fresh);") == "f fresh");
}

TEST_CASE("a parameter that is used outside its function is an error", "[graph]") {
  const bool in_root = GENERATE(false, true);
  cps::world program =
      parsed("export f(x: I32) = g(x); g(y: I32) = h(x + y); h(z: I32) = g(z + x);");
  node user = programs::named(program, in_root ? "f" : "g");
  node binder = programs::named(program, in_root ? "g" : "h");
  node call = user->operands[0];
  node sum = program.make(cps::kind::add, call->operands[1]->type,
                          {call->operands[1], program.variable(binder)});
  user->operands[0] = program.call(call->operands[0], sum);
  const auto error = cps::add_memory(program).error;
  REQUIRE(error);
  CHECK(error->message ==
        "function '" + std::string(binder->name) + "' has a parameter used outside it");
}

TEST_CASE("an effect in the selector comes before the branch", "[graph]") {
  const std::string f = "export f(m: M, p: Ptr, ret: cn(M, I32)) = (e, t)[L.1 == 0]";
  const std::string effects = "S = store(m, p, 1); L = load(S, p);";
  const std::string after = f + "(L.0); e(me: M) = ret(me, 0); t(mt: M) = ret(mt, 1);" + effects;
  threads(f + "(); e() = ret(⊥, 0); t() = ret(⊥, 1);" + effects, after);
  threads(f + "(S); e(me: M) = ret(me, 0); t(mt: M) = ret(mt, 1);" + effects, after);
}

const char* const branching = "export f(m: M, p: Ptr, c: Bool, d: Bool, ret: cn(M, I32)) = ";

TEST_CASE("an effect that both branches perform comes before them", "[graph]") {
  const std::string f = branching;
  threads(f + "(e, t)[c](); t() = ret(store(m, p, 1), 1); e() = ret(store(m, p, 1), 0);",
          f + "(e, t)[c](store(m, p, 1)); t(mt: M) = ret(mt, 1); e(me: M) = ret(me, 0);");
}

TEST_CASE("an effect that only some branches perform is copied into those", "[graph]") {
  const std::string f = branching;
  threads(f + "(e, t)[c](); S = store(m, p, 1); t() = ret(S, 1); e() = (u, v)[d]();"
              "u() = ret(S, 2); v() = ret(m, 3);",
          f + "(e, t)[c](m); t(mt: M) = ret(store(mt, p, 1), 1); e(me: M) = (u, v)[d](me);"
              "u(mu: M) = ret(store(mu, p, 1), 2); v(mv: M) = ret(mv, 3);");
  // `g` may call neither.
  threads(f + "g(e, t); t() = ret(print(m, 1), 1); e() = ret(print(m, 1), 0); g(a: cn(), b: cn());",
          f + "g(m, e, t); t(mt: M) = ret(print(mt, 1), 1); e(me: M) = ret(print(me, 1), 0);"
              "g(mg: M, a: cn(M), b: cn(M));");
}

TEST_CASE("a join is copied for the paths that have its effect already", "[graph]") {
  const std::string f = branching;
  threads(f + "(e, t)[c](); L = load(m, p); t() = j(L.1); e() = (u, v)[d]();"
              "u() = j(0); v() = ret(m, 3); j(x: I32) = ret(⊥, x + L.1);",
          f + "(e, t)[c](m); t(mt: M) = has(L.0, L.1); L = load(mt, p);"
              "has(mh: M, y: I32) = ret(mh, y + L.1); e(me: M) = (u, v)[d](me);"
              "u(mu: M) = j(mu, 0); v(mv: M) = ret(mv, 3);"
              "j(mj: M, x: I32) = ret(K.0, x + K.1); K = load(mj, p);");
}

TEST_CASE("joins that would multiply without end are an error", "[graph]") {
  // Each of 20 diamonds may perform an effect that the end needs too.
  std::string text = std::string(branching) + "(j0, out)[d](0); out(z: I32) = ret(m, z);";
  std::string sum = "0";
  for (int i = 0; i < 20; ++i) {
    const std::string n = std::to_string(i);
    const std::string next = std::to_string(i + 1);
    text += programs::joined("L", n, " = load(print(m, ", n, "), p).1;");
    text += programs::joined("j", n, "(x: I32) = (t", n, ", j", next, ", out)[pick(x)](x);");
    text += programs::joined("t", n, "(y: I32) = j", next, "(L", n, ");");
    sum.append(" + L").append(n);
  }
  cps::world program = parsed(text + "j20(x: I32) = out(" + sum + "); pick(w: I32) -> Idx 3;");
  const auto error = cps::add_memory(program).error;
  REQUIRE(error);
  CHECK(error->message.find("too many copies") != std::string::npos);
}

TEST_CASE("roots do not share a closed effect", "[graph]") {
  threads("export f(a: cn(Ptr)) = a(A.1); export g(b: cn(Ptr)) = b(A.1); A = alloc(⊥);",
          "export f(mf: M, a: cn(M, Ptr)) = a(A.0, A.1); A = alloc(mf);"
          "export g(mg: M, b: cn(M, Ptr)) = b(B.0, B.1); B = alloc(mg);");
}

TEST_CASE("a function that captures an effect runs after it", "[graph]") {
  const std::string f = "export f(m: M, p: Ptr, ret: cn(M, I32, I32)) = ";
  threads(f + "ret(⊥, g(⊥).1, L.1); L = load(⊥, p); g(mg: M) -> (M, I32) = (mg, L.1);",
          f + "ret(G.0, G.1, L.1); L = load(m, p); G = g(L.0); g(mg: M) -> (M, I32) = (mg, L.1);");
  const std::string c = "c(x: I32, k: cn(I32)) = k(L.1);";
  threads(f + "ret(⊥, fold(c, 0), L.1); L = load(⊥, p);" + c,
          f + "ret(L.0, fold(c, 0), L.1); L = load(m, p);" + c);
}

}  // namespace memory_tests
