// The standard rules for loops and branches. They need only the build layer.
#pragma once

#include <graft/block/detail/branch_rules.hpp>
#include <graft/block/detail/loop_rules.hpp>
#include <graft/block/rule_book.hpp>

namespace graft::block {

inline constexpr auto standard_rules =
    book(top_down<"zero-trips", ops::counted_loop>(detail::zero_trips{}),
         top_down<"one-trip", ops::counted_loop>(detail::one_trip{}),
         top_down<"invariant-parameter", ops::counted_loop, ops::while_loop>(
             detail::invariant_parameter{}),
         bottom_up<"dead-parameter", ops::counted_loop, ops::while_loop>(detail::dead_parameter{}),
         top_down<"impossible-case", ops::match>(detail::impossible_case{}),
         top_down<"certain-case", ops::match>(detail::certain_case{}),
         top_down<"caseless-match", ops::match>(detail::caseless_match{}),
         top_down<"invariant-result", ops::match>(detail::invariant_result{}),
         bottom_up<"unused-result", ops::match>(detail::unused_result{}));

}  // namespace graft::block
