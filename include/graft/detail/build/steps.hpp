// A result as the steps that build it. Each puts a node in a cell, or uses up the cells from its
// own onwards, so the cells work as a stack whose height is known at every step.
#pragma once

#include <cstdint>

#include <graft/detail/lower/rule.hpp>

namespace graft::detail {

enum class build_code : std::uint8_t {
  capture,        // the node in slot `item`
  rest,           // stands for the operands of the rest in slot `item`
  constant,       // the value that the match keeps at `item`
  literal,        // the set's literal `item`
  operation,      // the kind `item` of the IR's table, on `count` cells
  copy,           // the node in its own cell, with the next `count` cells as operands
  call,           // the set's function `item`, on `count` cells
  end_map,        // adds the node, of `count` new ones, to the map of the element in slot `item`,
                  // and goes back for the next element; then it stands for all that were added
  keep,           // moves the node to cell `item`, which no other step takes away
  reuse,          // the node that is kept in cell `item`
  require_leaf,   // declines unless the node is one
  require_type,   // declines unless `type` is the root's
  require_names,  // declines unless the node binds the names that the one in slot `item` binds
  evaluate_once,  // makes the capture in slot `item` safe to repeat, and keeps it in its cell
  sequence,       // puts the capture in slot `item` before the node, if it has effects
  start_map,      // puts the first operand of the rest before it in slot `item`, or skips the map
  identity,       // the next step's chain has the set's literal `item` as its identity
  reopen,         // offers a nest to the rules, unless it is to be an operand of the kind `item`
  finish,         // the node is the result
};

// `item` of a `require_names` whose node must bind nothing, or of a `reopen` with no such parent.
inline constexpr std::uint16_t no_item = 0xffff;

// As `resolved::type_source`, but a sibling is a step, counted from the first of its result.
struct step_type {
  resolved::type_source::origin from;
  bool boolean : 1;
  bool root_lanes : 1;
  std::uint16_t index;
};

struct build_step {
  build_code code;
  std::uint8_t count;
  std::uint16_t cell;
  std::uint16_t item;
  bool last : 1;         // its node is the result
  bool rewrites : 1;     // rules apply to its node even where the rest is built as written
  bool unshares : 1;     // a later step uses the node again, and the IR forbids that
  bool general : 1;      // it is one for `list_builder`
  bool converts : 1;     // it vanishes if its operand has its type
  bool checks_type : 1;  // it gives the result, which must turn out to have the root's type
  bool checks_root : 1;  // a lambda that gives the result must not give the subject again
  bool inferred : 1;     // the IR may override its type
  bool refusable : 1;    // the IR may refuse its node
  bool chain : 1;        // its operator is one
  bool edits : 1;        // its node is the result, and may be the root's list again
  bool inner : 1;        // its node is an inner one of a nest
  bool inherits : 1;     // it is that if the root is
  bool has_fields : 1;   // its function is the library's, and builds a node with fields
  step_type type;
};

// What running a result needs to know beforehand.
struct program_shape {
  slot_mask inputs;         // the nodes of the match that it depends on
  slot_mask rests;          // likewise
  std::uint16_t constants;  // a bit for each that it reads
  std::uint8_t types;       // likewise
  std::uint8_t growth;      // the nodes that it writes, less the root's, which replaces one
  std::uint16_t cells;
  std::uint16_t kept;          // the first cells are for `keep`
  std::uint32_t first_effect;  // in the set's table
  std::uint8_t effect_count;
  std::uint8_t matched_slots;  // the others among its inputs are local nodes
  bool may_decline : 1;
  bool trial : 1;        // it may decline after it has built or rewritten something
  bool rewrites : 1;     // some step does so even where the rest is built as written
  bool checks_root : 1;  // some step does, or `inherits`
  bool calls : 1;        // it has a lambda
  bool copies : 1;       // it has a `like`
};

// The step that leaves a node in `cell` for the step at `at`.
constexpr int source_of_cell(const build_step* steps, int at, int cell) {
  do {
    --at;
  } while (steps[at].cell != cell || steps[at].code > build_code::reuse ||
           steps[at].code == build_code::keep);
  return at;
}

// The step at the other end of a map.
constexpr const build_step* other_end(const build_step* step) {
  const bool forward = step->code == build_code::start_map;
  const build_code wanted = forward ? build_code::end_map : build_code::start_map;
  const std::uint16_t element = step->item;
  while (step->code != wanted || step->item != element) step += forward ? 1 : -1;
  return step;
}

}  // namespace graft::detail
