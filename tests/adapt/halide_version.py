"""The adapter refuses a Halide with more kinds of node.

The arguments are the include folder and the compiler.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

INCLUDE, *COMPILER = sys.argv[1:]


def errors_with(kinds):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Halide.h").write_text(
            f"namespace Halide::Internal {{ enum class IRNodeType {{ {kinds} }}; }}")
        command = [*COMPILER, "-std=c++20", "-fsyntax-only", f"-I{folder}", f"-I{INCLUDE}"]
        source = "#include <graft/adapt/detail/halide_version.hpp>\n"
        return subprocess.run([*command, "-xc++", "-"], input=source, text=True,
                              capture_output=True, check=False).stderr


assert errors_with("Add = 7, LetStmt = 30, Atomic = 45") == ""
assert "written for Halide 14" in errors_with("Add = 8, LetStmt = 31, Atomic = 46")
