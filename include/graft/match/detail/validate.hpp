// Checks a whole rule set, alone and against an IR, and reports each rule that has a mistake.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <utility>

#include <boost/mp11/list.hpp>

#include <graft/build/actions.hpp>
#include <graft/ir/detail/requirements.hpp>
#include <graft/lower/fit.hpp>
#include <graft/lower/shadowing.hpp>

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

// What the rule needs, and the IR lacks.
template <class Ir, bool Builds>
constexpr fault missing_from(const resolved::rule& rule) {
  using table = table_of<Ir>;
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

// A lambda that takes only the bindings.
struct lambda_site {
  int rule;
  int part;
};

template <int Capacity>
struct lambda_list {
  lambda_site at[Capacity + 1];
  int count;
};

template <const auto& Rules>
inline constexpr auto lambdas_in = [] {
  lambda_list<Rules.node_count> found{};
  for (int number = 0; layout_of<Rules>.calls_functions && number < Rules.rule_count; ++number) {
    const resolved::rule& rule = *resolved_set<Rules>::rules[number];
    if (!rule.calls_functions || rule.variant_count == 0) continue;
    const int first = rule.variants[0].list_step * rule.part_count;
    for (int at = first; at < first + rule.part_count; ++at) {
      const resolved::part& own = rule.all_parts[at];
      if (own.kind == resolved::part_kind::call && own.operand_count == 0 && own.name->id == 0)
        found.at[found.count++] = {number, at};
    }
  }
  return found;
}();

template <class Lambda, class Bindings>
auto result_of_lambda(int) -> decltype(Lambda{}(std::declval<const Bindings&>()));
template <class Lambda, class Bindings>
void result_of_lambda(long);  // it takes no bindings

template <const auto& Rules, int Index>
using lambda_at = function_type<resolved_rule<Rules, lambdas_in<Rules>.at[Index].rule>.all_parts[lambdas_in<Rules>.at[Index].part].name>;

// Compiles users' lambdas here, ahead of the tree, so that an error in one has a short history.
template <const auto& Rules, class Ir, class Context, int... Index>
constexpr bool compile_lambdas(std::integer_sequence<int, Index...> /*lambdas*/) {
  using compiled = boost::mp11::mp_list<
      decltype(result_of_lambda<
               lambda_at<Rules, Index>,
               bindings<Ir, Context,
                        scope_for<Rules, lambdas_in<Rules>.at[Index].rule,
                                  lambdas_in<Rules>.at[Index].part, lambda_at<Rules, Index>>>>(
          0))...>;
  return boost::mp11::mp_size<compiled>::value == sizeof...(Index);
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
    } else if constexpr (!std::is_void_v<Context>) {
      return compile_lambdas<Rules, Ir, Context>(count_up<lambdas_in<Rules>.count>{});
    }
  }
  return true;
}

}  // namespace graft::detail
