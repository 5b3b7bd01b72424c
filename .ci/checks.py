"""The checks beyond the tests: format, lint, headers alone, compiler limits and ThreadSanitizer.

usage: checks.py BUILD:STATUS...

Each argument is a build folder whose tests have run, with their exit status. The last folder is
clang's, and clang-tidy takes its commands. The closing line counts tests and checks together.
"""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator, NamedTuple

WARNINGS = "-std=c++20 -Iinclude -Wall -Wextra -Wpedantic -Werror"
PEERS = "-isystem /usr/include/halide14 -isystem /usr/lib/llvm-19/include"
COMPILERS = ("g++", "clang++-19")


class Check(NamedTuple):
    name: str
    command: str


def files(*patterns: str) -> list[str]:
    listed = subprocess.run(
        ["git", "ls-files", *patterns], capture_output=True, text=True, check=True
    )
    return listed.stdout.split()


def tidy_checks(build: Path) -> Iterator[Check]:
    commands = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    sources = {os.path.normpath(build / entry["file"]) for entry in commands}
    # The programs in the docs are generated, and are not built here.
    for source in sorted(source for source in sources if "/tests/docs/" not in source):
        # Merged sources include .cpp files.
        options = "--quiet --config-file=.clang-tidy --checks=-bugprone-suspicious-include"
        yield Check(f"clang-tidy {source}", f"clang-tidy-19 {options} -p {build} {source}")


def all_checks(build: Path) -> Iterator[Check]:
    """The slowest come first."""
    yield from tidy_checks(build)
    for compiler in COMPILERS:
        folder = build / f"thousand-{compiler}"
        yield Check(
            f"1,000 rules within the limits of {compiler}",
            f"mkdir {folder}"
            f" && python3 -B benchmarks/core/generate_rules.py 1000 {folder}/generated_rules.hpp"
            f" && {compiler} {WARNINGS} -I{folder} -fsyntax-only benchmarks/core/rules.cpp",
        )
    yield Check(
        "two threads under ThreadSanitizer",
        f"clang++-19 {WARNINGS} -Itests -fsanitize=thread tests/rewrite/threads.cpp"
        f" -o {build}/threads && {build}/threads",
    )
    for header in files("include/*.hpp"):
        for compiler in COMPILERS:
            flags = f"{WARNINGS} {PEERS} -fno-exceptions -fno-rtti -fsyntax-only -x c++"
            source = f"echo '#include <{header.removeprefix('include/')}>'"
            yield Check(f"{header} alone with {compiler}", f"{source} | {compiler} {flags} -")
    python = [*files("*.py"), "tools/bench"]
    typed = [name for name in python if not name.startswith("tests/")]
    yield Check(
        "clang-format", f"clang-format-19 --dry-run -Werror {' '.join(files('*.hpp', '*.cpp'))}"
    )
    yield Check("flake8", f"flake8 {' '.join(python)}")
    yield Check("mypy", f"mypy --cache-dir={build}/mypy {' '.join(typed)}")
    yield Check("shellcheck", "shellcheck .ci/run tools/require tools/run tools/test")


def passes(check: Check) -> bool:
    start = time.monotonic()
    done = subprocess.run(check.command, shell=True, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(f"FAILED: {check.name}\n{(done.stdout + done.stderr)[:6000]}", flush=True)
    elif (seconds := time.monotonic() - start) > 10:
        print(f"ok: {check.name}, {seconds:.0f} s", flush=True)
    return done.returncode == 0


def test_results(build: Path, status: int) -> list[bool]:
    log = build / "meson-logs" / "testlog.json"
    lines = log.read_text(encoding="utf-8").splitlines() if log.exists() else []
    results = [json.loads(line)["result"] == "OK" for line in lines]
    # A build that fails runs no test, and counts as one failure.
    return results if results and all(results) == (status == 0) else [*results, False]


def main(arguments: list[str]) -> int:
    builds = [
        (Path(folder), int(status)) for folder, status in (a.rsplit(":", 1) for a in arguments)
    ]
    results = [passed for build, status in builds for passed in test_results(build, status)]
    linted = builds[-1][0]
    generated = "benchmarks/core/generated_rules.hpp benchmarks/halide/graft_rules.hpp"
    results.append(passes(Check("generated rules", f"ninja -C {linted} {generated}")))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results += pool.map(passes, all_checks(linted))
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
