# SPDX-License-Identifier: GPL-2.0
"""Checks of s390's sampling facility that need no replay, and so run on a mainframe too."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from subprocess import CompletedProcess
from typing import Callable, NamedTuple

from . import command, paths
from .arch import Arch
from .command import Argv, Error

Run = Callable[[Argv], "CompletedProcess[str]"]
DUMP_LINES = re.compile(r"^(?:\.\n\. \.\.\. s390 |    \[|\t\tC).*", re.M)
# Each way to record: its options, and whether the output is a pipe.
WAYS = {"task": ((), False), "task-pipe": ((), True),
        "system": (("-a",), False), "system-pipe": (("-a",), True)}


class Sample(NamedTuple):
    comm: str
    pid: int
    tid: int
    ip: int
    sym: str
    user: bool


@dataclass(frozen=True)
class Perf:
    """A perf, and how to run programs on its machine."""

    path: Path
    run: Run

    def output(self, *words: str, script: str = '"$@"', file: Path) -> "CompletedProcess[str]":
        done = self.run(["sh", "-c", script, file, self.path, *words])
        if done.returncode:
            raise Error(f"{self.path.name} {words[0]} ended with {done.returncode}:\n{done.stderr}")
        return done


@dataclass(frozen=True)
class Recording:
    path: Path
    pipe: bool
    said: str  # by perf record and the workload

    @property
    def tasks(self) -> dict[str, tuple[int, int]]:
        """The pid and tid of each of the workload's tasks."""
        found = re.findall(r"^task (\w+) (\d+) (\d+)$", self.said, re.M)
        return {name: (int(pid), int(tid)) for name, pid, tid in found}

    def read(self, perf: Perf, *words: str) -> "CompletedProcess[str]":
        script = 'cat "$0" | "$@" -i -' if self.pipe else '"$@" -f -i "$0"'
        return perf.output(*words, script=script, file=self.path)

    def samples(self, perf: Perf, *options: str) -> list[Sample]:
        text = self.read(perf, "script", "-G", "-F", "comm,pid,tid,misc,ip,sym", *options).stdout
        found = re.findall(r"^ *(.*?) +(-?\d+)/(-?\d+) +(\w+) +([0-9a-f]+) (.*)$", text, re.M)
        return [Sample(comm, int(pid), int(tid), int(ip, 16), sym, mode == "U")
                for comm, pid, tid, mode, ip, sym in found]


def build_workload(arch: Arch, folder: Path) -> Path:
    binary = folder / "hot-threads"
    command.output([arch.cross_prefix + "gcc", "-O1", "-Wall", "-Werror", "-D_GNU_SOURCE", "-o",
                    binary, paths.ROOT / "tests/workloads/hot-threads.c"])
    return binary


def record(perf: Perf, path: Path, way: str, *words: str) -> Recording:
    options, pipe = WAYS[way]
    script = '{ "$@" || echo perf record failed >&2; } | cat >"$0"' if pipe else '"$@"'
    said = perf.output("record", "-N", "-o", "-" if pipe else str(path), *options, *words,
                       script=script, file=path).stderr
    if "perf record failed" in said:
        raise Error(said)
    return Recording(path, pipe, said)


def dump_faults(recording: Recording, ours: Perf, stock: Perf) -> list[str]:
    """Both must print the same lines for the pages."""
    mine, theirs = (DUMP_LINES.findall(recording.read(perf, "report", "-D").stdout)
                    for perf in (ours, stock))
    if not mine:
        return ["the dump shows no pages"]
    faults = [f"ours has {a!r} where stock perf has {b!r}" for a, b in zip(mine, theirs) if a != b]
    if len(mine) != len(theirs):
        faults.append(f"ours has {len(mine)} lines, and stock perf {len(theirs)}")
    return faults[:3]


def hot_faults(recording: Recording, samples: list[Sample]) -> list[str]:
    """Each task of the workload must be hottest in its own function, and alone in it."""
    faults = [] if len(recording.tasks) == 4 else [f"the workload failed:\n{recording.said}"]
    for name, (pid, tid) in recording.tasks.items():
        function = f"in_{name}"
        hottest = Counter(sample.sym for sample in samples
                          if sample.tid == tid and sample.user
                          and sample.sym != "[unknown]").most_common(1)
        if not hottest or hottest[0][0] != function:
            faults.append(f"the hottest function of {name} is not {function}, but {hottest}")

        # A sample with a wrong time misses its mapping, so look for the addresses too.
        addresses = {sample.ip for sample in samples if sample.sym == function}
        wrong = [sample for sample in samples
                 if (sample.sym == function or sample.tid == tid and sample.ip in addresses)
                 and sample != (name, pid, tid, sample.ip, function, True)]
        if wrong:
            faults.append(f"{len(wrong)} samples of {function} are misnamed, such as {wrong[0]}")
    return faults
