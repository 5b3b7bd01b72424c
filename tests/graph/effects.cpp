// Threading keeps how often each effect happens, and in which order.
#include <cstdint>
#include <string>
#include <vector>

#include "graph/generator.hpp"
#include "graph/interpreter.hpp"
#include "graph/programs.hpp"

namespace effect_tests {

using programs::joined;

// A program whose inputs are `c` and `n`. `ONCE` is an effect on its token that prints 42.
std::string program(const std::string& body) {
  return joined("export main(m: M, p: Ptr, c: Bool, n: I32, ret: cn(I32)) = ", body,
                "ONCE = load(print(store(m, p, 3), 42), p);");
}

// The output, with spaces for line ends, if it is the same before and after threading on both IRs.
std::string output(const std::string& body, bool c, std::int32_t n, bool chained = true) {
  INFO(body);
  const std::vector<std::int32_t> inputs{c ? 1 : 0, n};
  cps::world threaded = programs::parsed(program(body));
  cps::outcome before = cps::run(threaded.roots[0], inputs);
  cps::world other = programs::threaded_as_table(threaded);
  programs::add_memory(threaded);
  CHECK(programs::shape(other) == programs::shape(threaded));
  const cps::outcome after = cps::run(threaded.roots[0], inputs);
  CHECK(after.output == before.output);
  CHECK(after.effects == before.effects);
  CHECK(after.chained == chained);
  for (char& letter : before.output) letter = letter == '\n' ? ' ' : letter;
  return before.output.substr(0, before.output.size() - 1);
}

// How often the threaded program spells `print(`.
std::size_t prints(const std::string& body) {
  cps::world threaded = programs::parsed(program(body));
  programs::add_memory(threaded);
  const std::string text = programs::shape(threaded);
  std::size_t count = 0;
  for (auto at = text.find("print("); at != std::string::npos; at = text.find("print(", at + 1)) {
    ++count;
  }
  return count;
}

std::string refusal(const std::string& body) {
  cps::world refused = programs::parsed(program(body));
  const auto error = cps::add_memory(refused).error;
  REQUIRE(error);
  CHECK(programs::shape(refused) == programs::shape(program(body)));
  return error->message;
}

TEST_CASE("a shared effect does not pass one that comes before it in a branch", "[graph]") {
  const std::string load =
      "(e, t)[c](); t() = k(store(⊥, p, 5)); k(mk: M) = ret(load(⊥, p).1);"
      "e() = ret(load(⊥, p).1);";
  CHECK(output(load, true, 0) == "ret(5)");
  CHECK(output(load, false, 0) == "ret(0)");

  const std::string crossed =
      "(e, t)[c](); A = load(print(m, 1), p).1; B = load(print(m, 2), p).1;"
      "t() = ret(A + B); e() = ret(B + A);";
  CHECK(output(crossed, true, 0) == "1 2 ret(0)");
  CHECK(output(crossed, false, 0) == "2 1 ret(0)");
}

TEST_CASE("branches share the effects with which they all begin", "[graph]") {
  const std::string text =
      "(e, t)[c](); A = load(print(m, 1), p).1; B = load(print(m, 2), p).1;"
      "t() = ret(A + B + load(print(m, 3), p).1 + ONCE.1); e() = ret(A * B + ONCE.1);";
  CHECK(output(text, true, 0) == "1 2 3 42 ret(3)");
  CHECK(output(text, false, 0) == "1 2 42 ret(3)");
  CHECK(prints(text) == 5);
}

TEST_CASE("a shared effect takes the functions that it calls along", "[graph]") {
  CHECK(output("(e, t)[c](); t() = ret(G.1); e() = ret(G.1 + 1); G = g(m);"
               "g(mg: M) -> (M, I32) = (print(mg, n), n);",
               false, 4) == "4 ret(5)");
}

TEST_CASE("branches share a call of a routine that captures an effect", "[graph]") {
  const std::string text =
      "(e, t)[c](); t() = ret(G.1); e() = ret(G.1 + ONCE.1); G = g(print(m, 1));"
      "g(mg: M) -> (M, I32) = (mg, ONCE.1);";
  CHECK(output(text, false, 0) == "1 42 ret(6)");
  CHECK(prints(text) == 2);
}

TEST_CASE("a loop that begins with several effects is not copied", "[graph]") {
  const std::string text =
      "a(m, 0); a(ma: M, i: I32) = b(print(m, 1)); b(mb: M) = (l, r)[c](mb); l(ml: M) = d(ml);"
      "r(mr: M) = d(mr); d(md: M) = e(print(m, 2)); e(me: M) = (done, a)[i < n](print(me, i), i + "
      "1);"
      "done(mx: M, x: I32) = ret(x);";
  CHECK(output(text, false, 1) == "1 2 0 1 ret(2)");
  CHECK(prints(text) == 3);
}

TEST_CASE("an effect that a loop begins with comes before the loop", "[graph]") {
  const std::string text =
      "loop(0); loop(i: I32) = (done, step)[i < ONCE.1](); step() = loop(i + 1); done() = ret(i);";
  CHECK(output(text, false, 0) == "42 ret(3)");
  CHECK(prints(text) == 1);
}

TEST_CASE("an effect that a loop needs later happens on the first trip that needs it", "[graph]") {
  const std::string loop =
      "loop(0, 0); loop(i: I32, sum: I32) = (done, step)[i < n](); done() = ret(sum);"
      "next(mn: M, x: I32) = loop(i + 1, sum + x);";
  const std::string always = loop + "step() = use(print(⊥, i)); use(mu: M) = next(mu, ONCE.1);";
  CHECK(output(always, false, 0) == "ret(0)");
  CHECK(output(always, false, 3) == "0 42 1 2 ret(9)");
  const std::string later = loop +
                            "step() = (use, skip)[i < 2](print(⊥, i)); skip(ms: M) = next(ms, 0);"
                            "use(mu: M) = next(mu, ONCE.1);";
  CHECK(output(later, false, 2) == "0 1 ret(0)");
  CHECK(output(later, false, 4) == "0 1 2 42 3 ret(6)");
}

TEST_CASE("an effect happens once for each trip of the loop that binds its token", "[graph]") {
  CHECK(
      output("outer(m, 0); outer(mo: M, i: I32) = (done, start)[i < 2](); done() = ret(i);"
             "start() = inner(0); inner(j: I32) = (next, step)[j < n](); next() = outer(mo, i + 1);"
             "step() = inner(j + 1 + load(print(mo, 7), p).1);",
             false, 3) == "7 7 ret(2)");
}

TEST_CASE("the copy of a loop shares what follows it", "[graph]") {
  constexpr int loops = 30;
  std::string text = "start0(0);";
  std::string expected;
  for (int i = 0; i < loops; ++i) {
    const std::string own = std::to_string(i);
    text += joined("start", own, "(x: I32) = loop", own, "(0); loop", own, "(i: I32) = (start",
                   std::to_string(i + 1), ", step", own, ")[i < n](i); step", own,
                   "(j: I32) = loop", own, "(j + 1 + load(print(m, ", own, "), p).1);");
    expected += own + ' ';
  }
  text += joined("start", std::to_string(loops), "(x: I32) = ret(x);");
  CHECK(output(text, false, 2) == expected + "ret(2)");
  CHECK(prints(text) == loops);
}

TEST_CASE("an effect happens once in a loop with two entries", "[graph]") {
  const std::string text =
      "(a, b)[c](0); a(i: I32) = (done, b)[i < n](i + 1); b(j: I32) = a(j + ONCE.1);"
      "done(x: I32) = ret(x);";
  CHECK(output(text, false, 0) == "ret(1)");
  CHECK(output(text, false, 6) == "42 ret(9)");
  CHECK(output(text, true, 6) == "42 ret(8)");
}

// Prints each count, and then calls `f`.
constexpr const char* times =
    "times(k: I32, sum: I32, f: cn(cn(I32)), r: cn(I32)) = (stop, go)[0 < k](); stop() = r(sum);"
    "go() = call(print(⊥, k)); call(mc: M) = f(back); back(x: I32) = times(k - 1, sum + x, f, r);";

TEST_CASE("an effect in a callback happens in its first call", "[graph]") {
  const std::string text =
      joined("times(n, 0, each, last); each(to: cn(I32)) = to(ONCE.1);", times);
  CHECK(output(text + "last(y: I32) = ret(y);", false, 0) == "ret(0)");
  CHECK(output(text + "last(y: I32) = ret(y);", false, 3) == "3 42 2 1 ret(9)");
  CHECK(output(text + "last(y: I32) = ret(y + ONCE.1);", false, 0) == "42 ret(3)");
  CHECK(output(text + "last(y: I32) = ret(y + ONCE.1);", false, 2) == "2 42 1 ret(9)");
}

TEST_CASE("the caller of a callback does not repeat an effect of its own", "[graph]") {
  CHECK(output("drive(n, each, ret); each(to: cn(I32)) = to(ONCE.1);"
               "drive(k: I32, f: cn(cn(I32)), r: cn(I32)) = loop(0); stop() = r(i);"
               "loop(i: I32) = (stop, go)[i < k](); go() = call(print(⊥, 9));"
               "call(mc: M) = f(back); back(x: I32) = loop(i + 1);",
               false, 3) == "9 42 ret(3)");
}

TEST_CASE("a return continuation does not repeat an effect of its callee", "[graph]") {
  CHECK(output("get(after); get(to: cn(I32)) = to(ONCE.1); after(x: I32) = ret(x + ONCE.1);", false,
               0) == "42 ret(6)");
}

TEST_CASE("an effect that outside code may call twice comes before the call", "[graph]") {
  const auto threaded = [](const std::string& text) {
    cps::world all = programs::parsed(text + "each(f: cn(cn(I32)));");
    programs::add_memory(all);
    return programs::shape(all);
  };
  const std::string each = "each(me: M, f: cn(M, cn(M, I32)));";
  const std::string main = "export main(m: M, p: Ptr) = ";
  CHECK(threaded(main + "each(g); g(k: cn(I32)) = k(load(m, p).1);") ==
        programs::shape(main + "each(L.0, g); L = load(m, p);" +
                        "g(mg: M, k: cn(M, I32)) = k(mg, L.1);" + each));
  // A placeholder ties it to no earlier moment.
  CHECK(threaded(main + "each(g); g(k: cn(I32)) = k(load(⊥, p).1);") ==
        programs::shape(main + "each(m, g); g(mg: M, k: cn(M, I32)) = k(L.0, L.1);" +
                        "L = load(mg, p);" + each));
}

TEST_CASE("a callback that cannot be followed is an error", "[graph]") {
  const std::string each = "each(to: cn(I32)) = to(ONCE.1);";
  CHECK(refusal("times(n, 0, (each, other)[c], ret); other(k: cn(I32)) = k(0);" + each + times) ==
        "function 'each' may repeat an effect, and is passed on in a way that cannot be followed");
  // Each call wraps the continuation once more.
  CHECK(refusal("down(n, each, ret); down(k: I32, f: cn(cn(I32)), r: cn(I32)) = (low, go)[0 < k]();"
                "low() = f(r); go() = down(k - 1, f, up); up(x: I32) = f(r);" +
                each)
            .find("too many copies") != std::string::npos);
}

TEST_CASE("an effect that a routine captures happens once", "[graph]") {
  const std::string g = "g(mg: M, x: I32) -> (M, I32) = (print(mg, x), ONCE.1);";
  CHECK(output("ret(g(⊥, 1).1 + g(⊥, 2).1);" + g, false, 0) == "42 1 2 ret(6)");
  CHECK(output("loop(0); loop(i: I32) = (done, step)[i < n](); step() = loop(i + g(⊥, i).1);"
               "done() = ret(i);" +
                   g,
               false, 4) == "42 0 3 ret(6)");
  const std::string pinned = "add(x: I32, k: cn(I32)) = k(x + ONCE.1);";
  CHECK(output("then(fold(add, 1)); then(y: I32) = ret(y + ONCE.1);" + pinned, false, 0) ==
        "42 ret(7)");
  CHECK(output("(a, b)[fold(add, 1) < load(⊥, p).1](); a() = ret(load(⊥, p).1); b() = ret(0);" +
                   pinned,
               false, 0) == "42 ret(3)");
  CHECK(output("two(print(m, 1), print(m, fold(add, 1))); two(a: M, b: M) = ret(0);" + pinned,
               false, 0) == "1 42 4 ret(0)");
  // Alone with the effect, it keeps it, and may never perform it.
  CHECK(output("ret(iterate(n)(add, 1));" + pinned, false, 0) == "ret(1)");
  CHECK(output("ret(iterate(n)(add, 1));" + pinned, false, 2, false) == "42 ret(7)");
}

TEST_CASE("an effect is not both left to a routine and performed ahead of it", "[graph]") {
  CHECK(output("(a, b)[c](); F = fold(add, 1); a() = j(F); b() = j(F + 1);"
               "j(y: I32) = (u, v)[F - 2 < load(⊥, p).1](); u() = ret(0); v() = ret(y);"
               "add(x: I32, k: cn(I32)) = k(x + ONCE.1);",
               true, 0) == "42 ret(5)");
}

TEST_CASE("an effect that is performed ahead may call a routine itself", "[graph]") {
  CHECK(output("then(0); then(z: I32) = ret(g(⊥, 1).1 + g(⊥, 2).1);"
               "g(mg: M, x: I32) -> (M, I32) = (print(mg, x), H.1); H = h(m);"
               "h(mh: M) -> (M, I32) = (print(mh, 7), ONCE.1);",
               false, 0) == "42 7 1 2 ret(6)");
}

TEST_CASE("a captured effect does not pass one of the routine's own", "[graph]") {
  const std::string g = "g(mg: M, x: I32) -> (M, I32) = (mg, load(print(mg, x), p).1 + ONCE.1);";
  CHECK(output("ret(g(⊥, 1).1);" + g, false, 0) == "1 42 ret(3)");
  CHECK(refusal("ret(g(⊥, 1).1 + g(⊥, 2).1);" + g) ==
        "function 'g' captures an effect that would be repeated, or moved past another");
}

TEST_CASE("a call that only takes a token is not repeated either", "[graph]") {
  CHECK(output("loop(0); loop(i: I32) = (done, step)[i < n](); done() = ret(load(⊥, p).1);"
               "step() = next(store(⊥, p, peek(m) + i + 1)); next(mn: M) = loop(i + 1);"
               "peek(mp: M) -> I32 = (load(mp, p).1, 0)[c];",
               false, 3, false) == "ret(3)");
}

}  // namespace effect_tests
