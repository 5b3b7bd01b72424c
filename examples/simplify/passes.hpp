// The runs of rules that graft-simplify is made of.
#pragma once

#include <span>

#include <graft/rewrite/result.hpp>
#include <graft/rewrite/rule_counts.hpp>
#include <graft/rewrite/trace.hpp>

#include "simplify/context.hpp"

namespace simplify {

// Who is told of each rewrite. Either may be null.
struct observers {
  graft::trace* trace = nullptr;
  graft::rule_counts* counts = nullptr;

  bool any() const { return trace != nullptr || counts != nullptr; }
};

struct pass_options {
  context& facts;
  graft::budget limits;
  observers watching;
  std::span<const term> assumed;
};

using pass_result = graft::rewrite_result<term>;

// The basic rules. Nothing is assumed.
pass_result run_basic(term input, const pass_options& options);
// Those and the deciding rules, under the assumptions of each place.
pass_result run_deciding(term input, const pass_options& options);
// The gathering rules. They leave working operators, which the basic rules take out.
pass_result run_gathering(term input, const pass_options& options);

}  // namespace simplify
