// Which captures a rule moves across binders, worked out at compile time for one variant. At run
// time it remains to ask whether the names of those binders are free in them.
#pragma once

#include <cstdint>

#include <graft/ir/binders.hpp>
#include <graft/match/detail/lower.hpp>

namespace graft::detail::lexical {

// Marks a function in a result whose operands are a body, a binder, and values for its names.
inline constexpr symbol substitution_symbol{"substituted", mix(hash_text("substituted"), 1)};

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
  int arm_end[max_arms +
              1];  // the checks of arm `i` are from `[i]` to `[i + 1]`; all share the first
  int step_count;
  int check_count;
  std::uint64_t positions;  // those that the steps and checks name
};

// With too little room in `Plan`, it only counts.
template <class Ir, class Plan>
class scope_planner {
 public:
  constexpr scope_planner(const lowered_rule& rule, const variant& pattern)
      : nodes_(rule.nodes), size_(rule.size), survey_(rule.survey), pattern_(pattern) {}

  constexpr Plan run() {
    for (int at = 1; at < pattern_.position_count; ++at)
      paths_[at] = into_pattern(pattern_.positions[at].parent, pattern_.positions[at].index, false);
    for (int i = 0; i < pattern_.equality_count; ++i) {
      const equality& same = pattern_.equalities[i];
      require(demand::same_names, same.first, false, paths_[same.first], paths_[same.second]);
    }
    for (int node = 0; node < size_; ++node) {
      if (nodes_[node].what == form::provable) plan_proof(node);
    }
    for (int arm = 0; arm < survey_.arm_count; ++arm) {
      plan_.arm_end[arm] = plan_.check_count;
      used_ = 0;
      visit(survey_.arms[arm].result, 0, demand::same_names);
      for (int slot = 0; effectful_ir<Ir> && slot < survey_.slot_count; ++slot) {
        if ((used_ & bit(slot)) == 0 && is_whole(slot)) move(slot, 0, demand::if_effects);
      }
    }
    plan_.arm_end[survey_.arm_count] = plan_.check_count;
    return plan_;
  }

 private:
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
    plan_.positions |= std::uint64_t{1} << step.binder;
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
    const position& here = pattern_.positions[parent];
    if (!binds(scoping_at(parent).what)) return paths_[parent];
    scope_step step{};
    step.index = static_cast<std::uint8_t>(index);
    step.count = static_cast<std::uint8_t>(here.arity);
    step.per_element = per_element;
    return into(paths_[parent], parent, step, !here.open_ended);
  }

  constexpr void require(demand what, int subject, bool is_rest, int from, int to, int other = 0) {
    if (from == to || pattern_.positions[subject].op->id == ops::constant.id) return;
    if (plan_.check_count < static_cast<int>(sizeof plan_.checks / sizeof(scope_check))) {
      plan_.checks[plan_.check_count] = {
          what,    static_cast<std::uint8_t>(subject), static_cast<std::uint8_t>(other),
          is_rest, static_cast<std::uint16_t>(from),   static_cast<std::uint16_t>(to)};
    }
    ++plan_.check_count;
    plan_.positions |= std::uint64_t{1} << subject;
    if (what == demand::no_clash) plan_.positions |= std::uint64_t{1} << other;
  }

  constexpr bool is_matched(int slot) const {
    return survey_.slots[slot].role == slot_role::matched && (pattern_.bound & bit(slot)) != 0;
  }
  constexpr bool is_rest(int slot) const { return survey_.slots[slot].kind == capture_kind::rest; }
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
  constexpr void plan_proof(int proof) {
    slot_mask seen = 0;
    for (int node = proof + 1; node < proof + nodes_[proof].size; ++node) {
      if (nodes_[node].what != form::capture) continue;
      const int slot = survey_.index[node];
      if (!is_matched(slot) || (seen & bit(slot)) != 0) continue;
      for (slot_mask left = seen; left != 0; left &= left - 1) {
        const int first = pattern_.slot_position[slot];
        const int second = pattern_.slot_position[__builtin_ctz(left)];
        require(demand::no_clash, first, false, paths_[first], paths_[second], second);
      }
      seen |= bit(slot);
    }
  }

  // The position of the captured node at `node`, or -1 for a part of the result.
  constexpr int position_named(int node) const {
    const int slot = survey_.index[node];
    return is_matched(slot) ? pattern_.slot_position[slot] : -1;
  }

  constexpr void visit(int node, int path, demand what) {
    const syntax& part = nodes_[node];
    int first = 0;
    switch (part.what) {
      case form::capture:
        return visit_capture(survey_.index[node], path, what);
      case form::fold:
        return;
      case form::like:
        return visit_copy(node, path, what);
      case form::function:
        if (part.name->id != substitution_symbol.id) {
          what = demand::no_capture;
          break;
        }
        first = 2;
        visit(node + 1, under_substitution(path, position_named(operand_at(nodes_, node, 1))),
              what);
        break;
      case form::named:
      case form::with_type:
        first = 1;
        break;
      default:
        break;
    }
    for (int i = first; i < part.arity; ++i) visit(operand_at(nodes_, node, i), path, what);
  }

  constexpr int under_substitution(int path, int binder) {
    if (binder < 0) return path;
    return add_step({static_cast<std::uint16_t>(path), static_cast<std::uint8_t>(binder), true,
                     false, 0, 0, 0, 0, false});
  }

  constexpr void visit_capture(int slot, int path, demand what) {
    if (survey_.slots[slot].role == slot_role::shared_part)
      return visit(survey_.slots[slot].link, path, what);
    if (!is_matched(slot)) return;
    used_ |= bit(slot);
    move(slot, path, what);
  }

  constexpr slot_mask rest_at(int node) const {
    const bool rest = nodes_[node].what == form::capture && is_rest(survey_.index[node]);
    return rest ? bit(survey_.index[node]) : 0;
  }

  constexpr void visit_copy(int node, int path, demand what) {
    const int copied = position_named(node + 1);
    // A wildcard may turn out to hold a binder.
    const bool may_bind =
        copied >= 0 && (pattern_.positions[copied].op->id == 0 || binds(scoping_at(copied).what));
    scope_step step{};
    for (int i = 1; i < nodes_[node].arity; ++i) {
      const slot_mask rest = rest_at(operand_at(nodes_, node, i));
      step.rests |= rest;
      if (rest == 0) ++step.count;
    }
    step.in_result = true;
    for (int i = 1; i < nodes_[node].arity; ++i) {
      const int operand = operand_at(nodes_, node, i);
      step.per_element = rest_at(operand) != 0;
      visit(operand, may_bind ? into(path, copied, step, step.rests == 0) : path, what);
      step.rests_before |= rest_at(operand);
      if (!step.per_element) ++step.index;
    }
  }

  const syntax* nodes_;
  int size_;
  const rule_survey& survey_;
  const variant& pattern_;
  Plan plan_{};
  scope_step steps_[most_steps]{};
  int paths_[max_positions]{};
  slot_mask used_ = 0;
};

// Most rules name no binder and copy no node, and need no planner.
template <class Ir>
constexpr bool may_cross(const lowered_rule& rule, const variant& pattern) {
  for (int at = 0; at < pattern.position_count; ++at) {
    if (binds(scoping_of_op(typename Ir::binders{}, pattern.positions[at].op->id).what))
      return true;
  }
  for (int node = 0; node < rule.size; ++node) {
    if (rule.nodes[node].what == form::like) return true;
  }
  return false;
}

template <class Ir, int Steps = 0, int Checks = 0>
constexpr scope_plan<Steps, Checks> plan_scopes(const lowered_rule& rule, int variant) {
  if (!may_cross<Ir>(rule, rule.variants[variant].pattern)) return {};
  return scope_planner<Ir, scope_plan<Steps, Checks>>(rule, rule.variants[variant].pattern).run();
}

template <const auto& Rules, int Rule, int Variant, class Ir>
inline constexpr auto scope_counts = plan_scopes<Ir>(lowered<Rules, Rule>, Variant);

template <const auto& Rules, int Rule, int Variant, class Ir>
inline constexpr auto scopes_of =
    plan_scopes<Ir, scope_counts<Rules, Rule, Variant, Ir>.step_count,
                scope_counts<Rules, Rule, Variant, Ir>.check_count>(lowered<Rules, Rule>, Variant);

}  // namespace graft::detail::lexical
