# SPDX-License-Identifier: GPL-2.0
"""perf script keeping 1% of a million page faults, beside upstream's with grep or a dlfilter."""

import shutil
from functools import partial
from pathlib import Path
from typing import Iterator

from harness import PERF, PERF_UPSTREAM, SCRATCH, Row, alternate, cpu_seconds
from sieve import command, paths
from support import cbuild

ROUNDS = 5
RUNS, PAGES = 100, 10_000
# What is tested, and how: by our filter, by grep, and the dlfilter's flag.
CASES = (("addr", "addr in 0x10000000..0x10063fff", " 100([0-5].|6[0-3])000 ", "-DBY_ADDRESS"),
         ("comm", "comm == rare", "^ *rare ", "-DBY_NAME"))
PIPELINE = '"$0" script -F +addr -i "$1" | LC_ALL=C grep -E "$2"'


def record(path: Path) -> None:
    """One of the workload's runs has the name "rare"."""
    workload = cbuild.workload("touch-pages")
    shutil.copy(workload, SCRATCH / "rare")
    loop = f'./rare {PAGES}; for i in $(seq {RUNS - 1}); do "$0" {PAGES}; done'
    command.output([PERF, "record", "-o", path, "-N", "-m", "16M", "-e", "page-faults:u", "-c1",
                    "-d", "sh", "-c", loop, workload], SCRATCH)


def run() -> Iterator[Row]:
    path, library = SCRATCH / "offline.data", SCRATCH / "offline-dlfilter.so"
    record(path)
    for field, text, pattern, flag in CASES:
        command.output(["gcc", "-O2", "-shared", "-fPIC", flag, "-o", library,
                        f"-I{paths.TREE}/tools/perf/include",
                        paths.ROOT / "bench/offline-dlfilter.c"])
        contenders: list[command.Argv] = [
            [PERF, "script", "-F", "+addr", "-i", path, "--filter", text],
            ["sh", "-c", PIPELINE, PERF_UPSTREAM, path, pattern],
            [PERF_UPSTREAM, "script", "-F", "+addr", "-i", path, "--dlfilter", library]]
        if len({command.output(argv) for argv in contenders}) != 1:
            raise command.Error(f"the three ways do not keep the same samples for '{text}'")

        ours, grep, dlfilter = alternate(ROUNDS, *(partial(cpu_seconds, argv)
                                                   for argv in contenders))
        measure = f"perf script --filter on {field}, 1% of a million samples"
        yield Row(measure, "s", ours, "upstream and grep", grep, 5.0)
        yield Row(measure, "s", ours, "upstream --dlfilter", dlfilter, 1.0)
    path.unlink()
