// Which captures a rule moves across binders, worked out at compile time for one variant. At run
// time it remains to ask whether the names of those binders are free in them.
#pragma once

#include <cstdint>

#include <graft/ir/binders.hpp>
#include <graft/lower/lower.hpp>

namespace graft::detail::lexical {

// Marks a function in a result whose operands are a body, a binder, and values for its names.
// No query is named so.
inline constexpr text substitution_name = "substituted()";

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
  slot_mask rests_before;
  slot_mask rests;
  bool per_element;  // the index is that of the first element of the rest capture being checked
};

enum class demand : std::uint8_t {
  same_names,  // each free name has one binder on both paths
  no_capture,  // an argument of a user's function, which may well substitute for a name
  if_effects,  // `same_names`, for a dropped capture that is kept if it has effects
  no_clash,    // no name with different binders is free in both captures
};

struct scope_check {
  demand what;
  std::uint8_t subject;  // a position; the operator's, for a rest capture
  std::uint8_t other;    // the second position of `no_clash`, or where a rest capture starts
  bool is_rest;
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
};

// The capture whose names a `like` of this slot gives to its copy, or `none`.
constexpr int copied_capture(const resolved::rule& rule, int slot) {
  using resolved::part_kind;
  if (rule.slots[slot].role == resolved::slot_role::matched) return slot;
  int at = rule.slots[slot].definition;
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
    for (int at = 1; at < pattern_.position_count; ++at)
      paths_[at] = into_pattern(pattern_.positions[at].parent, pattern_.positions[at].index, false);
    for (int i = 0; i < pattern_.equality_count; ++i) {
      const resolved::equality& same = pattern_.equalities[i];
      require(demand::same_names, same.first, false, paths_[same.first], paths_[same.second]);
    }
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

  // Equal paths get equal numbers, so most captures are seen not to move.
  constexpr int add_step(const scope_step& step) {
    for (int i = 1; i <= plan_.step_count; ++i) {
      const scope_step& known = steps_[i];
      if (known.outer == step.outer && known.binder == step.binder && known.index == step.index &&
          known.all_names == step.all_names && known.in_result == step.in_result &&
          known.count == step.count && known.rests == step.rests &&
          known.rests_before == step.rests_before && known.per_element == step.per_element) {
        return i;
      }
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
    return add_step({step.outer, step.binder, true, false, 0, 0, 0, 0, false});
  }

  constexpr int into_pattern(int parent, int index, bool per_element) {
    const resolved::position& here = pattern_.positions[parent];
    if (!binds(scoping_at(parent).what)) return paths_[parent];
    scope_step step{};
    step.index = static_cast<std::uint8_t>(index);
    step.count = static_cast<std::uint8_t>(here.arity);
    step.per_element = per_element;
    return into(paths_[parent], parent, step, !here.open_ended());
  }

  constexpr void require(demand what, int subject, bool is_rest, int from, int to, int other = 0) {
    if (from == to || pattern_.positions[subject].op->id == ops::constant.id) return;
    if (plan_.check_count < static_cast<int>(sizeof plan_.checks / sizeof(scope_check))) {
      plan_.checks[plan_.check_count] = {
          what,    static_cast<std::uint8_t>(subject), static_cast<std::uint8_t>(other),
          is_rest, static_cast<std::uint16_t>(from),   static_cast<std::uint16_t>(to)};
    }
    ++plan_.check_count;
  }

  constexpr bool is_matched(int slot) const { return (pattern_.bound & bit(slot)) != 0; }
  constexpr bool is_rest(int slot) const { return rule_.slots[slot].kind == capture_kind::rest; }
  // Whether the pattern does not look inside the capture.
  constexpr bool is_whole(int slot) const {
    return is_matched(slot) &&
           (is_rest(slot) || pattern_.positions[pattern_.slot_position[slot]].op->arity == 0);
  }

  constexpr void move(int slot, int to, demand what) {
    const int at = pattern_.slot_position[slot];
    const int from =
        is_rest(slot) ? into_pattern(at, pattern_.positions[at].arity, true) : paths_[at];
    require(what, at, is_rest(slot), from, to, is_rest(slot) ? pattern_.positions[at].arity : 0);
  }

  // A proof puts its captures in one term, where a name has one meaning.
  constexpr void plan_proof(int condition) {
    slot_mask seen = 0;
    for (int at = condition; at < condition + parts_[condition].size; ++at) {
      const part_kind kind = parts_[at].kind;
      const int slot = parts_[at].slot;
      if (kind != part_kind::capture && kind != part_kind::rest && kind != part_kind::copy)
        continue;
      if (!is_matched(slot) || (seen & bit(slot)) != 0) continue;
      for (slot_mask left = seen; left != 0; left &= left - 1) {
        const int first = pattern_.slot_position[slot];
        const int second = pattern_.slot_position[first_slot(left)];
        require(demand::no_clash, first, false, paths_[first], paths_[second], second);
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
      case part_kind::shared:
        return visit(rule_.slots[own.slot].definition, path, what);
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

  constexpr int under_substitution(int path, const resolved::part& binder) {
    if (binder.kind != part_kind::capture) return path;
    return add_step({static_cast<std::uint16_t>(path),
                     static_cast<std::uint8_t>(pattern_.slot_position[binder.slot]), true, false, 0,
                     0, 0, 0, false});
  }

  constexpr slot_mask rest_at(int at) const {
    return parts_[at].kind == part_kind::rest ? bit(parts_[at].slot) : 0;
  }

  // The copy of a shared part counts as one of the capture behind it. The builder declines if the
  // part has come to bind other names than that.
  constexpr void visit_copy(int at, int path, demand what) {
    const int copied = position_for(parts_[at].slot);
    // A wildcard may turn out to hold a binder.
    const bool may_bind = copied != resolved::none && (pattern_.positions[copied].op->id == 0 ||
                                                       binds(scoping_at(copied).what));
    scope_step step{};
    for (int i = 0; i < parts_[at].operand_count; ++i) {
      const slot_mask rest = rest_at(operand_at(parts_, at, i));
      step.rests |= rest;
      if (rest == 0) ++step.count;
    }
    step.in_result = true;
    for (int i = 0; i < parts_[at].operand_count; ++i) {
      const int operand = operand_at(parts_, at, i);
      step.per_element = rest_at(operand) != 0;
      visit(operand, may_bind ? into(path, copied, step, step.rests == 0) : path, what);
      step.rests_before |= rest_at(operand);
      if (!step.per_element) ++step.index;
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
    for (int at = 0; at < pattern.position_count; ++at) {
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
