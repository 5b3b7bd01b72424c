"""Draws ratios as an SVG bar chart. The scale is logarithmic, so half and double look alike."""

import math
from dataclasses import dataclass
from html import escape

from figures import rounded

# In pixels. The labels stand to the left of the plot, and the values just outside the bars.
WIDTH, MARGIN = 860, 16
PLOT_LEFT, PLOT_RIGHT = 500, 810
TOP, ROW, BAR = 60, 44, 18

# The chart has a background of its own, so it can be read whichever theme its page has.
STYLE = """<style>
  text { font: 13px sans-serif; fill: #1f2328 }
  .page { fill: #ffffff } .note { fill: #59636e; font-size: 12px }
  .less { fill: #0969da } .more { fill: #bc4c00 }
  .grid { stroke: #d1d9e0 } .even { stroke: #59636e }
  @media (prefers-color-scheme: dark) {
    text { fill: #f0f6fc }
    .page { fill: #0d1117 } .note { fill: #9198a1 }
    .less { fill: #4493f8 } .more { fill: #db6d28 }
    .grid { stroke: #3d444d } .even { stroke: #9198a1 }
  }
</style>"""


@dataclass(frozen=True)
class Bar:
    title: str
    note: str
    ratio: float


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    place = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"'
    return f'<text {place} class="{style}">{escape(words, quote=False)}</text>'


def draw(title: str, bars: list[Bar]) -> str:
    powers = [0, *(math.log2(bar.ratio) for bar in bars)]
    least, most = math.floor(min(powers)), max(math.ceil(max(powers)), 1)
    bottom = TOP + ROW * len(bars)

    def x_of(ratio: float) -> float:
        return PLOT_LEFT + (PLOT_RIGHT - PLOT_LEFT) * (math.log2(ratio) - least) / (most - least)

    size = f'width="{WIDTH}" height="{bottom + MARGIN}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {WIDTH} {bottom + MARGIN}">',
        f"<title>{escape(title, quote=False)}</title>",
        STYLE,
        f'<rect class="page" {size} rx="6"/>',
        text(MARGIN, 2 * MARGIN, title),
    ]
    for power in range(least, most + 1):
        x, style = x_of(2**power), "even" if power == 0 else "grid"
        parts.append(f'<path class="{style}" d="M{x:.0f} {TOP}V{bottom}"/>')
        tick = f"{2**power}" if power >= 0 else f"1/{2**-power}"
        parts.append(text(x, TOP - 6, tick, "middle", "note"))
    for index, bar in enumerate(bars):
        middle = TOP + ROW * (index + 0.5)
        left, right = sorted((x_of(1), x_of(bar.ratio)))
        if bar.ratio > 1:
            style, value_x, anchor = "more", right + 5, "start"
        else:
            style, value_x, anchor = "less", left - 5, "end"
        box = f'x="{left:.0f}" y="{middle - BAR / 2:.0f}" width="{right - left:.0f}" height="{BAR}"'
        parts += [
            text(MARGIN, middle - 3, bar.title),
            text(MARGIN, middle + 13, bar.note, style="note"),
            f'<rect class="{style}" {box}/>',
            text(value_x, middle + 5, rounded(bar.ratio, 2), anchor),
        ]
    return "\n".join([*parts, "</svg>\n"])
