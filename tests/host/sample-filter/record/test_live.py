# SPDX-License-Identifier: GPL-2.0
"""perf record --filter keeps the right samples."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from support import PERF, TREE, cbuild, counts, live_filter, run
from support.live_filter import CASES, EVERYWHERE, PAGES, RECORD, kept_regions, regions, samples

FAULTS = ["-e", "page-faults/period=1,name=f0/"]


def record(work, *options, command=None, before=(), check=True):
    return run(*before, PERF, *RECORD, "-o", work / "perf.data", *options, "--",
               *(command or [live_filter.workload()]), cwd=work, check=check)


@pytest.mark.parametrize("text", CASES)
def test_each_kind_of_field(work, text):
    done = record(work, "-d", *FAULTS, "--filter", text)
    assert kept_regions(work / "perf.data", done.stderr) == {"f0": CASES[text]}


@pytest.mark.parametrize("name", ["program_bss", "program_data", "library_bss"])
def test_data_sym(work, name):
    done = record(work, *FAULTS, "--filter", f"data_sym == {name}")
    pages = sorted(int(address, 16) >> 12 for address, in samples(work / "perf.data", "addr"))
    assert pages == list(range(pages[0], pages[0] + PAGES))
    assert "PERF_SAMPLE_ADDR" in done.stderr


@pytest.mark.parametrize("how", ["shell", "script", "loader", "copy"])
def test_symbols_are_found_behind_exec(work, how):
    program = live_filter.workload()
    (work / "go").write_text(f"#!/bin/sh\nexec {program}\n")
    (work / "go").chmod(0o755)
    shutil.copytree(program.parent, work / "b", ignore=lambda _, names: [
        name for name in names if "fault-" not in name])
    command = {"shell": ["sh", "-c", f"true; {program}"], "script": ["./go"],
               "loader": ["/lib64/ld-linux-x86-64.so.2", program],
               "copy": ["env", "b/fault-origins"]}[how]
    record(work, "-d", *FAULTS, "--filter", "sym in {in_program, in_library}", command=command)
    assert regions(work / "perf.data")["f0"] == "program library"


def test_a_library_that_only_the_loaders_cache_knows(work):
    program = cbuild.workload("touch-pages", "-Wl,--no-as-needed", "-lm", name="with-libm")
    done = record(work, "-v", *FAULTS, "--filter", "sym == fesetround", command=[program, "1"])
    assert re.search("looking for symbols in .*/libm.so.6", done.stderr)


def test_the_search_for_symbols_opens_no_stream(work):
    """Files such as trace_pipe block a reader, and give their data only once."""
    done = record(work, *FAULTS, "--filter", "sym == libc.so.6:malloc",
                  command=["true", "/proc/loadavg"], before=["strace", "-e", "trace=openat"])
    assert "/libc.so.6" in done.stderr and "/proc/loadavg" not in done.stderr


def test_a_file_by_its_path(work):
    plugin = os.path.relpath(live_filter.workload().parent / "libfault-plugin.so", work)
    record(work, "-d", *FAULTS, "--filter", f"dso == '{plugin}'")
    assert regions(work / "perf.data")["f0"] == "plugin"


def test_symbols_of_a_running_process(work):
    with subprocess.Popen([cbuild.workload("touch-pages"), "30", "pause"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as task:
        task.stdout.readline()
        done = record(work, *FAULTS, "--filter", "sym in {touch, main}, addr < 1G", "-p", task.pid,
                      command=["sh", "-c", f"echo > /proc/{task.pid}/fd/0; exec sleep 300"],
                      check=False)
    assert counts.only(done.stderr).kept == 30


def test_a_thread_that_exits_while_the_events_are_opened(work):
    """strace fakes the exit with ESRCH, once the first event is open on both threads."""
    script = ("import sys, threading\n"
              "threading.Thread(target=sys.stdin.read).start()\n"
              "print(flush=True)")
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as task:
        task.stdout.readline()

        def traced(*options):
            return record(work, "--filter", "addr > 1", "-e", "page-faults,minor-faults",
                          "-p", task.pid, command=["true"],
                          before=["strace", "-e", "trace=perf_event_open", *options]).stderr

        calls = re.findall(r"perf_event_open\(.*", traced())
        number = next(n for n, call in enumerate(calls, 1) if "PAGE_FAULTS_MIN" in call)
        said = traced("-e", f"inject=perf_event_open:error=ESRCH:when={number}")
    assert "Ignored open failure for pid" in said


def test_a_kernel_symbol(work):
    record(work, "-d", *FAULTS)
    (name,) = {words[-1] for words in samples(work / "perf.data", "addr,ip,sym")
               if int(words[0], 16) >> 28 == 4}
    record(work, "-d", *FAULTS, "--filter", f"sym == {name}")
    assert regions(work / "perf.data")["f0"] == "kernel"


def test_the_vdso(work):
    spin = "import time\nwhile time.process_time() < .3: [time.time() for _ in range(999)]"
    record(work, "-e", "cpu-clock:u", "-c", "100000", "--filter", "dso == [vdso]",
           command=[sys.executable, "-c", spin])
    found = [dso for _, dso in samples(work / "perf.data", "ip,dso")]
    assert set(found) == {"([vdso])"}


def test_pid_is_the_one_seen_in_the_namespace(work):
    record(work, "-d", *FAULTS, "--filter", "pid == 3, tid == 3",
           before=["unshare", "--pid", "--fork", "--mount-proc"])
    assert regions(work / "perf.data")["f0"] == "child"


def test_cgroup(work):
    lines = open("/proc/self/cgroup").read()
    own = re.search(r"perf_event[^:]*:(.*)", lines) or re.search(r"^0::(.*)", lines, re.M)
    for sign, kept in (("==", EVERYWHERE), ("!=", "")):
        done = record(work, "-d", *FAULTS, "--filter", f"cgroup {sign} '{own[1]}'")
        assert kept_regions(work / "perf.data", done.stderr) == {"f0": kept}


def test_filters_on_one_event_are_anded(work):
    record(work, "-d", "--filter", "addr >= 0x20000000", *FAULTS, "--filter", "mode == user",
           "--filter", "uid == 0")
    assert regions(work / "perf.data")["f0"] == "library plugin"


def test_events_share_one_program_and_keep_their_own_counts(work):
    """Also for the child's events, which are inherited and so have no BPF cookie."""
    program = live_filter.workload()
    done = record(work, "-v", "--filter", "addr == 1", "-e", "page-faults/period=1,name=all/",
                  "-e", "minor-faults/period=2,name=half/", "-e", "alignment-faults/name=none/",
                  command=["taskset", "-c", "0", "sh", "-c", f"{program}; {program}"])
    assert len(live_filter.verifier_steps(done.stderr)) == 1
    dropped = {name: count.dropped for name, count in counts.summary(done.stderr).items()}
    assert dropped["none"] == 0 and dropped["all"] > 16 * PAGES
    assert dropped["half"] == pytest.approx(dropped["all"] / 2, rel=0.1)


def test_kept_and_dropped_add_up(work):
    command = ["setarch", "-R", cbuild.workload("touch-pages"), "500"]
    counted = [counts.only(record(work, *FAULTS, "--filter", f"addr in 0x10000000..{end}",
                                  command=command).stderr)
               for end in (0x10000000 + 99 * 4096, "1G")]
    assert [count.kept for count in counted] == [100, 500]
    assert counted[0].dropped - counted[1].dropped == pytest.approx(400, abs=20)


@pytest.mark.parametrize("delay", ["-1", "60000"])
def test_attaching_does_not_enable(work, delay):
    done = record(work, "-D", delay, *FAULTS, "--filter", "period > 0") if delay == "-1" else \
        run("timeout", "-s", "INT", "2", PERF, *RECORD, "-o", work / "perf.data", "-D", delay,
            *FAULTS, "--filter", "period > 0", live_filter.workload())
    assert counts.only(done.stderr) == (0, 0, 0)


def test_nothing_is_sampled_before_exec(work):
    record(work, "-e", "cpu-clock", "-c", "10000", "--filter", "period > 0", command=["true"])
    assert {comm for comm, in samples(work / "perf.data", "comm")} - {"perf-exec"} == {"true"}
    record(work, *FAULTS, "--filter", "period > 0", command=["true"])
    assert {comm for comm, in samples(work / "perf.data", "comm")} == {"true"}


def test_top(work):
    done = run("timeout", "-s", "INT", "4", PERF, "top", "--stdio", "-d", "1", "--no-bpf-event",
               "--filter", "comm == no-such-task", "-e", "cpu-clock", input="")
    assert re.search(r"dropped by filter: [1-9]", done.stdout), done.stdout + done.stderr
    assert not re.search(r"^ +\d+\.\d+%", done.stdout, re.M)


@pytest.mark.parametrize("script", ["record_bpf_filter.sh", "record_filter_language.sh"])
def test_perf_test(work, script):
    done = run("sh", TREE / "tools/perf/tests/shell" / script, cwd=work, check=True,
               env={"PATH": f"{PERF.parent}:{os.environ['PATH']}"})
    assert "Success" in done.stdout and not re.search("Skipped|Failed", done.stdout)


@pytest.mark.parametrize("script", ["record_filter_language.sh", "record_sample_counts.sh",
                                    "filter_file.sh"])
@pytest.mark.parametrize("error, status", [
    ("Segmentation fault", 1),
    ("Access to performance monitoring and observability operations is limited.", 2)])
def test_a_shell_test_skips_only_for_a_named_cause(work, script, error, status):
    (work / "perf").write_text(f'#!/bin/sh\n[ "$1" = record ] || exec {PERF} "$@"\n'
                               f'echo "{error}" >&2; exit 255\n')
    (work / "perf").chmod(0o755)
    done = run("sh", TREE / "tools/perf/tests/shell" / script, cwd=work,
               env={"PATH": f"{work}:{os.defpath}"})
    assert done.returncode == status
    assert (error if status == 1 else "privilege to use perf") in done.stdout
