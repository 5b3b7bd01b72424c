#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <graft/block/cse_rules.hpp>

#include "block/flat_programs.hpp"
#include "block/programs.hpp"
#include "support/chances.hpp"

namespace block_tests::exception_tests {

struct throwing_traits : support::throwing<Traits> {
  THROWING_HOOK(kind)
  THROWING_HOOK(pattern)
  THROWING_HOOK(operands)
  THROWING_HOOK(blocks)
  THROWING_HOOK(certificates)
  THROWING_HOOK(parameters)
  THROWING_HOOK(statements)
  THROWING_HOOK(results)
  THROWING_HOOK(result_certificates)
  THROWING_HOOK(bound_name)
  THROWING_HOOK(name_of)
  THROWING_HOOK(value_of)
  THROWING_HOOK(annotation)
  THROWING_HOOK(type_of)
  THROWING_HOOK(case_value)
  THROWING_HOOK(sort_of)
  THROWING_HOOK(name_text)
  THROWING_HOOK(is_safe)
  THROWING_HOOK(shapes_hold)
  THROWING_HOOK(effect_of)
  THROWING_HOOK(same_operation)
  THROWING_HOOK(uses_of)
  THROWING_HOOK(is_cheap)
  THROWING_HOOK(is_literal_or_view)
  THROWING_HOOK(consumes)
  THROWING_HOOK(aliases)
  THROWING_HOOK(is_kernel)
  THROWING_HOOK(width)
  THROWING_HOOK(operation_dependencies)
  THROWING_HOOK(is_memory)
  THROWING_HOOK(fresh_name)
  THROWING_HOOK(checkpoint)
  THROWING_HOOK(make_atom)
  THROWING_HOOK(make_binding)
  THROWING_HOOK(rebind)
  THROWING_HOOK(make_dummy)
  THROWING_HOOK(inherit_attributes)

  // The library may write its argument in braces.
  Atom make_constant(graft::scalar value) const { return chance(), Traits::make_constant(value); }

  // The types that the other hooks take and give name their traits.
  using parts = graft::block::statement_parts<throwing_traits>;
  graft::block::statement_parts<Traits> plain_parts(const parts& own) const {
    chance();
    return {own.pattern, own.operands, own.blocks,   own.certificates,
            own.cases,   own.sort,     own.condition};
  }
  Statement build(Kind made, const parts& own) const {
    return Traits::build(made, plain_parts(own));
  }
  Statement rebuild(const Statement& old, const parts& own) const {
    return Traits::rebuild(old, plain_parts(own));
  }
  Block make_block(const graft::block::block_parts<throwing_traits>& own) const {
    chance();
    graft::block::block_parts<Traits> copied{own.parameters, own.statements};
    for (const auto& [value, proofs] : own.results) copied.results.push_back({value, proofs});
    return Traits::make_block(std::move(copied));
  }
  std::optional<graft::block::placement<throwing_traits>> placement_of(const Binding& bound) const {
    chance();
    const auto found = Traits::placement_of(bound);
    if (!found) return std::nullopt;
    return {{found->memory, found->element_bytes, found->dimensions, found->base, found->layout}};
  }
  auto accumulator_inputs(const Statement& scope) const {
    chance();
    std::vector<graft::block::accumulator_input<throwing_traits>> inputs;
    for (const auto& [shape, arrays, combine, neutrals] : Traits::accumulator_inputs(scope)) {
      inputs.push_back({shape, arrays, combine, neutrals});
    }
    return inputs;
  }
};

// A handle that was not released shows in these counts, also without a sanitizer.
inline long holders(const Block& within) {
  long count = within.use_count();
  for (const Statement& statement : within->statements) {
    count += statement.use_count();
    for (const Block& inner : statement->blocks) count += holders(inner);
  }
  return count;
}

// `algorithm(function, traits)` leaves the program as it was, however far it gets.
void check_survives(Program& program, const auto& algorithm) {
  support::chances chances;
  const throwing_traits traits{{{&program.names}, &chances}};
  const Block& function = program.functions[0];
  const std::string text = print(program);
  const long before = holders(function);
  const std::size_t count = chances.try_each([&] { algorithm(function, traits); },
                                             [&] { REQUIRE(holders(function) == before); });
  CHECK(count > 100);
  CHECK(print(program) == text);
}

inline constexpr auto book = flat::book + block::memory_rules + block::cse_rules;

TEST_CASE("the simplifier leaks nothing wherever a hook throws") {
  // Small, as the work is quadratic: patterns, a guarded hoist, a branch, a kernel, and memory.
  const char* const texts[] = {
      "def f(x) { a = x + 1; b = a + 2; yield b }",
      "def f(x) { a = load(x); b = load(x); c = [a]; d = [b]; print(c); yield d }",
      "def f(n) { r = loop(a = 0) for i < n { q = 7 / n; b = a + q; yield b } yield r }",
      "def f(p: bool, x) { (a, b) = if p { yield x, 1 } else { yield x, 2 } yield a, b }",
      "def f(n, xs: i64[n]) { r = map(n, xs, \\(a) { k = n * n; yield k }); yield r }",
      R"(def f(n, ps: bool[n], k: mem, a: i16[n]@k, l: mem, b: i16[n]@l) {
           vs = map(n, ps, \(p) {
             (m, r: i16[n]@m) = if p { yield k, a } else { yield l, b }
             v = r[0]; yield v })
           yield vs })"};
  for (const char* text : texts) {
    CAPTURE(text);
    Program program = read(text);
    Block simplified;
    check_survives(program, [&](const Block& function, const throwing_traits& traits) {
      const Block found = block::simplify<book>(function, traits, graft::observed_by(traits)).node;
      CHECK(found != function);
      simplified = found;
    });
    program.functions = {simplified};
    Program expected = read(text);
    graft::rule_counts counts;
    simplify<full_memory_book>(expected, counts);
    CHECK(canonical(program) == canonical(expected));
  }
}

TEST_CASE("the dependency analysis leaks nothing wherever a hook throws") {
  Program program = read(R"(def f(n, p: bool, *xs: i64[n]) {
    s = reduce(n, xs, 0, \(a, b) { c = a + b; yield c })
    r = loop(a = s) for i < n { b = if p { yield a } else { yield i } yield b }
    ys = accumulate(xs[n], \(t, bins) { more = update(bins, 0, r); yield more })
    yield ys
  })");
  const Name last = named(program, "ys");
  const Name condition = named(program, "p");
  check_survives(program, [&](const Block& function, const throwing_traits& traits) {
    block::dependencies<throwing_traits> deps(traits);
    deps.add_block(function);
    const bool needed = deps.needs(last).contains(condition);
    CHECK(needed);
  });
}

}  // namespace block_tests::exception_tests
