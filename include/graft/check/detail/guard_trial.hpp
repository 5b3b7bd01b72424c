// Runs the matcher's own code for a variant's guards, one check at a time, to see which fails.
#pragma once

#include <cstddef>
#include <utility>

#include <graft/match/detail/decide.hpp>
#include <graft/match/detail/rows.hpp>

namespace graft::detail::check {

// Counts the conditions that hold. Each side of an `&&` is one.
struct trial {
  int passed = 0;
  int arm = -1;  // once all of the rule's own guards hold
  bool arm_chosen = false;
  truth last = truth::yes;

  constexpr bool count(truth found) {
    last = found;
    passed += found == truth::yes ? 1 : 0;
    return found == truth::yes;
  }
};

template <class Check, class At>
bool try_check(Check /*check*/, At& at, trial& run) {
  return run.count(Check::passes(at) ? truth::yes : truth::unknown);
}
template <class Condition, class At>
bool try_check(ast::holds<Condition> /*check*/, At& at, trial& run) {
  return run.count(as_truth<typename At::traits>(Condition::run(at)));
}
template <class First, class Second, class At>
bool try_check(ast::holds<ast::connective<truth::no, First, Second>> /*check*/, At& at,
               trial& run) {
  return try_check(ast::holds<First>{}, at, run) && try_check(ast::holds<Second>{}, at, run);
}

// True if the search for an arm ends here.
template <class Guard, class... Duties, class At>
bool try_arm(ast::arm<Guard, ast::all<Duties...>> /*arm*/, [[maybe_unused]] At& at, trial& run) {
  ++run.arm;
  if constexpr (!std::is_void_v<Guard>) {
    run.last = as_truth<typename At::traits>(Guard::run(at));
    if (run.last != truth::yes) return run.last == truth::unknown;
  }
  run.arm_chosen = true;
  run.passed = 0;
  run.last = truth::yes;
  static_cast<void>((try_check(Duties{}, at, run) && ...));
  return true;
}

template <class At, class Decision>
struct decision_trial;

template <class At, class... Checks, class... Arms>
struct decision_trial<At, ast::decision<ast::all<Checks...>, Arms...>> {
  static trial run(At& at) {
    trial found;
    if ((try_check(Checks{}, at, found) && ...))
      static_cast<void>((try_arm(Arms{}, at, found) || ...));
    return found;
  }
};

template <const auto& Rules, class At, int... Row>
trial try_guards(int rule, int variant, At& at, std::integer_sequence<int, Row...> /*rows*/) {
  struct entry {
    int ordinal;
    trial (*run)(At&);
  };
  static constexpr entry entries[] = {
      {ordinal(all_rows<Rules>.rows[Row].rule, all_rows<Rules>.rows[Row].number),
       &decision_trial<At, decltype(decision_of<Rules, all_rows<Rules>.rows[Row].rule,
                                                all_rows<Rules>.rows[Row].number>())>::run}...,
      {-1, nullptr}};
  const entry* found = entries;
  while (found->ordinal != ordinal(rule, variant)) ++found;
  return found->run(at);
}

}  // namespace graft::detail::check
