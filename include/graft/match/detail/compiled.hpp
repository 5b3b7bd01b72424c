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

constexpr bool is_plain(const lowered_rule& rule) {
  return !rule.programs.elaborate && rule.programs.widest <= max_plain_operands &&
         rule.survey.slot_count <= max_plain_slots &&
         rule.survey.constant_count <= max_plain_constants && rule.survey.type_count == 0;
}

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
                      static_cast<std::uint8_t>(survey.arm_count),
                      static_cast<std::uint8_t>(survey.type_count),
                      survey.rests != 0,
                      survey.computes,
                      is_plain(*rules[i])};
  }
  return compiled;
}

template <const auto& Rules>
inline constexpr auto compiled_rules =
    compile_rules<Rules.rule_count + 1>(lowered_set<Rules>::rules, Rules.entries);

// Gives operators their kinds. Unless the IR has a say in types, also points each instruction
// straight at the source of its type.
template <class Ir>
constexpr void link_program(const lowered_rule& rule, const instruction* code, int size,
                            instruction* linked) {
  for (int i = 0; i < size; ++i) {
    instruction& own = linked[i] = code[i];
    if (own.code == opcode::build)
      own.data = static_cast<std::uint16_t>(table_of<Ir>::find(op_built_by(rule, own).id));
    for (int from = i; !overrides_some_type<Ir> && own.source() == type_source::instruction;) {
      const instruction& source = code[from += own.link];
      own.link = source.link;
      own.flags = static_cast<std::uint8_t>((own.flags & ~flag::source) |
                                            (source.flags & (flag::source | flag::boolean)));
    }
  }
}

template <const auto& Rules, int Rule, class Ir>
inline constexpr auto programs = [] {
  constexpr int size = lowered<Rules, Rule>.programs.size;
  table<instruction, size> linked{};
  link_program<Ir>(lowered<Rules, Rule>, lowered<Rules, Rule>.programs.code, size, linked.at);
  return linked;
}();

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
  constexpr int list_step = call.data / rule.size;
  constexpr int node = call.data % rule.size;
  if constexpr (call.code != opcode::call || has_null_entry(rule, list_step)) {
    return nullptr;
  } else {
    using names = scope<Rules, Rule, list_step, rule.survey.index[node], rule.always_bound>;
    using function = function_at<Rules, rule.nodes[node].value>;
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

// By rule. The indices are no template argument of it: symbols would grow with the set.
template <const auto& Rules>
inline constexpr auto plan_table = []<int... Rule>(std::integer_sequence<int, Rule...>) {
  return table<const effect_plan*, sizeof...(Rule) + 1>{{effects_of<Rules, Rule>.at...}};
}(count_up<Rules.rule_count>{});

}  // namespace graft::detail
