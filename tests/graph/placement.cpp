#include <cstdint>
#include <vector>

#include <graft/graph/placement.hpp>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace placement_tests {

using graft::graph::control_flow;
using graft::graph::effect_placement;
using numbers = std::vector<std::uint32_t>;

// Function 0 is the top level, and each jumps to what it mentions.
std::vector<control_flow> flow_of(const std::vector<numbers>& targets) {
  std::vector<control_flow> flow;
  flow.reserve(targets.size());
  for (const numbers& own : targets) flow.push_back({flow.empty(), own, own});
  return flow;
}

TEST_CASE("an effect rises only as far as every path performs it", "[graph]") {
  effect_placement places(flow_of({{1, 2}, {3, 4}, {5, 6}, {}, {}, {}, {}}));
  CHECK(places.place(numbers{3}).performers == numbers{3});
  CHECK(places.place(numbers{3, 4}).performers == numbers{1});
  CHECK(places.place(numbers{3, 5}).performers == numbers{3, 5});
  CHECK(places.place(numbers{3, 4, 5}).performers == numbers{1, 5});
  CHECK(places.place(numbers{3, 4, 2}).performers == numbers{0});
}

TEST_CASE("an effect crosses neither an unknown call nor a loop that may not end", "[graph]") {
  std::vector<control_flow> flow = flow_of({{1, 2}, {}, {}});
  flow[0].jumps.clear();
  CHECK(effect_placement(flow).place(numbers{1, 2}).performers == numbers{1, 2});
  CHECK(effect_placement(flow_of({{1, 2}, {}, {2, 3}, {}})).place(numbers{1, 3}).performers ==
        numbers{1, 3});
}

TEST_CASE("a join that only some paths reach with the effect is reported", "[graph]") {
  const auto sites = effect_placement(flow_of({{1, 2}, {3}, {3, 4}, {}, {}})).place(numbers{1, 3});
  CHECK(sites.performers == numbers{1, 3});
  CHECK(sites.joins == numbers{3});
}

void mark_reachable(const std::vector<numbers>& targets, std::uint32_t from, std::uint32_t avoided,
                    std::vector<bool>& seen) {
  if (from == avoided || seen[from]) return;
  seen[from] = true;
  for (const std::uint32_t next : targets[from]) mark_reachable(targets, next, avoided, seen);
}

TEST_CASE("a function encloses what cannot be reached without it", "[graph]") {
  support::random random(8);
  for (int round = 0; round < 300; ++round) {
    std::vector<numbers> targets(2 + random.below(12));
    for (numbers& own : targets) {
      for (auto i = 1 + random.below(2); i-- > 0;) {
        own.push_back(std::uint32_t(random.below(targets.size())));
      }
    }
    const effect_placement places(flow_of(targets));
    for (const std::uint32_t outer : places.outside_in()) {
      std::vector<bool> seen(targets.size());
      mark_reachable(targets, 0, outer, seen);
      for (const std::uint32_t inner : places.outside_in()) {
        REQUIRE(places.encloses(outer, inner) == !seen[inner]);
      }
    }
  }
}

}  // namespace placement_tests
