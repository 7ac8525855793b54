# SPDX-License-Identifier: GPL-2.0
"""perf script keeping 1% of a million samples of 30 frames, by a frame or by a source line."""

from functools import partial
from typing import Iterator

from harness import PERF, PERF_UPSTREAM, SCRATCH, Row, alternate, cpu_seconds
from sieve import command
from support import cbuild, programs

ROUNDS = 3
# Looking up inlined frames would slow the peer far more than us, as it prints every sample.
PIPELINE = r'"$0" script --no-inline -i "$1" | LC_ALL=C awk -v RS= -v "ORS=\n\n" "/ rare\+/"'


def run() -> Iterator[Row]:
    path = SCRATCH / "stacks.data"
    workload = cbuild.workload("deep-calls", *programs.FRAME_POINTERS)
    command.output([PERF, "record", "-o", path, "-N", "-m", "128M", "-e", "page-faults:u", "-c1",
                    "-g", workload])
    source = (programs.WORKLOADS / "deep-calls.c").read_text()
    line = source[:source.index("i * PAGE + 1")].count("\n") + 1

    awk: command.Argv = ["sh", "-c", PIPELINE, PERF_UPSTREAM, path]
    ours: list[command.Argv] = [
        [PERF, "script", "--no-inline", "-i", path, "--filter", text]
        for text in ("stack == rare", "sym == touch_rarely", f"srcline == deep-calls.c:{line}")]
    outputs = {command.output(argv) for argv in (awk, *ours)}
    if len(outputs) != 1 or outputs.pop().count(b" rare+") != 10_000:
        raise command.Error("the four ways do not keep the same 10,000 samples")

    stack, peer = alternate(ROUNDS, partial(cpu_seconds, ours[0]), partial(cpu_seconds, awk, 1))
    yield Row("perf script --filter on stack, 1% of a million samples of 30 frames", "s", stack,
              "upstream and awk", peer, 15.0)
    sym, srcline = alternate(ROUNDS, *(partial(cpu_seconds, argv) for argv in ours[1:]))
    yield Row("perf script --filter on srcline, the same samples", "s", srcline, "our sym", sym,
              0.5)
    path.unlink()
