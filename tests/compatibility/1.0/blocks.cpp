// Statement lists in tables: rule books, hoisting and dependencies.
#undef NDEBUG
#include <cassert>
#include <cstddef>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include <graft/block/block.hpp>

namespace blocks = graft::block;
namespace ops = graft::block::ops;
using namespace graft::dsl;
using namespace graft::placeholders;

enum class Register : int {};
enum class Code { move, plus, minus, times, repeat };
struct Value {
  std::optional<Register> in;
  graft::scalar immediate;
};
struct Region;
struct Line {
  Code code;
  std::vector<Register> outputs;
  std::vector<Value> inputs;
  std::vector<const Region*> regions;
};
struct Region {
  std::vector<Register> inputs;
  std::vector<const Line*> lines;
  std::vector<Value> outputs;
};
struct Module {
  std::deque<Line> lines;
  std::deque<Region> regions;
  int registers = 0;
};

struct Ir {
  Module* module;

  using name = Register;
  using binding = Register;
  using atom = Value;
  using statement = const Line*;
  using block = const Region*;
  using kinds = graft::kinds<graft::kind<ops::atom, Code::move>, graft::kind<ops::add, Code::plus>,
                             graft::kind<ops::sub, Code::minus>, graft::kind<ops::mul, Code::times>,
                             graft::kind<ops::counted_loop, Code::repeat>>;
  static constexpr bool pure = true;

  static Code kind(statement line) { return line->code; }
  static const std::vector<Register>& pattern(statement line) { return line->outputs; }
  static const std::vector<Value>& operands(statement line) { return line->inputs; }
  static const std::vector<block>& blocks(statement line) { return line->regions; }
  static bool is_safe(statement /*line*/) { return true; }

  static const std::vector<Register>& parameters(block region) { return region->inputs; }
  static const std::vector<statement>& statements(block region) { return region->lines; }
  static const std::vector<Value>& results(block region) { return region->outputs; }

  static std::optional<Register> name_of(const Value& value) { return value.in; }
  static graft::scalar value_of(const Value& value) { return value.immediate; }
  static Value make_atom(Register in) { return {in, {}}; }
  static Value make_constant(graft::scalar immediate) { return {{}, immediate}; }

  static Register bound_name(Register own) { return own; }
  static std::optional<graft::scalar_type> type_of(Register /*own*/) { return graft::int_type(); }
  static Register make_binding(Register own, graft::scalar_type /*type*/) { return own; }
  static Register rebind(Register /*old*/, Register own, const std::vector<Value>& /*atoms*/) {
    return own;
  }

  statement build(Code code, const graft::block::statement_parts<Ir>& parts) const {
    return &module->lines.emplace_back(Line{code, parts.pattern, parts.operands, parts.blocks});
  }
  statement rebuild(statement old, const graft::block::statement_parts<Ir>& parts) const {
    return build(old->code, parts);
  }
  block make_block(const graft::block::block_parts<Ir>& parts) const {
    Region& made = module->regions.emplace_back(Region{parts.parameters, parts.statements, {}});
    for (const graft::block::block_result<Ir>& own : parts.results)
      made.outputs.push_back(own.value);
    return &made;
  }
  Register fresh_name(std::string_view /*hint*/) const { return Register{module->registers++}; }
  int checkpoint() const { return module->registers; }
  void rollback(int registers) const { module->registers = registers; }
};
static_assert(blocks::buildable_block_ir<Ir>);

inline constexpr auto twice = blocks::bottom_up<"twice", ops::mul>(
    [](const Line* line, const blocks::symbol_table<Ir>& /*symbols*/,
       const blocks::usage_table<Ir>& /*usage*/, blocks::builder<Ir>& builder) {
      if (line->inputs[1].in || line->inputs[1].immediate.bits != 2) return false;
      builder.emit(ops::add, {line->outputs, {line->inputs[0], line->inputs[0]}});
      return true;
    });
inline constexpr auto undo = graft::rules(rule<"undo">((x + y) - y, x));
inline constexpr auto book = blocks::book(blocks::without<"one-trip">(blocks::standard_rules),
                                          blocks::patterns<undo>, twice);

struct Fired {
  std::vector<std::string_view> names;
  void on_rewrite(const graft::rule_info& fired) { names.push_back(fired.name); }
};

int main() {
  Module module;
  const Ir ir{&module};
  blocks::builder<Ir> builder(ir);
  const graft::scalar_type type = graft::int_type();
  const Register count = builder.fresh(type);
  const Register total = builder.fresh(type);
  const Register carried = builder.fresh(type);
  const Register index = builder.fresh(type);
  using Results = std::vector<blocks::block_result<Ir>>;

  // Each trip adds ((count + index) - index) * 2, which does not depend on the trip.
  const auto trip = [&] {
    const Value up = builder.compute(ops::add, type, {ir.make_atom(count), ir.make_atom(index)});
    const Value down = builder.compute(ops::sub, type, {up, ir.make_atom(index)});
    const Value step = builder.compute(ops::mul, type, {down, builder.constant(2)});
    return Results{{builder.compute(ops::add, type, {ir.make_atom(carried), step}), {}}};
  };
  const Region* function = builder.nest({count}, [&] {
    const Region* body = builder.nest({carried, index}, trip);
    builder.emit(ops::counted_loop,
                 {{total}, {builder.constant(0), builder.atom_of(count)}, {body}});
    return Results{{builder.atom_of(total), {}}};
  });
  builder.take();

  Fired fired;
  const auto result =
      blocks::simplify<book>(function, ir, graft::budget{.steps = 100}, graft::observed_by(fired));
  assert(!result.error && result.reason == graft::stop_reason::done);
  assert(fired.names.size() == result.steps && fired.names.at(0) == "undo");
  const std::vector<const Line*>& lines = result.node->lines;
  assert(lines.size() == 2 && lines[0]->code == Code::plus && lines[0]->inputs[1].in == count);
  assert(lines[1]->code == Code::repeat && lines[1]->regions[0]->lines.size() == 1);
  assert(blocks::free_variables(lines[1], ir).contains(count));

  blocks::dependencies<Ir> dependencies(ir);
  assert(!dependencies.add_block(result.node));
  assert(dependencies.needs(total).contains(lines[0]->outputs[0]));
}
