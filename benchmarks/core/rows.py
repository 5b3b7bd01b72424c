"""The matcher against hand-written code, and what rule sets cost to build."""

import json
import sys
import tempfile
from pathlib import Path
from typing import Iterator

from harness import ROOT, Cost, Row, cost, instructions, program, run

HERE = Path(__file__).resolve().parent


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


def build_cost(compiler: str, rules: int, queries: int = 0) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        run(
            [
                sys.executable,
                HERE / "generate_rules.py",
                str(rules),
                f"{scratch}/generated_rules.hpp",
                f"--queries={queries}",
            ]
        )
        flags = ["-std=c++20", "-O2", f"-I{ROOT}/include", f"-I{scratch}"]
        return cost([compiler, *flags, "-c", HERE / "rules.cpp", "-o", f"{scratch}/rules.o"])


def first_use(compiler: str) -> Row:
    """Ten rules against a file that only includes three headers, taking turns."""
    with tempfile.TemporaryDirectory() as scratch:
        peer = Path(scratch) / "peer.cpp"
        peer.write_text("#include <boost/hana.hpp>\n#include <regex>\n#include <iostream>\n")
        flags = ["-std=c++20", "-O0", f"-I{ROOT}/include", "-c", "-o", f"{scratch}/out.o"]
        sources = (HERE / "ten_rules.cpp", peer)
        rounds = [[cost([compiler, *flags, s]).seconds for s in sources] for _ in range(7)]
    ours, theirs = (min(side) for side in zip(*rounds))
    return Row(
        f"`graft.hpp` and ten rules, {compiler} -O0",
        "time, over including Hana, `<regex>` and `<iostream>`",
        ours / theirs,
        2,
        f"{ours:.2f} s / {theirs:.2f} s",
    )


def query_costs(thousand: Cost) -> Iterator[Row]:
    asking, silent = build_cost("g++", 200, 1600), build_cost("g++", 200)
    yield Row(
        "Compiling 200 rules with 1,600 uses of queries, g++ -O2",
        "memory, over the same with none",
        asking.megabytes / silent.megabytes,
        2,
        f"{asking.megabytes:.0f} MB / {silent.megabytes:.0f} MB",
    )
    large = build_cost("g++", 1400, 2400)
    work = "Compiling 1,400 rules with 2,400 uses of queries, g++ -O2"
    yield Row(
        work,
        "time over that of the 1,000",
        large.seconds / thousand.seconds,
        2.5,
        f"{large.seconds:.0f} s / {thousand.seconds:.0f} s",
    )
    yield Row(work, "MB", large.megabytes, 1024)


def rows(build: Path) -> Iterator[Row]:
    yield from against_hand_written(build)
    yield from against_recursion(build)
    yield from against_in_place_pass(build)
    yield from map(first_use, ("g++", "clang++-19"))
    tenth, eighth, whole = (build_cost("g++", count) for count in (100, 125, 1000))
    work = "Compiling 1,000 generated rules, g++ -O2"
    yield Row(
        work,
        "time over that of 125",
        whole.seconds / eighth.seconds,
        8,
        f"{whole.seconds:.0f} s / {eighth.seconds:.1f} s",
    )
    yield Row(work, "MB", whole.megabytes, 1024)
    yield Row(
        work,
        "time over that of 100",
        whole.seconds / tenth.seconds,
        None,
        f"memory grows {whole.megabytes / tenth.megabytes:.1f} times",
    )
    clang = build_cost("clang++-19", 1000)
    yield Row("The same, clang -O2", "seconds", clang.seconds, None, f"{clang.megabytes:.0f} MB")
    yield from query_costs(whole)
