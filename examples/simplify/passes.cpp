#include "simplify/passes.hpp"

#include "simplify/relay.hpp"
#include "simplify/search.hpp"

namespace simplify {

pass_result run_deciding(term input, const pass_options& options) {
  return drive_with(options, [&](const auto&... given) {
    return graft::rewrite<search_both>(input, traits{{}, true}, graft::assuming(options.assumed),
                                       given...);
  });
}

}  // namespace simplify
