// What is left to do for the variants that pass a sieve. It is data, run by one function for all
// rules: only guards and folds are code, and equal ones share it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <graft/match/detail/decide.hpp>
#include <graft/match/detail/scoping.hpp>
#include <graft/match/detail/sieve.hpp>

namespace graft::detail {

GRAFT_INLINE constexpr unsigned lowest_bit(std::uint64_t bits) {
  return static_cast<unsigned>(__builtin_ctzll(bits));
}

// Gives the arm, or -1.
template <class At>
using decider = int (*)(At&);

template <class At>
struct candidate {
  sieve_check check;   // the first
  decider<At> decide;  // never null: under UBSan, g++ cannot test that at compile time
  std::int32_t ordinal;
  std::uint16_t result;  // of its first arm, in `programs`
  std::uint16_t slots;   // in `holders`: how many captures it has, and then their registers
};

template <class At>
struct candidate_tables {
  const candidate<At>* candidates;
  const sieve_check* checks;
  const std::uint8_t* holders;
  const instruction* programs;
  const compiled_rule* rules;
  const effect_plan* const* plans;  // by rule, on an IR with effects
};

template <bool AnyByValue, class At>
GRAFT_INLINE constexpr bool passes(const At& at, const sieve_check& check) {
  using ir = typename At::traits;
  const view_t<ir> left = at.registers[check.first];
  const view_t<ir> right = at.registers[check.second];
  if (effectful_ir<ir> && check.what == check_kind::pure) return !has_effects(at.ir, left);
  if constexpr (AnyByValue) {
    if (check.what == check_kind::equal_by_value)
      return equal_by_value(at.ir, left, right) && !has_effects(at.ir, left);
  }
  return equal_views<true>(at.ir, left, right) && !has_effects(at.ir, left);
}

// If a check fails, the variants that need it leave `live`.
template <bool AnyByValue, class At>
GRAFT_INLINE constexpr bool passes_all(const At& at, const sieve_check* check,
                                       const candidate_tables<At>& tables, row_mask& live) {
  for (; check->what != check_kind::none; check = tables.checks + check->next) {
    if (passes<AnyByValue>(at, *check)) continue;
    live &= check->spared;
    return false;
  }
  return true;
}

template <class At>
GRAFT_INLINE constexpr bool take_match(At& at, const candidate<At>& next,
                                       const candidate_tables<At>& tables) {
  if (at.resume > next.ordinal) return false;
  const std::uint8_t* const holders = tables.holders + next.slots;
  for (std::size_t slot = holders[0]; slot != 0; --slot)
    at.captures[slot - 1] = at.registers[holders[slot]];
  const int arm = next.decide(at);
  if (arm < 0) return false;
  const instruction* result = tables.programs + next.result;
  for (int skipped = 0; skipped < arm; ++skipped) result += result[1].data;
  const std::uint32_t rule = static_cast<std::uint32_t>(next.ordinal) / max_variants;
  at.found = next.ordinal;
  at.arm = arm;
  at.rule = tables.rules + rule;
  at.result = result;
  if constexpr (effectful_ir<typename At::traits>)
    at.plan = tables.plans[rule] + (next.ordinal % max_variants * at.rule->arm_count + arm);
  return true;
}

// Tries the variants in `live`, which is not empty, in order.
template <bool AnyByValue, class At>
GRAFT_NOINLINE constexpr bool try_candidates(At& at, row_mask live,
                                             const candidate_tables<At>& tables) {
  do {
    const candidate<At>& next = tables.candidates[lowest_bit(live)];
    if (!passes_all<AnyByValue>(at, &next.check, tables, live)) continue;
    if (take_match(at, next, tables)) return true;
    live &= live - 1;
  } while (live != 0);
  return false;
}

template <class Decision, class At>
constexpr int decide(At& at) {
  return Decision::template choose<true>(at);
}

// Whether the variant has rest captures, lambdas in its result, or captures that cross a binder.
template <class Ir>
constexpr bool is_elaborate(const row& one) {
  if (one.owner->survey.rests != 0 || one.owner->survey.computes) return true;
  if constexpr (binder_ir<Ir>) return lexical::may_cross<Ir>(*one.owner, *one.pattern);
  return false;
}

// What `decide_elaborately` needs of a variant at run time.
struct elaboration {
  std::uint8_t holders[max_positions];
  int position_count;
  slot_mask rests;
  std::uint8_t rest_from[max_slots];
  std::uint16_t entries[max_arms];
};

constexpr elaboration elaborate(const row& one, const std::uint8_t* holders) {
  const variant& pattern = *one.pattern;
  elaboration made{{}, pattern.position_count, one.owner->survey.rests & pattern.bound, {}, {}};
  for (int at = 0; at < pattern.position_count; ++at) made.holders[at] = holders[at];
  for (slot_mask left = made.rests; left != 0; left &= left - 1) {
    const int slot = __builtin_ctz(left);
    made.rest_from[slot] =
        static_cast<std::uint8_t>(pattern.positions[pattern.slot_position[slot]].arity);
  }
  for (int arm = 0; arm < one.owner->survey.arm_count; ++arm)
    made.entries[arm] =
        static_cast<std::uint16_t>(program_entry(*one.owner, pattern.list_step, arm));
  return made;
}

template <class Sieve, int Row>
inline constexpr elaboration elaboration_of =
    elaborate(Sieve::plan.rows[Row], Sieve::plan.holders[Row]);

template <const auto& Rules, int Rule, int Variant, const elaboration& Own, class At>
constexpr int decide_elaborately(At& at) {
  using ir = typename At::traits;
  for (slot_mask left = Own.rests; left != 0; left &= left - 1)
    at.rest_from[__builtin_ctz(left)] = Own.rest_from[__builtin_ctz(left)];
  const int arm = decltype(decision_of<Rules, Rule, Variant>())::template choose<true>(at);
  if (arm < 0) return arm;
  if constexpr (crosses_binders<Rules, Rule, Variant, ir>) {
    registers<ir> regs;
    for (int i = 1; i < Own.position_count; ++i) regs.at[i].node = at.registers[Own.holders[i]];
    if (!scopes_allow<Rules, Rule, Variant>(at, regs, arm)) return -1;
  }
  if constexpr (lowered<Rules, Rule>.survey.computes)
    at.calls = result_functions<Rules, Rule, ir, typename At::context_type>::at + Own.entries[arm];
  return arm;
}

}  // namespace graft::detail
