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
    folding_of<Rules, table_of<Ir>::ids[Entry]> == folding::all &&
    !list_rows_of<Rules, table_of<Ir>::ids[Entry]>.any;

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

// A few plain handles are passed by value, and any others where they are.
template <class Ir, std::size_t Entry, std::size_t Count = known_operator<Ir, Entry>::count>
inline constexpr bool passes_by_value =
    std::is_trivially_copyable_v<cell<Ir>> && sizeof(cell<Ir>) * Count <= 8 * sizeof(void*);

template <class Ir, std::size_t Entry, class Operator = known_operator<Ir, Entry>>
using known_subject =
    subject<Ir, Operator,
            std::conditional_t<passes_by_value<Ir, Entry>,
                               cell_array<Ir, static_cast<int>(Operator::count)>, cell<Ir>*>>;

// `operands` are the cells, or one pointer to them. As an array, g++ would move them through a
// vector register, which stalls the processor.
template <const auto& Rules, std::size_t Entry, class Engine, class Ir, class... Operands>
constexpr outcome<Ir> reduce_known(Engine& run, view_t<Ir> origin, type_t<Ir> type,
                                   root_state state, Operands... operands);

template <const auto& Rules, std::size_t Entry, class Engine, class Ir, std::size_t... Index>
GRAFT_INLINE constexpr outcome<Ir> call_known(Engine& run, const view_t<Ir>& origin,
                                              const type_t<Ir>& type, root_state state,
                                              [[maybe_unused]] cell<Ir>* cells,
                                              std::index_sequence<Index...> /*operands*/) {
  if constexpr (passes_by_value<Ir, Entry>) {
    return reduce_known<Rules, Entry, Engine, Ir>(run, origin, type, state, cells[Index]...);
  } else {
    return reduce_known<Rules, Entry, Engine, Ir>(run, origin, type, state, cells);
  }
}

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
      return call_known<Rules, Entry>(this->run, where.origin, where.type, state, operands,
                                      std::make_index_sequence<op.count>{});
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

// For a result that ends in the operator that it has matched. That last node becomes the root, to
// be searched in a loop: a call would take stack, as compilers cannot make this one a jump.
template <const auto& Rules, class Engine, class Subject>
struct looping_target : folded_target<Rules, Engine> {
  using Ir = typename Engine::traits;
  using base = folded_target<Rules, Engine>;
  using base::operation;

  GRAFT_INLINE constexpr looping_target(Engine& engine, Subject& searched)
      : base(engine), root(searched) {}

  // The builder commits just before the last step.
  GRAFT_INLINE constexpr void commit(const action<Ir, typename base::Context>& result) {
    base::commit(result);
    is_last = true;
  }

  GRAFT_INLINE constexpr outcome<Ir> operation(decltype(Subject::op) op, const site_t<Ir>& where,
                                               root_state state, cell<Ir>* operands,
                                               bool rewrites) const {
    if (!is_last) return base::operation(op, where, state, operands, rewrites);
    this->run.news.catch_up();
    root.origin = where.origin;
    root.fresh_type = where.type;
    root.state = state;
    GRAFT_UNROLL
    for (std::size_t i = 0; i != op.count; ++i) root.operands[i] = operands[i];
    return without_node<Ir>(status::unchanged);  // which no other result gives
  }

  Subject& root;
  bool is_last = false;
};

template <class Action, class Subject>
inline constexpr bool loops = false;
template <is_fixed Action, class Ir, std::size_t Entry, int Count>
inline constexpr bool loops<Action, subject<Ir, known_operator<Ir, Entry>, cell_array<Ir, Count>>> =
    [](const build_step& last) {
      return last.code == build_code::operation && last.item == Entry && !last.refusable &&
             !last.general && !last.converts;
    }(Action::steps[step_count(Action::steps) - 1]);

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
    if constexpr (loops<Action, Subject>) {
      how = fire_folded(looping_target<Rules, Engine, Subject>(run, root), result, match);
      has_new_root = how == firing::fired && out.how == status::unchanged;
    } else if constexpr (is_fixed<Action>) {
      how = fire_folded(folded_target<Rules, Engine>(run), result, match);
    } else if constexpr (Subject::is_known) {
      how = fire_from_table(run, result, match, spilled_subject(root).root, trials, out);
    } else if constexpr (CalledOnce) {
      how = fire(rewriting_target(run, true), result, match, &root, trials, out);
    } else {
      how = fire_from_table(run, result, match, root, trials, out);
    }
    has_fired = how == firing::fired;
    return how != firing::declined;
  }

  template <class Target, class Action>
  GRAFT_INLINE constexpr firing fire_folded(Target target, Action result,
                                            match_state<Ir, Context>& match) {
    // g++ would fill in a copy that nothing reads.
    if constexpr (Action::shape.trial || Action::shape.checks_root ||
                  Engine::announcer_type::shows) {
      const spilled_subject spilled(root);
      return fire(target, result, match, &spilled.root, trials, out);
    } else {
      return fire(target, result, match, nullptr, trials, out);
    }
  }

  Engine& run;
  Subject& root;
  outcome<Ir>& out;
  std::size_t trials_to_skip;
  std::size_t trials = 0;
  bool has_fired = false;
  bool has_new_root = false;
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
GRAFT_INLINE constexpr outcome<Ir> reduce_in_scope(Engine& run, Subject& root) {
  using context = typename Engine::context_type;
  using handler = first_firing<Rules, Engine, Subject, is_shared_code<Rules, Root>>;
  while (true) {
    outcome<Ir> out = without_node<Ir>(status::unchanged);
    if constexpr (!any_rule_set<decltype(Rules)>) {
      handler first{run, root, out, std::exchange(run.trials_to_skip, 0)};
      search_function<Rules>(run, root, first);
      if (first.has_fired) return out;
    } else {
      const std::size_t skipped =
          has_trials<Rules, Root, Ir, context> ? std::exchange(run.trials_to_skip, 0) : 0;
      by_action<Rules, Ir, context, handler> first{{run, root, out, skipped}};
      if (search_root<Rules, Root>(run, root, first) && first.on_match.has_fired) {
        if (Subject::is_known && first.on_match.has_new_root) continue;
        return out;
      }
    }
    if constexpr (Subject::is_known || is_shared_code<Rules, Root>) {
      return settle(run, root);
    } else {
      return root.exists() ? std::move(out) : settle_apart(run, root);
    }
  }
}

template <const auto& Rules, std::uint64_t Root, class Engine, class Subject,
          class Ir = typename Engine::traits>
GRAFT_INLINE constexpr outcome<Ir> reduce_root(Engine& run, Subject& root) {
  if constexpr (drops_bound_names<Ir>) {
    return in_scope(run, scope_of_subject(run, root),
                    [&]() GRAFT_INLINE_LAMBDA { return reduce_in_scope<Rules, Root>(run, root); });
  } else {
    return reduce_in_scope<Rules, Root>(run, root);
  }
}

template <const auto& Rules, std::size_t Entry, class Engine, class Ir, class... Operands>
constexpr outcome<Ir> reduce_known(Engine& run, view_t<Ir> origin, type_t<Ir> type,
                                   root_state state, Operands... operands) {
  known_subject<Ir, Entry> root{std::move(origin), type, state, {}, {operands...}};
  if (run.stack_is_full) [[unlikely]]
    return postpone(run, spilled_subject(root).root);
  return reduce_root<Rules, table_of<Ir>::ids[Entry]>(run, root);
}

// An engine's table of reducers has these two, and `settle_apart` for a kind with no rules.

template <const auto& Rules, std::size_t Entry, class Engine, class Ir = typename Engine::traits>
constexpr outcome<Ir> reduce_unpacked(Engine& run, subject<Ir>& root) {
  using op = known_operator<Ir, Entry>;
  cell_array<Ir, passes_by_value<Ir, Entry> ? op::count : 0> copies{};
  for (std::size_t i = 0; passes_by_value<Ir, Entry> && i != op::count; ++i)
    copies[i].lend(root.operand(run.ir, i, typename op::entry{}));
  return call_known<Rules, Entry>(run, root.origin, root.fresh_type, root.state,
                                  passes_by_value<Ir, Entry> ? copies.at : root.operands,
                                  std::make_index_sequence<op::count>{});
}

template <const auto& Rules, std::uint64_t Root, class Engine, class Ir = typename Engine::traits>
constexpr outcome<Ir> reduce_any(Engine& run, subject<Ir>& root) {
  return reduce_root<Rules, Root>(run, root);
}

// Defined in reduce_list.hpp.
template <const auto& Rules, std::uint64_t Root, class Engine, class Ir = typename Engine::traits>
constexpr outcome<Ir> reduce_list(Engine& run, subject<Ir>& given);

template <const auto& Rules, std::size_t Entry, class Engine, class Ir = typename Engine::traits>
constexpr typename Engine::reducer reducer_for() {
  if constexpr (!any_rule_set<decltype(Rules)>) {
    return &reduce_any<Rules, any_root, Engine>;
  } else if constexpr (has_own_function<Rules, Ir, Entry>) {
    return &reduce_unpacked<Rules, Entry, Engine>;
  } else if constexpr (list_rows_of<Rules, table_of<Ir>::ids[Entry]>.any) {
    return &reduce_list<Rules, table_of<Ir>::ids[Entry], Engine>;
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

// Behind a search function the engine knows of no nests, so each node is the top of one.
template <const auto& Rules>
inline constexpr resolved::nest_list known_nests{};
template <const auto& Rules>
  requires any_rule_set<decltype(Rules)>
inline constexpr resolved::nest_list known_nests<Rules> = nests_of<Rules>.list();

template <const auto& Rules, class Ir>
inline constexpr auto nest_kinds = [] {
  table<bool, table_of<Ir>::size> all{};
  for (std::size_t i = 0; i < table_of<Ir>::size; ++i)
    all.at[i] = known_nests<Rules>.has(table_of<Ir>::ids[i]);
  return all;
}();

template <const auto& Rules, class Engine>
inline constexpr typename Engine::rule_code code_of = [] {
  using Ir = typename Engine::traits;
  typename Engine::rule_code code{reducers_of<Rules, Engine>.at,
                                  may_have_rules<Rules, ops::constant.id>,
                                  known_nests<Rules>.count != 0, nullptr, nullptr};
  if constexpr (known_nests<Rules>.count != 0) code.nests = nest_kinds<Rules, Ir>.at;
  if constexpr (has_general_steps<Rules, Ir>)
    code.general_step =
        &run_general_step<Ir, typename Engine::context_type, rewriting_target<Engine>>;
  return code;
}();

}  // namespace graft::detail
