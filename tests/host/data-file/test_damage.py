# SPDX-License-Identifier: GPL-2.0
"""Recordings that are cut short or damaged: what is there is used, and nothing crashes or hangs."""

import ctypes
import random
import shutil
import struct

import pytest

from simulators import ibs, ibs_file, intel_pt, s390
from simulators.perf_data import Event, Recording
from support import PERF, PERF_SANITIZED, PERF_UPSTREAM, data_file, run
from support.data_file import COMPRESSED2, first_pages, records
from support.file_filter import script
from support.s390_perf import perf

SAMPLE = 9
MEMORY_MB, SECONDS = 2048, 30
SANITIZERS = {"ASAN_OPTIONS": f"detect_leaks=0:abort_on_error=1:hard_rss_limit_mb={MEMORY_MB}:"
                              f"allocator_may_return_null=1:max_allocation_size_mb={MEMORY_MB}",
              "UBSAN_OPTIONS": "halt_on_error=1:abort_on_error=1:print_stacktrace=1"}
# The options of perf record, and whether it writes a pipe
REAL = {"plain": ([], False), "pipe": ([], True), "-z": (["-z"], False),
        "-z pipe": (["-z"], True), "threads": (["--threads"], False),
        "dwarf": (["--call-graph", "dwarf,512", "--all-cgroups", "-I"], False),
        "group": (["-e", "{minor-faults,major-faults}:Su", "-c", "3"], False),
        "tracepoint": (["-e", "sched:sched_process_exec"], False),
        "tracepoint pipe": (["-e", "sched:sched_process_exec"], True)}
FILTERS = ["addr >= 0x10004000 || raw.u32[4] > 7", "sym == touch || comm ~ 's*' || dso ~ 'libc*'",
           "elapsed > 1ms && (stack == main || mode == kernel)"]
SIMPLE_FILTER = "ip > 0x400002 && comm != x || sym == f"


def samples_in_whole_blocks(data, end):
    """By libzstd, given all of the compressed bytes before `end` at once."""
    packed = b""
    for at, kind, _, _ in records(data):
        if kind == COMPRESSED2 and at + 16 < end:
            packed += data[at + 16:min(end, at + 16 + struct.unpack_from("Q", data, at + 8)[0])]

    zstd, room = ctypes.CDLL("libzstd.so.1"), ctypes.create_string_buffer(16 << 20)
    zstd.ZSTD_createDStream.restype = ctypes.c_void_p
    source = ctypes.create_string_buffer(packed)
    into, outof = ((ctypes.c_size_t * 3)(ctypes.addressof(buffer), size, 0)
                   for buffer, size in ((room, len(room)), (source, len(packed))))
    zstd.ZSTD_decompressStream(ctypes.c_void_p(zstd.ZSTD_createDStream()), into, outof)
    plain, at, samples = room.raw[:into[2]], 0, 0
    while at + 8 <= len(plain):
        kind, _, size = struct.unpack_from("IHH", plain, at)
        at += size
        samples += kind == SAMPLE and at <= len(plain)
    return samples


@pytest.mark.parametrize("pipe", [False, True], ids=["file", "pipe"])
@pytest.mark.parametrize("writer", [PERF, PERF_UPSTREAM], ids=lambda path: path.name)
def test_a_compressed_file_that_is_cut(tmp_path, writer, pipe):
    path, cut, out = tmp_path / "in", tmp_path / "cut", tmp_path / "out"
    data_file.record(path, "-z", binary=writer, pages=10000, pipe=pipe)
    data, everything = path.read_bytes(), set(script(path, "tid,addr,time", options=["--ns"]))
    packed = [(at, size) for at, kind, _, size in records(data) if kind == COMPRESSED2]
    start, size = max(packed, key=lambda one: one[1])

    for end in start + 3, start + 17, start + size - 9, sum(packed[-1]) + 3:
        cut.write_bytes(data[:end])
        found = script(cut, "tid,addr,time", "tid > 0", options=["--ns"], pipe=pipe)
        assert len(found) == samples_in_whole_blocks(data, end) and set(found) <= everything
        for options in [[]] * (not pipe) + [["--filter", "tid > 0"]]:
            assert "truncated" in perf("inject", *options, "-o", out, path=cut, pipe=pipe).stderr
            assert script(out, "tid,addr,time", options=["--ns"], binary=PERF_UPSTREAM) == found
            assert perf("report", "--stats", path=out).stderr.count("is truncated") == 1
    assert len(found) > 20000 > samples_in_whole_blocks(data, start + size - 9) > 0


@pytest.mark.parametrize("name", ["data", "data.0"])
def test_a_directory_with_a_file_that_is_cut(tmp_path, name):
    path = tmp_path / "in"
    data_file.record(path, "--threads", "--filter", first_pages(100), pages=100)
    data = (path / name).read_bytes()
    (path / name).write_bytes(data[:-3000 if name == "data" else -4])
    done = perf("script", "-F", "addr", path=path)
    assert "truncated" in done.stderr and len(done.stdout.split()) in (199, 200)


def test_tracepoints_without_their_formats_are_refused(tmp_path):
    path = tmp_path / "in"
    data_file.record(path, "-e", "sched:sched_process_exec", pages=10)
    *_, (at, _, _, _) = records(path.read_bytes())
    path.write_bytes(path.read_bytes()[:at])
    done = perf("script", path=path, check=False)
    assert done.returncode and "formats of its tracepoints were in the missing part" in done.stderr


@pytest.fixture(scope="module")
def corpus(new_folder):
    folder = new_folder()
    for name, (options, pipe) in REAL.items():
        data_file.record(folder / name, "--filter", "tid > 0 && addr != 0x10002000", "-gR",
                         *options, pages=30, pipe=pipe)
    ibs_file.write(folder / "ibs", [ibs.op(0x400000 + n, load=True, latency=n) for n in range(20)])
    foreign = Recording([Event("f", ("callchain", "regs", "branches", "raw"), regs_mask=3)], ">")
    foreign.comm(1, 1, "foreign")
    foreign.mmap(1, "/bin/sh", 0x400000, 4096)
    for n in range(20):
        foreign.sample(ip=0x400000 + n, time=1 + n, callchain=(0x400000, 0x400100), regs=(1, 2),
                       branches=[(1, 2)], raw=bytes(4))
    foreign.write(folder / "big-endian")
    s390.example().write(folder / "s390")
    s390.example().write(folder / "s390 pipe", pipe=True)
    intel_pt.write(folder / "pt", turns=50)
    return folder


def damaged(data, draw):
    """Cut, or with a few values changed, as often in the headers as anywhere."""
    if draw.random() < 0.25:
        return data[:draw.randrange(len(data))]
    data = bytearray(data)
    for _ in range(draw.choice([1, 1, 2, 8, 32])):
        at = draw.randrange(min(len(data), draw.choice([512, 4096, len(data), len(data)])))
        size = draw.choice([1, 2, 4, 8])
        at -= at % size
        value = draw.choice([0, 1, -1, 8, 1 << 8 * size - 1, draw.getrandbits(8),
                             draw.getrandbits(64),
                             int.from_bytes(data[at:at + size], "little") + draw.randint(-8, 8)])
        data[at:at + size] = (value % (1 << 8 * size)).to_bytes(size, "little")
    return data


@pytest.mark.parametrize("binary, seeds", [
    (PERF, range(3)), pytest.param(PERF_SANITIZED, range(4, 64), marks=pytest.mark.slow)],
    ids=["plain", "sanitized"])
@pytest.mark.parametrize("name", [*REAL, "ibs", "big-endian", "s390", "s390 pipe", "pt"])
def test_no_damage_crashes_or_hangs(corpus, tmp_path, name, binary, seeds):
    # AddressSanitizer needs address space without limit, and watches the memory itself.
    limit = ["prlimit", f"--as={MEMORY_MB << 20}"] * (binary == PERF)
    for seed in seeds:
        draw, path = random.Random(f"{name} {seed}"), tmp_path / str(seed)
        (shutil.copytree if (corpus / name).is_dir() else shutil.copy)(corpus / name, path)
        victim = draw.choice(sorted(file for file in [path, *path.glob("*")]
                                    if file.is_file() and file.stat().st_size))
        intact = seed == seeds[0]
        if not intact:
            victim.write_bytes(damaged(victim.read_bytes(), draw))

        for command in ["script"], ["report", "--stdio"], ["inject", "-o", tmp_path / "out"]:
            text = draw.choice(FILTERS) if name in REAL else SIMPLE_FILTER
            command += ["--itrace"] * (name == "s390 pipe")
            done = run(*limit, binary, *command, "-f", "-i", path, "--filter", text,
                       timeout=SECONDS, env={**SANITIZERS, "DEBUGINFOD_URLS": ""})
            assert done.returncode in ([0] if intact else range(256)), \
                f"{done.args}:\n{done.stderr[-3000:]}"
