# SPDX-License-Identifier: GPL-2.0
"""A process that forks keeps its uprobes. The kernel's own fix is tested in tests/vm."""

from support import calls, cbuild, probes


def test_no_hit_is_missed_after_a_fork(work):
    probes.mount_tracefs()
    event = f"uprobe:{cbuild.workload('uprobe-forks')}:hit"
    script = f"for i in 1 2 3 4 5 6 7 8; do {cbuild.workload('uprobe-forks')}; done"
    assert calls.stat(work, event, "sh", "-c", script) == {event: 800}
