"""Equality saturation against egglog 12, and graft-simplify with and without --search.

egglog is a Python package. EGGLOG_PYTHON names an interpreter that has it, if this one does not.
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import Iterator

from harness import BOUNDS, Command, Row, cost, program, run
from simplify.rows import node_count

HERE = Path(__file__).resolve().parent
TURNS = 3
WORKLOADS = [
    ("sums", 11, "A sum of {} names, by commutativity and associativity"),
    ("products", 7, "A scaled sum of {} names, with guards, folds and distribution"),
]


def has_egglog(python: str) -> bool:
    try:
        done = subprocess.run([python, "-c", "import egglog"], capture_output=True, check=False)
    except OSError:
        return False
    return done.returncode == 0


def race(bench: Path, python: str, name: str, size: int, work: str) -> Iterator[Row]:
    ours: Command = [bench, name, str(size)]
    theirs: Command = ["env", "RAYON_NUM_THREADS=1", python, HERE / "peer.py", name, str(size)]
    if run(ours).stdout != run(theirs).stdout:
        raise SystemExit(f"graft and egglog disagree on {name}")
    turns = [(cost(ours), cost(theirs)) for _ in range(TURNS)]
    sides = [[own for own, _ in turns], [other for _, other in turns]]
    own, other = (min(turn.seconds for turn in side) for side in sides)
    yield Row(work, "time, over egglog", own / other, 0.25, f"{own:.2f} s / {other:.2f} s")
    own, other = (min(turn.megabytes for turn in side) for side in sides)
    yield Row(work, "peak memory, over egglog", own / other, 0.25, f"{own:.0f} MB / {other:.0f} MB")


def line_sizes(command: Command) -> list[int]:
    return [node_count(line) for line in run(command).stdout.splitlines()]


def search_rows(simplify: Path) -> Iterator[Row]:
    plain = line_sizes([simplify, BOUNDS])
    searched = line_sizes([simplify, "--search", BOUNDS])
    if any(after > before for before, after in zip(plain, searched, strict=True)):
        raise SystemExit("--search has made a line larger")
    work = "graft-simplify --search"
    detail = f"{sum(searched)} / {sum(plain)}"
    yield Row(work, "nodes, over no search", sum(searched) / sum(plain), 0.97, detail)
    yield Row(work, "seconds", cost([simplify, "--search", BOUNDS]).seconds, 60)


def rows(build: Path) -> Iterator[Row]:
    python = os.environ.get("EGGLOG_PYTHON", sys.executable)
    if has_egglog(python):
        bench = program(build, "benchmarks/egraph/egraph_workloads")
        for name, size, work in WORKLOADS:
            yield from race(bench, python, name, size, work.format(size))
    else:
        print(f"{python} has no egglog, so it is skipped: set EGGLOG_PYTHON", file=sys.stderr)
    yield from search_rows(program(build, "examples/simplify/graft-simplify"))
