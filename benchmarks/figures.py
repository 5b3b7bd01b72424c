"""The recorded figures. figures.tsv keeps them, so that each area can be measured alone."""

import csv
from pathlib import Path

from harness import Row

FILE = Path(__file__).resolve().with_suffix(".tsv")
COLUMNS = ["area", "work", "measure", "value", "detail"]

Figures = dict[str, list[Row]]  # by area


def load() -> Figures:
    figures: Figures = {}
    with FILE.open(encoding="utf-8", newline="") as file:
        for line in csv.DictReader(file, delimiter="\t", restval=""):
            row = Row(line["work"], line["measure"], float(line["value"]), detail=line["detail"])
            figures.setdefault(line["area"], []).append(row)
    return figures


def save(figures: Figures) -> None:
    with FILE.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(COLUMNS)
        for area, rows in sorted(figures.items()):
            writer.writerows([area, r.work, r.measure, f"{r.value:.6g}", r.detail] for r in rows)


def rounded(value: float, digits: int = 3) -> str:
    """To that many significant digits, but never with an exponent for a large value."""
    return f"{value:.0f}" if value >= 10 ** (digits - 1) else f"{value:.{digits}g}"
