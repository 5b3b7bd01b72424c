"""The matcher against hand-written code."""

import json
from pathlib import Path
from typing import Iterator

from harness import Row, instructions, program, run


def against_hand_written(build: Path) -> Iterator[Row]:
    bench = program(build, "benchmarks/core/twenty_rules")
    options = ["--benchmark_format=json", "--benchmark_repetitions=5", "--benchmark_min_time=0.2"]
    runs = [
        r
        for r in json.loads(run([bench, *options]).stdout)["benchmarks"]
        if r["run_type"] == "iteration"
    ]
    sides = ("rules", "by_hand")
    # Listing the benchmarks runs only the check that the two sides agree: one pass of each.
    counts = [
        instructions([bench, "--benchmark_list_tests"], f"measured_{s}") / runs[0]["attempts"]
        for s in sides
    ]
    times = [min(r["cpu_time"] for r in runs if r["name"] == side) for side in sides]
    work = "20 rules applied once, over a hand-written `switch`"
    yield Row(
        work,
        "instructions",
        counts[0] / counts[1],
        1.05,
        f"{counts[0]:.1f} / {counts[1]:.1f} an attempt",
    )
    yield Row(work, "time", times[0] / times[1])


def against_recursion(build: Path) -> Iterator[Row]:
    bench = program(build, "benchmarks/core/normal_form")
    nodes = int(run([bench]).stdout)

    def count(side: str) -> float:
        return instructions([bench], f"measured_{side}") / nodes

    def row(work: str, ours: float, theirs: float, target: float) -> Row:
        return Row(work, "instructions", ours / theirs, target, f"{ours:.1f} / {theirs:.1f} a node")

    by_hand = count("by_hand")
    for traits, target in (("plain", 3.25), ("hinted", 1.75)):
        alone = count(traits)
        work = f"`rewrite` with {traits} traits"
        yield row(f"{work}, over hand-written recursion", alone, by_hand, target)
        for side, extra, most in (
            ("observed", "a counting observer", 1.15),
            ("lambda", "a rule with a lambda that never fires", 1.05),
        ):
            yield row(f"{work} and {extra}, over without", count(f"{traits}_{side}"), alone, most)


def against_in_place_pass(build: Path) -> Iterator[Row]:
    bench = program(build, "benchmarks/core/owned_tree")
    nodes, allocated, allocated_by_hand = map(int, run([bench]).stdout.split())
    ours, theirs = (instructions([bench], f"measured_{s}") / nodes for s in ("rules", "by_hand"))
    work = "`rewrite` on an owned tree, over a hand-written pass in place"
    yield Row(work, "instructions", ours / theirs, 1.75, f"{ours:.1f} / {theirs:.1f} a node")
    yield Row(work, "allocations", allocated / allocated_by_hand, 1)


def rows(build: Path) -> Iterator[Row]:
    yield from against_hand_written(build)
    yield from against_recursion(build)
    yield from against_in_place_pass(build)
