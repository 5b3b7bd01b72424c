// Equality under rules, for `static_assert`. It saturates an e-graph over the arena when compiling.
//
//   static_assert(graft::provably_equal<algebra, (a + b) + c, (c + b) + a>);
#pragma once

#include <graft/check/detail/test_term_builder.hpp>
#include <graft/check/test_options.hpp>
#include <graft/check/test_term.hpp>
#include <graft/search/egraph.hpp>

namespace graft {
namespace detail::eqsat {

// About what fits in the steps that compilers give one constant evaluation.
inline constexpr saturation_budget compile_time_limits{.nodes = 60, .rounds = 8};

template <const auto& Rules, auto First, auto Second, class... Options>
constexpr bool meet_when_compiling(const Options&... options) {
  test_arena<Rules, First, Second> arena;
  check::test_settings<typename decltype(arena)::term, test_has_fields<Rules, First, Second>,
                       Options...>
  given(options...);
  egraph<decltype(given.ir)> graph(given.ir);
  const until_equal terms{graph.add(check::build_test_term<First>(arena, given.ir)),
                          graph.add(check::build_test_term<Second>(arena, given.ir))};
  return graph
             .template saturate<Rules>(compile_time_limits, terms,
                                       with_context(given.context.value))
             .reason == saturation_stop::proved;
}

}  // namespace detail::eqsat

/// Whether the rules make the two test terms equal, within 60 new nodes and 8 rounds. The options
/// are `test_traits`, and `test_context` or `with_context` of a constant.
template <const auto& Rules, auto First, auto Second, auto... Options>
  requires any_rule_set<decltype(Rules)>
inline constexpr bool provably_equal =
    detail::eqsat::meet_when_compiling<Rules, First, Second>(Options...);

}  // namespace graft
