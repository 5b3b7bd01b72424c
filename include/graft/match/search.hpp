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
#include <utility>

#include <graft/match/detail/sifting.hpp>
#include <graft/match/detail/validate.hpp>

namespace graft {
namespace detail {

template <const auto& Rules, class Ir, class Context>
constexpr bool search_set(attempt<Ir, Context>& attempt) {
  return root_searches<Rules, attempt_state<Ir, Context>>.at[attempt.kind](attempt);
}

template <const auto& Rules, class Ir, class Context>
constexpr search_function<Ir, Context> search_for() {
  if constexpr (any_rule_set<decltype(Rules)>) {
    return &search_set<Rules, Ir, Context>;
  } else {
    static_assert(std::is_convertible_v<decltype(Rules), search_function<Ir, Context>>,
                  "graft: a search function is `bool(graft::attempt<Traits, Context>&)`, with the "
                  "traits and context that the driver is given");
    return Rules;
  }
}

// True in any case: the report is the error, and a failed assertion would only add to it.
template <const auto& Rules>
constexpr bool report_own_mistakes() {
  if constexpr (set_finding<Rules, any_ir>.any()) GRAFT_REPORT((set_finding<Rules, any_ir>));
  return true;
}

// What a driver takes as its rules: a rule set, or a search function.
template <class T>
concept set_or_search = any_rule_set<T> || std::is_function_v<std::remove_reference_t<T>>;

}  // namespace detail

/// Looks for the first rule of the set that applies. Return the answer from your search function.
template <const auto& Rules, class Ir, class Context>
  requires any_rule_set<decltype(Rules)>
constexpr bool search(attempt<Ir, Context>& attempt) {
  if constexpr (detail::validated<Rules, Ir, Context>()) {
    if (detail::search_set<Rules>(attempt)) return true;
    // The next part numbers its rules from 0 again.
    attempt.resume -= detail::ordinal(Rules.rule_count, 0);
  }
  return false;
}

/// Checks a set where it is defined, without an IR: `static_assert(graft::well_formed<rules>)`.
template <const auto& Rules>
  requires any_rule_set<decltype(Rules)>
inline constexpr bool well_formed = detail::report_own_mistakes<Rules>();

}  // namespace graft
