"""The plugin's rules against llvm::PatternMatch, matching only."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from harness import BOUNDS, ROOT, Row, program, run

from . import bounds_ir

# shapes.c is left out: the peer does not fold vectors whose lanes differ.
PROGRAMS = ["containers", "hashes", "image"]

DRIVER = r"graft::detail::search_function<.*::handled::call\(.*\)"
TRACKING = (
    r"llvm::computeKnownBits\(llvm::Value const\*, unsigned int, llvm::SimplifyQuery const&\)"
)


def compile_program(name: str, folder: Path) -> Path:
    source = ROOT / "tests" / "llvm" / "programs" / f"{name}.c"
    module = folder / f"{name}.bc"
    unoptimised = ["-O1", "-Xclang", "-disable-llvm-passes"]
    run(["clang-19", *unoptimised, "-c", "-emit-llvm", source, "-o", module])
    passes = "function(sroa),cgscc(inline),function(simplifycfg,early-cse)"
    run(["opt-19", f"-passes={passes}", module, "-o", module])
    return module


@dataclass(frozen=True)
class Cost:
    """Instructions for each attempt."""

    whole: float
    driver: float  # of those, in the driver, which is told of a match and refuses it
    tracking: float  # in LLVM's value tracking


def cost_of(command: list[Path], function: str, attempts: int) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        options = [f"--callgrind-out-file={scratch}/out", f"--toggle-collect={function}"]
        run(["valgrind", "--tool=callgrind", "--compress-strings=no", *options, *command])
        profile = Path(scratch, "out").read_text()

    def inside(callee: str) -> float:
        # A call's cost follows its count. The name of a recursive call ends in a quote and a digit.
        costs = re.findall(rf"^cfn={callee}\ncalls=.*\n\S+ (\d+)$", profile, re.MULTILINE)
        return sum(map(int, costs)) / attempts

    whole = int(re.findall(r"^summary: (\d+)$", profile, re.MULTILINE)[0])
    if whole == 0:
        raise SystemExit(f"{command[0]} never entered {function}")
    return Cost(whole / attempts, inside(DRIVER), inside(TRACKING))


def compare(matcher: Path, subject: str, modules: list[Path]) -> Iterator[Row]:
    command = [matcher, *modules]
    attempts, matches = map(int, run(command).stdout.split())
    first, search, peer, flat = (
        cost_of(command, f"measured_{name}", attempts)
        for name in ("graft", "search", "peer", "flat_peer")
    )
    if search.driver == 0:
        raise SystemExit("the profile does not show the driver")
    table = [
        ("matching only", first.whole, peer.whole, "PatternMatch", 0.8),
        ("matching only", first.whole, flat.whole, "PatternMatch forced inline", None),
        ("the plugin's search", search.whole, peer.whole, "PatternMatch", 0.9),
        (
            "the search less the driver and value tracking",
            search.whole - search.driver - search.tracking,
            peer.whole - peer.tracking,
            "PatternMatch less value tracking",
            None,
        ),
    ]
    for work, ours, theirs, measure, target in table:
        yield Row(
            f"The plugin's rules on {subject}, {work}",
            f"instructions, over {measure}",
            ours / theirs,
            target,
            f"{ours:.1f} against {theirs:.1f}; {matches} of {attempts} attempts match",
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
