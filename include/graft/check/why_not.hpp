// Says why a rule does not fire at the root of a term: the test at which it fails.
//
//   std::puts(graft::why_not<algebra>("cancel", expr).text.c_str());
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <graft/check/detail/declines.hpp>
#include <graft/check/detail/fire.hpp>
#include <graft/check/detail/guard_trial.hpp>
#include <graft/check/detail/plain_pattern.hpp>
#include <graft/check/detail/rule_table.hpp>
#include <graft/ir/walk.hpp>

namespace graft {

/// In the order in which a rule meets them.
enum class obstacle { no_such_rule, pattern, guard, scope, effects, result, earlier_rule, none };

struct explanation {
  obstacle what;
  /// How many tests were passed first: of several terms, it tells the nearest miss.
  std::size_t progress;
  std::string text;
};

namespace detail::check {

inline bool is_nearer(const explanation& one, const explanation& other) {
  return one.what != other.what ? one.what > other.what : one.progress > other.progress;
}

// The conditions of a variant, in the order in which `trial` counts them.
class condition_list {
 public:
  condition_list(const lowered_rule& rule, const variant& pattern)
      : rule_(rule), list_step_(pattern.list_step) {
    for (int i = pattern.guard_count; i-- > 0;) {
      const int at = pattern.guards[i];
      add(rule.nodes[at].what == form::guarded ? operand_at(rule.nodes, at, 1) : at);
    }
    for (int i = 0; i < rule.survey.clause_count; ++i) {
      const int at = rule.survey.clauses[i];
      add(rule.nodes[at].what == form::guard ? at + 1 : at);
    }
  }

  int operator[](int index) const { return nodes_[static_cast<std::size_t>(index)]; }

 private:
  void add(int at) {
    const syntax& node = rule_.nodes[at];
    if (node.what == form::fold) return add(at + 1);
    if ((node.what != form::op && node.what != form::op_list) ||
        op_at(rule_.nodes, rule_.survey, at, list_step_)->id != ops::logical_and.id) {
      return nodes_.push_back(at);
    }
    add(at + 1);
    add(operand_at(rule_.nodes, at, 1));
  }

  const lowered_rule& rule_;
  int list_step_;
  std::vector<int> nodes_;
};

inline std::string describe_failure(const lowered_rule& rule, const variant& pattern,
                                    const trial& run) {
  const rule_survey& survey = rule.survey;
  std::string out;
  int at = 0;
  if (run.arm < 0) {
    at = condition_list(rule, pattern)[run.passed];
  } else if (!run.arm_chosen) {
    if (run.last == truth::no) return "the guard of every arm is false";
    at = survey.arms[run.arm].guard;
  } else {
    const arm& chosen = survey.arms[run.arm];
    int skipped = chosen.new_nodes > 1 && pattern.single_uses != 0 ? run.passed - 1 : run.passed;
    if (skipped < 0) return "a single_use node has other users";
    const duty* failed = survey.duties;
    while (failed->owner != chosen.result || skipped-- > 0) ++failed;
    at = failed->node;
  }
  const syntax& node = rule.nodes[at];
  if (node.what == form::tested) {
    out.append("the predicate ").append(word_for(node));
  } else {
    const bool is_guard = !run.arm_chosen && node.what != form::local;
    append_part(out += is_guard ? "the guard " : "", rule, pattern.list_step, at);
  }
  return out += run.last == truth::no ? " is false" : " overflows or is unknown";
}

// Runs the steps of one variant on a term, as the matcher would.
template <class Ir>
class pattern_trial {
  using view = view_t<Ir>;

 public:
  pattern_trial(const Ir& ir, const lowered_rule& rule, const lowered_variant& one, view root)
      : ir_(ir),
        rule_(rule),
        pattern_(one.pattern),
        code_(steps_for(rule, one.pattern)),
        root_(root) {}

  // The first test that fails, or nothing.
  std::string mismatch(std::size_t& passed) const {
    if (code_.root != 0 && symbol_of(ir_, root_).id != code_.root) return is_not(0);
    for (int i = 0; i < code_.step_count; ++i) {
      const std::uint32_t word = code_.steps[i].word;
      if (code_of(word) == step_code::load) continue;
      ++passed;
      if (std::string failure = test(word); !failure.empty()) return failure;
    }
    return {};
  }

  template <class At>
  void bind(At& at) const {
    for (slot_mask left = pattern_.bound; left != 0; left &= left - 1) {
      const int slot = __builtin_ctz(left);
      at.captures[slot] = reach(pattern_.slot_position[slot]).node;
      at.rest_from[slot] =
          static_cast<std::uint8_t>(pattern_.positions[pattern_.slot_position[slot]].arity);
    }
  }

  std::string captures() const {
    std::string out;
    // In the order written.
    slot_mask left = pattern_.bound;
    for (int at = 0; at < rule_.nodes[0].size; ++at) {
      const int slot = rule_.survey.index[at];
      if (rule_.nodes[at].what != form::capture || (left & bit(slot)) == 0) continue;
      left &= ~bit(slot);
      const symbol& name = *rule_.survey.slots[slot].name;
      out.append(out.empty() ? " for " : ", ").append(name.name) += " = ";
      const int place = pattern_.slot_position[slot];
      out += (rule_.survey.rests & bit(slot)) != 0
                 ? brief_rest(pattern_.positions[place], reach(place).node)
                 : brief(reach(place).node);
    }
    return out;
  }

  // Why a name would change its meaning in the result, or nothing.
  template <class At>
  std::string scope_failure([[maybe_unused]] const At& at, [[maybe_unused]] int number,
                            [[maybe_unused]] int arm) const {
    if constexpr (binder_ir<Ir>) {
      view nodes[max_positions]{};
      for (int i = 0; i < pattern_.position_count; ++i) nodes[i] = reach(i).node;
      return scope_trial<Ir>(ir_, rule_, number, nodes).failure(at, arm);
    } else {
      return {};
    }
  }

 private:
  std::string brief(view node) const { return check::brief(ir_, node); }

  std::string brief_rest(const position& here, view parent) const {
    std::string out = "[";
    const auto first = static_cast<std::size_t>(here.arity);
    for (std::size_t i = first; i < arity(ir_, parent); ++i) {
      if (i != first) out += ' ';
      if (i == first + 6) return out += "...]";
      out += check::brief(ir_, operand(ir_, parent, i), 2);
    }
    return out += ']';
  }

  operand_register<Ir> reach(int at) const {
    operand_register<Ir> found{};
    found.node = root_;
    if (at == 0) return found;
    const position& here = pattern_.positions[at];
    const view parent = reach(here.parent).node;
    const auto read = [&](int index) {
      return follow(ir_, operand(ir_, parent, static_cast<std::size_t>(index)));
    };
    if constexpr (orders_operands<Ir>) {
      const symbol& op = symbol_of(ir_, parent);
      const int partner = op.first_swapped() + op.second_swapped() - here.index;
      if (op.commutes() && op.arity > 0 &&
          (here.index == op.first_swapped() || here.index == op.second_swapped())) {
        const view first = read(op.first_swapped()).node;
        const view second = read(op.second_swapped()).node;
        if (ir_.goes_before(second, first) && !has_effects(ir_, first) && !has_effects(ir_, second))
          return read(partner);
      }
    }
    return read(here.index);
  }

  std::string is_not(int at) const {
    const position& here = pattern_.positions[at];
    std::string out = brief(reach(at).node) + " is not ";
    if (is_constant_at(here) && here.literal < 0) return out += "a constant";
    append_pattern(out += here.literal < 0 ? "of the form " : "", rule_, pattern_, at);
    return out;
  }

  bool is_literal([[maybe_unused]] view node, [[maybe_unused]] int literal) const {
    if constexpr (constant_ir<Ir>)
      return arithmetic_t<Ir>::is(ir_.value_of(node), literal_of(rule_.nodes[literal]));
    return false;
  }

  std::string test(std::uint32_t word) const {
    const int at = position_of(word);
    const position& here = pattern_.positions[at];
    const operand_register<Ir> seen = reach(at);
    const auto count = static_cast<std::size_t>(here.arity);
    switch (code_of(word)) {
      case step_code::is:
        if (!seen.open) return "the IR does not let patterns look into " + brief(seen.node);
        return symbol_of(ir_, seen.node).id == here.op->id ? "" : is_not(at);
      case step_code::arity:
        if (here.open_ended && arity(ir_, seen.node) > count) return {};
        return arity(ir_, seen.node) == count ? "" : is_not(at);
      case step_code::literal:
        return is_literal(seen.node, here.literal) ? "" : is_not(at);
      case step_code::equal:
        if (const view other = reach(first_of(word)).node;
            !(second_of(word) != 0 ? equal_by_value(ir_, other, seen.node)
                                   : equal_views(ir_, other, seen.node))) {
          return std::string(capture_name(rule_, pattern_, at)) + " is both " + brief(other) +
                 " and " + brief(seen.node);
        }
        [[fallthrough]];
      case step_code::pure:
        return has_effects(ir_, seen.node) ? brief(seen.node) + " has effects" : "";
      default:
        return {};
    }
  }

  const Ir& ir_;
  const lowered_rule& rule_;
  const variant& pattern_;
  step_list code_;
  view root_;
};

// Leaves the attempt as a driver finds it on reaching the variant. False if none ever would.
template <class Ir, class Context>
bool search_up_to(attempt<Ir, Context>& at, std::string_view name, int number) {
  at.kind = kind_index(at.ir, at.self);
  for (std::int32_t resume = 0;; resume += at.found + 1 - at.resume) {
    at.resume = resume;
    if (!at.search(at)) return false;
    if (at.rule->info.name == name && at.found % max_variants == number) return true;
  }
}

// Adds what stops a variant whose guards hold and whose names keep their meaning, if anything does.
template <class Ir, class Context>
void try_result(attempt<Ir, Context>& at, const lowered_rule& rule, std::string_view name,
                int number, explanation& found) {
  found.what = obstacle::result;
  if (!search_up_to(at, name, number)) {
    found.text += ", but the search function does not find it";
    return;
  }
  effect_repairs repairs{};
  if (!admit(at, repairs)) {
    found.what = obstacle::effects;
    found.text += ", but " + effect_failure(at, rule);
    return;
  }
  const scratch_transaction<Ir> scratch(at.ir);
  attempt<Ir, Context> inner(static_cast<const environment<Ir, Context>&>(at));
  progress spending{budget{}};
  last_rule ignored;
  const int failed = result_trial<Ir, Context>(inner, spending, ignored).failure(at, repairs);
  if (failed < 0) {
    found.what = obstacle::none;
  } else {
    const int list_step = rule.variants[number].pattern.list_step;
    found.text += ", but " + describe_instruction(rule, list_step, at.arm, failed);
  }
}

// As if the set had no earlier rule.
template <const auto& Rules, class Ir, class Context>
explanation try_variant(attempt<Ir, Context>& at, const lowered_rule& rule, int index, int number) {
  const variant& pattern = rule.variants[number].pattern;
  const pattern_trial<Ir> steps(at.ir, rule, rule.variants[number], at.self);
  explanation found{obstacle::pattern, 0, {}};
  append_pattern(found.text, rule, pattern);
  if (const std::string failure = steps.mismatch(found.progress); !failure.empty()) {
    found.text += " does not match: " + failure;
    return found;
  }
  steps.bind(at);
  found.text += " matches" + steps.captures();
  const trial run = try_guards<Rules, attempt_state<Ir, Context>>(
      index, number, at, count_up<lowered_set<Rules>::variant_count>{});
  found.progress += static_cast<std::size_t>(run.arm_chosen ? max_rule_nodes : run.passed);
  if (run.last != truth::yes) {
    found.what = obstacle::guard;
    found.text += ", but " + describe_failure(rule, pattern, run);
  } else if (const std::string failure = steps.scope_failure(at, number, run.arm);
             !failure.empty()) {
    found.what = obstacle::scope;
    found.text += ", but " + failure;
  } else {
    try_result(at, rule, table_for(Rules).entries[index].info.name, number, found);
  }
  return found;
}

// The variant that gets furthest at one node.
template <const auto& Rules, const auto& Source, class Node, class... Options>
explanation explain_at(const lowered_rule& rule, int index, const Node& root,
                       const Options&... options) {
  using settings = settings_for<Node, Options...>;
  const settings given(options...);
  attempt<typename settings::traits, typename settings::context_type> at(
      environment_for<Source>(given));
  at.real = true;
  at.self = at.origin = borrow(given.ir, root);
  at.type = type_of(given.ir, at.self);
  explanation best{obstacle::pattern, 0, "its operator lists leave it out"};
  for (int i = 0; i < rule.variant_count && best.what != obstacle::none; ++i) {
    const explanation found = try_variant<Rules>(at, rule, index, i);
    if (i == 0 || is_nearer(found, best)) best = found;
  }
  if (best.what != obstacle::none) return best;

  const scratch_transaction<typename settings::traits> scratch(given.ir);
  const std::string_view fired = fire<Source>(root, options...).rule;
  const int winner = table_for(Rules).find(fired);
  if (winner == index) return {obstacle::none, best.progress, best.text + ", and it applies"};
  if (!fired.empty() && (winner < index || winner == Rules.rule_count)) {
    return {obstacle::earlier_rule, best.progress,
            best.text + ", but " + std::string(fired) + " comes first"};
  }
  return {obstacle::result, best.progress, best.text + ", but the budget runs out"};
}

template <class Explain>
explanation explain_named(const rule_table& rules, std::string_view name, const Explain& explain) {
  const int index = rules.find(name);
  if (index == rules.count)
    return {obstacle::no_such_rule, 0, "no rule is named " + std::string(name)};
  lowering lower_rule(rules);
  return explain(lower_rule(index), index);
}

}  // namespace detail::check

/// Of the rule's variants, the one that gets furthest is described. The options are a driver's,
/// less an observer. `Source` may be a search function with the same rules, already compiled.
template <const auto& Rules, const auto& Source = Rules, class Node, class... Options>
  requires any_rule_set<decltype(Rules)> && detail::set_or_search<decltype(Source)>
explanation why_not(std::string_view rule_name, const Node& root, const Options&... options) {
  return detail::check::explain_named(
      detail::check::table_for(Rules), rule_name, [&](const detail::lowered_rule& rule, int index) {
        return detail::check::explain_at<Rules, Source>(rule, index, root, options...);
      });
}

/// The same for the first subterm at which the rule gets furthest.
template <const auto& Rules, const auto& Source = Rules, class Node, class... Options>
  requires any_rule_set<decltype(Rules)> && detail::set_or_search<decltype(Source)>
explanation why_not_within(std::string_view rule_name, const Node& root,
                           const Options&... options) {
  const auto ir = detail::settings_for<Node, Options...>(options...).ir;
  const auto search = [&](const detail::lowered_rule& rule, int index) {
    explanation best{obstacle::no_such_rule, 0, {}};
    const auto visit = [&](auto view) {
      const explanation found =
          detail::check::explain_at<Rules, Source>(rule, index, detail::own(ir, view), options...);
      if (detail::check::is_nearer(found, best)) best = found;
      return best.what == obstacle::none ? walk_step::stop : walk_step::descend;
    };
    graft::walk(root, visit, ir);
    return best;
  };
  return detail::check::explain_named(detail::check::table_for(Rules), rule_name, search);
}

}  // namespace graft
