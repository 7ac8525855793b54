# SPDX-License-Identifier: GPL-2.0
"""perf script --folded, against the stacks in the text of perf script."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from oracles.folded import parse, printed, rebuilt
from simulators.perf_data import Event, Recording
from support import PERF, USER, cbuild, run
from support.s390_perf import perf

PYTHON = ["/usr/bin/python3", "-S", "-c", "import json"]
KNOWN = ("main", "void ns::fill<unsigned int, 30>(char*)", "inlined", "demo::touch")
JIT = 0x10000


def record(path, *words, **options):
    done = run(PERF, "record", "-NB", "--no-bpf-event", "-m", "512", "-o", path, *words,
               check=True, text=False, **options)
    return done.stdout if path == "-" else path


@pytest.fixture(scope="module", name="app")
def app_fixture(new_folder):
    app = new_folder() / "app"
    run("g++", "-O1", "-g", "-Wall", "-Werror", "-fno-omit-frame-pointer", "-o", app,
        cbuild.TESTS / "workloads/folded-names.cpp", check=True)
    return app


@pytest.fixture(scope="module", name="faults")
def faults_fixture(app):
    return record(app.parent / "faults.data", "-g", "-e", "page-faults/period=1/u", app)


def known(stacks, frames=KNOWN):
    return sum(weight for stack, weight in stacks.items() if stack[-len(frames):] == frames)


@pytest.mark.parametrize("mode", ["fp", "dwarf,2048", "fp,defer"])
def test_a_known_stack_has_its_count(work, app, mode):
    path = record(work / "data", "--call-graph", mode, "-e", "page-faults/period=1/u", app)
    stacks = printed(path, "--folded", "--no-inline")
    assert stacks == rebuilt(path, "--no-inline")
    assert known(stacks, tuple(name for name in KNOWN if name != "inlined")) == 30


@pytest.mark.parametrize("options", [
    [], ["-G"], ["--max-stack", "2"], ["--stop-bt", "main"], ["--no-demangle", "--no-inline"],
    ["--filter", "dso == app"], ["-S", "demo::touch"]])
def test_options_apply_as_they_do_to_the_text(faults, options):
    assert printed(faults, "--folded", *options) == rebuilt(faults, *options)


def test_an_inlined_function_has_a_frame_and_the_order_is_fixed(faults, work):
    (work / "config").write_text("[call-graph]\norder = caller\n")
    assert known(printed(faults, "--folded", env={"PERF_CONFIG": str(work / "config")})) == 30


@pytest.mark.parametrize("options", ["-g", "--call-graph=fp,defer", "--no-inherit"])
def test_a_real_program_through_a_pipe(work, options):
    (work / "pipe").write_bytes(record("-", options, "-e", "cpu-clock", "-F", "10000", *PYTHON))
    words = ["--no-inline", "--filter", "comm == python3"]
    assert printed(work / "pipe", "--folded", *words, pipe=True) == \
        rebuilt(work / "pipe", *words, pipe=True)


def test_a_pipe_needs_no_i(app):
    pipe = record("-", "-g", "-e", "page-faults/period=1/u", app)
    done = run(PERF, "script", "--folded", input=pipe, text=False, check=True)
    assert known(parse(done.stdout)) == 30


def test_an_interrupt_waits_for_the_rest_of_a_pipe(work):
    recording = Recording([Event("cycles")])
    for time in range(1, 10001):
        recording.sample(time=time)
    data = recording.write(work / "pipe", pipe=True).read_bytes()
    with subprocess.Popen([PERF, "script", "--folded=samples"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as reader:
        # This is more than a pipe holds, so perf is reading samples when it returns.
        reader.stdin.write(data[:len(data) // 2])
        reader.stdin.flush()
        reader.send_signal(signal.SIGINT)
        output, _ = reader.communicate(data[len(data) // 2:], timeout=60)
    assert sum(parse(output).values()) == 10000


def test_counts_are_refused(work):
    run(PERF, "stat", "record", "-o", work / "data", "-e", "page-faults", "true", check=True)
    done = perf("script", "--folded", path=work / "data", check=False)
    assert done.returncode and not done.stdout and "'perf stat', which has no stacks" in done.stderr


def test_a_user_records_and_folds(work, app):
    how = {"user": USER, "cwd": work, "env": {"HOME": str(work)}}
    record(work / "data", "-g", "-e", "page-faults/period=1/u", app, **how)
    assert known(printed(work / "data", "--folded", **how)) == 30


def test_annotations(work, app):
    path = record(work / "data", "-g", "-e", "page-faults/period=1/", app)
    stacks = printed(path, "--folded=annotate")
    assert known(stacks, (*KNOWN[:2], "inlined_[i]", KNOWN[3])) == 30
    assert any(stack[-1].endswith("_[k]") and "execve" in "".join(stack) for stack in stacks)


@pytest.fixture(name="jit")
def jit_fixture(work):
    """jit(NAMES, COMM) is a recording with a sample in each name, whose period is its number."""
    symbols = Path(f"/tmp/perf-{os.getpid()}.map")

    def make(names, comm="vm"):
        symbols.write_bytes(b"".join(b"%x 10 %s\n" % (JIT + 16 * number, name)
                                     for number, name in enumerate(names)))
        recording = Recording([Event("cycles", ("period",))])
        recording.comm(os.getpid(), os.getpid(), comm)
        recording.mmap(os.getpid(), "//anon", JIT, 4096)
        for number in range(len(names)):
            recording.sample(pid=os.getpid(), ip=JIT + 16 * number, time=1, period=number + 1)
        return recording.write(work / "jit.data")

    yield make
    symbols.unlink()


def test_names_are_changed_only_where_a_reader_would_go_wrong(jit):
    names = {
        b"Ljava/io/File;::open(I)V": "Ljava/io/File:::open(I)V",
        b"JS:*fib /app/n.js:1:13": "JS:*fib /app/n.js:1:13",
        b"stub 12": "stub_12",
        b"stub 1.5": "stub_1.5",
        b"spare ": "spare_",
        b"a\tb\rc": "a b c",
        b"%s%n": "%s%n",
        "py::größe€𝄞".encode(): "py::größe€𝄞",
        b"cut\xe2\x82": "cut??",
        b"bad\xc0\xaf\xed\xa0\x80\xff": "bad??????",
    }
    assert printed(jit(list(names), "a b;\n7"), "--folded") == \
        {("a_b:_7", name): number + 1 for number, name in enumerate(names.values())}
    assert printed(jit([b"hot"], ""), "--folded=annotate") == {("[unknown]", "hot_[j]"): 1}


@pytest.fixture(name="two_events")
def two_events_fixture(work):
    recording = Recording([Event("idle", ("period",)), Event("cycles:u", ("period",)),
                           Event("faults/period=1/", ("period",)), Event("idle:k", ("period",)),
                           Event("twin:u", ("period",)), Event("twin:k", ("period",))])
    recording.comm(1, 1, "f")
    recording.comm(1, 2, "f.x")
    recording.mmap(1, "/no/such/lib.so", 0x1000, 0x1000)
    recording.sample(2, ip=0x1000, time=1, period=7)
    for tid, ip, period in (2, 0x1000, 1), (1, 0x1000, 1 << 40), (1, 0x1008, 5), (1, 0x9000, 3):
        recording.sample(1, tid=tid, ip=ip, time=2, period=period)
    recording.sample(2, ip=0x1000, time=3, period=2)
    return lambda pipe=False: recording.write(work / "data", pipe)


@pytest.mark.parametrize("words, lines", [
    ("", f"f;[lib.so] {(1 << 40) + 5}|f;[unknown] 3|f.x;[lib.so] 1"),
    ("=samples", "f;[lib.so] 2|f;[unknown] 1|f.x;[lib.so] 1"),
    ("=samples,no-comm", "[lib.so] 3|[unknown] 1"),
    ("=pid,samples", "f-1;[lib.so] 2|f-1;[unknown] 1|f.x-1;[lib.so] 1"),
    ("=tid,no-comm,samples", "task-1/1;[lib.so] 2|task-1/1;[unknown] 1|task-1/2;[lib.so] 1")])
def test_the_first_event_with_samples_is_printed(two_events, words, lines):
    done = perf("script", f"--folded{words}", path=two_events())
    assert done.stdout.splitlines() == lines.split("|")
    assert "only the stacks of 'cycles:u'" in done.stderr and "'faults/period=1/'" in done.stderr


@pytest.mark.parametrize("pipe", [False, True])
def test_an_event_is_chosen_by_name(two_events, pipe):
    def fold(name, *words):
        return perf("script", "--folded-event", name, *words, path=two_events(pipe), pipe=pipe,
                    check=False)

    assert (parse(fold("faults").raw), fold("faults").stderr) == ({("f", "[lib.so]"): 9}, "")
    assert (fold("idle").stdout, fold("idle").returncode) == ("", 0)
    for done, why in [(fold("fault"), "no event"), (fold("twin"), "more than one event"),
                      (fold("fault", "--pid", "9"), "no event")]:
        assert done.returncode and not done.stdout
        assert done.stderr.count(f"{why} is called") == 1 and "    cycles:u\n" in done.stderr


@pytest.mark.parametrize("words, named", [
    ("-F +pid", "-F"), ("-D", "--dump-raw-trace"), ("--header", "--header"),
    ("--show-mmap-events", "--show-mmap-events"), ("--per-event-dump", "--per-event-dump"),
    ("--no-merge-callchains", "--no-merge-callchains"), ("-g python", "--gen-script"),
    ("-s a.py", "a script"), ("report stackcollapse", "a script"),
    ("--folded=pid,perio", "'perio' is not one of samples,")])
def test_other_output_is_refused(two_events, work, words, named):
    done = run(PERF, "script", "-i", two_events(), "--folded", *words.split(), cwd=work)
    assert (done.returncode, done.stdout) == (129, "")
    assert done.stderr.startswith("Error: --folded") and named in done.stderr.splitlines()[0]
    assert os.listdir(work) == ["data"]
