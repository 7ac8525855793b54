# SPDX-License-Identifier: GPL-2.0
"""Shows the Rows of a run as a Markdown table."""

import statistics
from typing import Sequence

from harness import Row

HEADER = ("| measure | ours | peer | peer / ours | spread | target |\n"
          "|---|---|---|---|---|---|")


def _amount(values: Sequence[float], unit: str) -> str:
    median = statistics.median(values)
    return f"{median:,.0f} {unit}" if abs(median) >= 100 else f"{median:.3g} {unit}"


def line(row: Row) -> str:
    low, high = row.spread
    verdict = f"{row.target:.3g}, {'met' if row.ratio >= row.target else 'MISSED'}"
    spread = f"{low:.2f} to {high:.2f}" if high < 1e6 else f"{low:.2f} and up"
    return (f"| {row.measure} | {_amount(row.ours, row.unit)} "
            f"| {row.peer_name}: {_amount(row.peer, row.unit)} | {row.ratio:.2f} "
            f"| {spread} | {verdict if row.target else ''} |")
