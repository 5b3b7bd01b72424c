#include <cstdint>

#include "block/flat_programs.hpp"
#include "block/generator.hpp"
#include "block/programs.hpp"
#include "support/small_stack.hpp"

namespace block_tests::property_tests {

using Arguments = std::vector<std::string>;

inline Outcome run_with(const Program& program, const Arguments& written) {
  std::vector<Value> arguments;
  for (const Binding& parameter : program.functions[0]->parameters) {
    arguments.push_back(read_value(written[arguments.size()], parameter.type).value());
  }
  return run(program, 0, arguments);
}

// Counts the runs in which the input succeeded.
inline void check_refines(const Program& before, const Program& after, Generator& generator,
                          std::size_t& successes) {
  if (const auto problem = check(after)) FAIL(text_of(problem) << " in\n" << print(after));
  for (const int length : {0, 2, 3}) {
    const Arguments arguments = generator.arguments(length);
    const std::string expected = outcome(before, arguments);
    if (expected.starts_with("failed")) continue;
    ++successes;
    const std::string found = outcome(after, arguments);
    if (found == expected) continue;
    FAIL(found << " for " << expected << " on " << Catch::Detail::stringify(arguments) << " in\n"
               << print(after));
  }
}

// Changes all inputs that a result does not depend on at once. The length stays: arrays have it.
inline void check_independence(const Program& program,
                               const std::vector<block::name_set<Name>>& needs,
                               Generator& generator, std::size_t& comparisons) {
  const Arguments first = generator.arguments(2);
  const Outcome expected = run_with(program, first);
  for (std::size_t result = 0; !expected.failure && result < needs.size(); ++result) {
    Arguments second = generator.arguments(2);
    const std::vector<Binding>& parameters = program.functions[0]->parameters;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (needs[result].contains(parameters[i].name)) second[i] = first[i];
    }
    const Outcome found = run_with(program, second);
    if (found.failure || second == first) continue;
    ++comparisons;
    if (show(found.values[result]) != show(expected.values[result])) FAIL("result " << result);
  }
}

inline std::vector<block::name_set<Name>> result_needs(Program& program) {
  block::dependencies<Traits> deps(Traits{&program.names});
  if (const auto failure = deps.add_block(program.functions[0])) FAIL(failure->message);
  std::vector<block::name_set<Name>> needs;
  for (const Atom& result : program.functions[0]->results) needs.push_back(deps.of_atom(result));
  return needs;
}

// Also counts each form of guard, as a rule of its own.
struct Census {
  graft::rule_counts counts;

  void on_rewrite(const graft::rule_info& rule, const auto& before, const auto& after) {
    counts.on_rewrite(rule);
    const Statement& moved = before.statements[0];
    if (!rule.name.starts_with("hoist") || after.statements.back() == moved) return;
    const Kind kind = after.statements.back()->kind;
    counts.on_rewrite({kind == Kind::assertion ? "guard-assertion"
                       : kind == Kind::alloc   ? "guard-allocation"
                       : kind == Kind::match   ? "guard-other"
                                               : "guard-division",
                       "", 0});
  }
};

TEST_CASE("random programs keep their meaning, and every rule and hoist fires") {
  constexpr std::uint64_t programs = 2000;
  Census census;
  std::size_t successes = 0;
  std::size_t comparisons = 0;
  for (std::uint64_t seed = 0; seed < programs; ++seed) {
    Generator generator(seed, seed % 3 == 0 ? Generator::memory : Generator::arrays);
    const std::string text = generator.program();
    INFO("seed " << seed << '\n' << text);
    Program before = read(text);
    Program after = before;
    // Any prefix of the steps must be right too.
    const graft::budget limits = seed % 7 == 0 ? graft::max_steps(seed % 11) : graft::budget{};
    const Traits traits{&after.names};
    const auto watched = graft::observed_by(census);
    const auto result =
        seed % 6 < 4 ? block::simplify<memory_book>(before.functions[0], traits, watched, limits)
                     : block::simplify<plain_book>(before.functions[0], traits, watched, limits);
    if (seed % 7 != 0 && result.reason != graft::stop_reason::done) FAIL("the budget ran out");
    after.functions[0] = result.node;
    check_refines(before, seed % 8 == 0 ? read(print(after)) : after, generator, successes);
    check_independence(before, result_needs(before), generator, comparisons);
  }
  INFO(census.counts.text());
  CHECK(successes > programs);
  CHECK(comparisons > programs / 2);
  const auto rules = block::standard_rules + block::memory_rules;
  for (std::size_t i = 0; i < rules.size(); ++i) CHECK(census.counts.count(rules[i].name) >= 10);
  for (const graft::rule_info& hoist : block::hoist_rules)
    CHECK(census.counts.count(hoist.name) >= 5);
  for (const char* guard :
       {"guard-assertion", "guard-allocation", "guard-division", "guard-other"}) {
    CHECK(census.counts.count(guard) >= 5);
  }
}

// Copies a block from one IR to another. Names keep their numbers.
template <class From, class To>
block::block_t<To> translate(const block::block_t<From>& source, const From& from, const To& to) {
  const auto bindings = [&](const auto& list) {
    std::vector<block::binding_t<To>> made;
    for (const auto& bound : list) {
      made.push_back(to.make_binding(static_cast<block::name_t<To>>(from.bound_name(bound)),
                                     *from.type_of(bound)));
    }
    return made;
  };
  const auto atom = [&](const block::atom_t<From>& value) {
    const auto name = from.name_of(value);
    return name ? to.make_atom(static_cast<block::name_t<To>>(*name))
                : to.make_constant(from.value_of(value));
  };
  block::block_parts<To> made{bindings(from.parameters(source))};
  for (const auto& statement : from.statements(source)) {
    const auto old = block::parts_of(statement, from);
    block::statement_parts<To> parts{bindings(old.pattern), {}, {}, {}, old.cases, old.sort,
                                     old.condition};
    for (const auto& operand : old.operands) parts.operands.push_back(atom(operand));
    for (const auto& inner : old.blocks) parts.blocks.push_back(translate(inner, from, to));
    made.statements.push_back(to.build(from.kind(statement), parts));
  }
  for (const auto& result : from.results(source)) made.results.push_back({atom(result)});
  return to.make_block(made);
}

inline Program from_flat(int function, const flat::Traits& traits) {
  Program program{{std::vector<std::string>(traits.checkpoint(), "v")}, {}, {}, {"main"}};
  program.functions = {translate(function, traits, Traits{&program.names})};
  return program;
}

TEST_CASE("the flat IR gets the same dependencies, and keeps its meaning") {
  graft::rule_counts counts;
  std::size_t successes = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Generator generator(seed, Generator::scalars);
    const std::string text = generator.program();
    INFO(text);
    Program before = read(text);
    flat::Code code;
    code.is_boolean.resize(before.names.texts.size());
    const flat::Traits traits{&code};
    const int function = translate(before.functions[0], Traits{&before.names}, traits);

    block::dependencies<flat::Traits> deps(traits);
    REQUIRE_FALSE(deps.add_block(function));
    std::vector<Name> needed;
    for (const int name : deps.of_atom(traits.results(function)[1]))
      needed.push_back(static_cast<Name>(name));
    CHECK(block::name_set<Name>(needed) == result_needs(before)[1]);

    const auto result = block::simplify<flat::book>(function, traits, graft::observed_by(counts));
    check_refines(before, from_flat(result.node, traits), generator, successes);
  }
  INFO(counts.text());
  CHECK(successes > 200);
  for (std::size_t i = 0; i < block::standard_rules.size(); ++i) {
    CHECK(counts.count(block::standard_rules[i].name) > 0);
  }
  CHECK(counts.count("hoist-from-loop") > 0);
}

TEST_CASE("a pattern's result may have several nodes") {
  flat::Code code;
  const flat::Traits traits{&code};
  const int function =
      flat::function(traits, [](flat::Builder& out, flat::Operand x, flat::Operand y) {
        const flat::Operand first = flat::emit(out, ops::mul, x, y);
        return flat::emit(out, ops::add, first, flat::emit(out, ops::mul, x, out.constant(2)));
      });
  graft::rule_counts counts;
  const auto result = block::simplify<flat::book>(function, traits, graft::observed_by(counts));
  const auto statements = block::parts_of_block(result.node, traits).statements;
  CHECK(block::shown_statements<flat::Traits>{traits, statements}.text() ==
        "v5 = (+ v1 2); v4 = (* v0 v5)");
}

TEST_CASE("a long list needs no stack") {
  support::on_small_stack([] {
    flat::Code code;
    const flat::Traits traits{&code};
    graft::rule_counts counts;
    const auto result =
        block::simplify<flat::book>(flat::mixed(traits, 5'000), traits, graft::observed_by(counts));
    CHECK(result.reason == graft::stop_reason::done);
    for (const char* rule : {"dead-parameter", "hoist-from-loop", "gather", "add-zero"}) {
      CHECK(counts.count(rule) == 500);
    }

    const int chain = flat::chain(traits, 20'000);
    CHECK(block::simplify<flat::book>(chain, traits, graft::observed_by(counts)).node == chain);
    block::dependencies<flat::Traits> deps(traits);
    REQUIRE_FALSE(deps.add_block(chain));
    const int start = traits.parameters(chain)[0];
    CHECK(deps.necessary({start}, {{start, traits.results(chain)[0]}}).size() == 20'001);
  });
}

TEST_CASE("blocks nest to the limit on a small stack, and deeper ones are refused") {
  support::on_small_stack([] {
    flat::Code code;
    const flat::Traits traits{&code};
    graft::rule_counts counts;
    const auto deepest =
        block::simplify<flat::book>(flat::nested(traits, block::max_nesting), traits,
                                    graft::observed_by(counts), graft::max_steps(1));
    CHECK_FALSE(deepest.failure);
    CHECK(counts.count("hoist-from-loop") == 1);

    for (const std::size_t depth : {block::max_nesting + 1, std::size_t{10'000}}) {
      const int function = flat::nested(traits, depth);
      const auto refused =
          block::simplify<flat::book>(function, traits, graft::observed_by(counts));
      REQUIRE(refused.failure);
      CHECK(refused.failure->message == "blocks are nested more than 256 deep");
      CHECK(refused.node == function);
    }

    int branch = traits.make_block({});
    for (std::size_t depth = 1; depth <= block::max_nesting + 1; ++depth) {
      if (depth >= block::max_nesting) {
        CHECK(block::dependencies<flat::Traits>(traits).add_block(branch).has_value() ==
              (depth > block::max_nesting));
      }
      branch = traits.make_block({.statements = {traits.build(Kind::match, {.blocks = {branch}})}});
    }
  });
}

}  // namespace block_tests::property_tests
