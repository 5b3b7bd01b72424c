"""The plugin's rules against llvm::PatternMatch, matching only."""

import tempfile
from pathlib import Path
from typing import Iterator

from harness import BOUNDS, ROOT, Row, instructions, program, run

from . import bounds_ir

# shapes.c is left out: the peer would also match its constants of more than 64 bits.
PROGRAMS = ["containers", "hashes", "image"]


def compile_program(name: str, folder: Path) -> Path:
    source = ROOT / "tests" / "llvm" / "programs" / f"{name}.c"
    module = folder / f"{name}.bc"
    unoptimised = ["-O1", "-Xclang", "-disable-llvm-passes"]
    run(["clang-19", *unoptimised, "-c", "-emit-llvm", source, "-o", module])
    passes = "function(sroa),cgscc(inline),function(simplifycfg,early-cse)"
    run(["opt-19", f"-passes={passes}", module, "-o", module])
    return module


def compare(matcher: Path, subject: str, modules: list[Path]) -> Iterator[Row]:
    command = [matcher, *modules]
    attempts, matches = map(int, run(command).stdout.split())
    cost = {
        name: instructions(command, f"measured_{name}") / attempts
        for name in ("graft", "search", "peer", "flat_peer")
    }
    for ours, peer, work, measure, target in [
        ("graft", "peer", "matching only", "PatternMatch", 0.8),
        ("graft", "flat_peer", "matching only", "PatternMatch forced inline", None),
        ("search", "peer", "the plugin's search", "PatternMatch", 0.9),
    ]:
        yield Row(
            f"The plugin's rules on {subject}, {work}",
            f"instructions, over {measure}",
            cost[ours] / cost[peer],
            target,
            f"{cost[ours]:.1f} against {cost[peer]:.1f}; {matches} of {attempts} attempts match",
        )


def rows(build: Path) -> Iterator[Row]:
    matcher = program(build, "benchmarks/llvm/llvm_match")
    run([matcher])  # the two agree on instances of every rule
    with tempfile.TemporaryDirectory() as scratch:
        bounds = Path(scratch) / "bounds.ll"
        bounds.write_text(bounds_ir.module(BOUNDS.read_text()))
        yield from compare(matcher, "bounds.tsv as LLVM IR", [bounds])
        modules = [compile_program(name, Path(scratch)) for name in PROGRAMS]
        yield from compare(matcher, "clang's IR of three C programs", modules)
