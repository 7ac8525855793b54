# SPDX-License-Identifier: GPL-2.0
"""What counting a drop costs when children drop samples on several CPUs at once."""

import functools
from typing import Iterator

from harness import Row, alternate
from sieve import command
from support import cbuild

ROUNDS = 7


def _nanoseconds(counter: str, cpus: int) -> float:
    return float(command.output([cbuild.workload("drop-counters", "-pthread"), counter, str(cpus)]))


def run() -> Iterator[Row]:
    for cpus, where in (1, "one CPU"), (2, "each of two CPUs"):
        own, shared = alternate(ROUNDS, *(functools.partial(_nanoseconds, counter, cpus)
                                          for counter in ("own", "shared")))
        yield Row(f"a drop counted on {where}, in a model", "ns", own, "one atomic counter", shared,
                  0)
