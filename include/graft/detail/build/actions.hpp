// The tables that remain of a set's results at run time: one action for each, and their steps.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include <graft/detail/build/bindings.hpp>
#include <graft/detail/build/write_programs.hpp>
#include <graft/ir/detail/table.hpp>

namespace graft::detail {

template <const auto& Rules>
inline constexpr auto rule_infos = [] {
  table<rule_info, Rules.rule_count> infos{};
  for (int i = 0; i < Rules.rule_count; ++i) infos.at[i] = Rules.entries[i].info;
  return infos;
}();

// The IR that is matched, and the one in which results are built.
template <class Ir, class Built = Ir>
struct translation {
  using source = Ir;
  using target = Built;
};

template <const auto& Rules, int Rule, int Block>
inline constexpr auto effect_block =
    plan_effects<least(resolved_rule<Rules, Rule>.variant_count - Block * variants_in_block,
                       variants_in_block) *
                 resolved_rule<Rules, Rule>.arm_count>(resolved_rule<Rules, Rule>, Block);

template <const auto& Rules, int Rule,
          class Blocks =
              count_up<(resolved_rule<Rules, Rule>.variant_count - 1) / variants_in_block + 1>>
struct effect_blocks;
template <const auto& Rules, int Rule, int... Block>
struct effect_blocks<Rules, Rule, std::integer_sequence<int, Block...>> {
  static constexpr const resolved::effect_plan* all[sizeof...(Block)] = {
      effect_block<Rules, Rule, Block>.at...};
};

template <const auto& Rules, int Rule, bool WithEffects>
inline constexpr const resolved::effect_plan* const* effect_plans_of = nullptr;
template <const auto& Rules, int Rule>
inline constexpr const resolved::effect_plan* const* effect_plans_of<Rules, Rule, true> =
    effect_blocks<Rules, Rule>::all;

template <const auto& Rules, int Rule, class Irs>
inline constexpr stored_programs<room_for_programs<typename Irs::source>(
    resolved_rule<Rules, Rule>)>
    programs_of{
        &write_programs<typename Irs::source, typename Irs::target>,
        resolved_rule<Rules, Rule>,
        {nests_of<Rules>.list(), effect_plans_of<Rules, Rule, effectful_ir<typename Irs::source>>}};

// Where a rule's items start in the tables of its set.
struct item_counts {
  int steps;
  int literals;
  int calls;
  int effects;
  int general_steps;
};

template <const auto& Rules, class Irs, class Indices = count_up<Rules.rule_count>>
struct set_programs;
template <const auto& Rules, class Irs, int... Rule>
struct set_programs<Rules, Irs, std::integer_sequence<int, Rule...>> {
  static constexpr const rule_programs* rules[sizeof...(Rule) + 1] = {
      &static_cast<const rule_programs&>(programs_of<Rules, Rule, Irs>)..., nullptr};
};

template <const auto& Rules, class Irs>
inline constexpr auto first_items = [] {
  table<item_counts, Rules.rule_count> first{};
  item_counts next{};
  for (int i = 0; i < Rules.rule_count; ++i) {
    const rule_programs& own = *set_programs<Rules, Irs>::rules[i];
    first.at[i + 1] = next = {next.steps + own.step_count, next.literals + own.literal_count,
                              next.calls + own.call_count, next.effects + own.effect_count,
                              next.general_steps + own.general_count};
  }
  return first;
}();

template <const auto& Rules, class Irs>
inline constexpr item_counts all_items = first_items<Rules, Irs>.at[Rules.rule_count];

// One array of each rule's programs, joined.
template <const auto& Rules, class Irs, class T, int Size, class Copy>
constexpr table<T, Size> gather_items(const Copy& copy) {
  table<T, Size> all{};
  for (int i = 0; Size != 0 && i < Rules.rule_count; ++i)
    copy(*set_programs<Rules, Irs>::rules[i], first_items<Rules, Irs>.at[i], i, all.at);
  return all;
}

template <const auto& Rules, class Irs>
inline constexpr auto steps_of = gather_items<Rules, Irs, build_step, all_items<Rules, Irs>.steps>(
    [](const rule_programs& own, const item_counts& first, int /*rule*/, build_step* out) {
      for (int i = 0; i < own.step_count; ++i) {
        build_step& step = out[first.steps + i] = own.steps[i];
        if (step.code == build_code::literal || step.code == build_code::identity)
          step.item = static_cast<std::uint16_t>(step.item + first.literals);
        if (step.code == build_code::call)
          step.item = static_cast<std::uint16_t>(step.item + first.calls);
      }
    });

template <const auto& Rules, class Irs>
inline constexpr auto literals_of =
    gather_items<Rules, Irs, scalar, all_items<Rules, Irs>.literals>(
        [](const rule_programs& own, const item_counts& first, int /*rule*/, scalar* out) {
          for (int i = 0; i < own.literal_count; ++i) out[first.literals + i] = own.literals[i];
        });

template <const auto& Rules, class Irs>
inline constexpr auto effects_of =
    gather_items<Rules, Irs, resolved::effect_unit, all_items<Rules, Irs>.effects>(
        [](const rule_programs& own, const item_counts& first, int /*rule*/,
           resolved::effect_unit* out) {
          for (int i = 0; i < own.effect_count; ++i) out[first.effects + i] = own.effects[i];
        });

struct call_site {
  int rule;
  int part;
};

template <const auto& Rules, class Irs>
inline constexpr auto call_sites = gather_items<Rules, Irs, call_site, all_items<Rules, Irs>.calls>(
    [](const rule_programs& own, const item_counts& first, int rule, call_site* out) {
      for (int i = 0; i < own.call_count; ++i) out[first.calls + i] = {rule, own.calls[i]};
    });

// The node that a lambda in a result gives, or nothing if it declines.
template <class Function, class Scope, class Ir, class Context, int... Argument>
constexpr std::optional<node_t<Ir>> call_for_result(
    match_state<Ir, Context>& match, const type_t<Ir>& expected,
    [[maybe_unused]] std::span<node_t<Ir>> arguments) {
  auto result = call_user<Function, Scope>(as_captured(match, expected),
                                           to_hook(match.ir(), arguments[Argument])...);
  if constexpr (is_optional<decltype(result)>) {
    if (!result) return std::nullopt;
    return from_hook(match.ir(), *std::move(result));
  } else {
    return from_hook(match.ir(), std::move(result));
  }
}

template <int Slot, class Ir, class Context>
constexpr std::optional<node_t<Ir>> local_for_result(match_state<Ir, Context>& match,
                                                     const type_t<Ir>& /*expected*/,
                                                     std::span<node_t<Ir>> /*arguments*/) {
  return from_hook(match.ir(), own(hooks(match.ir()), match.nodes[Slot]));
}

// Its `function` builds a node with fields. It is defined with the guards, which compute those.
template <const auto& Rules, int Rule, int At, class Ir, class Context>
struct field_builder;

template <const auto& Rules, int Rule, int At, class Ir, class Context, int... Argument>
constexpr result_function<Ir, Context> function_at(
    std::integer_sequence<int, Argument...> /*arguments*/) {
  constexpr resolved::part own = resolved_rule<Rules, Rule>.all_parts[At];
  if constexpr (own.has_fields) {
    return field_builder<Rules, Rule, At, Ir, Context>::function;
  } else if constexpr (own.kind == resolved::part_kind::local_node) {
    return &local_for_result<own.slot, Ir, Context>;
  } else {
    using function = function_type<own.name>;
    return &call_for_result<function, scope_for<Rules, Rule, At, function>, Ir, Context,
                            Argument...>;
  }
}

// The indices are no template argument of it: symbols would grow with the set.
template <const auto& Rules, class Ir, class Context, class Irs>
inline constexpr auto functions_of = []<int... Call>(std::integer_sequence<int, Call...>) {
  [[maybe_unused]] constexpr const call_site* sites = call_sites<Rules, Irs>.at;
  return table<result_function<Ir, Context>, sizeof...(Call)>{{function_at<
      Rules, sites[Call].rule, sites[Call].part, Ir, Context>(
      count_up<
          resolved_rule<Rules, sites[Call].rule>.all_parts[sites[Call].part].operand_count>{})...}};
}(count_up<all_items<Rules, Irs>.calls>{});

template <const auto& Rules, class Ir, class Context, class Irs>
inline constexpr action_tables<Ir, Context> tables_of{literals_of<Rules, Irs>.at,
                                                      functions_of<Rules, Ir, Context, Irs>.at,
                                                      effects_of<Rules, Irs>.at};

template <const auto& Rules>
inline constexpr int action_count = layout_of<Rules>.first_action[Rules.rule_count];

template <const auto& Rules, class Ir, class Context, class Irs = translation<Ir>>
inline constexpr auto actions_of =
    gather_items<Rules, Irs, action<Ir, Context>, action_count<Rules>>(
        [](const rule_programs& own, const item_counts& first, int rule, action<Ir, Context>* out) {
          const int begin = layout_of<Rules>.first_action[rule];
          for (int i = 0, count = layout_of<Rules>.first_action[rule + 1] - begin; i < count; ++i) {
            action<Ir, Context>& made =
                out[begin + i] = {rule_infos<Rules>.at + rule,
                                  steps_of<Rules, Irs>.at + first.steps + own.actions[i].first_step,
                                  &tables_of<Rules, Ir, Context, Irs>, own.actions[i].shape};
            if constexpr (effectful_ir<Ir>)
              made.shape.first_effect += static_cast<std::uint32_t>(first.effects);
          }
        });

// An action that is known when compiling, with the members of `action` as constants.
template <const auto& Rules, int Index, class Ir, class Context>
struct fixed_action {
  static constexpr const action<Ir, Context>& row = actions_of<Rules, Ir, Context>.at[Index];
  static constexpr const rule_info* rule = row.rule;
  static constexpr const build_step* steps = row.steps;
  static constexpr const action_tables<Ir, Context>* tables = row.tables;
  static constexpr program_shape shape = row.shape;

  constexpr operator const action<Ir, Context>&() const { return row; }
};

template <class Action>
concept is_fixed = requires { Action::row; };

// The action that a search has yielded, as a constant or as a number.
template <const auto& Rules, class Ir, class Context, int Index>
GRAFT_INLINE constexpr fixed_action<Rules, Index, Ir, Context> action_at(
    std::integral_constant<int, Index> /*index*/) {
  return {};
}
template <const auto& Rules, class Ir, class Context>
GRAFT_INLINE constexpr const action<Ir, Context>& action_at(int index) {
  return actions_of<Rules, Ir, Context>.at[index];
}

}  // namespace graft::detail
