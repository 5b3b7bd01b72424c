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
#include <graft/check/detail/list_failure.hpp>
#include <graft/check/detail/merged_rows.hpp>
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

// Hears which check of a decision stops the rule.
struct check_listener {
  void on_failed(int number, truth value) {
    check = number;
    found = value;
  }

  int check = resolved::none;
  truth found = truth::yes;
};

template <class Decision, class Ir, class Context>
int decide_aloud(match_state<Ir, Context>& match, const match_register<Ir>* registers,
                 check_listener& listener) {
  return Decision::template choose<true>(match, registers, listener);
}

// By row of the set.
template <const auto& Rules, class Ir, class Context>
inline constexpr auto loud_deciders = []<int... Row>(std::integer_sequence<int, Row...>) {
  using decider = int (*)(match_state<Ir, Context>&, const match_register<Ir>*, check_listener&);
  return table<decider, sizeof...(Row)>{{&decide_aloud<
      decision_of<Rules, all_rows<Rules>.rows[Row].rule, all_rows<Rules>.rows[Row].number, Ir>, Ir,
      Context>...}};
}(count_up<layout_of<Rules>.variant_count>{});

template <const auto& Rules>
inline constexpr auto first_rows = [] {
  table<int, Rules.rule_count> first{};
  for (int i = 0; i < Rules.rule_count; ++i)
    first.at[i + 1] = first.at[i] + resolved_set<Rules>::rules[i]->variant_count;
  return first;
}();

template <const auto& Rules>
inline constexpr auto first_actions =
    first_of<int, Rules.rule_count>(layout_of<Rules>.first_action);

inline bool has_proof(const resolved::part* parts, int at) {
  for (const int end = at + parts[at].size; at < end; ++at) {
    if (parts[at].kind == resolved::part_kind::proof) return true;
  }
  return false;
}

inline std::string cut_short_by(limit reached, const budget& limits) {
  std::string out = ": a proof was cut short by ";
  if (reached == limit::proof_depth)
    return append_digits(out += "the budget's proof_depth of ", limits.proof_depth), out;
  if (reached == limit::proof_steps)
    return append_digits(out += "the budget's proof_steps of ", limits.proof_steps), out;
  return out + "the budget";
}

// Runs one variant on a term as if the set had no other: with the matcher's own steps, decision and
// builder, each of which tells where it stops.
template <class Engine>
class variant_trial : match_sink<typename Engine::traits, typename Engine::context_type> {
  using Ir = typename Engine::traits;
  using Context = typename Engine::context_type;
  using view = view_t<Ir>;

 public:
  using decider = int (*)(match_state<Ir, Context>&, const match_register<Ir>*, check_listener&);

  // `arms` has the action of each arm, and `nests` are the set's.
  variant_trial(Engine& run, const resolved::rule& rule, const resolved::variant& pattern,
                decider decide, const action<Ir, Context>* arms, resolved::nest_list nests,
                const view& root)
      : match_sink<Ir, Context>{&hear},
        run_(run),
        ir_(run.ir),
        rule_(rule),
        pattern_(pattern),
        decide_(decide),
        arms_(arms),
        nests_(nests),
        root_(existing_root<Ir>(root, operator_index(ir_, root))),
        registers_(max_positions) {}

  explanation explain() {
    std::string written;
    append_pattern(written, rule_, pattern_);
    std::string failure = mismatch();
    if (failure.empty() && searches_lists(rule_, pattern_)) {
      failure = search_lists();
    } else if (failure.empty()) {
      match_state<Ir, Context> match(run_, root_.origin, root_.type(ir_));
      for (int slot = 0; slot < rule_.matched_slots; ++slot)
        match.nodes[slot] = node_at(position_for(pattern_, slot));
      best_ = explain_match(match);
    }
    if (!best_)
      return {obstacle::pattern, found_.progress, written + " does not match: " + failure};
    return {best_->what, best_->progress, written + best_->text};
  }

 private:
  // Says why there is no match, if there is none. Of several, the one that gets furthest is kept.
  std::string search_lists() {
    const auto program = std::vector{plan_lists(rule_, pattern_, effectful_ir<Ir>)};
    // The decision is to find a false guard, since it can tell which.
    const std::vector<early_guard<Ir, Context>> guards(max_positions,
                                                       &holds_early<void, Ir, Context>);
    const list_tables<Ir, Context> tables{program[0].steps,
                                          program[0].lists,
                                          guards.data(),
                                          {},
                                          0,
                                          static_cast<std::size_t>(rule_.local_node_count)};
    open_list<Ir> lists[max_list_patterns];
    list_place cursors[max_cursors];
    list_matcher<Ir, Context>(run_, root_, tables, registers_.data(), lists, cursors, *this)
        .search();
    found_.progress += static_cast<std::size_t>(this->furthest);
    if (run_.spending.exhausted() && (!best_ || best_->what != obstacle::none))
      return best_.reset(), "the budget runs out in the search of its lists";
    return list_failure(rule_, pattern_, program[0], this->furthest);
  }

  static match_fate hear(match_sink<Ir, Context>& self, match_state<Ir, Context>& match,
                         const match_register<Ir>* /*registers*/) {
    variant_trial& own = static_cast<variant_trial&>(self);
    const std::size_t before = own.found_.progress;
    own.found_.progress += static_cast<std::size_t>(own.furthest);
    const explanation found = own.explain_match(match);
    own.found_.progress = before;
    if (!own.best_ || is_nearer(found, *own.best_)) own.best_ = found;
    return found.what == obstacle::none ? match_fate::accepted : match_fate::declined;
  }

  explanation explain_match(match_state<Ir, Context>& match) {
    found_.text = " matches" + captures(match);
    check_listener listener;
    const int arm = decide_(match, registers_.data(), listener);
    if (arm == resolved::none) return explain_check(match, listener);
    found_.progress += max_rule_nodes;
    const int result = rule_.arms[arm].result;
    if (const std::string failure = effect_failure(arms_[arm], match, rule_, result);
        !failure.empty())
      return stopped(obstacle::effects, failure);
    const status how = fire_once(run_, arms_[arm], match, root_).how;
    if (run_.spending.exhausted()) return stopped(obstacle::result, "the budget runs out");
    if (how != status::declined) return {obstacle::none, found_.progress, found_.text};
    const int part = part_of_step<Ir>(rule_, pattern_, nests_, result,
                                      static_cast<int>(run_.declined_at - arms_[arm].steps));
    return stopped(obstacle::result,
                   step_failure(rule_, pattern_.list_step, part, *run_.declined_at));
  }

  explanation stopped(obstacle what, const std::string& reason) const {
    return {what, found_.progress, found_.text + ", but " + reason};
  }

  const view& node_at(int position) const {
    return registers_[static_cast<std::size_t>(position)].node;
  }
  std::string brief(const view& node) const { return check::brief(ir_, node); }

  // The first test that fails, or nothing.
  std::string mismatch() {
    registers_[0].node = root_.origin;
    const symbol& root = *pattern_.positions[0].op;
    if (root.id != any_root && table_of<Ir>::ids[root_.op.kind] != root.id) return is_not(0);
    std::vector<tree_row> rows{{&pattern_, 0}};
    const merged_rows merged(rows, root, effectful_ir<Ir>);
    for (const std::size_t node : {std::size_t{0}, std::size_t{1}}) {
      for (const match_step& step : merged.steps_of(merged.nodes[node])) {
        if (step.kind != step_kind::load) ++found_.progress;
        if (!run_table_step(step, ir_, root_, registers_.data())) return describe(step);
      }
    }
    return {};
  }

  std::string is_not(int at) const {
    const resolved::position& here = pattern_.positions[at];
    std::string out = brief(node_at(at)) + " is not ";
    if (is_constant_at(here) && !here.has_literal) return out += "a constant";
    append_pattern(out += here.has_literal ? "" : "of the form ", rule_, pattern_, at);
    return out;
  }

  std::string describe(const match_step& step) const {
    const view& node = node_at(step.at);
    if (step.kind == step_kind::is && !registers_[step.at].open)
      return "the IR does not let patterns look into " + brief(node);
    if (step.kind < step_kind::equal) return is_not(step.at);
    if (has_effects(ir_, node)) return brief(node) + " has effects";
    return std::string(capture_name(rule_, pattern_, step.at)) + " is both " +
           brief(node_at(step.other)) + " and " + brief(node);
  }

  std::string brief_rest(const operand_range<Ir>& rest) const {
    constexpr std::size_t most_shown = 6;
    std::string out = "[";
    std::size_t shown = 0;
    for (const view operand : rest) {
      if (shown != 0) out += ' ';
      if (shown++ == most_shown) return out += "...]";
      out += check::brief(ir_, operand, 2);
    }
    return out += ']';
  }

  // In the order written.
  std::string captures(const match_state<Ir, Context>& match) const {
    std::string out;
    for (int written = 0; written < max_rule_nodes; ++written) {
      for (int slot = 0; slot < rule_.matched_slots; ++slot) {
        const resolved::slot& own = rule_.slot_table[slot];
        if (own.written_at != written || own.name->id == 0 || own.kind == capture_kind::payload ||
            (pattern_.bound & bit(slot)) == 0)
          continue;
        out.append(out.empty() ? " for " : ", ").append(own.name->name) += " = ";
        out += own.kind == capture_kind::rest ? brief_rest(match.lists->rests[slot])
                                              : brief(match.nodes[slot]);
      }
    }
    return out;
  }

  explanation explain_check([[maybe_unused]] const match_state<Ir, Context>& match,
                            const check_listener& heard) {
    const decision_plan plan = plan_decision<Ir>(rule_, pattern_);
    const detail::decision_check& failed = plan.checks[heard.check];
    const bool in_arm = heard.check >= plan.stage_start[1];
    found_.progress += static_cast<std::size_t>(heard.check);
    if (failed.kind == check_kind::single_use)
      return stopped(obstacle::guard, "a single_use node has other users");
    if (failed.kind == check_kind::renamed) {
      const equality& same = pattern_.equalities[failed.subject];
      return stopped(obstacle::pattern, brief(node_at(same.first)) + " and " +
                                            brief(node_at(same.second)) +
                                            " differ in more than bound names, or have effects");
    }
    if constexpr (binder_ir<Ir>) {
      if (failed.kind == check_kind::scopes) {
        std::vector<view> nodes;
        nodes.reserve(registers_.size());
        for (const match_register<Ir>& own : registers_) nodes.push_back(own.node);
        return stopped(
            obstacle::scope,
            scope_trial<Ir>(ir_, rule_, pattern_, nodes.data()).failure(match, failed.subject));
      }
    }
    const resolved::part* const parts = rule_.parts(pattern_.list_step);
    const resolved::part_kind kind = parts[failed.subject].kind;
    std::string out;
    if (kind == resolved::part_kind::predicate) {
      out.append("the predicate ").append(word_for(parts[failed.subject]));
    } else if (in_arm && heard.found == truth::no) {
      out = "the guard of every arm";
    } else {
      const bool is_guard =
          (kind < resolved::part_kind::define_local || kind > resolved::part_kind::define_node) &&
          kind != resolved::part_kind::fold && kind != resolved::part_kind::with_type;
      append_part(out += is_guard ? "the guard " : "", rule_, pattern_.list_step, failed.subject);
    }
    out += heard.found == truth::no ? " is false" : " overflows or is unknown";
    if (run_.spending.interruptions() != 0 && (in_arm || has_proof(parts, failed.subject)))
      out += cut_short_by(run_.spending.latest_interruption(), run_.spending.limits());
    return stopped(obstacle::guard, out);
  }

  Engine& run_;
  const Ir& ir_;
  const resolved::rule& rule_;
  const resolved::variant& pattern_;
  decider decide_;
  const action<Ir, Context>* arms_;
  resolved::nest_list nests_;
  subject<Ir> root_;
  std::vector<match_register<Ir>> registers_;
  explanation found_{obstacle::pattern, 0, {}};  // so far, for the match at hand
  std::optional<explanation> best_;
};

// The variant that gets furthest at one node.
template <const auto& Rules, const auto& Source, class Node, class... Options>
explanation explain_at(const resolved::rule& rule, int index, const Node& root,
                       const Options&... options) {
  using settings = settings_for<Node, Options...>;
  using ir = typename settings::traits;
  using context = typename settings::context_type;
  using base = typename run_state<settings>::engine_type;
  const settings given(options...);
  explanation best{obstacle::pattern, 0, "its operator lists leave it out"};
  if constexpr (validated<Rules, ir, context>()) {
    for (int i = 0; i < rule.variant_count && best.what != obstacle::none; ++i) {
      const transaction<ir> scratch(given.ir);
      run_state<settings> state(given, false);
      engine_for<Source, base> run(given.ir, given.context, state.spending, state.news);
      start_assuming(run, given.assumed);
      if constexpr (assuming_ir<ir>) run.scopes.drop_names_bound_in(borrow(given.ir, root));
      const explanation found =
          variant_trial<base>(run, rule, rule.variants[i],
                              loud_deciders<Rules, ir, context>.at[first_rows<Rules>.at[index] + i],
                              actions_of<Rules, ir, context>.at + first_actions<Rules>.at[index] +
                                  arm_action(rule, i, 0),
                              nests_of<Rules>.list(), borrow(given.ir, root))
              .explain();
      if (i == 0 || is_nearer(found, best)) best = found;
    }
  }
  if (best.what != obstacle::none) return best;

  const transaction<ir> scratch(given.ir);
  const std::string_view fired = fire<Source>(root, options...).rule;
  const int winner = table_for(Rules).find(fired);
  if (winner == index) return {obstacle::none, best.progress, best.text + ", and it applies"};
  if (!fired.empty() && (winner < index || winner == Rules.rule_count))
    return {obstacle::earlier_rule, best.progress,
            best.text + ", but " + std::string(fired) + " comes first"};
  const bool is_searched = any_rule_set<decltype(Source)> || given.limits.steps == 0;
  return {obstacle::result, best.progress,
          best.text + (is_searched ? ", but the budget runs out"
                                   : ", but the search function does not find it")};
}

// Rules are tried for real, so an owned tree is cloned.
template <const auto& Rules, const auto& Source, class Node, class... Options>
  requires owned_ir<typename settings_for<Node, Options...>::traits>
explanation explain_at(const resolved::rule& rule, int index, const Node& root,
                       const Options&... options) {
  const settings_for<Node, Options...> given(options...);
  tree_editor editor(given.ir, clone_view(given.ir, borrow(given.ir, root)));
  return explain_at<Rules, Source>(
      rule, index, editor.tree.view(), in_place(given.ir, editor),
      context_option<typename settings_for<Node, Options...>::context_type>{given.context},
      given.limits);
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
  return detail::check::explain_named(detail::check::table_for(Rules), rule_name,
                                      [&](const detail::resolved::rule& rule, int index) {
                                        return detail::check::explain_at<Rules, Source>(
                                            rule, index, root, options...);
                                      });
}

/// The same for the first subterm at which the rule gets furthest.
template <const auto& Rules, const auto& Source = Rules, class Node, class... Options>
  requires any_rule_set<decltype(Rules)> && detail::set_or_search<decltype(Source)>
explanation why_not_within(std::string_view rule_name, const Node& root,
                           const Options&... options) {
  const auto ir = detail::settings_for<Node, Options...>(options...).ir;
  const auto search = [&](const detail::resolved::rule& rule, int index) {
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
