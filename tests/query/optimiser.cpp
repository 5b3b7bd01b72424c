#include "query/optimiser.hpp"

#include "query/generator.hpp"
#include "support/catch.hpp"

namespace query_tests {

using namespace query;

TEST_CASE("a filter passes a projection only on columns that keep their meaning") {
  const Plan table = scan("t", {"a", "b"});
  const Plan small = less(column("a"), number(2));
  CHECK(to_text(optimise(filter(project(table, {{"a", column("a")}}), small))) ==
        "(project [a] (filter t (< a 2)) a)");

  const Plan swapped = filter(project(table, {{"a", column("b")}, {"b", column("a")}}), small);
  CHECK(optimise(swapped) == swapped);
  CHECK(explain("below-project", swapped)
            .ends_with("the name a in p would be bound by (project [a b] t b a)"));
}

TEST_CASE("conditions go to the side of a join that has their columns") {
  const Plan both = join(scan("t", {"a"}), scan("u", {"b"}), all({}));
  const Plan conditions = all(
      {less(column("b"), number(1)), less(column("a"), column("b")), less(column("a"), number(2))});
  CHECK(to_text(optimise(filter(both, conditions))) ==
        "(join (filter t (< a 2)) (filter u (< b 1)) (< a b))");
}

TEST_CASE("a filter reaches each input of a union, which stays flat") {
  const Plan three = unite({scan("t", {"a"}), scan("u", {"a"}), scan("v", {"a"})});
  CHECK(to_text(optimise(filter(three, less(column("a"), number(2))))) ==
        "(union (filter t (< a 2)) (filter u (< a 2)) (filter v (< a 2)))");
  CHECK(to_text(optimise(filter(three, less(number(1), number(2))))) == "(union t u v)");
}

TEST_CASE("unions and conditions are tidied wherever they stand in their lists") {
  const Plan t = scan("t", {"a"});
  const Plan u = scan("u", {"a"});
  CHECK(to_text(optimise(unite({t, u, t, unite({u, unite({t, t})})}))) == "(union t u t u t t)");

  const auto below = [](std::int64_t bound) { return less(column("a"), number(bound)); };
  const auto tidied = [&](std::vector<Plan> conditions) {
    return to_text(optimise(join(t, scan("v", {"b"}), all(std::move(conditions)))));
  };
  CHECK(tidied({below(1), below(2), number(1), all({below(3), below(1)})}) ==
        "(join t v (all (< a 1) (< a 2) (< a 3)))");
  CHECK(tidied({below(1), below(2), less(number(2), number(1))}) == "(join t v 0)");
}

TEST_CASE("random plans keep their rows, in order") {
  int changed_with_rows = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    generator random(seed);
    const Plan before = random.plan({"a", "b", "c"}, 4);
    const Plan after = optimise(before);
    CAPTURE(seed, to_text(before), to_text(after));
    const Table rows = run(before, random.database());
    REQUIRE(after->columns == before->columns);
    REQUIRE((run(after, random.database()) == rows));
    if (after != before && !rows.empty()) ++changed_with_rows;
  }
  CHECK(changed_with_rows > 400);
}

}  // namespace query_tests
