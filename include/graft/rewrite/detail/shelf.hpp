// Keeps matches, subjects and cells beyond the call that made them: for work that waits on the
// heap, and for rewrites that an observer has yet to hear of. It owns every node that it is given.
//
// Things are put on one shelf, moved to another by `turn_onto`, and taken off that in the order in
// which they were put.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>

#include <graft/detail/build/match_state.hpp>
#include <graft/ir/detail/stack.hpp>

namespace graft::detail {

template <class T, std::size_t Inline>
constexpr void turn_onto(stack<T, Inline>& from, stack<T, Inline>& to) {
  while (!from.empty()) to.push(take_top(from));
}

template <class Ir>
struct shelf {
  struct level {
    std::size_t nodes;
    std::size_t values;
    std::size_t types;
    std::size_t numbers;
  };

  constexpr level height() const {
    return {nodes.size(), values.size(), types.size(), numbers.size()};
  }
  constexpr void lower_to(const level& to) {
    while (nodes.size() > to.nodes) take_top(nodes);
    values.truncate(to.values);
    types.truncate(to.types);
    numbers.truncate(to.numbers);
  }

  constexpr void turn_onto(shelf& other) {
    detail::turn_onto(nodes, other.nodes);
    detail::turn_onto(views, other.views);
    detail::turn_onto(values, other.values);
    detail::turn_onto(types, other.types);
    detail::turn_onto(numbers, other.numbers);
  }

  GRAFT_INLINE constexpr void put_node(const Ir& ir, const view_t<Ir>& node) {
    nodes.push(own(ir, node));
  }
  GRAFT_INLINE constexpr void take_node(const Ir& ir, cell<Ir>& into) {
    into.hold(ir, outcome<Ir>{take_top(nodes), status::built}.take());
  }
  GRAFT_INLINE constexpr void put_type([[maybe_unused]] const type_t<Ir>& type) {
    if constexpr (typed_ir<Ir>) types.push(type);
  }
  GRAFT_INLINE constexpr type_t<Ir> take_type() {
    if constexpr (typed_ir<Ir>) return types.pop();
    return {};
  }

  constexpr void put_subject(const Ir& ir, const subject<Ir>& root) {
    const std::size_t count = root.exists() ? 0 : root.op.count;
    numbers.push(count);
    numbers.push(root.op.kind);
    numbers.push(static_cast<std::size_t>(root.state));
    numbers.push(static_cast<std::size_t>(root.place));
    put_type(root.fresh_type);
    put_node(ir, root.origin);
    for (std::size_t i = 0; i < count; ++i) put_node(ir, root.operands[i].view);
  }

  // Of the captures, only those in `slot_set`.
  template <class Context>
  constexpr void put_match(const match_state<Ir, Context>& match, const program_shape& shape,
                           slot_mask slot_set) {
    put_node(match.ir(), match.origin);
    put_type(match.type);
    if constexpr (borrows_boolean_type<Ir>) put_type(match.boolean);
    if constexpr (evaluates_once<Ir>) numbers.push(match.evaluated_once);
    for (slot_mask left = slot_set; left != 0; left &= left - 1)
      put_node(match.ir(), match.nodes[first_slot(left)]);
    if (shape.rests != 0) put_lists(match.ir(), *match.lists, shape.rests);
    if constexpr (saves_types<Ir>) {
      for (slot_mask left = slot_set | (shape.rests != 0 ? match.lists->open_maps : 0); left != 0;
           left &= left - 1)
        put_type(match.saved.of[first_slot(left)]);
    }
    for (slot_mask left = shape.constants; left != 0; left &= left - 1)
      values.push(loaded(match.constants[first_slot(left)]));
    for (slot_mask left = shape.types; left != 0; left &= left - 1)
      put_type(match.types[first_slot(left)]);
  }

  // The rests, and the maps that are under way.
  GRAFT_NOINLINE constexpr void put_lists(const Ir& ir, const list_state<Ir>& lists,
                                          slot_mask rests) {
    const std::size_t total = numbers.size();
    const std::size_t first = nodes.size();
    numbers.push(0);
    numbers.push(lists.open_maps);
    for (slot_mask left = rests | lists.open_maps; left != 0; left &= left - 1) {
      for (const view_t<Ir> operand : lists.rests[first_slot(left)]) put_node(ir, operand);
      numbers.push(nodes.size() - first);
    }
    numbers[total] = nodes.size() - first;
    numbers.push(lists.mapped.size());
    for (std::size_t i = 0; i < lists.mapped.size(); ++i) nodes.push(lists.mapped[i]);
    numbers.push(lists.map_starts.size());
    for (std::size_t i = 0; i < lists.map_starts.size(); ++i) numbers.push(lists.map_starts[i]);
  }

  stack<decltype(outcome<Ir>::held), 4> nodes;
  stack<view_t<Ir>, 4> views;  // of the input, which outlives the run
  stack<value_t<Ir>, 4> values;
  stack<type_t<Ir>, 4> types;
  stack<std::size_t, 4> numbers;
};

// What `put_subject` has put.
template <class Ir>
class shelved_subject {
  std::size_t count_;
  cell_buffer<Ir> cells_;  // the origin, and then the operands

  constexpr view_t<Ir> take_nodes(const Ir& ir, shelf<Ir>& from) {
    for (std::size_t i = 0; i <= count_; ++i) from.take_node(ir, cells_.data()[i]);
    return cells_.data()->view;
  }

 public:
  constexpr shelved_subject(const Ir& ir, shelf<Ir>& from)
      : count_(from.numbers.pop()),
        cells_(count_ + 1),
        root(existing_root<Ir>(take_nodes(ir, from), 0)) {
    root.op = {from.numbers.pop(), count_};
    root.state = static_cast<root_state>(from.numbers.pop());
    root.place = static_cast<nesting>(from.numbers.pop());
    root.fresh_type = from.take_type();
    root.operands = cells_.data() + 1;
  }

  subject<Ir> root;
};

// What `put_lists` has put.
template <class Ir>
class shelved_lists {
  std::size_t count_;
  cell_buffer<Ir> cells_;
  operand_list<Ir> operands_;  // of all the rests

 public:
  // Also puts the element of each map in its slot of `captures`.
  constexpr shelved_lists(const Ir& ir, shelf<Ir>& from, slot_mask rests,
                          stored<view_t<Ir>>* captures)
      : count_(from.numbers.pop()), cells_(count_), state(0) {
    for (std::size_t i = 0; i < count_; ++i) from.take_node(ir, cells_.data()[i]);
    operands_.borrow_from(ir, cells_.data(), count_);
    state.open_maps = static_cast<slot_mask>(from.numbers.pop());
    list_place first = 0;
    for (slot_mask left = rests | state.open_maps; left != 0; left &= left - 1) {
      const auto last = static_cast<list_place>(from.numbers.pop());
      if ((state.open_maps & bit(first_slot(left))) != 0)
        captures[first_slot(left)] = operands_[first];
      state.rests[first_slot(left)] = {&operands_, std::exchange(first, last), last, nullptr, 0};
    }
    for (std::size_t left = from.numbers.pop(); left != 0; --left)
      state.mapped.push(take_top(from.nodes));
    for (std::size_t left = from.numbers.pop(); left != 0; --left)
      state.map_starts.push(from.numbers.pop());
  }

  list_state<Ir> state;
};

// What `put_match` has put.
template <class Ir, class Context>
class shelved_match {
  cell_buffer<Ir> cells_;  // the origin, and then the captures
  struct owner {
    constexpr ~owner() { delete owned; }
    shelved_lists<Ir>* owned = nullptr;
  } lists_;

  constexpr view_t<Ir> take(const Ir& ir, shelf<Ir>& from, std::size_t index) {
    from.take_node(ir, cells_.data()[index]);
    return cells_.data()[index].view;
  }

 public:
  constexpr shelved_match(environment<Ir, Context>& shared, shelf<Ir>& from,
                          const program_shape& shape, slot_mask slot_set)
      : cells_(has_own_view<Ir> ? 1 + static_cast<std::size_t>(std::popcount(slot_set)) : 1),
        match(shared, take(shared.ir, from, 0), from.take_type()) {
    if constexpr (borrows_boolean_type<Ir>) match.boolean = from.take_type();
    if constexpr (evaluates_once<Ir>)
      match.evaluated_once = static_cast<slot_mask>(from.numbers.pop());
    // Where a view is the handle, the match owns its captures itself.
    std::size_t next = 1;
    for (slot_mask left = slot_set; left != 0; left &= left - 1)
      match.nodes[first_slot(left)] = take(shared.ir, from, has_own_view<Ir> ? next++ : 0);
    if (shape.rests != 0) {
      lists_.owned = new shelved_lists<Ir>(shared.ir, from, shape.rests, match.nodes);
      match.lists = &lists_.owned->state;
    }
    if constexpr (saves_types<Ir>) {
      for (slot_mask left = slot_set | (shape.rests != 0 ? match.lists->open_maps : 0); left != 0;
           left &= left - 1)
        match.saved.of[first_slot(left)] = from.take_type();
    }
    for (slot_mask left = shape.constants; left != 0; left &= left - 1)
      match.constants[first_slot(left)] = from.values.pop();
    for (slot_mask left = shape.types; left != 0; left &= left - 1)
      match.types[first_slot(left)] = from.take_type();
  }

  match_state<Ir, Context> match;
};

}  // namespace graft::detail
