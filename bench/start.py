# SPDX-License-Identifier: GPL-2.0
"""The time that a filter adds to a whole run of perf record, on the host."""

import random
import time
from functools import partial
from pathlib import Path
from typing import Iterator, Sequence

from harness import PERF, PERF_UPSTREAM, SCRATCH, Row, alternate, usage
from support import cbuild

ROUNDS = 5
RUNS = 7
EVENTS = ("page-faults", "cpu-clock", "context-switches", "minor-faults")
# Upstream's perf waits a second for the thread that reads BPF events.
BRIEF = ("--no-bpf-event", "-B", "-d")


def milliseconds(perf: Path, words: Sequence[str]) -> float:
    start = time.perf_counter()
    usage([perf, "record", "-q", "-o", SCRATCH / "start", *words])
    return 1000 * (time.perf_counter() - start)


def best(perf: Path, *commands: Sequence[str]) -> list[float]:
    runs = alternate(RUNS, *(partial(milliseconds, perf, words) for words in commands))
    return [min(times) for times in runs]


def added(perf: Path, text: str, nr_events: int = 1, options: Sequence[str] = BRIEF,
          workload: Sequence[str] = ("true",)) -> float:
    def words(*more: str) -> list[str]:
        events = [word for event in EVENTS[:nr_events] for word in ("-e", event, *more)]
        return [*options, *events, *workload]

    filtered, plain = best(perf, words("--filter", text), words())
    return filtered - plain


def numbers() -> Iterator[Row]:
    for text, events, what, target in (("ip < 1000", 1, "`ip`", 3),
                                       ("ip < 1000", 4, "`ip`, 4 events", 12),
                                       ("mem_op == load", 1, "`mem_op == load`", 5)):
        ours, theirs = alternate(ROUNDS, *(partial(added, perf, text, events)
                                           for perf in (PERF, PERF_UPSTREAM)))
        yield Row(f"start-up added by {what}", "ms", ours, "upstream", theirs, target)

    rng = random.Random(1)
    largest = ",".join(f"ip>{rng.randrange(10**9)}||pid<{i + 1}" for i in range(2048))
    yield Row("start-up added by 4,096 tests", "ms", [added(PERF, largest) for _ in range(3)],
              "one second", [1000] * 3, 1)


def names() -> Iterator[Row]:
    small = [str(cbuild.workload("touch-pages")), "1"]
    for text, workload, what, target in (("sym == touch", small, "a small C program", 1 / 0.15),
                                         ('sym ~ "*Scavenge*"', ["node", "-e", "0"], "node", 1)):
        ours, plain = alternate(ROUNDS, partial(added, PERF, text, options=(), workload=workload),
                                lambda: best(PERF, ["true"])[0])
        yield Row(f"start-up added by `{text}`, {what}", "ms", ours, "our `perf record true`",
                  plain, target)


def run() -> Iterator[Row]:
    yield from numbers()
    yield from names()
