// Gives a driver an observer only if someone is watching, since showing terms costs time.
#pragma once

#include <string>

#include <graft/bind/lets.hpp>
#include <graft/ir/print.hpp>
#include <graft/rewrite/drivers.hpp>

#include "simplify/passes.hpp"

namespace simplify {

// Written out as a tree, a term whose lets were inlined can be exponentially long.
struct shown_with_lets {
  term node;

  std::string text() const { return graft::to_string(graft::introduce_lets(node, let_traits{})); }
};

struct relay {
  observers to;

  void on_rewrite(const graft::rule_info& rule) const {
    if (to.counts != nullptr) to.counts->on_rewrite(rule);
  }
  void on_rewrite(const graft::rule_info& rule, const graft::shown_term<traits>& before,
                  const graft::shown_term<traits>& after) const {
    if (to.trace == nullptr) return;
    to.trace->on_rewrite(rule, shown_with_lets{before.view}, shown_with_lets{after.view});
  }
};

// `drive` passes what it is given on to a driver.
template <class Drive>
pass_result drive_with(const pass_options& options, const Drive& drive) {
  const auto facts = graft::with_context(options.facts);
  if (!options.watching.any()) return drive(options.limits, facts);
  relay observer{options.watching};
  return drive(options.limits, facts, graft::observed_by(observer));
}

}  // namespace simplify
