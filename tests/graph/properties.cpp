#include <algorithm>
#include <string>
#include <vector>

#include "graph/generator.hpp"
#include "graph/interpreter.hpp"
#include "graph/programs.hpp"

namespace property_tests {

using cps::node;
using programs::shape;

bool has_placeholder(const cps::world& program) {
  return std::ranges::any_of(cps::reachable(program), [](node any) {
    return any->kind == cps::kind::bottom || any->kind == cps::kind::top;
  });
}

// A program that spins is stopped here. Threading adds steps, so a threaded one gets more.
constexpr std::size_t step_limit = 1'500;
constexpr std::size_t threaded_step_limit = 2 * step_limit;

// Each setting of the booleans takes one path, and all paths are taken, with no trips and with
// some.
std::vector<std::vector<std::int32_t>> inputs_for(int branches) {
  std::vector<std::vector<std::int32_t>> all;
  for (int path = 0; path < 2 << branches; ++path) {
    std::vector<std::int32_t>& inputs = all.emplace_back();
    for (int i = 0; i < branches; ++i) inputs.push_back(path >> i & 1);
    inputs.insert(inputs.end(), {3 * (path >> branches), 7});
  }
  return all;
}

void require_alike(const cps::outcome& expected, const cps::outcome& found) {
  if (found.output != expected.output) FAIL(expected.output << "became\n" << found.output);
  if (found.error.has_value() != expected.error.has_value()) FAIL("only one of them fails");
  if (found.effects != expected.effects) FAIL("the effects differ");
}

TEST_CASE("threading and simplifying keep the behaviour of random programs", "[graph][random]") {
  const std::uint64_t seeds = programs::sanitized ? 40 : 250;
  std::uint64_t refused = 0;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const bool ordered = seed % 5 == 0;
    const programs::generator source(seed, ordered);
    INFO("seed " << seed << ":\n" << source.text());
    const cps::world before = programs::parsed(source.text());
    cps::world after = programs::parsed(source.text());
    if (const auto error = cps::add_memory(after).error) {
      INFO(error->message);
      REQUIRE(!ordered);
      REQUIRE(
          (error->message.find("too many copies") != std::string::npos ||
           (source.routine_captures() && error->message.find("captures") != std::string::npos)));
      ++refused;
      continue;
    }
    REQUIRE(!cps::world_problem(after));
    const std::string threaded = cps::print(after.roots);
    INFO(threaded);
    cps::world simplified = programs::parsed(threaded);
    cps::simplify(simplified);

    for (std::size_t i = 0; i < after.roots.size(); ++i) {
      for (const std::vector<std::int32_t>& inputs : inputs_for(source.branch_counts()[i])) {
        CAPTURE(i, inputs);
        const cps::outcome first = cps::run(before.roots[i], inputs, step_limit);
        const cps::outcome second = cps::run(after.roots[i], inputs, threaded_step_limit);
        const cps::outcome third = cps::run(simplified.roots[i], inputs, threaded_step_limit);
        if (first.steps > step_limit) {
          if (!second.output.starts_with(first.output)) FAIL("a long run begins otherwise");
          continue;
        }
        require_alike(first, second);
        require_alike(first, third);
        if (ordered && !first.chained) FAIL("the generator broke the chain");
        if (!second.chained && !source.pins_effect()) FAIL("the effects form no chain");
        // A jump gains a tuple, and a projection for the token in it and for each parameter.
        if (2 * second.steps > 3 * first.steps + 10) FAIL(first.steps << " to " << second.steps);
        if (third.steps > second.steps) FAIL(second.steps << " to " << third.steps);
      }
    }
  }
  CHECK(refused <= seeds / 20);
}

TEST_CASE("threading depends on no IR, no order of roots and no earlier threading",
          "[graph][random]") {
  for (std::uint64_t seed = 1'000; seed < (programs::sanitized ? 1'030 : 1'200); ++seed) {
    const programs::generator source(seed, seed % 5 == 0);
    INFO("seed " << seed << ":\n" << source.text());
    const cps::world before = programs::parsed(source.text());
    cps::world after = programs::parsed(source.text());
    if (cps::add_memory(after).error) continue;
    const std::string expected = shape(after);
    cps::world other = programs::threaded_as_table(before);
    REQUIRE(shape(other) == expected);

    if (before.roots.size() > 1) {
      cps::world reversed = programs::parsed(source.text());
      std::ranges::reverse(reversed.roots);
      programs::add_memory(reversed);
      std::ranges::reverse(reversed.roots);
      REQUIRE(cps::print(reversed.roots, cps::naming::numbered) == expected);
    }
    if (source.pins_effect()) continue;
    REQUIRE(!has_placeholder(after));
    programs::add_memory(after);
    REQUIRE(cps::print(after.roots, cps::naming::numbered) == expected);
  }
}

}  // namespace property_tests
