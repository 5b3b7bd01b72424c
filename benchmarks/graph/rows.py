"""Cyclic graphs: ten times the size may cost at most twelve times the instructions."""

from pathlib import Path
from typing import Iterator

from harness import Row, cost, instructions, program

SHAPES = [
    ("chain", 1_000_000, "a chain of 10^6 effects"),
    ("ring", 100_000, "a ring of 10^5 closed functions"),
    ("nested", 100_000, "a ring of 10^5 nested functions"),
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
        yield Row(work, "peak MB", peak, None, f"{peak / tenth_peak:.1f} times that of a tenth")
