# SPDX-License-Identifier: GPL-2.0
"""A BPF program's probes last as long as perf does, however it ends."""

import contextlib
import os
import signal
import subprocess

import pytest

from support import PERF, probes, run


@contextlib.contextmanager
def running(work, *command):
    """A perf whose workload has started, and goes on until the block ends."""
    probes.mount_tracefs()
    # A background job or nohup leaves some signals ignored.
    with subprocess.Popen(["env", "--default-signal", PERF, *command, "-e", "p.c", "--",
                           "sh", "-c", "echo; exec cat"],
                          cwd=work, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, start_new_session=True) as perf:
        assert perf.stdout.readline() == b"\n"
        yield perf


RECORD = ("record", "-No", "first.data")


@pytest.mark.parametrize("command, number", [
    *((RECORD, number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP,
                                      signal.SIGQUIT)),
    ((*RECORD, "-a", "--threads"), signal.SIGHUP),
    (("stat",), signal.SIGINT), (("stat",), signal.SIGTERM),
    (("trace",), signal.SIGINT), (("trace",), signal.SIGTERM),
])
def test_a_signal_leaves_no_probe(work, command, number):
    probes.uprobe(work / "p.c", "same_place n")
    with running(work, *command) as perf:
        assert probes.defined() == ["f", "f_1"]
        os.killpg(perf.pid, number)
        perf.wait(60)
        assert not probes.defined()


def test_what_a_killed_perf_left_is_replaced(work):
    probes.uprobe(work / "p.c", "same_place n")
    with running(work, *RECORD) as perf:
        perf.kill()
    assert probes.defined() == ["f", "f_1"]

    probes.uprobe(work / "p.c", "narrow i", "a == 5")
    probes.record(work, "-e", "p.c", check=True)
    assert probes.samples(work / "perf.data") == {"f": ["i=5"]}
    assert not probes.defined()


def test_a_running_perf_keeps_its_name(work):
    probes.uprobe(work / "p.c", "narrow i", "0")
    with running(work, *RECORD):
        done = probes.record(work, "-e", "p.c")
        assert done.returncode and "already exists and is in use" in done.stderr
        assert "force=yes" in done.stderr

        probes.uprobe(work / "forced.c", "narrow i", "a == 5", options="force=yes;")
        probes.record(work, "-e", "forced.c", check=True)
        assert run(PERF, "evlist", "-i", work / "perf.data").stdout.split()[0] == \
            "perf_bpf_probe:f_1"
        assert probes.samples(work / "perf.data") == {"f": ["i=5"]}
        assert probes.defined() == ["f"]
    assert not probes.defined()


def test_a_probe_that_is_added_but_not_yet_open_is_not_stale(work):
    """Here the second object stands for a second perf that starts at the same moment."""
    probes.uprobe(work / "p.c", "narrow i")
    done = probes.record(work, "-e", "p.c", "-e", "p.c")
    assert done.returncode and "already exists and is in use" in done.stderr
    assert not probes.defined()
