# SPDX-License-Identifier: GPL-2.0
"""With --overwrite, the samples that newer ones have replaced are counted."""

import re
import subprocess

import pytest

from simulators.perf_data import Event, Recording
from support import PERF, PERF_UPSTREAM, cbuild, counts, data_file, run
from support.data_file import FAULTS, first_pages
from support.file_filter import rows
from support.s390_perf import perf

PASSED = 30000
DROPPED, OVERWRITTEN = 1 << 15, 1 << 13


def record(path, *options, **how):
    return data_file.record(path, "--filter", first_pages(PASSED), "--overwrite", "-m", "128",
                            *options, pages=PASSED + 500, **how)


def check_sum(said, name, passed):
    """Unless perf was a whole buffer late, no record of another kind is taken for samples."""
    (overwritten, exact), kept = counts.overwritten(said)[name], counts.summary(said)[name]
    assert kept.kept and not kept.lost
    assert abs(kept.kept + overwritten - passed) <= (0 if exact else passed // 100)
    return overwritten


@pytest.mark.parametrize("options", ["", "-g", "-z", "--threads", "--aio"])
def test_the_counts_add_up(tmp_path, options):
    path = tmp_path / "out"
    said = record(path, *options.split())
    overwritten, kept = check_sum(said, "f", 2 * PASSED), counts.only(said)

    assert counts.in_file(path)["f"] == kept
    assert counts.in_file(path, PERF_UPSTREAM)["f"] == (kept.kept, kept.dropped + overwritten, 0)
    assert re.search(rf"OVERWRITTEN_SAMPLES events: +{overwritten}\n",
                     perf("report", "--stats", path=path).stdout)
    assert f"f: overwrote {overwritten} samples\n" in perf("script", "--show-lost-events", "-F",
                                                           "tid", path=path).stdout
    report = perf("report", "--stdio", path=path)
    assert f"# Overwritten samples: {overwritten}\n" in report.stdout
    assert "lost" not in report.stderr


def test_two_events_share_a_buffer(tmp_path):
    said = record(tmp_path / "out", "-e", "minor-faults/period=1,name=m/u", "--filter",
                  f"addr >= {data_file.START + 500 * 4096}, {first_pages(PASSED + 500)}")
    check_sum(said, "f", 2 * PASSED)
    check_sum(said, "m", 2 * PASSED)


def test_perf_comes_a_whole_buffer_late(tmp_path):
    said = record(tmp_path / "out", command=[cbuild.workload("touch-pages"), PASSED, "stop-parent"])
    check_sum(said, "f", PASSED)
    assert not counts.overwritten(said)["f"][1]


def test_an_event_of_which_no_sample_was_seen_is_not_called_exact(tmp_path):
    said = record(tmp_path / "out", "-e", "minor-faults/period=1,name=m/u", "--filter",
                  f"addr == {data_file.START}", command=[
                      "taskset", "-c", "0", cbuild.workload("touch-pages"), PASSED, "stop-parent"])
    assert counts.overwritten(said)["m"] == (0, False)


def test_a_buffer_that_never_fills(tmp_path):
    said = data_file.record(tmp_path / "out", "--overwrite", pages=100)
    assert "overwritten" not in said and counts.only(said).kept > 200


def test_each_snapshot_has_its_own_count(tmp_path):
    with subprocess.Popen([PERF, "record", "-B", "-o", tmp_path / "out", "--overwrite", "-m", "128",
                           "--switch-output", *FAULTS, "--filter", first_pages(PASSED), "taskset",
                           "-c", "0", cbuild.workload("touch-pages"), str(PASSED), "pause"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True) as recorder:
        recorder.stdout.readline()
        run("kill", "-USR2", recorder.pid, check=True)
        while "Dump " not in recorder.stderr.readline():
            assert recorder.poll() is None
        said = recorder.communicate("\n")[1]

    stored = [int(re.search(r"Overwritten samples: (\d+)", perf("report", "--stdio", path=path)
                            .stdout)[1]) for path in tmp_path.glob("out.*")]
    assert len(stored) == 2 and sum(stored) == check_sum(said, "f", 2 * PASSED)


@pytest.mark.parametrize("dropped, share", [(0, "100.00%"), (300, "25.00%")])
def test_shares_of_all_samples(tmp_path, dropped, share):
    """The filter has passed 100 samples in all, and 10 are left."""
    recording = Recording([Event("f")])
    for number in range(10):
        recording.sample(time=1 + number)
    for count, flags in (dropped, DROPPED), (90, DROPPED | OVERWRITTEN):
        recording.side_band(13, recording.pack("Q", count), -1, -1, 0, flags)
    report = perf("report", "--stdio", "-s", "pid", "--percentage", "absolute",
                  path=recording.write(tmp_path / "in")).stdout
    assert rows(report)[0][0] == share
