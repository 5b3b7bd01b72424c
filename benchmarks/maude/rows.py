"""Heavy rewrite systems on the arena, against the Maude interpreter."""

import re
import statistics
import tempfile
from pathlib import Path
from typing import Iterator

from harness import Row, cost, program, run

HERE = Path(__file__).resolve().parent

# The goal's operator, which also names its module; its argument; what it does.
SYSTEMS = [
    ("fibonacci", 31, "The Fibonacci number {} in Peano numerals"),
    ("sort", 600, "Insertion sort of {} numerals, by conditional rules"),
    ("evaluate", 19, "Growing and evaluating a tree of depth {}"),
]


def operators(term: str) -> list[str]:
    """In prefix order, which settles the term, as each has one arity."""
    return re.findall(r"[a-z]+", term)


def race(bench: Path, name: str, size: int) -> tuple[float, float]:
    """Seconds of graft and of Maude, taking turns."""
    with tempfile.TemporaryDirectory() as scratch:
        goal = Path(scratch) / "goal.maude"
        numeral = "s(" * size + "zero" + ")" * size
        goal.write_text(f"reduce in {name.upper()} : {name}({numeral}) .\nquit\n")
        ours = [str(bench), name, str(size)]
        theirs = ["maude", "-no-banner", "-no-wrap", str(HERE / "systems.maude"), str(goal)]
        answer = run(theirs)
        expected = re.search(r"^result \w+: (.*)$", answer.stdout, re.MULTILINE)
        if expected is None:
            raise SystemExit(f"Maude gave no result for {name}:\n{answer.stderr[-2000:]}")
        if operators(run(ours).stdout) != operators(expected.group(1)):
            raise SystemExit(f"graft and Maude disagree on {name}")
        rounds = [[cost(side).seconds for side in (ours, theirs)] for _ in range(3)]
    our_time, their_time = (min(side) for side in zip(*rounds))
    return our_time, their_time


def rows(build: Path) -> Iterator[Row]:
    bench = program(build, "benchmarks/maude/maude_systems")
    ratios = []
    for name, size, work in SYSTEMS:
        ours, theirs = race(bench, name, size)
        ratios.append(ours / theirs)
        detail = f"{ours:.2f} s / {theirs:.2f} s"
        yield Row(work.format(size), "time, over Maude", ratios[-1], None, detail)
    mean = statistics.geometric_mean(ratios)
    yield Row("Those systems, geometric mean", "time, over Maude", mean, 0.5)
