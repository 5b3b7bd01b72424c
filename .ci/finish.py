"""Runs the checks of checks.py on every core, and counts them together with the tests.

usage: finish.py BUILD:STATUS...

Each argument is a build folder whose tests have run, with their exit status. The last folder is
clang's, and clang-tidy takes its commands.
"""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from checks import Check, all_checks


def passes(check: Check) -> bool:
    start = time.monotonic()
    done = subprocess.run(check.command, shell=True, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        output = done.stdout + done.stderr
        # A compiler's first error comes early, and a build's comes late.
        shown = output if len(output) < 12000 else f"{output[:6000]}\n[...]\n{output[-6000:]}"
        print(f"FAILED: {check.name}\n{shown}", flush=True)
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
