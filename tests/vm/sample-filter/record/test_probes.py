# SPDX-License-Identifier: GPL-2.0
"""The manual's filters on probes and tracepoints: on the patched kernel, and on arm64 and s390x."""

import pytest

from support import PERF, probe_filters, run
from support.live_filter import RECORD
from support.probe_filters import CASES

GUESTS = {"x86_64": "guest", "arm64": "arm64_guest", "s390x": "s390x_guest"}


@pytest.fixture(scope="module", params=[
    "x86_64", "arm64", pytest.param("s390x", marks=pytest.mark.slow)])
def recording(request, new_folder):
    folder = new_folder()
    command, env = probe_filters.set_up(folder, request.param)
    events = [word for case in CASES.values() for word in case.options()]
    guest = request.getfixturevalue(GUESTS[request.param])
    guest.run("grep -A1 -E ' (_s?text|do_nanosleep)$' /proc/kallsyms >kallsyms", cwd=folder)
    # On s390x, -g copies the stack.
    done = guest.run(["perf", *RECORD, "-N", "-g", "-m", "8M", "-o", "perf.data", *events,
                      "-e", "syscalls:sys_enter_write", *command], cwd=folder, env=env, check=True)
    return folder, done.stderr


@pytest.mark.parametrize("name", CASES)
def test_the_manuals_filter(recording, name):
    folder, stderr = recording
    probe_filters.check(CASES[name], folder / "perf.data", stderr, "--kallsyms",
                        folder / "kallsyms")


def test_the_file_is_filtered_again(recording):
    done = run(PERF, "script", "-f", "-G", "-F", "comm,event", "--filter", "args.count > 4096",
               "-i", "perf.data", cwd=recording[0], check=True)
    assert [line.split()[1] for line in done.stdout.splitlines() if "logger" in line] == [
        "syscalls:sys_enter_write:", "kprobe:vfs_write:"] * 2
