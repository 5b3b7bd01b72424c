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

// Each setting of the booleans takes one path, and all paths are taken.
void compare_paths(node before, node after, int branches, bool ordered) {
  for (int path = 0; path < 1 << branches; ++path) {
    std::vector<std::int32_t> inputs(std::size_t(branches) + 1, 7);
    for (int i = 0; i < branches; ++i) inputs[std::size_t(i)] = path >> i & 1;
    cps::outcome expected = cps::run(before, inputs);
    cps::outcome found = cps::run(after, inputs);
    if (expected.error || found.error) FAIL("path " << path << " does not run");
    if (!found.chained) FAIL("the effects of path " << path << " form no chain");
    if (ordered) {
      if (!expected.chained || found.output != expected.output) FAIL("path " << path << " differs");
    } else {
      std::ranges::sort(expected.effects);
      std::ranges::sort(found.effects);
    }
    if (found.effects != expected.effects) FAIL("path " << path << " has other effects");
  }
}

TEST_CASE("threading keeps the meaning of random programs", "[graph]") {
  for (std::uint64_t seed = 0; seed < (programs::sanitized ? 100 : 2'000); ++seed) {
    const bool ordered = seed % 3 == 0;
    const programs::generator source(seed, ordered);
    INFO("seed " << seed << ":\n" << source.text());
    const cps::world before = programs::parsed(source.text());
    cps::world after = programs::parsed(source.text());
    programs::add_memory(after);
    const std::string expected = shape(after);
    INFO(expected);
    REQUIRE(!has_placeholder(after));
    for (std::size_t i = 0; i < after.roots.size(); ++i) {
      compare_paths(before.roots[i], after.roots[i], source.branch_counts()[i], ordered);
    }

    programs::add_memory(after);
    REQUIRE(cps::print(after.roots, cps::naming::numbered) == expected);

    if (before.roots.size() > 1) {
      cps::world reversed = programs::parsed(source.text());
      std::ranges::reverse(reversed.roots);
      programs::add_memory(reversed);
      std::ranges::reverse(reversed.roots);
      REQUIRE(cps::print(reversed.roots, cps::naming::numbered) == expected);
    }
    if (seed % 10 == 0) {
      cps::world other = programs::threaded_as_table(before);
      REQUIRE(shape(other) == expected);
      REQUIRE(shape(cps::print(after.roots)) == expected);
    }
  }
}

}  // namespace property_tests
