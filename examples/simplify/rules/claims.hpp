// How a guard states what the rules of linear_forms.hpp and clauses.hpp are to prove.
#pragma once

#include "simplify/rules/vocabulary.hpp"

namespace simplify::rules {

using namespace working;

constexpr auto affirmed(auto condition) { return stated(condition, true); }
constexpr auto denied(auto condition) { return stated(condition, false); }

// The sum of two multiples, as a linear form.
constexpr auto sum_of(auto first, auto first_factor, auto second, auto second_factor) {
  return insert(first, first_factor, insert(second, second_factor, 0));
}
constexpr auto at_most(auto smaller, auto larger) {
  return at_least(sum_of(larger, 1, smaller, -1), 0);
}
constexpr auto below(auto smaller, auto larger) {
  return at_least(sum_of(larger, 1, smaller, -1), 1);
}

constexpr auto always(auto claim) {
  return provable(clause(claim, false, with_type(graft::bool_type(), any_of())));
}
constexpr auto implies(auto premise, auto conclusion) {
  return seems_ordered(premise, conclusion) && always(denied(premise) || affirmed(conclusion));
}

}  // namespace simplify::rules
