#include <string>

#include <graft/rewrite/outermost.hpp>

#include "bind/irs.hpp"
#include "support/catch.hpp"

namespace bind_tests::hygiene {

using namespace graft::dsl;
using namespace graft::placeholders;
using graft::strategies::once;
using graft::strategies::outermost;

constexpr graft::wildcard<"f"> f;
constexpr graft::wildcard<"g"> g;
constexpr auto lambda = ops::lambda;

// Each rule on lets is sound as long as no name changes its binder, and none says so.
constexpr auto moves = graft::rules(
    rule<"unused">(let(x, y), y), rule<"float-left">(as(f, let(x, y)) + z, like(f, x, y + z)),
    rule<"sink">(as(f, let(x, y + z)), y + like(f, x, z)),
    rule<"unnest">(as(f, let(as(g, let(x, y)), z)), like(g, x, like(f, y, z))),
    rule<"same-arms">(select(_, as(f, let(x, y)), y), like(f, x, y)));

constexpr auto calculus =
    graft::rules(rule<"beta">(call(as(f, lambda(x)), y), substituted(x, f, y)),
                 rule<"pair">(call(as(f, lambda(x)), y + z), substituted(x, f, y, z)),
                 rule<"eta">(as(f, lambda(call(x, y))), x).when(refers_to(y, f)),
                 rule<"constant">(as(f, loop(x, y)), x).when(not_free(f, y)),
                 rule<"float-rest">(z + as(f, letrec(x, xs)), like(f, z + x, xs)),
                 rule<"last-rest">(select(z, as(f, let(x, xs)), 0), like(f, z, xs)),
                 rule<"body-rest">(select(z, as(f, let(x, xs)), 1), like(f, xs, z)),
                 rule<"first">(select(z, lambda(x), 2), z),
                 rule<"proof">(select(z, lambda(x), 3), 3).when(provable(x == z)),
                 rule<"equal">(x == x, true), rule<"swap">(select(f, x, 4), like(f, x)),
                 rule<"opaque">(select(as(f, lambda(x)), y, 5),
                                like(f, computed([](auto made) { return made; }, y))));

TEMPLATE_TEST_CASE("a rule that would capture a name, or let one escape, declines", "[rules]",
                   arena_world, cell_world) {
  playground<TestType> world;
  const auto moved = [&](const char* source) {
    const auto result = graft::apply<moves>(world(source), world.ir);
    return result ? world.show(*result) : "declined";
  };
  CHECK(moved("(let a. 1 b)") == "b");
  CHECK(moved("(let a. 1 a)") == "declined");
  CHECK(moved("(let a. 1 (lambda a. a))") == "(lambda a. a)");
  CHECK(moved("(+ (let a. a a) b)") == "(let a. a (+ a b))");
  CHECK(moved("(+ (let a. 1 a) a)") == "declined");
  CHECK(moved("(let a. 1 (+ b a))") == "(+ b (let a. 1 a))");
  CHECK(moved("(let a. 1 (+ a a))") == "declined");
  CHECK(moved("(let a. (let b. 1 b) a)") == "(let b. 1 (let a. b a))");
  CHECK(moved("(let a. (let a. 1 a) a)") == "(let a. 1 (let a. a a))");
  CHECK(moved("(let a. (let b. 1 b) (call a b))") == "declined");
  CHECK(moved("(select c (let a. 1 b) b)") == "(let a. 1 b)");
  CHECK(moved("(select c (let a. 1 a) a)") == "declined");
}

TEMPLATE_TEST_CASE("rules that move terms across lets keep the meaning", "[rules]", arena_world,
                   cell_world) {
  std::size_t steps = 0;
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    playground<TestType> world;
    const model source = generator(seed, form::let)(4);
    const auto result = graft::rewrite<moves>(world.make(source), world.ir, graft::max_steps(20));
    CAPTURE(seed, text(source), world.show(result.node));
    REQUIRE(behaviour(world.read(result.node)) == behaviour(source));
    steps += result.steps;
  }
  CHECK(steps > 300);
}

TEMPLATE_TEST_CASE("rules substitute, and ask about names", "[rules]", arena_world, cell_world) {
  playground<TestType> world;
  const auto gives = [&](const char* source, const char* expected) {
    const auto result = graft::apply<calculus>(world(source), world.ir);
    return result && world.nameless(*result) == nameless(expected);
  };
  const auto declines = [&](const char* source) {
    return !graft::apply<calculus>(world(source), world.ir);
  };
  CHECK(gives("(call (lambda a. (lambda b. (+ a b))) b)", "(lambda k. (+ b k))"));
  CHECK(gives("(call (lambda a b. (call a b)) (+ b a))", "(call b a)"));
  CHECK(declines("(call (lambda a b. a) c)"));
  CHECK(gives("(lambda a. (call b a))", "b"));
  CHECK(declines("(lambda a. (call (+ a 1) a))"));
  CHECK(declines("(lambda a. (call b c))"));
  CHECK(gives("(for i. i j)", "i"));
  CHECK(declines("(for i. n i)"));

  CHECK(gives("(+ c (letrec a b. a b a))", "(letrec a b. (+ c a) b a)"));
  CHECK(declines("(+ b (letrec a b. a b a))"));
  CHECK(gives("(select a (let a b. 1 a (+ a b)) 0)", "(let a b. a a (+ a b))"));
  CHECK(gives("(select c (let a b. 1 a 2) 1)", "(let a b. a 2 c)"));
  CHECK(declines("(select c (let a b. 1 a b) 1)"));
  CHECK(declines("(select a (let a b. 1 a 2) 1)"));

  CHECK(gives("(select b (lambda a. b) 3)", "3"));
  CHECK(declines("(select a (lambda a. a) 3)"));
  CHECK(gives("(select (lambda a. a) b 4)", "(lambda a. b)"));
  CHECK(declines("(select (lambda a. a) a 4)"));
  CHECK(gives("(select (lambda a. a) b 5)", "(lambda a. b)"));
  CHECK(declines("(select (lambda a. a) a 5)"));
}

TEST_CASE("an effect stays under its binder", "[rules]") {
  playground<cell_world> world;
  CHECK(!graft::apply<calculus>(world("(select c (lambda a. (tick 1)) 2)"), world.ir));
  CHECK(graft::apply<calculus>(world("(select c (lambda a. a) 2)"), world.ir));
  CHECK(!graft::apply<calculus>(world("(lambda a. (call (tick 1) a))"), world.ir));
  CHECK(!graft::apply<calculus>(world("(call (lambda a. (+ a a)) (tick 1))"), world.ir));
  CHECK(world.show(*graft::apply<moves>(world("(+ (let a. 1 a) (tick 2))"), world.ir)) ==
        "(let a. 1 (+ a (tick 2)))");
}

constexpr auto staying = graft::rules(
    rule<"plain">(x + 0, x), rule<"inside">(as(f, let(x + 0, y + z)), like(f, x, z + y)),
    rule<"beta">(call(as(f, lambda(x)), y), substituted(x, f, y)));
template <const auto& Rules, int Rule>
constexpr int scope_checks =
    graft::detail::lexical::scopes_of<Rules, Rule, 0, arena_world::traits>.check_count;
static_assert(scope_checks<staying, 0> + scope_checks<staying, 1> + scope_checks<staying, 2> == 0);
static_assert(scope_checks<moves, 0> != 0);

// One leftmost outermost step at a time, from the root.
template <class World>
bool step(World& world, model& term) {
  if (const auto result = graft::apply<staying>(world.make(term), world.ir)) {
    term = world.read(*result);
    return true;
  }
  return std::any_of(term.operands.begin(), term.operands.end(),
                     [&](model& operand) { return step(world, operand); });
}

model random_calculus_term(support::random& chance, int depth) {
  if (depth == 0 || chance.one_in(10)) return {form::variable, {chance.pick(generator::names)}};
  if (chance.one_in(2))
    return {
        form::lambda, {chance.pick(generator::names)}, {random_calculus_term(chance, depth - 1)}};
  return {form::call,
          {},
          {random_calculus_term(chance, depth - 1), random_calculus_term(chance, depth - 1)}};
}

TEMPLATE_TEST_CASE("the outermost strategy is normal order", "[rules]", arena_world, cell_world) {
  playground<TestType> world;
  const auto reduce = [&](const typename TestType::term& root, std::size_t steps) {
    return graft::run(outermost(once<staying>), root, world.ir, graft::max_steps(steps));
  };
  support::random chance(5);
  for (int round = 0; round < 60; ++round) {
    model expected = random_calculus_term(chance, 5);
    const auto root = world.make(expected);
    CAPTURE(text(expected));
    int steps = 0;
    while (steps < 20 && step(world, expected)) ++steps;
    if (steps < 20) REQUIRE(world.nameless(reduce(root, 20).node) == de_bruijn{}(expected));
  }

  const std::string grower = "(lambda a. (call (call a a) a))";
  const std::string endless = "(call " + grower + " " + grower + ")";
  // The inner call makes the outer one a redex, which drops the endless argument.
  const auto dropped =
      reduce(world("(call (call (lambda a. (lambda b. a)) c) " + endless + ")"), 9);
  CHECK(world.show(dropped.node) == "c");
  CHECK(dropped.steps == 2);
  const auto stopped = reduce(world("(+ c " + endless + ")"), 1);
  CHECK(stopped.reason == graft::stop_reason::budget);
  CHECK(world.show(stopped.node) == "(+ c (call " + endless + " " + grower + "))");

  // The root matches after a change two levels down, which only a depth of 2 sees in time.
  const auto deep = world("(let a. (+ b (call (lambda a. a) 0)) (+ c d))");
  CHECK(world.show(reduce(deep, 9).node) == "(let a. b (+ c d))");
  CHECK(world.show(
            graft::run(outermost(once<staying>, 2), deep, world.ir, graft::max_steps(9)).node) ==
        "(let a. b (+ d c))");
  const auto tower = reduce(world.doubled(world("(+ p 0)"), 60), 9);
  CHECK(tower.steps == 1);
  CHECK(world.distinct_nodes(tower.node) == 61);
}

}  // namespace bind_tests::hygiene
