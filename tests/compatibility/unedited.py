"""Check that each release's programs are those that its SHA256SUMS lists, byte for byte."""

import hashlib
import sys
from pathlib import Path


def changed_in(folder: Path) -> list[str]:
    lines = (folder / "SHA256SUMS").read_text(encoding="utf-8").splitlines()
    listed = {name: digest for digest, name in map(str.split, lines)}
    found = {
        source.name: hashlib.sha256(source.read_bytes()).hexdigest()
        for source in folder.glob("*.?pp")
    }
    return sorted({f"{folder.name}/{name}" for name, _ in listed.items() ^ found.items()})


if __name__ == "__main__":
    changed = [name for folder in sys.argv[1:] for name in changed_in(Path(folder))]
    if changed:
        sys.exit(f"edited, added or removed: {', '.join(changed)}; see README.md beside them")
