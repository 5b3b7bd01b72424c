// Why two terms are equal: a chain of rewrites from the first to the second.
#pragma once

#include <cstddef>
#include <vector>

#include <graft/pattern/rule.hpp>

namespace graft {

template <class Node>
struct equality_step {
  const rule_info* rule;
  bool backward;                  ///< the rule rewrites the new subterm to the old one
  std::vector<std::size_t> path;  ///< the operand to take at each level, from the root down
  Node term;                      ///< the whole term after the step
};

template <class Node>
struct equality_proof {
  bool equal = false;
  /// False if the chain was cut short at the limit on work. Where terms share their parts, it can
  /// be exponentially longer than they are.
  bool complete = true;
  std::vector<equality_step<Node>> steps;  ///< they pass no term twice

  constexpr explicit operator bool() const { return equal; }
};

}  // namespace graft
