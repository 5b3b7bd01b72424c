// What saturation keeps of each variant at run time, and the rules that it refuses when compiling.
#pragma once

#include <cstdint>
#include <utility>

#include <graft/match/detail/decision_plan.hpp>
#include <graft/match/detail/rows.hpp>
#include <graft/match/detail/validate.hpp>

namespace graft::detail::eqsat {

// What guards and results get to see of the captures.
enum class sight : std::uint8_t {
  nothing,  // but their types
  heads,    // a node with the right operator, payload and type
  terms,    // a whole term of the class
};

struct position_row {
  std::uint8_t first;  // the position of its first operand
  std::uint8_t arity;
  std::uint8_t same_as;  // a position with an operator that it must equal, or else itself
  bool is_chosen;        // the pattern has an operator here
};

template <class Ir, class Context>
struct variant_row {
  std::size_t rule;
  int first_action;
  decider<Ir, Context> choose_arm;  // null if there is nothing to decide
  const position_row* positions;
  const std::uint8_t* slot_positions;
  int position_count;
  int slot_count;
  std::size_t local_nodes;
  sight needs;
  bool builds_term;  // its results can only be made in the IR itself
};

constexpr position_row position_row_of(const resolved::variant& pattern, int at) {
  const resolved::position& here = pattern.positions[at];
  int same_as = at;
  for (int i = 0; i < pattern.equality_count && here.op->id == 0; ++i) {
    const resolved::equality& same = pattern.equalities[i];
    const int other = same.first == at ? same.second : same.second == at ? same.first : at;
    if (same.how != sameness::by_value && pattern.positions[other].op->id != 0) same_as = other;
  }
  return {static_cast<std::uint8_t>(here.first), static_cast<std::uint8_t>(here.arity),
          static_cast<std::uint8_t>(same_as), here.op->id != 0};
}

template <class Ir>
constexpr bool needs_real_nodes(const rule_programs& programs) {
  for (int at = 0; at < programs.step_count; ++at) {
    const build_step& step = programs.steps[at];
    if (step.general || step.converts || step.code == build_code::call ||
        step.code == build_code::copy || step.code == build_code::require_names)
      return true;
  }
  return types_new_nodes<Ir>;
}

template <position_row... Rows>
inline constexpr position_row position_rows[] = {Rows...};
template <int... Positions>
inline constexpr std::uint8_t slot_rows[] = {static_cast<std::uint8_t>(Positions)..., 0};

template <const auto& Rules, int Rule, int Variant, class Ir, class Context, int... At, int... Slot>
constexpr variant_row<Ir, Context> make_row(std::integer_sequence<int, At...> /*positions*/,
                                            std::integer_sequence<int, Slot...> /*slots*/) {
  constexpr bool decides = !std::same_as<decision_of<Rules, Rule, Variant, Ir>, no_decision::type>;
  decider<Ir, Context> choose_arm = nullptr;
  if constexpr (decides) choose_arm = &decide<decision_of<Rules, Rule, Variant, Ir>, Ir, Context>;
  const resolved::rule& rule = resolved_rule<Rules, Rule>;
  const bool builds_term = needs_real_nodes<Ir>(programs_of<Rules, Rule, translation<Ir>>);
  const bool reads_terms = builds_term || rule.calls_functions || rule.local_node_count != 0 ||
                           rule.variants[Variant].compares_names;
  return {Rule,
          layout_of<Rules>.first_action[Rule] + arm_action(rule, Variant, 0),
          choose_arm,
          position_rows<position_row_of(resolved_rule<Rules, Rule>.variants[Variant], At)...>,
          slot_rows<position_for(resolved_rule<Rules, Rule>.variants[Variant], Slot)...>,
          sizeof...(At),
          sizeof...(Slot),
          static_cast<std::size_t>(rule.local_node_count),
          reads_terms ? sight::terms
          : decides   ? sight::heads
                      : sight::nothing,
          builds_term};
}

template <const auto& Rules, int Rule, int Variant, class Ir, class Context>
inline constexpr variant_row<Ir, Context> row_of = make_row<Rules, Rule, Variant, Ir, Context>(
    count_up<resolved_rule<Rules, Rule>.variants[Variant].position_count>{},
    count_up<resolved_rule<Rules, Rule>.matched_slots>{});

// Every rule gets its turn in an e-graph, so none can hide another.
template <const auto& Rules, class Ir>
struct saturation_mistakes {
  static constexpr const auto& rules = Rules;

  static constexpr fault of(int number) {
    const resolved::rule& own = *resolved_set<Rules>::rules[number];
    if (own.problem.what != mistake::none) return own.problem;
    if (own.has_lists) return {mistake::not_for_egraphs, "a list pattern"};
    if (own.proof_count != 0) return {mistake::not_for_egraphs, "provable"};
    if (own.must_simplify) return {mistake::not_for_egraphs, "must_simplify"};
    if (own.counts_uses) return {mistake::not_for_egraphs, "a count of uses"};
    return missing_from<Ir, true>(own);
  }
};

template <const auto& Rules, class Ir>
inline constexpr findings saturation_findings =
    joined({check_names(Rules), all_findings<saturation_mistakes<Rules, Ir>>});

// As `validated`.
template <const auto& Rules, class Ir>
constexpr bool can_saturate() {
  if constexpr (saturation_findings<Rules, Ir>.count != 0) {
    GRAFT_REPORT_ALL((saturation_findings<Rules, Ir>));
    return false;
  }
  return true;
}

}  // namespace graft::detail::eqsat
