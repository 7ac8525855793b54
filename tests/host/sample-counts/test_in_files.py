# SPDX-License-Identifier: GPL-2.0
"""Drop counts can be left out of a file, and a filter does not change how much of it was lost."""

import re

import pytest

from simulators.perf_data import Event, Recording
from support import PERF, PERF_UPSTREAM, cbuild, counts, data_file, run
from support.data_file import FAULTS, first_pages
from support.s390_perf import perf

LOST, LOST_SAMPLES = 2, 13


def kept_and_counts(path):
    """The samples, and whether there is any record of lost samples, by upstream's perf."""
    stats = perf("report", "--stats", path=path, binary=PERF_UPSTREAM).stdout
    return counts.in_file(path, PERF_UPSTREAM)["f"].kept, "LOST_SAMPLES" in stats


def config(tmp_path, command, setting):
    (tmp_path / "config").write_text(f"[{command}]\ndrop-counts = {setting}\n" if setting else "")
    return {"PERF_CONFIG": str(tmp_path / "config")}


CHOICES = pytest.mark.parametrize("setting, options, stored", [
    (None, [], True), (None, ["--no-drop-counts"], False), ("false", [], False),
    ("off", ["--drop-counts"], True)])


@CHOICES
def test_record_leaves_the_counts_out(tmp_path, setting, options, stored):
    done = run(PERF, "record", "-B", "-o", tmp_path / "out", *options, *FAULTS, "--filter",
               first_pages(10), cbuild.workload("touch-pages"), 100, check=True,
               env=config(tmp_path, "record", setting))
    assert counts.only(done.stderr).dropped > 90
    assert kept_and_counts(tmp_path / "out") == (10, stored)


@CHOICES
@pytest.mark.parametrize("pipe", [False, True], ids=["file", "pipe"])
def test_inject_leaves_them_out(tmp_path, pipe, setting, options, stored):
    """The second input is a filtered copy, whose counts are inside compressed records."""
    path, out = tmp_path / "in", tmp_path / "out"
    data_file.record(path, "--filter", first_pages(20), "-z", pages=100, pipe=pipe)
    env = config(tmp_path, "inject", setting)
    perf("inject", *options, "--filter", first_pages(10), "-o", out, path=path, pipe=pipe, env=env)
    assert kept_and_counts(out) == (20, stored)

    done = perf("inject", "--filter", first_pages(5), "-o", "-" if pipe else path, path=path)
    if pipe:
        path.write_bytes(done.raw)
    perf("inject", *options, "-o", out, path=path, pipe=pipe, env=env)
    assert kept_and_counts(out) == (10, stored)


@pytest.mark.parametrize("text", ["ip == 1", "ip == 1000", "comm != x && ip < 50"])
@pytest.mark.parametrize("lost, rate", [(10, ["110 samples and lost 9.09%"]), (2, [])])
def test_a_filter_does_not_change_the_rate_of_loss(tmp_path, text, lost, rate):
    recording = Recording([Event("f")])
    for number in range(100):
        recording.sample(ip=number, time=1 + number)
    recording.side_band(LOST, recording.pack("2Q", 1, lost), 1, 1, 200)
    recording.side_band(LOST_SAMPLES, recording.pack("Q", lost), -1, -1, 0)
    path, out = recording.write(tmp_path / "in"), tmp_path / "out"

    def warnings(*words, path):
        return re.findall(r"Processed (.*)!", perf("report", "--stdio", *words, path=path).stderr)

    assert warnings(path=path) == ["102 events and lost 1 chunks", *rate]
    assert warnings("--filter", text, path=path) == warnings(path=path)
    perf("inject", "--filter", "ip < 60", "-o", out, path=path)
    assert warnings(path=out)[1:] == warnings("--filter", text, path=out)[1:] == rate
