"""Join the C++ blocks of a page into one program.

usage: extract.py PAGE.md PROGRAM.cpp
"""

import re
import sys
from pathlib import Path


def main(page: str, program: str) -> None:
    text = Path(page).read_text(encoding="utf-8")
    parts = []
    for block in re.finditer(r"^```cpp\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
        line = text.count("\n", 0, block.start(1)) + 1
        parts.append(f'#line {line} "{Path(page).name}"\n{block.group(1)}')
    if not parts:
        sys.exit(f"{page} has no C++ to test")
    if not any("int main(" in part for part in parts):
        parts.append("int main() {}\n")
    Path(program).write_text("".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
