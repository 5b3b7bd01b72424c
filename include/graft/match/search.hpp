// Compiles a rule set once, behind a plain function that the drivers take in its place.
//
//   // algebra.cpp
//   bool algebra(graft::attempt<Traits>& attempt) { return graft::search<rules>(attempt); }
//   // elsewhere; parts are tried in the order written, as if they were one set
//   bool all(graft::attempt<Traits>& attempt) { return algebra(attempt) || logic(attempt); }
//   auto result = graft::rewrite<all>(expr);
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

// First, so that a compiler has few includes to list before it reports a mistake in a rule.
#include <graft/detail/lower/mistake.hpp>

#include <graft/match/attempt.hpp>
#include <graft/match/bindings.hpp>
#include <graft/match/detail/search.hpp>
#include <graft/match/detail/validate.hpp>

namespace graft {
namespace detail {

// What a driver takes as its rules: a rule set, or a search function.
template <class T>
concept set_or_search = any_rule_set<T> || std::is_function_v<std::remove_reference_t<T>>;

// What a driver has to be ready for. A search function may do anything.
struct rule_needs {
  bool nests;             // a guard or a result runs the rules
  bool computes;          // a lambda builds part of a result
  bool sees_spare_nodes;  // a use count or a lambda could tell that nodes were built on the side
  bool lists;             // a search may ask the budget
};

template <const auto& Rules>
inline constexpr rule_needs needs_of{true, true, true, true};
template <const auto& Rules>
  requires any_rule_set<decltype(Rules)>
inline constexpr rule_needs needs_of<Rules>{
    layout_of<Rules>.proves || layout_of<Rules>.must_simplify, layout_of<Rules>.computes,
    layout_of<Rules>.counts_uses || layout_of<Rules>.calls_functions, layout_of<Rules>.has_lists};

template <const auto& Rules, class Ir>
inline constexpr bool has_general_steps = true;
template <const auto& Rules, class Ir>
  requires any_rule_set<decltype(Rules)>
inline constexpr bool has_general_steps<Rules, Ir> =
    all_items<Rules, translation<Ir>>.general_steps != 0;

// Turns the number that a search yields into its action.
template <const auto& Rules, class Ir, class Context, class Handler>
struct by_action {
  GRAFT_INLINE constexpr bool operator()(auto index, match_state<Ir, Context>& match) {
    return on_match(action_at<Rules, Ir, Context>(index), match);
  }
  GRAFT_INLINE constexpr bool operator()(int index, match_state<Ir, Context>& match) {
    return on_match(in_register(action_at<Rules, Ir, Context>(index)), match);
  }

  Handler on_match;
};

template <class Ir, class Context>
struct through_attempt {
  GRAFT_INLINE constexpr bool operator()(const action<Ir, Context>& result,
                                         match_state<Ir, Context>& match) const {
    return search->on_match(*search, result, match);
  }

  open_search<Ir, Context>* search;
};

template <const auto& Rules, std::uint64_t Root, class Ir, class Context>
constexpr bool search_attempt(open_search<Ir, Context>& attempt) {
  by_action<Rules, Ir, Context, through_attempt<Ir, Context>> on_match{{&attempt}};
  return search_root<Rules, Root>(attempt.shared, attempt.root, on_match);
}

// One function for each entry of the IR's table.
template <const auto& Rules, class Ir, class Context>
inline constexpr auto attempt_searches = []<std::size_t... Entry>(std::index_sequence<Entry...>) {
  return table<bool (*)(open_search<Ir, Context>&), table_of<Ir>::size>{
      {&search_attempt<Rules, code_for_kind<Rules, Ir, Entry>, Ir, Context>...}};
}(std::make_index_sequence<table_of<Ir>::size + 1>{});

// Runs a search function. `on_match` gets each action and its match.
template <const auto& Function, class Ir, class Context, class Handler>
GRAFT_INLINE constexpr bool search_function(environment<Ir, Context>& shared, subject<Ir>& root,
                                            Handler& on_match) {
  static_assert(std::is_convertible_v<decltype(Function), bool (*)(attempt<hooks_t<Ir>, Context>&)>,
                "graft: a search function is `bool(graft::attempt<Traits, Context>&)`, with the "
                "traits and context that the driver is given");
  struct handled : attempt<hooks_t<Ir>, Context> {
    static constexpr bool call(open_search<Ir, Context>& self, const action<Ir, Context>& result,
                               match_state<Ir, Context>& match) {
      return static_cast<handled&>(self).handler(result, match);
    }

    Handler& handler;
  };
  handled own{{{shared, root, &handled::call}}, on_match};
  return Function(own);
}

// True in any case: the report is the error, and a failed assertion would only add to it.
// The pattern of each `all` or `any`, from number `Fit` on, is a rule of its own.
template <const auto& Rules, int Fit = 0>
constexpr bool report_own_mistakes() {
  if constexpr (set_findings<Rules, any_ir>.count != 0) {
    GRAFT_REPORT_ALL((set_findings<Rules, any_ir>));
  } else if constexpr (constexpr fit_site next = find_fit<Rules>(Fit);
                       next.rule != resolved::none) {
    return report_own_mistakes<fit_rules<Rules, next.rule, next.part>>() &&
           report_own_mistakes<Rules, Fit + 1>();
  }
  return true;
}

}  // namespace detail

/// Looks for the first rule of the set that applies. Return the answer from your search function.
template <const auto& Rules, class Ir, class Context>
  requires any_rule_set<decltype(Rules)>
constexpr bool search(attempt<Ir, Context>& attempt) {
  using ir = detail::running_traits<Ir>;
  if constexpr (detail::validated<Rules, ir, Context>())
    return detail::attempt_searches<Rules, ir, Context>.at[attempt.root.op.kind](attempt);
  return false;
}

/// Checks a set where it is defined, without an IR: `static_assert(graft::well_formed<rules>)`.
template <const auto& Rules>
  requires any_rule_set<decltype(Rules)>
inline constexpr bool well_formed = detail::report_own_mistakes<Rules>();

}  // namespace graft
