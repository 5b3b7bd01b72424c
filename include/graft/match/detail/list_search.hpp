// Goes on from where a tree or an index has matched the fixed part of a variant with lists.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <graft/match/detail/decision_plan.hpp>
#include <graft/match/detail/list_matcher.hpp>

namespace graft::detail {

// Whether the part can be computed from its own arguments: a lambda that takes the bindings could
// read captures that are not bound yet.
template <const auto& Rules, int Rule, int At, class Match>
constexpr bool needs_only_arguments() {
  constexpr resolved::part_kind kind = resolved_rule<Rules, Rule>.all_parts[At].kind;
  if constexpr (kind == resolved::part_kind::call || kind == resolved::part_kind::predicate)
    return read_value<rule_in<Rules, Rule>, At>::type::template reads_only_arguments<Match>;
  return true;
}

template <class Check, class Ir, class Context>
constexpr bool holds_early([[maybe_unused]] match_state<Ir, Context>& match) {
  if constexpr (!std::is_void_v<Check>) return Check::run(match) == truth::yes;
  return true;
}

// A guard of the pattern is tried as soon as its captures are bound, to cut the search short, and
// again with the others in the decision.
template <const auto& Rules, int Rule, int At, class Ir, class Context, int... Each>
constexpr early_guard<Ir, Context> early_guard_at(std::integer_sequence<int, Each...> /*parts*/) {
  constexpr bool can =
      (needs_only_arguments<Rules, Rule, At + Each, match_state<Ir, Context>>() && ...);
  return &holds_early<
      std::conditional_t<can, typename read_check<rule_in<Rules, Rule>, At>::type, void>, Ir,
      Context>;
}

template <const auto& Rules, int Rule, int Variant, class Ir, class Context>
struct list_variant {
  static constexpr const resolved::rule& rule = resolved_rule<Rules, Rule>;
  static constexpr const resolved::variant& pattern = rule.variants[Variant];
  static constexpr list_program program = plan_lists(rule, pattern, effectful_ir<Ir>);

  static constexpr auto steps = first_of<list_step, program.step_count>(program.steps);
  static constexpr auto lists = first_of<list_shape, pattern.list_count>(program.lists);

  template <int Guard, int At = rule.first_part(pattern.list_step) + pattern.guards[Guard]>
  static constexpr early_guard<Ir, Context> guard =
      early_guard_at<Rules, Rule, At, Ir, Context>(count_up<rule.all_parts[At].size>{});
  static constexpr auto guards = []<int... Guard>(std::integer_sequence<int, Guard...>) {
    return table<early_guard<Ir, Context>, sizeof...(Guard)>{{guard<Guard>...}};
  }(count_up<pattern.guard_count>{});

  static constexpr list_tables<Ir, Context> tables{
      steps.at,
      lists.at,
      guards.at,
      program.reuse,
      layout_of<Rules>.first_action[Rule] + arm_action(rule, Variant, 0),
      static_cast<std::size_t>(rule.local_node_count)};

  static constexpr std::size_t fixed_positions = pattern.position_count;
  static constexpr std::size_t all_positions = pattern.all_positions;
  static constexpr std::size_t list_count = pattern.list_count;
  static constexpr std::size_t cursor_count = program.cursor_count;
  static constexpr bool is_chain_rule = has_root_chain(pattern);
  using decision = decision_of<Rules, Rule, Variant, Ir>;
};

// A search's handler, where its type is not known. It gets the number of each action.
template <class Ir, class Context>
struct any_handler {
  bool (*call)(any_handler&, int action, match_state<Ir, Context>&);
};

template <class Ir, class Context, class Handler>
struct erased_handler : any_handler<Ir, Context> {
  constexpr explicit erased_handler(Handler& given)
      : any_handler<Ir, Context>{&pass_on}, handler(given) {}

  static constexpr bool pass_on(any_handler<Ir, Context>& self, int action,
                                match_state<Ir, Context>& match) {
    return static_cast<erased_handler&>(self).handler(action, match);
  }

  Handler& handler;
};

template <class Ir, class Context>
struct deciding_sink : match_sink<Ir, Context> {
  static constexpr match_fate take(match_sink<Ir, Context>& self, match_state<Ir, Context>& match,
                                   const match_register<Ir>* registers) {
    const deciding_sink& own = static_cast<deciding_sink&>(self);
    // A query may build a local node.
    transaction<Ir> built(match.ir(), false);
    built.kept = own.tables.local_nodes == 0;
    const int arm = own.choose_arm(match, registers);
    if (arm != resolved::none &&
        own.handler.call(own.handler, own.tables.first_action + arm, match))
      return built.kept = true, match_fate::accepted;
    for (std::size_t i = 0; i < own.tables.local_nodes; ++i)
      match.lists->locals.data()[i].lend(match.origin);
    return arm == resolved::none ? match_fate::refused : match_fate::declined;
  }

  const list_tables<Ir, Context>& tables;
  decider<Ir, Context> choose_arm;
  any_handler<Ir, Context>& handler;
};

// `fixed` has the variant's fixed positions, each at `Registers::of` it. True once the search is
// over.
template <class Variant, class Registers, class Ir, class Context>
GRAFT_NOINLINE constexpr bool search_lists(environment<Ir, Context>& shared, subject<Ir>& root,
                                           const match_register<Ir>* fixed,
                                           any_handler<Ir, Context>& handler) {
  if (Variant::is_chain_rule && root.place == nesting::inner) return false;
  match_register<Ir> registers[Variant::all_positions];
  registers[0].node = root.origin;
  [&]<int... At>(std::integer_sequence<int, At...>) {
    ((registers[At + 1] = fixed[std::integral_constant<int, Registers::of(At + 1)>::value]), ...);
  }(count_up<Variant::fixed_positions - 1>{});
  open_list<Ir> lists[Variant::list_count + 1];
  list_place cursors[Variant::cursor_count + 1];
  deciding_sink<Ir, Context> sink{{&deciding_sink<Ir, Context>::take},
                                  Variant::tables,
                                  &decide<typename Variant::decision, Ir, Context>,
                                  handler};
  return list_matcher<Ir, Context>(shared, root, Variant::tables, registers, lists, cursors, sink)
      .search();
}

template <class Ir, class Context>
using list_searcher = bool (*)(environment<Ir, Context>&, subject<Ir>&, const match_register<Ir>*,
                               any_handler<Ir, Context>&);

template <class Ir, class Context, class Subject, class Handler>
GRAFT_INLINE constexpr bool yield_from(list_searcher<Ir, Context> search,
                                       environment<Ir, Context>& shared, Subject& root,
                                       const match_register<Ir>* fixed, Handler& on_match) {
  erased_handler<Ir, Context, Handler> handler(on_match);
  if constexpr (std::is_same_v<Subject, subject<Ir>>) {
    return search(shared, root, fixed, handler);
  } else {
    spilled_subject spilled(root);
    return search(shared, spilled.root, fixed, handler);
  }
}

// Bounds the search of lists where no driver does.
struct try_limit {
  // As in a driver's budget.
  constexpr explicit try_limit(std::size_t steps)
      : left(steps > SIZE_MAX / 4 ? SIZE_MAX : 4 * steps) {}

  constexpr bool add_tries(std::size_t count) {
    exhausted = exhausted || count > left;
    left -= exhausted ? left : count;
    return !exhausted;
  }

  std::size_t left;
  bool exhausted = false;
};

// An environment outside the engine. If the rules have lists, `meter.add_tries(count)` says whether
// their search may go on.
template <class Ir, class Context, class Meter, bool HasLists>
struct metered_environment : environment<Ir, Context> {
  GRAFT_INLINE constexpr metered_environment(const Ir& traits, Context* given,
                                             const Meter& /*unused*/)
      : environment<Ir, Context>(traits, given) {}
};
template <class Ir, class Context, class Meter>
struct metered_environment<Ir, Context, Meter, true> : environment<Ir, Context> {
  constexpr metered_environment(const Ir& traits, Context* given, Meter& counter)
      : environment<Ir, Context>(traits, given), meter(counter) {
    this->charge = [](environment<Ir, Context>& self, std::size_t count) {
      return static_cast<metered_environment&>(self).meter.add_tries(count);
    };
  }

  Meter& meter;
};

}  // namespace graft::detail
