// Holds the effect plan of an action against the captures of one match.
#pragma once

#include <cstddef>
#include <cstdint>

#include <graft/build/match_state.hpp>

namespace graft::detail {

template <class Ir, class Context>
constexpr bool unit_has_effects(const match_state<Ir, Context>& match,
                                const resolved::effect_unit& unit) {
  const view_t<Ir>& node = match.nodes[unit.slot];
  if (!unit.is_rest) return has_effects(match.ir(), node);
  for (std::size_t i = match.rest_from[unit.slot]; i < arity(match.ir(), node); ++i) {
    if (has_effects(match.ir(), operand(match.ir(), node, i))) return true;
  }
  return false;
}

// The unit of the action's plan whose effects make it decline, or `none`.
template <class Ir, class Context>
constexpr int disturbed_effect(const action<Ir, Context>& result,
                               const match_state<Ir, Context>& match) {
  using resolved::treatment;
  int rank = 0;
  for (int i = 0; i < result.shape.effect_count; ++i) {
    const resolved::effect_unit& unit =
        result.tables->effects[result.shape.first_effect + static_cast<std::uint32_t>(i)];
    if (!unit_has_effects(match, unit)) continue;
    if (unit.effects == treatment::forbidden || unit.rank < rank ||
        (unit.effects == treatment::dropped && !sequences_effects<Ir>) ||
        (unit.effects == treatment::repeated && !evaluates_once<Ir>)) {
      return i;
    }
    rank = unit.rank;
  }
  return resolved::none;
}

template <class Action, class Ir, class Context>
GRAFT_INLINE constexpr bool keeps_effects([[maybe_unused]] const Action& result,
                                          [[maybe_unused]] const match_state<Ir, Context>& match) {
  if constexpr (effectful_ir<Ir>)
    return disturbed_effect<Ir, Context>(result, match) == resolved::none;
  return true;
}

}  // namespace graft::detail
