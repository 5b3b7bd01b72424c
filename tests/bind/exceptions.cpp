#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <graft/rewrite/outermost.hpp>

#include "bind/irs.hpp"
#include "support/chances.hpp"

namespace bind_tests::exceptions {

using namespace graft::dsl;
using namespace graft::placeholders;

struct throwing_traits : support::throwing<cell_traits<true>> {
  THROWING_HOOK(borrow)
  THROWING_HOOK(own)
  THROWING_HOOK(identity)
  THROWING_HOOK(is_shared)
  THROWING_HOOK(kind)
  THROWING_HOOK(arity)
  THROWING_HOOK(operand)
  THROWING_HOOK(value_of)
  THROWING_HOOK(same_payload)
  THROWING_HOOK(rebuild)
  THROWING_HOOK(build)
  THROWING_HOOK(has_effects)
  THROWING_HOOK(variable_name)
  THROWING_HOOK(bound_count)
  THROWING_HOOK(bound_name)
  THROWING_HOOK(binds_in)
  THROWING_HOOK(rename_variable)
  THROWING_HOOK(rename_binder)
  THROWING_HOOK(without_binding)
  THROWING_HOOK(make_variable)
  THROWING_HOOK(make_let)
  THROWING_HOOK(reads_state)
  THROWING_HOOK(may_trap)
  THROWING_HOOK(repeats)
};

struct fixture {
  playground<cell_world> world;
  support::chances chances;
  const throwing_traits ir{{{}, &chances}};
  // It has shadowing, sharing, a binder that would capture `value`, and lets of each fate.
  const handle root =
      world("(let a b. (+ x 1) 2 (call (lambda y. (+ (+ x 1) (+ y a))) (lambda x. (let y. x y))))");
  const handle value = world("(call y 2)");

  // A handle that was not released shows in these counts, also without a sanitizer.
  std::vector<long> holders() const {
    std::vector<long> counts;
    for (const handle* input : {&root, &value}) {
      graft::walk(*input, [&](const handle* at) { counts.push_back(at->use_count()); }, world.ir);
    }
    return counts;
  }

  // The algorithm's answer must not suffer from the failed attempts before it.
  template <class Algorithm>
  auto survives(const Algorithm& algorithm) {
    const std::string text = world.show(root) + world.show(value);
    const std::vector<long> before = holders();
    decltype(algorithm()) answer{};
    const std::size_t count =
        chances.try_each([&] { answer = algorithm(); }, [&] { REQUIRE(holders() == before); });
    CHECK(count > 20);
    CHECK(world.show(root) + world.show(value) == text);
    return answer;
  }
  template <class Algorithm>
  void gives(const char* expected, const Algorithm& algorithm) {
    CHECK(world.nameless(survives(algorithm)) == nameless(expected));
  }
};

TEST_CASE_METHOD(fixture, "substitution leaks nothing wherever a hook throws", "[exceptions]") {
  const int name = world.name("x");
  const char* by_name =
      "(let a b. (+ (call y 2) 1) 2"
      " (call (lambda k. (+ (+ (call y 2) 1) (+ k a))) (lambda x. (let y. x y))))";
  const std::vector<std::pair<int, handle>> values{{name, value}};
  gives(by_name, [&] { return graft::substitute(root, name, value, ir); });
  gives(by_name, [&] { return graft::substitute(root, name, value, ir, graft::tree_form); });
  gives(by_name, [&] { return graft::substitute_all(root, values, ir); });

  const char* by_term =
      "(let a b. (call y 2) 2 (call (lambda k. (+ (call y 2) (+ k a))) (lambda x. (let y. x y))))";
  const handle& sum = root->operands[0];
  gives(by_term, [&] { return graft::substitute_subterm(root, sum, value, ir); });
  gives(by_term, [&] { return graft::substitute_node(root, sum, value, ir); });
}

TEST_CASE_METHOD(fixture, "the let passes leak nothing wherever a hook throws", "[exceptions]") {
  const char* inlined = "(call (lambda y. (+ (+ x 1) (+ y (+ x 1)))) (lambda x. x))";
  gives(inlined, [&] { return graft::inline_lets(root, ir); });
  CHECK(world.show(survives([&] { return graft::simplify_lets(root, ir); })) ==
        world.show(graft::simplify_lets(root, world.ir)));
  const handle shared = survives([&] { return graft::introduce_lets(root, ir); });
  CHECK(shared != root);
  CHECK(world.nameless(graft::inline_lets(shared, world.ir)) == nameless(inlined));
}

TEST_CASE_METHOD(fixture, "work on names leaks nothing wherever a hook throws", "[exceptions]") {
  const handle unique = survives([&] { return graft::make_names_unique(root, ir); });
  CHECK(unique != root);
  CHECK(survives([&] { return graft::alpha_equal(root, unique, ir); }));
  CHECK(survives([&] { return graft::alpha_hash(root, ir); }) == graft::alpha_hash(unique, ir));
  CHECK(survives([&] { return graft::free_variables(root, ir); }) == std::vector{world.name("x")});
  CHECK(survives([&] { return graft::count_uses(root, world.name("x"), ir); }) == 2);
  const auto look = [&](const handle* /*at*/, const auto& /*scope*/) { chances.take(); };
  CHECK(survives([&] { return graft::walk_scoped(root, look, ir); }));
}

constexpr graft::wildcard<"f"> f;
constexpr auto beta =
    graft::rules(rule<"beta">(call(as(f, ops::lambda(x)), y), substituted(x, f, y)));

TEST_CASE_METHOD(fixture, "normal order leaks nothing wherever a hook throws", "[exceptions]") {
  using namespace graft::strategies;
  gives("(let a b. (+ x 1) 2 (+ (+ x 1) (+ (lambda x. (let y. x y)) a)))",
        [&] { return graft::run(outermost(once<beta>), root, ir, graft::observed_by(ir)).node; });
}

}  // namespace bind_tests::exceptions
