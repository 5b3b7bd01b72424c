// Lists the operators that a set of tiles may leave uncovered.
//
//   static_assert(graft::coverage_gaps<tiles, Traits>(reg).empty());
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <graft/search/detail/tile_plans.hpp>

namespace graft {
namespace detail {

// Whether general chain tiles lead from one class to another, for any node.
template <std::size_t Classes>
struct class_paths {
  constexpr explicit class_paths(std::span<const tile_plan> plans) {
    for (std::size_t i = 0; i < Classes; ++i) leads[i][i] = true;
    for (const tile_plan& plan : plans) {
      if (plan.is_chain() && plan.is_general && plan.root == any_root)
        leads[plan.chain_from][plan.given] = true;
    }
    for (std::size_t via = 0; via < Classes; ++via) {
      for (auto& from : leads) {
        for (std::size_t to = 0; from[via] && to < Classes; ++to) from[to] |= leads[via][to];
      }
    }
  }

  // Whether the tile gives a goal for every node of its operator whose operands have one.
  constexpr bool serves(const tile_plan& plan, std::span<const int> goals) const {
    bool gives = false;
    for (const int goal : goals) gives = gives || leads[plan.given][goal];
    for (const tile_step& step : plan.steps) {
      bool is_met = step.asked == resolved::none;
      for (const int goal : goals) is_met = is_met || leads[goal][step.asked];
      if (!is_met) return false;
    }
    return gives && plan.is_general && !plan.is_chain();
  }

  bool leads[Classes][Classes]{};
};

}  // namespace detail

/// The names of the IR's operators that have no *general* tile, in the order of its `kinds`. Such a
/// tile has no guard, and only distinct wildcards as operands. Its class must lead to a goal, and a
/// goal to each class that it asks for, directly or through general chain tiles.
template <const auto& Tiles, class Traits, detail::any_result_class... Goals>
  requires any_rule_set<decltype(Tiles)> && (sizeof...(Goals) > 0)
constexpr std::vector<std::string_view> coverage_gaps(Goals... /*goals*/) {
  std::vector<std::string_view> names;
  if constexpr (detail::validated_tiles<Tiles, Traits, Goals...>()) {
    using classes = detail::classes_of<Tiles>;
    using kinds = detail::table_of<Traits>;
    const std::span<const detail::tile_plan> plans = detail::tile_plans<Tiles>::all;
    const detail::class_paths<classes::count> paths(plans);
    const int goals[] = {detail::class_number(classes::all, Goals::name)...};
    for (std::size_t kind = 0; kind < kinds::size; ++kind) {
      const std::uint64_t op = kinds::ids[kind];
      bool is_served = kinds::find(op) != kind;  // a later member of a family
      for (const detail::tile_plan& plan : plans) {
        if (plan.root == op || plan.root == detail::any_root)
          is_served = is_served || paths.serves(plan, goals);
      }
      if (!is_served) names.push_back(kinds::symbols[kind]->name);
    }
  }
  return names;
}

}  // namespace graft
