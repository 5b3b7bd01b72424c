// What an analysis of terms needs to be one of an e-graph's classes too.
#pragma once

#include <concepts>

namespace graft {

/// An analysis whose facts about equal terms can be combined: `meet(first, second)` gives a fact
/// that holds wherever both do, and facts have `==`.
template <class Analysis>
concept eclass_analysis = std::equality_comparable<typename Analysis::fact> &&
                          requires(const Analysis& analysis, const typename Analysis::fact& fact) {
                            {
                              analysis.meet(fact, fact)
                            } -> std::convertible_to<typename Analysis::fact>;
                          };

}  // namespace graft
