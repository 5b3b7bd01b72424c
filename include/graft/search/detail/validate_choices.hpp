// Checks a set whose rules are all tried, so that none keeps a later one from firing.
#pragma once

#include <graft/match/detail/validate.hpp>

namespace graft::detail {

// `Builds` says that results are built in `Ir`. If not, it need not make constants either.
template <const auto& Rules, class Ir, bool Builds>
struct choice_mistakes {
  static constexpr const auto& rules = Rules;

  static constexpr fault of(int number) {
    const resolved::rule& own = *resolved_set<Rules>::rules[number];
    if (own.problem.what != mistake::none) return own.problem;
    const fault missing = missing_from<Ir, Builds>(own);
    return !Builds && missing.what == mistake::missing_make_constant ? fault{} : missing;
  }
};

template <const auto& Rules, class Ir, bool Builds>
inline constexpr findings choice_findings =
    joined({check_names(Rules), all_findings<choice_mistakes<Rules, Ir, Builds>>});

// As `validated`.
template <const auto& Rules, class Ir, bool Builds>
constexpr bool validated_as_choices() {
  if constexpr (constexpr lack what = lack_in<Ir, Builds, true>(); what != lack::nothing) {
    static_cast<void>(&error_in_traits<what>);
    return false;
  } else if constexpr (any_rule_set<decltype(Rules)>) {
    if constexpr (choice_findings<Rules, Ir, Builds>.count != 0) {
      GRAFT_REPORT_ALL((choice_findings<Rules, Ir, Builds>));
      return false;
    }
  }
  return true;
}

// The last part of `validated`, for a set that is right in all else: whether its lambdas and
// queries take and give the right types. `validated` has it in line, since this call would add a
// long line to each of its reports.
template <const auto& Rules, class Ir, class Context, bool Builds>
constexpr bool validated_functions() {
  if constexpr (any_rule_set<decltype(Rules)>) {
    if constexpr (layout_of<Rules>.calls_functions) {
      constexpr findings found =
          function_findings<Rules, Ir, Context, Builds>(count_up<calls_to_check<Rules>.count>{});
      if constexpr (found.count != 0) GRAFT_REPORT_ALL(found);
      return found.count == 0;
    }
  }
  return true;
}

}  // namespace graft::detail
