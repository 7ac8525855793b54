# SPDX-License-Identifier: GPL-2.0
"""What the perf stage costs perf record, when it keeps 1% by a test on the sample alone."""

import os
import re
import subprocess
from functools import partial
from pathlib import Path
from typing import Iterator, NamedTuple

from harness import PERF, SCRATCH, Row
from sieve import command
from support import cbuild

ROUNDS = 7
START, PAGES, RUNS = 0x10000000, 50_000, 10
FILTER = ("--filter", f"addr in {START}..{START + PAGES // 100 * 4096 - 1}")
# Root without these has no kernel stage, as long as no filter is pinned.
NO_BPF = ("setpriv", "--bounding-set=-bpf,-sys_admin")


class Cost(NamedTuple):
    milliseconds: float
    lost: float


def record(*options: str) -> Cost:
    """perf's own CPU time, without the workload's."""
    workload = f"for i in $(seq {RUNS}); do {cbuild.workload('touch-pages')} {PAGES}; done"
    with subprocess.Popen([*NO_BPF, PERF, "record", "--no-bpf-event", "-o", SCRATCH / "stage", "-d",
                           "-e", "page-faults:u", "-c1", *options, "sh", "-c", workload],
                          stderr=subprocess.PIPE, text=True) as perf:
        assert perf.stderr
        said = perf.stderr.read()
        os.waitid(os.P_PID, perf.pid, os.WEXITED | os.WNOWAIT)
        nanoseconds = int(Path(f"/proc/{perf.pid}/schedstat").read_text().split()[0])
    lost = re.search(r"(\d+) lost", said)
    if not lost or ("runs in perf" in said) != ("--filter" in options):
        raise command.Error(f"perf record did not filter by itself:\n{said}")
    for file in SCRATCH.glob("stage*"):
        file.unlink()
    return Cost(nanoseconds / 1e6, int(lost[1]))


def run() -> Iterator[Row]:
    what = "`perf record` keeping 1% of half a million samples in perf"
    for options, detail in (((), ""), (("-B", "-N"), ", `-B -N`")):
        measure = partial(record, *options)
        ours, theirs = zip(*((measure(*FILTER), measure()) for _ in range(ROUNDS)))
        yield Row(f"{what}{detail}", "ms", [cost.milliseconds for cost in ours], "no filter",
                  [cost.milliseconds for cost in theirs], 1)
        # One is added, so that none and none compare as equal.
        yield Row(f"{what}{detail}, lost + 1", "samples", [cost.lost + 1 for cost in ours],
                  "no filter", [cost.lost + 1 for cost in theirs], 1)
