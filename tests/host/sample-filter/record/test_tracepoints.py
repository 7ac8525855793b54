# SPDX-License-Identifier: GPL-2.0
"""Filters on tracepoints: the kernel's own, and ours."""

import fnmatch
import operator
import random
import subprocess
import sys

import pytest

from support import PERF, counts, probes, run
from support.file_filter import script
from support.live_filter import RECORD, samples

ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
          "==": operator.eq, "!=": operator.ne}
NAMES = ["a", "ab", "abc", "b a", "1x", "1", "a[b]", "!a", "a\\", "xab", "a-long-name-15b"]
OFFSETS = [0, 1, 4095, 4096, 2**31, 2**32, 2**32 + 1, 2**40]
WORKLOAD = f"""
import os, sys
file = os.memfd_create("")
for name in {NAMES}:
    open("/proc/self/comm", "w").write(name)
    for offset in {OFFSETS} + [-1]:
        try:
            os.lseek(file, offset, 0)
        except OSError:
            pass
"""


@pytest.fixture(autouse=True)
def tracefs():
    probes.mount_tracefs()


def random_test(rng, number, text):
    """A test on those fields, and what it makes of their values."""
    kind = rng.randrange(5)
    a, b = sorted(rng.choice(OFFSETS + [-22, -2**40]) + rng.randrange(-1, 2) for _ in range(2))
    if kind == 0:
        op = rng.choice(list(ORDERS))
        return f"{number} {op} {a}", lambda n, s: ORDERS[op](n, a)
    if kind == 1:
        return f"{number} in {a}..{b}", lambda n, s: a <= n <= b
    if kind == 2:
        return rng.choice([(f"{number} & {a}", lambda n, s: n & a != 0),
                           (f"{number} in {{{a}, -22}}", lambda n, s: n in (a, -22))])
    name = rng.choice(NAMES)
    glob = rng.choice(["{}*", "*{}", "*{}*", "?{}"]).format(name[:2]) if kind == 3 else name
    quoted = glob.replace("\\", "\\\\")
    return (f'{text} {"~" if kind == 3 else "=="} "{quoted}"',
            lambda n, s: fnmatch.fnmatchcase(s, glob.replace("[", "[[]")))


def random_filter(rng, depth, *fields):
    if not depth:
        return random_test(rng, *fields)
    (left, f), (right, g) = (random_filter(rng, rng.randrange(depth), *fields) for _ in range(2))
    return rng.choice([(f"({left} && {right})", lambda *v: f(*v) and g(*v)),
                       (f"({left} || {right})", lambda *v: f(*v) or g(*v)),
                       (f"not ({left} || {right})", lambda *v: not (f(*v) or g(*v)))])


def test_random_filters_on_one_tracepoint_each_keep_their_own(work):
    rng = random.Random(17)
    filters = [random_filter(rng, n % 3, "args.ret", "comm") for n in range(60)]
    event, workload = ["-e", "syscalls:sys_exit_lseek"], [sys.executable, "-IS", "-c", WORKLOAD]
    run(PERF, *RECORD, "-o", work / "all", *event, *workload, check=True)
    lines = run(PERF, "script", "-i", work / "all", "-F", "comm,trace", check=True).stdout
    hits = [((int(value, 16) ^ 2**63) - 2**63, name.strip())
            for name, value in (line.rsplit(maxsplit=1) for line in lines.splitlines())]
    assert len(hits) > len(NAMES) * len(OFFSETS)

    # The kernel knows no 'args.', so each of them is ours.
    done = run(PERF, *RECORD, "-v", "-o", work / "data", *(
        word for text, _ in filters for word in (*event, "--filter", f"{text}, args.__syscall_nr")
    ), *workload, check=True)
    for (text, holds), found in zip(filters, counts.in_order(done.stderr), strict=True):
        kept = sum(bool(holds(*hit)) for hit in hits)
        assert found == (kept, len(hits) - kept, 0), text
    assert "the kernel refuses" not in done.stderr
    assert done.stderr.count(": the tracepoint's filter\n") > 80 and ": perf\n" in done.stderr


def test_two_recordings_at_once(work):
    def record(name, text):
        return [PERF, *RECORD, "-o", work / name, "-e", "syscalls:sys_enter_write",
                "--filter", text]

    done = run(*record("outer", "count == 5k && comm == dd"), "--", *record("inner", "count < 5k"),
               "--", "dd", "if=/dev/zero", "of=/dev/null", "bs=5k", "count=12k",
               "iflag=count_bytes", "status=none", check=True)
    assert [len(samples(work / name, "tid")) for name in ("outer", "inner")] == [2, 1], done.stderr


def test_the_kernels_own_filter_keeps_its_meaning_and_is_counted(work):
    """To the kernel 010 is octal."""
    done = run(PERF, *RECORD, "-o", work / "data", "-e", "syscalls:sys_enter_write", "--filter",
               "count == 010", "-e", "sched:sched_process_fork", "--filter", "args.child_pid > 1",
               "sh", "-c", "printf 12345678; /bin/printf 1234567890; true", check=True)
    assert counts.summary(done.stderr) == {"syscalls:sys_enter_write": (1, 1, 0),
                                           "sched:sched_process_fork": (1, 0, 0)}
    assert len(script(work / "data", "tid", "count == 8")) == 1


def test_other_tasks_and_paused_times_are_not_counted_as_drops(work):
    with subprocess.Popen(["dd", "if=/dev/zero", "of=/dev/null", "bs=1"]) as other:
        done = run(PERF, *RECORD, "-o", work / "data", "-D", "-1", "-e", "syscalls:sys_enter_write",
                   "--filter", "count > 1k", "sh", "-c", "echo; sleep 0.05")
        other.kill()
    assert counts.only(done.stderr) == (0, 0, 0)


def test_a_tracepoint_that_counts_time_is_left_to_perf(work):
    done = run(PERF, *RECORD, "-o", work / "data", "-e", "sched:sched_stat_runtime",
               "-e", "sched:sched_stat_runtime", "--filter", "runtime > 100s", "sleep", "0.01",
               check=True)
    unfiltered, filtered = counts.in_order(done.stderr)
    assert filtered == (0, unfiltered.kept, 0) != (0, 0, 0)


@pytest.mark.parametrize("text, said", [
    ("prev_stat == 1", "unknown field 'prev_stat'\n    prev_stat == 1\n"
                       "    ^~~~~~~~~ did you mean 'prev_state'? sched:sched_switch has prev_comm"),
    ("uid == 0 && prev_pid < 1k", "on a tracepoint the kernel cannot"),
])
def test_mistakes(work, text, said):
    done = run(PERF, *RECORD, "-a", "-e", "sched:sched_switch", "--filter", text, "true", cwd=work)
    assert done.returncode and said in done.stderr and not list(work.iterdir())
