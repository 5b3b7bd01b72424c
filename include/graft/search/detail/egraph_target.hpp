// Has the builder put a result straight into the e-graph.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <graft/detail/build/run_steps.hpp>
#include <graft/search/detail/member_index.hpp>

namespace graft::detail::eqsat {

// A cell's `leader` is any node.
template <class Ir>
struct egraph_target : plain_target<index_traits<Ir>, false, false> {
  using made = outcome<index_traits<Ir>>;

  GRAFT_INLINE static constexpr made give(id node) {
    return {{node, no_id}, node != no_id ? status::built : status::declined};
  }
  GRAFT_INLINE constexpr made translate(std::size_t slot, std::size_t /*index*/) const {
    return {{matched[slot_positions[slot]].node.leader, no_id}, status::reused};
  }
  constexpr made constant(const value_t<Ir>& value, const site_t<Ir>& where) const {
    outcome<Ir> built = newly_built<Ir>(graph->ir().make_constant(value, where));
    return give(built.has_node() ? graph->add_result(built.take(), {}, how) : no_id);
  }
  template <class Operator>
  GRAFT_INLINE constexpr made operation(Operator op, const site_t<Ir>& where, root_state /*state*/,
                                        cell<index_traits<Ir>>* cells, bool /*rewrites*/) const {
    if (op.count == 2) [[likely]] {
      id pair[] = {cells[0].view.leader, cells[1].view.leader};
      return give(graph->add_operation(op.kind, where.type, pair, origin, how));
    }
    return give(with_other_operands<id>(
        op.count, [cells](std::size_t index) { return cells[index].view.leader; },
        [self = *this, op, type = where.type](std::span<id> operands) {
          return self.graph->add_operation(op.kind, type, operands, self.origin, self.how);
        }));
  }

  term_egraph<Ir>* graph;
  const match_register<index_traits<Ir>>* matched;
  const std::uint8_t* slot_positions;
  id origin;
  spelling how;
};

}  // namespace graft::detail::eqsat
