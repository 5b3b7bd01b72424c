"""How the cost of work on binders grows from 10^5 of them to 10^6."""

from pathlib import Path
from typing import Iterator

from harness import Row, instructions, program

SMALL, LARGE = 10**5, 10**6
WORK = {
    "chain": "Inline chained lets",
    "simplify": "Simplify chained lets",
    "one-name": "Substitute under nested binders of one name, all renamed",
    "many-names": "Substitute under nested binders of distinct names, all renamed",
}


def rows(build: Path) -> Iterator[Row]:
    scaling = program(build, "benchmarks/bind/bind_scaling")
    for shape, work in WORK.items():
        small, large = (instructions([scaling, shape, str(size)]) for size in (SMALL, LARGE))
        detail = f"{large / LARGE:.0f} instructions a binder"
        yield Row(work, "instructions, 10^6 over 10^5", large / small, 12, detail)
