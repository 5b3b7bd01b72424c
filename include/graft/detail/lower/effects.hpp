// What a rule would do to the side effects of its captures, worked out at compile time for one
// variant and one result. At run time it remains only to ask which captures have effects.
#pragma once

#include <cstdint>
#include <utility>

#include <graft/detail/lower/rule.hpp>
#include <graft/ir/detail/config.hpp>
#include <graft/ir/ops.hpp>

namespace graft::detail::resolved {

enum class treatment : std::uint8_t {
  kept,      // evaluated once, as before
  dropped,   // must be put in a sequence ahead of the result
  repeated,  // must be evaluated only once
  forbidden,
};

struct effect_unit {
  std::uint8_t slot;
  treatment effects;
  bool is_rest;
  std::uint16_t rank;  // when the result first evaluates it; a dropped one comes before all

  friend constexpr bool operator==(const effect_unit&, const effect_unit&) = default;
};

// The units are in the order in which the pattern evaluates them.
struct effect_plan {
  effect_unit units[max_slots];
  int count;
};

constexpr bool same_plan(const effect_plan& first, const effect_plan& second) {
  bool same = first.count == second.count;
  for (int i = 0; same && i < first.count; ++i) same = first.units[i] == second.units[i];
  return same;
}

template <class = on_demand>
class basic_effect_planner {
 public:
  constexpr basic_effect_planner(const rule& owner, const variant& pattern)
      : parts_(owner.parts(pattern.list_step)), rule_(owner), pattern_(pattern) {}

  constexpr effect_plan run(int result) {
    for (int i = 0; i < pattern_.all_equalities; ++i) {
      const equality& same = pattern_.equalities[i];
      equal_to_[same.second] = equal_to_[same.first] != 0 ? equal_to_[same.first] : same.first;
    }
    count_uses(result, 0);
    visit(0, 0);
    return plan_;
  }

 private:
  struct usage {
    int count;
    int rank;
    std::uint64_t condition;
    bool under_several_conditions;
  };

  // A lazy operand runs under a condition, known by a hash of the operators and operands that
  // decide it. An effect may stay only under the very same condition.
  static constexpr std::uint64_t narrow(std::uint64_t condition, std::uint64_t op, int index,
                                        std::uint64_t deciders) {
    return mix_hash(mix_hash(3 * condition + op, deciders), static_cast<std::uint64_t>(index));
  }
  static constexpr bool is_lazy(const symbol& op, int index) { return index > 0 && op.has(lazy); }
  static constexpr bool decides(const symbol& op, int index) {
    return index == 0 || !op.has(conditional);
  }

  // Hashes that are equal where a part of the result is a part of the pattern. What cannot be
  // looked into is known by its index, under a seed that keeps the two sides apart.
  static constexpr std::uint64_t position_seed = hash_text("position");
  static constexpr std::uint64_t part_seed = hash_text("part");

  static constexpr std::uint64_t literal_shape(scalar literal) {
    return mix_hash(static_cast<std::uint64_t>(literal.type.code),
                    static_cast<std::uint64_t>(literal.bits));
  }

  constexpr std::uint64_t pattern_shape(int at) const {
    if (equal_to_[at] != 0) return pattern_shape(equal_to_[at]);
    const position& here = pattern_.positions[at];
    if (here.has_literal) return literal_shape(here.literal());
    if (here.arity == 0 || here.open_ended())
      return mix_hash(position_seed, static_cast<std::uint64_t>(at));
    std::uint64_t shape = here.op->id;
    for (int i = 0; i < here.arity; ++i) shape = extend_hash(shape, pattern_shape(here.first + i));
    return shape;
  }

  constexpr std::uint64_t result_shape(int at) const {
    const part& own = parts_[at];
    if (own.kind == part_kind::literal) return literal_shape(own.literal);
    if (own.kind == part_kind::capture) return pattern_shape(pattern_.slot_position[own.slot]);
    if (own.kind != part_kind::operation)
      return mix_hash(part_seed, static_cast<std::uint64_t>(at));
    std::uint64_t shape = own.name->id;
    for (int i = 0; i < own.operand_count; ++i)
      shape = extend_hash(shape, result_shape(operand_at(parts_, at, i)));
    return shape;
  }

  constexpr void count_use(int slot, std::uint64_t condition) {
    usage& uses = uses_[slot];
    if (uses.count++ == 0) uses = {1, ++rank_, condition, false};
    uses.under_several_conditions |= uses.condition != condition;
    used_ |= bit(slot);
  }

  constexpr void count_uses(int at, std::uint64_t condition) {
    const part& own = parts_[at];
    const symbol* op = &no_symbol;
    switch (own.kind) {
      case part_kind::capture:
      case part_kind::rest:
      case part_kind::element:
        return count_use(own.slot, condition);
      case part_kind::map:
        return count_map(at, condition);
      case part_kind::shared:
        return count_uses(rule_.slot_table[own.slot].definition, condition);
      case part_kind::with_type:
        return count_uses(operand_at(parts_, at, 1), condition);
      case part_kind::fold:
        return;
      case part_kind::call:
      case part_kind::local_node:
        opaque_ = true;
        return;
      case part_kind::copy:
        if ((pattern_.bound & bit(own.slot)) != 0)
          op = pattern_.positions[pattern_.slot_position[own.slot]].op;
        // Of a node whose operator the pattern does not name, any operand could be lazy.
        opaque_ |= op->id == 0;
        break;
      case part_kind::operation:
        op = own.name;
        break;
      default:
        break;
    }
    std::uint64_t deciders = 0;
    for (int i = 0; i < own.operand_count; ++i) {
      const int child = operand_at(parts_, at, i);
      const bool is_delayed = is_lazy(*op, is_spliced(parts_[child]) ? i + 1 : i);
      count_uses(child, is_delayed ? narrow(condition, op->id, i, deciders) : condition);
      if (op->has(lazy) && decides(*op, i)) deciders = extend_hash(deciders, result_shape(child));
    }
  }

  // A map keeps the effects of its rest if it evaluates each element once, whatever happens. Other
  // captures in it are evaluated any number of times, which no condition of the pattern says.
  constexpr void count_map(int at, std::uint64_t condition) {
    const std::uint64_t for_each = mix_hash(part_seed + condition, static_cast<std::uint64_t>(at));
    count_uses(at + 1, for_each);
    const usage element = std::exchange(uses_[parts_[at].element], {});
    count_use(parts_[at].slot,
              element.count == 1 && element.condition == for_each ? condition : for_each);
  }

  // The slots that hold this very node, and not one equal to it.
  constexpr slot_mask slots_at(int at) const {
    slot_mask slot_set = 0;
    for (int index = 0; index < rule_.slot_count; ++index) {
      if ((pattern_.positions[at].slot_set & bit(index)) != 0 &&
          pattern_.slot_position[index] == at) {
        slot_set |= bit(index);
      }
    }
    return slot_set;
  }

  constexpr bool used_inside(int at) const {
    const position& here = pattern_.positions[at];
    const auto is_used = [&](int child) {
      return (slots_at(child) & used_) != 0 || used_inside(child);
    };
    for (int child = here.first; child < here.first + here.arity; ++child) {
      if (is_used(child)) return true;
    }
    for (const list_item& item : pattern_.items_at(at)) {
      if (item.rest != none ? (used_ & bit(item.rest)) != 0 : is_used(item.position)) return true;
    }
    return false;
  }

  constexpr void add_unit(int index, std::uint64_t condition, bool tangled) {
    const usage& uses = uses_[index];
    const bool is_rest = rule_.slot_table[index].kind == capture_kind::rest;
    treatment effects = uses.count == 0   ? treatment::dropped
                        : uses.count == 1 ? treatment::kept
                                          : treatment::repeated;
    if (opaque_ || tangled || uses.under_several_conditions || uses.condition != condition ||
        (is_rest && effects != treatment::kept)) {
      effects = treatment::forbidden;
    }
    plan_.units[plan_.count++] = {static_cast<std::uint8_t>(index), effects, is_rest,
                                  static_cast<std::uint16_t>(uses.rank)};
  }

  constexpr void visit(int at, std::uint64_t condition) {
    const position& here = pattern_.positions[at];
    if (here.op->id == ops::constant.id) return;
    const slot_mask slot_set = slots_at(at);
    if (const slot_mask used = slot_set & used_; used != 0) {
      return add_unit(first_slot(used), condition, (used & (used - 1)) != 0 || used_inside(at));
    }
    // A lambda can reach a captured operator, and so whatever effect that has of its own.
    if (slot_set != 0 && (here.is_whole() || (opaque_ && at != 0))) {
      return add_unit(first_slot(slot_set), condition, false);
    }
    std::uint64_t deciders = 0;
    for (int i = 0; i < here.arity; ++i) {
      visit(here.first + i,
            is_lazy(*here.op, i) ? narrow(condition, here.op->id, i, deciders) : condition);
      if (here.op->has(lazy) && decides(*here.op, i))
        deciders = extend_hash(deciders, pattern_shape(here.first + i));
    }
    // Where effects stand in an `any_order` otherwise than its items are written, it does not
    // match. Each lazy operand of a list has a condition of its own, which no result has.
    for (const list_item& item : pattern_.items_at(at)) {
      const std::uint64_t own =
          pattern_.lists[here.list].op->has(lazy)
              ? mix_hash(position_seed + condition, static_cast<std::uint64_t>(at))
              : condition;
      if (item.rest == none) visit(item.position, own);
      if (item.rest != none && !item.repeats) add_unit(item.rest, own, false);
    }
  }

  const part* parts_;
  const rule& rule_;
  const variant& pattern_;
  effect_plan plan_{};
  usage uses_[max_slots]{};
  int equal_to_[max_positions]{};
  slot_mask used_ = 0;
  int rank_ = 0;
  bool opaque_ = false;  // uses inside a lambda cannot be counted
};
using effect_planner = basic_effect_planner<>;

}  // namespace graft::detail::resolved
