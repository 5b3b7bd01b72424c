// Simplifies one term at a time.
#pragma once

#include <graft/rewrite/result.hpp>

#include "simplify/analysis.hpp"
#include "simplify/ir.hpp"

namespace simplify {

class simplifier {
 public:
  // Where the terms to simplify are made.
  arena& terms() { return terms_; }
  // Forgets every term and every fact.
  void clear();

  graft::rewrite_result<term> run(term input, const graft::budget& limits = {});

 private:
  arena terms_;
  value_facts facts_;
};

}  // namespace simplify
