"""Compare the declarations that a page shows with those in the headers.

A page shows them in a block of the language `hpp`. A line `// <graft/ir/op.hpp>`, which may go on
with `, namespace graft::ops`, says where those after it stand. Each must have the very tokens that
it has in that header, or in an internal one that this includes, and a member must be in its class.
A page leaves out bodies, attributes and `inline`. It may leave out an initialiser or base classes,
and `/* ... */` stands for any tokens.
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Iterator

from public_names import is_internal

BLOCK = re.compile(r"^```hpp\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PLACE = re.compile(r"^// <graft/([\w/.]+)>(?:, namespace graft::([\w:]+))?$", re.MULTILINE)
TOKEN = re.compile(
    r"""(?P<ignored>//.*|^\#(?:.*\\\n)*.*|\[\[.*?\]\]|\binline\b|\bGRAFT_\w+)
      | /\*(?P<unused_parameter>\w+)\*/ | /\*.*?\*/
      | "(?:[^"\\\n]|\\.)*" | \d[\w']* | '(?:[^'\\]|\\.)' | \w+ | :: | \S""",
    re.MULTILINE | re.VERBOSE,
)
ANYTHING = "/* ... */"
CLASS_HEAD = re.compile(r"(?<!enum )\b(struct|class) \w+( : .*)?$")
# A declaration starts after one of these, so that a page cannot drop its template head.
START = r"(?:^|(?<=[;{}:] ))"
# What may follow it: a body, an initialiser, a constructor's initialisers, or nothing.
END = r"(?= [;{=:](?: |$))"

Tokens = list[str]


@dataclass
class Synopsis:
    header: str  # from include/graft
    prefix: str  # the namespace, as `ops::`; empty for `graft`
    tokens: Tokens


def tokens_of(code: str) -> Tokens:
    kept = (token for token in TOKEN.finditer(code) if not token["ignored"])
    tokens = [token["unused_parameter"] or token[0] for token in kept]
    # An enum's last comma is optional.
    return [token for at, token in enumerate(tokens) if tokens[at:at + 2] != [",", "}"]]


def synopses(text: str) -> Iterator[Synopsis]:
    for block in BLOCK.findall(text):
        before, *parts = PLACE.split(block)
        if before:
            raise ValueError(f"a block of declarations names no header: {before.splitlines()[0]}")
        for header, space, code in zip(parts[0::3], parts[1::3], parts[2::3]):
            yield Synopsis(header, f"{space}::" if space else "", tokens_of(code))


def outermost(tokens: Tokens) -> Iterator[tuple[int, str]]:
    """The tokens that stand inside no brackets, with their positions."""
    depth = 0
    for at, token in enumerate(tokens):
        depth -= token in (")", "}")
        if depth == 0:
            yield at, token
        depth += token in ("(", "{")


def declarations(tokens: Tokens) -> Iterator[Tokens]:
    start = 0
    for at, token in outermost(tokens):
        if token == ";":
            yield tokens[start:at]
            start = at + 1
    if tokens[start:]:
        yield tokens[start:]


def pattern_for(tokens: Tokens) -> str:
    return START + " ".join("[^;]+?" if token == ANYTHING else re.escape(token) for token in tokens)


def class_bodies(head: Tokens, source: str) -> Iterator[str]:
    for found in re.finditer(pattern_for(head) + r"(?: : [^;{]*)? (?=\{)", source):
        rest = source[found.end():].split(" ")
        close = next(at for at, token in outermost(rest) if token == "}")
        yield " ".join(rest[1:close])


def unmatched(tokens: Tokens, source: str) -> Iterator[str]:
    """The declarations among the tokens that the source lacks."""
    for shown in declarations(tokens):
        brace = next((at for at, token in outermost(shown) if token == "{"), None)
        if brace is not None and CLASS_HEAD.search(" ".join(shown[:brace])):
            head, members = shown[:brace], shown[brace + 1:-1]
            missing = [list(unmatched(members, body)) for body in class_bodies(head, source)]
            yield from min(missing, key=len, default=[" ".join(head)])
        elif not re.search(pattern_for(shown) + ("" if shown[-1] == ANYTHING else END), source):
            yield " ".join(shown)


@cache
def source_of(root: Path, header: str) -> str:
    """The tokens of the header and of the internal ones that it includes, with a space between."""
    headers, sources = [header], []
    for name in headers:
        code = (root / name).read_text(encoding="utf-8")
        sources.append(" ".join(tokens_of(code)))
        included = re.findall(r"^#include <graft/(.*)>", code, re.MULTILINE)
        headers += [other for other in included if is_internal(other) and other not in headers]
    return " ; ".join(sources)


def signature_faults(root: Path, text: str) -> Iterator[str]:
    """`root` is `include/graft`."""
    for synopsis in synopses(text):
        if not (root / synopsis.header).exists():
            yield f"there is no header {synopsis.header}"
            continue
        for shown in unmatched(synopsis.tokens, source_of(root, synopsis.header)):
            yield f"{synopsis.header} does not declare: {shown}"
