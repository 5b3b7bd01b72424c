"""Check that the reference lists every public name, member and trait hook, and no others.

usage: reference.py REFERENCE.md INCLUDE [COMPILER FLAGS...]

A table whose first heading is "In `graft::...`" lists names of that namespace in its first column,
and members of the latest of them, as `.name` or `::name`, in any column. Each name's header must be
given between its table and the title above. A table headed "Hook" or "Member ..." lists hooks.
"""

import re
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator

from public_names import Api, is_internal, public_names

SKIPPED = 77
# These classes implement hooks, which are described once for all of them.
IMPLEMENTS_HOOKS = re.compile(r"\w+_(traits|traits_with|reader|binders|arithmetic)")
# The traits that the library derives for an owned tree have these besides the hooks.
OWN_MEMBERS = {"graft_user_traits", "editor", "adopt", "copy"}
HOOK_USE = re.compile(r"(?:\bir_?(?:\.|->)|\btraits\(\)\.|\bIr::)(\w+)")


@dataclass
class Reference:
    headers: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    members: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    hooks: set[str] = field(default_factory=set)


def leading_names(text: str, pattern: str) -> list[str]:
    spans = re.findall(r"`([^`]*)`", text)
    return [found[1] for span in spans if (found := re.match(pattern, span))]


def read_reference(text: str) -> Reference:
    listed = Reference()
    headers: set[str] = set()
    heading, owners = None, []
    for line in text.splitlines():
        if not line.startswith("|"):
            heading = None
            headers = set() if line.startswith("#") else headers
            headers |= set(re.findall(r"`([\w/]+\.hpp)`", line))
            continue
        first = re.split(r"(?<!\\)\|", line)[1].strip()
        if heading is None:
            heading = first
        elif heading.startswith(("Hook", "Member")):
            listed.hooks.update(leading_names(first, r"(\w+)"))
        elif space := re.match(r"In `graft(?:::([\w:]+))?`|Macro", heading):
            prefix = f"{space[1]}::" if space[1] else ""
            owners = [prefix + name for name in leading_names(first, r"(\w[\w:]*)")] or owners
            for owner in owners:
                listed.headers[owner] |= headers
                listed.members[owner].update(leading_names(line, r"(?:\.|::)(\w+)"))
    return listed


def name_faults(api: Api, listed: Reference) -> Iterator[str]:
    for name, declared in sorted(api.names.items()):
        if name not in listed.headers:
            yield f"{name} is public, and not in the reference"
            continue
        homes = {header for header in declared.headers if not is_internal(header)}
        if homes and not homes & listed.headers[name]:
            yield f"the section that lists {name} does not give its header, {min(homes)}"
        hooks = listed.hooks if IMPLEMENTS_HOOKS.fullmatch(name) else set()
        for member in sorted(declared.members - listed.members[name] - hooks):
            yield f"{name}::{member} is public, and not in the reference"
        existing = declared.members if declared.is_plain_class else api.all_members
        for member in sorted(listed.members[name] - existing):
            yield f"the reference lists {name}::{member}, which does not exist"
    for name, headers in listed.headers.items():
        if name not in api.names and not headers & api.unread_headers:
            yield f"the reference lists {name}, which does not exist"


def hook_faults(root: Path, listed: Reference) -> Iterator[str]:
    sources = (path.read_text(encoding="utf-8") for path in root.rglob("*.hpp"))
    code = re.sub(r"//.*|#include.*", "", "\n".join(sources))
    # The LLVM adapter's queries call members of its traits, which are no hooks.
    documented = listed.hooks | OWN_MEMBERS
    documented |= listed.members["llvm_reader"] | listed.members["llvm_full_reader"]
    for hook in sorted(set(HOOK_USE.findall(code)) - documented - {"template"}):
        yield f"the hook {hook} is used, and not in the reference"
    for hook in sorted(listed.hooks - set(re.findall(r"(?:\.|->|::)(\w+)", code))):
        yield f"the reference lists the hook {hook}, which nothing uses"


def main(page: str, include: str, *flags: str) -> int:
    api = public_names(Path(include), list(flags))
    if api is None:
        print("skipped: clang 19 is not installed")
        return SKIPPED
    root = Path(include) / "graft"
    listed = read_reference(Path(page).read_text(encoding="utf-8"))
    faults = [*name_faults(api, listed), *hook_faults(root, listed)]
    for header in sorted(set().union(*listed.headers.values())):
        if not (root / header).exists():
            faults.append(f"the reference gives the header {header}, which does not exist")
        elif is_internal(header):
            faults.append(f"the reference gives the header {header}, which is internal")
    print(*faults, f"{len(api.names)} public names, {len(listed.hooks)} hooks", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
