// Writes the programs of all of a rule's actions: each arm of each variant, and each proof.
#pragma once

#include <utility>

#include <graft/detail/build/program.hpp>
#include <graft/ir/detail/table.hpp>

namespace graft::detail {

// The effect plan of each arm of a block of variants.
template <int Size>
constexpr table<resolved::effect_plan, Size> plan_effects(const resolved::rule& rule, int block) {
  table<resolved::effect_plan, Size> plans{};
  for (int at = 0, number = block * variants_in_block; at < Size; ++number) {
    for (int arm = 0; arm < rule.arm_count; ++arm)
      plans.at[at++] =
          resolved::effect_planner(rule, rule.variants[number]).run(rule.arms[arm].result);
  }
  return plans;
}

// Variants with the same list entries share their steps, unless those repair other effects.
template <class Ir, class Built>
constexpr void write_programs(const resolved::rule& rule, rule_programs& out) {
  constexpr bool repairs = effectful_ir<Ir> && (sequences_effects<Ir> || evaluates_once<Ir>);
  constexpr resolved::effect_plan no_effects{};
  const auto effects_for = [&](int number, int arm) -> const resolved::effect_plan& {
    if constexpr (effectful_ir<Ir>)
      return out.effect_plans[number / variants_in_block]
                             [arm_action(rule, number % variants_in_block, arm)];
    return no_effects;
  };
  int latest_with[max_variants]{};  // by list step: one more than the variant
  for (int number = 0; number < rule.variant_count; ++number) {
    const int list_step = rule.variants[number].list_step;
    const int alike = std::exchange(latest_with[list_step], number + 1) - 1;
    for (int arm = 0; arm < rule.arm_count; ++arm) {
      rule_programs::program& own = out.actions[arm_action(rule, number, arm)];
      const resolved::effect_plan& effects = effects_for(number, arm);
      const bool is_same = alike != resolved::none && same_plan(effects, effects_for(alike, arm));
      own = is_same || (alike != resolved::none && !repairs)
                ? out.actions[arm_action(rule, alike, arm)]
                : program_writer<Ir, Built>(rule, list_step, out)
                      .run(rule.arms[arm].result, false, effects);
      if (is_same || !effectful_ir<Ir>) continue;
      own.shape.first_effect = static_cast<std::uint32_t>(out.effect_count);
      own.shape.effect_count = static_cast<std::uint8_t>(effects.count);
      for (int i = 0; i < effects.count; ++i) out.effects[out.effect_count++] = effects.units[i];
    }
    for (int proof = 0; alike == resolved::none && proof < rule.proof_count; ++proof) {
      out.actions[proof_action(rule, list_step, proof)] =
          program_writer<Ir, Built>(rule, list_step, out).run(rule.proofs[proof], true, {});
    }
  }
}

}  // namespace graft::detail
