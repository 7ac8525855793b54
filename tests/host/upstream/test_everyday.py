# SPDX-License-Identifier: GPL-2.0
"""Everyday commands apart from filters, which must work where this is the only perf installed."""

import re
import shutil
import struct

import pytest

from simulators import http_server
from simulators.perf_data import Event, Recording
from support import DATA, PERF, PERF_UPSTREAM, ROOT, TREE, cbuild, probes, run

SOURCE = ROOT / "tests/workloads/inlined-faults.c"
LINE = f"{SOURCE.name}:{SOURCE.read_text().split('/* the faults')[0].count(chr(10)) + 1}"


def perf(work, *args, binary=PERF, env=None, **options):
    return run(binary, *args, cwd=work, check=True, env={"HOME": str(work), **(env or {})},
               **options)


def record_faults(work, program, *options):
    perf(work, "record", "-o", "perf.data", "-e", "page-faults:u", "-c", "1", *options, program)


def report(work, *options):
    return perf(work, "report", "-i", "perf.data", "--stdio", "-n", *options).stdout


@pytest.mark.parametrize("flags", [("-pie",), ("-no-pie",), ("-static-pie",),
                                   ("-pie", "-Wl,-Ttext-segment=0x200000")], ids="".join)
def test_source_lines_and_inlined_frames(work, flags):
    program = cbuild.workload(SOURCE.stem, *flags, name=SOURCE.stem + "".join(flags))
    record_faults(work, program, "--call-graph", "dwarf,1024")
    lines = report(work, "--no-children", "-g", "none", "-s", "srcline")
    assert re.search(rf" 100 +{LINE}\b", lines)
    frames = perf(work, "script", "-i", "perf.data", "-F", "ip,sym").stdout
    assert len(re.findall(r" touch \(inlined\)\n.* touch_all\n.* main\n", frames)) == 100


def test_callers_in_the_kernel_are_marked_so(work):
    perf(work, "record", "-No", "perf.data", "-e", "context-switches", "-c", "1", "-g",
         "sleep", "0.01")
    marks = re.findall(r" (\S+) +\[(.)\] ", report(work, "-g", "none", "-s", "dso,sym"))
    assert sum(dso == "[kernel.kallsyms]" for dso, _ in marks) > 2
    assert all((dso == "[kernel.kallsyms]") == (mark == "k") for dso, mark in marks
               if dso != "[unknown]")


def test_sorting_by_data_type(work):
    record_faults(work, cbuild.workload(SOURCE.stem), "-Nd")
    assert re.search(r" 100 +char\b", report(work, "--filter", "sym == touch_all", "-s", "type"))


def test_stat_times_a_workload(work):
    done = perf(work, "stat", "-x,", "-e", "duration_time,user_time,system_time",
                "/usr/bin/python3", "-c", "import time\nwhile time.process_time() < 0.03: pass")
    duration, user, system = (int(line.split(",")[0]) for line in done.stderr.splitlines())
    assert duration >= 30e6 and user + system >= 20e6
    assert re.search(r"\d CPUs", perf(work, "stat", "true").stderr)


@pytest.mark.parametrize("cpu", ["GenuineIntel-6-7E-0", "GenuineIntel-6-CF-2",
                                 "GenuineIntel-6-97-2"])
@pytest.mark.parametrize("options", [[], ["-ddd"]], ids="".join)
def test_stat_counts_what_it_can_where_the_cpuid_promises_more(work, cpu, options):
    done = perf(work, "stat", *options, "true", env={"PERF_CPUID": cpu})
    assert re.search(r"\d +page-faults", done.stderr) and "syntax error" not in done.stderr


def test_stat_takes_a_metric_that_needs_no_event(work):
    done = perf(work, "stat", "-T", "true", env={"PERF_CPUID": "GenuineIntel-6-CF-2"})
    assert "tsx_transactional_cycles" in done.stderr


def test_stat_fails_for_a_signal_but_not_for_its_own_timeout(work):
    assert "seconds time elapsed" in perf(work, "stat", "--timeout", "10", "sleep", "60").stderr
    assert run(PERF, "stat", "sh", "-c", "kill $$").returncode == 143


@pytest.mark.parametrize("options", [["--delay", "500"], ["-I", "5000"]], ids=" ".join)
@pytest.mark.parametrize("script, status", [("sleep 0.1; exit 3", 3), ("sleep 0.1; kill $$", 143)])
def test_stat_has_the_status_of_a_workload_that_ends_before_it_waits(options, script, status):
    assert run(PERF, "stat", "-e", "task-clock", *options, "sh", "-c", script).returncode == status


@pytest.mark.parametrize("writer, reader", [(PERF, PERF), (PERF, PERF_UPSTREAM),
                                            (PERF_UPSTREAM, PERF)], ids=lambda path: path.name)
def test_stat_reports_what_it_recorded(work, writer, reader):
    """Upstream's file has the same empty section on compression as that of our first release."""
    recorded = perf(work, "stat", "-x,", "record", "-e", "page-faults", "-o", "perf.data", "true",
                    binary=writer)
    reported = perf(work, "stat", "report", "-i", "perf.data", binary=reader)
    faults = int(recorded.stderr.split(",")[0])
    assert faults and re.search(rf"\b{faults} +page-faults", reported.stderr)


def test_record_says_nothing_of_optional_header_sections(work):
    done = run("unshare", "--mount", "sh", "-c", 'mount -t proc -o subset=pid none /proc; "$@"',
               "-", PERF, "record", "-BNo", work / "perf.data", "-e", "page-faults:u", "true",
               check=True)
    assert "Captured and wrote" in done.stderr and "schedstat" not in done.stderr


def test_the_end_mark_of_an_older_pipe_is_not_a_feature(work):
    data = perf(work, "record", "-o", "-", "-e", "page-faults:u", "-c", "1", "true",
                text=False).stdout
    older, at = data[:16], 16
    while at < len(data):
        kind, _, size, feature = struct.unpack_from("=IHHQ", data + bytes(8), at)
        if kind != 80 or feature < 32:
            older += data[at:at + size]
        elif size == 16:
            older += data[at:at + 8] + struct.pack("=Q", 32)
        at += size
    ours, theirs = (perf(work, "script", "-i", "-", input=pipe, text=False)
                    for pipe in (data, older))
    assert ours.stdout and theirs.stdout == ours.stdout and theirs.stderr == ours.stderr

    # Upstream's perf inject leaves the mark among the data of a file, as our first release did.
    perf(work, "inject", "-o", "file", binary=PERF_UPSTREAM, input=older, text=False)
    assert perf(work, "script", "-i", "file", text=False).stdout == ours.stdout


@pytest.mark.parametrize("mode, text", [("--stats", b" SAMPLE events:"), ("--tasks", b" true")])
def test_report_sums_up_a_compressed_pipe(work, mode, text):
    data = perf(work, "record", "-z", "-o-", "-e", "page-faults:u", "-c1", "true", text=False)
    assert text in perf(work, "report", mode, "-i", "-", input=data.stdout, text=False).stdout


def test_a_pipe_that_does_not_count_its_cpus_keeps_them(work):
    recording = Recording([Event("cycles")])
    for cpu in range(0, 4000, 500):
        recording.sample(ip=1, time=1 + cpu, cpu=cpu)
    recording.features = dict
    done = perf(work, "script", "-i", "-", "-F", "cpu", text=False,
                input=recording.write(work / "pipe", pipe=True).read_bytes())
    assert list(map(int, re.findall(rb"\d+", done.stdout))) == list(range(0, 4000, 500))


@pytest.mark.parametrize("order", "<>")
def test_inject_keeps_the_recorded_machine_through_a_pipe_and_back(work, order):
    recording = Recording([Event("cycles")], order, cpuid="AuthenticAMD,99,98,97")
    recording.sample(ip=1, time=1, cpu=3)
    pipe = perf(work, "inject", "-i", recording.write(work / "in"), text=False).stdout
    perf(work, "inject", "-o", "out", input=pipe, text=False)
    header = perf(work, "report", "--header-only", "-i", "out", binary=PERF_UPSTREAM)
    for line in "hostname : example", "nrcpus avail : 4", "cpuid : AuthenticAMD,99,98,97", "zen4_":
        assert line in header.stdout
    assert "WARNING" not in header.stderr


def test_trace_prints_only_real_arguments(work):
    probes.mount_tracefs()
    done = perf(work, "trace", "-e", "openat", "true", env={"PERF_CONFIG": str(work / "none")})
    names = set(re.findall(r"(\w+): ", " ".join(re.findall(r"openat\((.*)\)", done.stderr))))
    assert "flags" in names and names <= {"dfd", "filename", "flags", "mode"}


def test_arguments_of_the_first_release_are_still_accepted(work):
    assert ": Ok" in perf(work, "test", "--parallel", "Print bitmap").stderr
    perf(work, "check", "feature", "auxtrace,syscall_table,dwarf,HAVE_AUXTRACE_SUPPORT")


def test_every_released_option_is_still_accepted(work):
    listing = DATA / "released/options.txt"
    if not listing.exists():
        pytest.skip("the list of released options is not here")
    missing = {}
    for line in listing.read_text().splitlines():
        command, options = line.split(":")
        accepted = run(PERF, *command.split(), "--list-opts").stdout.split()
        missing[command] = set(options.split()) - set(accepted)
    assert len(missing) > 20 and not any(missing.values()), missing


def test_a_python_script_sees_what_the_filter_keeps(work):
    record_faults(work, cbuild.workload(SOURCE.stem), "-N", "-g")
    done = perf(work, "script", "-i", "perf.data", "--filter", "sym == touch_all", "-s",
                TREE / "tools/perf/scripts/python/stackcollapse.py",
                env={"PERF_EXEC_PATH": str(TREE / "tools/perf"), "PYTHONDONTWRITEBYTECODE": "1"})
    assert re.fullmatch(rf"{SOURCE.stem};.*touch\S* 100\n", done.stdout)


def test_debuginfod_gives_a_stripped_program_its_names(work):
    full = cbuild.workload(SOURCE.stem)
    build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", full).stdout)[1]
    (work / "site/buildid" / build_id).mkdir(parents=True)
    shutil.copy(full, work / "site/buildid" / build_id / "debuginfo")
    run("strip", "-o", work / "stripped", full, check=True)
    record_faults(work, "./stripped", "-N")
    assert "touch_all" not in report(work)
    with http_server.serving(work / "site") as url:
        perf(work, "buildid-cache", f"--debuginfod={url}", "--add", "stripped",
             env={"no_proxy": "*", "XDG_CACHE_HOME": str(work)})
    assert re.search(r" 100 .* touch_all", report(work))
