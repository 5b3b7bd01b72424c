"""Precompiled headers that shorten the compiling of each header alone.

A header gets one only if it includes all of that itself, before its own first line of code. So
its code sees the same declarations as without, and a missing include is still an error.
"""

import re
from functools import cache
from pathlib import Path

# The largest come first. One that no header includes is left out, so the list may be out of date.
HEAD_STARTS = {
    "big-numbers": ["boost/multiprecision/cpp_int.hpp", "graft/ir/scalar.hpp"],
    "mlir": [
        "mlir/Dialect/Arith/IR/Arith.h",
        "mlir/Interfaces/ControlFlowInterfaces.h",
        "graft/adapt/detail/mlir_node.hpp",
        "graft/adapt/mlir_ops.hpp",
    ],
    "halide": ["Halide.h"],
    "llvm": ["llvm/IR/Constants.h", "llvm/IR/Instructions.h"],
    "engine": ["graft/rewrite/detail/reduce.hpp"],
    "searching": ["graft/match/detail/folded_search.hpp", "graft/match/detail/validate.hpp"],
    "building": ["graft/detail/build/bindings.hpp", "graft/detail/build/write_programs.hpp"],
    "matching": ["graft/detail/build/match_state.hpp"],
    "binders": ["graft/ir/binders.hpp"],
    "reading-text": ["string", "vector", "graft/ir/detail/read.hpp"],
    "kinds": ["optional", "string", "vector", "graft/ir/kinds.hpp"],
    "reading": ["vector", "graft/ir/detail/read.hpp"],
    "syntax": ["graft/pattern/detail/syntax.hpp"],
    "refusing": ["bit", "limits", "optional", "graft/ir/detail/refuse.hpp"],
    "hashing": ["graft/ir/detail/mix.hpp"],
}


@cache
def included_by(header: str) -> frozenset[str]:
    """Directly or not. Only the includes that open a header of the library count."""
    path = Path("include", header)
    direct = []
    for line in path.read_text(encoding="utf-8").splitlines() if path.is_file() else []:
        if found := re.match(r"#include <(.+?)>", line):
            direct.append(found[1])
        elif line and not line.startswith(("//", "#pragma once")):
            break
    return frozenset(direct).union(*map(included_by, direct))


def head_start_for(header: str) -> str | None:
    fitting = (name for name, own in HEAD_STARTS.items() if included_by(header).issuperset(own))
    return next(fitting, None)
