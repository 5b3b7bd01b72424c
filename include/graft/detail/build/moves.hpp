// Decides which uses of a capture move it, on an owned tree, and which get a clone.
//
// A node is moved when its parent in the result is built, and cannot be read from then on. So a use
// is a clone just if something later reads the node, a part of it, or a node around it.
#pragma once

#include <graft/detail/build/steps.hpp>
#include <graft/ir/detail/table.hpp>

namespace graft::detail {

// What one step of a result reads of the match, other than by using a capture.
struct step_reads {
  slot_mask whole;
  slot_mask heads;  // all of a node but its operands
};

// Whether a step with the code takes nodes out of their cells.
constexpr bool is_taker(build_code code) {
  using enum build_code;
  return (code >= operation && code <= keep) || code == sequence || code == reopen;
}

// `at` is the step's part.
constexpr step_reads reads_of(const resolved::rule& rule, const resolved::part* parts,
                              const build_step& step, int at) {
  using enum resolved::part_kind;
  constexpr step_reads anything{~slot_mask{0}, 0};
  if (step.code == build_code::sequence) return {bit(step.item), 0};
  if (step.code == build_code::require_names && step.item != no_item) return {0, bit(step.item)};
  if (step.code != build_code::call) return {};
  if (!step.has_fields) return anything;
  step_reads found{};
  for (int i = 0; i < rule.field_count; ++i) {
    const int value = rule.fields[i].value;
    for (int next = value; rule.fields[i].node == at && next < value + parts[value].size; ++next) {
      const resolved::part& own = parts[next];
      if (own.kind == call || own.kind == local_node || own.kind == all_fit || own.kind == any_fits)
        return anything;
      if (resolved::reads_match(own.kind))
        (own.kind == payload ? found.heads : found.whole) |= bit(own.slot);
    }
  }
  return found;
}

// Whether the step copies a part of the tree, whatever happens when it runs.
constexpr bool needs_clone(const build_step& step, const resolved::part* all_parts,
                           const int* calls) {
  return step.unshares || step.code == build_code::evaluate_once ||
         (step.code == build_code::call && !step.has_fields &&
          (step.count != 0 || all_parts[calls[step.item]].kind == resolved::part_kind::local_node));
}

class move_planner {
 public:
  // The arrays go by step. `is_model` says that the step gives `like` the node that it copies.
  constexpr move_planner(const resolved::rule& rule, build_step* steps, int count,
                         const step_reads* reads, const bool* is_model)
      : steps_(steps), count_(count), reads_(reads), is_model_(is_model) {
    for (int number = 0; number < rule.variant_count; ++number)
      note_nesting(rule, rule.variants[number]);
    for (int at = 0; at < count; ++at) {
      if (steps[at].code == build_code::start_map)
        around_[steps[at].item] = around_[steps[at - 1].item] | bit(steps[at].item);
    }
  }

  constexpr void mark_clones() const {
    for (int at = 0; at < count_; ++at) {
      if (is_use(at)) steps_[at].unshares = !is_cloned_anyway(at) && is_needed_later(at);
    }
  }

 private:
  constexpr void note_nesting(const resolved::rule& rule, const resolved::variant& pattern) {
    for (slot_mask left = pattern.bound; left != 0; left &= left - 1) {
      const int slot = first_slot(left);
      around_[slot] |= bit(slot);
      for (int at = pattern.slot_position[slot];; at = pattern.positions[at].parent) {
        around_[slot] |= pattern.positions[at].slot_set & ~rule.rests;
        if (at == 0) break;
      }
    }
  }

  constexpr bool gives_node(int at) const {
    return steps_[at].code <= build_code::rest || steps_[at].code == build_code::reuse;
  }
  constexpr bool starts_map(int at) const {
    return at + 1 < count_ && steps_[at + 1].code == build_code::start_map;
  }
  constexpr bool is_use(int at) const {
    return gives_node(at) && !is_model_[at] && !starts_map(at);
  }

  // The step that takes the node out of its cell.
  constexpr int taker_of(int at) const {
    for (int later = at + 1; later < count_; ++later) {
      if (is_taker(steps_[later].code) && steps_[later].cell <= steps_[at].cell) return later;
    }
    return count_;
  }

  // A user's function gets clones of its arguments.
  constexpr bool is_cloned_anyway(int at) const {
    const int taker = taker_of(at);
    return taker != count_ && steps_[taker].code == build_code::call && !steps_[taker].has_fields;
  }

  // The last step of the outermost map that a step is in, or else that step.
  constexpr int end_of_maps(int at) const {
    for (int start = 0; start < at; ++start) {
      if (steps_[start].code != build_code::start_map) continue;
      if (const auto end = static_cast<int>(other_end(steps_ + start) - steps_); end >= at)
        return end;
    }
    return at;
  }

  // When the step is done with its node, unless it moves it.
  constexpr int last_read_by(int at) const {
    if (starts_map(at)) return end_of_maps(at);
    const bool is_late =
        steps_[at].code == build_code::rest || is_model_[at] || is_cloned_anyway(at);
    return is_late ? taker_of(at) : at;
  }

  constexpr slot_mask inside(int slot) const {
    slot_mask found = 0;
    for (int other = 0; other < max_slots; ++other) {
      if ((around_[other] & bit(slot)) != 0) found |= bit(other);
    }
    return found;
  }

  constexpr bool is_needed_later(int use) const {
    const build_step& own = steps_[use];
    const int map_end = end_of_maps(use);
    const bool is_kept = own.code == build_code::reuse;
    // Each round of a map has another element, but the same captures.
    const bool is_element = !is_kept && map_end != use && steps_[map_end].item == own.item;
    if (map_end != use && !is_element) return true;
    const slot_mask parts = is_kept ? 0 : inside(own.item) | bit(own.item);
    const slot_mask touched = is_kept ? 0 : parts | around_[own.item];
    const int moved = taker_of(use);
    for (int at = 0; at < count_; ++at) {
      const build_step& other = steps_[at];
      if (((reads_[at].whole & touched) != 0 || (reads_[at].heads & parts) != 0) &&
          (end_of_maps(at) > moved || (is_element && end_of_maps(at) == map_end)))
        return true;
      if (at == use || !gives_node(at) || is_kept != (other.code == build_code::reuse)) continue;
      const bool is_same = other.item == own.item;
      if (is_kept ? !is_same : ((is_model_[at] ? parts : touched) & bit(other.item)) == 0) continue;
      const bool in_other_rounds = end_of_maps(at) != at && !(is_element && is_same);
      const int read = in_other_rounds ? most(end_of_maps(at), last_read_by(at)) : last_read_by(at);
      const int own_read = last_read_by(use);
      if (is_use(at) ? read > own_read || (read == own_read && at > use) : read >= moved)
        return true;
    }
    return false;
  }

  build_step* steps_;
  int count_;
  const step_reads* reads_;
  const bool* is_model_;
  slot_mask around_[max_slots]{};  // by slot: those whose node may be, or hold, its own
};

}  // namespace graft::detail
