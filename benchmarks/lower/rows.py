"""Instruction selection in graft-lower: its cost for each node, and how that grows."""

from pathlib import Path
from typing import Iterator

from harness import Row, instructions, program

SHAPES = {
    "a chain of multiply-adds": ("(+ (* p{n} 11) ", ")"),
    "a chain of shared values": ("(let p (+ (* p 8) (* p q{n})) ", ")"),
}


def rows(build: Path) -> Iterator[Row]:
    lower = program(build, "examples/lower/graft-lower")
    source = build / "lower.txt"
    for shape, (before, after) in SHAPES.items():
        counts = []
        for links in (10_000, 100_000):
            opening = "".join(before.format(n=n) for n in range(links))
            source.write_text(f"{opening}p{after * links}\n", encoding="utf-8")
            counts.append(instructions([lower, "--cost", source], "*select_instructions*"))
        detail = f"{counts[1] / links:.0f} instructions a link"
        measure = "instructions, 10^5 links over 10^4"
        yield Row(f"graft-lower on {shape}", measure, counts[1] / counts[0], 12, detail)
