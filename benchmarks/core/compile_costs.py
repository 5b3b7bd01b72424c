"""What rules cost to compile. Each figure is of a whole file, with graft's own headers."""

import sys
import tempfile
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Iterator

from harness import ROOT, Cost, Row, cost, run

HERE = Path(__file__).resolve().parent
COMPILERS = ("g++", "clang++-19")
TURNS = 3


def compile_cost(compiler: str, level: str, source: Path, scratch: str) -> Cost:
    flags = ["-std=c++20", level, f"-I{ROOT}/include", f"-I{scratch}"]
    return cost([compiler, *flags, "-c", source, "-o", f"{scratch}/out.o"])


def first_use(compiler: str) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        header, peer = Path(scratch, "header.cpp"), Path(scratch, "peer.cpp")
        header.write_text("#include <graft/graft.hpp>\n")
        peer.write_text("#include <boost/hana.hpp>\n#include <regex>\n#include <iostream>\n")
        ten = HERE / "ten_rules.cpp"
        jobs = [("-O0", header), ("-O0", ten), ("-O2", ten), ("-O0", peer)]
        turns = [[compile_cost(compiler, *job, scratch) for job in jobs] for _ in range(TURNS)]
    alone, debug, optimised, theirs = (min(job, key=attrgetter("seconds")) for job in zip(*turns))
    for work, own in (
        (f"`graft.hpp` alone, {compiler} -O0", alone),
        (f"`graft.hpp` and ten rules, {compiler} -O0", debug),
        (f"`graft.hpp` and ten rules, {compiler} -O2", optimised),
    ):
        yield Row(work, "seconds", own.seconds, None, f"{own.megabytes:.0f} MB")
    yield Row(
        f"`graft.hpp` and ten rules, {compiler} -O0",
        "time, over including Hana, `<regex>` and `<iostream>`",
        debug.seconds / theirs.seconds,
        2,
        f"{debug.seconds:.2f} s / {theirs.seconds:.2f} s",
    )


def ten_rule_rows(_build: Path) -> Iterator[Row]:
    for compiler in COMPILERS:
        yield from first_use(compiler)


@cache  # two areas need the cost of 1,000 rules
def generated_cost(compiler: str, rules: int, queries: int = 0) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        header = f"{scratch}/generated_rules.hpp"
        generate = [sys.executable, str(HERE / "generate_rules.py")]
        run([*generate, str(rules), header, f"--queries={queries}"])
        return compile_cost(compiler, "-O2", HERE / "rules.cpp", scratch)


def large_set_rows(_build: Path) -> Iterator[Row]:
    tenth, eighth, whole = (generated_cost("g++", count) for count in (100, 125, 1000))
    work = "1,000 generated rules, g++ -O2"
    yield Row(work, "seconds", whole.seconds)
    yield Row(work, "MB", whole.megabytes, 1024)
    detail = f"{whole.seconds:.0f} s / {eighth.seconds:.1f} s"
    yield Row(work, "time over that of 125", whole.seconds / eighth.seconds, 8, detail)
    detail = f"memory grows {whole.megabytes / tenth.megabytes:.1f} times"
    yield Row(work, "time over that of 100", whole.seconds / tenth.seconds, None, detail)
    clang = generated_cost("clang++-19", 1000)
    work = "1,000 generated rules, clang++-19 -O2"
    yield Row(work, "seconds", clang.seconds, None, f"{clang.megabytes:.0f} MB")


def query_rows(_build: Path) -> Iterator[Row]:
    asking, silent = generated_cost("g++", 200, 1600), generated_cost("g++", 200)
    yield Row("200 rules with no queries, g++ -O2", "seconds", silent.seconds)
    yield Row(
        "200 rules with 1,600 uses of queries, g++ -O2",
        "memory, over the same with none",
        asking.megabytes / silent.megabytes,
        2,
        f"{asking.megabytes:.0f} MB / {silent.megabytes:.0f} MB",
    )
    large, thousand = generated_cost("g++", 1400, 2400), generated_cost("g++", 1000)
    work = "1,400 rules with 2,400 uses of queries, g++ -O2"
    detail = f"{large.seconds:.0f} s / {thousand.seconds:.0f} s"
    yield Row(work, "time over that of the 1,000", large.seconds / thousand.seconds, 2.5, detail)
    yield Row(work, "MB", large.megabytes, 1024)
