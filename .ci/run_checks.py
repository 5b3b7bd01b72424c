"""Runs the checks of checks.py on every core, and writes FOLDER/log.json for finish.py.

usage: run_checks.py FOLDER [WORD...]

FOLDER must not exist yet. With words, only the checks whose names hold one of them are run.
"""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from checks import Check, all_checks, preparations
from finish import SKIPPED


def outcome(check: Check) -> str:
    if check.needs and not shutil.which(check.needs):
        print(f"skipped: {check.name}, which needs {check.needs}", flush=True)
        return SKIPPED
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
    return "OK" if process.returncode == 0 else "FAIL"


def main(folder: Path, words: list[str]) -> int:
    folder.mkdir(parents=True)
    results = [(check, outcome(check)) for check in preparations(folder)]
    if all(result == "OK" for _, result in results):
        checks = [own for own in all_checks(folder) if any(word in own.name for word in words)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results += zip(checks, pool.map(outcome, checks))
    with (folder / "log.json").open("w", encoding="utf-8") as log:
        for check, result in results:
            print(json.dumps({"name": check.name, "result": result}), file=log)
    return 1 if any(result == "FAIL" for _, result in results) else 0


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:] or [""]))
