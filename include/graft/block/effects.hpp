// What a statement, with all that is nested in it, does to the program's state.
//
// The hook `effect_of(statement)` speaks of one operation. Without it, no statement has an effect.
#pragma once

#include <graft/block/detail/walk.hpp>

namespace graft::block {

/// The strongest effect of the statement and of all within it.
template <readable_block_ir Ir>
effect effect_of(const statement_t<Ir>& statement, const Ir& ir) {
  effect strongest = effect::none;
  if constexpr (detail::has_effects<Ir>) {
    detail::holds_throughout(ir, statement, [&](const statement_t<Ir>& part) {
      const effect own = detail::own_effect(ir, part);
      if (own > strongest) strongest = own;
      return strongest != effect::writes;
    });
  }
  return strongest;
}

namespace detail {

template <class Ir>
bool writes(const Ir& ir, const statement_t<Ir>& statement) {
  return block::effect_of(statement, ir) == effect::writes;
}

}  // namespace detail
}  // namespace graft::block
