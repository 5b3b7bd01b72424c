#include "lambda/reducer.hpp"

#include <graft/bind/words.hpp>
#include <graft/pattern/rule.hpp>
#include <graft/rewrite/outermost.hpp>

namespace lambda {
namespace {

using namespace graft::dsl;
using namespace graft::placeholders;

constexpr graft::wildcard<"f"> f;
constexpr auto beta =
    graft::rules(rule<"beta">(application(as(f, abstraction(x)), y), substituted(x, f, y)));

// A rule that gives back its subject counts as a fixed point, so a redex that reduces to itself,
// as `(\x.x x) (\x.x x)` does, is left in place where it would have used up the steps.
bool has_redex(const term& root, const traits& ir) {
  const auto look = [](const node* at) {
    const bool redex = at->kind == form::application && at->operands[0]->kind == form::abstraction;
    return redex ? graft::walk_step::stop : graft::walk_step::descend;
  };
  return !graft::walk(root, look, ir);
}

}  // namespace

term normal_form(const term& root, symbols& names, std::size_t steps) {
  using namespace graft::strategies;
  const traits ir{&names};
  const auto result = graft::run(outermost(once<beta>), root, ir, graft::max_steps(steps));
  if (result.reason == graft::stop_reason::budget || has_redex(result.node, ir)) return {};
  return result.node;
}

}  // namespace lambda
