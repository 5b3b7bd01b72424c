// Says why a rule declines after its pattern and guards have passed: the scope of a name, an
// effect, or a part of its result. Each asks the code that the drivers run.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <graft/check/detail/fire.hpp>
#include <graft/check/detail/plain_pattern.hpp>
#include <graft/match/detail/scoping.hpp>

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
  scope_trial(const Ir& ir, const lowered_rule& rule, int variant, const view* nodes)
      : ir_(ir),
        rule_(rule),
        pattern_(rule.variants[variant].pattern),
        plan_(lexical::plan_scopes<Ir, room, room>(rule, variant)),
        nodes_(nodes) {}

  // Empty if every name keeps its meaning.
  template <class At>
  std::string failure(const At& at, int arm) const {
    lexical::scope_checker<Ir> checker(ir_, plan_.steps, nodes_, at.captures, at.rest_from);
    for (int i = 0; i < plan_.arm_end[arm + 1] && i < room; ++i) {
      const bool applies = i < plan_.arm_end[0] || i >= plan_.arm_end[arm];
      if (applies && !checker.passes(plan_.checks, i, i + 1))
        return describe(plan_.checks[i], i < plan_.arm_end[0]);
    }
    return {};
  }

 private:
  std::string describe(const lexical::scope_check& check, bool in_pattern) const {
    const std::string capture(
        check.is_rest ? rule_.survey.slots[rest_slot(rule_, pattern_, check.subject)].name->name
                      : capture_name(rule_, pattern_, check.subject));
    if (check.what == lexical::demand::no_clash) {
      return "a name means one thing in " + capture + " and another in " +
             std::string(capture_name(rule_, pattern_, check.other));
    }
    if (in_pattern) return "a name in " + capture + " means different things where it is repeated";
    for (const int path : {check.to, check.from}) {
      for (int step = path; step != 0; step = plan_.steps[step].outer) {
        const view binder = nodes_[plan_.steps[step].binder];
        for (std::size_t i = 0; i < name_count(binder); ++i) {
          const key name = lexical::bound_name(ir_, binder, i);
          if (!changes_meaning(check, name) || !is_bound_at(path, name, step)) continue;
          return spelling(name) + " in " + capture +
                 (path == check.to ? " would be bound by " : " would leave the scope of ") +
                 brief(ir_, binder, 1);
        }
      }
    }
    return capture + (has_effects(ir_, nodes_[check.subject])
                          ? " has effects, and would cross a binder"
                          : " would cross a binder that changes the meaning of a name in it");
  }

  std::size_t name_count(view node) const {
    return lexical::binds(lexical::role_of(ir_, node)) ? lexical::bound_count(ir_, node) : 0;
  }

  // The position of the binder that the name has on the path, or -1. Without a rest capture's
  // length, the operand that a step leads into is not known, and its binder is left out.
  int binder_of(int path, key name) const {
    for (; path != 0; path = plan_.steps[path].outer) {
      const lexical::scope_step& step = plan_.steps[path];
      const view binder = nodes_[step.binder];
      const std::size_t count = arity(ir_, binder);
      for (std::size_t i = 0; i < name_count(binder); ++i) {
        if (lexical::bound_name(ir_, binder, i) != name) continue;
        if (step.all_names || (step.rests_before == 0 && step.index < count &&
                               lexical::binds_in(ir_, binder, i, step.index, count))) {
          return step.binder;
        }
      }
    }
    return -1;
  }

  bool is_bound_at(int path, key name, int step) const {
    return binder_of(path, name) == plan_.steps[step].binder;
  }

  bool changes_meaning(const lexical::scope_check& check, key name) const {
    if (binder_of(check.from, name) == binder_of(check.to, name)) return false;
    const view subject = nodes_[check.subject];
    if (!check.is_rest) return lexical::is_free(ir_, subject, name);
    for (std::size_t i = check.other; i < arity(ir_, subject); ++i) {
      if (lexical::is_free(ir_, operand(ir_, subject, i), name)) return true;
    }
    return false;
  }

  static std::string spelling([[maybe_unused]] key name) {
    if constexpr (std::same_as<key, std::string_view>) {
      return "the name " + std::string(name);
    } else {
      return "a name";
    }
  }

  const Ir& ir_;
  const lowered_rule& rule_;
  const variant& pattern_;
  lexical::scope_plan<room, room> plan_;
  const view* nodes_;
};

// What the result does with a capture that may not have effects at all.
constexpr std::string_view forbidden_use(const lowered_rule& rule, int result,
                                         const effect_unit& unit) {
  int uses = 0;
  for (int at = result; at < result + rule.nodes[result].size; ++at) {
    const syntax& node = rule.nodes[at];
    if (node.what == form::function) return "a lambda in the result can reach it";
    if (node.what == form::fold) {
      at += node.size - 1;
    } else if (node.what == form::capture && rule.survey.index[at] == unit.slot) {
      ++uses;
    }
  }
  if (unit.is_rest && uses != 1) return "a rest capture cannot be dropped or repeated then";
  return "the result may change whether or how often it is evaluated";
}

// Why `admit` declines the match that the attempt holds.
template <class Ir, class Context>
std::string effect_failure(const attempt_state<Ir, Context>& at, const lowered_rule& rule) {
  const auto name = [&](const effect_unit& unit) {
    return std::string(rule.survey.slots[unit.slot].name->name);
  };
  const effect_unit* earlier = nullptr;
  for (const effect_unit& unit : std::span(at.plan->units, at.plan->units + at.plan->count)) {
    if (!unit_has_effects(at, unit)) continue;
    const std::string start = name(unit) + " has effects, and ";
    if (unit.effects == treatment::forbidden)
      return start + std::string(forbidden_use(rule, rule.survey.arms[at.arm].result, unit));
    if (unit.effects == treatment::dropped && !sequences_effects<Ir>)
      return start + "the result drops it: the traits have no `sequence`";
    if (unit.effects == treatment::repeated && !evaluates_once<Ir>)
      return start + "the result repeats it: the traits have no `evaluate_once`";
    if (earlier != nullptr && unit.rank < earlier->rank)
      return name(*earlier) + " and " + name(unit) + " have effects, and would change order";
    earlier = &unit;
  }
  return {};
}

// Builds the result of a match on its own. Its observer is `fire`'s, so that the two share code.
template <class Ir, class Context>
class result_trial : engine<Ir, Context, last_rule> {
  using base = engine<Ir, Context, last_rule>;

 public:
  result_trial(attempt<Ir, Context>& scratch, progress& spending, last_rule& observer)
      : base(scratch, spending, &observer, reach::root) {}

  // The index of the instruction that declines, or -1.
  int failure(const attempt_state<Ir, Context>& match, effect_repairs repairs) {
    if (this->evaluate(match, *match.rule, match.program(), match.calls, repairs)) return -1;
    // The frame was the first, and closing it has left it as it stood.
    return static_cast<int>(this->frames.data()->next - match.program()) - 1;
  }
};

// The `must_simplify` whose test runs after `skipped` others, or -1.
constexpr int find_must_simplify(const syntax* nodes, int at, int& skipped) {
  for (int child = at + 1; child < at + nodes[at].size; child += nodes[child].size) {
    if (const int found = find_must_simplify(nodes, child, skipped); found >= 0) return found;
  }
  return nodes[at].what == form::must_simplify && skipped-- == 0 ? at : -1;
}

inline std::string describe_instruction(const lowered_rule& rule, int list_step, int arm,
                                        int index) {
  const instruction* program = rule.programs.code + program_entry(rule, list_step, arm);
  const instruction& failed = program[index];
  std::string out;
  switch (failed.code) {
    case opcode::literal:
      append_scalar(out += "the IR refuses the constant ", literal_of(&failed));
      return out;
    case opcode::constant:
      return "`make_constant` refuses a computed constant";
    case opcode::build:
      append_part(out += "`build` refuses ", rule, list_step, failed.data % rule.size);
      return out;
    case opcode::rebuild:
      return "like() gives " + std::string(rule.survey.slots[failed.data].name->name) +
             " a number of operands that it does not take";
    case opcode::call:
      append_part(out += "the result's ", rule, list_step, failed.data % rule.size);
      return out += program[index + 1].code == opcode::finish
                        ? " gives nothing, or the term that it was given"
                        : " gives nothing";
    default: {
      int skipped = 0;
      for (int i = 0; i < index; ++i) skipped += program[i].code == opcode::require_leaf ? 1 : 0;
      const int part = find_must_simplify(rule.nodes, rule.survey.arms[arm].result, skipped);
      append_part(out, rule, list_step, part);
      return out += " does not rewrite to a leaf";
    }
  }
}

}  // namespace graft::detail::check
