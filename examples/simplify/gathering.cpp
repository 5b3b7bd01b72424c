#include "simplify/rules/gathering.hpp"

#include <graft/rewrite/strategies.hpp>

#include "simplify/relay.hpp"

namespace simplify {

pass_result run_gathering(term input, const pass_options& options) {
  using namespace graft::strategies;
  return drive_with(options, [&](const auto&... given) {
    return graft::run(
        sequence(top_down(repeat(once<rules::spreading>)), normal_form<rules::gathering>), input,
        traits{}, given...);
  });
}

}  // namespace simplify
