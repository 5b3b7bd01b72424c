// Lowers a rule to its variants and result programs, in one constant evaluation for each rule.
#pragma once

#include <cstdint>
#include <type_traits>

#include <boost/mp11/algorithm.hpp>

#include <graft/match/detail/program.hpp>
#include <graft/match/detail/surveyor.hpp>
#include <graft/match/detail/variant.hpp>
#include <graft/pattern/rule.hpp>

namespace graft::detail {

// A hash of each operator or literal test with the path to it, to find similar patterns quickly.
struct digest {
  std::uint64_t features[2 * max_positions + 1];
  int count;
  std::uint64_t deepest;
  std::uint64_t bits;  // one for each feature
};

struct lowered_variant {
  variant pattern;
  digest summary;
  std::uint64_t hash;  // only in a rule with several
};

constexpr void summarise(const syntax* nodes, const variant& pattern, digest& out) {
  std::uint64_t paths[max_positions]{};
  std::uint64_t feature = 0;
  std::uint64_t bits = 0;
  int count = 0;
  for (int at = 0; at < pattern.position_count; ++at) {
    const position& here = pattern.positions[at];
    if (here.op->id == 0) continue;
    feature =
        (paths[here.parent] + static_cast<std::uint64_t>(here.index)) * 0x9e3779b97f4a7c15ULL +
        here.op->id;
    bits |= std::uint64_t{1} << ((out.features[count++] = paths[at] = feature) >> 58U);
    if (here.literal < 0) continue;
    feature = mix(feature, static_cast<std::uint64_t>(nodes[here.literal].value));
    bits |= std::uint64_t{1} << ((out.features[count++] = feature) >> 58U);
  }
  out.count = count;
  out.deepest = feature;
  out.bits = bits;
}

// Megabytes in size, but sparse at compile time, so it must never reach an object file: even a
// local constexpr reference to one does that at -O0. Run-time code lowers into one on the heap.
struct lowered_rule {
  const syntax* nodes;
  int size;
  rule_survey survey;
  fault problem;
  lowered_variant variants[max_variants];
  int variant_count;
  program_list programs;
  slot_mask always_bound;
  bool may_repeat_root;  // a lambda gives the whole result, which may be the subject itself
};

// Where the program of an arm starts. Provable conditions are numbered after the arms.
constexpr int program_entry(const lowered_rule& rule, int list_step, int arm) {
  return rule.programs.entries[list_step * (rule.survey.arm_count + rule.survey.proof_count) + arm];
}

// The instruction that gives the result of an arm.
constexpr int result_root(const lowered_rule& rule, int variant, int arm) {
  int last = program_entry(rule, rule.variants[variant].pattern.list_step, arm);
  while (rule.programs.code[last + 1].code != opcode::finish) ++last;
  return last;
}

constexpr bool has_decision(const lowered_rule& rule, const variant& pattern) {
  return rule.survey.needs_decision || pattern.guard_count != 0 || pattern.single_uses != 0;
}

// The operator of a `build` instruction that is not yet linked.
constexpr const symbol& op_built_by(const lowered_rule& rule, const instruction& build) {
  return *op_at(rule.nodes, rule.survey, build.data % rule.size, build.data / rule.size);
}

constexpr bool has_null_entry(const lowered_rule& rule, int list_step) {
  for (int at = 0; rule.survey.choice_count != 0 && at < rule.size; ++at) {
    if (rule.nodes[at].what == form::op_list &&
        op_at(rule.nodes, rule.survey, at, list_step)->id == no_op.id) {
      return true;
    }
  }
  return false;
}

constexpr std::uint64_t hash_of(const variant& pattern, const digest& summary) {
  std::uint64_t hash = summary.bits + static_cast<std::uint64_t>(pattern.list_step);
  for (int at = 0; at < pattern.position_count; ++at) {
    const position& here = pattern.positions[at];
    hash = (hash ^ here.op->id) * 0x9e3779b97f4a7c15ULL + here.slots;
  }
  return hash;
}

constexpr bool same_literal(const syntax& first, const syntax& second) {
  return first.value == second.value && first.detail == second.detail;
}

constexpr bool same_position(const syntax* nodes, const position& first, const position& second) {
  return first.op->id == second.op->id && first.arity == second.arity &&
         first.open_ended == second.open_ended && first.slots == second.slots &&
         (first.literal == second.literal ||
          (first.literal >= 0 && second.literal >= 0 &&
           same_literal(nodes[first.literal], nodes[second.literal])));
}

constexpr bool same_variant(const syntax* nodes, const variant& first, const variant& second) {
  bool same = first.list_step == second.list_step && first.single_uses == second.single_uses &&
              first.bound == second.bound && first.position_count == second.position_count &&
              first.equality_count == second.equality_count &&
              first.guard_count == second.guard_count;
  for (int i = 0; same && i < first.position_count; ++i)
    same = same_position(nodes, first.positions[i], second.positions[i]);
  for (int i = 0; same && i < first.equality_count; ++i)
    same = first.equalities[i] == second.equalities[i];
  for (int i = 0; same && i < first.guard_count; ++i) same = first.guards[i] == second.guards[i];
  for (slot_mask left = first.bound; same && left != 0; left &= left - 1)
    same = first.slot_position[__builtin_ctz(left)] == second.slot_position[__builtin_ctz(left)];
  return same;
}

// Every capture that the rule names must be bound whichever alternative matched.
constexpr fault find_unbound(const lowered_rule& rule, const variant& pattern) {
  slot_mask used = rule.survey.used;
  for (int i = 0; i < pattern.guard_count; ++i) {
    const int node = pattern.guards[i];
    if (rule.nodes[node].what != form::guarded) continue;
    for (int at = operand_at(rule.nodes, node, 1); at < node + rule.nodes[node].size; ++at) {
      if (rule.nodes[at].what == form::capture) used |= bit(rule.survey.index[at]);
    }
  }
  const slot_mask missing = used & ~pattern.bound;
  if (missing == 0) return {};
  return {mistake::unbound_capture, rule.survey.slots[__builtin_ctz(missing)].name->name};
}

// The operator that the `like` at `at` copies, where the pattern fixes its arity. Else `no_symbol`.
constexpr const symbol& op_copied_by(const lowered_rule& rule, const variant& pattern, int at) {
  const int slot = rule.survey.index[at + 1];
  const symbol& op = *pattern.positions[pattern.slot_position[slot]].op;
  const bool known = (pattern.bound & bit(slot)) != 0 && op.arity != variadic;
  return known && rule.survey.rests == 0 ? op : no_symbol;
}

// A `like` with the wrong number of operands, where the pattern says what operator it rebuilds.
constexpr fault find_misfit(const lowered_rule& rule, const variant& pattern) {
  for (int at = rule.nodes[0].size; rule.survey.rebuilds && at < rule.size; ++at) {
    if (rule.nodes[at].what != form::like) continue;
    const symbol& op = op_copied_by(rule, pattern, at);
    if (op.id != 0 && op.arity != rule.nodes[at].arity - 1)
      return {mistake::operand_count, op.name};
  }
  return {};
}

constexpr bool same_list(const symbol& first, const symbol& second) {
  for (int i = 0; i < first.entry_count * second.entry_count; ++i) {
    if (first.entries[i % first.entry_count]->id != second.entries[i % second.entry_count]->id) {
      return false;
    }
  }
  return true;
}

// Whether the result at `right` spells out the pattern at `left`.
constexpr bool repeats_pattern(const syntax* nodes, int left, int right) {
  const syntax& result = nodes[right];
  while (nodes[left].what == form::commute || nodes[left].what == form::single_use ||
         nodes[left].what == form::tested || nodes[left].what == form::guarded) {
    ++left;
  }
  const syntax& pattern = nodes[left];
  if (pattern.what == form::named) {
    return repeats_pattern(nodes, left + 1, right) || repeats_pattern(nodes, left + 2, right);
  }
  if (pattern.what != result.what || pattern.name->id != result.name->id ||
      pattern.value != result.value || pattern.detail != result.detail ||
      pattern.arity != result.arity || !same_list(*pattern.name, *result.name)) {
    return false;
  }
  for (int i = 0; i < pattern.arity; ++i) {
    if (!repeats_pattern(nodes, operand_at(nodes, left, i), operand_at(nodes, right, i)))
      return false;
  }
  return true;
}

constexpr void lower_variants(lowered_rule& rule) {
  rule.always_bound = ~slot_mask{0};
  for (int number = 0; number < rule.survey.variant_count; ++number) {
    if (has_null_entry(rule, number % rule.survey.list_steps)) continue;
    lowered_variant& added = rule.variants[rule.variant_count];
    bool keep = variant_builder(rule.nodes, rule.survey, number, added.pattern, rule.problem).run();
    if (keep && rule.problem.what == mistake::none)
      rule.problem = find_unbound(rule, added.pattern);
    if (keep && rule.problem.what == mistake::none) rule.problem = find_misfit(rule, added.pattern);
    if (rule.problem.what != mistake::none) return;
    if (keep) summarise(rule.nodes, added.pattern, added.summary);
    if (keep && rule.survey.variant_count > 1) added.hash = hash_of(added.pattern, added.summary);
    for (int i = 0; keep && i < rule.variant_count; ++i) {
      keep = rule.variants[i].hash != added.hash ||
             !same_variant(rule.nodes, rule.variants[i].pattern, added.pattern);
    }
    if (keep) {
      rule.always_bound &= added.pattern.bound;
      ++rule.variant_count;
    } else {
      added = {};
    }
  }
}

constexpr void lower_results(lowered_rule& rule) {
  const rule_survey& survey = rule.survey;
  // A literal takes up to four instructions, and a program one more to finish.
  if (survey.list_steps * 5 * rule.size > max_instructions) {
    rule.problem = {mistake::too_large, "too many list entries for a rule of this size"};
    return;
  }
  bool fits = true;
  for (int step = 0; step < survey.list_steps; ++step) {
    program_writer writer(rule.nodes, rule.size, survey, step, rule.programs);
    for (int i = 0; i < survey.arm_count; ++i) fits &= writer.run(survey.arms[i].result, false);
    for (int i = 0; i < survey.proof_count; ++i) fits &= writer.run(survey.proofs[i], true);
  }
  if (!fits) rule.problem = {mistake::too_large, "a result of more than 255 nodes"};
}

// `rule` starts out zeroed.
constexpr void lower_into(lowered_rule& rule, const syntax* nodes, int size) {
  rule.nodes = nodes;
  rule.size = size;
  surveyor(nodes, size, rule.survey).run();
  rule.problem = rule.survey.problem;
  for (int i = 0; i < rule.survey.arm_count && rule.problem.what == mistake::none; ++i) {
    const int result = rule.survey.arms[i].result;
    if (repeats_pattern(nodes, 0, result)) rule.problem = {mistake::result_is_pattern, {}};
    rule.may_repeat_root |= nodes[result].what == form::function;
  }
  if (rule.problem.what == mistake::none) lower_variants(rule);
  if (rule.problem.what == mistake::none) lower_results(rule);
}

constexpr lowered_rule lower(const syntax* nodes, const rule_entry& entry) {
  lowered_rule rule{};
  lower_into(rule, nodes + entry.first, entry.size);
  return rule;
}

template <const auto& Rules, int Rule>
inline constexpr lowered_rule lowered = lower(Rules.nodes, Rules.entries[Rule]);

template <const auto& Rules, class Indices = std::make_integer_sequence<int, Rules.rule_count>>
struct lowered_set;
template <const auto& Rules, int... Rule>
struct lowered_set<Rules, std::integer_sequence<int, Rule...>> {
  static constexpr const lowered_rule* rules[sizeof...(Rule) + 1] = {&lowered<Rules, Rule>...,
                                                                     nullptr};
  static constexpr int variant_count =
      static_cast<int>(sum_of({static_cast<std::size_t>(lowered<Rules, Rule>.variant_count)...}));
};

template <const auto& Rules>
inline constexpr bool proves_guards = [] {
  if constexpr (any_rule_set<decltype(Rules)>) {
    for (int i = 0; i < Rules.rule_count; ++i) {
      if (lowered_set<Rules>::rules[i]->survey.proof_count != 0) return true;
    }
    return false;
  } else {
    return true;  // a search function may
  }
}();

template <const auto& Rules, std::int64_t Index>
using function_at = boost::mp11::mp_at_c<typename std::remove_cvref_t<decltype(Rules)>::functions,
                                         static_cast<std::size_t>(Index)>;

}  // namespace graft::detail
