# SPDX-License-Identifier: GPL-2.0
"""What read the input of perf inject reads its output, and finds the right samples."""

import struct

import pytest

from simulators import intel_pt
from support import PERF, PERF_DEBIAN, PERF_UPSTREAM, data_file, run
from support.data_file import first_pages, records
from support.file_filter import rows, script
from support.s390_perf import perf

USER_TYPES = 64
TRACEPOINT = ["-e", "sched:sched_process_exec"]


def copy(path, *options, pipe=False, pipe_out=False):
    out = path.with_name("out")
    done = perf("inject", *options, "-o", "-" if pipe_out else out, path=path, pipe=pipe)
    if pipe_out:
        out.write_bytes(done.raw)
    return out


def pages(path, **how):
    """The addresses that touch-pages has touched, by their number."""
    return sorted(page for addr, in script(path, "addr", **how)
                  if 0 <= (page := (int(addr, 16) - data_file.START) // 4096) < 1 << 16)


@pytest.mark.parametrize("pipe_out", [False, True], ids=["file", "pipe"])
@pytest.mark.parametrize("text", [None, first_pages(100), "sym == touch && " + first_pages(100)])
@pytest.mark.parametrize("options", ["", "-z"])
def test_the_directory_of_threads(tmp_path, options, text, pipe_out):
    data_file.record(tmp_path / "in", "--threads", *options.split())
    assert sum(bool(path.stat().st_size) for path in tmp_path.glob("in/data.*")) > 1
    out = copy(tmp_path / "in", *["--filter", text] * bool(text), pipe_out=pipe_out)
    assert pages(out, binary=PERF_UPSTREAM) == sorted([*range(100 if text else 3000)] * 2)


@pytest.mark.parametrize("pipe, pipe_out", [(False, False), (False, True), (True, False),
                                            (True, True)])
@pytest.mark.parametrize("options", [[], ["-z"], TRACEPOINT], ids=["plain", "-z", "tracepoint"])
@pytest.mark.parametrize("writer", [PERF_DEBIAN, PERF_UPSTREAM], ids=["6.1", "upstream"])
def test_its_writer_reads_the_copy(tmp_path, writer, options, pipe, pipe_out):
    path = tmp_path / "in"
    data_file.record(path, *options, binary=writer, pages=200, pipe=pipe)
    out = copy(path, "--filter", f"event != f || {first_pages(100)}", pipe=pipe, pipe_out=pipe_out)

    lines = perf("script", path=out, pipe=pipe_out, binary=writer).stdout
    assert lines.count(" f: ") == 200 and ("filename=" in lines) == (options == TRACEPOINT)
    report = perf("report", "--stdio", "-F", "sample", "-s", "comm", path=out, pipe=pipe_out,
                  binary=writer).stdout
    assert rows(report)[0] == ["200", "touch-pages"]

    before, after = path.read_bytes(), out.read_bytes()
    if not pipe and not pipe_out:
        assert struct.unpack_from("Q", after, 16) == struct.unpack_from("Q", before, 16)
    if pipe == pipe_out:
        assert ({kind for _, kind, _, _ in records(after) if kind >= USER_TYPES}
                <= {kind for _, kind, _, _ in records(before)})


@pytest.mark.parametrize("pipe_out", [False, True], ids=["file", "pipe"])
@pytest.mark.parametrize("options", ["", "-b", "--itrace"])
@pytest.mark.parametrize("packing", ["", "-z"])
def test_a_pipe_with_tracepoints_and_no_filter(tmp_path, packing, options, pipe_out):
    path = tmp_path / "in"
    data_file.record(path, *TRACEPOINT, *packing.split(), pages=10, pipe=True)
    out = copy(path, *options.split(), pipe=True, pipe_out=pipe_out)
    before, after = (sorted(perf("script", path=one, binary=PERF_UPSTREAM).stdout.splitlines())
                     for one in (path, out))
    assert after == before and any("filename=" in line for line in after)


def test_the_manuals_older_perf_is_the_one_tested():
    assert "version 6.1." in run(PERF_DEBIAN, "--version", check=True).stdout


@pytest.mark.parametrize("text, kept", [(f"ip == {intel_pt.START}", 300), ("comm == loop", 303)])
def test_intel_pt_gives_the_samples_of_perf_script(tmp_path, text, kept):
    path = intel_pt.write(tmp_path / "in", turns=300)
    shown = script(path, "event,ip", text)
    assert len(shown) == kept
    for binary in PERF, PERF_UPSTREAM:
        assert script(copy(path, "--filter", text), "event,ip", binary=binary) == shown

    every_branch = script(path, "event,ip", "comm == loop", options=["--itrace=b"])
    assert len(every_branch) > 900
    assert script(copy(path, "--itrace=b", "--filter", "comm == loop"),
                  "event,ip") == every_branch
