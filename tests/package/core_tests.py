"""Build and run the core tests, which are Meson's suite `core`, in a new folder.

usage: core_tests.py FOLDER [--single-header] [MESON_OPTION...]

With --single-header, FOLDER gets a copy of the project whose include/ holds the single header, and
in place of each other header one that forwards to it. CXX names the compiler.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from snapshot import ROOT, copy_project

SUITE = "core"


def replace_headers(project: Path) -> None:
    for header in (project / "include").rglob("*.hpp"):
        header.write_text("#include <graft/graft.hpp>\n", encoding="utf-8")
    shutil.copytree(project / "single_include", project / "include", dirs_exist_ok=True)


def test_programs(build: Path) -> list[str]:
    tests = json.loads(subprocess.check_output(["meson", "introspect", "--tests", build]))
    programs = [Path(test["cmd"][0]) for test in tests if f"graft:{SUITE}" in test["suite"]]
    assert programs, f"the suite {SUITE} has no tests"
    return [str(program.relative_to(build)) for program in programs]


def run_tests(project: Path, build: Path, given: list[str]) -> None:
    options = "-Dtests=true -Dunity=on -Dunity_size=100 -Dwerror=true"
    peers = "-Dhalide=disabled -Dllvm=disabled -Dmlir=disabled -Dz3=disabled -Dgmp=disabled"
    setup = ["meson", "setup", str(build), str(project), *f"{options} {peers}".split(), *given]
    subprocess.run(setup, check=True)

    # One job at a time: other checks run beside this one.
    subprocess.run(["ninja", "-C", build, "-j1", *test_programs(build)], check=True)
    run = ["meson", "test", "-C", str(build), "--num-processes=1", "--print-errorlogs"]
    # They may also wait long for a core.
    subprocess.run([*run, f"--suite={SUITE}", "--timeout-multiplier=0"], check=True)


def run_against_single_header(folder: Path, given: list[str]) -> None:
    project, build = folder / "project", folder / "build"
    copy_project(project)
    replace_headers(project)
    run_tests(project, build, ["-Dcpp_args=-DGRAFT_WITH_TOOLS -DGRAFT_WITH_EVERY_MATCH", *given])

    read = subprocess.check_output(["ninja", "-C", build, "-t", "deps"], text=True).split()
    headers = {(build / name).resolve() for name in read if name.endswith(".hpp")}
    assert project / "include" / "graft" / "graft.hpp" in headers
    assert not [header for header in headers if header.is_relative_to(ROOT / "include")]


def main(folder: Path, arguments: list[str]) -> None:
    folder.mkdir()
    if arguments[:1] == ["--single-header"]:
        run_against_single_header(folder, arguments[1:])
    else:
        run_tests(ROOT, folder, arguments)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
