"""Run the core tests against the single header.

usage: core_tests.py FOLDER

FOLDER gets a copy of the project whose include/ holds the single header, and in place of each other
header one that forwards to it. CXX names the compiler.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from snapshot import ROOT, copy_project

SUITES = ["ir", "pattern", "engine"]


def replace_headers(project: Path) -> None:
    for header in (project / "include").rglob("*.hpp"):
        header.write_text("#include <graft/graft.hpp>\n", encoding="utf-8")
    shutil.copytree(project / "single_include", project / "include", dirs_exist_ok=True)


def test_programs(build: Path) -> list[str]:
    tests = json.loads(subprocess.check_output(["meson", "introspect", "--tests", build]))
    programs = []
    for suite in SUITES:
        commands = [test["cmd"] for test in tests if f"graft:{suite}" in test["suite"]]
        assert commands, f"the suite {suite} has no tests"
        paths = [Path(command[0]) for command in commands]
        programs += [str(path.relative_to(build)) for path in paths if path.is_relative_to(build)]
    return programs


def main(folder: Path) -> None:
    project, build = folder / "project", folder / "build"
    folder.mkdir()
    copy_project(project)
    replace_headers(project)
    options = "-Dtests=true -Dunity=on -Dunity_size=100 -Dwerror=true"
    parts = "-Dcpp_args=-DGRAFT_WITH_TOOLS -DGRAFT_WITH_EVERY_MATCH"
    peers = "-Dhalide=disabled -Dllvm=disabled -Dmlir=disabled -Dz3=disabled -Dgmp=disabled"
    setup = ["meson", "setup", str(build), str(project), parts, *f"{options} {peers}".split()]
    subprocess.run(setup, check=True)

    # One job at a time: other checks run beside this one.
    subprocess.run(["ninja", "-C", build, "-j1", *test_programs(build)], check=True)
    suites = [f"--suite={suite}" for suite in SUITES]
    run = ["meson", "test", "-C", str(build), "--num-processes=1", "--print-errorlogs", *suites]
    # They may also wait long for a core.
    subprocess.run([*run, "--timeout-multiplier=0"], check=True)

    read = subprocess.check_output(["ninja", "-C", build, "-t", "deps"], text=True).split()
    headers = {(build / name).resolve() for name in read if name.endswith(".hpp")}
    assert project / "include" / "graft" / "graft.hpp" in headers
    assert not [header for header in headers if header.is_relative_to(ROOT / "include")]


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
