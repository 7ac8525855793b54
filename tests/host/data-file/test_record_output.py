# SPDX-License-Identifier: GPL-2.0
"""The output of perf record is whole, or else the command fails and the earlier one is intact."""

import os
import re
import shutil
import signal
import subprocess

import pytest

from support import PERF, PERF_UPSTREAM, cbuild, counts, data_file, mishaps, run
from support.data_file import FAULTS, contents, first_pages
from support.file_filter import script
from support.live_filter import RECORD

KEPT = 1000
FORMS = {"plain": [], "compressed": ["-z"], "aio": ["--aio"], "threads": ["--threads"],
         "overwrite": ["--overwrite"], "by name": ["--filter", "comm ~ 'touch*' && sym == touch"],
         "tracepoint": ["-e", "sched:sched_process_exec"], "switching": ["--switch-output=16K"]}


def command(work, *options, pages=2 * KEPT, workload=None):
    return [PERF, *RECORD, "-N", "-o", work / "out", *FAULTS, "--filter", first_pages(KEPT),
            *options, "--", *(workload or [cbuild.workload("touch-pages"), pages])]


def reset(work):
    shutil.rmtree(work)
    work.mkdir()
    (work / "out").write_bytes(b"earlier")


def only_the_output(work):
    """Options for strace, to follow all threads there, and count no other calls."""
    names = ["out", "out.old", "out/data", "out/data.0", "out/data.1"]
    return ["-f", *(word for name in names for word in ("-P", work / name))]


def is_whole(path):
    done = run(PERF, "report", "--stats", "-i", path)
    return not done.returncode and not re.search("truncated|properly terminated", done.stderr)


def check_whole(work, stderr):
    files = [path for path in work.iterdir() if path.name != "out.old"]
    assert (work / "out.old").read_bytes() == b"earlier" and all(map(is_whole, files))
    kept = sum(counts.in_file(path, PERF_UPSTREAM).get("f", [0])[0] for path in files)
    assert kept == counts.summary(stderr)["f"].kept
    return kept


def check_refused(work, done):
    assert done.returncode > 0 and "Captured and wrote" not in done.stderr
    assert (work / "out").read_bytes() == b"earlier"
    for path in work.iterdir():
        assert path.name in ("out", "out.incomplete") or is_whole(path)
    assert (work / "out.incomplete").exists() == ("out.incomplete" in done.stderr)


@pytest.mark.parametrize("form, count", [
    *((form, 1) for form in ("plain", "aio", "threads", "switching")),
    *(pytest.param(form, None, marks=pytest.mark.slow) for form in FORMS)])
def test_a_call_fails(work, form, count):
    argv, scope = command(work, *FORMS[form]), only_the_output(work)
    reset(work)
    done, calls = mishaps.traced(argv, "write,pwrite64,close,rename", *scope)
    assert done.returncode == 0 and check_whole(work, done.stderr) == KEPT

    refused = set()
    for call in mishaps.some(calls, count, form):
        reset(work)
        done, again = mishaps.traced(argv, call.name, *scope, "-e",
                                     f"inject={call.name}:error=EIO:when={call.number}")
        # The number of writes is not the same each time.
        if not any("INJECTED" in one.line for one in again):
            continue
        assert "Input/output error" in done.stderr, call
        check_refused(work, done)
        refused.add(call.name)
    assert refused >= {"write", "close", "rename"}


@pytest.mark.parametrize("name, count", [
    ("INT", 1), ("KILL", 1),
    *(pytest.param(name, 60, marks=pytest.mark.slow) for name in ("INT", "TERM", "HUP", "KILL"))])
def test_a_signal_comes(work, name, count):
    argv = command(work)
    reset(work)
    calls = mishaps.traced(argv, "write,poll,lseek,rename")[1]
    calls = calls[next(n for n, call in enumerate(calls) if call.name == "rename"):]

    for call in mishaps.some(calls, count, name):
        reset(work)
        done = mishaps.with_mishap(argv, call, f"signal={name}")
        assert done.returncode in (0, -signal.Signals["SIG" + name], -signal.SIGTERM), call
        if name != "KILL" or not done.returncode:
            check_whole(work, done.stderr)
            continue
        assert b"earlier" in contents(work).values(), call
        assert not is_whole(work / "out") or len(script(work / "out", "addr")) == KEPT, call


@pytest.mark.parametrize("options", ["", "--aio", "--aio -z", "--threads", "-z"])
@pytest.mark.parametrize("limit", ["mount -t tmpfs -o size=64k none .; cd $PWD", "ulimit -f 128"],
                         ids=["full disk", "size limit"])
def test_no_room_ends_an_endless_workload(work, options, limit):
    endless = ["sh", "-c", 'while :; do "$0" 1000; done', cbuild.workload("touch-pages")]
    done = run("unshare", "-m", "sh", "-c", f'{limit}; echo earlier > out; "$@"; echo $?; cat out; '
               'ls -A; "$1" script -F addr -i out.incomplete | wc -l', "sh",
               *command(work, "-m", "8", *options.split(), workload=endless), cwd=work, timeout=60)
    *words, samples = done.stdout.split()
    assert words == ["255", "earlier", "out", "out.incomplete"] and int(samples) > 100
    assert len(re.findall("No space left|File too large", done.stderr)) == 1
    assert "is truncated" in done.stderr


def test_aio_into_a_pipe_is_refused_at_once(work):
    done = run(*command(work, "--aio", "-o", "-", workload=["touch", work / "ran"]), timeout=60)
    assert done.returncode and "--aio needs a file" in done.stderr and not contents(work)


@pytest.mark.parametrize("options, workload, says", [
    ([], ["no-such-program"], "No such file"), (["-b"], None, "Failure to open")])
def test_a_recording_that_does_not_start_changes_nothing(work, options, workload, says):
    reset(work)
    done = run(*command(work, *options, workload=workload))
    assert done.returncode and says in done.stderr
    assert contents(work) == {"out": b"earlier"}


def test_a_pipe_that_fails_is_found_truncated_and_so_is_its_copy(work):
    done = run(*command(work, "-o", "-", workload=["no-such-program"]), text=False)
    assert done.returncode
    run(PERF, "inject", "-o", work / "out", input=done.stdout, text=False, check=True)
    assert not is_whole(work / "out")


def test_a_second_failure_keeps_the_part_of_the_first(work):
    for limit in 20000, 10000:
        assert run("prlimit", f"--fsize={limit}", *command(work)).returncode
    assert {name: len(data) for name, data in contents(work).items()} == {
        "out.incomplete": 10000, "out.incomplete.old": 20000}


def test_a_hangup_leaves_the_workload_running(work):
    reset(work)
    workload = ["sh", "-c", "kill -HUP $PPID; read line; echo $line"]
    with subprocess.Popen(command(work, workload=workload), stdin=subprocess.PIPE, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as perf:
        assert perf.wait(60) == -signal.SIGHUP
        stdout, stderr = perf.communicate("alive\n")
    assert stdout == "alive\n" and check_whole(work, stderr) == 0


def test_nobody_reads_the_messages(work):
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.call(list(map(str, command(work))), stderr=writer) == 0
    os.close(writer)
    assert is_whole(work / "out") and len(script(work / "out", "addr")) == KEPT


def test_a_workload_that_fails_is_recorded(work):
    reset(work)
    done = run(*command(work, workload=["sh", "-c", "exit 255"]))
    assert done.returncode == 255 and check_whole(work, done.stderr) == 0


def test_quick_switches_lose_no_file(work):
    reset(work)
    done = run(*command(work, "--switch-output=1B", "--no-buffering", "--synth=no", "-m", "512",
                        "--tail-synthesize"), check=True)
    dumps = re.findall(r"Dump (\S+)", done.stderr)
    assert len(set(dumps)) == len(dumps) > 1 and check_whole(work, done.stderr) == KEPT


@pytest.mark.parametrize("pages", [8, 9, 12, 200])
def test_samples_that_do_not_compress(work, pages):
    said = data_file.record(work / "out", "-z", "--call-graph", "dwarf",
                            command=[cbuild.workload("noisy-stack"), pages])
    assert counts.in_file(work / "out", PERF_UPSTREAM)["f"] == counts.only(said)


def test_upstreams_file_of_samples_that_do_not_compress(work):
    """Upstream's perf cannot read it, and may not have written the last block."""
    data_file.record(work / "out", "-z", "--call-graph", "dwarf", binary=PERF_UPSTREAM,
                     command=[cbuild.workload("noisy-stack"), 200])
    assert counts.in_file(work / "out")["f"].kept > 200
