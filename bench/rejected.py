# SPDX-License-Identifier: GPL-2.0
"""What a rejected sample costs, in instructions, in a guest under QEMU's -icount."""

from typing import Iterator

from harness import SCRATCH, Row
from sieve import arch, boot, command
from sieve.vm import Machine
from support import cbuild

ROUNDS = 3
DEPTHS = (30, 5, 100)
MODEL = "/sys/kernel/debug/ibs_model"
# Upstream's filter takes the verifier minutes in such a guest.
TIMEOUT = 3600

# Each round replays ops that neither load nor store, and prints the instructions spent in the
# driver's handler and the number of interrupts.
IBS_ROUNDS = f"""
for round in $(seq {ROUNDS}); do
    echo replay >{MODEL}/mode
    "$1" 30 {MODEL}/play
    cat {MODEL}/op/cycles {MODEL}/op/raised | xargs
done
echo free >{MODEL}/mode
"""


def _table(guest: Machine, *argv: str) -> list[list[float]]:
    text = guest.run(argv, timeout=TIMEOUT, check=True).stdout
    return [[float(word) for word in line.split()] for line in text.splitlines()]


def _record(guest: Machine, perf: str, *arguments: str) -> list[list[float]]:
    return _table(guest, perf, "record", "-B", "-o", "/tmp/perf.data", "-g", *arguments)


def _page_faults(guest: Machine) -> Iterator[Row]:
    workload = [str(cbuild.workload("deep-faults", "-fno-omit-frame-pointer")), str(ROUNDS),
                *map(str, DEPTHS)]
    bare = _table(guest, *workload)
    ours, theirs = (_record(guest, perf, "-e", "page-faults", "-c", "1", "--filter", "ip == 1",
                            *workload) for perf in ("perf", "perf-upstream"))
    for column, depth in enumerate(DEPTHS):
        added = [[row[column] - base[column] for row, base in zip(table, bare)]
                 for table in (ours, theirs)]
        yield Row(f"a rejected page fault, `-g`, {depth} frames", "insns", added[0],
                  "upstream", added[1], 7 if depth == 30 else 0)


def _names(guest: Machine) -> Iterator[Row]:
    """The faults are in the program, or in its library, and the filter wants another function."""
    flags = ("-fno-omit-frame-pointer",)
    library = cbuild.workload("deep-faults", *flags, "-shared", "-fPIC", name="libdeep.so")
    programs = {"the program": cbuild.workload("deep-faults", *flags),
                "a library": cbuild.workload("empty", "-Wl,--no-as-needed", str(library),
                                             name="deep-in-library")}
    for (where, program), limit in zip(programs.items(), (500, 1200)):
        workload = [str(program), str(ROUNDS), "30"]
        bare = _table(guest, *workload)
        ours = _record(guest, "perf", "-e", "page-faults:u", "-c", "1", "--filter", "sym == qsort",
                       *workload)
        yield Row(f"a page fault in {where} rejected by `sym`, `-g`", "insns",
                  [row[0] - base[0] for row, base in zip(ours, bare)], "the limit",
                  [limit] * ROUNDS, 1)


def _ibs(guest: Machine) -> Iterator[Row]:
    player = str(cbuild.workload("deep-replay", "-fno-omit-frame-pointer"))

    def cost(perf: str, *event: str) -> list[float]:
        rounds = _record(guest, perf, "-d", "-c", "65536", "-e", *event,
                         "sh", "-c", IBS_ROUNDS, "-", player)
        return [instructions / raised for instructions, raised in rounds]

    loads = ("--filter", "mem_op == load")
    theirs = cost("perf-upstream", "ibs_op//", *loads)
    yield Row("a non-load IBS op, `-d -g`, by `ldop`", "insns", cost("perf", "ibs_op/ldop=1/"),
              "upstream", theirs, 5)
    # Without swfilt, perf cannot hand the test to the driver.
    yield Row("a non-load IBS op, `-d -g`, by an early filter", "insns",
              cost("perf", "ibs_op/swfilt=0/", *loads), "upstream", theirs, 3)


def run() -> Iterator[Row]:
    x86 = arch.lookup("x86_64")
    with Machine(x86, boot.kernel_folder(x86, stock=False), SCRATCH, icount=True) as guest:
        command.say("Upstream's filter takes minutes to load in this guest, twice")
        yield from _page_faults(guest)
        yield from _names(guest)
        yield from _ibs(guest)
