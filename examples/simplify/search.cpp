#include "simplify/search.hpp"

#include <graft/rewrite/drivers.hpp>

#include "simplify/relay.hpp"
#include "simplify/rules.hpp"

namespace simplify {

bool search_basic(attempt& at) { return graft::search<basic_rules>(at); }
bool search_deciding(attempt& at) { return graft::search<deciding_rules>(at); }

// Most of the work is this pass, which is quicker here, with the rules in view.
pass_result run_basic(term input, const pass_options& options) {
  return drive_with(options, [&](const auto&... given) {
    return graft::rewrite<basic_rules>(input, traits{}, given...);
  });
}

}  // namespace simplify
