// What a match has beyond its nodes, if its rule has list patterns or local nodes.
#pragma once

#include <cstddef>
#include <utility>

#include <graft/detail/build/operand_list.hpp>
#include <graft/detail/lower/limits.hpp>

namespace graft::detail {

// The linked operands of the root, where the engine lets a result edit them in place.
template <class Ir>
struct editable_list {
  operand_list<Ir> operands;
  std::size_t kind;  // the root's
  [[no_unique_address]] type_t<Ir> type;
  stack<list_place, 4> joins;  // each operand that has got another successor, in turn
};

template <class Ir>
struct list_state {
  constexpr explicit list_state(std::size_t local_count) : locals(local_count) {}

  // Notes that the match depends on more than the operands that its patterns have taken.
  constexpr const operand_range<Ir>& rest(std::size_t slot) {
    was_read = true;
    return rests[slot];
  }

  // Forgets what a result that declined has made.
  constexpr void drop_maps() {
    while (!mapped.empty()) take_top(mapped);
    map_starts.truncate(0);
    open_maps = 0;
  }

  // By slot. That of a map's element has the operands from that element on.
  operand_range<Ir> rests[max_slots];
  list_place places[max_positions];  // of each floating position, in its list
  cell_buffer<Ir> locals;            // own the local nodes that a query has made
  editable_list<Ir>* editable = nullptr;

  // What maps have made, until their operator takes it, and where each map's share starts.
  stack<decltype(outcome<Ir>::held), 4> mapped;
  stack<std::size_t, 4> map_starts;
  slot_mask open_maps = 0;  // by element

  bool was_read = false;
  bool known_normal = false;  // the engine has noted that the rests are
};

}  // namespace graft::detail
