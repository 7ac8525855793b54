# SPDX-License-Identifier: GPL-2.0
"""Filters on tracepoints: the kernel's own, and ours."""

import fnmatch
import operator
import random
import re
import subprocess
import sys

import pytest

from support import PERF, calls, counts, probes, run
from support.file_filter import script
from support.live_filter import RECORD, samples

ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
          "==": operator.eq, "!=": operator.ne}
NAMES = ["a", "ab", "abc", "b a", "1x", "1", "a[b]", "!a", "a\\", "xab", "a-long-name-15b"]
NUMBERS = [0, 1, 5, 4095, 4096, 2**31 - 1, 2**31, 2**32 + 1, 2**40, -1, -100, -2**31, -2**40]
INTS = [number for number in NUMBERS if -2**31 <= number < 2**31]
# Python itself makes none of these calls.
WORKLOAD = f"""
import os
file = os.memfd_create("")
def attempt(call, *args):
    try:
        call(*args)
    except OSError:
        pass
for name in {NAMES}:
    open("/proc/self/comm", "w").write(name)
    for number in {NUMBERS}:
        attempt(os.ftruncate, file, number)
    for number in {INTS}:
        attempt(os.getpgid, number)
"""
# A long as the kernel has it, and an off_t and a pid_t, which it has as unsigned words.
FIELDS = {("sys_exit_ftruncate", "ret"): [-22 * (number < 0) for number in NUMBERS],
          ("sys_enter_ftruncate", "length"): NUMBERS, ("sys_enter_getpgid", "pid"): INTS}


@pytest.fixture(autouse=True)
def tracefs():
    probes.mount_tracefs()


def random_test(rng, number, text):
    """A test on those fields, and what it makes of their values."""
    kind = rng.randrange(5)
    a, b = sorted(rng.choice(NUMBERS + [-22]) + rng.randrange(-1, 2) for _ in range(2))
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
    cases = [(event, *random_filter(rng, number % 3, f"args.{field}", "comm"), values)
             for (event, field), values in FIELDS.items() for number in range(40)]
    # The kernel knows no 'args.', so each of them is ours.
    done = run(PERF, *RECORD, "-v", "-m", "4M", "-o", work / "data", *(
        word for event, text, *_ in cases
        for word in ("-e", f"syscalls:{event}", "--filter", f"{text}, args.__syscall_nr")
    ), sys.executable, "-IS", "-c", WORKLOAD, check=True)

    for (_, text, holds, values), found in zip(cases, counts.in_order(done.stderr), strict=True):
        kept = sum(bool(holds(value, name)) for value in values for name in NAMES)
        assert found == (kept, len(values) * len(NAMES) - kept, 0), text
    # The kernel has a page for the text.
    assert all(len(text) > 4000 for text in re.findall("the kernel refuses: (.*)", done.stderr))
    assert done.stderr.count(": the tracepoint's filter\n") > 160 and ": perf\n" in done.stderr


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


def test_tracepoints_whose_count_is_not_that_of_their_samples_are_left_to_perf(work):
    events = ["-e", "sched:sched_stat_runtime,sched:sched_waking"]
    done = run(PERF, *RECORD, "-o", work / "data", *events, *events, "--filter", "args.pid < 0",
               "sh", "-c", "sleep 0.01; sleep 0.01", check=True)
    *unfiltered, runtime, waking = counts.in_order(done.stderr)
    assert [runtime, waking] == [(0, count.kept, 0) for count in unfiltered]
    assert runtime.dropped and waking.dropped


def test_hits_are_not_given_as_drops_where_few_are_samples(work):
    done = run(PERF, *RECORD, "-o", work / "data", "-F", "100", "-e", "syscalls:sys_enter_write",
               "--filter", "count > 1k", "echo", check=True)
    assert "0 dropped, 0 lost (the drops of the kernel's filter go uncounted)" in done.stderr


def test_one_option_is_in_one_language(work):
    """Only the second has a 'ret', and only to the kernel is 'dfd' never negative."""
    done = run(PERF, "stat", "-x|", "-e", "syscalls:sys_enter_write,syscalls:sys_exit_write",
               "--filter", "ret == 4", "-e", "syscalls:sys_enter_mkdirat", "--filter", "dfd < 0",
               "echo", "abc", check=True)
    assert list(calls.counts(done.stderr).values()) == [0, 1, 0]
    assert done.stderr.count("Warning") == 1 and "write args.dfd" in done.stderr


def test_perf_trace_keeps_its_names_for_values(work):
    def trace(text):
        return run(PERF, "trace", "-e", "syscalls:sys_enter_mmap", "--filter", text, "true").stderr

    assert "flags: PRIVATE|ANONYMOUS" in trace("flags == PRIVATE|ANONYMOUS && len > 1")
    assert "'flags' is a number, and 'PRIVATE' is not" in trace("flags == PRIVATE && len > 8k")


@pytest.mark.parametrize("text, said", [
    ("prev_stat == 1", "unknown field 'prev_stat'\n    prev_stat == 1\n"
                       "    ^~~~~~~~~ did you mean 'prev_state'? sched:sched_switch has prev_comm"),
    ("uid == 0 && prev_pid < 1k", "on a tracepoint the kernel cannot"),
])
def test_mistakes(work, text, said):
    done = run(PERF, *RECORD, "-a", "-e", "sched:sched_switch", "--filter", text, "true", cwd=work)
    assert done.returncode and said in done.stderr and not list(work.iterdir())
