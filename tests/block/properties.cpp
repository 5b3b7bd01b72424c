#include <cstdint>

#include "block/flat_programs.hpp"
#include "block/generator.hpp"
#include "block/programs.hpp"
#include "block/translate.hpp"
#include "support/small_stack.hpp"

namespace block_tests::property_tests {

using Arguments = std::vector<Value>;

// Arguments for the parameters that all random programs share, by the length of their arrays.
class Inputs {
 public:
  Inputs() {
    Generator generator(0, Generator::arrays);
    const Program sample = read(generator.program());
    for (std::size_t i = 0; i < 200; ++i) {
      const std::vector<std::string> written = generator.arguments(static_cast<int>(i % 4));
      Arguments& made = by_length_[i % 4].emplace_back();
      for (const Binding& parameter : sample.functions[0]->parameters) {
        made.push_back(read_value(written[made.size()], parameter.type).value());
      }
    }
  }

  Arguments draw(const Program& program, std::size_t length) {
    Arguments drawn = random_.pick(by_length_[length]);
    drawn.resize(program.functions[0]->parameters.size());
    return drawn;
  }

 private:
  support::random random_{1};
  std::vector<Arguments> by_length_[4];
};

struct Run {
  Arguments arguments;
  Outcome outcome;
};

// Returns the runs in which the input succeeded.
inline std::vector<Run> check_refines(const Program& before, const Program& after, Inputs& inputs) {
  if (const auto problem = check(after)) FAIL(text_of(problem) << " in\n" << print(after));
  std::vector<Run> successes;
  for (const std::size_t length : {0U, 2U, 3U}) {
    Arguments arguments = inputs.draw(before, length);
    Outcome expected = run(before, 0, arguments);
    if (expected.failure) continue;
    const Outcome found = run(after, 0, arguments);
    if (found.failure || shown(found.values) != shown(expected.values)) {
      FAIL(text_of(found.failure) << shown(found.values) << "for " << shown(expected.values)
                                  << "on " << shown(arguments) << "in\n"
                                  << print(after));
    }
    successes.push_back({std::move(arguments), std::move(expected)});
  }
  return successes;
}

// Changes all inputs that the result does not depend on at once, but for the arrays' length.
// False if that left nothing to compare.
inline bool check_independence(const Program& program, const Run& first, std::size_t result,
                               const block::name_set<Name>& needs, Inputs& inputs) {
  Arguments second =
      inputs.draw(program, static_cast<std::size_t>(first.arguments.back().shape[0]));
  const std::vector<Binding>& parameters = program.functions[0]->parameters;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (needs.contains(parameters[i].name)) second[i] = first.arguments[i];
  }
  const Outcome found = run(program, 0, second);
  if (found.failure || shown(second) == shown(first.arguments)) return false;
  if (show(found.values[result]) != show(first.outcome.values[result])) FAIL("result " << result);
  return true;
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
                                               : "guard-other",
                       "", 0});
  }
};

TEST_CASE("random programs keep their meaning, and every rule and hoist fires") {
  constexpr std::uint64_t programs = 800;
  Census census;
  Inputs inputs;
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
        seed % 6 < 4
            ? block::simplify<full_memory_book>(before.functions[0], traits, watched, limits)
            : block::simplify<full_book>(before.functions[0], traits, watched, limits);
    if (seed % 7 != 0 && result.reason != graft::stop_reason::done) FAIL("the budget ran out");
    after.functions[0] = result.node;
    if (seed % 11 == 0) after = read(print(after));
    const std::vector<Run> runs = check_refines(before, after, inputs);
    successes += runs.size();
    if (runs.empty()) continue;
    const std::size_t chosen = seed / 3 % 3;
    comparisons +=
        check_independence(before, runs.back(), chosen, result_needs(before)[chosen], inputs) ? 1
                                                                                              : 0;
  }
  INFO(census.counts.text() << successes << " runs, " << comparisons << " comparisons");
  CHECK(successes > programs);
  CHECK(comparisons > programs / 2);
  const auto rules = block::standard_rules + block::memory_rules;
  for (std::size_t i = 0; i < rules.size(); ++i) CHECK(census.counts.count(rules[i].name) >= 10);
  for (const graft::rule_info& hoist : block::hoist_rules)
    CHECK(census.counts.count(hoist.name) >= 5);
  for (const char* guard : {"guard-assertion", "guard-allocation", "guard-other"}) {
    CHECK(census.counts.count(guard) >= 5);
  }
}

TEST_CASE("the flat IR gets the same dependencies, and keeps its meaning") {
  graft::rule_counts counts;
  Inputs inputs;
  std::size_t successes = 0;
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    Generator generator(seed, Generator::scalars);
    const std::string text = generator.program();
    INFO(text);
    Program before = read(text);
    flat::Code code;
    const flat::Traits traits{&code};
    const int function = to_flat(before, traits);

    block::dependencies<flat::Traits> deps(traits);
    REQUIRE_FALSE(deps.add_block(function));
    std::vector<Name> needed;
    for (const int name : deps.of_atom(traits.results(function)[1]))
      needed.push_back(static_cast<Name>(name));
    CHECK(block::name_set<Name>(needed) == result_needs(before)[1]);

    const auto result = block::simplify<flat::book>(function, traits, graft::observed_by(counts));
    successes += check_refines(before, from_flat(result.node, traits), inputs).size();
  }
  INFO(counts.text());
  CHECK(successes > 120);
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
        block::simplify<flat::book>(flat::mixed(traits, 1'000), traits, graft::observed_by(counts));
    CHECK(result.reason == graft::stop_reason::done);
    for (const char* rule : {"dead-parameter", "hoist-from-loop", "gather", "add-zero"}) {
      CHECK(counts.count(rule) == 100);
    }

    const int chain = flat::chain(traits, 10'000);
    CHECK(block::simplify<flat::book>(chain, traits, graft::observed_by(counts)).node == chain);
    block::dependencies<flat::Traits> deps(traits);
    REQUIRE_FALSE(deps.add_block(chain));
    const int start = traits.parameters(chain)[0];
    CHECK(deps.necessary({start}, {{start, traits.results(chain)[0]}}).size() == 10'001);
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
    CHECK_FALSE(deepest.error);
    CHECK(counts.count("hoist-from-loop") == 1);

    for (const std::size_t depth : {block::max_nesting + 1, std::size_t{4'000}}) {
      const int function = flat::nested(traits, depth);
      const auto refused =
          block::simplify<flat::book>(function, traits, graft::observed_by(counts));
      REQUIRE(refused.error);
      CHECK(refused.error->message == "blocks are nested more than 256 deep");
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
