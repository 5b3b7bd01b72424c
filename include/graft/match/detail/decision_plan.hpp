// Lists the checks of one variant, and reads them and their parts as the types of decision.hpp.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <graft/detail/lower/fit.hpp>
#include <graft/match/detail/decision.hpp>
#include <graft/match/detail/rows.hpp>

namespace graft::detail {

enum class check_kind : std::uint8_t {
  renamed,         // the equality `subject` holds, but for bound names
  borrow_boolean,  // new comparisons take the type of the one at position `subject`
  part,            // the part `subject` holds, or has a value
  single_use,      // the node in slot `subject` has no other user
  scopes,          // every name keeps its meaning in the arm `subject`
};

struct decision_check {
  check_kind kind;
  int subject;
};

// Stage 0 comes before an arm is chosen, and the others are the arms.
struct decision_plan {
  decision_check checks[2 * max_rule_nodes + max_arms * max_slots];
  int stage_start[max_arms + 2];

  constexpr int size_of(int stage) const { return stage_start[stage + 1] - stage_start[stage]; }
};

// The position of the matched node whose type new comparisons take, or `none`.
template <class Ir>
constexpr int boolean_position(const resolved::rule& rule, const resolved::variant& pattern) {
  if (!borrows_boolean_type<Ir>) return resolved::none;
  const std::uint64_t root = pattern.positions[0].op->id;
  const bool is_logical =
      root == ops::logical_and.id || root == ops::logical_or.id || root == ops::logical_not.id;
  int at = 0;
  while (!is_logical && at < pattern.all_positions && !pattern.positions[at].op->has(comparison))
    ++at;
  if (at == pattern.all_positions) return resolved::none;
  const resolved::part* const parts = rule.parts(pattern.list_step);
  for (int i = rule.arms[0].result; !rule.computes && i < rule.part_count; ++i) {
    if (parts[i].type.boolean) return at;
  }
  return rule.computes ? at : resolved::none;
}

// Whether the variant has any check that depends on more than its rule and its list entries.
template <class Ir>
constexpr bool has_own_checks(const resolved::rule& rule, const resolved::variant& pattern) {
  return pattern.guard_count != 0 || pattern.single_uses != 0 || pattern.compares_names ||
         (borrows_boolean_type<Ir> && boolean_position<Ir>(rule, pattern) != resolved::none) ||
         (binder_ir<Ir> && lexical::plan_scopes<Ir>(rule, pattern).check_count != 0);
}

template <class Ir>
constexpr decision_plan plan_decision(const resolved::rule& rule,
                                      const resolved::variant& pattern) {
  decision_plan plan{};
  decision_check* next = plan.checks;
  for (int i = 0; pattern.compares_names && i < pattern.all_equalities; ++i) {
    if (pattern.equalities[i].how == sameness::renamed) *next++ = {check_kind::renamed, i};
  }
  if (const int at = boolean_position<Ir>(rule, pattern); at != resolved::none)
    *next++ = {check_kind::borrow_boolean, at};
  for (int i = 0; i < pattern.guard_count; ++i) *next++ = {check_kind::part, pattern.guards[i]};
  for (int i = 0; i < rule.clause_count; ++i) *next++ = {check_kind::part, rule.clauses[i]};
  const bool crosses = binder_ir<Ir> && lexical::plan_scopes<Ir>(rule, pattern).check_count != 0;
  for (int number = 0; number < rule.arm_count; ++number) {
    const resolved::arm& arm = rule.arms[number];
    plan.stage_start[number + 1] = static_cast<int>(next - plan.checks);
    for (int i = 0; i < arm.clause_count; ++i)
      *next++ = {check_kind::part, rule.clauses[arm.first_clause + i]};
    for (slot_mask left = arm.new_nodes > 1 ? pattern.single_uses : 0; left != 0; left &= left - 1)
      *next++ = {check_kind::single_use, first_slot(left)};
    for (int i = 0; i < rule.preparation_count; ++i) {
      if (rule.preparations[i].result == arm.result)
        *next++ = {check_kind::part, rule.preparations[i].part};
    }
    if (crosses) *next++ = {check_kind::scopes, number};
  }
  plan.stage_start[rule.arm_count + 1] = static_cast<int>(next - plan.checks);
  return plan;
}

// Preparation number `index` of the result at `result`, or their count if there are not so many.
constexpr int find_preparation(const resolved::rule& rule, int result, int index) {
  int seen = 0;
  for (int i = 0; i < rule.preparation_count; ++i) {
    if (rule.preparations[i].result == result && seen++ == index) return rule.preparations[i].part;
  }
  return seen;
}

// Reading parts. `At` counts through all list steps. These classes are keyed on the rule, so they
// hold nothing but the `type` that they find.

// A rule of a set as one type, which is cheaper to pass to a template than the set and a number.
template <const auto& Rules, int Number>
struct rule_in {
  static constexpr const auto& set = Rules;
  static constexpr int number = Number;
  static constexpr const resolved::rule& rule = resolved_rule<Rules, Number>;
  static constexpr const resolved::part* parts = rule.all_parts;
};

template <class Own, int At, resolved::part_kind = Own::parts[At].kind,
          class = count_up<Own::parts[At].operand_count>>
struct read_value;
template <class Own, int At, resolved::part_kind = Own::parts[At].kind>
struct read_check {
  using type = ast::holds<typename read_value<Own, At>::type>;
};

#define GRAFT_PART Own::parts[At]
#define GRAFT_OPERAND(which) typename read_value<Own, operand_at(Own::parts, At, which)>::type
#define GRAFT_READ_VALUE(kind)              \
  template <class Own, int At, int... Each> \
  struct read_value<Own, At, resolved::part_kind::kind, std::integer_sequence<int, Each...>>
#define GRAFT_READ_CHECK(kind) \
  template <class Own, int At> \
  struct read_check<Own, At, resolved::part_kind::kind>

template <const symbol* Op, class... Operands>
auto operation_for() {
  if constexpr (Op->id == ops::logical_and.id || Op->id == ops::logical_or.id) {
    return ast::connective<truth_of(Op->id == ops::logical_or.id), Operands...>{};
  } else if constexpr (Op->id == ops::logical_not.id) {
    return ast::negation<Operands...>{};
  } else if constexpr (Op->id == ops::select.id) {
    return ast::selection<Operands...>{};
  } else if constexpr (sizeof...(Operands) == 2) {
    return ast::binary<op_of<Op>, Operands...>{};
  } else {
    return ast::operation<op_of<Op>, Operands...>{};
  }
}

template <class Own, int At, int First = At - At % Own::rule.part_count,
          class = count_up<find_preparation(Own::rule, At - First + 1, resolved::none)>>
struct read_proof;
template <class Own, int At, int First, int... Each>
struct read_proof<Own, At, First, std::integer_sequence<int, Each...>> {
  using type = ast::proof<
      Own::set,
      layout_of<Own::set>.first_action[Own::number] +
          proof_action(Own::rule, At / Own::rule.part_count, GRAFT_PART.proof),
      typename read_check<Own, First + find_preparation(Own::rule, At - First + 1, Each)>::type...>;
};

// clang-format off
GRAFT_READ_VALUE(capture) {
  using type = std::conditional_t<Own::rule.slot_table[GRAFT_PART.slot].kind == capture_kind::constant,
                                  ast::constant<GRAFT_PART.slot>, ast::node<GRAFT_PART.slot>>;
};
GRAFT_READ_VALUE(local) { using type = ast::local<GRAFT_PART.constant>; };
GRAFT_READ_VALUE(local_type) { using type = ast::local_type<GRAFT_PART.stated>; };
GRAFT_READ_VALUE(local_node) { using type = ast::node<GRAFT_PART.slot>; };
GRAFT_READ_VALUE(payload) { using type = ast::field_of<function_type<GRAFT_PART.name>, GRAFT_PART.slot>; };
GRAFT_READ_VALUE(op_value) { using type = ast::op_value<op_of<&node_op(*GRAFT_PART.name)>>; };
GRAFT_READ_VALUE(rest) { using type = ast::rest<GRAFT_PART.slot>; };
GRAFT_READ_VALUE(length) { using type = ast::length<GRAFT_PART.slot>; };
GRAFT_READ_VALUE(all_fit) { using type = ast::fits<fit_rules<Own::set, Own::number, At>, false, GRAFT_PART.slot, GRAFT_PART.visible>; };
GRAFT_READ_VALUE(any_fits) { using type = ast::fits<fit_rules<Own::set, Own::number, At>, true, GRAFT_PART.slot, GRAFT_PART.visible>; };
GRAFT_READ_VALUE(constant_type) { using type = ast::constant_type<GRAFT_PART.slot>; };
GRAFT_READ_VALUE(literal) { using type = ast::literal<GRAFT_PART.literal.type.code, GRAFT_PART.literal.bits>; };
GRAFT_READ_VALUE(operation) { using type = decltype(operation_for<GRAFT_PART.name, GRAFT_OPERAND(Each)...>()); };
GRAFT_READ_VALUE(proof) : read_proof<Own, At> {};
GRAFT_READ_VALUE(type_of) { using type = ast::type_of<GRAFT_PART.slot>; };
GRAFT_READ_VALUE(root_type) { using type = ast::root_type; };
GRAFT_READ_VALUE(type_literal) { using type = ast::type_literal<GRAFT_PART.literal.type.code, GRAFT_PART.literal.type.bits>; };
GRAFT_READ_VALUE(call) {
  using function = function_type<GRAFT_PART.name>;
  using type = ast::call<function, scope_for<Own::set, Own::number, At, function>, GRAFT_OPERAND(Each)...>;
};
GRAFT_READ_VALUE(predicate) {
  using function = function_type<GRAFT_PART.name>;
  using type = ast::call<function, scope_for<Own::set, Own::number, At, function>, ast::node<GRAFT_PART.slot>>;
};

GRAFT_READ_CHECK(define_local) { using type = ast::keep_constant<GRAFT_PART.constant, GRAFT_OPERAND(0)>; };
GRAFT_READ_CHECK(define_type) { using type = ast::keep_type<GRAFT_PART.stated, GRAFT_OPERAND(0)>; };
GRAFT_READ_CHECK(define_node) { using type = ast::keep_node<GRAFT_PART.slot, Own::rule.slot_table[GRAFT_PART.slot].kept_at, GRAFT_OPERAND(0)>; };
GRAFT_READ_CHECK(fold) { using type = ast::keep_constant<GRAFT_PART.constant, GRAFT_OPERAND(0)>; };
GRAFT_READ_CHECK(with_type) { using type = ast::keep_type<GRAFT_PART.stated, GRAFT_OPERAND(0)>; };
// clang-format on

#undef GRAFT_READ_CHECK
#undef GRAFT_READ_VALUE
#undef GRAFT_OPERAND
#undef GRAFT_PART

// Where a search has not said otherwise, a position has the register of its own number.
struct own_registers {
  static constexpr std::uint8_t of(int position) { return static_cast<std::uint8_t>(position); }
};

template <const auto& Rules, int Rule, int Variant, class Ir, class Registers>
struct decision_reader {
  static constexpr const resolved::rule& rule = resolved_rule<Rules, Rule>;
  static constexpr decision_plan plan = plan_decision<Ir>(rule, rule.variants[Variant]);

  // These functions are only asked for their type.

  template <int Arm, int... Position>
  static auto scopes(std::integer_sequence<int, Position...> /*positions*/) {
    // As a stated return type, this would be planned for every rule.
    return ast::scopes_hold<lexical::scopes_of<Rules, Rule, Variant, Ir>, Arm,
                            Registers::of(Position)...>{};
  }

  template <check_kind Kind, int Subject>
  static auto read() {
    if constexpr (Kind == check_kind::part) {
      return
          typename read_check<rule_in<Rules, Rule>,
                              rule.variants[Variant].list_step * rule.part_count + Subject>::type{};
    } else if constexpr (Kind == check_kind::renamed) {
      constexpr resolved::equality same = rule.variants[Variant].equalities[Subject];
      return ast::equal_but_for_names<Registers::of(same.first), Registers::of(same.second)>{};
    } else if constexpr (Kind == check_kind::borrow_boolean) {
      return ast::borrow_boolean<Registers::of(Subject)>{};
    } else if constexpr (Kind == check_kind::single_use) {
      return ast::used_once<Subject>{};
    } else {
      return scopes<Subject>(count_up<rule.variants[Variant].all_positions>{});
    }
  }

  template <int Stage, int... Each>
  static auto stage(std::integer_sequence<int, Each...> /*checks*/)
      -> ast::stage<Stage == 0 ? 0 : rule.arms[Stage == 0 ? 0 : Stage - 1].clause_count,
                    decltype(read<plan.checks[plan.stage_start[Stage] + Each].kind,
                                  plan.checks[plan.stage_start[Stage] + Each].subject>())...>;

  template <int... Stage>
  static auto stages(std::integer_sequence<int, Stage...> /*stages*/)
      -> ast::decision<decltype(stage<Stage>(count_up<plan.size_of(Stage)>{}))...>;

  using type = decltype(stages(count_up<rule.arm_count + 1>{}));
};

struct no_decision {
  using type = ast::decision<ast::stage<0>, ast::stage<0>>;
};

// The first variant that decides as this one does, or `none` if it has nothing to decide.
template <class Ir>
constexpr int deciding_variant(const resolved::rule& rule, int number) {
  const resolved::variant& pattern = rule.variants[number];
  if (has_own_checks<Ir>(rule, pattern)) return number;
  if (!rule.conditional) return resolved::none;
  int first = 0;
  while (rule.variants[first].list_step != pattern.list_step ||
         (first != number && has_own_checks<Ir>(rule, rule.variants[first])))
    ++first;
  return first;
}

template <const auto& Rules, int Rule, int Variant, class Ir,
          int Deciding = deciding_variant<Ir>(resolved_rule<Rules, Rule>, Variant)>
using decision_of =
    typename std::conditional_t<Deciding == resolved::none, no_decision,
                                decision_reader<Rules, Rule, Deciding, Ir, own_registers>>::type;

}  // namespace graft::detail
