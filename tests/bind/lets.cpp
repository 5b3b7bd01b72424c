#include <set>
#include <string>

#include "bind/hostile_worlds.hpp"
#include "bind/irs.hpp"
#include "support/catch.hpp"

namespace bind_tests::lets {

const de_bruijn inlining{{}, true};

TEMPLATE_TEST_CASE("inlining lets agrees with de Bruijn terms", "[lets]", arena_world, cell_world,
                   wrapper_world, naming_view_world) {
  int renamed = 0;
  for (std::uint64_t seed = 0; seed < 250; ++seed) {
    playground<TestType> world;
    const model source = generator_for<TestType>(seed)(4);
    const model result = world.read(graft::inline_lets(world.make(source), world.ir));
    CAPTURE(seed, text(source), text(result));
    REQUIRE(de_bruijn{}(result) == inlining(source));
    // A renamed binder would capture if it had its own name back.
    for_each_node(result, [&](const model& part) {
      for (std::size_t i = 0; is_binder(part.kind) && i < part.names.size(); ++i) {
        if (part.names[i].size() == 1) continue;
        ++renamed;
        REQUIRE(bound_uses(part, i, part.names[i].substr(0, 1)) != 0);
      }
    });
  }
  CHECK((renamed > 10 || !std::same_as<TestType, arena_world>));
}

TEMPLATE_TEST_CASE("simplifying lets keeps the meaning, and leaves no needless one", "[lets]",
                   arena_world, cell_world, wrapper_world, naming_view_world) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    playground<TestType> world;
    const model source = generator_for<TestType>(seed)(4);
    const auto simple = graft::simplify_lets(world.make(source), world.ir);
    const model result = world.read(simple);
    CAPTURE(seed, text(source), text(result));
    REQUIRE(behaviour(result) == behaviour(source));
    REQUIRE(graft::simplify_lets(simple, world.ir) == simple);
    const bool has_loop = text(result).find("for") != std::string::npos;
    for_each_node(result, [&](const model& part) {
      if (!is_let(part.kind) || part.names.size() != 1) return;
      REQUIRE(!part.operands[0].operands.empty());
      REQUIRE(bound_uses(part, 0, part.names[0]) >= (has_loop ? 1 : 2));
    });
  }
}

TEMPLATE_TEST_CASE("inlining undoes the introduction of lets", "[lets]", arena_world, cell_world,
                   wrapper_world, naming_view_world) {
  int changed = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    playground<TestType> world;
    const model source = generator_for<TestType>(seed)(4);
    const auto root = world.make(source);
    const auto shared = graft::introduce_lets(root, world.ir);
    CAPTURE(seed, text(source), world.show(shared));
    REQUIRE(inlining(world.read(shared)) == inlining(source));
    changed += shared == root ? 0 : 1;
  }
  CHECK(changed > 20);
}

TEMPLATE_TEST_CASE("no treatment of lets changes effects or what is read", "[lets]", cell_world,
                   wrapper_world) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    playground<TestType> world;
    const model source = generator_for<TestType>(seed, form::load)(4);
    const auto root = world.make(source);
    const auto expected = behaviour(source);
    for (const auto& result :
         {graft::inline_lets(root, world.ir), graft::simplify_lets(root, world.ir),
          graft::introduce_lets(root, world.ir)}) {
      CAPTURE(seed, text(source), world.show(result));
      REQUIRE(behaviour(world.read(result)) == expected);
    }
  }
}

TEMPLATE_TEST_CASE("lets are simplified", "[lets]", arena_world, cell_world, wrapper_world,
                   naming_view_world) {
  playground<TestType> world;
  const auto simple = [&](const char* source) {
    return world.show(graft::simplify_lets(world(source), world.ir));
  };
  CHECK(simple("(let a. (+ p 1) q)") == "q");
  CHECK(simple("(let a. p (+ a a))") == "(+ p p)");
  CHECK(simple("(let a. (+ p 1) (+ a 2))") == "(+ (+ p 1) 2)");
  CHECK(simple("(let a. (+ p 1) (let b. (+ a a) a))") == "(+ p 1)");
  CHECK(simple("(let a. (+ p 1) (let b. a (+ b b)))") == "(let a. (+ p 1) (+ a a))");
  CHECK(simple("(let a. (let b. p b) (+ a a))") == "(+ p p)");
  CHECK(simple("(let a b. b a (call a b))") == "(call b a)");
  CHECK(simple("(letrec f. (call f 1) p)") == "p");
  CHECK(simple("(letrec f g. (call g 1) (call f 2) f)") == "(letrec f g. (call g 1) (call f 2) f)");
}

TEST_CASE("hooks say which lets can go", "[lets]") {
  playground<cell_world> world;
  const auto simple = [&](const char* source) {
    return world.show(graft::simplify_lets(world(source), world.ir));
  };
  CHECK(simple("(let a. (tick 1) p)") == "(let a. (tick 1) p)");
  CHECK(simple("(let a. (load 1) p)") == "p");
  CHECK(simple("(let a. (load 1) (+ (tick 1) a))") == "(let a. (load 1) (+ (tick 1) a))");
  CHECK(simple("(let a. (+ p 1) (for i. n (store i a)))") ==
        "(let a. (+ p 1) (for i. n (store i a)))");
  CHECK(simple("(let a. (+ p 1) (for i. a (store i 0)))") == "(for i. (+ p 1) (store i 0))");
  CHECK(simple("(let a b c. 1 (tick 2) (+ p 3) (+ a b))") == "(let b. (tick 2) (+ 1 b))");
  CHECK(simple("(letrec f g. (call f 1) (call f 2) f)") == "(letrec f. (call f 1) f)");

  const statement body{world("(let a. (+ p 1) (store a a))")};
  CHECK(world.show(graft::inline_lets(body, world.ir).held) == "(store (+ p 1) (+ p 1))");
}

TEMPLATE_TEST_CASE("a let goes around all uses, and inside the binders of its names", "[lets]",
                   arena_world, cell_world, wrapper_world, naming_view_world) {
  playground<TestType> world;
  const auto shared = [&](const char* source) {
    return world.nameless(graft::introduce_lets(world(source), world.ir));
  };
  CHECK(shared("(call q (call (+ p 1) (+ p 1)))") ==
        nameless("(call q (let t. (+ p 1) (call t t)))"));
  CHECK(shared("(call (+ p 1) (lambda x. (+ p 1)))") ==
        nameless("(let t. (+ p 1) (call t (lambda x. t)))"));
  CHECK(shared("(call (+ p 1) (lambda p. (call (+ p 1) (+ p 1))))") ==
        nameless("(call (+ p 1) (lambda p. (let t. (+ p 1) (call t t))))"));
  CHECK(shared("(select (+ p 1) (call (+ p 1) 2) (call (+ p 1) 2))") ==
        nameless("(let s. (+ p 1) (let t. (call s 2) (select s t t)))"));
  CHECK(shared("(letrec f. (+ f 1) (+ f 1))") == nameless("(letrec f. (+ f 1) (+ f 1))"));
}

TEST_CASE("a new let evaluates no effect less often, and no trap sooner", "[lets]") {
  playground<cell_world> world;
  const auto shared = [&](const char* source) {
    return world.nameless(graft::introduce_lets(world(source), world.ir));
  };
  CHECK(shared("(+ (tick (+ p 1)) (tick (+ p 1)))") ==
        nameless("(let t. (+ p 1) (+ (tick t) (tick t)))"));
  for (const char* guarded : {"(+ (select q (/ p q) 0) (select q (/ p q) 1))",
                              "(+ (for i. m (/ p q)) (for i. n (/ p q)))"}) {
    CHECK(shared(guarded) == nameless(guarded));
  }
  CHECK(shared("(+ (/ p q) (select c (/ p q) 1))") ==
        nameless("(let t. (/ p q) (+ t (select c t 1)))"));
}

struct choosy_traits : arena_world::traits {
  static bool can_bind(arena_world::term view) { return !view.is(ops::lambda); }
  static bool worth_binding(std::size_t uses, std::size_t size) { return uses * size > 6; }
  static std::string fresh_name(std::string_view /*base*/, std::size_t attempt) {
    return "v" + std::to_string(attempt);
  }
};

TEST_CASE("hooks say what gets a let, and under which name", "[lets]") {
  playground<arena_world> world;
  const auto shared = [&](const char* source) {
    return world.show(graft::introduce_lets(world(source), choosy_traits{}));
  };
  CHECK(shared("(call (+ p 1) (+ p 1))") == "(call (+ p 1) (+ p 1))");
  CHECK(shared("(select (+ v1 1) (+ v1 1) (+ v1 1))") == "(let v2. (+ v1 1) (select v2 v2 v2))");
  CHECK(shared("(+ (lambda x. (+ x 1)) (lambda x. (+ x 1)))") ==
        "(+ (lambda x. (+ x 1)) (lambda x. (+ x 1)))");
}

TEMPLATE_TEST_CASE("inlined lets are a shared graph", "[lets]", arena_world, cell_world) {
  playground<TestType> world;
  auto chain = world("x");
  for (int level = 0; level < 60; ++level)
    chain = world.make(form::let, {"x"}, {world("(+ x x)"), chain});
  const auto graph = graft::inline_lets(chain, world.ir);
  CHECK(graft::equal(graph, world.doubled(world("x"), 60), world.ir));
  CHECK(world.distinct_nodes(graph) <= 62);
  const auto again = graft::introduce_lets(graph, world.ir);
  CHECK(graft::alpha_equal(again, graft::introduce_lets(world.doubled(world("x"), 60), world.ir),
                           world.ir));
  CHECK(graft::count_uses(again, world.name("x"), world.ir) == 2);

  const auto plain = world("(lambda x. (+ x (lambda x. y)))");
  CHECK(graft::inline_lets(plain, world.ir) == plain);
}

}  // namespace bind_tests::lets
