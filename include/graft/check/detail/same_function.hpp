// Tells queries apart. Their names do not: two with different lambdas may share one.
#pragma once

#include <type_traits>

#include <graft/ir/detail/config.hpp>
#include <graft/ir/op.hpp>

namespace graft::detail::check {

constexpr bool same_function(const symbol* first, const symbol* second) {
  if (first->id != second->id) return false;
  // With sanitizers on, g++ can compare an address only with itself in constant evaluation.
  if (std::is_constant_evaluated() && !GRAFT_CAN_EVALUATE(first == second)) return false;
  return first == second;
}

}  // namespace graft::detail::check
