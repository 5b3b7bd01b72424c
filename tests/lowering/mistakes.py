"""Each mistake in a tile must be one compile error, which says what is wrong.

usage: mistakes.py INCLUDE COMPILER...

All stand in one source, since the headers take most of the time.
"""

import os
import subprocess
import sys

PRELUDE = """
#include <graft/bind/arena_binders.hpp>
#include <graft/rewrite/drivers.hpp>
#include <graft/search/lowering.hpp>
using namespace graft::dsl;
using namespace graft::placeholders;
namespace ops = graft::ops;
inline constexpr graft::op<"list", graft::variadic> list;
inline constexpr graft::op<"madd", 3> madd;
using term = graft::term<list, ops::let>;
using binding = graft::arena_binders<term, graft::let_binder<ops::let>>;
struct no_constants : graft::ir_traits<term> { static void make_constant(); };
inline constexpr graft::result_class<"reg", term> reg;
inline constexpr graft::result_class<"imm", int> imm;
inline constexpr graft::result_class<"imm", long> other_imm;
constexpr auto any = [] { return term{}; };
constexpr auto one = [] { return 1; };
constexpr auto leaf = tile<"leaf">(imm, c0, costs<0>, one);
constexpr auto target = graft::into(graft::ir_traits<term>{});
"""

# The rules, the arguments of `lower` after the term, and words of the message.
MISTAKES = [
    ('rule<"t">(x + 0, x)', "reg", "only rules that are written with tile"),
    ('leaf, tile<"t">(other_imm, c0, costs<0>, one)', "imm", "have the same name"),
    ('tile<"t">(reg, -imm(x), costs<0>, any)', "reg", "no tile of the set gives it"),
    ("leaf", "reg", "no tile of the set gives it"),
    ('leaf, tile<"t">(reg, reg(x) + imm(x), costs<0>, any)', "reg", "in two classes"),
    (
        'tile<"t">(reg, -pattern(outputs(x), reg(x))(y + z), costs<0>, any)',
        "reg",
        "also matches its operands",
    ),
    ('tile<"t">(reg, list(xs, reg(x)), costs<0>, any)', "reg", "has a fixed shape"),
    ('tile<"t">(reg, -x, costs<0>, any).when(provable(x < 0))', "reg", "tiles cannot do"),
    ('tile<"t">(reg, ops::let(x, y), costs<0>, any)', "reg, binding{}", "matches a binder"),
    ('tile<"t">(reg, -reg(x), costs<0>, x)', "reg", "pass graft::into"),
    ('tile<"t">(reg, -reg(x), costs<0>, -computed(any))', "reg, target", "has only operators"),
    ('tile<"t">(reg, -x, costs<0>, x)', "reg, target", "asks for no class"),
    ('leaf, tile<"t">(reg, -imm(x), costs<0>, x)', "reg, target", "not a node of that IR"),
    ('tile<"t">(reg, -reg(x), costs<0>, madd(x, x, x))', "reg, target", "or cannot build"),
    ('tile<"t">(reg, c0, costs<0>, c0)', "reg, graft::into(no_constants{})", "make_constant"),
    ('tile<"t">(reg, madd(x, y, z), costs<0>, any)', "reg", "an operator that the IR lacks"),
    ('tile<"t">(reg, -x, costs<0>, any).when(any)', "reg", "must return bool"),
    ('tile<"t">(imm, c0, costs<0>, any)', "imm", "the value of the tile's class"),
    ('tile<"t">(imm, c0, any, one)', "imm", "a lambda that gives an integer"),
]
# Sets that are given to `rewrite`. Each is one error, however many tiles it has.
MISPLACED = ['tile<"t">(reg, -reg(x), costs<0>, any), leaf', 'tile<"t">(reg, -reg(x), costs<0>, x)']


def main(include: str, *compiler: str) -> int:
    source = PRELUDE
    for n, (rules, arguments, _) in enumerate(MISTAKES):
        # With a name of its own, no report is taken for an earlier one.
        source += f"constexpr auto set{n} = graft::rules({rules});\n".replace('"t"', f'"t{n}"')
        source += f"bool use{n}(term e) {{ return !graft::lower<set{n}>(e, {arguments}); }}\n"
    for n, rules in enumerate(MISPLACED):
        source += f"constexpr auto tiles{n} = graft::rules({rules});\n".replace('"t"', f'"m{n}"')
        source += f"term rewrite{n}(term e) {{ return graft::rewrite<tiles{n}>(e).node; }}\n"
    done = subprocess.run(
        [*compiler, "-std=c++20", "-I", include, "-fsyntax-only", "-x", "c++", "-"],
        input=source,
        capture_output=True,
        text=True,
        check=False,
        env={**os.environ, "LC_ALL": "C"},
    )
    errors = [line for line in done.stderr.splitlines() if " error: " in line]
    wanted = [words for _, _, words in MISTAKES] + ["only graft::lower"] * len(MISPLACED)
    wrong = [w for w in wanted if sum(w in error for error in errors) != wanted.count(w)]
    if not wrong and len(errors) == len(wanted):
        return 0
    print(*errors, f"not reported once: {wrong}", sep="\n")
    return 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
