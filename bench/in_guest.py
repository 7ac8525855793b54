# SPDX-License-Identifier: GPL-2.0
"""The instructions that a sample costs, in a guest under QEMU's -icount."""

from pathlib import Path
from typing import Sequence

from harness import SCRATCH
from sieve import arch, boot
from sieve.vm import Machine
from simulators import ibs
from support import cbuild

ROUNDS = 3
MODEL = "/sys/kernel/debug/ibs_model"
FRAME_POINTERS = "-fno-omit-frame-pointer"
# Upstream's filter takes the verifier minutes in such a guest.
TIMEOUT = 3600

# Each round replays ops, and prints the instructions spent in the driver's handler and the number
# of interrupts.
IBS_ROUNDS = f"""
for round in $(seq {ROUNDS}); do
    echo replay >{MODEL}/mode
    "$1" 30 {MODEL}/play "$2"
    cat {MODEL}/op/cycles {MODEL}/op/raised | xargs
done
echo free >{MODEL}/mode
"""


def boot_guest() -> Machine:
    x86 = arch.lookup("x86_64")
    return Machine(x86, boot.kernel_folder(x86, stock=False), SCRATCH, icount=True)


def _table(guest: Machine, *argv: str) -> list[list[float]]:
    text = guest.run(argv, timeout=TIMEOUT, check=True).stdout
    return [[float(word) for word in line.split()] for line in text.splitlines()]


def _record(guest: Machine, perf: Sequence[str], *arguments: str) -> list[list[float]]:
    guest.run("rm -f /tmp/perf.data", check=True)
    return _table(guest, *perf, "record", "-B", "-o", "/tmp/perf.data", "-g", *arguments)


def faulting_programs() -> dict[str, Path]:
    """By where their faults are."""
    library = cbuild.workload("deep-faults", FRAME_POINTERS, "-shared", "-fPIC", name="libdeep.so")
    return {"the program": cbuild.workload("deep-faults", FRAME_POINTERS),
            "a library": cbuild.workload("empty", "-Wl,--no-as-needed", str(library),
                                         name="deep-in-library")}


def page_fault(guest: Machine, perf: Sequence[str], program: Path, *event: str,
               depths: Sequence[int] = (30,)) -> list[list[float]]:
    """For each depth of the stack, what recording adds to a fault in each round."""
    workload = [str(program), str(ROUNDS), *map(str, depths)]
    bare = _table(guest, *workload)
    recorded = _record(guest, perf, "-c", "1", "-e", *event, *workload)
    return [[row[column] - base[column] for row, base in zip(recorded, bare)]
            for column in range(len(depths))]


def registers_of(op: ibs.Record) -> str:
    """For ibs_op(), whose program gives the address itself."""
    return " ".join(f"{name}={value}" for name, value in op.registers.items() if name != "op_rip")


def ibs_op(guest: Machine, perf: Sequence[str], *event: str, registers: str = "") -> list[float]:
    """The cost of an op's interrupt in each round, at 30 frames."""
    player = str(cbuild.workload("deep-replay", FRAME_POINTERS))
    rounds = _record(guest, perf, "-d", "-c", "65536", "-e", *event,
                     "sh", "-c", IBS_ROUNDS, "-", player, registers)
    return [instructions / raised for instructions, raised in rounds]
