"""graft-simplify against Halide's simplifier: processor time, results, and goals decided."""

import re
import resource
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Union

from harness import BOUNDS, Command, Row, instructions, program, run
from simplify.goals import labelled_goals

ROUNDS = 15
# Callgrind leaves so long a name mangled.
RUN = "_ZN8simplify10simplifier3run*"
GOALS = 1500
GOALS_SEED = 2027  # not one of those whose misses were studied

Term = Union[str, int]  # a leaf, or the number of an operator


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


def distinct_operators(line: str) -> int:
    """The size of an expression with every let inlined and equal subterms counted once."""
    words = iter(re.findall(r"[()]|[^\s()]+", line))
    numbers: dict[tuple[Term, ...], int] = {}
    operands: list[tuple[Term, ...]] = []

    def read(word: str, names: dict[str, Term]) -> Term:
        if word != "(":
            return names.get(word, word)
        if (head := next(words)) == "let":
            name = next(words)
            value = read(next(words), names)
            body = read(next(words), {**names, name: value})
            next(words)
            return body
        parts: tuple[Term, ...] = (head,)
        while (word := next(words)) != ")":
            parts += (read(word, names),)
        if parts not in numbers:
            numbers[parts] = len(operands)
            operands.append(parts)
        return numbers[parts]

    pending, reached = [read(next(words), {})], set()
    while pending:
        if isinstance(term := pending.pop(), int) and term not in reached:
            reached.add(term)
            pending += operands[term]
    return len(reached)


def goals_row(ours: Path, peer: Path, file: Path) -> Row:
    goals = labelled_goals(GOALS, GOALS_SEED)
    file.write_text("".join(f"{goal}\t{label}\n" for goal, label in goals))
    answers = zip(run([ours, file]).stdout.splitlines(), goals, strict=True)
    decided = [(answer, *goal) for answer, goal in answers if answer in ("true", "false")]
    if wrong := [goal for answer, goal, label in decided if answer != label]:
        raise SystemExit(f"graft-simplify disagrees with Z3 on {wrong[0]}")
    theirs = int(re.findall(r"(\d+) decided", run([peer, file]).stdout)[0])
    possible = sum(label != "open" for _, label in goals)
    detail = f"{len(decided)} of {possible}; Halide {theirs}, a share of {theirs / possible:.2f}"
    work = "graft-simplify, generated goals that Z3 decides"
    return Row(work, "share decided", len(decided) / possible, None, detail)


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
    own = instructions([ours, BOUNDS], RUN) / given
    other = instructions([peer, BOUNDS]) / given
    yield Row(work, "instructions", own / other, None, f"{own:.0f} a node; Halide {other:.0f}")

    detail = f"{whole:.1f} ms; Halide {halide:.1f} ms"
    yield Row("graft-simplify, the whole process", "time", whole / halide, 0.4, detail)

    nodes = node_count(rounds[0][2].printed)
    detail = f"{nodes} from {given}; Halide {reference}"
    yield Row("graft-simplify, its results", "nodes", nodes / reference, 1.05, detail)

    # Halide's simplifier does not put shared subterms back into lets. This measure ignores that.
    ours_shared = sum(map(distinct_operators, rounds[0][2].printed.splitlines()))
    theirs_shared = sum(distinct_operators(line[1]) for line in columns)
    detail = f"{ours_shared}; Halide {theirs_shared}"
    measure = "distinct operators, lets inlined"
    yield Row("graft-simplify, its results", measure, ours_shared / theirs_shared, 0.88, detail)
    yield goals_row(ours, peer, build / "goals.tsv")
