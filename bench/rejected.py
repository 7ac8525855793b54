# SPDX-License-Identifier: GPL-2.0
"""What a rejected sample costs root, beside upstream's filter."""

from typing import Iterator

from harness import Row
from in_guest import ROUNDS, boot_guest, faulting_programs, ibs_op, page_fault, registers_of
from sieve import command
from sieve.vm import Machine
from simulators import ibs

DEPTHS = (30, 5, 100)


def _page_faults(guest: Machine) -> Iterator[Row]:
    ours, theirs = (page_fault(guest, [perf], faulting_programs()["the program"], "page-faults",
                               "--filter", "ip == 1", depths=DEPTHS)
                    for perf in ("perf", "perf-upstream"))
    for column, depth in enumerate(DEPTHS):
        yield Row(f"a rejected page fault, `-g`, {depth} frames", "insns", ours[column],
                  "upstream", theirs[column], 7 if depth == 30 else 0)


def _names(guest: Machine) -> Iterator[Row]:
    """The faults are in the program, or in its library, and the filter wants another function."""
    for (where, program), limit in zip(faulting_programs().items(), (500, 1200)):
        ours, = page_fault(guest, ["perf"], program, "page-faults:u", "--filter", "sym == qsort")
        yield Row(f"a page fault in {where} rejected by `sym`, `-g`", "insns", ours, "the limit",
                  [limit] * ROUNDS, 1)


def _ibs(guest: Machine) -> Iterator[Row]:
    loads = ("--filter", "mem_op == load")
    theirs = ibs_op(guest, ["perf-upstream"], "ibs_op//", *loads)
    by_driver = ibs_op(guest, ["perf"], "ibs_op/ldop=1/")
    yield Row("a non-load IBS op, `-d -g`, by `ldop`", "insns", by_driver, "upstream", theirs, 5)
    # Without swfilt, perf cannot hand the test to the driver.
    yield Row("a non-load IBS op, `-d -g`, by an early filter", "insns",
              ibs_op(guest, ["perf"], "ibs_op/swfilt=0/", *loads), "upstream", theirs, 3)

    hit = registers_of(ibs.op(0, load=True, addr=0x7000))
    for event, text in (("ibs_op//", "weight > 200"), ("ibs_op//", "ibs.dc_miss"),
                        ("ibs_op//u", "ibs.dc_miss && weight > 200")):
        yield Row(f"an IBS load, `{event}`, rejected by `{text}`", "insns",
                  ibs_op(guest, ["perf"], event, "--filter", text, registers=hit),
                  "our `ldop`", by_driver, 1 / 1.6)


def run() -> Iterator[Row]:
    with boot_guest() as guest:
        command.say("Upstream's filter takes minutes to load in this guest, twice")
        yield from _page_faults(guest)
        yield from _names(guest)
        yield from _ibs(guest)
