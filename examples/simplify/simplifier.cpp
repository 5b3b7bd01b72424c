#include "simplify/simplifier.hpp"

#include <graft/rewrite/drivers.hpp>

#include "simplify/search.hpp"

namespace simplify {

void simplifier::clear() {
  facts_.clear();
  terms_.clear();
}

graft::rewrite_result<term> simplifier::run(term input, const graft::budget& limits) {
  return graft::rewrite<search_rules>(input, traits{}, limits, graft::with_context(facts_));
}

}  // namespace simplify
