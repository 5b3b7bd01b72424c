// What happens once a variant's pattern has matched: its guards run, an arm is chosen, and that
// arm's folds and stated types are computed. Nothing is built yet.
//
// A decision is a type that says only what it does, so rules that decide alike share its code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <graft/detail/build/actions.hpp>
#include <graft/match/detail/evaluate.hpp>
#include <graft/match/detail/scope_checker.hpp>
#include <graft/match/detail/steps.hpp>

namespace graft::detail {

// Hears which check stops a rule. In production nobody listens; `why_not` does.
struct no_listener {
  GRAFT_INLINE constexpr void on_failed(int /*check*/, truth /*found*/) const {}
};

namespace lexical {

// Defined with `up_to_renaming`, in bind/words.hpp.
template <class Ir>
constexpr bool equal_but_for_names(const Ir& ir, const view_t<Ir>& first, const view_t<Ir>& second);

}  // namespace lexical

namespace ast {

// Checks. A rule goes on only if `run` gives `truth::yes`.

template <class Condition>
struct holds {
  template <class Match>
  GRAFT_INLINE static constexpr truth run(Match& match) {
    return as_truth<ir_of<Match>>(Condition::run(match));
  }
};

template <int Index, class Value>
struct keep_constant {
  template <class Match>
  GRAFT_INLINE static constexpr truth run(Match& match) {
    auto value = as_value<ir_of<Match>>(folded<Value>::run(match));
    if (!value) return truth::unknown;
    if constexpr (std::same_as<value_t<ir_of<Match>>, scalar>) {
      // g++ would write the fields to the stack and read them back as one, which stalls.
      match.constants[Index].bits = value->bits;
      match.constants[Index].type = value->type;
    } else {
      match.constants[Index] = *std::move(value);
    }
    return truth::yes;
  }
};

template <int Index, class Type>
struct keep_type {
  template <class Match>
  GRAFT_INLINE static constexpr truth run(Match& match) {
    auto type = Type::run(match);
    static_assert(std::same_as<decltype(type), typed<type_t<ir_of<Match>>>>,
                  "graft: something else stands where a type is needed");
    if (!type.get) return truth::unknown;
    match.types[Index] = *type.get;
    return truth::yes;
  }
};

template <int Slot>
struct used_once {
  template <class Match>
  GRAFT_INLINE static constexpr truth run(Match& match) {
    return truth_of(match.ir().use_count(loaded(match.nodes[Slot])) <= 1);
  }
};

template <int Slot, int Index, class Node>
struct keep_node {
  template <class Match>
  static constexpr truth run(Match& match) {
    using ir = ir_of<Match>;
    auto given = Node::run(match);
    if (!given.get) return truth::unknown;
    cell<ir>& kept = match.lists->locals.data()[Index];
    if constexpr (std::same_as<decltype(given), viewed<view_t<ir>>>) {
      kept.lend(*given.get);
    } else if constexpr (std::same_as<decltype(given), untyped> && std::integral<node_t<ir>>) {
      kept.hold(match.ir(), static_cast<node_t<ir>>(given.get->bits));
    } else {
      static_assert(
          std::convertible_to<decltype(*std::move(given.get)), node_t<hooks_t<ir>>>,
          "graft: a local that is a wildcard takes a node: a capture, or a query that gives one");
      kept.hold(match.ir(), from_hook(match.ir(), *std::move(given.get)));
    }
    match.nodes[Slot] = kept.view;
    return truth::yes;
  }
};

// These read positions that no capture has.
struct on_registers {};

template <int First, int Second>
struct equal_but_for_names : on_registers {
  template <class Match, class Ir>
  static constexpr truth run(Match& match, const match_register<Ir>* registers) {
    return truth_of(
        lexical::equal_but_for_names(match.ir(), registers[First].node, registers[Second].node) &&
        !has_effects(match.ir(), registers[Second].node));
  }
};

template <int Register>
struct borrow_boolean : on_registers {
  template <class Match, class Ir>
  GRAFT_INLINE static constexpr truth run(Match& match, const match_register<Ir>* registers) {
    match.boolean =
        Register == 0 ? match.type : detail::type_of(match.ir(), registers[Register].node);
    return truth::yes;
  }
};

template <const auto& Plan, int Arm, std::uint8_t... Register>
struct scopes_hold : on_registers {
  template <class Match, class Ir>
  GRAFT_INLINE static constexpr truth run(Match& match, const match_register<Ir>* registers) {
    const view_t<Ir> positions[] = {loaded(registers[Register].node)...};
    lexical::scope_checker<Ir> checker(match, Plan.steps, Plan.rest_of, positions);
    return truth_of(checker.passes(Plan.checks, 0, Plan.arm_end[0]) &&
                    checker.passes(Plan.checks, Plan.arm_end[Arm], Plan.arm_end[Arm + 1]));
  }
};

// The condition is an action of the set.
template <const auto& Rules, int Action, class... Preparations>
struct proof {
  template <class Match>
  static constexpr truth run(Match& match) {
    if (!((Preparations::run(match) == truth::yes) && ...)) return truth::unknown;
    const auto& condition =
        actions_of<Rules, ir_of<Match>, typename Match::context_type>.at[Action];
    return truth_of(match.shared->prove(*match.shared, condition, match));
  }
};

// Single checks recur across rules far more often than whole decisions do.
template <class Check, class Match>
GRAFT_NOINLINE constexpr truth shared_check(Match& match) {
  return Check::run(match);
}

template <bool Shared, class Check, class Match, class Ir, class Listener>
GRAFT_INLINE constexpr truth run_check(Match& match,
                                       [[maybe_unused]] const match_register<Ir>* registers,
                                       Listener& listener, int number) {
  truth found = truth::yes;
  if constexpr (std::is_base_of_v<on_registers, Check>) {
    found = Check::run(match, registers);
  } else if constexpr (Shared) {
    found = shared_check<Check>(match);
  } else {
    found = Check::run(match);
  }
  if (found != truth::yes) listener.on_failed(number, found);
  return found;
}

// The checks that come before an arm is chosen, or those of one arm. The first `Clauses` are that
// arm's own guards and locals.
template <int Clauses, class... Checks>
struct stage {
  static constexpr int size = sizeof...(Checks);
  static constexpr bool is_yes(truth answer) { return answer == truth::yes; }

  // `truth::no` lets the next arm have its turn.
  template <bool Shared, class Match, class Ir, class Listener>
  GRAFT_INLINE static constexpr truth run([[maybe_unused]] Match& match,
                                          [[maybe_unused]] const match_register<Ir>* registers,
                                          [[maybe_unused]] Listener& listener, int first) {
    truth found = truth::yes;
    int next = first;
    const bool all_hold =
        (is_yes(found = run_check<Shared, Checks>(match, registers, listener, next++)) && ...);
    if (all_hold) return truth::yes;
    // A later arm may count on this guard being false, so an unknown one ends the search.
    return next <= first + Clauses ? found : truth::unknown;
  }
};

template <class Common, class... Arms>
struct decision {
  static constexpr int arm_count = sizeof...(Arms);

  // Gives the arm, or `none`.
  template <bool Shared, class Match, class Ir, class Listener = const no_listener>
  GRAFT_INLINE static constexpr int choose(Match& match, const match_register<Ir>* registers,
                                           Listener&& listener = {}) {
    if (Common::template run<Shared>(match, registers, listener, 0) != truth::yes)
      return resolved::none;
    truth found = truth::no;
    int arm = 0;
    int first = Common::size;
    static_cast<void>(
        (((found = Arms::template run<Shared>(match, registers, listener, first)) != truth::no ||
          (++arm, first += Arms::size, false)) ||
         ...));
    return found == truth::yes ? arm : resolved::none;
  }
};

}  // namespace ast

// Gives the arm, or `none`.
template <class Ir, class Context>
using decider = int (*)(match_state<Ir, Context>&, const match_register<Ir>*);

template <class Decision, class Ir, class Context>
constexpr int decide(match_state<Ir, Context>& match, const match_register<Ir>* registers) {
  return Decision::template choose<true>(match, registers);
}

}  // namespace graft::detail
