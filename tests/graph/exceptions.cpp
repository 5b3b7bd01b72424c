#include <cstddef>
#include <string>
#include <vector>

#include <graft/graph/graph.hpp>
#include <graft/pattern/dsl.hpp>

#include "graph/programs.hpp"
#include "support/chances.hpp"

namespace exception_tests {

namespace graph = graft::graph;
using cps::node;
using namespace graft::dsl;
using namespace graft::placeholders;

struct throwing_traits : support::throwing<graft::ir_traits<node>> {
  THROWING_HOOK(kind)
  THROWING_HOOK(arity)
  THROWING_HOOK(operand)
  THROWING_HOOK(type_of)
  THROWING_HOOK(is_mutable)
  THROWING_HOOK(binder_of)
  THROWING_HOOK(variable_of)
  THROWING_HOOK(rebuild)
  THROWING_HOOK(make_stub)
  THROWING_HOOK(set_operand)
  THROWING_HOOK(debug_name)
  THROWING_HOOK(set_debug_name)
  THROWING_HOOK(roots)
  THROWING_HOOK(add_root)
  THROWING_HOOK(builtins)
  THROWING_HOOK(add_builtin)
  THROWING_HOOK(is_memory)
  THROWING_HOOK(is_continuation)
  THROWING_HOOK(is_primitive)
  THROWING_HOOK(is_fresh)
  THROWING_HOOK(literal_index)
  THROWING_HOOK(memory_type)
  THROWING_HOOK(make_tuple)
  THROWING_HOOK(make_tuple_type)
  THROWING_HOOK(make_projection)
  THROWING_HOOK(parameter_name)
  THROWING_HOOK(set_parameter_name)
  THROWING_HOOK(has_effects)
  THROWING_HOOK(value_of)
  THROWING_HOOK(make_constant)
};

// Throws in the analysis, and in a coroutine before and after it has waited.
struct throwing_hooks {
  support::chances* source;
  int* open_frames;

  bool analyse(const cps::world& /*program*/) const { return source->take(), false; }

  template <class Self>
  graph::task<node> operator()(graph::on_immutable<graph::ops::call> /*tag*/, Self& self,
                               node old) {
    const graph::scoped_mode counted(*open_frames, *open_frames + 1);
    source->take();
    node image = co_await self.rewrite_default(old);
    source->take();
    co_return image;
  }
};

struct fixture {
  // A loop, a branch, and an effect that has to be placed.
  static constexpr const char* text =
      "export main(m: M, n: I32, ret: cn(M)) = loop();"
      "loop() = (loop, done)[n < 1 + 2]();"
      "done() = ret(print(bot, n));";

  // The built-in types are copied by the same code, and would make most of the chances.
  fixture() { program.builtins.resize(1); }

  // Until it finishes, the algorithm leaves the program as it was.
  void survives(const auto& algorithm) {
    const std::vector<node> roots = program.roots;
    const std::string before = programs::shape(program);
    std::size_t throws = 0;
    const std::size_t count = chances.try_each(algorithm, [&] {
      REQUIRE((open_frames == 0 && program.roots == roots && program.owns(roots[0])));
      // Damage would last, and printing is slow.
      if (++throws % 64 == 0) REQUIRE(programs::shape(program) == before);
    });
    CHECK(count > 50);
  }

  cps::world program = programs::parsed(text);
  support::chances chances;
  const throwing_traits ir{{{}, &chances}};
  int open_frames = 0;
  const throwing_hooks hooks{&chances, &open_frames};
};

TEST_CASE_METHOD(fixture, "a phase leaks nothing wherever a hook throws", "[graph]") {
  survives([&] { graph::run_phase(program, graph::pipeline(hooks).until_stable(), ir); });
  CHECK(programs::shape(program) == programs::shape(text));
}

constexpr auto folding = graft::rules(rule<"fold">(c0 + c1, fold(c0 + c1)));

TEST_CASE_METHOD(fixture, "a phase of rules leaks nothing wherever a hook throws", "[graph]") {
  survives(
      [&] { graph::run_phase(program, graph::rule_phase<folding>{}, ir, graft::observed_by(ir)); });
  cps::world expected = programs::parsed(text);
  cps::simplify(expected);
  CHECK(programs::shape(program) == programs::shape(expected));
}

TEST_CASE_METHOD(fixture, "memory threading leaks nothing wherever a hook throws", "[graph]") {
  survives([&] { graph::run_phase(program, graph::memory_phase{hooks}, ir); });
  cps::world expected = programs::parsed(text);
  programs::add_memory(expected);
  CHECK(programs::shape(program) == programs::shape(expected));
}

TEST_CASE_METHOD(fixture, "substitution in a graph leaks nothing wherever a hook throws",
                 "[graph]") {
  node main = program.roots[0];
  node other = program.stub(cps::kind::function, main->type, 1);
  const std::vector<graph::replacement<node>> moved{
      {program.variable(main), program.variable(other)}};
  survives([&] { other->operands[0] = graph::substitute(program, main->operands[0], moved, ir); });
  program.roots = {other};
  CHECK(programs::shape(program) == programs::shape(text));
}

}  // namespace exception_tests
