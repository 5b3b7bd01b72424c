// A cyclic graph: the rewriter, substitution, and phases.
#undef NDEBUG
#include <cassert>
#include <cstddef>
#include <list>
#include <span>
#include <vector>

#include <graft/graph/graph.hpp>

namespace graph = graft::graph;
namespace ops = graft::graph::ops;

enum class Sort { routine, parameter, jump, literal, plus };
struct Def {
  Sort sort;
  std::vector<Def*> inputs;
  long literal = 0;
  Def* owner = nullptr;

  bool operator==(const Def&) const = default;
};

struct Program {
  using node = Def*;

  Def* routine() { return &defs.emplace_back(Def{Sort::routine, {nullptr}}); }
  Def* unique(const Def& wanted) {
    for (Def& def : defs) {
      if (def == wanted) return &def;
    }
    return &defs.emplace_back(wanted);
  }
  Def* literal(long value) { return unique({Sort::literal, {}, value}); }

  std::list<Def> defs;
  std::vector<Def*> exported;
};

template <>
struct graft::ir_traits<Def*> {
  using node = Def*;
  using world = Program;
  using kinds =
      graft::kinds<graft::kind<graph::ops::function, Sort::routine>,
                   graft::kind<ops::variable, Sort::parameter>,
                   graft::kind<graph::ops::call, Sort::jump>,
                   graft::kind<ops::constant, Sort::literal>, graft::kind<ops::add, Sort::plus>>;

  static Sort kind(Def* def) { return def->sort; }
  static bool is_mutable(Def* def) { return def->sort == Sort::routine; }
  static std::size_t arity(Def* def) { return def->inputs.size(); }
  static Def* operand(Def* def, std::size_t index) { return def->inputs[index]; }
  static Def* type_of(Def* /*def*/) { return nullptr; }
  static Def* binder_of(Def* parameter) { return parameter->owner; }

  static Def* variable_of(Program& program, Def* routine) {
    return program.unique({Sort::parameter, {}, 0, routine});
  }
  static Def* rebuild(Program& program, Def* old, Def* /*type*/, std::span<Def* const> inputs) {
    return program.unique({old->sort, {inputs.begin(), inputs.end()}, old->literal});
  }
  static Def* make_stub(Program& program, Def* /*old*/, Def* /*type*/, std::size_t /*arity*/) {
    return program.routine();
  }
  static void set_operand(Program& /*program*/, Def* stub, std::size_t index, Def* input) {
    stub->inputs[index] = input;
  }
  static const std::vector<Def*>& roots(const Program& program) { return program.exported; }
  static void add_root(Program& program, Def* root) { program.exported.push_back(root); }
};
using Traits = graft::ir_traits<Def*>;
static_assert(graph::rooted_graph_ir<Traits>);

struct CountDown {
  graph::task<Def*> operator()(graph::on_immutable<ops::constant> /*tag*/, auto& self, Def* old) {
    if (old->literal <= 1) co_return co_await self.rewrite_default(old);
    self.request_round();
    co_return self.target().literal(old->literal - 1);
  }
};

int main() {
  // again(p) = again(p + 4)
  Program program;
  Def* again = program.routine();
  Def* parameter = Traits::variable_of(program, again);
  Def* next = program.unique({Sort::plus, {parameter, program.literal(4)}});
  again->inputs[0] = program.unique({Sort::jump, {again, next}});
  program.exported.push_back(again);

  assert(graph::free_variables(next) == std::vector<Def*>{parameter});
  assert(graph::free_variables(again).empty());
  Def* closed = graph::substitute(program, next, {{parameter, program.literal(9)}});
  assert(closed->inputs[0]->literal == 9 && closed->inputs[1] == next->inputs[1]);

  Program other;
  const graph::hooks negate{[](graph::on_immutable<ops::constant> /*tag*/, auto& self, Def* old) {
    return self.target().literal(-old->literal);
  }};
  graph::rewriter copy(other, negate);
  Def* image = copy(again);
  assert(image != again && image->inputs[0]->inputs[0] == image);
  assert(image->inputs[0]->inputs[1]->inputs[1]->literal == -4);

  const graph::phase_result result = graph::run_phase(
      program, graph::pipeline(CountDown{}).until_stable(10), graft::budget{.steps = 100});
  assert(!result.error && result.reason == graft::stop_reason::done && result.rounds == 4);
  assert(program.exported[0]->inputs[0]->inputs[1]->inputs[1]->literal == 1);
}
