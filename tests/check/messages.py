"""Compile failing rule tests, and check that each gives one error that shows what happened.

Usage: messages.py INCLUDE_FOLDER COMPILER...
"""

import os
import re
import subprocess
import sys

PRELUDE = """
#include <graft/check/assertions.hpp>
#include <graft/check/exhaustive.hpp>
#include <graft/check/termination.hpp>
using namespace graft::dsl;
using namespace graft::placeholders;
constexpr auto set = graft::rules(
    rule<"gather">((x + c0) + c1, x + fold(c0 + c1)), rule<"div-self">(x / x, 1),
    rule<"turns-the-operands-of-a-shift-around">(x << y, y << x), rule<"grows">(~x, -~x));
constexpr auto copy = set;
constexpr graft::op<"list", graft::variadic> list;
constexpr auto fits = graft::rules(rule<"all">(list(xs), 0).when(xs.all(c0.when(c4 > 0))));
"""

# Each failing assertion, and the text that its message must hold.
CASES = {
    "rewrites_to<set, (a + 1) + 2, a + 4>": '"(+ a 3), not (+ a 4), for (+ (+ a 1) 2)"',
    # A compiler must not take these two for the one above.
    "rewrites_to<set, (a + 2) + 1, a + 4>": '"(+ a 3), not (+ a 4), for (+ (+ a 2) 1)"',
    "rewrites_to<copy, (a + 1) + 2, a + 4>": "copy",
    "leaves_alone<set, b / b>": '"1, not (/ b b)"',
    'handled_by<set, c / c, "gather">': '"div-self, not gather, for (/ c c); it gives 1"',
    "well_formed<fits>": "a capture that its pattern does not always bind",
    "terminates<set>": '"turns-the-operands-of-a-shift-around, grows"',
    'sound_between<set, "div-self", -3, 3>': '"(/ x x) at x = 0 is 0, but the result is 1"',
}
MOST_LINES_EACH, MOST_BYTES_EACH = 16, 2048


def main() -> None:
    source = PRELUDE + "".join(f"static_assert(graft::{case});\n" for case in CASES)
    done = subprocess.run(
        [*sys.argv[2:], "-I", sys.argv[1], "-std=c++20", "-fsyntax-only", "-x", "c++", "-"],
        input=source, capture_output=True, text=True, check=False,
        env={**os.environ, "LC_ALL": "C"},
    )
    print(done.stderr)
    # Clang is given a long text in pieces.
    message = re.sub(r'"\}, text<\d+>\{"', "", done.stderr)
    problems = [f"no {text} for {case}" for case, text in CASES.items() if text not in message]
    if message.count("error:") != len(CASES):
        problems.append("not one error for each assertion")
    lines, size = len(message.splitlines()) / len(CASES), len(message) / len(CASES)
    if lines > MOST_LINES_EACH or size > MOST_BYTES_EACH:
        problems.append("the messages are too long")
    sys.exit("\n".join(problems) or 0)


if __name__ == "__main__":
    main()
