"""How the cost of list and chain rules grows, and collecting like terms against Maude."""

import itertools
import random
import re
import signal
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Iterator, Optional

from harness import Row, instructions, program, run

HERE = Path(__file__).resolve().parent
SMALL, LARGE = 10**4, 10**5

# The program's word for it; what it does; the target.
CANCELLING = [("none", "`x + -x` fails on a {}", 12), ("half", "Half of a {} cancels", 20)]
# The terms in each of two factors, and a bound on their exponents, which settles how many terms of
# the product are alike. Maude is quickest where few are.
PRODUCTS = [(100, 100), (100, 5), (40, 5)]
MAUDE_SECONDS = 60  # of processor time, after which it is stopped

Term = tuple[int, ...]  # the coefficient, and the exponents of x, y and z


def expanded_product(size: int, degree: int) -> list[Term]:
    dice = random.Random(degree)
    monomials = list(itertools.product(range(degree), repeat=3))
    left, right = (
        [(dice.choice([-1, 1]) * dice.randint(1, 9), m) for m in dice.sample(monomials, size)]
        for _ in range(2)
    )
    return [(c * d, *(i + j for i, j in zip(m, n))) for c, m in left for d, n in right]


def collected(terms: list[Term]) -> list[Term]:
    totals: Counter[Term] = Counter()
    for term in terms:
        totals[term[1:]] += term[0]
    return sorted((total, *monomial) for monomial, total in totals.items() if total != 0)


def graft_seconds(collect: Path, terms: list[Term], scratch: Path) -> float:
    listed = scratch / "terms.txt"
    listed.write_text("".join(" ".join(map(str, term)) + "\n" for term in terms))
    seconds, *lines = run([collect, listed]).stdout.splitlines()
    if sorted(tuple(map(int, line.split())) for line in lines) != collected(terms):
        raise SystemExit("graft has collected the terms wrongly")
    return float(seconds)


def maude_seconds(terms: list[Term], scratch: Path) -> Optional[float]:
    """None if it had to be stopped."""
    goal = scratch / "goal.maude"
    summands = ", ".join(f"times(powers({i}, {j}, {k}), {c})" for c, i, j, k in terms)
    goal.write_text(f"set show command off .\nreduce collected(sum({summands})) .\nquit\n")
    limit = ["prlimit", "--core=0", f"--cpu={MAUDE_SECONDS}:{MAUDE_SECONDS + 5}"]
    maude = ["maude", "-no-banner", "-no-wrap", str(HERE / "collect.maude"), str(goal)]
    answer = subprocess.run([*limit, *maude], capture_output=True, text=True, check=False)
    if answer.returncode == -signal.SIGXCPU:
        return None
    found = re.search(r"in (\d+)ms cpu.*\nresult \w+: (.*)", answer.stdout)
    if found is None:
        raise SystemExit(f"Maude gave no result:\n{answer.stderr[-2000:]}")
    result = re.findall(r"powers\((\d+), (\d+), (\d+)\), (-?\d+)", found.group(2))
    if sorted(tuple(map(int, (c, *m))) for *m, c in result) != collected(terms):
        raise SystemExit("graft and Maude disagree")
    return int(found.group(1)) / 1000


def race(collect: Path, terms: list[Term]) -> Row:
    """Each side times its own rewriting, without reading or printing."""
    with tempfile.TemporaryDirectory() as scratch:
        ours = graft_seconds(collect, terms, Path(scratch))
        theirs = maude_seconds(terms, Path(scratch))
    work = f"Collecting {len(terms):,} terms into {len(collected(terms)):,}"
    if theirs is None:
        detail = f"{ours:.3f} s / stopped after {MAUDE_SECONDS} s"
        return Row(work, "time, over Maude's until it is stopped", ours / MAUDE_SECONDS, 1, detail)
    return Row(work, "time, over Maude", ours / theirs, 1, f"{ours:.3f} s / {theirs:.1f} s")


def rows(build: Path) -> Iterator[Row]:
    cancel = program(build, "benchmarks/lists/list_cancel")
    for (word, work, target), shape in itertools.product(CANCELLING, ["list", "chain"]):
        small, large = (instructions([cancel, shape, word, str(size)]) for size in (SMALL, LARGE))
        detail = f"{large / LARGE:.0f} instructions a term"
        yield Row(work.format(shape), "instructions, 10^5 over 10^4", large / small, target, detail)
    collect = program(build, "benchmarks/lists/list_collect")
    for size, degree in PRODUCTS:
        yield race(collect, expanded_product(size, degree))
