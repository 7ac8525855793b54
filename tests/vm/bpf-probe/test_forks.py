# SPDX-License-Identifier: GPL-2.0
"""A process that forks keeps its uprobes."""

import pytest

from support import calls, cbuild


def test_the_kernel_keeps_them_without_perfs_help(guest):
    done = guest.run(f"{cbuild.workload('uprobe-forks')} "
                     "$(cat /sys/bus/event_source/devices/uprobe/type)", check=True)
    assert done.stdout == "100\n"


@pytest.mark.every_kernel
def test_perf_keeps_them_on_a_kernel_that_must_swap_contexts(debian_guest):
    workload = cbuild.workload("uprobe-forks")
    event = f"uprobe:{workload}:hit"
    done = debian_guest("6.1").run(["perf", "stat", "-x|", "-e", event, "sh", "-c",
                                    f"for i in 1 2 3 4; do {workload}; done"], check=True)
    assert calls.counts(done.stderr) == {event: 400}
