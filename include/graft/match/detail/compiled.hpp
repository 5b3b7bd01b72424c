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
                      survey.rests != 0};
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
constexpr result_function<Ir, Context> function_for() {
  constexpr const lowered_rule& rule = lowered<Rules, Rule>;
  constexpr instruction call = rule.programs.code[At];
  if constexpr (call.code != opcode::call) {
    return nullptr;
  } else if constexpr (has_null_entry(rule, call.index)) {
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

}  // namespace graft::detail
