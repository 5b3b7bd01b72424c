"""Rules that mean nothing in an e-graph, or whose lambda is wrong, are errors that name them.

usage: refusals.py COMPILER [FLAGS...]
"""

import subprocess
import sys

REFUSED = {
    "listed": ("(list(xs, 0), list(xs))", "a list pattern"),
    "proving": ("(max(x, y), y).when(provable(x <= y))", "provable"),
    "demanding": ("(x - y, must_simplify(y - x))", "must_simplify"),
    "counting": ("(no_other_use(x + y) * z, x * z + y * z)", "a count of uses"),
}
RULES = "".join(f', rule<"{name}">{text}' for name, (text, _) in REFUSED.items())
SOURCE = f"""
#include <graft/ir/arena.hpp>
#include <graft/search/egraph.hpp>
#include <graft/search/every_match.hpp>
using namespace graft::dsl;
using namespace graft::placeholders;
constexpr graft::op<"list", graft::variadic> list;
constexpr auto set = graft::rules(rule<"harmless">(x + y, y + x){RULES});
void use(graft::egraph<graft::ir_traits<graft::term<list>>>& graph) {{ graph.saturate<set>(); }}

constexpr auto is_positive = [](const auto& m) {{ return m.value(c0).bits > 0; }};
constexpr auto wrong_in_graph = graft::rules(rule<"in-graph">(x * c0, is_positive));
constexpr auto wrong_in_matches = graft::rules(rule<"in-matches">(x * c0, is_positive));
void use(graft::egraph<graft::ir_traits<graft::term<>>>& graph, graft::term<> root) {{
  graph.saturate<wrong_in_graph>();
  graft::for_each_match<wrong_in_matches>(root, [](const graft::rule_info&, graft::term<>) {{}});
}}
"""
WRONG_LAMBDAS = ("in-graph", "in-matches")

command = [*sys.argv[1:], "-std=c++20", "-fsyntax-only", "-x", "c++", "-"]
errors = subprocess.run(command, input=SOURCE, capture_output=True, text=True, check=False).stderr
print(errors)
lines = errors.splitlines()
for name, (_, culprit) in REFUSED.items():
    assert any(f'"{name}"' in line and f'"{culprit}"' in line for line in lines), name
for name in WRONG_LAMBDAS:
    assert f'"{name}"' in errors, name
assert sum(" error: " in line and "must return a node" in line for line in lines) == 2
assert errors.count(" error: ") == len(REFUSED) + len(WRONG_LAMBDAS) and '"harmless"' not in errors
