#include <string>

#include "bind/irs.hpp"
#include "support/catch.hpp"
#include "support/small_stack.hpp"

namespace bind_tests::depth {

// A recursion this deep would have 26 bytes of stack for each level. The benchmark goes to 10^6.
constexpr std::size_t levels = 20'000;

std::string numbered(std::size_t index) { return "x" + std::to_string(index); }

TEST_CASE("a long chain of lets needs no stack", "[depth]") {
  support::on_small_stack([] {
    playground<arena_world> world;
    const auto one = world("1");
    auto chain = world.terms.variable(numbered(levels));
    auto sum = world("x0");
    for (std::size_t i = levels; i > 0; --i) {
      const auto value = world.terms.make(ops::add, world.terms.variable(numbered(i - 1)), one);
      chain = world.make(form::let, {numbered(i)}, {value, chain});
      sum = world.terms.make(ops::add, sum, one);
    }
    CHECK(graft::inline_lets(chain, world.ir) == sum);
    CHECK(graft::simplify_lets(chain, world.ir) == sum);
    CHECK(graft::free_variables(chain, world.ir) == std::vector<std::string>{"x0"});
    CHECK(graft::count_uses(graft::substitute(chain, "x0", world("(+ p p)"), world.ir), "p",
                            world.ir) == 2);
    CHECK(graft::substitute(sum, "x0", one, world.ir, graft::tree_form) ==
          graft::substitute(sum, "x0", one, world.ir));
    CHECK(graft::introduce_lets(world.doubled(sum, 1), world.ir).operand(0) == sum);
  });
}

TEST_CASE("nested binders that all need renaming need no stack", "[depth]") {
  support::on_small_stack([] {
    playground<arena_world> world;
    const auto nest = [&](const char* free, const char* bound) {
      auto nested = world(free);
      const auto variable = world(bound);
      for (std::size_t i = 0; i < levels; ++i)
        nested = world.make(form::lambda, {bound}, {world.terms.make(call, variable, nested)});
      return nested;
    };
    const auto root = nest("x", "y");
    const auto renamed = graft::substitute(root, "x", world("y"), world.ir);
    CHECK(graft::substitute(root, "x", world("y"), world.ir, graft::tree_form) == renamed);
    CHECK(renamed == nest("y", "y_1"));
    CHECK(graft::alpha_equal(graft::make_names_unique(renamed, world.ir), renamed, world.ir));
    std::size_t deepest = 0;
    graft::walk_scoped(
        root, [&](auto /*view*/, const auto& scope) { deepest = scope.size(); }, world.ir);
    CHECK(deepest == levels);
  });
}

}  // namespace bind_tests::depth
