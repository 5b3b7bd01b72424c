// Holds a rule's effect plan against the captures of one match.
#pragma once

#include <cstddef>
#include <utility>

#include <graft/ir/detail/read.hpp>
#include <graft/match/attempt.hpp>

namespace graft::detail {

template <class Ir>
concept sequences_effects = requires(const Ir& ir, node_t<Ir> node, const site_t<Ir>& where) {
  ir.sequence(std::move(node), std::move(node), where);
};

template <class Ir>
concept evaluates_once = requires(const Ir& ir, node_t<Ir> node, const site_t<Ir>& where) {
  ir.evaluate_once(std::move(node), where);
};

template <class Ir>
concept forbids_sharing = requires(const Ir& ir, view_t<Ir> view) { ir.unshare(view); };

// The captures whose effects need help from the IR's hooks.
struct effect_repairs {
  slot_mask dropped;
  slot_mask repeated;
};

template <class Ir, class Context>
constexpr bool unit_has_effects(const attempt_state<Ir, Context>& at, const effect_unit& unit) {
  const view_t<Ir> node = at.captures[unit.slot];
  if (!unit.is_rest) return has_effects(at.ir, node);
  for (std::size_t i = at.rest_from[unit.slot]; i < arity(at.ir, node); ++i) {
    if (has_effects(at.ir, operand(at.ir, node, i))) return true;
  }
  return false;
}

// False if the rule must decline.
template <class Ir, class Context>
GRAFT_INLINE constexpr bool admit([[maybe_unused]] const attempt_state<Ir, Context>& at,
                                  effect_repairs& repairs) {
  repairs = {};
  if constexpr (effectful_ir<Ir>) {
    int rank = 0;
    for (int i = 0; i < at.plan->count; ++i) {
      const effect_unit& unit = at.plan->units[i];
      if (!unit_has_effects(at, unit)) continue;
      if (unit.effects == treatment::forbidden || unit.rank < rank) return false;
      rank = unit.rank;
      if (unit.effects == treatment::dropped) repairs.dropped |= bit(unit.slot);
      if (unit.effects == treatment::repeated) repairs.repeated |= bit(unit.slot);
    }
    if (repairs.dropped != 0 && !sequences_effects<Ir>) return false;
    if (repairs.repeated != 0 && !evaluates_once<Ir>) return false;
  }
  return true;
}

}  // namespace graft::detail
