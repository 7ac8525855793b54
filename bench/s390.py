# SPDX-License-Identifier: GPL-2.0
"""Decoding generated s390 recordings of 100 MiB and of ten times that, beside upstream's perf."""

import random
from functools import partial
from pathlib import Path
from typing import Iterator, Sequence

from harness import PERF, PERF_UPSTREAM, SCRATCH, Row, alternate, cpu_seconds, resident_mib
from simulators import s390

ROUNDS = 5
LARGE_ROUNDS = 2
CPUS = 8
PAGES_PER_RECORD = 64  # half of perf record's default buffer
FUNCTIONS = 2000  # in each program
BARE_ADDRESSES = 137  # without symbols: a line of the report for each, in each of 16 threads
RESIDENT_LIMIT_MIB = 150
# With the targets for the recordings with and without symbols
COMMANDS = ((("report", "-D"), 8, 0), (("report", "--stdio"), 1.5, 2.5), (("script",), 3, 3))


def make_recording(path: Path, mebibytes: int, symbols: bool = True) -> Path:
    """Four programs of four threads; a few functions are hot and most are rarely sampled."""
    rng, recording = random.Random(1), s390.Recording(cpus=CPUS)
    program = SCRATCH / "s390-program"
    functions = s390.make_program(program, [f"function_{i}" for i in range(FUNCTIONS)])
    tids = range(1000, 1016)
    for tid in tids:
        recording.comm(tid // 4 * 4, tid, f"worker-{tid}")
        if tid % 4 == 0:
            recording.mmap(tid, str(program) if symbols else "/no/such/program")

    def entry() -> s390.Entry:
        if symbols:
            address = functions[int(FUNCTIONS * rng.random() ** 4)] + rng.randrange(0, 64, 2)
        else:
            address = functions[int(BARE_ADDRESSES * rng.random() ** 4)]
        return s390.Entry(address, rng.choice(tids), wait=rng.random() < 0.02)

    pool = [[entry() for _ in range(recording.per_page)] for _ in range(4096)]
    step = recording.per_page * 250_000
    for first in range(0, mebibytes * 256 // CPUS, PAGES_PER_RECORD):
        for cpu in range(CPUS):
            recording.aux(cpu, [s390.Page(s390.SECOND + number * step + rng.randrange(step // 8),
                                          rng.choice(pool))
                                for number in range(first, first + PAGES_PER_RECORD)])
        recording.round()
    return recording.write(path)


def seconds(perf: Path, words: Sequence[str], path: Path) -> float:
    return cpu_seconds([perf, *words, "-i", path])


def beside_upstream(words: Sequence[str], path: Path, what: str, target: float) -> Row:
    ours, upstream = alternate(ROUNDS, *(partial(seconds, perf, words, path)
                                         for perf in (PERF, PERF_UPSTREAM)))
    return Row(f"s390 `{' '.join(words)}`, 100 MiB{what}", "s", ours, "upstream", upstream, target)


def run() -> Iterator[Row]:
    bare = make_recording(SCRATCH / "s390-bare.data", 100, symbols=False)
    small = make_recording(SCRATCH / "s390-100.data", 100)
    large = make_recording(SCRATCH / "s390-1000.data", 1000)
    try:
        for words, target, bare_target in COMMANDS:
            name = f"s390 `{' '.join(words)}`"
            yield beside_upstream(words, small, "", target)
            if bare_target:
                yield beside_upstream(words, bare, ", no symbols", bare_target)

            once, tenfold = alternate(LARGE_ROUNDS, partial(seconds, PERF, words, small),
                                      partial(seconds, PERF, words, large))
            yield Row(f"{name}, 1000 MiB", "s", tenfold,
                      "10 x 100 MiB", [10 * value for value in once], 0.9)
            yield Row(f"{name}, 1000 MiB, resident", "MiB",
                      [resident_mib([PERF, *words, "-i", large])],
                      "the limit", [RESIDENT_LIMIT_MIB], 1)
    finally:
        for path in bare, small, large:
            path.unlink()
