// Checks a whole rule set, alone and against an IR, and reports each rule that has a mistake.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <utility>

#include <graft/detail/build/actions.hpp>
#include <graft/detail/lower/fit.hpp>
#include <graft/detail/lower/shadowing.hpp>
#include <graft/ir/detail/requirements.hpp>
#include <graft/match/detail/validate_functions.hpp>

namespace graft::detail {

// Rules are checked this many to a constant evaluation, which keeps within clang's limit.
inline constexpr int rules_in_block = 128;

template <class Check, int Block>
inline constexpr findings block_findings = [] {
  findings found{};
  const int end = (Block + 1) * rules_in_block;
  for (int rule = Block * rules_in_block; rule < end && rule < Check::rules.rule_count; ++rule) {
    const fault problem = Check::of(rule);
    if (problem.what != mistake::none) found.add({Check::rules.entries[rule].info.name, problem});
  }
  return found;
}();

constexpr findings joined(std::initializer_list<findings> lists) {
  findings all{};
  for (const findings& list : lists) {
    for (int i = 0; i < list.count; ++i) all.add(list.at[i]);
  }
  return all;
}

template <class Check>
inline constexpr findings all_findings = []<int... Block>(std::integer_sequence<int, Block...>) {
  return joined({block_findings<Check, Block>...});
}(count_up<Check::rules.rule_count / rules_in_block + 1>{});

template <class Ir>
constexpr fault missing_for_results(const resolved::rule& rule, int list_step) {
  using table = table_of<Ir>;
  const resolved::part* const parts = rule.parts(list_step);
  for (int result = 0; result < rule.arm_count + rule.proof_count; ++result) {
    int at =
        result < rule.arm_count ? rule.arms[result].result : rule.proofs[result - rule.arm_count];
    for (const int end = at + parts[at].size; at < end; ++at) {
      const resolved::part& own = parts[at];
      if (!has_boolean_type<Ir> && own.type.boolean && own.kind != resolved::part_kind::literal)
        return {mistake::missing_boolean_type, {}};
      if (own.kind == resolved::part_kind::operation) {
        const std::size_t kind = table::find(node_op(*own.name).id);
        if (kind == table::size) return {mistake::missing_operator, own.name->name};
        if (!build_table<Ir>::builds[kind] && !own.has_fields)
          return {mistake::cannot_build, own.name->name};
        if (is_chain(*own.name) && as_chain(*own.name).has_identity && !makes_constants<Ir>)
          return {mistake::missing_make_constant, {}};
      }
      // What is computed beforehand needs nothing built.
      if (own.kind == resolved::part_kind::fold || own.kind == resolved::part_kind::with_type)
        at += parts[at + 1].size;
    }
  }
  return {};
}

// The part that is the tile's mark, or `none` for another rule.
constexpr int mark_of(const resolved::rule& rule) {
  if (rule.arm_count != 1 || rule.arms[0].clause_count != 1) return resolved::none;
  const int at = rule.clauses[rule.arms[0].first_clause];
  return rule.all_parts[at].name->has(tile_property) ? at : resolved::none;
}

// What the rule needs, and the IR lacks.
template <class Ir, bool Builds>
constexpr fault missing_from(const resolved::rule& rule) {
  using table = table_of<Ir>;
  if (Builds && mark_of(rule) != resolved::none) return {mistake::needs_lowering, {}};
  fault lacking{};
  for (int i = 0; i < rule.matched_op_count && lacking.what == mistake::none; ++i) {
    for_each_entry(*rule.matched_ops[i], [&](const symbol& op) {
      if (table::find(node_op(op).id) == table::size && op.id != fit_root.id)
        lacking = {mistake::missing_operator, op.name};
    });
  }
  if (lacking.what != mistake::none) return lacking;
  if (rule.reads_constants && (!constant_ir<Ir> || table::find(ops::constant.id) == table::size))
    return {mistake::missing_constants, {}};
  if (rule.reads_types && !typed_ir<Ir>) return {mistake::missing_types, {}};
  if (rule.counts_uses && !use_counted_ir<Ir>) return {mistake::missing_uses, {}};
  if (rule.makes_constants && !makes_constants<Ir>) return {mistake::missing_make_constant, {}};
  for (int i = 0; Builds && i < (rule.list_steps == 1 ? 1 : rule.variant_count); ++i) {
    const fault problem = missing_for_results<Ir>(rule, rule.variants[i].list_step);
    if (problem.what != mistake::none) return problem;
  }
  return {};
}

// `Ir` may be `any_ir`.
template <const auto& Rules, class Ir, bool Builds>
struct rule_mistakes {
  static constexpr const auto& rules = Rules;

  static constexpr fault of(int number) {
    const resolved::rule& own = *resolved_set<Rules>::rules[number];
    if (own.problem.what != mistake::none) return own.problem;
    if constexpr (!std::same_as<Ir, any_ir>) {
      if (const fault missing = missing_from<Ir, Builds>(own); missing.what != mistake::none)
        return missing;
    }
    int earlier = resolved::none;
    for (int variant = own.variant_count; variant-- > 0;) {
      earlier = resolved::shadow_of<Ir>(shadows<Rules>, resolved_set<Rules>::rules, Rules.entries,
                                        number, own.variants[variant]);
      if (earlier == resolved::none) return {};
    }
    return earlier == resolved::none
               ? fault{}
               : fault{mistake::never_fires, Rules.entries[earlier].info.name};
  }
};

// What only the programs of a rule show, and so is checked once those can be written.
template <const auto& Rules, class Ir>
struct copying_mistakes {
  static constexpr const auto& rules = Rules;

  static constexpr fault of(int number) {
    const resolved::rule& own = *resolved_set<Rules>::rules[number];
    const rule_programs& programs = *set_programs<Rules, translation<Ir>>::rules[number];
    for (int at = 0; at < programs.step_count; ++at) {
      const build_step& step = programs.steps[at];
      if (step.code == build_code::copy) return {mistake::needs_rebuild, {}};
      if (!clones<hooks_t<Ir>> && needs_clone(step, own.all_parts, programs.calls))
        return {mistake::needs_clone,
                step.code <= build_code::rest ? own.slot_table[step.item].name->name : ""};
    }
    return {};
  }
};

template <const auto& Rules, class Ir>
inline constexpr findings copying_findings{};
template <const auto& Rules, moves_nodes Ir>
  requires(!buildable_ir<hooks_t<Ir>>)
inline constexpr findings copying_findings<Rules, Ir> = all_findings<copying_mistakes<Rules, Ir>>;

template <class Set>
constexpr findings check_names(const Set& rules) {
  findings found{};
  if (!rules.unknown_name.empty()) found.add({rules.unknown_name, {mistake::unknown_name, {}}});
  constexpr std::size_t size = 4 * Set::rule_capacity + 1;  // an open-addressed table, mostly free
  int seen[size]{};                                         // one more than the rule
  for (int rule = 0; rule < rules.rule_count; ++rule) {
    const rule_entry& entry = rules.entries[rule];
    auto at = static_cast<std::size_t>(entry.id % size);
    while (seen[at] != 0 && rules.entries[seen[at] - 1].id != entry.id) at = (at + 1) % size;
    if (seen[at] != 0) found.add({entry.info.name, {mistake::duplicate_name, entry.info.name}});
    seen[at] = rule + 1;
  }
  return found;
}

template <const auto& Rules, class Ir, bool Builds = false>
inline constexpr findings set_findings =
    joined({check_names(Rules), all_findings<rule_mistakes<Rules, Ir, Builds>>});

template <class Node>
void error_in_ownership() {
  static_assert(sizeof(Node) == 0,
                "graft: an owned tree is rewritten in place: pass std::move(tree), and take it "
                "back from `.node`");
}

// Whether the rules can run on the IR. If not, the reasons are reported, and callers compile no
// more, so that one mistake gives one error. `Rules` may be a compiled search function.
template <const auto& Rules, class Ir, class Context = void, bool Builds = true>
constexpr bool validated() {
  if constexpr (Builds && owned_ir<Ir>) {
    static_cast<void>(&error_in_ownership<node_t<Ir>>);
    return false;
  } else if constexpr (constexpr lack what = lack_in<Ir, Builds, true>(); what != lack::nothing) {
    static_cast<void>(&error_in_traits<what>);
    return false;
  } else if constexpr (any_rule_set<decltype(Rules)>) {
    if constexpr (set_findings<Rules, Ir, Builds>.count != 0) {
      GRAFT_REPORT_ALL((set_findings<Rules, Ir, Builds>));
      return false;
    } else if constexpr (copying_findings<Rules, Ir>.count != 0) {
      GRAFT_REPORT_ALL((copying_findings<Rules, Ir>));
      return false;
    } else if constexpr (!std::is_void_v<Context> && layout_of<Rules>.calls_functions) {
      constexpr findings found =
          function_findings<Rules, Ir, Context, Builds>(count_up<calls_to_check<Rules>.count>{});
      if constexpr (found.count != 0) GRAFT_REPORT_ALL(found);
      return found.count == 0;
    }
  }
  return true;
}

}  // namespace graft::detail
