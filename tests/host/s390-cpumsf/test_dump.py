# SPDX-License-Identifier: GPL-2.0
"""perf report -D on s390 recordings, the raw files of --itrace=d, and memory."""

import struct

import pytest

from simulators import s390
from simulators.s390 import SECOND, Entry, Page, Recording
from support import PERF, PERF_UPSTREAM, run
from support.s390_perf import dump, perf


@pytest.mark.parametrize("machine", s390.MACHINES)
def test_the_dump_is_upstreams(tmp_path, machine):
    old = s390.MACHINES[machine][0] < 3000
    recording = s390.example(Recording(machine, sizes=not old), guests=True, pages=18)
    recording.pages[0][1].overflow = 12
    recording.pages[0][2].entries[3].limited = True
    path = recording.write(tmp_path / "perf.data")
    lines, errors = dump(path)
    assert len(lines) == 6 + 108 * (3 * recording.per_page + 2) and "s390" not in errors
    assert lines == dump(path, binary=PERF_UPSTREAM)[0]
    assert lines == dump(recording.write(path, pipe=True), pipe=True)[0]


def test_the_dump_has_upstreams_colors(tmp_path):
    path, config = s390.example().write(tmp_path / "perf.data"), tmp_path / "config"
    ours, theirs = (
        [line for line in perf("report", "-D", "--stdio-color", "always", path=path, binary=binary,
                               env={"PERF_CONFIG": str(config)}).stdout.split("\n")
         if "Def:" in line or "CL:" in line or "TOD:" in line or "Trailer" in line]
        for binary in (PERF, PERF_UPSTREAM))
    assert ours == theirs and "\x1b[34m" in ours[0]


@pytest.mark.parametrize("extended_clock", [False, True])
@pytest.mark.parametrize("clock_base", [False, True])
def test_the_t_flag_selects_the_clock_format(tmp_path, extended_clock, clock_base):
    recording = Recording(cpus=1, extended_clock=extended_clock, clock_base=clock_base)
    recording.aux(0, [Page(125, [Entry()] * 21)])
    lines, _ = dump(recording.write(tmp_path / "perf.data"))
    assert lines[-2].endswith(f" Time:{s390.BOOT_TOD + 512:#x}")
    assert lines[-1] == (f"\t\tC:1 TOD:{s390.BOOT_TOD:#x}" if clock_base else "\t\tC:0 TOD:0")


def test_the_dump_of_one_cpu(tmp_path):
    path = s390.example(rounds=1).write(tmp_path / "perf.data")
    both, _ = dump(path)
    assert both and dump(path, "--cpu", "1")[0] == both[len(both) // 2:]


def counter_set():
    """A basic set of two counters, and the trailer that ends the sets."""
    return struct.pack(">4H2Q", 0xFEEF, 0, 2, 0, 1234, 5678) + bytes(64)


def test_counter_sets_are_dumped_as_upstream_does(tmp_path):
    recording = s390.example(rounds=1)
    recording.counter_sets(1, 100, 101, 5000 * SECOND, counter_set())
    path = recording.write(tmp_path / "perf.data")
    ours, theirs = ([line for line in perf("report", "-D", path=path, binary=binary).stdout
                     .splitlines() if "Counter" in line] for binary in (PERF, PERF_UPSTREAM))
    assert len(ours) == 3 and ours == theirs


@pytest.mark.parametrize("folder", ["dumps", "missing"])
def test_raw_files_go_to_the_dumpdir(tmp_path, folder):
    recording = s390.example()
    recording.counter_sets(1, 100, 101, 5001 * SECOND, counter_set())
    (tmp_path / "dumps").mkdir()
    (tmp_path / "config").write_text(f"[auxtrace]\n\tdumpdir = {tmp_path / folder}\n")
    done = perf("report", "--stdio", "--itrace=d", path=recording.write(tmp_path / "perf.data"),
                cwd=tmp_path, env={"PERF_CONFIG": str(tmp_path / "config")})
    assert "of event 'rbd000'" in done.stdout
    assert ("not a directory" in done.stderr) == (folder == "missing")

    dumpdir = tmp_path if folder == "missing" else tmp_path / folder
    assert (dumpdir / "aux.ctr.01").read_bytes() == counter_set()
    for cpu in range(2):
        assert (dumpdir / f"aux.smp.0{cpu}").read_bytes() == b"".join(
            map(recording.pack_page, recording.pages[cpu]))


@pytest.mark.parametrize("pipe", [False, True], ids=["file", "pipe"])
def test_memory_does_not_grow_with_the_recording(tmp_path, pipe):
    """Small records, and a CPU that never has data, so that all has to wait for the end."""
    def resident_mib(mebibytes):
        recording, entries = Recording(), [Entry()] + [Entry(wait=True)] * 20
        for first in range(0, mebibytes * 256, 4):
            recording.aux(0, [Page(SECOND + 1000 * i, entries) for i in range(first, first + 4)])
            recording.round()
        path = recording.write(tmp_path / "perf.data", pipe)
        done = run("/usr/bin/time", "-f", "%M", PERF, "script", "-F", "tid", "-i", path, check=True)
        path.unlink()
        assert len(done.stdout.splitlines()) == mebibytes * 256
        return int(done.stderr.split()[-1]) / 1024

    assert resident_mib(80) - resident_mib(8) < 10
