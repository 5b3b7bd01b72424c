"""graft on `Halide::Expr`, against Halide's own matcher and substitutions."""

import json
import shlex
import tempfile
from pathlib import Path
from typing import Iterator, Optional

from harness import BOUNDS, Row, cost, instructions, program, run

SIDES = ("ours", "theirs")


def compare(
    bench: Path,
    name: str,
    work: str,
    unit: str,
    most_instructions: Optional[float],
    most_time: Optional[float] = None,
) -> Iterator[Row]:
    size, our_time, their_time = map(float, run([bench, BOUNDS, name, "compare"]).stdout.split())
    ours, theirs = (instructions([bench, BOUNDS, name, side]) / size for side in SIDES)
    yield Row(
        work, "instructions", ours / theirs, most_instructions, f"{ours:.0f} / {theirs:.0f} {unit}"
    )
    if most_time is not None:
        yield Row(work, "time", our_time / their_time, most_time)


def compile_cost(build: Path, side: str) -> tuple[float, int]:
    """Seconds, and bytes of code and data, with the command that the build uses."""
    commands = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    [entry] = (e for e in commands if e["file"].endswith(f"halide/{side}.cpp"))
    words = shlex.split(entry["command"])
    with tempfile.TemporaryDirectory() as scratch:
        command = [*words[: words.index("-MD")], "-c", entry["file"], "-o", f"{scratch}/side.o"]
        seconds = cost(["env", "-C", build, *command]).seconds
        text, data = run(["size", f"{scratch}/side.o"]).stdout.splitlines()[1].split()[:2]
    return seconds, int(text) + int(data)


def compile_rows(build: Path) -> Iterator[Row]:
    """Of each side's whole file, with its headers."""
    program(build, "benchmarks/halide/graft_rules.hpp")  # and Halide's, by the same command
    (ours, our_size), (theirs, their_size) = (compile_cost(build, side) for side in SIDES)
    work = "Compiling those rules, over IRMatcher"
    yield Row(work, "time", ours / theirs, 0.7, f"{ours:.1f} s / {theirs:.1f} s")
    detail = f"{our_size / 1024:.0f} KB / {their_size / 1024:.0f} KB"
    yield Row(work, "object code", our_size / their_size, 0.8, detail)


def rows(build: Path) -> Iterator[Row]:
    bench = program(build, "benchmarks/halide/halide_bench")
    count = (build / "benchmarks/halide/graft_rules.hpp").read_text(encoding="utf-8").count("rule<")
    yield from compare(
        bench, "attempts", f"One attempt of {count} rules, over IRMatcher", "an attempt", 0.72, 0.7
    )
    yield from compare(bench, "failures", "The attempts that fail", "an attempt", 0.5)
    yield from compare(
        bench, "normal", "The same rules to a normal form, over an IRMutator", "a node", 0.4, 0.5
    )


def substitution_rows(build: Path) -> Iterator[Row]:
    bench = program(build, "benchmarks/halide/halide_bench")
    for power in (3, 4, 5, 6):
        yield from compare(
            bench,
            f"tree-{10**power}",
            f"Substitution in 10^{power} nodes, over `substitute`",
            "a node",
            0.8,
        )
    yield from compare(
        bench, "graph-100000", "The graph form, over `graph_substitute`", "a node", 0.4
    )
    yield from compare(
        bench, "lets", "Inlining 2,000 lets, over `substitute_in_all_lets`", "a node", 0.01
    )
