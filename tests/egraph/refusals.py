"""Rules that mean nothing in an e-graph are compile errors that name them.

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
using namespace graft::dsl;
using namespace graft::placeholders;
constexpr graft::op<"list", graft::variadic> list;
constexpr auto set = graft::rules(rule<"harmless">(x + y, y + x){RULES});
void use(graft::egraph<graft::ir_traits<graft::term<list>>>& graph) {{ graph.saturate<set>(); }}
"""

command = [*sys.argv[1:], "-std=c++20", "-fsyntax-only", "-x", "c++", "-"]
errors = subprocess.run(command, input=SOURCE, capture_output=True, text=True, check=False).stderr
print(errors)
lines = errors.splitlines()
for name, (_, culprit) in REFUSED.items():
    assert any(f'"{name}"' in line and f'"{culprit}"' in line for line in lines), name
assert errors.count(" error: ") == len(REFUSED) and '"harmless"' not in errors
