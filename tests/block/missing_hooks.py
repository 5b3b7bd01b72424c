"""Leave out each hook in turn, and check that one error names it and no other.

usage: missing_hooks.py INCLUDE COMPILER...
"""

import os
import re
import subprocess
import sys

PRELUDE = """
#include <graft/block/cse_rules.hpp>
#include <graft/block/simplify.hpp>
namespace block = graft::block;
namespace ops = graft::block::ops;
inline constexpr auto no_rules = block::book();
using ids = std::vector<int>;
"""
TYPES = """
using name = int; using atom = long; using binding = int; using statement = int; using block = int;
using kinds = graft::kinds<graft::kind<ops::atom, 0>, graft::kind<ops::match, 1>,
                           graft::kind<ops::while_loop, 2>>;
"""
HOOKS = {
    "pattern": "static ids pattern(int);",
    "operands": "static std::vector<long> operands(int);",
    "blocks": "static ids blocks(int);",
    "parameters": "static ids parameters(int);",
    "statements": "static ids statements(int);",
    "results": "static std::vector<long> results(int);",
    "bound_name": "static int bound_name(int);",
    "name_of": "static std::optional<int> name_of(long);",
    "kind": "static int kind(int);",
    "value_of": "static graft::scalar value_of(long);",
    "type_of": "static std::optional<graft::scalar_type> type_of(int);",
    "is_safe": "static bool is_safe(int);",
    "make_atom": "static long make_atom(int);",
    "make_constant": "static long make_constant(graft::scalar);",
    "make_binding": "static int make_binding(int, graft::scalar_type);",
    "rebind": "static int rebind(int, int, const std::vector<long>&);",
    "build": "static int build(int, graft::block::statement_parts<traits>);",
    "rebuild": "static int rebuild(int, graft::block::statement_parts<traits>);",
    "make_block": "static int make_block(graft::block::block_parts<traits>);",
    "fresh_name": "static int fresh_name(std::string_view);",
    "checkpoint": "static int checkpoint();",
    "rollback": "static void rollback(int);",
    "consumes": "static bool consumes(int, std::size_t);",
    "case_value": "static std::optional<graft::scalar> case_value(int, std::size_t, std::size_t);",
    "sort_of": "static graft::block::match_sort sort_of(int);",
    "condition": "static std::size_t condition(int);",
    "same_operation": "static bool same_operation(int, int);",
}


def use_without(missing: str) -> str:
    hooks = "\n".join(text for hook, text in HOOKS.items() if hook != missing)
    book = "block::cse_rules" if missing == "same_operation" else "no_rules"
    use = f"int use() {{ return block::simplify<{book}>(0, traits{{}}).node; }}"
    if missing == "case_value":
        use = '\n#line 1 "naming"\nusing table = block::symbol_table<traits>;\n#line 1 "rest"\n'
    return f"namespace without_{missing} {{ struct traits {{ {TYPES} {hooks} }}; {use} }}"


def main(include: str, *compiler: str) -> int:
    # One file for all: most of the time goes on the headers.
    is_clang = "clang" in subprocess.check_output([*compiler, "--version"], text=True)
    options = ["-std=c++20", "-fsyntax-only", *(["-ferror-limit=0"] if is_clang else [])]
    log = subprocess.run(
        [*compiler, *options, "-I", include, "-x", "c++", "-"],
        input=PRELUDE + "\n".join(map(use_without, HOOKS)),
        capture_output=True,
        text=True,
        check=False,
        env={**os.environ, "LC_ALL": "C"},
    ).stderr
    errors = [line for line in log.splitlines() if " error: " in line]
    # A class that is named with such traits says the same, and then its constraint fails.
    errors = [line for line in errors if not line.startswith("naming:")]
    named = [found[1] for line in errors if (found := re.search(r"graft: .* needs? `(\w+)", line))]
    print(*errors, sep="\n")
    return 0 if len(errors) == len(HOOKS) and sorted(named) == sorted(HOOKS) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
