// Holds the effect plan of an action against the captures of one match.
#pragma once

#include <cstddef>
#include <span>

#include <graft/detail/build/match_state.hpp>

namespace graft::detail {

template <class Ir, class Context>
constexpr bool unit_has_effects(const match_state<Ir, Context>& match,
                                const resolved::effect_unit& unit) {
  if (!unit.is_rest) return has_effects(match.ir(), match.nodes[unit.slot]);
  for (const view_t<Ir> element : match.lists->rests[unit.slot]) {
    if (has_effects(match.ir(), element)) return true;
  }
  return false;
}

// Whether the result keeps a rest in its place among all else that may have effects. A long one
// then need not be looked through.
template <class Ir, class Context>
constexpr bool stays_in_place(const match_state<Ir, Context>& match,
                              std::span<const resolved::effect_unit> units, std::size_t rest) {
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (i != rest && (i < rest) != (units[i].rank < units[rest].rank) &&
        (units[i].is_rest || unit_has_effects(match, units[i])))
      return false;
  }
  return units[rest].effects == resolved::treatment::kept;
}

// The unit of the action's plan whose effects make it decline, or `none`. `Repairs` is false
// for a result in another IR, which this one's hooks cannot help.
template <class Ir, class Context, bool Repairs = true>
constexpr int disturbed_effect(const action<Ir, Context>& result,
                               const match_state<Ir, Context>& match) {
  using resolved::treatment;
  int rank = 0;
  const std::span units(result.tables->effects + result.shape.first_effect,
                        result.shape.effect_count);
  for (std::size_t i = 0; i < units.size(); ++i) {
    const resolved::effect_unit& unit = units[i];
    if ((unit.is_rest && stays_in_place(match, units, i)) || !unit_has_effects(match, unit))
      continue;
    if (unit.effects == treatment::forbidden || unit.rank < rank ||
        (unit.effects == treatment::dropped && !(Repairs && sequences_effects<Ir>)) ||
        (unit.effects == treatment::repeated && !(Repairs && evaluates_once<Ir>))) {
      return static_cast<int>(i);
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
