# SPDX-License-Identifier: GPL-2.0
"""Filtering a million samples with call chains, beside just counting them."""

from functools import partial
from pathlib import Path
from typing import Iterator

from harness import PERF, SCRATCH, Row, alternate, resident_mib, usage
from sieve import command
from support import cbuild, programs

ROUNDS = 5
RESIDENT_LIMIT_MIB = 100
COPY = SCRATCH / "files-copy.data"
# Half of the time stamps are odd.
COMMANDS = (("`script --filter 'sym == main'`, keeping none", 1.5,
             ["script", "--filter", "sym == main"]),
            ("`inject --filter` on a number, keeping half", 3,
             ["inject", "-o", str(COPY), "--filter", "time & 1"]),
            ("`inject --filter` on that and `sym`", 3,
             ["inject", "-o", str(COPY), "--filter", "time & 1 && sym == touch"]))


def record(path: Path, millions: int) -> None:
    workload = cbuild.workload("deep-calls", *programs.FRAME_POINTERS)
    command.output([PERF, "record", "-o", path, "-N", "-m", "16M", "-e", "page-faults:u", "-c1",
                    "-g", "sh", "-c", f'for i in $(seq {millions}); do "$0"; done', workload])


def seconds(words: list[str], path: Path) -> float:
    """The best of three, each without an earlier copy to move aside."""
    times = []
    for _ in range(3):
        times.append(usage([PERF, *words, "-i", path]).cpu_seconds)
        COPY.unlink(missing_ok=True)
    return min(times)


def run() -> Iterator[Row]:
    small, large = SCRATCH / "files.data", SCRATCH / "files-large.data"
    try:
        record(small, 1)
        for name, times, words in COMMANDS:
            ours, counting = alternate(ROUNDS, partial(seconds, words, small),
                                       partial(seconds, ["report", "--stats"], small))
            yield Row(name, "s", ours, "our `report --stats`", counting, 1 / times)

        record(large, 10)
        for path, size in (small, "a million"), (large, "ten million"):
            peaks = []
            for _, _, words in COMMANDS:
                peaks.append(resident_mib([PERF, *words, "-i", path]))
                COPY.unlink(missing_ok=True)
            yield Row(f"the most resident of those three, {size} samples", "MiB", [max(peaks)],
                      "the limit", [RESIDENT_LIMIT_MIB], 1)
    finally:
        for path in small, large:
            path.unlink(missing_ok=True)
