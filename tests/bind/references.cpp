// Names in a node's payload. To the model they are plain variables, which gives each answer.
#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include <graft/rewrite/drivers.hpp>

#include "bind/irs.hpp"
#include "support/catch.hpp"

namespace bind_tests::references {

using namespace graft::dsl;
using namespace graft::placeholders;

// A call holds the names of its first operands itself, if they are variables other than `a`.
template <bool HasIdentity>
struct world : basic_cell_world<HasIdentity> {
  using base = basic_cell_world<HasIdentity>;
  using view = const handle*;

  struct traits : cell_traits<HasIdentity> {
    static std::size_t reference_count(view at) { return (*at)->names.size(); }
    static int referenced_name(view at, std::size_t index) { return (*at)->names.at(index); }
    static handle rename_references(view old, std::span<const int> to, std::span<handle> operands) {
      return traits::rename_binder(old, to, operands);
    }
  };

  static model folded(model term) {
    for (model& operand : term.operands) operand = folded(operand);
    while (term.kind == form::call && !term.operands.empty() &&
           term.operands[0].kind == form::variable && term.operands[0].names[0] != "a") {
      term.names.push_back(term.operands[0].names[0]);
      term.operands.erase(term.operands.begin());
    }
    return term;
  }
  static model unfolded(model term) {
    for (model& operand : term.operands) operand = unfolded(operand);
    for (; term.kind == form::call && !term.names.empty(); term.names.pop_back())
      term.operands.insert(term.operands.begin(), {form::variable, {term.names.back()}});
    return term;
  }

  handle make(const model& from) { return base::make(folded(from)); }
  static model read(const handle& from) { return unfolded(base::read(from)); }

  traits ir;
};

// Half of the operators are calls.
model with_many_calls(generator& random, int depth) {
  model term = random(depth);
  const std::function<void(model&)> change = [&](model& part) {
    if (part.kind == form::add || part.kind == form::loop) part = {form::call, {}, part.operands};
    for (model& operand : part.operands) change(operand);
  };
  change(term);
  return term;
}

TEMPLATE_TEST_CASE("a reference counts as a use, and is renamed with its binder", "[references]",
                   world<true>, world<false>) {
  int renamed = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    TestType world;
    generator random = generator_for<TestType>(seed);
    const model source = with_many_calls(random, 4);
    const model value = with_many_calls(random, 1);
    const handle root = world.make(source);
    CAPTURE(seed, text(source), text(value));

    const auto free = graft::free_variables(root, world.ir);
    for (const std::string& name : generator::names) {
      const std::size_t expected = uses(source, name);
      REQUIRE(graft::count_uses(root, world.name(name), world.ir) == expected);
      REQUIRE(graft::occurs_free(root, world.name(name), world.ir) == (expected != 0));
      REQUIRE((std::ranges::count(free, world.name(name)) != 0) == (expected != 0));
    }

    const handle unique = graft::make_names_unique(root, world.ir);
    REQUIRE(de_bruijn{}(world.read(unique)) == de_bruijn{}(source));
    REQUIRE(graft::alpha_equal(root, unique, world.ir));
    REQUIRE(graft::alpha_hash(root, world.ir) == graft::alpha_hash(unique, world.ir));

    const model replaced =
        world.read(graft::substitute(root, world.name("a"), world.make(value), world.ir));
    REQUIRE(de_bruijn{}(replaced) == de_bruijn{{{parse("a"), value}}}(source));
    for_each_node(replaced, [&](const model& part) {
      renamed += is_binder(part.kind) && part.names[0] > generator::names.back() ? 1 : 0;
    });

    for (const handle& result :
         {graft::inline_lets(root, world.ir), graft::simplify_lets(root, world.ir),
          graft::introduce_lets(root, world.ir)}) {
      CAPTURE(text(world.read(result)));
      REQUIRE(behaviour(world.read(result)) == behaviour(source));
    }
  }
  CHECK(renamed > 20);
}

TEST_CASE("a let stays just if a reference needs it", "[references]") {
  playground<world<true>> world;
  const auto inlined = [&](const char* source) {
    return world.show(graft::inline_lets(world(source), world.ir));
  };
  CHECK(inlined("(let b. p (call b 1))") == "(let b. p (call b 1))");
  CHECK(inlined("(let b. 1 (+ b (let b. p (call b 2))))") == "(+ 1 (let b. p (call b 2)))");
  CHECK(world.show(graft::simplify_lets(world("(let b. p (let c. (call b 1) 2))"), world.ir)) ==
        "2");
}

TEST_CASE("equality up to renaming tells references apart", "[references]") {
  playground<world<true>> world;
  const auto same = [&](const char* first, const char* second) {
    return graft::alpha_equal(world(first), world(second), world.ir);
  };
  CHECK(same("(lambda b. (call b q))", "(lambda c. (call c q))"));
  CHECK_FALSE(same("(lambda b. (call b q))", "(lambda c. (call c p))"));
  CHECK_FALSE(same("(lambda b. (call b q))", "(lambda c. (call q c))"));
  CHECK_FALSE(same("(lambda b. (call b q))", "(lambda c. (call b q))"));
  CHECK_FALSE(same("(lambda b c. (call b c))", "(lambda b c. (call c b))"));
}

inline constexpr graft::wildcard<"f"> f;
inline constexpr auto drop = graft::rules(rule<"drop">(let(x, y), y));
inline constexpr auto expand = graft::rules(rule<"expand">(as(f, let(x, y)), substituted(y, f, x)));

TEST_CASE("no rule leaves a reference without its binder", "[references]") {
  playground<world<true>> world;
  CHECK(graft::apply<drop>(world("(let b. p (call c 1))"), world.ir));
  CHECK_FALSE(graft::apply<drop>(world("(let b. p (call b 1))"), world.ir));
  CHECK(graft::apply<expand>(world("(let b. p (call c (+ b 1)))"), world.ir));
  CHECK_FALSE(graft::apply<expand>(world("(let b. p (call b (+ b 1)))"), world.ir));
}

}  // namespace bind_tests::references
