"""Statement lists: the engine's cost grows linearly, and dependencies stay small."""

from pathlib import Path
from typing import Iterator

from harness import Row, cost, instructions, program, run

# The name in growth_shapes.hpp, the smaller size, and what the row calls the shape.
SHAPES = [
    ("cases", 50, "cases of a match in a loop, with an index in each"),
    ("nested-ifs", 12, "nested `if`s in a loop, with an index in each"),
    ("nested-loops", 12, "nested loops, with an index in each"),
    ("nested-whiles", 12, "nested `while` loops, with an index in each"),
    ("parameters", 200, "invariant loop parameters, each yielding the one before"),
    ("varying-parameters", 200, "varying loop parameters, each yielding the one before"),
    ("chained-ifs", 100, "chained `if`s on one condition, each decided by the one before"),
    ("chained-dead-results", 100, "chained `if`s on one condition, each with a dead result"),
    ("updates", 40, "conditional in-place updates in a chain"),
]


def growth_rows(build: Path) -> Iterator[Row]:
    growth = program(build, "benchmarks/block/growth")
    for shape, size, title in SHAPES:
        commands = [[str(growth), shape, str(count)] for count in (size, 10 * size)]
        work = f"{size:,} and {10 * size:,} {title}"
        few, many = map(instructions, commands)
        millions = f"{many / 10**6:.0f} million"
        yield Row(work, "instructions, as a multiple", many / few, 15, millions)
        short, long = (int(run(command).stdout) for command in commands)
        yield Row(work, "lines of output, as a multiple", long / short, 12, f"{short} and {long}")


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
    yield from growth_rows(build)
