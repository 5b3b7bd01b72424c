"""Writes the recorded figures into docs/performance.md, its chart and the README.

A page marks each table with `<!-- figures: AREA... -->` before it and `<!-- end -->` after it.
"""

import re
from pathlib import Path
from typing import Callable

import chart
from figures import Figures, rounded
from harness import ROOT
from headlines import HEADLINES

MARKED = re.compile(r"^(<!-- figures: (.+?) -->\n).*?^(<!-- end -->)$", re.MULTILINE | re.DOTALL)

# Only tools/bench shows these, as each would flatter the simplifier. The first two leave out part
# of the process, and the last credits it for making lets, which its peer does not try to do.
UNPUBLISHED = {
    ("graft-simplify, simplifying only", "time"),
    ("graft-simplify, simplifying only", "instructions"),
    ("graft-simplify, its results", "nodes"),
}


def table(heads: list[str], lines: list[list[str]]) -> str:
    first, *rest = (f"| {' | '.join(cells)} |\n" for cells in [heads, *lines])
    return first + "|---" * len(heads) + "|\n" + "".join(rest)


def area_table(figures: Figures, areas: list[str]) -> str:
    rows = [row for area in areas for row in figures.get(area, [])]
    rows = [row for row in rows if (row.work, row.measure) not in UNPUBLISHED]
    lines = [[row.work, row.measure, rounded(row.value), row.detail] for row in rows]
    return table(["Work", "Measure", "Result", "Detail"], lines)


def headline_table(figures: Figures) -> str:
    lines = []
    for headline in HEADLINES:
        unit = f"× {headline.against}" if headline.against else "s"
        lines.append([headline.title, f"{rounded(headline.value(figures), 2)} {unit}"])
    return table(["Work", "Cost"], lines)


def headline_chart(figures: Figures) -> str:
    bars = [
        chart.Bar(h.title.replace("`", ""), f"over {h.against}".replace("`", ""), h.value(figures))
        for h in HEADLINES
        if h.against
    ]
    return chart.draw("graft's cost over its peer's. Below 1, graft is the cheaper.", bars)


def fill(page: Path, table_for: Callable[[list[str]], str]) -> None:
    text = page.read_text(encoding="utf-8")
    text = MARKED.sub(lambda mark: f"{mark[1]}{table_for(mark[2].split())}\n{mark[3]}", text)
    page.write_text(text, encoding="utf-8")


def publish(figures: Figures) -> None:
    fill(ROOT / "docs" / "performance.md", lambda areas: area_table(figures, areas))
    fill(ROOT / "README.md", lambda _: headline_table(figures))
    (ROOT / "docs" / "performance.svg").write_text(headline_chart(figures), encoding="utf-8")
