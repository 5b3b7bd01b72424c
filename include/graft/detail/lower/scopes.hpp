// Which captures a rule moves across binders, worked out at compile time for one variant. At run
// time it remains to ask whether the names of those binders are free in them.
#pragma once

#include <cstdint>

#include <graft/detail/lower/lower.hpp>
#include <graft/ir/binders.hpp>

namespace graft::detail::lexical {

// Marks a function in a result whose operands are a body, a binder, and values for its names.
// No query is named so.
inline constexpr text substitution_name = "substituted()";

// An *iterator* goes through the operands of a rest. It has the slot of that rest, or of the
// element of a map over it.
inline constexpr std::uint8_t no_iterator = 0xff;

// How often each rest is spliced, in two bits for each slot.
using splice_counts = std::uint64_t;

// A step into an operand of a matched binder, or of its copy in the result. Steps are linked
// outwards into paths, and 0 is the empty path.
struct scope_step {
  std::uint16_t outer;
  std::uint8_t binder;  // its position
  bool all_names;       // known to be in the scope of all its names, whichever operand it is
  bool in_result;
  // The operand's index and their number; in a result, both without what rest captures add.
  std::uint8_t index;
  std::uint8_t count;
  std::uint8_t floating;  // in a pattern, the operand's position if a search finds it, or else 0
  std::uint8_t iterator;  // the operand is the one that this has reached
  splice_counts rests_before;
  splice_counts rests;

  friend constexpr bool operator==(const scope_step&, const scope_step&) = default;
};

// The node at a position, or each that an iterator reaches.
struct scope_subject {
  std::uint8_t position;  // with an iterator, that of the list
  std::uint8_t iterator;
};

enum class demand : std::uint8_t {
  same_names,  // each free name has one binder on both paths
  no_capture,  // an argument of a user's function, which may well substitute for a name
  if_effects,  // `same_names`, for a dropped capture that is kept if it has effects
  no_clash,    // no name with different binders is free in both captures
};

struct scope_check {
  demand what;
  scope_subject subject;
  scope_subject other;  // of `no_clash`
  slot_mask iterators;  // it is made for each combination of their operands
  std::uint16_t from;
  std::uint16_t to;
};

template <int Steps, int Checks>
struct scope_plan {
  scope_step steps[Steps + 1];
  scope_check checks[Checks + 1];
  // The checks of arm `i` are from `[i]` to `[i + 1]`. Those before `[0]` are for every arm.
  int arm_end[max_arms + 1];
  int step_count;
  int check_count;
  std::uint8_t rest_of[max_slots];  // by iterator
};

// The capture whose names a `like` of this slot gives to its copy, or `none`.
constexpr int copied_capture(const resolved::rule& rule, int slot) {
  using resolved::part_kind;
  if (rule.slot_table[slot].role == resolved::slot_role::matched) return slot;
  if (rule.slot_table[slot].role != resolved::slot_role::shared) return resolved::none;
  int at = rule.slot_table[slot].definition;
  for (const resolved::part* parts = rule.all_parts;;
       at = resolved::operand_at(parts, at, parts[at].operand_count - 1)) {
    const part_kind kind = parts[at].kind;
    if (kind == part_kind::capture || kind == part_kind::shared || kind == part_kind::copy)
      return copied_capture(rule, parts[at].slot);
    if (kind != part_kind::named && kind != part_kind::with_type &&
        kind != part_kind::must_simplify)
      return resolved::none;
  }
}

// With too little room in `Plan`, it only counts.
template <class Ir, class Plan>
class scope_planner {
 public:
  constexpr scope_planner(const resolved::rule& rule, const resolved::variant& pattern)
      : parts_(rule.parts(pattern.list_step)), rule_(rule), pattern_(pattern) {}

  constexpr Plan run() {
    for (int at = 1; at < pattern_.all_positions; ++at) {
      const resolved::position& here = pattern_.positions[at];
      scope_step step = step_for(no_iterator);
      step.index = static_cast<std::uint8_t>(here.index);
      if (here.index >= pattern_.positions[here.parent].arity)
        step.floating = static_cast<std::uint8_t>(at);
      paths_[at] = into_pattern(here.parent, step);
    }
    for (int i = 0; i < pattern_.all_equalities; ++i) {
      const resolved::equality& same = pattern_.equalities[i];
      require(demand::same_names, at_position(same.first), paths_[same.first], paths_[same.second]);
    }
    if (rule_.rests != 0) plan_rests();
    for (int i = 0; i < rule_.proof_count; ++i) plan_proof(rule_.proofs[i]);
    for (int arm = 0; arm < rule_.arm_count; ++arm) {
      plan_.arm_end[arm] = plan_.check_count;
      used_ = 0;
      visit(rule_.arms[arm].result, 0, demand::same_names);
      for (int slot = 0; effectful_ir<Ir> && slot < rule_.slot_count; ++slot) {
        if ((used_ & bit(slot)) == 0 && is_whole(slot)) move(slot, 0, demand::if_effects);
      }
    }
    plan_.arm_end[rule_.arm_count] = plan_.check_count;
    return plan_;
  }

 private:
  using part_kind = resolved::part_kind;

  static constexpr int most_steps = 2 * max_rule_nodes;

  constexpr scoping scoping_at(int at) const {
    return scoping_of_op(typename Ir::binders{}, pattern_.positions[at].op->id);
  }

  static constexpr scope_step step_for(int iterator) {
    return {0, 0, false, false, 0, 0, 0, static_cast<std::uint8_t>(iterator), 0, 0};
  }
  constexpr int under_all_names(int outer, int binder) {
    scope_step step = step_for(no_iterator);
    step.outer = static_cast<std::uint16_t>(outer);
    step.binder = static_cast<std::uint8_t>(binder);
    step.all_names = true;
    return add_step(step);
  }

  // Equal paths get equal numbers, so most captures are seen not to move.
  constexpr int add_step(const scope_step& step) {
    for (int i = 1; i <= plan_.step_count; ++i) {
      if (steps_[i] == step) return i;
    }
    steps_[++plan_.step_count] = step;
    if (plan_.step_count < static_cast<int>(sizeof plan_.steps / sizeof step))
      plan_.steps[plan_.step_count] = step;
    return plan_.step_count;
  }

  // Where the table alone says which operands are in scope, all of those are one step.
  constexpr int into(int outer, int binder, scope_step step, bool fixed) {
    step.outer = static_cast<std::uint16_t>(outer);
    step.binder = static_cast<std::uint8_t>(binder);
    if (!fixed || scopes_by_name<Ir> || pattern_.positions[binder].op->id == 0)
      return add_step(step);
    if (!scoping_at(binder).covers(step.index, step.count)) return outer;
    return under_all_names(outer, binder);
  }

  constexpr int into_pattern(int parent, scope_step step) {
    const resolved::position& here = pattern_.positions[parent];
    if (!binds(scoping_at(parent).what)) return paths_[parent];
    step.count = static_cast<std::uint8_t>(here.arity);
    return into(paths_[parent], parent, step, !here.open_ended());
  }

  static constexpr scope_subject at_position(int at) {
    return {static_cast<std::uint8_t>(at), no_iterator};
  }
  // What the pattern has bound to the slot. For a rest, `iterator` goes through it.
  constexpr scope_subject bound_to(int slot, int iterator) {
    scope_subject subject = at_position(pattern_.slot_position[slot]);
    if (!is_rest(slot)) return subject;
    plan_.rest_of[iterator] = static_cast<std::uint8_t>(slot);
    subject.iterator = static_cast<std::uint8_t>(iterator);
    return subject;
  }
  constexpr int path_of(scope_subject subject) {
    return subject.iterator == no_iterator
               ? paths_[subject.position]
               : into_pattern(subject.position, step_for(subject.iterator));
  }

  static constexpr slot_mask bit_of(int iterator) {
    return iterator == no_iterator ? 0 : bit(iterator);
  }

  constexpr void require(demand what, scope_subject subject, int from, int to,
                         scope_subject other = at_position(0)) {
    if (from == to || pattern_.positions[subject.position].op->id == ops::constant.id) return;
    slot_mask iterators = bit_of(subject.iterator) | bit_of(other.iterator);
    for (int path = to; path != 0; path = steps_[path].outer)
      iterators |= bit_of(steps_[path].iterator);
    if (plan_.check_count < static_cast<int>(sizeof plan_.checks / sizeof(scope_check))) {
      plan_.checks[plan_.check_count] = {what,
                                         subject,
                                         other,
                                         iterators,
                                         static_cast<std::uint16_t>(from),
                                         static_cast<std::uint16_t>(to)};
    }
    ++plan_.check_count;
  }

  // A repeated rest, and a capture that a fit names, must mean the same in both places.
  constexpr void plan_rests() {
    for (int at = 0; at < pattern_.all_positions; ++at) {
      for (const resolved::list_item& item : pattern_.items_at(at)) {
        if (!item.repeats) continue;
        // Where the repetition lies in a binder is not kept, so either place must do.
        move(item.rest, paths_[at], demand::same_names);
        if (binds(scoping_at(at).what))
          move(item.rest, under_all_names(paths_[at], at), demand::same_names);
      }
    }
    for (int at = 0; at < rule_.part_count; ++at) {
      const resolved::part& own = parts_[at];
      if ((own.kind != part_kind::all_fit && own.kind != part_kind::any_fits) ||
          !is_matched(own.slot))
        continue;
      for (slot_mask left = own.visible & pattern_.bound; left != 0; left &= left - 1)
        move(first_slot(left), path_of(bound_to(own.slot, own.slot)), demand::same_names);
    }
  }

  constexpr bool is_matched(int slot) const { return (pattern_.bound & bit(slot)) != 0; }
  constexpr bool is_rest(int slot) const {
    return rule_.slot_table[slot].kind == capture_kind::rest;
  }
  // Whether the pattern does not look inside the capture.
  constexpr bool is_whole(int slot) const {
    return is_matched(slot) &&
           (is_rest(slot) || pattern_.positions[pattern_.slot_position[slot]].is_whole());
  }

  constexpr void move(int slot, int to, demand what) { move(bound_to(slot, slot), to, what); }
  constexpr void move(scope_subject subject, int to, demand what) {
    require(what, subject, path_of(subject), to);
  }

  // A proof puts its captures in one term, where a name has one meaning.
  constexpr void plan_proof(int condition) {
    slot_mask seen = 0;
    for (int at = condition; at < condition + parts_[condition].size; ++at) {
      const part_kind kind = parts_[at].kind;
      const int slot = parts_[at].slot;
      if (kind != part_kind::capture && !is_spliced(parts_[at]) && kind != part_kind::copy)
        continue;
      if (!is_matched(slot) || (seen & bit(slot)) != 0) continue;
      for (slot_mask left = seen; left != 0; left &= left - 1) {
        const scope_subject first = bound_to(slot, slot);
        const scope_subject second = bound_to(first_slot(left), first_slot(left));
        const int from = path_of(first);
        require(demand::no_clash, first, from, path_of(second), second);
      }
      seen |= bit(slot);
    }
  }

  // The position of the node whose names the slot has, or `none`.
  constexpr int position_for(int slot) const {
    const int capture = copied_capture(rule_, slot);
    return capture == resolved::none ? capture : pattern_.slot_position[capture];
  }

  constexpr void visit(int at, int path, demand what) {
    const resolved::part& own = parts_[at];
    int first = 0;
    switch (own.kind) {
      case part_kind::capture:
      case part_kind::rest:
        used_ |= bit(own.slot);
        return move(own.slot, path, what);
      case part_kind::map:
        used_ |= bit(own.slot);
        bound_to(own.slot, own.element);
        break;
      case part_kind::element:
        return move(bound_to(plan_.rest_of[own.slot], own.slot), path, what);
      case part_kind::local_node:
        return visit_local(rule_.slot_table[own.slot].definition, path, what);
      case part_kind::shared:
        return visit(rule_.slot_table[own.slot].definition, path, what);
      case part_kind::fold:
        return;
      case part_kind::copy:
        return visit_copy(at, path, what);
      case part_kind::call:
        if (own.name->name != substitution_name.view()) {
          what = demand::no_capture;
          break;
        }
        first = 2;
        visit(at + 1, under_substitution(path, parts_[operand_at(parts_, at, 1)]), what);
        break;
      case part_kind::with_type:
        first = 1;
        break;
      default:
        break;
    }
    for (int i = first; i < own.operand_count; ++i) visit(operand_at(parts_, at, i), path, what);
  }

  // A local node may be, or hold, any capture that it is computed from.
  constexpr void visit_local(int definition, int path, demand what) {
    for (int at = definition; at < definition + parts_[definition].size; ++at) {
      if (parts_[at].kind == part_kind::capture || parts_[at].kind == part_kind::local_node)
        visit(at, path, what);
    }
  }

  constexpr int under_substitution(int path, const resolved::part& binder) {
    if (binder.kind != part_kind::capture) return path;
    return under_all_names(path, pattern_.slot_position[binder.slot]);
  }

  constexpr splice_counts rest_at(int at) const {
    return is_spliced(parts_[at]) ? splice_counts{1} << 2 * parts_[at].slot : 0;
  }

  // The copy of a shared part counts as one of the capture behind it. The builder declines if the
  // part has come to bind other names than that.
  constexpr void visit_copy(int at, int path, demand what) {
    const int copied = position_for(parts_[at].slot);
    // A wildcard may turn out to hold a binder.
    const bool may_bind = copied != resolved::none && (pattern_.positions[copied].op->id == 0 ||
                                                       binds(scoping_at(copied).what));
    scope_step step = step_for(no_iterator);
    for (int i = 0; i < parts_[at].operand_count; ++i) {
      const splice_counts rest = rest_at(operand_at(parts_, at, i));
      step.rests += rest;
      if (rest == 0) ++step.count;
    }
    step.in_result = true;
    for (int i = 0; i < parts_[at].operand_count; ++i) {
      const int operand = operand_at(parts_, at, i);
      const resolved::part& own = parts_[operand];
      step.iterator = static_cast<std::uint8_t>(own.kind == part_kind::map    ? own.element
                                                : own.kind == part_kind::rest ? own.slot
                                                                              : no_iterator);
      visit(operand, may_bind ? into(path, copied, step, step.rests == 0) : path, what);
      step.rests_before += rest_at(operand);
      if (!is_spliced(own)) ++step.index;
    }
  }

  const resolved::part* parts_;
  const resolved::rule& rule_;
  const resolved::variant& pattern_;
  Plan plan_{};
  scope_step steps_[most_steps]{};
  int paths_[max_positions]{};
  slot_mask used_ = 0;
};

// Most rules name no binder and copy no node, and need no planner.
template <class Ir>
constexpr bool may_cross([[maybe_unused]] const resolved::rule& rule,
                         [[maybe_unused]] const resolved::variant& pattern) {
  if constexpr (binder_ir<Ir>) {
    for (int at = 0; at < pattern.all_positions; ++at) {
      if (binds(scoping_of_op(typename Ir::binders{}, pattern.positions[at].op->id).what))
        return true;
    }
    return rule.copies;
  }
  return false;
}

template <class Ir, int Steps = 0, int Checks = 0>
constexpr scope_plan<Steps, Checks> plan_scopes(const resolved::rule& rule,
                                                const resolved::variant& pattern) {
  if constexpr (binder_ir<Ir>) {
    if (may_cross<Ir>(rule, pattern))
      return scope_planner<Ir, scope_plan<Steps, Checks>>(rule, pattern).run();
  }
  return {};
}

template <const auto& Rules, int Rule, int Variant, class Ir>
inline constexpr auto scopes_of = [] {
  constexpr auto counts =
      plan_scopes<Ir>(resolved_rule<Rules, Rule>, resolved_rule<Rules, Rule>.variants[Variant]);
  return plan_scopes<Ir, counts.step_count, counts.check_count>(
      resolved_rule<Rules, Rule>, resolved_rule<Rules, Rule>.variants[Variant]);
}();

}  // namespace graft::detail::lexical
