# SPDX-License-Identifier: GPL-2.0
"""The probes of uprobe:FILE:FUNC are one perf's own, and last as long as it does."""

import contextlib
import os
import select
import signal
import subprocess

import pytest

from support import PERF, calls, run


@contextlib.contextmanager
def running(work, *command):
    """A perf whose workload has started, and goes on until the block ends."""
    with subprocess.Popen(["env", "--default-signal", PERF, *command, "./app", "echo"], cwd=work,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          start_new_session=True) as perf:
        call(perf, b"\n")
        yield perf


def call(perf, byte):
    os.write(perf.stdin.fileno(), byte)
    assert os.read(perf.stdout.fileno(), 1) == byte


def stat(expression):
    return "stat", "-x|", "-e", "u:app:up", "--filter", expression


def watcher_of(perf):
    return os.pidfd_open(int(run("pgrep", "-P", perf.pid, "-x", "perf-cleanup", check=True).stdout))


def wait_for(pidfd):
    assert select.select([pidfd], [], [], 60)[0]
    os.close(pidfd)


@pytest.fixture(autouse=True)
def app(work):
    calls.copy_workload(work)


@pytest.mark.parametrize("command, number", [(("record", "-No", "perf.data"), signal.SIGINT),
                                             (("trace",), signal.SIGHUP)])
def test_a_signal_leaves_neither_trace_event(work, command, number):
    with running(work, *command, "-e", "u:app:up", "--filter", "arg0 == 1") as perf:
        assert len(calls.defined(work)) == 2
        os.killpg(perf.pid, number)
        perf.wait(60)
        assert not calls.defined(work)


def test_the_watcher_cleans_up_after_sigkill(work):
    with running(work, *stat("arg0 == 1")) as perf:
        watcher = watcher_of(perf)
        os.killpg(perf.pid, signal.SIGKILL)
    wait_for(watcher)
    assert not calls.defined(work)


def test_the_next_run_cleans_up_after_both(work):
    with running(work, *stat("arg0 == 1")) as perf:
        watcher = watcher_of(perf)
        signal.pidfd_send_signal(watcher, signal.SIGKILL)
        wait_for(watcher)
        assert len(calls.defined(work)) == 2
        os.killpg(perf.pid, signal.SIGKILL)
    calls.stat(work, "u:app:main")
    assert not calls.defined(work)


def test_two_perfs_on_one_function_keep_their_own_hits(work):
    with running(work, *stat("arg0 == 97")) as first:
        with running(work, *stat("arg0 == 98")) as second:
            for byte in b"abb":
                call(first, bytes([byte]))
                call(second, bytes([byte]))
            assert calls.counts(second.communicate()[1].decode()) == {"u:app:up": 2}
        call(first, b"a")
        call(first, b"a")
        assert calls.counts(first.communicate()[1].decode()) == {"u:app:up": 3}
    assert not calls.defined(work)
