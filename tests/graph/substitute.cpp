#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include <graft/graph/substitute.hpp>

#include "graph/generator.hpp"
#include "graph/programs.hpp"

namespace substitute_tests {

namespace graph = graft::graph;
using cps::node;
using programs::named;
using programs::parsed;
using programs::shape;

// Replaces the one parameter of the root in its body by 5, on both IRs.
void check_inlining(const std::string& text, const std::string& expected) {
  cps::world program = parsed(text);
  programs::table_copy other(program);
  node root = program.roots[0];
  node five = program.literal(program.type(cps::base::int32), 5);

  const table::node body =
      graph::substitute(other.graph, other.image(root->operands[0]),
                        {{other.image(program.variable(root)), other.image(five)}}, other.ir);
  other.graph.set(other.image(root), 0, body);
  cps::world copied = other.back();
  CHECK(shape(copied) == shape(expected));

  root->operands[0] =
      graph::substitute(program, root->operands[0], {{program.variable(root), five}});
  CHECK(shape(program) == shape(expected));
}

constexpr const char* loop = "export f(x: I32) = k(0); k(i: I32) = k(h(i + x)); h(y: I32) -> I32;";

TEST_CASE("an affected function is cloned, and a closed one is kept", "[graph]") {
  check_inlining(loop, "export f(x: I32) = k(0); k(j: I32) = k(h(j + 5)); h(y: I32) -> I32;");

  cps::world program = parsed(loop);
  const std::string before = shape(program);
  node k = named(program, "k");
  node h = named(program, "h");
  const std::vector<graph::replacement<node>> five{
      {program.variable(program.roots[0]), program.literal(program.type(cps::base::int32), 5)}};
  node clone = graph::substitute(program, k, five);
  CHECK(clone != k);
  CHECK(clone->operands[0]->operands[0] == clone);
  CHECK(clone->operands[0]->operands[1]->operands[0] == h);
  CHECK(graph::substitute(program, h, five) == h);
  CHECK(graph::substitute(program, program.roots[0], five) == program.roots[0]);
  CHECK(shape(program) == before);
}

TEST_CASE("the variable of a clone is affected too", "[graph]") {
  check_inlining("export f(x: I32) = a(0); a(i: I32) = (b, c)[x < 1](); b() = f(i); c() = a(1);",
                 "export f(x: I32) = a(0); a(i: I32) = (b, c)[5 < 1](); b() = f(i); c() = a(1);");
}

TEST_CASE("rebuilding normalises", "[graph]") {
  cps::world program = parsed("export f(c: Bool) = (a, b)[c](); a(); b();");
  node root = program.roots[0];
  node body =
      graph::substitute(program, root->operands[0],
                        {{program.variable(root), program.literal(program.boolean_type(), 1)}});
  CHECK(body->operands[0] == named(program, "b"));
}

TEST_CASE("a root inside a cloned function keeps its own variable", "[graph]") {
  cps::world program = parsed("export f(x: I32) = k(0); k(i: I32) = k(i + x);");
  node k = named(program, "k");
  node x = program.variable(program.roots[0]);
  node five = program.literal(x->type, 5);
  node six = program.literal(x->type, 6);
  for (node outside : {program.variable(k), six}) {
    node body =
        graph::substitute(program, k->operands[0], {{x, five}, {program.variable(k), outside}});
    node clone = body->operands[0];
    CHECK(body->operands[1] == program.make(cps::kind::add, x->type, {outside, five}));
    CHECK(clone->operands[0]->operands[0] == clone);
    CHECK(clone->operands[0]->operands[1] ==
          program.make(cps::kind::add, x->type, {program.variable(clone), five}));
  }
}

TEST_CASE("refilling a function changes the free variables of its callers", "[graph]") {
  cps::world program = parsed("export f(x: I32) = a(0); a(i: I32) = b(i); b(j: I32) = a(j);");
  node a = named(program, "a");
  node b = named(program, "b");
  node x = program.variable(program.roots[0]);
  graph::free_variable_cache<graft::ir_traits<node>> cache;
  CHECK(cache.of(a).empty());
  b->operands[0] = program.call(a, x);
  cache.invalidate(b);
  CHECK(std::ranges::equal(cache.of(a), std::vector{x}));
  CHECK(graph::free_variables(b) == std::vector{x});
  CHECK(graph::substitute(program, a, {{x, program.literal(x->type, 5)}}, cache) != a);
}

bool reaches(node from, node variable, std::set<node>& seen) {
  if (from == nullptr || from == variable->binder || !seen.insert(from).second) return false;
  if (from->binder != nullptr) return from == variable;
  return reaches(from->type, variable, seen) || std::ranges::any_of(from->operands, [&](node next) {
           return reaches(next, variable, seen);
         });
}

TEST_CASE("free variables agree with a search for each variable", "[graph]") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const cps::world program = parsed(programs::generator(seed, false).text());
    const std::vector<node> all = cps::reachable(program);
    graph::free_variable_cache<graft::ir_traits<node>> cache;
    // Inner nodes first, so that later answers build on earlier ones.
    for (auto at = all.rbegin(); at != all.rend(); ++at) {
      std::multiset<node> expected;
      for (node variable : all) {
        std::set<node> seen;
        if (variable->binder != nullptr && reaches(*at, variable, seen)) expected.insert(variable);
      }
      const auto found = cache.of(*at);
      REQUIRE(std::multiset(found.begin(), found.end()) == expected);
    }
  }
}

}  // namespace substitute_tests
