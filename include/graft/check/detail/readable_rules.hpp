// The mistakes that keep a check from reading a set. A rule that seems never to fire is not one:
// on an IR with binders the earlier rule may decline, and these checks know of no IR.
#pragma once

#include <graft/match/detail/validate.hpp>

namespace graft::detail::check {

template <const auto& Rules>
inline constexpr finding written_mistake =
    first_finding({check_names(Rules), check_rules<own_mistakes<Rules>>()});

// True in any case: the report is the error.
template <const auto& Rules>
constexpr bool report_written_mistake() {
  if constexpr (written_mistake<Rules>.any()) GRAFT_REPORT(written_mistake<Rules>);
  return true;
}

}  // namespace graft::detail::check
