// Says why a rule declines after its pattern and guards have passed: the scope of a name, an
// effect, or a part of its result. Each asks the code that the drivers run.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <graft/check/detail/fire.hpp>
#include <graft/check/detail/plain_pattern.hpp>
#include <graft/match/detail/scope_checker.hpp>

namespace graft::detail::check {

// Only its top, as the term may be of any size.
template <class Ir>
std::string brief(const Ir& ir, view_t<Ir> node, int depth = 3) {
  std::string out;
  append_head(out, ir, node);
  const std::size_t count = arity(ir, node);
  if (count == 0 && symbol_of(ir, node).arity != variadic) return out;
  const std::size_t shown = depth == 0 ? 0 : count < 6 ? count : 6;
  for (std::size_t i = 0; i < shown; ++i) out += ' ' + brief(ir, operand(ir, node, i), depth - 1);
  return '(' + out + (shown == count ? ")" : " ...)");
}

// Finds the check of a scope plan that fails, and the name at fault.
template <class Ir>
class scope_trial {
  using view = view_t<Ir>;
  using key = lexical::key_t<Ir>;
  static constexpr int room = 4 * max_rule_nodes;

 public:
  // `nodes` has the node at each position of the variant.
  scope_trial(const Ir& ir, const resolved::rule& rule, const resolved::variant& pattern,
              const view* nodes)
      : ir_(ir),
        rule_(rule),
        pattern_(pattern),
        plan_(lexical::plan_scopes<Ir, room, room>(rule, pattern)),
        nodes_(nodes) {}

  // Empty if every name keeps its meaning.
  template <class Match>
  std::string failure(const Match& match, int arm) const {
    checker_type checker(match, plan_.steps, plan_.rest_of, nodes_);
    for (int i = 0; i < plan_.arm_end[arm + 1] && i < room; ++i) {
      const bool applies = i < plan_.arm_end[0] || i >= plan_.arm_end[arm];
      if (applies && !checker.passes(plan_.checks, i, i + 1))
        return describe(checker, plan_.checks[i], i < plan_.arm_end[0]);
    }
    return {};
  }

 private:
  using checker_type = lexical::scope_checker<Ir>;

  std::string name_of(lexical::scope_subject subject) const {
    return std::string(subject.iterator == lexical::no_iterator
                           ? capture_name(rule_, pattern_, subject.position)
                           : rule_.slot_table[plan_.rest_of[subject.iterator]].name->name);
  }

  std::string describe(const checker_type& checker, const lexical::scope_check& check,
                       bool in_pattern) const {
    const std::string capture = name_of(check.subject);
    if (check.what == lexical::demand::no_clash)
      return "a name means one thing in " + capture + " and another in " + name_of(check.other);
    if (in_pattern) return "a name in " + capture + " means different things where it is repeated";
    for (const int path : {check.to, check.from}) {
      for (int step = path; step != 0; step = plan_.steps[step].outer) {
        const view binder = nodes_[plan_.steps[step].binder];
        for (std::size_t i = 0; i < name_count(binder); ++i) {
          const key name = lexical::bound_name(ir_, binder, i);
          if (!checker.changes_meaning(check, name) ||
              checker.binder_of(path, name) != plan_.steps[step].binder)
            continue;
          return spelling(name) + " in " + capture +
                 (path == check.to ? " would be bound by " : " would leave the scope of ") +
                 brief(ir_, binder, 1);
        }
      }
    }
    return capture + (has_effects(ir_, checker.node_of(check.subject))
                          ? " has effects, and would cross a binder"
                          : " would cross a binder that changes the meaning of a name in it");
  }

  std::size_t name_count(view node) const {
    return lexical::binds(lexical::role_of(ir_, node)) ? lexical::bound_count(ir_, node) : 0;
  }

  static std::string spelling([[maybe_unused]] key name) {
    if constexpr (std::same_as<key, std::string_view>) {
      return "the name " + std::string(name);
    } else {
      return "a name";
    }
  }

  const Ir& ir_;
  const resolved::rule& rule_;
  const resolved::variant& pattern_;
  lexical::scope_plan<room, room> plan_;
  const view* nodes_;
};

// What the result does with a capture that may not have effects at all.
constexpr std::string_view forbidden_use(const resolved::part* parts, int result,
                                         const resolved::effect_unit& unit) {
  int uses = 0;
  for (int at = result; at < result + parts[result].size; ++at) {
    const resolved::part& own = parts[at];
    if (own.kind == resolved::part_kind::call) return "a lambda in the result can reach it";
    if (own.kind == resolved::part_kind::local_node) return "a local node can hold it";
    if (is_spliced(own) && own.slot == unit.slot) ++uses;
    if (own.kind == resolved::part_kind::fold || own.kind == resolved::part_kind::with_type)
      at += parts[at + 1].size;
  }
  if (unit.is_rest && uses != 1) return "a rest capture cannot be dropped or repeated then";
  return "the result may change whether or how often it is evaluated";
}

// Why an effect makes the action decline, or nothing. `result` is its part.
template <class Ir, class Context>
std::string effect_failure(const action<Ir, Context>& own, const match_state<Ir, Context>& match,
                           const resolved::rule& rule, int result) {
  using resolved::treatment;
  int at = disturbed_effect(own, match);
  if (at == resolved::none) return {};
  const resolved::effect_unit* const units = own.tables->effects + own.shape.first_effect;
  const resolved::effect_unit& unit = units[at];
  const std::string name(rule.slot_table[unit.slot].name->name);
  const std::string start = name + " has effects, and ";
  if (unit.effects == treatment::forbidden)
    return start + std::string(forbidden_use(rule.all_parts, result, unit));
  if (unit.effects == treatment::dropped && !sequences_effects<Ir>)
    return start + "the result drops it: the traits have no `sequence`";
  if (unit.effects == treatment::repeated && !evaluates_once<Ir>)
    return start + "the result repeats it: the traits have no `evaluate_once`";
  do {
    --at;
  } while (!unit_has_effects(match, units[at]));
  return std::string(rule.slot_table[units[at].slot].name->name) + " and " + name +
         " have effects, and would change order";
}

// The part for which a result has its step number `step`.
template <class Ir>
int part_of_step(const resolved::rule& rule, const resolved::variant& pattern,
                 resolved::nest_list nests, int result, int step) {
  std::vector<std::optional<stored_programs<most_steps(max_result_nodes, max_slots)>>> storage(1);
  rule_programs& empty = storage.front().emplace([](const resolved::rule&, rule_programs&) {}, rule,
                                                 program_inputs{nests, nullptr});
  program_writer<Ir, Ir> writer(rule, pattern.list_step, empty);
  writer.run(result, false, resolved::effect_planner(rule, pattern).run(result));
  return writer.part_of(step);
}

// Why the step, which is there for the part at `at`, has declined.
inline std::string step_failure(const resolved::rule& rule, int list_step, int at,
                                const build_step& step) {
  std::string out;
  switch (step.code) {
    case build_code::literal:
      append_part(out += "the IR refuses the constant ", rule, list_step, at);
      return out;
    case build_code::constant:
      return "`make_constant` refuses a computed constant";
    case build_code::operation:
      append_part(out += step.general && !step.chain
                             ? "the IR has no kind of this type for, or refuses, "
                             : "`build` refuses ",
                  rule, list_step, at);
      return step.chain ? out + ", or that is empty and has no identity" : out;
    case build_code::copy:
      return "like() gives " + std::string(rule.slot_table[rule.all_parts[at].slot].name->name) +
             " a number of operands that it does not take";
    case build_code::call:
      if (rule.all_parts[at].has_fields) {
        append_part(
            out += "a field's value is unknown or does not fit, or nothing new is built, for ",
            rule, list_step, at);
        return out;
      }
      append_part(out += "the result's ", rule, list_step, at);
      out += step.checks_root ? " gives nothing, or the term that it was given" : " gives nothing";
      return step.checks_type ? out + ", or a node whose type is not the root's" : out;
    case build_code::require_leaf:
      append_part(out, rule, list_step, at);
      return out += " does not rewrite to a leaf";
    case build_code::require_type:
      return "the result's type is not the root's, and the traits say `keeps_root_type`";
    case build_code::require_names:
      return "like() copies a part of the result that has come to bind other names";
    default:
      return "the budget runs out";
  }
}

}  // namespace graft::detail::check
