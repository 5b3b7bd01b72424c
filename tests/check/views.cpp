#include <algorithm>
#include <string>

#include <graft/check/decision_tree.hpp>
#include <graft/check/dot.hpp>

#include "check/algebra.hpp"
#include "support/catch.hpp"
#include "support/makers.hpp"
#include "support/small_stack.hpp"

namespace check_tests::views {

constexpr auto small =
    graft::rules(rule<"add-zero">(x + 0, x), rule<"gather">((x + c0) + c1, x + fold(c0 + c1)),
                 rule<"undo">((x - y) + y, x), rule<"join">((x + y) + (z + x), x),
                 rule<"say \"&lt;\\">(x - x, 0), rule<"any">(x, 0).when(is_constant(x)));

TEST_CASE("the decision tree as text") {
  const graft::decision_tree tree = graft::decision_tree_of<small>();
  CHECK(tree.text() == R"(+
  @1 is constant, @1 = 0
    -> add-zero
  @0 is +, @1 is constant, @0.1 is constant
    -> gather?
  @0 is -, @0.1 = @1
    -> undo
  @0 is +, @1 is +, @1.1 = @0.0
    -> join
  -> any?
-
  @1 = @0
    -> say "&lt;\
  -> any?
any other
  -> any?
16 nodes, depth 3
)");
}

constexpr auto sharing = graft::rules(rule<"one">(-x * 1, -x), rule<"other">(abs(x) * 1, abs(x)),
                                      rule<"zero">(-x * 0, 0));

TEST_CASE("rules with the same tests share a node") {
  const graft::decision_tree tree = graft::decision_tree_of<sharing>();
  CHECK(tree.text().starts_with(
      "*\n  @0 is neg, @1 is constant\n    @1 = 1\n      -> one\n    @1 = 0\n"));
  CHECK(tree.size() == 8);
  CHECK(tree.depth() == 4);
}

constexpr graft::associative<ops::add, 0> plus;
constexpr auto searching =
    graft::rules(rule<"drop">(support::list(x, xs, 0, ys), support::list(x, xs, ys)),
                 rule<"halve">(support::list(xs, support::list(xs), y), y),
                 rule<"cancel">(any_order(plus(x, -x, xs)), plus(xs)));

TEST_CASE("each step through a list is a node") {
  CHECK(graft::decision_tree_of<searching>().text() == R"(list
  root has at least 1 operands
    xs = any run of root
      #1 = the next of root, #1 is constant, #1 = 0
        ys = the rest of root
          -> drop
  xs = any run of root
    #1 = the next of root, #1 is list
      xs again = the rest of #1
        #2 = the next of root
          nothing is left of root
            -> halve
+
  flatten the + at root
    #1 = any operand of root
      #2 = any operand of root, #2 is neg, #2.0 = #1
        xs = the others of root
          -> cancel
18 nodes, depth 7
)");
}

TEST_CASE("the decision tree as DOT keeps names as text") {
  const std::string dot = graft::decision_tree_of<small>().dot();
  CHECK(dot.find(R"(n13 [label="say \"&amp;lt;\\", style=filled];)") != std::string::npos);
  CHECK(dot.find("n12 -> n13;") != std::string::npos);
  CHECK(dot.find("16 nodes, depth 3") != std::string::npos);
}

TEMPLATE_TEST_CASE("a term as DOT draws a shared node once, at any depth", "", support::arena_maker,
                   support::class_maker) {
  TestType term;
  auto root = term("p");
  root = term.apply("*", {root, root});
  CHECK(graft::to_dot(root) ==
        "digraph term {\n  ordering=out;\n  n0 [label=\"p\"];\n  n1 [label=\"*\"];\n"
        "  n1 -> n0;\n  n1 -> n0;\n}\n");
  constexpr int depth = 20'000;
  for (int i = 1; i < depth; ++i) root = term.apply("*", {root, root});
  std::string dot;
  support::on_small_stack([&] { dot = graft::to_dot(root); });
  CHECK(std::count(dot.begin(), dot.end(), '[') == depth + 1);
}

}  // namespace check_tests::views
