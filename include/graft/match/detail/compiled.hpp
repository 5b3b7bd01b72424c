// The tables that remain of a rule set at run time: names, and result programs for one IR.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>

#include <graft/match/bindings.hpp>

namespace graft::detail {

template <class T, int Size>
struct table {
  T at[Size];
};

template <int Size>
constexpr table<compiled_rule, Size> compile_rules(const lowered_rule* const* rules,
                                                   const rule_entry* entries) {
  table<compiled_rule, Size> compiled{};
  for (int i = 0; i + 1 < Size; ++i) {
    const rule_survey& survey = rules[i]->survey;
    compiled.at[i] = {entries[i].info,
                      rules[i]->always_bound & ~survey.rests,
                      static_cast<std::uint8_t>(survey.slot_count),
                      static_cast<std::uint8_t>(survey.constant_count),
                      static_cast<std::uint8_t>(survey.type_count),
                      static_cast<std::uint8_t>(survey.arm_count),
                      survey.rests != 0,
                      survey.computes,
                      !rules[i]->programs.elaborate && !rules[i]->programs.wide};
  }
  return compiled;
}

template <const auto& Rules>
inline constexpr auto compiled_rules =
    compile_rules<Rules.rule_count + 1>(lowered_set<Rules>::rules, Rules.entries);

template <class Table, int Size>
constexpr table<instruction, Size> link_program(const instruction* code) {
  table<instruction, Size> linked{};
  for (int i = 0; i < Size; ++i) {
    linked.at[i] = code[i];
    if (code[i].code == opcode::build)
      linked.at[i].index = static_cast<std::uint16_t>(Table::find(code[i].data));
  }
  return linked;
}

template <const auto& Rules, int Rule, class Ir>
inline constexpr auto programs = link_program<table_of<Ir>, lowered<Rules, Rule>.programs.size>(
    lowered<Rules, Rule>.programs.code);

// The node that a lambda in a result gives, or nothing if it declines.
template <class Function, class Scope, class Ir, class Context, std::size_t... Argument>
constexpr std::optional<node_t<Ir>> call_for_result(
    const captured<Ir, Context>& match, [[maybe_unused]] std::span<node_t<Ir>> arguments) {
  auto result = call_user<Function, Scope>(match, std::move(arguments[Argument])...);
  if constexpr (is_optional<decltype(result)>) {
    if (!result) return std::nullopt;
    return node_t<Ir>(*std::move(result));
  } else {
    return node_t<Ir>(std::move(result));
  }
}

template <const auto& Rules, int Rule, class Ir, class Context, int At>
consteval result_function<Ir, Context> function_for() {
  constexpr const lowered_rule& rule = lowered<Rules, Rule>;
  constexpr instruction call = rule.programs.code[At];
  if constexpr (call.code != opcode::call || has_null_entry(rule, call.index)) {
    return nullptr;
  } else {
    using names = scope<Rules, Rule, call.index, rule.survey.index[call.data], rule.always_bound>;
    using function = function_at<Rules, rule.nodes[call.data].value>;
    return []<std::size_t... Argument>(std::index_sequence<Argument...>) {
      return &call_for_result<function, names, Ir, Context, Argument...>;
    }(std::make_index_sequence<call.arity>{});
  }
}

// One element for each instruction of the rule's programs.
template <const auto& Rules, int Rule, class Ir, class Context,
          class Indices = std::make_integer_sequence<int, lowered<Rules, Rule>.programs.size>>
struct result_functions;
template <const auto& Rules, int Rule, class Ir, class Context, int... At>
struct result_functions<Rules, Rule, Ir, Context, std::integer_sequence<int, At...>> {
  static constexpr result_function<Ir, Context> at[sizeof...(At)] = {
      function_for<Rules, Rule, Ir, Context, At>()...};
};

// Where the program of an arm starts. Provable conditions are numbered after the arms.
constexpr int program_entry(const lowered_rule& rule, int list_step, int arm) {
  return rule.programs.entries[list_step * (rule.survey.arm_count + rule.survey.proof_count) + arm];
}

constexpr std::uint64_t match_id(const lowered_rule& rule, int index, int variant) {
  const int entry = program_entry(rule, rule.variants[variant].pattern.list_step, 0);
  return static_cast<std::uint64_t>(entry) << 32U |
         static_cast<std::uint64_t>(ordinal(index, variant));
}

template <const auto& Rules, int Rule, class Ir, class Context>
constexpr const result_function<Ir, Context>* calls_of() {
  if constexpr (lowered<Rules, Rule>.survey.computes)
    return result_functions<Rules, Rule, Ir, Context>::at;
  return nullptr;
}

// Tables by rule. The indices are no template argument of theirs: symbols would grow with the set.
template <const auto& Rules, class Ir>
inline constexpr auto program_table = []<int... Rule>(std::integer_sequence<int, Rule...>) {
  return table<const instruction*, sizeof...(Rule) + 1>{{programs<Rules, Rule, Ir>.at...}};
}(count_up<Rules.rule_count>{});

template <const auto& Rules>
inline constexpr auto plan_table = []<int... Rule>(std::integer_sequence<int, Rule...>) {
  return table<const effect_plan*, sizeof...(Rule) + 1>{{effects_of<Rules, Rule>.at...}};
}(count_up<Rules.rule_count>{});

template <const auto& Rules, class Ir, class Context>
inline constexpr auto call_table = []<int... Rule>(std::integer_sequence<int, Rule...>) {
  return table<const result_function<Ir, Context>*, sizeof...(Rule) + 1>{
      {calls_of<Rules, Rule, Ir, Context>()...}};
}(count_up<Rules.rule_count>{});

template <const auto& Rules>
inline constexpr bool computes_results = [] {
  for (const compiled_rule& rule : compiled_rules<Rules>.at) {
    if (rule.computes) return true;
  }
  return false;
}();

// Completes a match with the tables of its rule.
template <const auto& Rules, class Ir, class Context>
GRAFT_INLINE constexpr void look_up_rule(attempt_state<Ir, Context>& at) {
  const unsigned rule = static_cast<unsigned>(at.found) / max_variants;
  const instruction* const code = program_table<Rules, Ir>.at[rule];
  at.rule = compiled_rules<Rules>.at + rule;
  at.program = code + at.entry;
  for (int arm = 0; arm < at.arm; ++at.program) arm += at.program->code == opcode::finish ? 1 : 0;
  if constexpr (effectful_ir<Ir>) {
    at.plan = plan_table<Rules>.at[rule] + (at.found % max_variants * at.rule->arm_count + at.arm);
  }
  if constexpr (computes_results<Rules>) {
    if (at.rule->computes) at.calls = call_table<Rules, Ir, Context>.at[rule] + (at.program - code);
  }
}

}  // namespace graft::detail
