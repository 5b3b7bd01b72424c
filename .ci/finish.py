"""Counts the tests and the checks.

usage: finish.py LOG:STATUS...

Each argument is a log in the form of Meson's testlog.json, with the exit status of what wrote it.
"""

import json
import sys
from pathlib import Path


def results_in(log: Path, status: int) -> list[bool]:
    lines = log.read_text(encoding="utf-8").splitlines() if log.exists() else []
    entries = [json.loads(line) for line in lines]
    for entry in entries:
        if entry["result"] != "OK":
            print(f"{entry['result']}: {entry['name']}")
    results = [entry["result"] == "OK" for entry in entries]
    # A build that fails runs no test, and counts as one failure.
    return results if results and all(results) == (status == 0) else [*results, False]


def main(arguments: list[str]) -> int:
    results = []
    for argument in arguments:
        log, status = argument.rsplit(":", 1)
        results += results_in(Path(log), int(status))
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
