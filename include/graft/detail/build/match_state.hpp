// A match, as the matcher leaves it for guards and for the builder; and the action that it leads
// to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include <graft/detail/build/list_state.hpp>
#include <graft/detail/build/steps.hpp>
#include <graft/detail/build/subject.hpp>
#include <graft/detail/lower/effects.hpp>
#include <graft/ir/detail/free_names.hpp>
#include <graft/ir/detail/scope_tree.hpp>
#include <graft/pattern/rule.hpp>

namespace graft::detail {

// The context of rules that were given none.
struct no_context {};

template <class Ir, class Context>
struct match_state;

// Is given the type that is expected of its node, and its arguments.
template <class Ir, class Context>
using result_function = std::optional<node_t<Ir>> (*)(match_state<Ir, Context>&, const type_t<Ir>&,
                                                      std::span<node_t<Ir>>);

// What the actions of one set share.
template <class Ir, class Context>
struct action_tables {
  const scalar* literals;
  const result_function<Ir, Context>* functions;
  const resolved::effect_unit* effects;
};

// One result that a match can lead to, ready to build.
template <class Ir, class Context>
struct action {
  const rule_info* rule;
  const build_step* steps;
  const action_tables<Ir, Context>* tables;
  program_shape shape;
};

// What stays the same for all matches of one run.
template <class Ir, class Context>
struct environment {
  [[no_unique_address]] Ir ir;
  Context* context;
  // These two are set only by a run whose rules need them. `charge` is told how many operands a
  // search of lists has tried, and says whether it may go on.
  bool (*charge)(environment&, std::size_t tries);
  bool (*prove)(environment&, const action<Ir, Context>&, match_state<Ir, Context>&);
  [[no_unique_address]] lexical::free_names<Ir> free_names;
  [[no_unique_address]] run_scopes<Ir> scopes;

  GRAFT_INLINE constexpr environment(const Ir& traits, Context* given)
      : ir(traits), context(given) {}
};

// Which elements of a match's arrays to copy: a bit for each.
template <slot_mask Slots, slot_mask Constants, slot_mask Types>
struct only {};

template <slot_mask Which, class T>
GRAFT_INLINE constexpr void copy_some([[maybe_unused]] const T* from, [[maybe_unused]] T* to) {
  if constexpr (Which != 0) {
    constexpr int index = first_slot(Which);
    to[index] = from[index];
    copy_some<(Which & (Which - 1))>(from, to);
  }
}

// On an owned tree, a result may need the type of a capture that it has moved.
template <class Ir>
concept saves_types = moves_nodes<Ir> && typed_ir<Ir>;

template <class Ir>
struct saved_types {};
template <saves_types Ir>
struct saved_types<Ir> {
  type_t<Ir> of[max_slots];
};

// The arrays are left uninitialised: a match should cost only what its rule uses.
template <class Ir, class Context>
struct match_state {
  using traits = Ir;
  using context_type = Context;

  GRAFT_INLINE constexpr match_state(environment<Ir, Context>& run, view_t<Ir> matched,
                                     const type_t<Ir>& root_type)
      : shared(&run), origin(std::move(matched)), type(root_type), boolean() {
    if constexpr (borrows_boolean_type<Ir>) boolean = bool_type();
  }

  template <slot_mask Slots, slot_mask Constants, slot_mask Types>
  GRAFT_INLINE constexpr match_state(const match_state& from,
                                     only<Slots, Constants, Types> /*parts*/)
      : shared(from.shared),
        origin(from.origin),
        type(from.type),
        boolean(from.boolean),
        evaluated_once(from.evaluated_once) {
    copy_some<Slots>(from.nodes, nodes);
    if constexpr (saves_types<Ir>) copy_some<Slots>(from.saved.of, saved.of);
    copy_some<Constants>(from.constants, constants);
    copy_some<Types>(from.types, types);
  }

  match_state(const match_state&) = delete;
  match_state& operator=(const match_state&) = delete;

  GRAFT_INLINE constexpr const Ir& ir() const { return shared->ir; }

  environment<Ir, Context>* shared;
  view_t<Ir> origin;
  [[no_unique_address]] type_t<Ir> type;     // the root's
  [[no_unique_address]] type_t<Ir> boolean;  // of a new comparison, if `borrows_boolean_type`
  slot_mask evaluated_once = 0;              // captures that the IR's hook has made safe to repeat
  const subject<Ir>* root;                   // only for an action that `checks_root`
  list_state<Ir>* lists;                     // only if the variant `searches_lists`
  stored<view_t<Ir>> nodes[max_slots];
  stored_constant<value_t<Ir>> constants[max_constants];
  type_t<Ir> types[max_types];
  [[no_unique_address]] saved_types<Ir> saved;
};

template <class Ir, class Context>
GRAFT_INLINE constexpr type_t<Ir> type_of_capture(const match_state<Ir, Context>& match,
                                                  std::size_t slot) {
  if constexpr (saves_types<Ir>) {
    return match.saved.of[slot];
  } else {
    return type_of(match.ir(), match.nodes[slot]);
  }
}

// Reads what a result needs of an owned tree, while all of that is still in one piece.
template <class Ir, class Context>
GRAFT_INLINE constexpr void read_ahead([[maybe_unused]] match_state<Ir, Context>& match,
                                       [[maybe_unused]] const program_shape& shape) {
  if constexpr (saves_types<Ir>) {
    for (slot_mask left = shape.inputs; left != 0; left &= left - 1)
      match.saved.of[first_slot(left)] = type_of(match.ir(), match.nodes[first_slot(left)]);
  }
  if constexpr (moves_nodes<Ir> && has_locations<Ir>) {
    auto& locations = match.ir().editor->locations;
    locations.save(hooks(match.ir()), match.origin);
    // The model of a `like` is the origin of whatever its copy is rewritten to.
    for (slot_mask left = shape.copies ? shape.inputs : 0; left != 0; left &= left - 1)
      locations.save(hooks(match.ir()), match.nodes[first_slot(left)]);
  }
}

// The type of a new comparison.
template <class Ir>
GRAFT_INLINE constexpr type_t<Ir> comparison_type(const Ir& ir, const type_t<Ir>& compared,
                                                  const type_t<Ir>& borrowed) {
  return borrows_boolean_type<Ir> ? borrowed : boolean_type(ir, compared);
}

}  // namespace graft::detail
