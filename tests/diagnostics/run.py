"""Compile one mistake among 100 other rules, and check that the message is short and plain."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from cases import PRELUDE, Mistake
from mistakes import MISTAKES

MOST_LINES, MOST_BYTES = 40, 4096
NEAR_MISSES = "near-misses"


def source_of(mistake: Mistake, text: str, other_rules: int) -> str:
    if mistake.template != "RULES":
        return mistake.template.replace("HOLE", text)
    others = [
        f'rule<"other-{n}">((x + {n}) / c0, x / c0).when(c0 > {n}),\n' for n in range(other_rules)
    ]
    return f"""constexpr auto set = graft::rules({"".join(others)}{text});
        auto use(const Handle& e) {{ return graft::rewrite<set>(e); }}"""


def compile_source(command: list[str], source: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(
        [*command, "-std=c++20", "-fsyntax-only", "-x", "c++", "-"],
        input=PRELUDE + source,
        capture_output=True,
        text=True,
        check=False,
        env={**os.environ, "LC_ALL": "C"},
    )


def problem_with(mistake: Mistake, command: list[str]) -> str:
    done = compile_source(command, source_of(mistake, mistake.wrong, 100))
    lines = done.stderr.splitlines()
    print(f"{done.stderr}\n{len(lines)} lines, {len(done.stderr)} bytes")
    if done.returncode == 0:
        return "it compiles"
    if len(lines) > MOST_LINES or len(done.stderr) > MOST_BYTES:
        return "the message is too long"
    # Quoted source would hold the words whatever the compiler had to say.
    opening = "\n".join(line for line in lines[:mistake.first_lines] if " | " not in line[:10])
    absent = [word for word in mistake.words if word not in opening]
    if absent:
        return f"the first lines lack {absent}"
    errors = [line for line in lines if " error: " in line]
    false = [line for line in errors if any(word in line for word in mistake.absent)]
    return f"false errors follow: {false}" if false else ""


def problem_with_near_misses(command: list[str]) -> str:
    parts = (
        f"namespace n{i} {{\n{source_of(m, m.near_miss, 1)}\n}}\n" for i, m in enumerate(MISTAKES)
    )
    done = compile_source(command, "".join(parts))
    return done.stderr if done.returncode != 0 else ""


def main() -> None:
    by_name = {mistake.name: mistake for mistake in MISTAKES}
    if sys.argv[1:] == ["--list"]:
        print(*by_name, NEAR_MISSES)
        return
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--include", type=Path, required=True)
    parser.add_argument("case", choices=[*by_name, NEAR_MISSES])
    parser.add_argument("compiler", nargs="+")
    arguments = parser.parse_args()
    # So that the length of a message does not depend on where the build is.
    os.chdir(arguments.include.parent)
    command = [*arguments.compiler, "-I", arguments.include.name]
    if arguments.case == NEAR_MISSES:
        sys.exit(problem_with_near_misses(command) or 0)
    sys.exit(problem_with(by_name[arguments.case], command) or 0)


if __name__ == "__main__":
    main()
