"""Check the reference against the headers.

usage: reference.py signatures ROOT
       reference.py names ROOT [COMPILER FLAGS...]

`signatures` checks that what the reference shows is declared so; signatures.py says how.

`names` checks that it lists every public name, member and trait hook. A name is listed by a block
of declarations, or in the first column of a table headed "In `graft::...`". Its header and its
members must stand in the same section. A table headed "Hook" or "Member of ..." lists hooks. The
words of the rule language are listed by docs/rules.md.
"""

import re
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator

from public_names import Api, is_internal, public_names
from signatures import BLOCK, signature_faults, synopses

SKIPPED = 77
# These classes implement hooks, which are described once for all of them.
IMPLEMENTS_HOOKS = re.compile(r"\w+_(traits|traits_with|reader|binders|arithmetic)")
# The traits that the library derives for an owned tree have these besides the hooks.
OWN_MEMBERS = {"graft_user_traits", "editor", "adopt", "copy"}
HOOK_USE = re.compile(r"(?:\bir_?(?:\.|->)|\btraits\(\)\.|\bIr::)(\w+)")


@dataclass
class Reference:
    # For each name: the headers and the words of code in the sections that list it.
    headers: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    words: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    # The names in tables, which have no signature to show that they exist.
    tabled: set[str] = field(default_factory=set)
    hooks: set[str] = field(default_factory=set)


def code_spans(text: str) -> list[str]:
    return re.findall(r"`([^`]+)`", re.sub(r"(?ms)^```.*?^```$", "", text))


def words_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", " ".join(code_spans(text))))


def first_columns(section: str) -> Iterator[tuple[str, list[str]]]:
    """Of each table: the heading of the first column, and the code under that."""
    for table in re.findall(r"(?:^\|.*\n)+", section, re.MULTILINE):
        heading, *cells = (re.split(r"(?<!\\)\|", row)[1].strip() for row in table.splitlines())
        yield heading, code_spans(" ".join(cells))


def read_section(section: str, listed: Reference) -> None:
    shown = list(synopses(section))
    words = words_in(section).union(*(synopsis.tokens for synopsis in shown))
    places = [(one.prefix + token, {one.header}) for one in shown for token in one.tokens]
    headers = set(re.findall(r"<graft/([\w/.]+)>", section))
    for heading, spans in first_columns(section):
        if heading.startswith(("Hook", "Member of")):
            # The name in `bool pure` or in `size_t arity(view)`.
            listed.hooks.update(span.partition("(")[0].split()[-1] for span in spans)
        elif space := re.fullmatch(r"In `graft::([\w:]+)`|Macro", heading):
            prefix = f"{space[1]}::" if space[1] else ""
            names = [prefix + re.split(r"\W", span)[0] for span in spans]
            listed.tabled.update(names)
            places += [(name, headers) for name in names]
    for name, homes in places:
        listed.headers[name] |= homes
        listed.words[name] |= words


def name_faults(api: Api, listed: Reference, vocabulary: set[str]) -> Iterator[str]:
    for name, declared in sorted(api.names.items()):
        if name.startswith("dsl::") and name.removeprefix("dsl::") in vocabulary:
            continue
        if name not in listed.headers:
            yield f"{name} is public, and not in the reference"
            continue
        homes = {header for header in declared.headers if not is_internal(header)}
        if homes and not homes & listed.headers[name]:
            yield f"{name} is not listed under its header, {min(homes)}"
        hooks = listed.hooks if IMPLEMENTS_HOOKS.fullmatch(name) else set()
        for member in sorted(declared.members - listed.words[name] - hooks):
            yield f"{name}::{member} is public, and not in the reference"
    for name in sorted(listed.tabled - api.names.keys()):
        if not listed.headers[name] & api.unread_headers:
            yield f"the reference lists {name}, which does not exist"


def hook_faults(root: Path, listed: Reference) -> Iterator[str]:
    sources = (path.read_text(encoding="utf-8") for path in root.rglob("*.hpp"))
    code = re.sub(r"//.*|#include.*", "", "\n".join(sources))
    # The LLVM adapter's queries call members of its traits, which are no hooks.
    documented = listed.hooks | OWN_MEMBERS | listed.words["llvm_full_reader"]
    for hook in sorted(set(HOOK_USE.findall(code)) - documented - {"template"}):
        yield f"the hook {hook} is used, and not in the reference"
    for hook in sorted(listed.hooks - set(re.findall(r"(?:\.|->|::)(\w+)", code))):
        yield f"the reference lists the hook {hook}, which nothing uses"


def declaration_faults(root: Path, pages: dict[str, str]) -> Iterator[str]:
    for page, text in pages.items():
        for header in re.findall(r"<graft/([\w/.]+)>", text):
            if is_internal(header) or not (root / header).exists():
                yield f"{page}: {header} is no public header"
        yield from (f"{page}: {fault}" for fault in signature_faults(root, text))


def main(action: str, project: str, *flags: str) -> int:
    docs, root = Path(project) / "docs", Path(project) / "include" / "graft"
    paths = [docs / "reference.md", *sorted((docs / "reference").glob("*.md"))]
    pages = {path.name: path.read_text(encoding="utf-8") for path in paths}
    if action == "signatures":
        faults = list(declaration_faults(root, pages))
        summary = f"{sum(len(BLOCK.findall(text)) for text in pages.values())} blocks"
    elif api := public_names(root.parent, list(flags)):
        listed = Reference()
        for section in re.split(r"(?m)^#+ ", "".join(pages.values())):
            read_section(section, listed)
        vocabulary = words_in((docs / "rules.md").read_text(encoding="utf-8"))
        faults = [*name_faults(api, listed, vocabulary), *hook_faults(root, listed)]
        summary = f"{len(api.names)} public names, {len(listed.hooks)} hooks"
    else:
        print("skipped: clang 19 is not installed")
        return SKIPPED
    print(*faults, summary, sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
