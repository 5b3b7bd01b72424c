"""A temporary folder in which to follow docs/install.md, as a user with few packages would."""

import os
import re
import subprocess
from pathlib import Path

from snapshot import ROOT, copy_project

NOT_NEEDED = "catch2|halide|llvm|mlir|z3"
# These come first on the include path, and stop the compiler.
POISONED = ["catch2/catch.hpp", "catch2/catch_test_macros.hpp", "Halide.h", "spawn.h"]


def blocks_under(heading: str) -> list[tuple[str, str]]:
    """The language and text of each block between this heading and the next."""
    page = (ROOT / "docs" / "install.md").read_text(encoding="utf-8")
    blocks = []
    current = ""
    for found in re.finditer(r"^```(\w+)\n(.*?)^```$|^#+ ([^\n]*)", page, re.MULTILINE | re.DOTALL):
        if found[3]:
            current = found[3]
        elif current == heading:
            blocks.append((found[1], found[2]))
    assert blocks, f"docs/install.md has no code under '{heading}'"
    return blocks


class Workshop:
    def __init__(self, folder: Path, with_cmake: bool) -> None:
        self.folder = folder
        self.clone = folder / "graft"
        self.prefix = folder / "prefix"
        self.boost = folder / "boost"
        self.project = folder / "app"
        self.project.mkdir()
        self.environment = {
            "PATH": str(self.programs_except(NOT_NEEDED + ("" if with_cmake else "|cmake"))),
            "HOME": str(folder),
            "PKG_CONFIG_LIBDIR": str(folder / "no-packages"),
            "CPATH": str(self.poisoned_headers()),
            "CMAKE_EXPORT_COMPILE_COMMANDS": "ON",
            "CMAKE_GENERATOR": "Ninja",
        }
        copy_project(self.clone)
        self.run(
            f"cd {self.clone} && git init -q -b main && git add -A"
            " && git -c user.name=test -c user.email=test@example.invalid commit -qm snapshot"
        )

    def programs_except(self, pattern: str) -> Path:
        links = self.folder / "bin"
        links.mkdir()
        for folder in filter(Path.is_dir, map(Path, os.get_exec_path())):
            for program in folder.absolute().iterdir():
                link = links / program.name
                if not re.search(pattern, program.name, re.IGNORECASE) and not link.is_symlink():
                    link.symlink_to(program)
        return links

    def poisoned_headers(self) -> Path:
        folder = self.folder / "poisoned"
        for name in POISONED:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text("#error a consumer must not need this\n", encoding="utf-8")
        return folder

    def attempt(self, script: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            ["/bin/sh", "-ec", script],
            cwd=self.project,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )

    def run(self, script: str) -> str:
        done = self.attempt(script)
        assert done.returncode == 0, f"{script}\n{done.stdout}"
        return done.stdout

    def blocks(self, heading: str) -> list[tuple[str, str]]:
        places = {"graft": self.clone, "prefix": self.prefix, "boost": self.boost}
        return [
            (language, re.sub(r"/path/to/(\w+)", lambda found: str(places[found[1]]), text))
            for language, text in blocks_under(heading)
        ]

    def commands(self, heading: str) -> str:
        return "".join(text for language, text in self.blocks(heading) if language == "sh")

    def write_files(self, heading: str) -> None:
        """Each block of the section that is not commands goes to the file that it names."""
        for language, text in self.blocks(heading):
            if language != "sh":
                path = self.project / text.split()[1]
                path.parent.mkdir(exist_ok=True)
                path.write_text(text, encoding="utf-8")

    def follow(self, heading: str) -> str:
        self.write_files(heading)
        output = self.run(self.commands(heading))
        # The adapters' headers are installed, and a temporary name may spell anything.
        searches = re.sub(r"(?m)^Installing .*", "", output).replace(str(self.folder), "")
        sought = re.search(NOT_NEEDED, searches, re.IGNORECASE)
        assert not sought, f"'{heading}' looks for {sought[0]}:\n{output}"
        return output
