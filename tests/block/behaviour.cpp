#include <cstdint>

#include "block/flat_programs.hpp"
#include "block/live_generator.hpp"
#include "block/programs.hpp"
#include "block/translate.hpp"

namespace block_tests::behaviour_tests {

// How the runs of the unsimplified programs ended.
struct Tally {
  std::size_t succeeded = 0;
  std::size_t failed = 0;
  std::size_t printed = 0;
};

inline void check_same_run(const Program& before, const Program& after,
                           const std::vector<std::string>& arguments, Tally& tally) {
  const Outcome expected = run_on(before, arguments, 1'000);
  if (expected.out_of_steps) return;
  // Guards, bounds checks and cheap statements that are hoisted each add a few steps.
  const Outcome found = run_on(after, arguments, 3 * expected.steps + 100);
  if (found.out_of_steps || found.printed != expected.printed ||
      found.failure.has_value() != expected.failure.has_value() ||
      shown(found.values) != shown(expected.values)) {
    CAPTURE(arguments);
    FAIL(found.printed << text_of(found.failure) << shown(found.values) << "\nin place of\n"
                       << expected.printed << text_of(expected.failure) << shown(expected.values)
                       << "\nfrom\n"
                       << print(after));
  }
  ++(expected.failure ? tally.failed : tally.succeeded);
  if (!expected.printed.empty()) ++tally.printed;
}

// `transform(program, budget)` gives the simplified program.
void check_same_behaviour(LiveGenerator::Dialect dialect, std::uint64_t programs,
                          const auto& transform) {
  Tally tally;
  for (std::uint64_t seed = 0; seed < programs; ++seed) {
    LiveGenerator generator(seed, dialect);
    const std::string text = generator.program();
    INFO("seed " << seed << '\n' << text);
    const Program before = read(text);
    // Any prefix of the steps must be right too.
    const Program after =
        transform(before, seed % 5 == 0 ? graft::max_steps(seed % 13) : graft::budget{});
    if (const auto problem = check(after)) FAIL(text_of(problem) << " in\n" << print(after));
    for (const int length : {0, 2, 3, 3}) {
      check_same_run(before, after, generator.arguments(length, length == 2), tally);
    }
  }
  CHECK(tally.succeeded > programs);
  CHECK(tally.failed > programs / 2);
  CHECK(tally.printed > programs / 4);
}

TEST_CASE("simplifying keeps output, results, failure and cost, and every array rule fires") {
  graft::rule_counts counts;
  check_same_behaviour(LiveGenerator::full, 250, [&](Program program, graft::budget limits) {
    const auto result = simplify<full_book>(program, counts, limits);
    if (limits.steps_per_node != 0 && result.reason != graft::stop_reason::done) FAIL("no end");
    return program;
  });
  INFO(counts.text());
  for (std::size_t i = 0; i < array_rules.size(); ++i)
    CHECK(counts.count(array_rules[i].name) >= 3);
}

inline constexpr auto flat_book = flat::book + array_rules;

TEST_CASE("the flat IR keeps its behaviour too, and is handed no match without a case") {
  graft::rule_counts counts;
  check_same_behaviour(LiveGenerator::flat, 150, [&](Program program, graft::budget limits) {
    flat::Code code;
    const flat::Traits traits{&code};
    const int function = to_flat(program, traits);
    const auto result =
        block::simplify<flat_book>(function, traits, graft::observed_by(counts), limits);
    if (code.caseless_matches != 0) FAIL("a match has no case");
    return from_flat(result.node, traits);
  });
  INFO(counts.text());
  for (std::size_t i = 0; i < array_rules.size(); ++i) {
    // These two need hooks that the flat IR lacks.
    const bool idle =
        array_rules[i].name == "index-operation" || array_rules[i].name == "operation-block";
    CHECK((counts.count(array_rules[i].name) == 0) == idle);
  }
  CHECK(counts.count("caseless-match") > 0);
}

TEST_CASE("what a run prints and gives depends only on the inputs that the analysis names") {
  std::size_t comparisons = 0;
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    LiveGenerator generator(seed, LiveGenerator::full);
    const std::string text = generator.program();
    INFO(text);
    Program program = read(text);
    const Block& main = program.functions.back();
    block::dependencies<Traits> deps(Traits{&program.names});
    REQUIRE_FALSE(deps.add_block(main));
    const std::vector<std::string> first = generator.arguments(3, true);
    const Outcome expected = run_on(program, first);
    const auto varied = [&](const block::name_set<Name>& needs) {
      std::vector<std::string> second = generator.arguments(3, true);
      for (std::size_t i = 0; i < second.size(); ++i) {
        if (needs.contains(main->parameters[i].name)) second[i] = first[i];
      }
      return run_on(program, second);
    };
    const Outcome printing = varied(deps.needed_by_writes());
    const Outcome giving = varied(deps.of_atom(main->results[0]));
    if (expected.failure || printing.failure || giving.failure) continue;
    ++comparisons;
    REQUIRE(printing.printed == expected.printed);
    REQUIRE(shown(giving.values) == shown(expected.values));
  }
  CHECK(comparisons > 30);
}

}  // namespace block_tests::behaviour_tests
