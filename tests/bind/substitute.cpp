#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bind/hostile_worlds.hpp"
#include "bind/irs.hpp"
#include "support/catch.hpp"

namespace bind_tests::substitution {

// Follows the input and the output together, and holds each binder to the rule for renaming.
struct renaming_audit {
  const de_bruijn& reference;
  std::set<std::string> old_names{};
  int renamed = 0;

  static de_bruijn::scope inside(const model& term, std::size_t operand, de_bruijn::scope bound) {
    for (const std::string& name : term.names) {
      if (term.binds(name, operand)) bound[name] = nullptr;
    }
    return bound;
  }

  bool brings(const model& term, const de_bruijn::scope& bound, const std::string& name) const {
    if (const model* value = reference.replacement(term, bound)) return uses(*value, name) != 0;
    for (std::size_t i = 0; i < term.operands.size(); ++i) {
      if (brings(term.operands[i], inside(term, i, bound), name)) return true;
    }
    return false;
  }

  bool passes(const model& before, const model& after, const de_bruijn::scope& bound = {}) {
    if (reference.replacement(before, bound) != nullptr || before.operands.empty()) return true;
    for (std::size_t name = 0; name < before.names.size(); ++name) {
      bool captures = false;
      for (std::size_t i = 0; i < before.operands.size(); ++i) {
        captures |= before.binds(name, i) &&
                    brings(before.operands[i], inside(before, i, bound), before.names[name]);
      }
      renamed += captures ? 1 : 0;
      if (captures ? old_names.contains(after.names[name])
                   : before.names[name] != after.names[name])
        return false;
    }
    for (std::size_t i = 0; i < before.operands.size(); ++i) {
      if (!passes(before.operands[i], after.operands[i], inside(before, i, bound))) return false;
    }
    return true;
  }
};

TEMPLATE_TEST_CASE("substitution agrees with de Bruijn terms, and renames only what would capture",
                   "[substitute]", arena_world, cell_world, wrapper_world, naming_view_world) {
  int renamed = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    playground<TestType> world;
    generator random = generator_for<TestType>(seed);
    const model source = random(4);
    const auto root = world.make(source);
    de_bruijn reference;
    std::vector<typename TestType::term> results;
    if (seed % 3 == 0) {
      reference.replaced = {{parse(random.chance.pick(generator::names)), random(2)}};
      const auto name = world.name(reference.replaced[0].first.names[0]);
      const auto value = world.make(reference.replaced[0].second);
      results = {graft::substitute(root, name, value, world.ir),
                 graft::substitute(root, name, value, graft::tree_form, world.ir)};
    } else if (seed % 3 == 1) {
      std::map<graft::name_t<typename TestType::traits>, typename TestType::term> values;
      for (const char* name : {"a", "b", "d"}) {
        reference.replaced.emplace_back(parse(name), random(1));
        values[world.name(name)] = world.make(reference.replaced.back().second);
      }
      results = {graft::substitute_all(root, values, world.ir),
                 graft::substitute_all(root, std::vector(values.begin(), values.end()), world.ir,
                                       graft::tree_form)};
    } else {
      std::vector<const model*> parts;
      for_each_node(source, [&](const model& part) { parts.push_back(&part); });
      reference.replaced = {{*random.chance.pick(parts), random(2)}};
      const auto subterm = world.make(reference.replaced[0].first);
      const auto value = world.make(reference.replaced[0].second);
      results = {graft::substitute_subterm(root, subterm, value, world.ir),
                 graft::substitute_subterm(root, subterm, value, world.ir, graft::tree_form)};
    }
    CAPTURE(seed, text(source), world.show(results[0]));
    REQUIRE(world.nameless(results[0]) == reference(source));
    REQUIRE(world.show(results[1]) == world.show(results[0]));
    renaming_audit audit{reference};
    for_each_node(source, [&](const model& part) {
      audit.old_names.insert(part.names.begin(), part.names.end());
    });
    REQUIRE(audit.passes(source, world.read(results[0])));
    renamed += audit.renamed;
  }
  CHECK(renamed > 100);
}

TEMPLATE_TEST_CASE("binders shadow and never capture", "[substitute]", arena_world, cell_world,
                   wrapper_world, naming_view_world) {
  playground<TestType> world;
  const auto with = [&](const char* value, const char* name, const char* source) {
    return world.nameless(
        graft::substitute(world(source), world.name(name), world(value), world.ir));
  };
  CHECK(with("y", "x", "(let y. 1 (+ x y))") == nameless("(let k. 1 (+ y k))"));
  CHECK(with("(+ n 1)", "m", "(lambda n. (call n m))") == nameless("(lambda k. (call k (+ n 1)))"));
  CHECK(with("7", "n", "(let n. (+ n 1) (call n 2))") == nameless("(let n. (+ 7 1) (call n 2))"));
  CHECK(with("7", "f", "(letrec f. (call f 1) f)") == nameless("(letrec f. (call f 1) f)"));
  CHECK(with("(+ x 1)", "x", "(+ x x)") == nameless("(+ (+ x 1) (+ x 1))"));

  SECTION("only a loop's bound changes, though its body is the same node") {
    const auto use = world("(call x 1)");
    const auto root = world.make(form::loop, {"x"}, {use, use});
    CHECK(world.show(graft::substitute(root, world.name("x"), world("7"), world.ir)) ==
          "(for x. (call 7 1) (call x 1))");
  }
  SECTION("a node inside and outside a binder has two images") {
    const auto sum = world("(+ x y)");
    const auto root = world.make(form::call, {}, {sum, world.make(form::lambda, {"x"}, {sum})});
    const std::vector values{std::pair(world.name("x"), world("1")),
                             std::pair(world.name("y"), world("2"))};
    CHECK(world.show(graft::substitute_all(root, values, world.ir)) ==
          "(call (+ 1 2) (lambda x. (+ x 2)))");
  }
  SECTION("a map is applied all at once, and its first pair for a name counts") {
    const std::vector values{std::pair(world.name("x"), world("y")),
                             std::pair(world.name("y"), world("x")),
                             std::pair(world.name("x"), world("3"))};
    CHECK(world.show(graft::substitute_all(world("(+ x y)"), values, world.ir)) == "(+ y x)");
  }
  SECTION("a subterm is shadowed by a binder of any name in it") {
    const auto root = world("(call (+ x y) (call (lambda y. (+ x y)) (lambda z. (+ x y))))");
    CHECK(world.nameless(graft::substitute_subterm(root, world("(+ x y)"), world("z"), world.ir)) ==
          nameless("(call z (call (lambda y. (+ x y)) (lambda k. z)))"));
  }
  SECTION("no change, no copy") {
    const auto root = world("(+ (lambda x. (+ x y)) 1)");
    CHECK(graft::substitute(root, world.name("x"), world("y"), world.ir) == root);
    CHECK(graft::substitute_subterm(root, world("(+ x y)"), world("y"), world.ir) == root);
  }
}

TEMPLATE_TEST_CASE("substitution keeps sharing", "[substitute]", arena_world, cell_world) {
  playground<TestType> world;
  const auto p = world.name("p");
  const auto tower = world.doubled(world("p"), 60);
  CHECK(world.distinct_nodes(graft::substitute(tower, p, world("q"), world.ir)) == 61);
  CHECK(world.distinct_nodes(graft::substitute_subterm(tower, world.doubled(world("p"), 30),
                                                       world("q"), world.ir)) == 31);

  // Each level has the one below under two binders, which must both be renamed.
  auto nested = world("(+ p q)");
  for (int level = 0; level < 60; ++level) {
    nested = world.make(form::add, {},
                        {world.make(form::lambda, {"q"}, {nested}),
                         world.make(form::loop, {"q"}, {world("1"), nested})});
  }
  const auto renamed = graft::substitute(nested, p, world("q"), world.ir);
  CHECK(world.distinct_nodes(renamed) <= world.distinct_nodes(nested));
  CHECK(graft::alpha_equal(graft::substitute(renamed, world.name("q"), world("p"), world.ir),
                           nested, world.ir));
}

TEST_CASE("a binding that does not matter to a node does not split it", "[substitute]") {
  playground<arena_world> world;
  // Each level binds a key on one side only, so there are 2^50 different scopes at the bottom.
  auto root = world("(+ p 1)");
  std::map<std::string, arena_world::term> values{{"p", world("2")}};
  for (int level = 0; level < 50; ++level) {
    const std::string key = "k" + std::to_string(level);
    values[key] = world("3");
    root = world.make(form::add, {}, {world.make(form::lambda, {key}, {root}), root});
  }
  CHECK(graft::substitute_all(root, values, world.ir) ==
        graft::substitute(root, "p", world("2"), world.ir));
}

TEST_CASE("fresh names are new to the whole term, and variables keep their type", "[substitute]") {
  playground<arena_world> world;
  const auto fresh = [&](const char* source, const char* value) {
    return world.show(graft::substitute(world(source), "x", world(value), world.ir));
  };
  CHECK(fresh("(+ y_1 (lambda y. (+ x y)))", "(+ y y_2)") ==
        "(+ y_1 (lambda y_3. (+ (+ y y_2) y_3)))");
  CHECK(fresh("(lambda y_7. (+ x y_7))", "y_7") == "(lambda y_1. (+ y_7 y_1))");

  const auto flag = world.terms.variable("y", graft::bool_type());
  const auto root =
      world.make(form::lambda, {"y"}, {world.make(form::call, {}, {flag, world("x")})});
  CHECK(graft::substitute(root, "x", world("y"), world.ir).operand(0).operand(0) ==
        world.terms.variable("y_1", graft::bool_type()));
}

TEST_CASE("renaming keeps payloads, across sorts", "[substitute]") {
  playground<cell_world> world;
  const handle index = world.make(form::variable, {"i"}, {}, 11);
  const statement root{world.make(
      form::loop, {"i"}, {world("n"), world.make(form::store, {}, {index, world("x")})}, 12)};
  const statement result = graft::substitute(root, world.name("x"), world("i"), world.ir);
  CHECK(world.nameless(result.held) == nameless("(for k. n (store k i))"));
  CHECK(result.held->payload == 12);
  CHECK(result.held->operands[1]->operands[0]->payload == 11);
  CHECK(result.held->operands[0] == root.held->operands[0]);
}

TEST_CASE("a node is replaced by identity, where no binder hides it", "[substitute]") {
  playground<cell_world> world;
  const handle sum = world("(+ x 1)");
  const handle twin = world.make(form::add, {}, sum->operands);
  const handle root = world.make(
      form::select, {},
      {twin, world.make(form::lambda, {"x"}, {sum}), world.make(form::lambda, {"y"}, {sum})});
  CHECK(world.show(graft::substitute_node(root, sum, world("7"), world.ir)) ==
        "(select (+ x 1) (lambda x. (+ x 1)) (lambda y. 7))");
  CHECK(world.nameless(graft::substitute_node(root, sum, world("y"), world.ir, graft::tree_form)) ==
        nameless("(select (+ x 1) (lambda x. (+ x 1)) (lambda k. y))"));
}

TEST_CASE("an IR needs no identity", "[substitute]") {
  static_assert(!graft::identity_ir<cell_traits<false>>);
  playground<basic_cell_world<false>> world;
  const handle root = world("(let x. y (lambda y. (+ x (+ y z))))");
  CHECK(world.nameless(graft::substitute(root, world.name("z"), world("x"), world.ir)) ==
        nameless("(let k. y (lambda y. (+ k (+ y x))))"));
  CHECK(world.nameless(graft::inline_lets(root, world.ir)) ==
        nameless("(lambda k. (+ y (+ k z)))"));
}

struct failing_traits : cell_traits<true> {
  static handle rename_variable(view /*old*/, int /*to*/) { throw std::runtime_error("no"); }
};

TEST_CASE("a hook that throws leaks nothing", "[substitute]") {
  playground<cell_world> world;
  const handle root = world("(lambda y. (+ (+ x 1) y))");
  const handle value = world("(call y 2)");
  CHECK_THROWS_AS(graft::substitute(root, world.name("x"), value, failing_traits{}),
                  std::runtime_error);
  CHECK(value.use_count() == 1);
  CHECK(world.show(root) == "(lambda y. (+ (+ x 1) y))");
}

struct rationed_traits : cell_traits<true> {
  int* rebuilds_left;

  handle rebuild(view old, std::span<handle> operands) const {
    if ((*rebuilds_left)-- == 0) throw std::runtime_error("no");
    return cell_traits::rebuild(old, operands);
  }
};

TEST_CASE("the tree form copies only what changes, and leaks nothing wherever a hook throws",
          "[substitute]") {
  playground<cell_world> world;
  const handle value = world("(call y 2)");
  const handle changes = world("(+ 1 x)");
  const handle stays = world("(+ p (lambda x. x))");
  // Deeper than the pass recurses, with the change in either operand, in both, or in one of three.
  handle root = changes;
  for (std::size_t level = 0; level < 100; ++level) {
    const std::vector<handle> shapes[] = {
        {root, stays}, {stays, root}, {changes, root}, {changes, stays, root}};
    root = world.make(level % 4 == 3 ? form::select : form::add, {}, shapes[level % 4]);
  }
  const long holders = stays.use_count();
  const int needed = 100 + 50 + 1;  // the levels, their copies of `changes`, and the innermost
  int left = 0;
  const auto attempt = [&](int ration) {
    left = ration;
    return graft::substitute(root, world.name("x"), value, rationed_traits{{}, &left},
                             graft::tree_form);
  };
  for (int ration = 0; ration < needed; ++ration) {
    REQUIRE_THROWS_AS(attempt(ration), std::runtime_error);
    REQUIRE(value.use_count() == 1);
    REQUIRE(stays.use_count() == holders);
  }
  const handle result = attempt(needed);
  CHECK(graft::equal(result, graft::substitute(root, world.name("x"), value, world.ir), world.ir));
  CHECK(stays.use_count() == holders + 75);
}

}  // namespace bind_tests::substitution
