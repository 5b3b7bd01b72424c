"""Cyclic graphs: ten times the size may cost little over ten times as much."""

from pathlib import Path
from typing import Iterator

from harness import Row, cost, instructions, program, run

SHAPES = [
    ("chain", 1_000_000, "a chain of 10^6 effects"),
    ("ring", 100_000, "a ring of 10^5 closed functions"),
    ("nested", 100_000, "a ring of 10^5 nested functions"),
]

# As many effects are in the chain as there are siblings.
SIBLINGS = [
    ("switch", "siblings of one branch that share a chain of effects"),
    ("ladder", "siblings in a ladder of branches that share a chain"),
    ("prefixes", "siblings in a ladder that each need more of a chain"),
]


def rows(build: Path) -> Iterator[Row]:
    scaling = program(build, "benchmarks/graph/graph_scaling")
    for phase in "copy", "thread":
        for shape, size, title in SHAPES:
            whole, tenth = (
                instructions([scaling, phase, shape, str(count)]) for count in (size, size // 10)
            )
            yield Row(
                f"{phase.capitalize()} {title}",
                "instructions / those of a tenth",
                whole / tenth,
                12,
                f"{whole // size} instructions each",
            )
        peak, tenth_peak = (cost([scaling, phase, "chain", str(10**n)]).megabytes for n in (6, 5))
        work = f"{phase.capitalize()} a chain of 10^6 effects"
        yield Row(work, "peak MB", peak, 600, f"{peak / tenth_peak:.1f} times that of a tenth")
    for shape, title in SIBLINGS:
        large, small = ([str(scaling), "thread", shape, str(count)] for count in (1000, 100))
        whole, work = instructions(large), f"Thread 1,000 {title}"
        ratio = whole / instructions(small)
        yield Row(work, "instructions / those of 100", ratio, 15, f"{whole // 1000} for each")
        nodes, few = (int(run(command).stdout) for command in (large, small))
        yield Row(work, "nodes / those of 100", nodes / few, 12, f"{nodes} nodes")
