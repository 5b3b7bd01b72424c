// Simplifies one term at a time: inlines its lets, rewrites it, and puts what is shared into lets.
#pragma once

#include <cstddef>

#include <graft/rewrite/result.hpp>
#include <graft/rewrite/rule_counts.hpp>
#include <graft/rewrite/trace.hpp>

#include "simplify/analysis.hpp"
#include "simplify/ir.hpp"

namespace simplify {

// Who is told of each rewrite. Either may be null.
struct observers {
  graft::trace* trace = nullptr;
  graft::rule_counts* counts = nullptr;
};

// As printed: a shared node counts at each use.
std::size_t node_count(term root);

class simplifier {
 public:
  // Where the terms to simplify are made.
  arena& terms() { return terms_; }
  value_facts& facts() { return facts_; }
  // Forgets every term and every fact.
  void clear();

  graft::rewrite_result<term> run(term input, const graft::budget& limits = {},
                                  observers watching = {});

 private:
  arena terms_;
  value_facts facts_;
};

}  // namespace simplify
