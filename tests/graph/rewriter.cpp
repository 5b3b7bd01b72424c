#include <stdexcept>
#include <string>

#include <graft/graph/rewriter.hpp>

#include "graph/programs.hpp"

namespace rewriter_tests {

namespace graph = graft::graph;
using cps::node;
using programs::named;
using programs::parsed;
using programs::shape;

constexpr const char* two_functions = "export f(x: I32) = g(x); g(y: I32) = f(y);";

// Notes the I32 literals as they are rewritten. Under a product, a mode doubles them.
struct recorder {
  template <class Self>
  graph::task<node> operator()(graph::on_entry /*tag*/, Self& self, node old) {
    if (doubling && old->type != nullptr) return self.rewrite_bypassing_memo(old);
    return self.rewrite_memoised(old);
  }

  template <class Self>
  node operator()(graph::on_immutable<graft::ops::constant> /*tag*/, Self& self, node old) {
    seen += std::to_string(old->payload);
    return self.target().literal(self(old->type), old->payload * (doubling ? 2 : 1));
  }

  template <class Self>
  graph::task<node> operator()(graph::on_immutable<graft::ops::mul> /*tag*/, Self& self, node old) {
    const graph::scoped_mode mode(doubling, true);
    co_return co_await self.rewrite_default(old);
  }

  // Right to left.
  template <class Self>
  graph::task<node> operator()(graph::on_immutable<graft::ops::sub> /*tag*/, Self& self, node old) {
    node right = co_await self.rewrite(old->operands[1]);
    node left = co_await self.rewrite(old->operands[0]);
    const node operands[] = {left, right};
    co_return self.target().make(old->kind, left->type, operands);
  }

  template <class Self>
  graph::task<node> operator()(graph::on_any_mutable /*tag*/, Self& self, node old) {
    seen += old->name;
    node type = co_await self.rewrite(old->type);
    co_return co_await self.fill(old, self.stub(old, type));
  }

  bool doubling = false;
  std::string seen;
};

struct recording {
  explicit recording(const std::string& text) {
    const cps::world old = parsed(text);
    graph::rewriter<graft::ir_traits<node>, recorder&> copy(target, hooks);
    target.roots.push_back(copy(old.roots[0]));
  }

  cps::world target;
  recorder hooks;
};

TEST_CASE("a cycle of two functions copies to two functions", "[graph]") {
  cps::world target;
  {
    const cps::world old = parsed(two_functions);
    target.roots.push_back(graph::rewriter(target)(old.roots[0]));
  }
  CHECK(!cps::world_problem(target));
  CHECK(cps::print(target.roots) == "export f(x: I32) = g(x);\ng(y: I32) = f(y);\n");

  programs::table_copy other(parsed(two_functions));
  std::size_t calls = 0;
  graph::run_phase(other.graph, table::counting_hooks{&calls}, other.ir);
  CHECK(other.stubs == 2);
  CHECK(calls == 2);
  cps::world copied = other.back();
  CHECK(shape(copied) == shape(two_functions));
}

TEST_CASE("declarations, dependent types and names survive a copy", "[graph]") {
  const cps::world old = parsed(
      "export f(n: Nat, a: [n]I32, i: Idx n) = k(picked + 1); picked = a[i]; k(result: I32);");
  cps::world target;
  target.roots.push_back(graph::rewriter(target)(old.roots[0]));
  CHECK(!cps::world_problem(target));
  CHECK(cps::print(target.roots) == cps::print(old.roots));
  CHECK(named(target, "k")->operands[0] == nullptr);
  CHECK(named(target, "picked")->kind == cps::kind::projection);
}

TEST_CASE("the target may be the same world", "[graph]") {
  cps::world program = parsed("export f(x: I32) = f(sum + x); sum = 1 + 2;");
  graph::rewriter copy(program);
  CHECK(copy(named(program, "sum")) == named(program, "sum"));
  node clone = copy(program.roots[0]);
  CHECK(clone != program.roots[0]);
  CHECK(clone->operands[0]->operands[0] == clone);
}

TEST_CASE("a mutable type collapses unless it uses its variable or itself", "[graph]") {
  cps::world old;
  node number = old.type(cps::base::natural);
  const auto pair = [&](auto second) {
    node made = old.stub(cps::kind::tuple_type, nullptr, 2);
    made->operands[0] = number;
    made->operands[1] = second(made);
    return made;
  };
  node plain = pair([&](node) { return old.boolean_type(); });
  node dependent =
      pair([&](node own) { return old.index_type(old.project(old.variable(own), 0)); });
  node recursive = pair([&](node own) { return old.continuation_type(own); });

  cps::world target;
  graph::rewriter copy(target);
  node natural = copy(number);
  CHECK(copy(plain) == target.tuple_type({natural, target.boolean_type()}));
  CHECK(copy(dependent)->is_mutable);
  CHECK(copy(dependent)->operands[1]->operands[0]->operands[0]->binder == copy(dependent));
  CHECK(copy(recursive)->operands[1]->operands[0] == copy(recursive));
  CHECK(copy(old.stub(cps::kind::tuple_type, nullptr, 2))->is_mutable);

  graph::rewriter fixing(target);
  fixing.memoise(dependent->operands[1]->operands[0], target.natural(2));
  CHECK(fixing(dependent) == copy(plain));
}

TEST_CASE("operands are rewritten in a defined order, and shared ones once", "[graph]") {
  CHECK(recording("export f(k: cn(I32, I32)) = k(1 + 2, 3 + 1);").hooks.seen == "f123");
  CHECK(recording("export f() = g(1); g(x: I32) = g(2);").hooks.seen == "f1g2");
  CHECK(recording("export f() -> I32 = (1, 2)[3 < 4];").hooks.seen == "f3412");
}

TEST_CASE("a hook may pick another order", "[graph]") {
  recording done("export f() -> I32 = 1 - 2;");
  CHECK(done.hooks.seen == "f21");
  CHECK(shape(done.target) == shape("export f() -> I32 = 1 - 2;"));
}

TEST_CASE("a mode ends with its scope, and its images stay out of the memo", "[graph]") {
  recording done("export f() -> (I32, I32, I32) = (1, 1 * 3, 3);");
  CHECK(shape(done.target) == shape("export f() -> (I32, I32, I32) = (1, 2 * 6, 3);"));
}

TEST_CASE("the memo is a stack that can be preloaded", "[graph]") {
  cps::world program = parsed("export f() -> I32 = sum; sum = one + two; one = 1; two = 2;");
  node one = named(program, "one");
  node two = named(program, "two");
  node sum = named(program, "sum");
  graph::rewriter copy(program);
  copy.memoise(one, two);
  {
    const auto inner = copy.scope();
    CHECK(copy.lookup(one) == two);
    copy.memoise(one, sum);
    CHECK(copy(sum)->operands[0] == sum);
  }
  CHECK(copy.lookup(sum) == nullptr);
  CHECK(copy(sum)->operands[0] == two);
}

TEST_CASE("a literal index into a literal tuple rewrites one component", "[graph]") {
  programs::table_copy old(parsed("export f(x: I32) -> (I32, I32) = (g(x), 2); g(y: I32) -> I32;"));
  const table::node pair = old.ir.operand(old.graph.data->roots[0], 0);
  std::size_t calls = 0;
  table::counting_hooks hooks{&calls};
  table::world target;
  graph::rewriter<table::traits, table::counting_hooks&> copy(target, hooks, old.ir);
  CHECK(table::read(copy(old.ir.make_projection(old.graph, pair, 1))).payload == 2);
  CHECK(calls == 0);
}

TEST_CASE("a hook that throws unwinds every mode, and leaves the world alone", "[graph]") {
  table::large_graph large;
  large.make_chain(20'000);
  const table::node root = large.graph.data->roots[0];
  int depth = 0;
  int deepest = 0;
  const graph::hooks throwing{[&](graph::on_immutable<graph::ops::call>, auto& self,
                                  table::node old) -> graph::task<table::node> {
    const graph::scoped_mode mode(depth, depth + 1);
    deepest = depth;
    if (depth == 20'000) throw std::runtime_error("deep");
    co_return co_await self.rewrite_default(old);
  }};
  CHECK_THROWS_WITH(graph::run_phase(large.graph, throwing, large.ir), "deep");
  CHECK(deepest == 20'000);
  CHECK(depth == 0);
  CHECK(large.graph.data->roots == std::vector{root});
}

}  // namespace rewriter_tests
