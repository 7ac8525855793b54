# SPDX-License-Identifier: GPL-2.0
"""The manual's examples on uprobes, and the case in 'perf test'."""

import pytest

from support import BUILD, TREE, probe_manual, probes, run

PATH = {"PATH": f"{BUILD}:/usr/bin:/bin"}


@pytest.mark.parametrize("program", ["big.c", "api.c", "failed.c"])
def test_example(work, program):
    probes.mount_tracefs()
    probe_manual.check_example(program, work, lambda text: run(
        "sh", "-c", f"gcc -O2 -g server.c -o server && {text}", cwd=work,
        env={**PATH, "HOME": str(work)}))


def test_perf_test(work):
    probes.mount_tracefs()
    run(TREE / "tools/perf/tests/shell/bpf_probe.sh", cwd=work, env=PATH, check=True)
