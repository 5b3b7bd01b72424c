#include "simplify/passes.hpp"

#include "simplify/relay.hpp"
#include "simplify/search.hpp"

namespace simplify {
namespace {

template <const auto& Search>
pass_result rewrite(term input, const pass_options& options, bool assumes) {
  const std::span<const term> assumed = assumes ? options.assumed : std::span<const term>();
  return drive_with(options, [&](const auto&... given) {
    return graft::rewrite<Search>(input, traits{{}, assumes}, graft::assuming(assumed), given...);
  });
}

}  // namespace

pass_result run_basic(term input, const pass_options& options) {
  return rewrite<search_basic>(input, options, false);
}
pass_result run_deciding(term input, const pass_options& options) {
  return rewrite<search_both>(input, options, true);
}

}  // namespace simplify
