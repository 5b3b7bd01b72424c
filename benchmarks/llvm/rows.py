"""The plugin's rules against llvm::PatternMatch."""

import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import Iterator

from harness import BOUNDS, ROOT, Row, program, run

from . import bounds_ir

# shapes.c is left out: the peer does not fold vectors whose lanes differ.
PROGRAMS = ["containers", "hashes", "image"]


def compile_program(name: str, folder: Path) -> Path:
    source = ROOT / "tests" / "llvm" / "programs" / f"{name}.c"
    module = folder / f"{name}.bc"
    unoptimised = ["-O1", "-Xclang", "-disable-llvm-passes"]
    run(["clang-19", *unoptimised, "-c", "-emit-llvm", source, "-o", module])
    passes = "function(sroa),cgscc(inline),function(simplifycfg,early-cse)"
    run(["opt-19", f"-passes={passes}", module, "-o", module])
    return module


def instructions_by_side(command: list[Path]) -> dict[str, int]:
    """Inside each function `measured_SIDE`, from one run: reading the IR is slow in callgrind."""
    with tempfile.TemporaryDirectory() as scratch:
        options = [f"--callgrind-out-file={scratch}/out", "--compress-strings=no"]
        options += ["--toggle-collect=measured_*", "--toggle-collect=*uncounted_build*"]
        run(["valgrind", "--tool=callgrind", *options, *command])
        profile = Path(scratch, "out").read_text()
    totals: Counter[str] = Counter()
    # The cost of a call is on the line after its count.
    for side, count in re.findall(r"^cfn=measured_(\w+)\ncalls=.*\n\S+ (\d+)$", profile, re.M):
        totals[side] += int(count)
    return dict(totals)


def compare(matcher: Path, subject: str, modules: list[Path]) -> Iterator[Row]:
    command = [matcher, *modules]
    given, searched, left = map(int, run(command).stdout.split())
    counts = instructions_by_side(command)
    for work, ours, theirs, attempts, peer, target in [
        ("the pass, run again", "pass", "peer_pass", left, "a PatternMatch pass", None),
        ("the pass's searches", "search", "peer_search", searched, "PatternMatch", 0.9),
        ("matching only", "graft", "peer", given, "PatternMatch", 0.8),
        ("matching only", "graft", "flat_peer", given, "PatternMatch forced inline", None),
    ]:
        own, other = counts[ours] / attempts, counts[theirs] / attempts
        detail = f"{own:.1f} / {other:.1f} for each of {attempts:,}"
        yield Row(f"{subject}, {work}", f"instructions, over {peer}", own / other, target, detail)


def rows(build: Path) -> Iterator[Row]:
    matcher = program(build, "benchmarks/llvm/llvm_match")
    run([matcher])  # the two agree on instances of every rule
    with tempfile.TemporaryDirectory() as scratch:
        bounds = Path(scratch) / "bounds.ll"
        bounds.write_text(bounds_ir.module(BOUNDS.read_text()))
        yield from compare(matcher, "bounds.tsv as LLVM IR", [bounds])
        modules = [compile_program(name, Path(scratch)) for name in PROGRAMS]
        yield from compare(matcher, "Three C programs", modules)
