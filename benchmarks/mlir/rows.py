"""The example's peepholes against hand-written OpRewritePatterns, in MLIR's greedy driver."""

import sys
import tempfile
from pathlib import Path
from typing import Iterator

from harness import BOUNDS, ROOT, Row, instructions, program, run

from . import bounds_module

SIDES = ("graft", "peer")
# Where instructions are counted, and the target. In callgrind's patterns, ? is any one letter.
SCOPES = [
    ("inside the patterns", "*::matchAndRewrite(mlir::Operation?, mlir::PatternRewriter&)*", 0.8),
    ("the whole driver", "measured_driver", None),
]


def functions(text: str) -> list[list[str]]:
    """The lines of each, sorted: the two sides may leave its constants in another order."""
    return [sorted(function.splitlines()) for function in text.split("func.func")]


def compare(runner: Path, subject: str, module: Path) -> Iterator[Row]:
    first, second = (functions(run([runner, side, module]).stdout) for side in SIDES)
    if first != second:
        raise SystemExit(f"the two sides rewrite {subject} differently")
    for scope, function, target in SCOPES:
        ours, theirs = (instructions([runner, side, module], function) for side in SIDES)
        yield Row(
            f"{subject}, {scope}",
            "instructions, over `OpRewritePattern`s",
            ours / theirs,
            target,
            f"{ours / 1e6:.1f} against {theirs / 1e6:.1f} million",
        )


def rows(build: Path) -> Iterator[Row]:
    runner = program(build, "benchmarks/mlir/mlir_patterns")
    instances = run([sys.executable, "-B", ROOT / "tests" / "mlir" / "programs.py", "1", "2000"])
    with tempfile.TemporaryDirectory() as scratch:
        module = Path(scratch) / "input.mlir"
        module.write_text(bounds_module.module(BOUNDS.read_text()))
        yield from compare(runner, "bounds.tsv as MLIR", module)
        module.write_text(instances.stdout)
        yield from compare(runner, "Random instances of the rules", module)
