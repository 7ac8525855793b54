# SPDX-License-Identifier: GPL-2.0
"""The output of perf inject is whole, or else the command fails and has changed nothing."""

import os
import pty
import shutil
import signal
import subprocess

import pytest

from support import PERF, PERF_UPSTREAM, USER, cbuild, counts, data_file, mishaps, pin, run
from support.data_file import contents, first_pages
from support.file_filter import script

EARLIER = {"out": b"earlier"}
FILTER = ["--filter", first_pages(20)]
CHANGES = "write,pwrite64,close,rename,linkat,mkdir"
# The options of perf record, whether it writes a pipe, and the options of perf inject
FORMS = {"filtered": ([], False, FILTER), "plain": ([], False, []),
         "compressed": (["-z"], False, FILTER), "from a pipe": ([], True, FILTER),
         "threads": (["--threads", "-z"], False, []),
         "tracepoint": (["-e", "sched:sched_process_exec"], False, FILTER)}


@pytest.fixture(scope="module")
def inputs(new_folder):
    folder = new_folder()
    for name, (options, pipe, _) in FORMS.items():
        data_file.record(folder / name, *options, pages=50, pipe=pipe)
    shutil.copytree(folder / "threads", folder / "with kcore")
    (folder / "with kcore/kcore_dir").mkdir()
    (folder / "with kcore/kcore_dir/kallsyms").write_text("ffffffff81000000 T _text\n")
    return folder


def inject(inputs, form, output="out"):
    return [PERF, "inject", "-i", inputs / form, "-o", output, *FORMS.get(form, [FILTER])[-1]]


def reset(work, files=EARLIER):
    shutil.rmtree(work)
    work.mkdir()
    for name, data in files.items():
        (work / name).write_bytes(data)


def calls_and_result(work, argv, names, **how):
    reset(work)
    done, calls = mishaps.traced(argv, names, cwd=work, **how)
    assert done.returncode == 0, done.stderr
    assert contents(work)["out.old"] == b"earlier" and script(work / "out", "tid")
    return calls, contents(work)


@pytest.mark.parametrize("form, count", [
    *((form, 3) for form in ("filtered", "from a pipe", "with kcore")),
    *(pytest.param(form, None, marks=pytest.mark.slow) for form in [*FORMS, "with kcore"])])
def test_a_call_fails(inputs, work, form, count):
    argv = inject(inputs, form)
    calls, whole = calls_and_result(work, argv, CHANGES, alone=True)
    ours = [call for call in calls if str(work) in call.line or "perf-draft" in call.line
            or '"out"' in call.line]
    assert {"write", "close", "rename", "linkat"} <= {call.name for call in ours}

    for call in mishaps.some(ours, count, form):
        reset(work)
        done = mishaps.with_mishap(argv, call, "error=EIO", cwd=work, alone=True)
        # The last close is that of a second descriptor, through which nothing was written.
        if done.returncode == 0 and call == ours[-1] and call.name == "close":
            assert contents(work) == whole
        else:
            assert done.returncode and "Input/output error" in done.stderr, call
            assert contents(work) == EARLIER, call


@pytest.mark.parametrize("count", [2, pytest.param(150, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", ["INT", "TERM", "HUP", "SEGV", "KILL"])
def test_a_signal_comes(inputs, work, name, count):
    argv, outcomes = inject(inputs, "filtered"), set()
    calls, whole = calls_and_result(work, argv, "write,lseek,rename,linkat")
    calls = calls[next(n for n, call in enumerate(calls) if str(inputs) in call.line):]
    # Nothing can make two renames one step. Other signals wait until both are done.
    if name in ("SEGV", "KILL"):
        calls = calls[:next(n for n, call in enumerate(calls) if call.name == "linkat")]

    for call in mishaps.some(calls, count, name):
        reset(work)
        done = mishaps.with_mishap(argv, call, f"signal={name}", cwd=work)
        assert done.returncode in (0, -signal.Signals["SIG" + name]), call
        assert contents(work) == (EARLIER if done.returncode else whole), call
        assert ("out was not written" in done.stderr) == (done.returncode != 0 and name != "KILL")
        outcomes.add(done.returncode)
    assert any(outcomes)


@pytest.mark.parametrize("mishap", [None, "signal=TERM", "signal=SEGV", "error=ENOSPC"])
def test_a_file_system_that_needs_a_name_for_the_draft(inputs, work, mishap):
    argv = inject(inputs, "filtered")
    calls, whole = calls_and_result(work, argv, "openat")
    number = next(call.number for call in calls if "O_TMPFILE" in call.line)
    reset(work)
    done, calls = mishaps.traced(
        argv, "openat,write", "-e", f"inject=openat:error=EOPNOTSUPP:when={number}",
        *["-e", f"inject=write:{mishap}:when=3"] * bool(mishap), cwd=work)
    assert any(call.name == "write" and "perf-draft" in call.line for call in calls)
    assert (bool(done.returncode), contents(work)) == (bool(mishap), EARLIER if mishap else whole)


def test_the_disk_fills_at_each_page(inputs, work):
    argv = inject(inputs, "plain", "disk/out")
    run(*inject(inputs, "plain"), cwd=work, check=True)
    pages = -(-(work / "out").stat().st_size // 4096)
    (work / "disk").mkdir()
    for room in range(pages + 1):
        line = (f"mount -t tmpfs -o size={4 * room + 4}k none disk; echo earlier > disk/out; "
                '"$@"; echo $?; ls -A disk; head -c 7 disk/out')
        done = run("unshare", "-m", "sh", "-c", line, "sh", *argv, cwd=work)
        status, *rest = done.stdout.split()
        if room < pages:
            assert status != "0" and "No space left" in done.stderr and rest == ["out", "earlier"]
        else:
            assert (status, rest) == ("0", ["out", "out.old", "PERFILE"])


@pytest.mark.parametrize("files", [{}, {"out": b""}, EARLIER], ids=["none", "empty", "earlier"])
@pytest.mark.parametrize("prefix, options, says", [
    (["prlimit", "--fsize=4096"], [], "File too large"),
    ([], ["--convert-callchain"], "requires DWARF"),
    ([], ["-i", "missing"], "No such file")], ids=["size limit", "bad option", "no input"])
def test_a_mistake_changes_nothing(inputs, work, files, prefix, options, says):
    reset(work, files)
    done = run(*prefix, *inject(inputs, "plain"), *options, cwd=work)
    assert done.returncode > 0 and says in done.stderr and contents(work) == files


def test_an_ordinary_user_and_odd_names(inputs, new_folder, work):
    source, name = work / "in; $(touch x) *", "-" + "o" * 240 + " '$x"
    shutil.copytree(inputs / "with kcore", source)
    run("chown", "-R", USER, source, check=True)
    with pin.private_host(pin.copy_tools(new_folder())) as host:
        for _ in range(2):
            host.run(["perf", "inject", "-i", source.name, "-o", name, *FILTER], cwd=work,
                     user=USER, check=True)
    assert {path.name for path in work.iterdir()} == {source.name, name, name + ".old"}
    assert set(contents(work / name)) == {"data", "kcore_dir", "kcore_dir/kallsyms"}
    assert len(script(work / name, "addr", binary=PERF_UPSTREAM)) == 40


@pytest.mark.parametrize("mishap", ["signal=INT", "error=EIO"])
def test_a_stream_that_fails_is_found_truncated(inputs, work, mishap):
    argv = inject(inputs, "plain", "-")
    writes = [call for call in mishaps.traced(argv, "write")[1] if call.line.startswith("write(1<")]
    assert len(writes) > 3
    # A signal comes after its call, and the last has made the stream whole.
    for call in writes[1:-1] if "signal" in mishap else writes[1:]:
        done = mishaps.with_mishap(argv, call, mishap)
        (work / "out").write_bytes(done.stdout)
        assert done.returncode and "truncated" in run(PERF, "script", "-i", work / "out").stderr


def test_a_stream_into_a_file_that_has_no_room(inputs, work):
    whole = run(*inject(inputs, "plain", "-"), text=False, check=True).stdout
    *_, (end, _, _, _) = data_file.records(whole)
    done = run("sh", "-c", '"$@" > out', "sh", "prlimit", f"--fsize={end}",
               *inject(inputs, "plain", "-"), cwd=work)
    assert done.returncode and "truncated" in run(PERF, "script", "-i", work / "out").stderr


def test_ctrl_c_loses_nothing_of_a_pipeline(work):
    """The samples are still in the ring buffer when the key is pressed."""
    reset(work)
    terminal, device = pty.openpty()
    line = ('trap : INT; "$0" record -B -o - -e page-faults/period=1,name=f/u -d "$1" 100 pause | '
            '"$0" inject -o out --filter "$2"; echo "status $?"')
    with subprocess.Popen(["setsid", "-cw", "sh", "-c", line, PERF, cbuild.workload("touch-pages"),
                           first_pages(60)], stdin=device, stdout=device, stderr=device, cwd=work):
        said = b""
        while b"paused" not in said:
            said += os.read(terminal, 4096)
        os.write(terminal, b"\x03")
        while b"status " not in said.rpartition(b"\n")[0]:
            said += os.read(terminal, 4096)
    os.close(terminal)
    os.close(device)
    assert b"status 130" in said and b"is in out.incomplete" in said
    assert set(contents(work)) == {"out", "out.incomplete"} and contents(work)["out"] == b"earlier"
    assert counts.in_file(work / "out.incomplete", PERF_UPSTREAM)["f"].kept == 60


@pytest.mark.parametrize("command", [["inject", "-o"], ["data", "convert", "-f", "--to-json"]],
                         ids=["inject", "convert"])
def test_a_signal_while_a_pipe_is_silent(inputs, work, command):
    reset(work)
    data = (inputs / "from a pipe").read_bytes()
    with subprocess.Popen([PERF, *command, "out", "-i", "-", *FILTER], cwd=work,
                          stdin=subprocess.PIPE, stderr=subprocess.PIPE) as perf:
        # More than the pipe holds, so perf has started. These are records that end a round.
        perf.stdin.write(data + b"\x44\0\0\0\0\0\x08\0" * 20000)
        perf.stdin.flush()
        perf.send_signal(signal.SIGINT)
        assert perf.wait(60) == -signal.SIGINT and b"out was not written" in perf.stderr.read()
    assert contents(work) == EARLIER
