"""Runs the checks of checks.py on every core, and writes FOLDER/log.json for finish.py.

usage: run_checks.py FOLDER [WORD...]

FOLDER must not exist yet. With words, only the checks whose names hold one of them are run.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from checks import Check, all_checks, preparations


def passes(check: Check) -> bool:
    with subprocess.Popen(
        check.command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        assert process.stdout is not None
        output = process.stdout.read().decode(errors="replace")
        # A check may wait long for a core, so the time that has passed would say little.
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        # A compiler's first error comes early, and a build's comes late.
        shown = output if len(output) < 12000 else f"{output[:6000]}\n[...]\n{output[-6000:]}"
        print(f"FAILED: {check.name}\n{shown}", flush=True)
    elif (seconds := usage.ru_utime + usage.ru_stime) > 5:
        print(f"ok: {check.name}, {seconds:.0f} s of CPU", flush=True)
    return process.returncode == 0


def main(folder: Path, words: list[str]) -> int:
    folder.mkdir(parents=True)
    results = [(check, passes(check)) for check in preparations(folder)]
    if all(passed for _, passed in results):
        checks = [own for own in all_checks(folder) if any(word in own.name for word in words)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results += zip(checks, pool.map(passes, checks))
    with (folder / "log.json").open("w", encoding="utf-8") as log:
        for check, passed in results:
            print(json.dumps({"name": check.name, "result": "OK" if passed else "FAIL"}), file=log)
    return 0 if all(passed for _, passed in results) else 1


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:] or [""]))
