"""Counts the tests and the checks.

usage: finish.py LOG:STATUS...

Each argument is a log in the form of Meson's testlog.json, with the exit status of what wrote it.
"""

import json
import sys
from pathlib import Path

# A check whose program is not installed. Meson's own "SKIP" is a failure: every test must run.
SKIPPED = "SKIPPED"


def results_in(log: Path, status: int) -> list[str]:
    """Each is "OK", "FAIL" or SKIPPED."""
    lines = log.read_text(encoding="utf-8").splitlines() if log.exists() else []
    entries = [json.loads(line) for line in lines]
    for entry in entries:
        if entry["result"] != "OK":
            print(f"{entry['result']}: {entry['name']}")
    results = [own["result"] if own["result"] in ("OK", SKIPPED) else "FAIL" for own in entries]
    # A build that fails runs no test, and counts as one failure.
    return results if results and ("FAIL" in results) == (status != 0) else [*results, "FAIL"]


def main(arguments: list[str]) -> int:
    results = []
    for argument in arguments:
        log, status = argument.rsplit(":", 1)
        results += results_in(Path(log), int(status))
    if SKIPPED in results:
        print(f"{results.count(SKIPPED)} skipped")
    print(f"{results.count('OK')} passed, {results.count('FAIL')} failed")
    return 1 if "FAIL" in results else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
