# SPDX-License-Identifier: GPL-2.0
"""The samples that perf finds in undamaged s390 recordings."""

import csv
import os
import re
import struct

import pytest

from simulators import s390
from simulators.s390 import Entry, Page, Recording, SECOND
from support import DATA, PERF, PERF_UPSTREAM, TREE, run
from support.s390_perf import lines_with, lost_samples, perf, script

both_forms = pytest.mark.parametrize("pipe", [False, True], ids=["file", "pipe"])


def check(recording, folder, pipe=False):
    path = recording.write(folder / "perf.data", pipe)
    samples, errors = script(path, "--guest-code", pipe=pipe)
    assert samples and samples == recording.samples()
    assert not re.search("s390|truncated|damaged", errors)
    return path


def seconds(ns):
    return f"{ns // SECOND}.{ns % SECOND:09}"


@both_forms
@pytest.mark.parametrize("machine", s390.MACHINES)
def test_every_machine(tmp_path, machine, pipe):
    old = s390.MACHINES[machine][0] < 3000
    check(s390.example(Recording(machine, cpus=3, sizes=not old), guests=True), tmp_path, pipe)


@pytest.mark.parametrize("options", [
    {"machine_type": 4711}, {"extended_clock": False}, {"period": 1_300_000}, {"frequency": 999},
    {"exclude": ["user"]}, {"exclude": ["kernel"]}, {"exclude": ["host"]}, {"exclude": ["guest"]},
    {"cpus": 70}, {"sample_cpu": False}], ids=str)
def test_kinds_of_recording(tmp_path, options):
    check(s390.example(Recording(**options), guests=True), tmp_path)


@pytest.mark.parametrize("options", [{}, {"period": 1_300_000}], ids=["frequency", "period"])
def test_a_task_that_starts_in_a_pause_has_its_name(tmp_path, options):
    recording = Recording(cpus=1, **options)
    s390.start_processes(recording, [("shell", [100])])
    recording.aux(0, [Page(SECOND, [Entry(tid=100)] * 21)])
    recording.task(s390.FORK, 200, 200, 3 * SECOND, parent=100)
    recording.aux(0, [Page(3 * SECOND + 5_300_000, [Entry(tid=200)] * 21)])
    samples = script(check(recording, tmp_path))[0]
    assert [sample.pid for sample in samples] == [100] * 21 + [200] * 21


def test_long_uptime(tmp_path):
    check(s390.example(start=900 * 86400 * SECOND), tmp_path)


def test_guests_only_on_request(tmp_path):
    recording = s390.example(guests=True)
    samples, _ = script(recording.write(tmp_path / "perf.data"))
    assert samples == recording.samples(guests=False) != recording.samples()


def test_guests_of_machines_without_a_level(tmp_path):
    recording = s390.example(Recording("z10"))
    for i, entry in enumerate(recording.pages[0][0].entries):
        entry.level, entry.tid = 3 * (i % 2), 301
    check(recording, tmp_path)


def test_skipped_entries_are_counted(tmp_path):
    recording = Recording(cpus=1, exclude=["kernel"])
    entries = [Entry(wait=True), *[Entry(invalid=True)] * 2, *[Entry(user=False)] * 3,
               *[Entry(diag_invalid=True)] * 10, Entry(limited=True), *[Entry()] * 4]
    recording.aux(0, [Page(SECOND, entries)])
    path = check(recording, tmp_path)
    assert lines_with("skipped entries", perf("report", "--stdio", "-v", path=path).stderr) == [
        "s390 auxtrace: 10 samples; skipped entries: 1 wait, 2 invalid, 5 limited, 3 excluded"]


@both_forms
def test_overflows_are_lost_samples(tmp_path, pipe):
    recording = s390.example()
    recording.pages[0][0].overflow, recording.pages[1][-1].overflow = 5, 2**33
    assert lost_samples(check(recording, tmp_path, pipe), pipe=pipe) == 2**33 + 5


@both_forms
@pytest.mark.parametrize("extended_clock", [False, True])
def test_missing_clock_base_is_estimated(tmp_path, pipe, extended_clock):
    recording = s390.example(Recording(clock_base=False, extended_clock=extended_clock))
    path = recording.write(tmp_path / "perf.data", pipe)
    samples, errors = script(path, pipe=pipe)
    assert len(lines_with("times are estimated", errors)) == 1
    assert len(samples) == len(recording.samples())
    for got, want in zip(samples, recording.samples()):
        # Each AUX record comes 20 us after its last page.
        assert got._replace(time=0) == want._replace(time=0)
        assert abs(got.time - want.time - 20_000) <= 2
    if not pipe:
        assert script(path, "--cpu", "1")[0] == [one for one in samples if one.cpu == 1]


@both_forms
@pytest.mark.parametrize("clock_base", [False, True])
def test_data_without_any_timed_record(tmp_path, pipe, clock_base):
    recording = Recording(clock_base=clock_base)
    for cpu in range(2):
        recording.aux(cpu, [Page(SECOND * i + cpu, [Entry(ip=i)] * 21) for i in range(2, 5)],
                      announce=False)
    samples, _ = script(recording.write(tmp_path / "perf.data", pipe), pipe=pipe)
    assert [one.ip for one in samples] == [one.ip for one in recording.samples()]


def test_cpu_and_time_pick_from_the_same_samples(tmp_path):
    recording = s390.example(Recording(cpus=3))
    path, everything = recording.write(tmp_path / "perf.data"), recording.samples()
    assert script(path, "--cpu", "0,2")[0] == [one for one in everything if one.cpu != 1]
    window = f"{seconds(everything[100].time)},{seconds(everything[300].time)}"
    assert script(path, "--time", window)[0] == everything[100:301]
    report = perf("report", "--stdio", "--cpu", "1", "--time", window, path=path).stdout
    assert f"# Samples: {sum(one.cpu == 1 for one in everything[100:301])} " in report


@pytest.fixture(name="execs")
def a_process_that_execs(tmp_path):
    """CPU 1's pages reach the file many rounds after the exec that falls among them."""
    # A PID that cannot exist: perf would look for the files in that process's mount namespace.
    recording, pid = Recording(frequency=21), 5_000_000
    address, = s390.make_program(tmp_path / "old", ["before_exec"])
    s390.make_program(tmp_path / "new", ["after_exec"])
    recording.comm(pid, pid, "old")
    recording.mmap(pid, str(tmp_path / "old"))
    recording.comm(pid, pid, "new", time=int(2.5 * SECOND), is_exec=True)
    recording.mmap(pid, str(tmp_path / "new"), time=int(2.5 * SECOND))
    for end in range(2, 9):
        recording.aux(0, [Page(end * SECOND, [Entry(wait=True)] * 21)])
        recording.round()
    recording.aux(1, [Page(end * SECOND, [Entry(address + 4, pid)] * 21) for end in (2, 3)],
                  delay=6 * SECOND)
    return recording


@both_forms
def test_symbols_follow_an_exec(tmp_path, execs, pipe):
    path = execs.write(tmp_path / "perf.data", pipe)
    found = perf("script", "-F", "comm,ip,sym", path=path, pipe=pipe).stdout.splitlines()
    assert [line.split()[::2] for line in found] == (
        [["old", "before_exec"]] * 31 + [["new", "after_exec"]] * 11)
    report = perf("report", "--stdio", "-n", path=path, pipe=pipe).stdout
    assert re.search(r" 31 +old +old +\[\.\] before_exec", report)


def test_kernel_symbols_are_not_this_machines(tmp_path):
    path, kallsyms = s390.example().write(tmp_path / "perf.data"), tmp_path / "kallsyms"
    assert set(perf("script", "-F", "ip,sym", path=path).stdout.split()[1::2]) == {"[unknown]"}
    kallsyms.write_text("100000 T _text\n100002 T all_of_it\nd00000 T _etext\n")
    assert "all_of_it" in perf("script", "--kallsyms", kallsyms, path=path).stdout


def test_annotate(tmp_path, execs):
    text = perf("annotate", "--stdio", "--objdump", "s390x-linux-gnu-objdump", "-s", "after_exec",
                path=execs.write(tmp_path / "perf.data")).stdout
    assert "(11 samples" in text and re.search(r"100\.00 +: +10004:\s+nopr", text)


@both_forms
def test_a_tid_that_is_used_again(tmp_path, pipe):
    recording = Recording(cpus=1, frequency=21)
    s390.start_processes(recording, [("first", [10]), ("second", [20])])
    recording.task(s390.FORK, 10, 55, 2 * SECOND + 1)
    recording.task(s390.EXIT, 10, 55, 3 * SECOND + 1)
    recording.task(s390.FORK, 20, 55, 4 * SECOND + 1)
    recording.aux(0, [Page(end * SECOND, [Entry(tid=55)] * 21) for end in range(2, 6)])
    check(recording, tmp_path, pipe)
    assert [one.pid for one in recording.samples()[::21]] == [-1, 10, 10, 20]


@both_forms
def test_side_band_records_of_the_other_byte_order(tmp_path, pipe):
    recording = s390.example()
    when = 6000 * SECOND
    recording.side_band(17, struct.pack(">QIHH", 0x3FF8000, 64, 1, 0) + s390.padded("bpf_prog_a"),
                        200, 201, when, cpu=1)
    recording.side_band(18, struct.pack(">HHI8x", 2, 0, 77), 200, 201, when + 1, cpu=1)
    recording.side_band(14, b"", 200, 201, when + 2, cpu=1)
    recording.side_band(10, struct.pack(">2i3Q24x2I", 200, 201, 4096, 4096, 0, 5, 2)
                        + s390.padded("/lib/a.so"), 200, 201, when + 3, misc=2, cpu=1)
    text = perf("script", "-F", "pid,tid,cpu", "--show-bpf-events", "--show-switch-events",
                "--show-mmap-events", path=check(recording, tmp_path, pipe), pipe=pipe).stdout
    for line in ("KSYMBOL addr 3ff8000 len 64 type 1", "BPF_EVENT type 2, flags 0, id 77",
                 "SWITCH IN", "MMAP2 .* r-xp /lib/a.so"):
        assert re.search(rf"200/201 +\[001\] PERF_RECORD_{line}", text)


def test_itrace_options(tmp_path):
    recording = s390.example()
    path, everything = recording.write(tmp_path / "perf.data"), recording.samples()
    for option in ("--itrace", "--itrace=i", "--itrace=ie", "--itrace=i100us"):
        assert script(path, option)[0] == everything
    assert script(path, "--itrace=is10")[0] == everything[10:]
    assert script(path, "--itrace=e")[0] == script(path, "--no-itrace")[0] == []
    refused = perf("script", "--itrace=b", path=path, check=False)
    assert refused.returncode and "Unsupported --itrace options" in refused.stderr


@both_forms
@pytest.mark.parametrize("pipe_out", [False, True], ids=["to_file", "to_pipe"])
@pytest.mark.parametrize("options", [{}, {"period": 50_000}, {"sample_cpu": False}], ids=str)
def test_stock_perf_reads_what_inject_writes(tmp_path, pipe, pipe_out, options):
    recording = s390.example(Recording("z13", sizes=False, **options),
                             guests="sample_cpu" not in options)
    recording.pages[1][2].overflow = 9
    out = tmp_path / "out.data"
    done = perf("inject", "--itrace=i", "--strip", "-o", "-" if pipe_out else out,
                path=recording.write(tmp_path / "perf.data", pipe), pipe=pipe)
    if pipe_out:
        out.write_bytes(done.raw)
    stock = {"binary": PERF_UPSTREAM, "pipe": pipe_out}
    assert lost_samples(out, **stock) == 9
    if recording.sample_cpu:
        assert script(out, "--guest-code", **stock)[0] == recording.samples()
    else:
        report = perf("report", "--stdio", "-n", "-s", "cpu", path=out, **stock).stdout
        on_cpu_1 = sum(one.cpu == 1 for one in recording.samples())
        assert re.search(rf"% +{on_cpu_1} +001", report)


def test_inject_keeps_the_header_and_other_records(tmp_path):
    recording = s390.example()
    recording.counter_sets(1, 200, 201, 5001 * SECOND, bytes(range(16)))
    path, out = recording.write(tmp_path / "perf.data"), tmp_path / "out.data"
    perf("inject", "--itrace", "-o", out, path=path)
    header = perf("report", "--header-only", "-I", path=out, binary=PERF_UPSTREAM).stdout
    for line in ("hostname : mainframe", "arch : s390x", "cpuid : IBM,3906,", "cpum_sf = 4",
                 "CPU 1: Core ID 1, Socket ID 1", "name = rbd000"):
        assert line in header
    words = "script", "--show-task-events", "-F", "pid,tid,cpu,time,event"
    expected = perf(*words, path=path).stdout
    assert all(word in expected for word in ("rbd000", "rbc000", "PERF_RECORD_COMM"))
    assert perf(*words, path=out, binary=PERF_UPSTREAM).stdout == expected

    perf("inject", "-o", out, path=path)
    assert perf(*words, path=out).stdout == expected


@pytest.mark.skipif(not (DATA / "s390").is_dir(), reason="the example files are not here")
@pytest.mark.parametrize("name", ["z13-old-trailer", "z14", "z16-guest-overflow", "z14-pipe",
                                  "z14-damaged", "z14-truncated"])
def test_files_of_another_generator(name):
    samples, _ = script(DATA / f"s390/{name}.data", "--guest-code", pipe="pipe" in name)
    with (DATA / f"s390/{name}.expected.tsv").open() as table:
        rows = list(csv.reader(table, delimiter="\t"))[1:]
    assert len(samples) == len(rows) > 0
    for got, (*fields, start, end) in zip(sorted(samples, key=lambda one: one.cpu), rows):
        assert [*map(str, got[:4]), f"{got.ip:x}"] == fields
        assert int(start) <= got.time <= int(end)


def test_perf_test_case():
    done = run(PERF, "test", "s390 CPU-measurement", cwd=TREE / "tools/perf",
               env={"PATH": f"{PERF.parent}:{os.defpath}"})
    assert re.search(r"s390 CPU-measurement.*: Ok", done.stdout + done.stderr), done.stderr
