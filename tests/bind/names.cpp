#include <limits>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "bind/hostile_worlds.hpp"
#include "bind/irs.hpp"
#include "support/catch.hpp"

namespace bind_tests::names {

TEMPLATE_TEST_CASE("free names and their uses agree with a count", "[names]", arena_world,
                   cell_world, wrapper_world, naming_view_world) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    playground<TestType> world;
    const model source = generator_for<TestType>(seed)(4);
    const auto root = world.make(source);
    CAPTURE(seed, text(source));
    std::vector<graft::name_t<typename TestType::traits>> expected;
    std::set<std::string> seen;
    for_each_node(source, [&](const model& part) {
      if (part.kind == form::variable && seen.insert(part.names[0]).second &&
          uses(source, part.names[0]) != 0) {
        expected.push_back(world.name(part.names[0]));
      }
    });
    REQUIRE(graft::free_variables(root, world.ir) == expected);
    const auto counts = graft::count_all_uses(root, world.ir);
    REQUIRE(counts.size() == expected.size());
    for (const auto& [name, count] : counts) REQUIRE(count == uses(source, world.spelling(name)));

    std::map<std::string, std::size_t> walked;
    graft::walk_scoped(
        root,
        [&](auto view, const auto& scope) {
          if (static_cast<form>(world.ir.kind(view)) != form::variable) return;
          const auto name = graft::name_t<typename TestType::traits>(world.ir.variable_name(view));
          const auto* site = scope.find(name);
          if (site == nullptr) ++walked[world.spelling(name)];
          if (site != nullptr) REQUIRE(world.ir.bound_name(site->binder, site->index) == name);
        },
        world.ir);
    for (const std::string& name : generator::names) {
      REQUIRE(graft::count_uses(root, world.name(name), world.ir) == uses(source, name));
      REQUIRE(graft::occurs_free(root, world.name(name), world.ir) == (uses(source, name) != 0));
      REQUIRE(walked[name] == uses(source, name));
    }
  }
}

TEMPLATE_TEST_CASE("unique names, and equality up to renaming, agree with de Bruijn terms",
                   "[names]", arena_world, cell_world, wrapper_world, naming_view_world) {
  int unequal = 0;
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    playground<TestType> world;
    generator random = generator_for<TestType>(seed);
    model source = random(4);
    const auto root = world.make(source);
    const auto unique = graft::make_names_unique(root, world.ir);
    CAPTURE(seed, text(source), world.show(unique));
    REQUIRE(world.nameless(unique) == de_bruijn{}(source));
    std::set<std::string> bound;
    for_each_node(world.read(unique), [&](const model& part) {
      for (const std::string& name : part.names) {
        if (is_binder(part.kind)) REQUIRE((bound.insert(name).second && uses(source, name) == 0));
      }
    });
    REQUIRE(graft::make_names_unique(unique, world.ir) == unique);

    // One changed name may or may not change the meaning.
    model* part = &source;
    while (!part->operands.empty() && (part->names.empty() || !random.chance.one_in(3)))
      part = &part->operands[random.chance.below(part->operands.size())];
    if (part->names.size() == 1) part->names[0] = random.chance.pick(generator::names);
    const auto changed = world.make(source);
    const bool same = de_bruijn{}(source) == world.nameless(unique);
    unequal += same ? 0 : 1;
    REQUIRE(graft::alpha_equal(changed, unique, world.ir) == same);
    REQUIRE((graft::alpha_hash(changed, world.ir) == graft::alpha_hash(unique, world.ir)) == same);
  }
  CHECK((unequal > 30 && unequal < 120));
}

TEST_CASE("renaming does not excuse another type or payload", "[names]") {
  playground<cell_world> cells;
  const auto identity = [&](const char* name, int on_binder, int on_variable) {
    return cells.make(form::lambda, {name}, {cells.make(form::variable, {name}, {}, on_variable)},
                      on_binder);
  };
  CHECK(graft::alpha_equal(identity("x", 1, 2), identity("y", 1, 2), cells.ir));
  CHECK(!graft::alpha_equal(identity("x", 1, 2), identity("y", 3, 2), cells.ir));
  CHECK(!graft::alpha_equal(identity("x", 1, 2), identity("y", 1, 3), cells.ir));

  playground<arena_world> first;
  playground<arena_world> second;
  CHECK(graft::alpha_equal(first("(lambda x. x)"), second("(lambda y. y)"), first.ir));
  const auto flag = second.terms.variable("y", graft::bool_type());
  CHECK(!graft::alpha_equal(first("(lambda x. x)"), second.make(form::lambda, {"y"}, {flag}),
                            first.ir));
}

TEMPLATE_TEST_CASE("names are read from a shared graph in linear time", "[names]", arena_world,
                   cell_world) {
  playground<TestType> world;
  const auto under = [&](const std::string& name, int levels) {
    return world.make(form::lambda, {name}, {world.doubled(world("(+ p " + name + ")"), levels)});
  };
  const auto root = under("x", 60);
  CHECK(graft::count_uses(root, world.name("p"), world.ir) == std::size_t{1} << 60U);
  CHECK(graft::count_uses(under("x", 70), world.name("p"), world.ir) ==
        std::numeric_limits<std::size_t>::max());
  CHECK(graft::count_all_uses(under("x", 70), world.ir).at(0).second ==
        std::numeric_limits<std::size_t>::max());
  CHECK(!graft::occurs_free(root, world.name("q"), world.ir));
  CHECK(graft::free_variables(root, world.ir) == std::vector{world.name("p")});
  CHECK(graft::alpha_equal(root, under("y", 60), world.ir));
  CHECK(graft::alpha_hash(root, world.ir) == graft::alpha_hash(under("y", 60), world.ir));
  const auto unique = graft::make_names_unique(world.make(form::add, {}, {root, root}), world.ir);
  CHECK(world.distinct_nodes(unique) < 140);
}

TEST_CASE("a scoped map restores what a binding hid", "[names]") {
  graft::scoped_map<std::string, int> scope;
  const auto outer = scope.bind("x", 1);
  {
    const auto inner = scope.bind(std::string("x"), 2);
    for (int i = 0; i < 100; ++i) scope.push("a_rather_long_name_" + std::to_string(i), i);
    CHECK(*scope.find("x") == 2);
    CHECK(*scope.find("a_rather_long_name_42") == 42);
    CHECK(scope.size() == 102);
  }
  CHECK(*scope.find("x") == 1);
  CHECK(!scope.contains("a_rather_long_name_42"));
  CHECK(scope.find("y") == nullptr);
}

TEST_CASE("a scoped walk can skip and stop", "[names]") {
  playground<arena_world> world;
  std::string seen;
  const auto note = [&](arena_world::term view, const auto& /*scope*/) {
    seen += view.name();
    if (view.name() == "c") return graft::walk_step::stop;
    return view.is(ops::lambda) ? graft::walk_step::skip_operands : graft::walk_step::descend;
  };
  CHECK(!graft::walk_scoped(world("(select (lambda a. b) c d)"), note, world.ir));
  CHECK(seen == "ac");
}

TEST_CASE("immutable name maps agree with std::map", "[names]") {
  using graft::detail::lexical::number;
  using reference = std::map<number, std::uint64_t>;
  graft::detail::lexical::name_maps maps(5);
  std::vector<std::pair<number, reference>> made{{maps.empty, {}}};
  std::map<reference, number> numbers;
  support::random chance(1);
  for (int step = 0; step < 1500; ++step) {
    auto [map, expected] = chance.pick(made);
    const auto [other, others] = chance.pick(made);
    const auto name = static_cast<number>(chance.below(24) << (chance.one_in(4) ? 27U : 0U));
    if (chance.one_in(2)) {
      map = maps.assign(map, name, expected[name] = chance.below(4));
    } else if (chance.one_in(4)) {
      map = maps.restrict_to(map, other);
      for (auto& [key, value] : expected) value = others.contains(key) ? value : 0;
    } else {
      map = maps.sum(map, other);
      for (const auto& [key, value] : others)
        expected[key] = std::min<std::uint64_t>(expected[key] + value, 5);
    }
    std::erase_if(expected, [](const auto& entry) { return entry.second == 0; });
    reference found;
    maps.any_of(map,
                [&](number key, std::uint64_t value) { return !found.emplace(key, value).second; });
    REQUIRE(found == expected);
    REQUIRE(maps.find(map, name) == found[name]);
    REQUIRE(numbers.emplace(expected, map).first->second == map);
    made.emplace_back(map, expected);
  }
}

}  // namespace bind_tests::names
