// Generated rewrite systems on the hostile IR, against the model in generate_systems.py.
#include <span>
#include <string>

#include <graft/ir/print.hpp>
#include <graft/rewrite/drivers.hpp>
#include <graft/rewrite/outermost.hpp>
#include <graft/rewrite/trace.hpp>

#include "support/catch.hpp"
#include "support/hostile_ir.hpp"

namespace systems_test {

using namespace graft::dsl;
using namespace graft::placeholders;
namespace hostile = support::hostile;
namespace with = hostile::with;
namespace ops = graft::ops;
using support::f, support::succ;
inline constexpr graft::wildcard<"twice"> twice;

struct example {
  const char* input;
  const char* innermost;
  const char* bottom_up;
  const char* top_down;
  const char* outermost;
};

// It uses the names above.
#include "generated_systems.hpp"

template <const auto& Rules, hostile::layers Layers>
void check_system(std::span<const example> examples) {
  namespace strategies = graft::strategies;
  const hostile::traits<Layers> traits;
  const auto shown = [&](const auto& result) { return graft::to_string(result.node, traits); };
  // The model looks at the whole term after each step.
  const std::size_t any_depth = 100;
  const std::size_t live = hostile::heap().live_nodes();
  std::size_t steps = 0;
  for (const example& own : examples) {
    INFO(own.input);
    const hostile::Expr term = hostile::parse(own.input);
    const auto result = graft::rewrite<Rules>(term, traits);
    REQUIRE(shown(result) == own.innermost);
    steps += result.steps;

    graft::trace heard;
    const auto watched = graft::rewrite<Rules>(term, traits, graft::observed_by(heard));
    REQUIRE(shown(watched) == own.innermost);
    REQUIRE(watched.steps == result.steps);

    const auto once = strategies::once<Rules>;
    REQUIRE(shown(graft::run(strategies::bottom_up(once), term, traits)) == own.bottom_up);
    REQUIRE(shown(graft::run(strategies::top_down(once), term, traits)) == own.top_down);
    REQUIRE(shown(graft::run(strategies::outermost(once, any_depth), term, traits)) ==
            own.outermost);
  }
  CHECK(steps > examples.size());
  CHECK(hostile::heap().live_nodes() == live);
}

inline constexpr auto system0_in_tables = system0.optimised_for(graft::optimise::size);
inline constexpr auto system1_in_tables = system1.optimised_for(graft::optimise::size);

TEST_CASE("generated systems agree with the model, folded into code") {
  check_system<system0, with::identity | with::wrappers>(examples0);
  check_system<system1, with::views | with::identity | with::is_shared | with::builds_verbatim |
                            with::rollback>(examples1);
}

TEST_CASE("generated systems agree with the model, run from tables") {
  check_system<system0_in_tables, with::views | with::wrappers | with::identity | with::rollback |
                                      with::types>(examples0);
  check_system<system1_in_tables, with::identity | with::builds_verbatim>(examples1);
  check_system<system0_in_tables, with::handle_views | with::unshare>(examples0);
}

}  // namespace systems_test
