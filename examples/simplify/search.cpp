#include "simplify/search.hpp"

#include <graft/rewrite/drivers.hpp>

#include "simplify/rules.hpp"

namespace simplify {

bool search_basic(attempt& at) { return graft::search<basic_rules>(at); }
bool search_deciding(attempt& at) { return graft::search<deciding_rules>(at); }

pass_result rewrite_basic(term input, const graft::budget& limits, context& facts) {
  return graft::rewrite<basic_rules>(input, traits{}, limits, graft::with_context(facts));
}

}  // namespace simplify
