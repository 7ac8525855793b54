# SPDX-License-Identifier: GPL-2.0
"""Filtering a file remembers verdicts and gives memory back, and neither changes a result."""

import struct

import pytest

from simulators.perf_data import CALL_STACK, MODES, SAMPLE, Event, Recording
from support import PERF, cbuild, data_file, mapped, run
from support.file_filter import script


@pytest.mark.parametrize("text, times", [
    ("sym == outer", [1, 2, 3, 11, 12, 13, 31, 32, 33]), ("comm == new", [11, 12, 13, 21, 22, 23]),
    ("sym == outer && time > 2", [3, 11, 12, 13, 31, 32, 33]),
    ("sym != outer || time == 2", [2, 21, 22, 23, 41, 42, 43])])
def test_an_address_comes_to_mean_something_else(work, text, times):
    path = cbuild.workload("odd-symbols", "-pie", "-fPIE")
    ip = mapped.START + next(at for at, name in mapped.functions(path) if name == "outer")
    recording = mapped.sample_at(path, [])
    recording.fork(1, 2, time=5)
    recording.comm(1, 1, "new", time=10)
    recording.mmap(1, str(path), mapped.START, 1 << 30, offset=4096, time=20)
    recording.comm(3, 3, "other")
    for pid, start in (1, 0), (1, 10), (1, 20), (2, 30), (3, 40):
        for time in range(start + 1, start + 4):
            recording.sample(pid=pid, ip=ip, time=time, period=time)
    assert script(recording.write(work / "perf.data"), "period", text) == \
        [(str(time),) for time in times]


def pack_last(recording):
    """Put the last record in a compressed one: a zstd frame whose one block is stored."""
    record = recording.records.pop()
    frame = struct.pack("<IBI", 0xfd2fb528, 0xa0, len(record))
    frame += (len(record) << 3 | 1).to_bytes(3, "little") + record
    body = struct.pack("<Q", len(frame)) + frame + bytes(-len(frame) % 8)
    recording.records.append(recording.record(data_file.COMPRESSED2, body))
    recording.more_features[27] = struct.pack("<5I", 0, 1, 1, 1, 1 << 16)


class WithBranchIndex(Recording):
    def attr(self, number):
        attr = bytearray(super().attr(number))
        struct.pack_into("Q", attr, 72, 1 << 17 | 1 << CALL_STACK | 1)
        return bytes(attr)

    def packed_sample(self, pid, time):
        body = self.pack("QQiiQIIQ5Q", 1, 0x1000, pid, pid, time, 0, 0, 1, 2, 2**64 - 512, 0x1000,
                         4, 3)
        body += b"".join(self.pack("3Q", 0x2000 + n, 0x3000 + n, 0) for n in range(4))
        self.records.append(self.record(SAMPLE, body, MODES["user"]))
        pack_last(self)


def test_stitching_needs_a_sample_from_long_before(work):
    recording = WithBranchIndex([Event("cycles", ("period", "callchain", "branches"))], ibs_caps=())
    recording.more_features[28] = (recording.pack("I", 1) + recording.string("branches")
                                   + recording.string("4"))
    for number in range(40):
        recording.packed_sample(1 if number in (19, 39) else 2, time=1 + number)
        if number >= 19:
            recording.round()
    words = [PERF, "script", "-i", recording.write(work / "perf.data"), "--stitch-lbr", "-F",
             "pid,ip"]
    whole = run(*words, check=True).stdout
    assert whole.count("2003") == 40
    assert run(*words, "--filter", "period > 0", check=True).stdout == whole


def resident_mib(work, *words):
    done = run("/usr/bin/time", "-f", "%M", "-o", work / "peak", PERF, *words, check=True)
    return int((work / "peak").read_text()) / 1024, done.stdout


@pytest.mark.parametrize("packed", [False, True])
def test_memory_does_not_grow_with_the_file(work, packed):
    """It has 190 MiB, from two CPUs whose buffers take turns."""
    recording = Recording([Event("cycles", ("period", "raw"))])
    recording.comm(1, 1, "wanted")
    for start in range(1, 12000, 200):
        for time in *range(start, start + 200, 2), *range(start + 1, start + 200, 2):
            recording.sample(pid=1 + (time % 3 == 0), time=time, period=time, raw=bytes(16380))
            if packed:
                pack_last(recording)
        recording.round()
    path, wanted = recording.write(work / "perf.data"), [str(n) for n in range(12001) if n % 3]

    peak, text = resident_mib(work, "script", "-i", path, "-F", "period", "--filter",
                              "comm == wanted")
    assert text.split() == wanted and peak < 100
    peak, _ = resident_mib(work, "inject", "-i", path, "-o", work / "out", "--filter",
                           "comm == wanted")
    assert [period for period, in script(work / "out", "period")] == wanted and peak < 100
