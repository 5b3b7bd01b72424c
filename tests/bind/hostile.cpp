// What the model's small terms do not reach on the hostile IR: large terms, and constructors that
// normalise.
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "bind/hostile_worlds.hpp"
#include "bind/irs.hpp"
#include "support/catch.hpp"
#include "support/hostile_interpreter.hpp"

namespace bind_tests::hostile_terms {

// `(call (+ v0 0) (call (+ v1 0) ... last))`: past the sizes at which passes start to remember.
std::string long_chain(const std::string& last) {
  constexpr int length = 100;
  std::string source;
  for (int i = 0; i < length; ++i) source += "(call (+ v" + std::to_string(i) + " 0) ";
  return source + last + std::string(length, ')');
}

TEMPLATE_TEST_CASE("a name is found at the end of a long term of temporaries", "[hostile]",
                   wrapper_world, naming_view_world) {
  playground<TestType> world;
  const auto value = world(long_chain("(+ y 1)"));
  CHECK(graft::occurs_free(value, "y", world.ir));
  CHECK(graft::free_variables(value, world.ir).size() == 101);

  // After some harmless binders, the value's names are gathered once and for all.
  constexpr int harmless = 20;
  std::string source;
  for (int i = 0; i < harmless; ++i) source += "(call (lambda k" + std::to_string(i) + ". x) ";
  source += "(lambda y. (+ x y))" + std::string(harmless, ')');
  const de_bruijn reference{{{parse("x"), world.read(value)}}};
  const std::string expected = reference(parse(source));
  CHECK(world.nameless(graft::substitute(world(source), "x", value, world.ir)) == expected);
  const std::vector values{std::pair(std::string("x"), value)};
  CHECK(world.nameless(graft::substitute_all(world(source), values, world.ir)) == expected);
}

using normalising_world =
    hostile_world<hostile_traits<with::views | with::identity | with::is_shared | with::types |
                                 with::normalising>>;

TEST_CASE("constructors that normalise change no algorithm's meaning", "[hostile]") {
  int normalised = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    playground<normalising_world> world;
    const wrapper_world::traits plain;
    // With few kinds there are many sums, which are what normalises; with all, there are effects.
    const model source = generator(seed, seed % 2 == 0 ? form::let : form::load)(4);
    const auto root = world.make(source);
    const std::map<std::string, hostile::Expr> constants{
        {"a", world("2")}, {"b", world("3")}, {"c", world("5")}};
    CAPTURE(seed, text(source));
    const auto compare = [&](const auto& run) {
      const hostile::Expr result = run(world.ir);
      const hostile::Expr expected = run(plain);
      REQUIRE(hostile::evaluate(result, seed) == hostile::evaluate(expected, seed));
      normalised += world.nameless(result) != world.nameless(expected) ? 1 : 0;
    };
    compare([&](auto ir) { return graft::substitute_all(root, constants, ir); });
    compare([&](auto ir) { return graft::substitute(root, "a", world("(+ b 1)"), ir); });
    compare([&](auto ir) { return graft::inline_lets(root, ir); });
    compare([&](auto ir) { return graft::simplify_lets(root, ir); });
    compare([&](auto ir) { return graft::introduce_lets(root, ir); });
    compare([&](auto ir) { return graft::make_names_unique(root, ir); });
  }
  CHECK(normalised > 10);
}

TEST_CASE("a temporary is not taken for the node that had its address", "[hostile]") {
  playground<wrapper_world> world;
  const auto root = world("(call (+ p 1) (+ q 1))");
  const auto first = wrapper_world::traits::operand(root, 0);
  CHECK(graft::substitute_node(root, first, world("7"), world.ir) == root);
  CHECK(world.show(graft::substitute_node(first, first, world("7"), world.ir)) == "7");
}

}  // namespace bind_tests::hostile_terms
