// One function for each operator that has rules. It searches its root and fires the first rule that
// applies; the result calls the functions of its own operators in turn, as code by hand would.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <graft/match/search.hpp>
#include <graft/rewrite/detail/firing.hpp>

namespace graft::detail {

// Whether the kind's rules are folded into a function that takes just its number of operands.
template <const auto& Rules, class Ir, std::size_t Entry>
inline constexpr bool has_own_function = false;
template <const auto& Rules, class Ir, std::size_t Entry>
  requires any_rule_set<decltype(Rules)> && (Entry != table_of<Ir>::size) &&
               (table_of<Ir>::arities[Entry] != variadic)
inline constexpr bool has_own_function<Rules, Ir, Entry> =
    folding_of<Rules, table_of<Ir>::ids[Entry]> == folding::all;

template <const auto& Rules, std::uint64_t Op>
inline constexpr bool may_have_rules = true;
template <const auto& Rules, std::uint64_t Op>
  requires any_rule_set<decltype(Rules)>
inline constexpr bool may_have_rules<Rules, Op> =
    has_rules_for<Rules, Op> || has_rules_for<Rules, any_root>;

// Whether one function reduces this root and all others like it, and so can afford to inline more.
template <const auto& Rules, std::uint64_t Root>
inline constexpr bool is_shared_code = true;
template <const auto& Rules, std::uint64_t Root>
  requires any_rule_set<decltype(Rules)>
inline constexpr bool is_shared_code<Rules, Root> = folding_of<Rules, Root> == folding::none;

// Up to two plain handles are passed in registers.
template <class Ir, std::size_t Count>
using operands_for = std::conditional_t<std::is_trivially_copyable_v<cell<Ir>> &&
                                            sizeof(cell<Ir>) * Count <= 2 * sizeof(void*),
                                        cell_array<Ir, static_cast<int>(Count)>, cell<Ir>*>;

template <class Ir, std::size_t Count>
GRAFT_INLINE constexpr operands_for<Ir, Count> pass_operands(cell<Ir>* cells) {
  if constexpr (std::is_pointer_v<operands_for<Ir, Count>>) {
    return cells;
  } else if constexpr (Count == 2) {
    return {{cells[0], cells[1]}};
  } else {
    operands_for<Ir, Count> passed{};
    for (std::size_t i = 0; i < Count; ++i) passed[i] = cells[i];
    return passed;
  }
}

template <class Ir, std::size_t Entry>
using known_subject =
    subject<Ir, known_operator<Ir, Entry>, operands_for<Ir, known_operator<Ir, Entry>::count>>;

template <const auto& Rules, std::size_t Entry, class Engine, class Ir = typename Engine::traits>
constexpr outcome<Ir> reduce_known(Engine& run, view_t<Ir> origin, type_t<Ir> type,
                                   root_state state,
                                   operands_for<Ir, known_operator<Ir, Entry>::count> operands);

// The target for results that are folded into code, which know their operators.
template <const auto& Rules, class Engine>
struct folded_target : rewriting_target<Engine> {
  using Ir = typename Engine::traits;
  using base = rewriting_target<Engine>;
  using base::operation;

  GRAFT_INLINE constexpr explicit folded_target(Engine& engine) : base(engine, true) {}

  template <std::size_t Entry>
  GRAFT_INLINE constexpr outcome<Ir> operation(known_operator<Ir, Entry> op,
                                               const site_t<Ir>& where, root_state state,
                                               cell<Ir>* operands, bool rewrites) const {
    if constexpr (has_own_function<Rules, Ir, Entry>) {
      this->run.news.catch_up();
      return reduce_known<Rules, Entry>(this->run, where.origin, where.type, state,
                                        pass_operands<Ir, op.count>(operands));
    } else if constexpr (may_have_rules<Rules, table_of<Ir>::ids[Entry]>) {
      return base::operation(any_operator{Entry, op.count}, where, state, operands, rewrites);
    } else {
      this->run.news.catch_up();
      subject<Ir, known_operator<Ir, Entry>> root{where.origin, where.type, state, op, operands};
      return settle(this->run, root);
    }
  }

  GRAFT_INLINE constexpr outcome<Ir> offer_constant(outcome<Ir>&& made, bool rewrites) const {
    return this->offer_constant_if(may_have_rules<Rules, ops::constant.id>, std::move(made),
                                   rewrites);
  }
};

// The handler of a search that rewrites. It ends the search at the first rule that does not
// decline.
template <const auto& Rules, class Engine, class Subject, bool CalledOnce>
struct first_firing {
  using Ir = typename Engine::traits;
  using Context = typename Engine::context_type;

  template <class Action>
  GRAFT_INLINE constexpr bool operator()(const Action& result, match_state<Ir, Context>& match) {
    if (!keeps_effects(result, match) || (result.shape.trial && ++trials <= trials_to_skip))
      return false;
    firing how = firing::declined;
    if constexpr (is_fixed<Action>) {
      const spilled_subject spilled(root);
      how = fire(folded_target<Rules, Engine>(run), result, match, spilled.root, trials, out);
    } else if constexpr (CalledOnce) {
      how = fire(rewriting_target(run, true), result, match, root, trials, out);
    } else {
      how = fire_from_table(run, result, match, root, trials, out);
    }
    has_fired = how == firing::fired;
    return how != firing::declined;
  }

  Engine& run;
  Subject& root;
  outcome<Ir>& out;
  std::size_t trials_to_skip;
  std::size_t trials = 0;
  bool has_fired = false;
};

// Whether a search of the root can meet a trial, and so can be one that goes on after it.
template <const auto& Rules, std::uint64_t Root, class Ir, class Context>
inline constexpr bool has_trials = [] {
  if (folding_of<Rules, Root> == folding::none) return true;
  for (int i = 0; i < rows_for<Rules, Root>.count; ++i) {
    const row& own = rows_for<Rules, Root>.rows[i];
    const int first =
        layout_of<Rules>.first_action[own.rule] + arm_action(*own.owner, own.number, 0);
    for (int arm = 0; arm < own.owner->arm_count; ++arm) {
      if (actions_of<Rules, Ir, Context>.at[first + arm].shape.trial) return true;
    }
  }
  return false;
}();

template <const auto& Rules, std::uint64_t Root, class Engine, class Subject,
          class Ir = typename Engine::traits>
GRAFT_INLINE constexpr outcome<Ir> reduce_root(Engine& run, Subject& root) {
  using context = typename Engine::context_type;
  using handler = first_firing<Rules, Engine, Subject, is_shared_code<Rules, Root>>;
  outcome<Ir> out = without_node<Ir>(status::unchanged);
  bool has_fired = false;
  if constexpr (!any_rule_set<decltype(Rules)>) {
    handler first{run, root, out, std::exchange(run.trials_to_skip, 0)};
    search_function<Rules>(run, root, first);
    has_fired = first.has_fired;
  } else {
    const std::size_t skipped =
        has_trials<Rules, Root, Ir, context> ? std::exchange(run.trials_to_skip, 0) : 0;
    by_action<Rules, Ir, context, handler> first{{run, root, out, skipped}};
    has_fired = search_root<Rules, Root>(run, root, first) && first.on_match.has_fired;
  }
  if (has_fired) return out;
  if constexpr (Subject::is_known || is_shared_code<Rules, Root>) {
    return settle(run, root);
  } else {
    return root.exists() ? std::move(out) : settle_apart(run, root);
  }
}

template <const auto& Rules, std::size_t Entry, class Engine, class Ir>
constexpr outcome<Ir> reduce_known(Engine& run, view_t<Ir> origin, type_t<Ir> type,
                                   root_state state,
                                   operands_for<Ir, known_operator<Ir, Entry>::count> operands) {
  known_subject<Ir, Entry> root{std::move(origin), type, state, {}, operands};
  if (run.stack_is_full) [[unlikely]]
    return postpone(run, spilled_subject(root).root);
  return reduce_root<Rules, table_of<Ir>::ids[Entry]>(run, root);
}

// An engine's table of reducers has these two, and `settle_apart` for a kind with no rules.

template <const auto& Rules, std::size_t Entry, class Engine, class Ir = typename Engine::traits>
constexpr outcome<Ir> reduce_unpacked(Engine& run, subject<Ir>& root) {
  using op = known_operator<Ir, Entry>;
  operands_for<Ir, op::count> operands{};
  if constexpr (std::is_pointer_v<decltype(operands)>) {
    operands = root.operands;
  } else {
    for (std::size_t i = 0; i != op::count; ++i)
      operands[i].lend(root.operand(run.ir, i, typename op::entry{}));
  }
  return reduce_known<Rules, Entry>(run, root.origin, root.fresh_type, root.state, operands);
}

template <const auto& Rules, std::uint64_t Root, class Engine, class Ir = typename Engine::traits>
constexpr outcome<Ir> reduce_any(Engine& run, subject<Ir>& root) {
  return reduce_root<Rules, Root>(run, root);
}

template <const auto& Rules, std::size_t Entry, class Engine, class Ir = typename Engine::traits>
constexpr typename Engine::reducer reducer_for() {
  if constexpr (!any_rule_set<decltype(Rules)>) {
    return &reduce_any<Rules, any_root, Engine>;
  } else if constexpr (has_own_function<Rules, Ir, Entry>) {
    return &reduce_unpacked<Rules, Entry, Engine>;
  } else if constexpr (may_have_rules<Rules, table_of<Ir>::ids[Entry]>) {
    return &reduce_any<Rules, code_for_kind<Rules, Ir, Entry>, Engine>;
  } else {
    return &settle_apart<Engine>;
  }
}

template <const auto& Rules, class Engine>
inline constexpr auto reducers_of = []<std::size_t... Entry>(std::index_sequence<Entry...>) {
  return table<typename Engine::reducer, sizeof...(Entry) - 1>{
      {reducer_for<Rules, Entry, Engine>()...}};
}(std::make_index_sequence<table_of<typename Engine::traits>::size + 1>{});

template <const auto& Rules, class Engine>
inline constexpr typename Engine::rule_code code_of{reducers_of<Rules, Engine>.at,
                                                    may_have_rules<Rules, ops::constant.id>};

}  // namespace graft::detail
