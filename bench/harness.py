# SPDX-License-Identifier: GPL-2.0
"""Helpers for benchmarks. A benchmark is a module whose run() yields Rows."""

import os
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, NamedTuple, Sequence

from sieve import command, paths

PERF = paths.BUILD / "perf"
PERF_UPSTREAM = paths.BUILD / "perf-upstream"
SCRATCH = paths.BUILD / "bench"


@dataclass(frozen=True)
class Row:
    """One cost, ours and a peer's, with a value for each round. Less is better."""

    measure: str
    unit: str
    ours: Sequence[float]
    peer_name: str
    peer: Sequence[float]
    target: float  # the lowest acceptable peer / ours, or 0 for none

    @property
    def ratio(self) -> float:
        return statistics.median(self.peer) / max(statistics.median(self.ours), 1e-9)

    @property
    def spread(self) -> tuple[float, float]:
        """The least and the greatest ratio of a round."""
        ratios = [peer / max(ours, 1e-9) for ours, peer in zip(self.ours, self.peer)]
        return min(ratios), max(ratios)


def alternate(rounds: int, *contenders: Callable[[], float]) -> list[list[float]]:
    """Each contender's values. They take turns, so that noise falls on all alike."""
    values = [[measure() for measure in contenders] for _ in range(rounds)]
    return [list(column) for column in zip(*values)]


class Usage(NamedTuple):
    cpu_seconds: float
    resident_mib: float


def usage(argv: command.Argv, cwd: Path = SCRATCH) -> Usage:
    """What a command uses, its children included. Its output is thrown away."""
    with subprocess.Popen(argv, cwd=cwd, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE) as child:
        assert child.stderr
        errors = child.stderr.read()
        _, child.returncode, used = os.wait4(child.pid, 0)
    if child.returncode:
        raise command.Error(f"{argv[0]} failed:\n{errors.decode(errors='replace')}")
    return Usage(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)


def resident_mib(argv: command.Argv) -> float:
    """Peak memory by time(1): a direct child's ru_maxrss would include this script's own peak."""
    result = SCRATCH / "resident"
    usage(["/usr/bin/time", "-f", "%M", "-o", result, *argv])
    return int(result.read_text()) / 1024


def cpu_seconds(argv: command.Argv, runs: int = 3) -> float:
    """The best of a few runs: what else the machine does can only add to it."""
    return min(usage(argv).cpu_seconds for _ in range(runs))
