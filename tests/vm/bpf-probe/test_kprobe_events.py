# SPDX-License-Identifier: GPL-2.0
"""kprobe:FUNC and kretprobe:FUNC."""

import re

from support import PERF, calls, cbuild, probes, run

# Twenty shells wait at once, which is more than a kretprobe follows by default.
NESTED = 'f() { [ $1 = 0 ] || (f $(($1 - 1)); :); }; f 20; exec "$0"'


def test_calls_returns_and_lines(guest, work):
    probes.copy_vmlinux(guest.kernel / "vmlinux", work / "vmlinux", ("fs/read_write.c",))
    done = guest.run(["perf", "stat", "-x|", "--vmlinux", "vmlinux", "-e",
                      "kprobe:vfs_write:k,kretprobe:vfs_write,k:vfs_write@fs/read_write.c",
                      "-e", "k:atomic_notifier_call_chain*",
                      "-e", "k:kernel_wait4,kr:kernel_wait4,k:perf_tp_event", "sh", "-c", NESTED,
                      cbuild.workload("probe-syscalls", "-static")], cwd=work, check=True)
    counts = calls.counts(done.stderr)
    assert [counts[name] for name in ("kprobe:vfs_write", "kretprobe:vfs_write",
                                      "k:vfs_write@fs/read_write.c")] == [2, 2, 2]
    assert counts["kr:kernel_wait4"] == counts["k:kernel_wait4"] >= 20
    # The handler of every other probe calls it.
    assert re.findall(r"the kernel missed [1-9]\d* (\w+ of \w+)", done.stderr) == [
        "hits of perf_tp_event"]
    assert "k:atomic_notifier_call_chain_is_empty" in counts
    assert "*: the kernel will not probe atomic_notifier_call_chain\n" in done.stderr


def test_a_filter_on_each_kind(guest, work):
    guest.run(["perf", "record", "-BNo", "perf.data", "--no-bpf-event", "-e", "kprobe:vfs_write",
               "--filter", "arg2 == 11", "-e", "kretprobe:vfs_write", "--filter", "retval == 13",
               cbuild.workload("probe-syscalls", "-static")], cwd=work, check=True)
    text = run(PERF, "script", "-f", "-F", "event,trace", cwd=work, check=True).stdout
    assert [(name, int(value, 0)) for name, value in re.findall(r"(\S+): \(.*=(\w+)", text)] == [
        ("kprobe:vfs_write", 11), ("kretprobe:vfs_write", 13)]
    assert "perf_call_probe" not in guest.run("cat /sys/kernel/tracing/kprobe_events",
                                              check=True).stdout


def test_a_function_that_the_kernel_will_not_probe(guest):
    done = guest.run("perf stat -e kprobe:do_int3 true")
    assert done.returncode and "the kernel will not probe do_int3" in done.stderr
