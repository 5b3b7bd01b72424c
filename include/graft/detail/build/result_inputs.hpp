// What a result reads of its match. Work that is put off, or remembered, keeps just that much.
#pragma once

#include <cstdint>

#include <graft/detail/build/steps.hpp>

namespace graft::detail {

constexpr void reads_type(program_shape& shape, int index) {
  shape.types = static_cast<std::uint8_t>(shape.types | bit(index));
}

constexpr void reads_constant(program_shape& shape, int index) {
  shape.constants = static_cast<std::uint16_t>(shape.constants | bit(index));
}

// The locals that have their value by the time that the result at `result` is built.
constexpr slot_mask locals_before(const resolved::rule& rule, const resolved::part* parts,
                                  int result) {
  using resolved::part_kind;
  slot_mask found = 0;
  const auto add_from = [&](int first, int end) {
    for (int i = first; i < end; ++i) {
      const int at = rule.clauses[i];
      const part_kind kind = parts[at].kind;
      if (kind >= part_kind::define_local && kind <= part_kind::define_node &&
          at + parts[at].size <= result)
        found |= bit(parts[at].slot);
    }
  };
  add_from(0, rule.clause_count);
  // The parts of an arm lie together, and end with its result.
  int arm = 0;
  while (arm + 1 < rule.arm_count && rule.arms[arm].result < result) ++arm;
  add_from(rule.arms[arm].first_clause, rule.arms[arm].first_clause + rule.arms[arm].clause_count);
  return found;
}

// A shape that says only what the result at `result` reads of its match.
constexpr program_shape inputs_of(const resolved::rule& rule, const resolved::part* parts,
                                  int result, bool typed) {
  using resolved::part_kind;
  program_shape shape{};
  shape.matched_slots = static_cast<std::uint8_t>(rule.matched_slots);
  bool reads_all = false;
  for (int at = result, end = at + parts[at].size; at < end; ++at) {
    const resolved::part& own = parts[at];
    if (reads_match(own.kind) || own.kind == part_kind::copy) shape.inputs |= bit(own.slot);
    if (own.kind == part_kind::local || own.kind == part_kind::local_type ||
        own.kind == part_kind::call) {
      reads_all = true;
      shape.inputs |= own.visible;
    } else if (own.has_fields || own.kind == part_kind::local_node) {
      reads_all = true;
      shape.inputs |= locals_before(rule, parts, result);
    }
  }
  if (!reads_all && !rule.copies && rule.rests == 0) return shape;
  if (reads_all) shape.inputs |= rule.always_bound;
  for (int slot = 0; slot < rule.slot_count; ++slot) {
    const resolved::slot& own = rule.slot_table[slot];
    const bool is_local = own.role == resolved::slot_role::local;
    if (own.role == resolved::slot_role::matched || (shape.inputs & bit(slot)) == 0 ||
        (is_local && own.kind == capture_kind::any))
      continue;
    shape.inputs &= ~bit(slot);
    if (is_local && own.kind == capture_kind::constant) reads_constant(shape, own.kept_at);
    if (is_local && own.kind == capture_kind::type) reads_type(shape, own.kept_at);
  }
  shape.rests = shape.inputs & rule.rests;
  shape.inputs &= ~rule.rests;
  // The slot of a rest holds the node of its list, for what takes its type from that.
  for (int at = result; typed && at < result + parts[result].size; ++at) {
    if (parts[at].type.from == resolved::type_source::capture)
      shape.inputs |= bit(parts[at].type.index) & rule.rests;
  }
  return shape;
}

}  // namespace graft::detail
