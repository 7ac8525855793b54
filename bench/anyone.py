# SPDX-License-Identifier: GPL-2.0
"""What a rejected sample costs an ordinary user, beside root."""

from typing import Iterator

from harness import Row
from in_guest import MODEL, boot_guest, faulting_programs, ibs_op, page_fault, registers_of
from simulators import ibs
from support import USER

AS_USER = ("setpriv", f"--reuid={USER}", f"--regid={USER}", "--clear-groups", "perf")
# Left to itself, root's perf takes classic BPF too, for all but the first of these filters.
WITH_EBPF = ("env", "PERF_TEST_NO_SAMPLE_FILTER=1", "perf")
TARGET = 1 / 1.1

IBS_FILTER = ("ibs_op//u", "--filter", "sym == main && ibs.dc_miss && weight > 200")
# The ops are in another function.
LOADS = {"`ibs.dc_miss`": ibs.op(0, load=True, addr=0x7000),
         "`sym`": ibs.op(0, load=True, addr=0x7000, level="ram", latency=300)}


def run() -> Iterator[Row]:
    programs = faulting_programs()
    faults = [("a page fault rejected by `ip`", programs["the program"], "ip == 1"),
              *((f"a page fault in {where} rejected by `sym`", program, "sym == qsort")
                for where, program in programs.items())]

    with boot_guest() as guest:
        for measure, program, text in faults:
            (user,), (root,) = (page_fault(guest, perf, program, "page-faults:u", "--filter", text)
                                for perf in (AS_USER, WITH_EBPF))
            yield Row(f"{measure}, as a user", "insns", user, "root's eBPF", root, TARGET)

        guest.run(f"chmod a+x {MODEL}/.. && chmod -R a+rwX {MODEL}", check=True)
        for test, op in LOADS.items():
            user, root, ebpf = (ibs_op(guest, perf, *IBS_FILTER, registers=registers_of(op))
                                for perf in (AS_USER, ["perf"], WITH_EBPF))
            measure = f"an IBS load rejected by {test}, as a user"
            yield Row(measure, "insns", user, "root", root, TARGET)
            yield Row(measure, "insns", user, "root's eBPF", ebpf, TARGET)
