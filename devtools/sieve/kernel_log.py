# SPDX-License-Identifier: GPL-2.0
"""Decides whether a guest's console shows a fault."""

import re

# The NVRAM of pseries is blank, as its firmware here does not format it.
SPLAT = re.compile(r"WARNING:(?! nvram)|BUG:|Oops|Kernel panic|UBSAN:")
WARNING = re.compile(r"<([0-489]|1[0-2])>")  # from the kernel, or written to /dev/kmsg
# What a kernel says when the emulator under it is slow.
SLOW = re.compile(r"hrtimer: interrupt took|clocksource|TSC|sched: .*(throttling|replenish)|"
                  r"perf: interrupt took too long|NMI handler .* took too long|"
                  r"workqueue: .* hogged CPU|sched_clock")
# What it says when one of upstream's own tests looks for tracefs in the old place.
OLD_PATH = "Automounting of tracing to debugfs is deprecated"
# What s390's driver says when a test fills its buffer on purpose.
AUX_FULL = "for the diagnostic-sampling mode is full"


def faults(log: str, booted_at: int) -> str:
    """The log from its first fault on, or "". While booting, only a splat counts."""
    offset = 0
    for line in log.splitlines(keepends=True):
        if SPLAT.search(line) or (offset >= booted_at and WARNING.match(line)
                                  and not SLOW.search(line) and OLD_PATH not in line
                                  and AUX_FULL not in line):
            return log[offset:]
        offset += len(line)
    return ""
