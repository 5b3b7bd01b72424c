// Instruction selection: covers a term with the cheapest tiles, and runs their results. This header
// also gives the words for tiles, and the check of their coverage.
//
//   const auto lowered = graft::lower<tiles>(expr, reg, graft::with_context(assembler));
//   if (!lowered) report(lowered.error->message);
#pragma once

// First, so that a compiler has few includes to list before it reports a mistake in a rule.
#include <graft/detail/lower/mistake.hpp>

#include <graft/search/detail/selector.hpp>
#include <graft/search/into.hpp>
#include <graft/search/lowering_result.hpp>
#include <graft/search/tile.hpp>
#include <graft/search/tile_coverage.hpp>

namespace graft {
namespace detail {

template <const auto& Tiles, class Goal, class Node, class Target, class... Options>
auto lower_to(const Node& root, const Target& target, const Options&... options) {
  using settings = settings_for<Node, Options...>;
  using ir = typename settings::traits;
  static_assert(((is_traits<Options>::value || is_context<Options>::value) && ...),
                "graft: after the class, `lower` takes into(...), and then a traits object and "
                "with_context(...)");
  if constexpr (validated_tiles<Tiles, ir, Goal>()) {
    if constexpr (passes_check<result_finding<Tiles, ir, Target>>() &&
                  validated_functions<Tiles, ir, typename settings::context_type, false>()) {
      const settings given(options...);
      return selector<Tiles, ir, typename settings::context_type, Target>(
                 given.ir, given.context, target, borrow(given.ir, root))
          .template run<class_number(classes_of<Tiles>::all, Goal::name)>();
    } else {
      return lowering_result<typename Goal::value, view_t<ir>>{};
    }
  } else {
    return lowering_result<typename Goal::value, Node>{};
  }
}

}  // namespace detail

/// Lowers the term to the class `Goal`, in time linear in its distinct nodes. The results of
/// operands run before their user's, from left to right, and a shared node's run once. Gives a
/// `lowering_result`. Options: `into(...)` first, then a traits object and `with_context`.
template <const auto& Tiles, class Node, detail::any_result_class Goal, class... Options>
  requires any_rule_set<decltype(Tiles)> && (!detail::is_target<Options> && ...)
[[nodiscard]] auto lower(const Node& root, Goal /*goal*/, const Options&... options) {
  return detail::lower_to<Tiles, Goal>(root, detail::no_target{}, options...);
}

template <const auto& Tiles, class Node, detail::any_result_class Goal, class Target,
          class... Options>
  requires any_rule_set<decltype(Tiles)> && detail::is_target<Target>
[[nodiscard]] auto lower(const Node& root, Goal /*goal*/, const Target& target,
                         const Options&... options) {
  return detail::lower_to<Tiles, Goal>(root, target, options...);
}

}  // namespace graft
