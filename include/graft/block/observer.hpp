// What the observers of rewrite/observer.hpp get from the block engine. They hear of every rule
// and of every hoist; propagation and deletion are not announced.
#pragma once

#include <span>
#include <string>

#include <graft/block/detail/text.hpp>
#include <graft/pattern/rule.hpp>

namespace graft::block {

/// `before` or `after`, as an observer gets it. Valid only during the call.
template <class Ir>
struct shown_statements {
  const Ir& traits;
  std::span<const statement_t<Ir>> statements;

  std::string text() const {
    std::string out;
    for (const statement_t<Ir>& statement : statements) {
      if (!out.empty()) out += "; ";
      out += detail::statement_text(traits, statement);
    }
    return out;
  }
};

/// How hoists are known to observers and budgets. The last five leave a branch.
inline constexpr rule_info hoist_rules[] = {
    {"hoist-from-loop", __FILE__, __LINE__},    //
    {"hoist-from-kernel", __FILE__, __LINE__},  //
    {"hoist-allocation", __FILE__, __LINE__},   //
    {"hoist-view", __FILE__, __LINE__},         //
    {"hoist-equivalent", __FILE__, __LINE__},   //
    {"hoist-size", __FILE__, __LINE__},         //
    {"hoist-invariant", __FILE__, __LINE__},
};

}  // namespace graft::block
