# SPDX-License-Identifier: GPL-2.0
"""A filter on a uprobe: event beside the same predicate in bpftrace, on this machine's kernel."""

import re
import shutil
import subprocess
import time
from functools import partial
from typing import Iterator

from harness import PERF, SCRATCH, Row, alternate
from sieve import command
from support import cbuild

ROUNDS = 15
PROBE = "uprobe:./probe-cost:send_reply"

# What is tested, our filter, and bpftrace's predicate. That has offsets, and so reads no DWARF.
PREDICATES = [
    ("a register", "arg1 > 1000", "arg1 > 1000"),
    ("`req->body->len`", "args.req->body->len > 64k",
     "*uptr((int64 *)(*uptr((uint64 *)(arg0 + 8)) + 8)) > 65536"),
    ("a string's prefix", 'str(arg2) ~ "select*"', 'strncmp(str(arg2), "select", 6) == 0'),
]


def commands(text: str, predicate: str, *arguments: str) -> list[command.Argv]:
    workload = ["./probe-cost", *arguments]
    return [[PERF, "record", "-o", "calls.data", "-e", PROBE, "--filter", text, *workload],
            ["bpftrace", "-e", f'{PROBE} / {predicate} / {{ printf("1 kept\\n"); }}', "-c",
             " ".join(workload)]]


def measure(argv: command.Argv) -> dict[str, float]:
    """What the workload prints, under a tool that must keep only its first call."""
    start = time.monotonic_ns()
    done = subprocess.run(argv, cwd=SCRATCH, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, check=False)
    if done.returncode or re.findall(r"(\d+) kept", done.stdout) != ["1"]:
        raise command.Error(f"{argv[0]} did not keep the one call:\n{done.stdout}")
    found = {name: float(value)
             for name, value in re.findall(r"^([\w ]+): ([\d.]+)$", done.stdout, re.M)}
    return {**found, "first hit": (found["first hit"] - start) / 1e6}


def first_hit(argv: command.Argv) -> float:
    return measure(argv)["first hit"]


def run() -> Iterator[Row]:
    shutil.copy(cbuild.workload("probe-cost", "-O2"), SCRATCH)
    for what, text, predicate in PREDICATES:
        ours, theirs = zip(*([measure(argv) for argv in commands(text, predicate)]
                             for _ in range(ROUNDS)))
        for name, target in ("in BPF", 1), ("in all", 0):
            yield Row(f"a call rejected on {what}, {name}", "ns", [one[name] for one in ours],
                      "bpftrace", [one[name] for one in theirs], target)

    for what, text, predicate in PREDICATES[:2]:
        ours_first, theirs_first = alternate(ROUNDS, *(
            partial(first_hit, argv) for argv in commands(text, predicate, "first")))
        yield Row(f"from the command to the first hit, with a filter on {what}", "ms", ours_first,
                  "bpftrace", theirs_first, 2)
