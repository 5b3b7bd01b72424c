#!/usr/bin/env python3
"""Join the headers of include/ into single_include/graft/graft.hpp.

What graft.hpp reaches comes first. Each header that it leaves out follows, behind the macros of the
opt-in headers that need it.
"""

import argparse
import re
import sys
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
UMBRELLA = "graft/graft.hpp"
PRELUDE = "graft/ir/detail/host_macros.hpp"  # comes before even the standard headers
OPT_IN = {
    "GRAFT_WITH_TOOLS": "graft/check/tools.hpp",
    "GRAFT_WITH_Z3": "graft/check/z3.hpp",
    "GRAFT_WITH_CATCH2": "graft/check/catch2.hpp",
    "GRAFT_WITH_BLOCK_RULES": "graft/block/all_rules.hpp",
    "GRAFT_WITH_EGRAPH": "graft/search/saturate.hpp",
    "GRAFT_WITH_EVERY_MATCH": "graft/search/every_match.hpp",
    "GRAFT_WITH_LOWERING": "graft/search/lowering.hpp",
    "GRAFT_WITH_EXACT": "graft/adapt/exact_arithmetic.hpp",
    "GRAFT_WITH_WRAPPING": "graft/adapt/wrapping_arithmetic.hpp",
    "GRAFT_WITH_HALIDE_OPS": "graft/adapt/halide_ops.hpp",
    "GRAFT_WITH_HALIDE": "graft/adapt/halide.hpp",
    "GRAFT_WITH_LLVM_OPS": "graft/adapt/llvm_ops.hpp",
    "GRAFT_WITH_LLVM_DSL": "graft/adapt/llvm_dsl.hpp",
    "GRAFT_WITH_LLVM": "graft/adapt/llvm.hpp",
    "GRAFT_WITH_MLIR_OPS": "graft/adapt/mlir_ops.hpp",
    "GRAFT_WITH_MLIR": "graft/adapt/mlir.hpp",
}
BANNER = """\
// graft: rewrite rules for your own IR, merged into one decision tree at compile time.
// Generated from include/ by tools/amalgamate.py. Do not edit.
//
// By default this is <graft/graft.hpp>, and needs only the standard library and Boost's headers.
// For an opt-in header, define its macro and include this file, even if it was included before:
//
"""


class CannotJoin(Exception):
    """The single header would not mean what the headers mean."""


class Header(NamedTuple):
    name: str
    needs: list[str]  # graft's headers
    foreign: list[str]  # other headers, except those inside an #if, which stay in the body
    body: str


def read_header(folder: Path, name: str) -> Header:
    needs: list[str] = []
    foreign: list[str] = []
    body: list[str] = []
    depth = 0
    in_preamble = True
    for number, line in enumerate((folder / name).read_text(encoding="utf-8-sig").splitlines(), 1):
        found = re.match(r"\s*#\s*(\w+)\s*(.*)", line)
        directive, rest = found.groups() if found else ("", "")
        if directive == "pragma" and rest.startswith("once"):
            continue
        if directive == "include":
            where = f"{name}:{number}"
            if not (angled := re.match(r"<(.+?)>", rest)):
                raise CannotJoin(f"{where}: write the include with angle brackets")
            included = angled.group(1)
            is_ours = included.startswith("graft/")
            if is_ours and not (folder / included).is_file():
                raise CannotJoin(f"{where}: there is no {included}")
            if depth == 0 and in_preamble:
                (needs if is_ours else foreign).append(included)
                continue
            if is_ours:
                raise CannotJoin(f"{where}: include {included} before any code, and outside #if")
        elif directive in ("if", "ifdef", "ifndef"):
            depth += 1
        elif directive == "endif":
            depth -= 1
        elif directive not in ("else", "elif", "error") and not re.match(r"\s*(//|$)", line):
            in_preamble = False
        body.append(line)
    return Header(name, needs, foreign, re.sub(r"\n{3,}", "\n\n", "\n".join(body)).strip())


def reached_from(root: str, headers: dict[str, Header]) -> list[str]:
    """Each header comes after those that it includes."""
    order: list[str] = []

    def visit(name: str, path: list[str]) -> None:
        if name in path:
            raise CannotJoin(f"the includes form a cycle: {' -> '.join([*path, name])}")
        if name not in order:
            for needed in headers[name].needs:
                visit(needed, [*path, name])
            order.append(name)

    visit(root, [])
    return order


def section(headers: list[Header], macros: list[str], included: set[str]) -> str:
    """Has a guard of its own, so that a later include can add it."""
    guard = "GRAFT_DETAIL_" + re.sub(r"\W", "_", headers[-1].name.removeprefix("graft/")).upper()
    foreign = sorted({name for header in headers for name in header.foreign} - included)
    standard = [name for name in foreign if "." not in name]
    parts = [f"#ifndef {guard}\n#define {guard}"]
    parts += [header.body for header in headers if header.name == PRELUDE]
    for group in (standard, [name for name in foreign if name not in standard]):
        parts.append("\n".join(f"#include <{name}>" for name in group))
    for header in headers:
        if header.name != PRELUDE:
            parts += [f"// ---- {header.name} ----", header.body]
    parts.append(f"#endif  // {guard}")
    text = "\n\n".join(part for part in parts if part)
    if not macros:
        return text
    return f"#if {' || '.join(f'defined({macro})' for macro in macros)}\n{text}\n#endif"


def single_header(folder: Path, opt_in: dict[str, str]) -> str:
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.hpp"))
    headers = {name: read_header(folder, name) for name in names}
    if absent := [name for name in (UMBRELLA, *opt_in.values()) if name not in headers]:
        raise CannotJoin(f"there is no {', '.join(absent)}")

    core = reached_from(UMBRELLA, headers)
    wanted_by: dict[str, list[str]] = {}
    for macro, root in opt_in.items():
        for name in reached_from(root, headers):
            if name not in core:
                wanted_by.setdefault(name, []).append(macro)
    if lost := [name for name in names if name not in core and name not in wanted_by]:
        raise CannotJoin(f"neither {UMBRELLA} nor an opt-in header reaches {', '.join(lost)}")

    parts = [BANNER + "\n".join(f"//   {macro:<22} <{root}>" for macro, root in opt_in.items())]
    parts.append(section([headers[name] for name in core], [], set()))
    included = {foreign for name in core for foreign in headers[name].foreign}
    for macros, run in groupby(wanted_by, key=lambda name: wanted_by[name]):
        parts.append(section([headers[name] for name in run], macros, included))
    return "\n\n".join(parts) + "\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if it is stale")
    parser.add_argument("--output", type=Path, default=ROOT / "single_include" / UMBRELLA)
    arguments = parser.parse_args()
    output: Path = arguments.output
    try:
        text = single_header(ROOT / "include", OPT_IN)
        if output.exists() and output.read_text(encoding="utf-8", errors="replace") == text:
            return 0
        if arguments.check:
            print(f"{output} is stale: run tools/amalgamate.py", file=sys.stderr)
            return 1
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(text.encode("utf-8"))
    except (CannotJoin, OSError) as error:
        print(f"amalgamate.py: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
