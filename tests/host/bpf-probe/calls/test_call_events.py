# SPDX-License-Identifier: GPL-2.0
"""What uprobe:FILE:FUNC counts, what it is called, and who can read its samples."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from support import PERF, PERF_UPSTREAM, calls, probes, run


@pytest.fixture
def app(work):
    return calls.copy_workload(work)


def test_names_in_one_list(work, app):
    line = 1 + calls.SOURCE.read_text().split("the marked line")[0].count("\n")
    symbols = run("nm", app, check=True).stdout
    address = re.search(r"(\w+) T up$", symbols, re.M)[1]
    events = {
        "uprobe:./app:app::work": {"uprobe:./app:app::work(int)": 3,
                                   "uprobe:./app:app::work(char const*)": 1},
        "u:app:app::sum<int, char, long>": {"u:app:app::sum<int, char, long>": 4},
        "u:app:app::number::operator<": {"u:app:app::number::operator<": 5},
        "u:app:app::number::operator//name=divide/": {"divide": 4},
        f"{{u:{app}:up:u,ur:app:up}}": {f"u:{app}:up": 2, "ur:app:up": 2},
        f"u:app:{calls.SOURCE}:{line}": {f"u:app:{calls.SOURCE}:{line}": 1},
        "sched:sched_process_exit": {"sched:sched_process_exit": 1},
        "uretprobe:app:up@call-names.cpp": {"uretprobe:app:up@call-names.cpp": 2},
        f"u:app:0x{address}": {f"u:app:0x{address}": 2},
        "u:libc:strspn": {"u:libc:strspn": 1},
        "u:app:spin": {"u:app:spin": 0},
        "ur:app:app::work(int)": {"ur:app:app::work(int)": 3},
    }
    said = run(PERF, "stat", "-x|", "-e", ",".join([*events, "u:app:split@call-names.cpp/name=s/"]),
               "./app", cwd=work, check=True).stderr
    counts = calls.counts(said)
    assert "split.part.0" in symbols
    assert sum(counts.pop(name) for name in list(counts) if name.startswith("s:")) == 4
    assert counts == {name: count for named in events.values() for name, count in named.items()}
    assert re.findall(r"Warning: (.*) jumps back to its first instruction", said) == ["spin"]
    assert re.findall(r"a panic that leaves (.*) aborts", said) == ["app::work(int)"]


def test_a_function_that_is_inlined_everywhere_means_its_copies(work, app):
    counts = calls.stat(work, "u:app:twice")
    assert list(counts.values()) == [2, 2]
    assert all(re.fullmatch(r"u:app:up\+\d+", name) for name in counts)


def test_a_path_that_tracefs_cannot_quote(work):
    odd = calls.copy_workload(work, "a b,c:d#e")
    assert calls.stat(work, f"u:{odd}:up", odd) == {f"u:{odd}:up": 2}


def test_a_file_in_another_mount_namespace(work, app):
    """Here, another program has that path."""
    (work / "other").write_bytes(Path("/bin/true").read_bytes())
    with subprocess.Popen(["unshare", "-m", "sh", "-c", "mount --bind app other && echo && cat"],
                          cwd=work, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        file = f"/proc/{holder.pid}/root{work}/other"
        events = [f"ur:{file}:up", f"u:{file}:up@call-names.cpp"]
        probes.write(work / "p.c", probes.Case("up n", "1", []).source("other", f"exec={file};"))
        assert calls.stat(work, ",".join([*events, "p.c"])) == dict.fromkeys(
            [*events, "perf_bpf_probe:other"], 2)


def test_real_programs_and_libraries_by_name(work):
    script = ("import os, sqlite3; db = sqlite3.connect(':memory:')\n"
              "for n in range(7): db.execute(f'select {n}'); os.getppid()")
    events = {"u:python3:Py_BytesMain": 1, "u:libsqlite3.so.0:sqlite3_prepare_v2": 7,
              "u:libc:getppid@GLIBC_2.2.5": 7}
    probes.mount_tracefs()
    assert calls.stat(work, ",".join(events), "python3", "-ISc", script,
                      env={"PATH": "/usr/bin"}) == events


def test_a_library_without_the_loaders_cache(work, app):
    done = run("unshare", "-m", "sh", "-c", 'mount --bind /dev/null /etc/ld.so.cache && exec "$@"',
               "sh", PERF, "stat", "-x|", "-e", "u:libc:exit", app, check=True)
    assert calls.counts(done.stderr) == {"u:libc:exit": 1}


def test_a_library_of_the_users_comes_first(work):
    (work / "lib").mkdir()
    calls.copy_workload(work / "lib", "libm.so.9")
    assert calls.stat(work, "u:libm:up", "lib/libm.so.9",
                      env={"LD_LIBRARY_PATH": str(work / "lib")}) == {"u:libm:up": 2}


def test_each_run_of_stat_is_filtered(work, app):
    assert calls.stat(work, "u:app:up", "--filter", "arg0 == 3", "-r2", "./app") == {"u:app:up": 1}


def test_files_and_pipes_show_the_name_and_the_fields(work, app):
    record = [PERF, "record", "-N", "--no-bpf-event", "-e", "uprobe:./app:up/call-graph=fp/",
              "--filter", "args.n > 0"]
    run(*record, "-operf.data", "./app", cwd=work, check=True)
    pipe = run(*record, "-o-", "./app", cwd=work, check=True, text=False).stdout
    for perf in PERF, PERF_UPSTREAM:
        script = [perf, "script", "-F", "event,trace,ip,sym"]
        for text in (run(*script, cwd=work, check=True).stdout,
                     run(*script, "-i-", input=pipe, text=False, check=True).stdout.decode()):
            assert re.findall(r"(\S+): \(\w+\) (.*)", text) == [("uprobe:./app:up", "n=3")]
            assert re.search(r"^\t +\w+ up$", text, re.M)
        report = run(perf, "report", "--stdio", cwd=work, check=True).stdout
        assert "Samples: 1  of event 'uprobe:./app:up'" in report and "n=3" in report


def test_trace_shows_the_fields(work, app):
    """Its -e is split at commas, and "read" is a system call."""
    text = run(PERF, "trace", "-e", "u:app:sum<int,read,int>,exit_group", "./app", cwd=work)
    assert "has no function 'sum<int,read,int>'" in text.stderr

    text = run(PERF, "trace", "-e", "u:app:up", "--filter", 'args.n < 1 && args.text == "zero"',
               "-e", "ur:app:up", "--filter", "retval < 0", "-e", "exit_group", "./app",
               cwd=work, check=True).stderr
    shown = re.findall(r"app/\d+ (\S+)\((.*)\)", text)
    assert [name for name, _ in shown] == ["u:app:up", "ur:app:up", "exit_group"]
    assert {"n: 0", 'text: "zero"'} <= set(shown[0][1].split(", "))
    assert shown[1][1] == "retval: -12"


def test_top_shows_a_rare_hit(work, app):
    with subprocess.Popen([app, "echo"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as target:
        command = [PERF, "top", "--stdio", "-d1", "-e", f"u:{app}:up", "--filter", "args.n == 120",
                   "-p", str(target.pid)]
        with subprocess.Popen(["timeout", "20", "stdbuf", "-oL", *command], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, text=True) as top:
            assert any("PerfTop" in line for line in top.stdout)
            os.write(target.stdin.fileno(), b"xy")
            shown = any("100.00%" in line for line in top.stdout)
            top.terminate()
    assert shown and not calls.defined(work)


def test_beside_a_bpf_program(work, app):
    probes.write(work / "p.c", probes.Case("up n", "a == 3", []).source("beside", "exec=app;"))
    assert calls.stat(work, "p.c,u:app:up") == {"perf_bpf_probe:beside": 1, "u:app:up": 2}


def test_a_tracepoint_and_the_pmu_of_that_name_still_work(work, app):
    run(PERF, "probe", "-x", app, "uprobe:app=up", check=True)
    try:
        assert calls.stat(work, "uprobe:app:u,uprobe:./app:up") == {"uprobe:app": 2,
                                                                    "uprobe:./app:up": 2}
    finally:
        run(PERF, "probe", "-d", "uprobe:app", check=True)
    run(PERF, "record", "--dry-run", "-e", "uprobe/retprobe=1,name='a,u:b:c'/", check=True)


def test_only_other_events_make_perf_look_for_the_end_of_the_kernel(work, app):
    def kernel_size(events):
        pipe = run(PERF, "record", "-o-", "-e", events, "./app", cwd=work, check=True, text=False)
        text = run(PERF, "script", "-i-", "--show-mmap-events", input=pipe.stdout, text=False,
                   check=True).stdout.decode()
        assert text.count("u:app:up: (") == 2
        return int(re.search(r"\((0x\w+)\) @.*\[kernel.kallsyms\]", text)[1], 16)

    assert kernel_size("u:app:up") > kernel_size("u:app:up,page-faults")
