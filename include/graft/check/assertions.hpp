// Rule tests for `static_assert`. They run the real matcher on the arena IR, so the user's IR need
// not be constexpr.
//
//   static_assert(graft::rewrites_to<algebra, (a + 1) + 2, a + 3>);
#pragma once

#include <graft/check/test_term.hpp>
#include <graft/rewrite/drivers.hpp>

namespace graft {

/// Whether the normal form of `Term` is `Expected`.
template <const auto& Rules, auto Term, auto Expected>
  requires any_rule_set<decltype(Rules)>
inline constexpr bool rewrites_to = [] {
  detail::test_arena<Rules, Term, Expected> arena;
  const auto result = graft::rewrite<Rules>(detail::build_test_term(arena, Term), max_steps(200));
  return result.reason == stop_reason::done &&
         result.node == detail::build_test_term(arena, Expected);
}();

}  // namespace graft
