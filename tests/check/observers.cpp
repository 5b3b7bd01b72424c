#include <cstdio>
#include <string>

#include <graft/rewrite/drivers.hpp>
#include <graft/rewrite/rule_counts.hpp>
#include <graft/rewrite/trace.hpp>

#include "check/algebra.hpp"
#include "support/catch.hpp"
#include "support/makers.hpp"

namespace check_tests::observers {

struct both {
  graft::trace steps;
  graft::rule_counts counts{algebra};

  void on_rewrite(const graft::rule_info& rule) { counts.on_rewrite(rule); }
  void on_rewrite(const graft::rule_info& rule, const auto& before, const auto& after) {
    steps.on_rewrite(rule, before, after);
  }
};

TEMPLATE_TEST_CASE("a trace and counts follow a run", "", support::arena_maker,
                   support::class_maker) {
  TestType term;
  const auto input = term("(+ (+ (+ p 1) 2) -3)");
  both seen;
  graft::rewrite<algebra>(input, graft::observed_by(seen));
  const auto from = [](std::size_t rule) {
    return std::string(algebra[rule].name) + " (algebra.hpp:" + std::to_string(algebra[rule].line);
  };
  CHECK(seen.steps.text() == from(1) + "): (+ (+ p 1) 2) -> (+ p 3)\n" + from(1) +
                                 "): (+ (+ p 3) -3) -> (+ p 0)\n" + from(0) + "): (+ p 0) -> p\n");
  CHECK(seen.counts.count("gather") == 2);
  CHECK(seen.counts.count("no such rule") == 0);
  CHECK(seen.counts.never_fired().size() == 5);
  CHECK(seen.counts.text() ==
        "1\tadd-zero\n2\tgather\nnever\tconstant-last\nnever\tcancel\nnever\tabsorb\n"
        "never\tsub-self\nnever\tundo\n2 of 7 rules fired\n");

  for (std::size_t limit = 0; limit < 3; ++limit) {
    both part;
    const auto result =
        graft::rewrite<algebra>(input, graft::observed_by(part), graft::max_steps(limit));
    CHECK(part.steps.entries().size() == limit);
    CHECK(result.reason == graft::stop_reason::budget);
  }
}

struct words {
  std::string letters;
  std::string text() const { return letters; }
};

TEST_CASE("a trace can write to a file, and takes anything with text()") {
  std::FILE* file = std::tmpfile();
  REQUIRE(file != nullptr);
  graft::trace steps(file);
  steps.on_rewrite({"hoist", "a/b/c.cpp", 7}, words{"%s"}, words{"after"});
  char line[64]{};
  CHECK((std::fseek(file, 0, SEEK_SET) == 0 && std::fgets(line, sizeof line, file) != nullptr));
  CHECK(std::string(line) == "hoist (c.cpp:7): %s -> after\n");
  CHECK(steps.entries().empty());
  std::fclose(file);
}

TEST_CASE("counts take in rules that they were not told of") {
  graft::rule_counts counts;
  for (const char* name : {"b", "c", "a", "b"}) counts.on_rewrite({name, "", 0});
  CHECK(counts.text() == "2\tb\n1\tc\n1\ta\n3 of 3 rules fired\n");
}

}  // namespace check_tests::observers
