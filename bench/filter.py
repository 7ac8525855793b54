# SPDX-License-Identifier: GPL-2.0
"""What a live filter costs on the host, for each page fault."""

import random
import re
import statistics
from functools import partial
from pathlib import Path
from typing import Iterator, Sequence

from harness import PERF, PERF_UPSTREAM, SCRATCH, Row, alternate
from sieve import command
from support import cbuild, live_filter

ROUNDS = 7
BPFTRACE_FIELDS = {"ip": "reg(\"ip\")", "period": "ctx->sample_period", "addr": "ctx->addr"}


def record(perf: Path) -> list[str]:
    return [str(perf), "record", "-q", "--no-bpf-event", "-B", "-d", "-o", str(SCRATCH / "filter")]


def nanoseconds(before: Sequence[str], after: Sequence[str] = ()) -> float:
    """The time of one run of the BPF program, by the kernel's statistics."""
    output = command.output([*before, cbuild.workload("filter-cost"), *after], SCRATCH)
    return float(re.findall(r"([\d.]+) ns", output.decode())[0])


def filtered(perf: Path, text: str) -> float:
    return nanoseconds([*record(perf), "-e", "page-faults", "-c1", "-P", "--filter", text])


def in_bpftrace(text: str) -> float:
    """The same filter in bpftrace. Like ours, the program counts what it rejects."""
    predicate = " && ".join(f"({group})" for group in text.split(", "))
    predicate = re.sub(r"[a-z]+", lambda word: BPFTRACE_FIELDS.get(word[0], word[0]), predicate)
    return nanoseconds(["bpftrace", "-e", f"software:faults:1 /!({predicate})/ {{ @ = count(); }}",
                        "-c"])


def minus(values: Sequence[float], base: Sequence[float]) -> list[float]:
    return [value - statistics.median(base) for value in values]


def run() -> Iterator[Row]:
    eight, thirty_two = live_filter.pairs(8), live_filter.pairs(32)
    # The faults' addresses lie between the members, so each binary search takes another path.
    members = random.Random(1).sample(range(0x10000008, 0x10000000 + 2000 * 4096, 4096), 1000)
    empty, ours_8, theirs_8, ours_32, theirs_32, in_set, traced = alternate(
        ROUNDS, partial(nanoseconds, [], ["empty"]),
        *(partial(filtered, perf, text) for text in (eight, thirty_two)
          for perf in (PERF, PERF_UPSTREAM)),
        partial(filtered, PERF, f"addr in {{{', '.join(map(str, members))}}}"),
        partial(in_bpftrace, eight))

    for tests, ours, theirs in ((8, ours_8, theirs_8), (32, ours_32, theirs_32)):
        yield Row(f"a filter of {tests} tests, over an empty program", "ns", minus(ours, empty),
                  "upstream", minus(theirs, empty), 5)
    yield Row("a set of 1,000 values, in all", "ns", in_set, "our 8 tests", ours_8, 0.5)
    yield Row("a filter of 8 tests, in all", "ns", ours_8, "bpftrace", traced, 1)
