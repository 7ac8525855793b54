# SPDX-License-Identifier: GPL-2.0
"""What a call costs when a program on its uprobe rejects it, on this machine's kernel."""

import functools
import platform
import re
import subprocess
from pathlib import Path
from typing import Iterator

from harness import PERF, SCRATCH, Row, alternate
from sieve import arch, command

SOURCES = Path(__file__).with_suffix(".d")
FOLDER = SCRATCH / "prologue"
ROUNDS = 15

BPFTRACE = ("uprobe:./target:send_reply / *uptr((int64 *)(*uptr((uint64 *)(arg0 + 8)) + 8)) "
            '> 65536 && (int32)arg1 >= 0 / { printf("1 kept\\n"); }')


def build() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    clang: command.Argv = ["clang", "-target", "bpf", "-O2", "-g",
                           f"-D__TARGET_ARCH_{arch.lookup().kbuild}", "-idirafter",
                           f"/usr/include/{platform.machine()}-linux-gnu", "-c",
                           SOURCES / "filter.bpf.c"]
    command.output([*clang, "-o", "filter.o"], FOLDER)
    command.output([*clang, "-DBY_HAND", "-o", "by-hand.o"], FOLDER)
    command.output(["gcc", "-O2", "-g", SOURCES / "target.c", "-o", "target"], FOLDER)
    command.output(["gcc", "-O2", SOURCES / "by-hand.c", "-lbpf", "-o", "by-hand"], FOLDER)


def cost(argv: command.Argv) -> float:
    """The ns per call that ./target measures under a tool, which must keep only its last call."""
    done = subprocess.run(argv, cwd=FOLDER, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, check=False)
    time = re.search(r"ns per call: (\S+)", done.stdout)
    if done.returncode or not time or re.findall(r"(\d+) kept", done.stdout) != ["1"]:
        raise command.Error(f"{argv[0]} did not keep the one call:\n{done.stdout}")
    return float(time[1])


def run() -> Iterator[Row]:
    build()
    tools: list[command.Argv] = [
        [PERF, "record", "-BNo", "perf.data", "-e", "filter.o", "./target"],
        ["./by-hand"],
        ["bpftrace", "-e", BPFTRACE, "-c", "./target"],
    ]
    ours, by_hand, bpftrace = alternate(ROUNDS, *(functools.partial(cost, argv) for argv in tools))
    measure = "a uprobe hit rejected on req->body->len and fd"
    yield Row(measure, "ns", ours, "hand-written libbpf", by_hand, 1 / 1.05)
    yield Row(measure, "ns", ours, "bpftrace", bpftrace, 1)
