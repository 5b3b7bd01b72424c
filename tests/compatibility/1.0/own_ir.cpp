// An IR of the user's own, with the optional hooks, under each driver.
#undef NDEBUG
#include <cassert>
#include <cstddef>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <graft/graft.hpp>

namespace ops = graft::ops;
using namespace graft::dsl;
using namespace graft::placeholders;

enum class Code { literal, input, plus, times, read, pair };
struct Cell {
  Code code;
  int number;
  std::string text;
  std::vector<const Cell*> inputs;
};
struct Ref {
  const Cell* cell;
};

inline constexpr graft::op<"read", 1> fetch;
inline constexpr graft::op<"pair", 2, graft::commutative> couple;

struct Cells {
  std::deque<Cell>* pool;

  using node = Ref;
  using view = const Cell*;
  using kinds = graft::kinds<graft::kind<ops::constant, Code::literal>,
                             graft::kind<ops::variable, Code::input>,
                             graft::kind<ops::add, Code::plus>, graft::kind<ops::mul, Code::times>,
                             graft::kind<fetch, Code::read>, graft::kind<couple, Code::pair>>;
  using arithmetic = graft::integer_arithmetic<int, graft::division::truncating>;

  static view borrow(const Ref& ref) { return ref.cell; }
  static Ref own(view cell) { return {cell}; }
  static Code kind(view cell) { return cell->code; }
  static std::size_t arity(view cell) { return cell->inputs.size(); }
  static view operand(view cell, std::size_t index) { return cell->inputs[index]; }
  static int value_of(view cell) { return cell->number; }
  static std::string_view label(view cell) { return cell->text; }
  static bool same_payload(view one, view other) {
    return one->number == other->number && one->text == other->text;
  }
  static bool has_effects(view cell) {
    for (view input : cell->inputs) {
      if (has_effects(input)) return true;
    }
    return cell->code == Code::read;
  }

  static constexpr std::size_t kind_count = 6;
  static constexpr bool builds_verbatim = true;
  static const void* identity(view cell) { return cell; }
  static bool is_shared(view /*cell*/) { return true; }
  static std::size_t hash_payload(view cell) { return cell->text.size(); }
  std::size_t checkpoint() const { return pool->size(); }
  void rollback(std::size_t size) const { pool->resize(size); }

  Ref make(Code code, const std::vector<Ref>& inputs, int number = 0, const char* text = "") const {
    Cell& made = pool->emplace_back(Cell{code, number, text, {}});
    for (const Ref& input : inputs) made.inputs.push_back(input.cell);
    return {&made};
  }
  Ref rebuild(view old, std::span<Ref> inputs) const {
    return make(old->code, {inputs.begin(), inputs.end()});
  }
  Ref build(Code code, std::span<Ref> inputs, graft::site<view> /*site*/) const {
    return make(code, {inputs.begin(), inputs.end()});
  }
  std::optional<Ref> make_constant(int number, const graft::site<view>& /*site*/) const {
    if (number > 1000) return std::nullopt;
    return make(Code::literal, {}, number);
  }
};
static_assert(graft::buildable_ir<Cells> && graft::constant_ir<Cells> &&
              graft::identity_ir<Cells> && graft::effectful_ir<Cells> && !graft::typed_ir<Cells>);

inline constexpr auto tidy = graft::rules(rule<"unit">(comm(x * 1), x), rule<"zero">(x * 0, 0),
                                          rule<"merge">((x + c0) + c1, x + fold(c0 + c1)));
inline constexpr auto spin = graft::rules(rule<"spin">(couple(x, y), couple(y, x)));

struct Machine {
  int widest;
};
inline constexpr auto by_hand =
    graft::rules(rule<"twice">(x * c0, [](const auto& m) -> std::optional<Ref> {
                   if (m.value(c0) != 2) return std::nullopt;
                   return m.make(ops::add, m[x], m[x]);
                 }).when([](const auto& m) { return m.value(c0) <= m.context().widest; }));

bool tidy_search(graft::attempt<Cells>& attempt) { return graft::search<tidy>(attempt); }

struct Log {
  std::string text;
  void on_rewrite(const graft::rule_info& fired, const graft::shown_term<Cells>& before,
                  const graft::shown_term<Cells>& after) {
    text += std::string(fired.name) + ": " + before.text() + " -> " + after.text();
  }
};

std::deque<Cell> pool;
const Cells cells{&pool};

Ref input(const char* name) { return cells.make(Code::input, {}, 0, name); }
Ref plus(Ref left, int right) {
  return cells.make(Code::plus, {left, cells.make(Code::literal, {}, right)});
}
Ref times(Ref left, int right) {
  return cells.make(Code::times, {left, cells.make(Code::literal, {}, right)});
}
std::string show(Ref ref) { return graft::to_string(ref, cells); }

void drivers() {
  const Ref sum = plus(plus(times(input("n"), 1), 3), 4);
  const auto found = graft::match<x + c0>(sum, cells);
  assert(found && found.value(c0) == 4 && found.view(x) == sum.cell->inputs[0]);
  assert(graft::first_rule<tidy>(sum, cells)->name == "merge");
  assert(show(*graft::apply<tidy>(sum, cells)) == "(+ (* n 1) 7)");
  assert(show(graft::rewrite_root<tidy>(sum, cells).node) == "(+ (* n 1) 7)");

  const graft::rewrite_result<Ref> result = graft::rewrite<tidy_search>(sum, cells);
  assert(show(result.node) == "(+ n 7)" && result.steps == 2);
  assert(result.reason == graft::stop_reason::done);

  assert(!graft::apply<tidy>(plus(plus(input("n"), 600), 600), cells));
  assert(!graft::apply<tidy>(times(cells.make(Code::read, {input("n")}), 0), cells));
}

void budgets() {
  const Ref both = cells.make(Code::pair, {input("m"), input("n")});
  const auto stopped = [&](const graft::budget& limit) {
    const auto result = graft::rewrite<spin>(both, limit, cells);
    assert(result.reason == graft::stop_reason::budget && result.last_rules.contains("spin"));
    return result.steps;
  };
  assert(stopped(graft::budget{.steps = 5, .steps_per_node = 0, .proof_steps = 10}) == 5);
  assert(stopped(graft::budget{6, 0, 10}) == 6);
  assert(stopped(graft::max_steps(3)) == 3);
}

void observers_and_lambdas() {
  Log log;
  graft::rewrite<tidy>(times(input("n"), 1), graft::observed_by(log), cells);
  assert(log.text == "unit: (* n 1) -> n");

  Machine machine{8};
  const auto lowered = [&](Ref ref) {
    return show(graft::rewrite<by_hand>(ref, cells, graft::with_context(machine)).node);
  };
  assert(lowered(times(input("n"), 2)) == "(+ n n)" && lowered(times(input("n"), 3)) == "(* n 3)");
  machine.widest = 1;
  assert(lowered(times(input("n"), 2)) == "(* n 2)");
}

void strategies() {
  using namespace graft::strategies;
  const auto rename = [](const Ref& ref) {
    return ref.cell->text == "n" ? std::optional(input("k")) : std::nullopt;
  };
  const auto all = sequence(bottom_up(rename), repeat(top_down(first_of(once<tidy>, rename))),
                            normal_form<tidy>, outermost(once<tidy>));
  assert(show(graft::run(all, plus(plus(times(input("n"), 1), 1), 2), cells).node) == "(+ k 3)");
}

void algorithms() {
  const Ref one = plus(times(input("n"), 2), 1);
  const Ref other = plus(times(input("n"), 2), 1);
  assert(graft::equal(one, other, cells) && graft::hash(one, cells) == graft::hash(other, cells));

  int seen = 0;
  const auto above_products = [&](const Cell* cell) {
    ++seen;
    return cell->code == Code::times ? graft::walk_step::skip_operands : graft::walk_step::descend;
  };
  assert(graft::walk(one, above_products, cells) && seen == 3);

  const auto depth = [](const Cell* /*cell*/, std::span<int> below) {
    return below.empty() ? 1 : below[0] + 1;
  };
  assert(graft::fold_up<int>(one, depth, cells) == 3);
}

int main() {
  drivers();
  budgets();
  observers_and_lambdas();
  strategies();
  algorithms();
}
