// Generated rewrite systems on the hostile IR, against the model in generate_systems.py.
#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include <graft/ir/print.hpp>
#include <graft/rewrite/drivers.hpp>
#include <graft/rewrite/outermost.hpp>
#include <graft/rewrite/trace.hpp>
#include <graft/rewrite/worklist.hpp>

#include "support/catch.hpp"
#include "support/hostile_in_place.hpp"
#include "support/hostile_ir.hpp"
#include "support/hostile_owned.hpp"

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

// `parse` gives each driver a term of its own, as an owned tree needs.
template <const auto& Rules, class Traits, class Parse>
void check_drivers(std::span<const example> examples, const Parse& parse) {
  namespace strategies = graft::strategies;
  const Traits traits;
  const auto shown = [&](const auto& result) { return graft::to_string(result.node, traits); };
  // The model looks at the whole term after each step.
  const std::size_t any_depth = 100;
  const std::size_t live = hostile::heap().live_nodes();
  std::size_t steps = 0;
  for (const example& own : examples) {
    INFO(own.input);
    const auto term = [&] { return parse(own.input); };
    const auto result = graft::rewrite<Rules>(term(), traits);
    REQUIRE(shown(result) == own.innermost);
    steps += result.steps;

    graft::trace heard;
    const auto watched = graft::rewrite<Rules>(term(), traits, graft::observed_by(heard));
    REQUIRE(shown(watched) == own.innermost);
    REQUIRE(watched.steps == result.steps);

    const auto once = strategies::once<Rules>;
    REQUIRE(shown(graft::run(strategies::bottom_up(once), term(), traits)) == own.bottom_up);
    REQUIRE(shown(graft::run(strategies::top_down(once), term(), traits)) == own.top_down);
    REQUIRE(shown(graft::run(strategies::outermost(once, any_depth), term(), traits)) ==
            own.outermost);
  }
  CHECK(steps > examples.size());
  CHECK(hostile::heap().live_nodes() == live);
  CHECK(support::owned::counts().live == 0);
}

template <const auto& Rules, hostile::layers Layers>
void check_system(std::span<const example> examples) {
  check_drivers<Rules, hostile::traits<Layers>>(examples, hostile::parse);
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

TEST_CASE("generated systems agree with the model on both forms of owned tree") {
  using pointed = hostile::owned_traits<support::owned::by_pointer>;
  using valued = hostile::owned_traits<support::owned::by_value, with::types>;
  check_drivers<system1, pointed>(examples1, pointed::parse);
  check_drivers<system0_in_tables, valued>(examples0, valued::parse);
}

// With operands before their users, the worklist rewrites innermost first. In another order it may
// reach another normal form.
template <const auto& Rules, hostile::layers Layers>
void check_in_place(std::span<const example> examples) {
  const std::size_t live = hostile::heap().live_nodes();
  std::size_t steps = 0;
  for (const example& own : examples) {
    for (const bool users_first : {false, true}) {
      CAPTURE(own.input, users_first);
      hostile::function body(hostile::parse(own.input));
      const hostile::in_place_traits<Layers> traits{{}, &body};
      const auto rewrite = [&] {
        auto order = traits.instructions();
        if (users_first) std::reverse(order.begin(), order.end());
        return graft::rewrite_in_place<Rules>(order, traits);
      };
      const graft::in_place_result result = rewrite();
      steps += result.steps;
      REQUIRE(result.reason == graft::stop_reason::done);
      if (!users_first) REQUIRE(graft::to_string(body.result(), traits) == own.innermost);
      REQUIRE(hostile::heap().live_nodes() - live == body.count_needed());
      REQUIRE_FALSE(rewrite().changed());
    }
  }
  CHECK(steps > 2 * examples.size());
  CHECK(hostile::heap().live_nodes() == live);
}

TEST_CASE("the worklist agrees with the model on generated systems") {
  check_in_place<system0_in_tables, with::views | with::builds_verbatim>(examples0);
  check_in_place<system1_in_tables, with::views | with::builds_verbatim>(examples1);
}

}  // namespace systems_test
