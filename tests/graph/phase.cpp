#include <string>

#include <graft/graph/rule_phase.hpp>
#include <graft/rewrite/trace.hpp>

#include "graph/programs.hpp"

namespace phase_tests {

namespace graph = graft::graph;
using cps::node;
using programs::parsed;
using programs::shape;

// Takes one off each positive literal, and asks for another round if there was one.
struct countdown {
  bool analyse(const cps::world& /*old*/) {
    *log += 'a';
    return ++analyses < wanted_analyses;
  }

  template <class Self>
  graph::task<node> operator()(graph::on_any /*tag*/, Self& self, node old) {
    if (old->name == "fresh" || old->is_mutable) {
      log->append(self.bootstrapping() ? "[" : "(").append(old->name);
    }
    if (old->name == "fatal") co_await graph::abandon{};
    node image = co_await self.rewrite_default(old);
    if (old->kind != cps::kind::literal || old->payload == 0 || self.bootstrapping())
      co_return image;
    self.request_round();
    co_return self.target().literal(image->type, old->payload - 1);
  }

  std::string* log;
  int wanted_analyses = 1;
  int analyses = 0;
};

std::string returning(int number) { return "export f() -> I32 = " + std::to_string(number) + ';'; }

TEST_CASE("a phase analyses, bootstraps, rewrites the roots in order, and swaps", "[graph]") {
  cps::world program = parsed("export g() = h(); unused() = g(); export f() = h(); h();");
  const std::string before = shape(program);
  const std::size_t size = program.size();
  std::string log;
  const graph::phase_result result = graph::run_phase(program, countdown{&log, 3});
  CHECK(log == "aaa[fresh(g(h(f");
  CHECK(result.reason == graft::stop_reason::done);
  CHECK(!result.round_requested);
  CHECK(shape(program) == before);
  CHECK(program.size() < size);
  REQUIRE(program.builtins.size() == std::size(cps::primitive_names));
  CHECK(program.owns(program.builtins[0]));
}

TEST_CASE("an analysis that does not settle ends with the budget", "[graph]") {
  cps::world program = parsed(returning(3));
  std::string log;
  CHECK(graph::run_phase(program, countdown{&log, 100}, graft::max_steps(4)).reason ==
        graft::stop_reason::budget);
  CHECK(log == "aaaaa");
  CHECK(shape(program) == shape(returning(3)));
}

TEST_CASE("a pipeline runs once, or until no phase asks for more", "[graph]") {
  cps::world program = parsed(returning(9));
  std::string log;
  const graph::pipeline twice(countdown{&log, 2}, countdown{&log});

  CHECK(graph::run_phase(program, twice).round_requested);
  CHECK(shape(program) == shape(returning(7)));

  log.clear();
  CHECK(graph::run_phase(program, twice.until_stable(2)).reason == graft::stop_reason::budget);
  CHECK(shape(program) == shape(returning(3)));
  CHECK(log == "aa[fresh(fa[fresh(faa[fresh(fa[fresh(f");  // the count of analyses starts anew

  const graph::phase_result result = graph::run_phase(program, twice.until_stable());
  CHECK(result.reason == graft::stop_reason::done);
  CHECK(result.rounds == 3);
  CHECK(shape(program) == shape(returning(0)));
}

TEST_CASE("a phase that is abandoned keeps the old world, and stops its pipeline", "[graph]") {
  const std::string text = "export f() -> I32 = 1; export fatal() = fatal();";
  cps::world program = parsed(text);
  std::string log;
  const graph::pipeline twice(countdown{&log}, countdown{&log});
  CHECK(graph::run_phase(program, twice.until_stable()).error);
  CHECK(log == "a[fresh(f(fatal");
  CHECK(shape(program) == shape(text));
}

using namespace graft::dsl;
using namespace graft::placeholders;
inline constexpr auto few_rules =
    graft::rules(rule<"add-zero">(x + 0, x), rule<"spin">(x* y, y* x));

graph::phase_result run_rules(cps::world& program, graft::trace& steps, std::size_t limit) {
  return graph::run_phase(program, graph::rule_phase<few_rules>{}, graft::observed_by(steps),
                          graft::max_steps(limit));
}

TEST_CASE("observers see a rule phase, with functions as leaves", "[graph]") {
  cps::world program = parsed("export f(x: I32) -> I32 = f(x + 0) + 0;");
  graft::trace steps;
  const graph::phase_result result = run_rules(program, steps, 100);
  CHECK(shape(program) == shape("export f(x: I32) -> I32 = f(x);"));
  CHECK(result.steps == 2);
  CHECK(result.round_requested);
  REQUIRE(steps.entries().size() == 2);
  CHECK(steps.entries()[1].rule.name == "add-zero");
  CHECK_THAT(steps.entries()[1].after, Catch::Matchers::StartsWith("(call "));
}

TEST_CASE("one budget covers a whole rule phase", "[graph]") {
  cps::world program = parsed("export f(x: I32) -> (I32, I32, I32) = (x + 0, x * 2, 3 + 0);");
  graft::trace steps;
  const graph::phase_result result = run_rules(program, steps, 4);
  CHECK(result.reason == graft::stop_reason::budget);
  CHECK(result.steps == 4);
  CHECK(result.last_rules.contains("spin"));
  CHECK(shape(program) == shape("export f(x: I32) -> (I32, I32, I32) = (x, 2 * x, 3 + 0);"));
}

TEST_CASE("the example's rules decide branches, and drop no effect", "[graph]") {
  cps::world program = parsed(
      "export f(p: Ptr, x: I32) = (e, t)[x - x < 1](1 + (x + 2), load(⊥, p).1 * 0);"
      "e(a: I32, b: I32); t(c: I32, d: I32) = f(p, c + d);");
  cps::simplify(program);
  CHECK(shape(program) == shape("export f(p: Ptr, x: I32) = t(x + 3, load(⊥, p).1 * 0);"
                                "t(c: I32, d: I32) = f(p, c + d);"));
}

}  // namespace phase_tests
