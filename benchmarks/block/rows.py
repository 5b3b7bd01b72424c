"""Statement lists: the engine's cost grows linearly, and dependencies stay small."""

from pathlib import Path
from typing import Iterator

from harness import Row, cost, instructions, program


def rows(build: Path) -> Iterator[Row]:
    lists = program(build, "benchmarks/block/lists")
    short, long = (instructions([lists, "simplify", str(size)]) for size in (10**5, 10**6))
    yield Row(
        "Simplify 10^6 statements",
        "instructions, as a multiple of 10^5",
        long / short,
        12,
        f"{long / 10**6:.0f} for each statement",
    )
    yield Row(
        "Dependencies and `necessary` on a chain of 10^5 statements",
        "peak MB",
        cost([lists, "dependencies", str(10**5)]).megabytes,
        200,
    )
