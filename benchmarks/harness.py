"""What the benchmarks share. An area is a function of the build folder, which yields rows."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Sequence, Union

ROOT = Path(__file__).resolve().parent.parent
BOUNDS = ROOT / "benchmarks" / "bounds.tsv"

Command = Sequence[Union[str, Path]]


@dataclass(frozen=True)
class Row:
    work: str
    measure: str
    value: float
    target: Optional[float] = None  # the most that the value may be
    detail: str = ""


def run(command: Command) -> "subprocess.CompletedProcess[str]":
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr[-2000:]}")
    return done


def instructions(command: Command, function: str = "measured*") -> int:
    """The instructions that the program runs inside the named functions, counted by callgrind."""
    with tempfile.TemporaryDirectory() as scratch:
        options = [f"--callgrind-out-file={scratch}/out", f"--toggle-collect={function}"]
        log = run(["valgrind", "--tool=callgrind", *options, *command]).stderr
    found = re.search(r"Collected : (\d+)", log)
    if found is None or int(found.group(1)) == 0:
        raise SystemExit(f"{command[0]} never entered {function}")
    return int(found.group(1))


@dataclass(frozen=True)
class Cost:
    seconds: float  # of processor time
    megabytes: float  # at the peak


def cost(command: Command) -> Cost:
    report = run(["/usr/bin/time", "-f", "%U %S %M", *command]).stderr.splitlines()[-1]
    user, system, kilobytes = map(float, report.split())
    return Cost(user + system, kilobytes / 1024)


def program(build: Path, target: str) -> Path:
    """Builds a target, named by its path in the build folder."""
    run(["ninja", "-C", build, target])
    return build / target
