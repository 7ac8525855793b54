# SPDX-License-Identifier: GPL-2.0
"""Shows the Rows of a run as a Markdown table and as a chart."""

import html
import math
import statistics
from typing import Sequence

from harness import Row

HEADER = ("| measure | ours | peer | peer / ours | spread | target |\n"
          "|---|---|---|---|---|---|")


def _amount(values: Sequence[float], unit: str) -> str:
    median = statistics.median(values)
    return f"{median:,.0f} {unit}" if abs(median) >= 100 else f"{median:.3g} {unit}"


def _outcome(row: Row) -> str:
    """A win counts only if it shows in every round."""
    if row.ratio < row.target:
        return "MISSED"
    return "level" if row.target >= 1 and row.spread[0] < 1 else "met"


def line(row: Row) -> str:
    low, high = row.spread
    verdict = f"{row.target:.3g}, {_outcome(row)}"
    ratio = f"{row.ratio:.2f}" if row.ratio < 1e6 else "ours is within the noise"
    spread = f"{low:.2f} to {high:.2f}" if high < 1e6 else f"{low:.2f} and up"
    return (f"| {row.measure} | {_amount(row.ours, row.unit)} "
            f"| {row.peer_name}: {_amount(row.peer, row.unit)} | {ratio} "
            f"| {spread} | {verdict if row.target else ''} |")


def chart(rows: Sequence[Row]) -> str:
    """An SVG bar for each Row that is measured against upstream's perf, on a log scale."""
    rows = [row for row in rows if row.peer_name.startswith("upstream") and row.ratio < 1e6]
    left, per_decade, step = 400, 150, 24

    def x(ratio: float) -> float:
        return left + per_decade * math.log10(min(max(ratio, 1), 300))

    bottom = 40 + step * len(rows)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="840" height="{bottom + 30}" '
             'font-family="sans-serif" font-size="12">',
             '<rect width="100%" height="100%" fill="white"/>',
             f'<text x="{left}" y="20">Times cheaper than upstream; | marks the target</text>']
    for tick in (1, 3, 10, 30, 100):
        parts.append(f'<path d="M{x(tick):.0f} 32V{bottom}" stroke="#ddd"/><text x="{x(tick):.0f}" '
                     f'y="{bottom + 16}" text-anchor="middle">{tick}</text>')
    for number, row in enumerate(rows):
        y = 36 + step * number
        label = html.escape(row.measure.replace("`", ""))
        how = row.peer_name.removeprefix("upstream").replace(" and ", "with ").strip()
        parts += [f'<text x="{left - 8}" y="{y + 13}" text-anchor="end">{label}</text>',
                  f'<rect x="{left}" y="{y}" width="{x(row.ratio) - left:.0f}" height="16" '
                  'fill="#4c78a8"/>',
                  f'<text x="{x(max(row.ratio, row.target)) + 6:.0f}" y="{y + 13}">'
                  f'{row.ratio:.1f} {html.escape(how)}</text>']
        if row.target:
            parts.append(f'<path d="M{x(row.target):.0f} {y - 2}v20" stroke="black" '
                         'stroke-width="2"/>')
    return "\n".join([*parts, "</svg>\n"])
