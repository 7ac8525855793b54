# SPDX-License-Identifier: GPL-2.0
"""Runs perf on events such as uprobe:FILE:FUNC."""

import functools
import os
import re

from . import PERF, cbuild, probes, programs, run

SOURCE = cbuild.TESTS / "workloads/call-names.cpp"


@functools.cache
def _workload():
    return programs.built("call-names", "g++", "-O2", "-g", SOURCE)


def copy_workload(folder, name="app"):
    """A copy is a file that no other test has a probe on."""
    probes.mount_tracefs()
    (folder / name).write_bytes(_workload().read_bytes())
    os.chmod(folder / name, 0o755)
    return folder / name


def counts(text):
    """Each event's count, from the output of 'perf stat -x|'."""
    found = re.findall(r"^(\d+)\|\|([^|]+)\|", text, re.M)
    assert len(dict((name, 0) for _, name in found)) == len(found), text
    return {name: int(count) for count, name in found}


def stat(folder, events, *command, **options):
    return counts(run(PERF, "stat", "-x|", "-e", events, *(command or ["./app"]), cwd=folder,
                      check=True, **options).stderr)


def defined(folder):
    """The names of this machine's probes on files in `folder`."""
    return re.findall(rf"perf_call_probe/(\w+) {re.escape(str(folder))}/",
                      (probes.TRACEFS / "uprobe_events").read_text())
