"""graft-simplify against Halide's simplifier: processor time, and the size of the results."""

import re
import resource
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from harness import BOUNDS, Command, Row, instructions, program, run

ROUNDS = 15


@dataclass(frozen=True)
class Timing:
    printed: str
    process: float  # in milliseconds, as is `simplifying`

    @property
    def simplifying(self) -> float:
        return float(re.findall(r"([\d.]+) ms simplifying", self.printed)[-1])


def timed(command: Command) -> Timing:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return 1000 * (usage.ru_utime + usage.ru_stime)

    before = spent()
    done = run(command)
    return Timing(done.stdout + done.stderr, spent() - before)


def node_count(text: str) -> int:
    """Every word is a node, except the name that a let binds."""
    return len(re.findall(r"[^\s()]+", text)) - text.count("(let ")


def rows(build: Path) -> Iterator[Row]:
    ours = program(build, "examples/simplify/graft-simplify")
    peer = program(build, "benchmarks/simplify/halide_simplify")
    # The three take turns, so that a busy spell slows them alike.
    commands: list[Command] = [[peer, BOUNDS], [ours, "--stats", BOUNDS], [ours, BOUNDS]]
    rounds = [[timed(command) for command in commands] for _ in range(ROUNDS)]
    halide = min(timings[0].simplifying for timings in rounds)
    alone = min(timings[1].simplifying for timings in rounds)
    whole = min(timings[2].process for timings in rounds)
    work = "graft-simplify, simplifying only"
    yield Row(work, "time", alone / halide, 0.25, f"{alone:.1f} ms; Halide {halide:.1f} ms")

    columns = [line.split("\t") for line in BOUNDS.read_text().splitlines()]
    given, reference = (sum(node_count(line[at]) for line in columns) for at in (0, 1))
    own = instructions([ours, BOUNDS], "simplify::simplifier::run*") / given
    other = instructions([peer, BOUNDS]) / given
    yield Row(work, "instructions", own / other, None, f"{own:.0f} a node; Halide {other:.0f}")

    detail = f"{whole:.1f} ms; Halide {halide:.1f} ms"
    yield Row("graft-simplify, the whole process", "time", whole / halide, 0.4, detail)

    nodes = node_count(rounds[0][2].printed)
    detail = f"{nodes} from {given}; Halide {reference}"
    yield Row("graft-simplify, its results", "nodes", nodes / reference, 1.05, detail)
