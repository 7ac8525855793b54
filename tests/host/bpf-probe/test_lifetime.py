# SPDX-License-Identifier: GPL-2.0
"""A BPF program's probes last as long as perf does, however it ends."""

import contextlib
import fcntl
import os
import pty
import select
import signal
import subprocess

import pytest

from support import PERF, probes, run


@contextlib.contextmanager
def running(work, *command, core=0):
    """A perf whose workload has started, and goes on until the block ends."""
    probes.mount_tracefs()
    # A background job or nohup leaves some signals ignored.
    with subprocess.Popen(["prlimit", f"--core={core}:", "env", "--default-signal", PERF, *command,
                           "-e", "p.c", "--", "cat"],
                          cwd=work, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, start_new_session=True) as perf:
        # No shell: one that is about to exec catches SIGINT and forgets it.
        os.write(perf.stdin.fileno(), b"\n")
        assert perf.stdout.readline() == b"\n"
        yield perf


@contextlib.contextmanager
def watcher_of(perf):
    """The id of the process that cleans up after `perf`. Leaving the block waits for its end."""
    pid = int(run("pgrep", "-P", perf.pid, "-x", "perf-cleanup", check=True).stdout)
    pidfd = os.pidfd_open(pid)
    try:
        yield pid
        assert select.select([pidfd], [], [], 60)[0]
    finally:
        os.close(pidfd)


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


@pytest.mark.parametrize("command, number", [
    (RECORD, signal.SIGHUP), (RECORD, signal.SIGQUIT), (RECORD, signal.SIGTERM),
    (RECORD, signal.SIGINT), (("stat",), signal.SIGTERM), (("trace",), signal.SIGPIPE),
])
def test_perf_still_dies_of_the_signal(work, command, number):
    probes.uprobe(work / "p.c", "tick")
    with running(work, *command) as perf:
        os.killpg(perf.pid, number)
        assert perf.wait(60) == -number
        assert not probes.defined()


@pytest.mark.parametrize("command, number, kill", [
    (RECORD, signal.SIGKILL, os.kill), (RECORD, signal.SIGKILL, os.killpg),
    (("stat",), signal.SIGKILL, os.kill), (("trace",), signal.SIGKILL, os.kill),
    (RECORD, signal.SIGSEGV, os.kill), (("stat",), signal.SIGBUS, os.kill),
])
def test_sigkill_or_a_crash_leaves_no_probe(work, command, number, kill):
    """Unless its group is killed, the workload lives on, and must not hold anything up."""
    probes.uprobe(work / "p.c", "same_place n")
    with running(work, *command) as perf:
        with watcher_of(perf):
            assert probes.defined() == ["f", "f_1"]
            kill(perf.pid, number)
            assert perf.wait(60) == -number
        assert not probes.defined()


@pytest.mark.parametrize("core", [0, 4096])
def test_sigquit_is_caught_only_if_it_dumps_no_core(work, core):
    """The watcher is stopped, and must not keep perf from ending."""
    probes.uprobe(work / "p.c", "tick")
    with running(work, "stat", core=core) as perf:
        caught = int(run("ps", "-o", "caught=", perf.pid, check=True).stdout, 16)
        assert caught >> signal.SIGQUIT - 1 & 1 == (not core)
        with watcher_of(perf) as watcher:
            os.kill(watcher, signal.SIGSTOP)
            perf.send_signal(signal.SIGQUIT)
            try:
                assert perf.wait(60) == -signal.SIGQUIT
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(watcher, signal.SIGCONT)
        assert not probes.defined()


@pytest.mark.parametrize("command, statuses", [
    (RECORD, {-signal.SIGINT}), (("stat",), {-signal.SIGINT, 128 + signal.SIGINT, 0})])
def test_ctrl_c_waits_for_a_probe_that_another_process_has_open(work, command, statuses):
    """The status of perf stat depends on whether it or its workload sees the signal first."""
    probes.uprobe(work / "p.c", "tick")
    with running(work, *command) as perf, subprocess.Popen(
            [PERF, "stat", "-e", "perf_bpf_probe:f", "sh", "-c", "echo; exec cat"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as other:
        assert other.stdout.readline() == b"\n"
        os.killpg(perf.pid, signal.SIGINT)
        while "--wait-for" not in run("ps", "-ww", "-o", "args=", perf.pid).stdout:
            assert perf.poll() is None
        other.stdin.close()
        assert perf.wait(60) in statuses
        assert not probes.defined()


def test_a_signal_while_the_workload_is_forked(work):
    """strace sends it as perf waits for the child, which has copies of all descriptors."""
    probes.mount_tracefs()
    probes.uprobe(work / "p.c", "tick")
    traced = ["strace", "-o", "calls", "-e", "trace=fcntl"]
    run(*traced, PERF, "stat", "-e", "p.c", "true", cwd=work, check=True)
    calls = (work / "calls").read_text()
    nth = calls[:calls.rindex("F_SETFD, FD_CLOEXEC")].count("fcntl(")
    done = run("env", "--default-signal", *traced, "-e",
               f"inject=fcntl:signal=HUP:error=EINTR:when={nth}",
               PERF, "stat", "-e", "p.c", "touch", "ran", cwd=work)
    assert done.returncode == -signal.SIGHUP and not (work / "ran").exists()
    assert not probes.defined()


@pytest.mark.parametrize("closed", [">&- 2>&-", "<&- >&- 2>&-"])
def test_closed_standard_files(work, closed):
    """perf's own descriptors then get those numbers, and the watcher must not keep them."""
    probes.mount_tracefs()
    probes.uprobe(work / "p.c", "tick")
    probes.uprobe(work / "q.c", "tick", options="force=yes;")
    done = run("timeout", "-sKILL", "60", "sh", "-c", f'exec "$@" {closed}', "sh", PERF, "stat",
               "-o", "counts", "-e", "p.c", "-e", "q.c", "true", cwd=work)
    assert done.returncode == 0 and "perf_bpf_probe:f_1" in (work / "counts").read_text()
    assert not probes.defined()


def test_exit_with_the_events_open(work):
    """perf top's full-screen interface calls exit(0) from its signal handler."""
    probes.mount_tracefs()
    probes.uprobe(work / "p.c", "tick")
    screen, terminal = pty.openpty()
    with subprocess.Popen([PERF, "top", "--tui", "-e", "p.c"], cwd=work, stdin=terminal,
                          stdout=terminal, stderr=terminal, start_new_session=True,
                          env={**os.environ, "TERM": "xterm", "PERF_CONFIG": "/dev/null"}) as top:
        os.close(terminal)
        shown = b""
        while b"Samples" not in shown:
            run(probes.arguments_workload(), check=True)
            shown += os.read(screen, 4096)
        assert probes.defined() == ["f"]
        top.terminate()
        assert top.wait(60) == 0
        assert not probes.defined()
    os.close(screen)


def test_the_watcher_holds_none_of_perfs_files(work):
    probes.uprobe(work / "p.c", "tick")
    with running(work, *RECORD) as perf, watcher_of(perf) as watcher:
        # It has closed them once it waits for names.
        while not run("ps", "-o", "state=", watcher, check=True).stdout.startswith("S"):
            pass
        files = sorted(os.readlink(fd.path).split(":")[0]
                       for fd in os.scandir(f"/proc/{watcher}/fd"))
        perf.stdin.close()
        assert perf.wait(60) == 0
        assert not os.path.exists(f"/proc/{watcher}")
    assert files == ["/dev/null", "socket"]


def test_losing_the_watcher_does_not_end_the_recording(work):
    probes.uprobe(work / "p.c", "narrow i", "a == 5")
    script = 'kill -KILL $(pgrep -P $PPID -x perf-cleanup) && "$0"; exit 7'
    done = probes.record(work, "-e", "p.c",
                         workload=["sh", "-c", script, probes.arguments_workload()])
    assert done.returncode == 7, done.stderr
    assert probes.samples(work / "perf.data") == {"f": ["i=5"]}
    assert not probes.defined()


def test_the_watcher_spares_a_name_that_another_perf_has_taken(work):
    """The lock on the probe's id file stands for that perf."""
    probes.uprobe(work / "p.c", "tick")
    with running(work, "stat") as perf, contextlib.ExitStack() as stack:
        with watcher_of(perf):
            names = os.open(probes.TRACEFS, os.O_RDONLY)
            fcntl.flock(names, fcntl.LOCK_EX)
            perf.kill()
            perf.wait(60)
            fcntl.flock(stack.enter_context(open(probes.TRACEFS / "events/perf_bpf_probe/f/id")),
                        fcntl.LOCK_EX)
            os.close(names)
        assert probes.defined() == ["f"]
    probes.record(work, "-e", "p.c", check=True)
    assert not probes.defined()


def test_what_a_killed_perf_and_watcher_left_is_replaced(work):
    probes.uprobe(work / "p.c", "same_place n")
    with running(work, *RECORD) as perf:
        with watcher_of(perf) as watcher:
            os.kill(watcher, signal.SIGKILL)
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
