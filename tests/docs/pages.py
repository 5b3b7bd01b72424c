"""List the pages that have C++ to test, or check all pages.

usage: pages.py list ROOT
       pages.py check ROOT TESTED_PAGE...

Pages are named by their paths from ROOT. The check fails for C++ that is not compiled, for a link
that leads nowhere, and for a page that no chain of links from the README reaches.
"""

import os
import re
import sys
from pathlib import Path
from typing import Iterator

BLOCK = re.compile(r"^( *)```(\S*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
LOOKS_LIKE_CPP = re.compile(
    r"^\s*(#include\b|(using|template|static_assert|inline constexpr)\b.*[;>]$|.*\w::\w.*\);$)",
    re.MULTILINE,
)


def read_pages(root: Path) -> dict[str, str]:
    paths = [root / "README.md", *sorted((root / "docs").rglob("*.md"))]
    return {path.relative_to(root).as_posix(): path.read_text(encoding="utf-8") for path in paths}


def has_cpp(text: str) -> bool:
    return any(language == "cpp" for _, language, _ in BLOCK.findall(text))


def anchors(text: str) -> set[str]:
    titles = re.findall(r"^#+ (.*)", BLOCK.sub("", text), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title).lower().replace(" ", "-") for title in titles}


def links(page: str, text: str) -> Iterator[tuple[str, str]]:
    """The path from the root and the anchor of each link within the project."""
    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", text))
    for target in re.findall(r"\]\(([^)\s]+)\)", prose):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield os.path.normpath(Path(page).parent / path) if path else page, anchor


def faults(root: Path, tested: set[str]) -> Iterator[str]:
    pages = read_pages(root)
    for page, text in pages.items():
        if has_cpp(text) and page not in tested:
            yield f"{page}: its C++ is not tested; run `meson setup --reconfigure`"
        # reference.py compares the reference's declarations with the headers.
        checked = {"cpp", "hpp"} if page.startswith("docs/reference/") else {"cpp"}
        for indent, language, code in BLOCK.findall(text):
            if (indent or language not in checked) and (found := LOOKS_LIKE_CPP.search(code)):
                yield f"{page}: C++ outside an unindented cpp block: {found[0].strip()}"
        for path, anchor in links(page, text):
            if not (root / path).exists():
                yield f"{page}: there is no {path}"
            elif anchor and path in pages and anchor not in anchors(pages[path]):
                yield f"{page}: {path} has no section #{anchor}"

    reached = ["README.md"]
    for page in reached:
        linked = {path for path, _ in links(page, pages[page]) if path in pages}
        reached += linked.difference(reached)
    for page in sorted(pages.keys() - reached):
        yield f"{page}: no link leads to it from the README"


def main(action: str, root: str, *tested: str) -> int:
    if action == "list":
        print(*(page for page, text in read_pages(Path(root)).items() if has_cpp(text)))
        return 0
    found = list(faults(Path(root), set(tested)))
    print(*found, sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
