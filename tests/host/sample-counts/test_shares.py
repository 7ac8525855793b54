# SPDX-License-Identifier: GPL-2.0
"""Who dropped the samples, and percentages of all samples, kept or not."""

import re

import pytest

from simulators.perf_data import Event, Recording
from support import DATA, PERF, PERF_UPSTREAM, cbuild, counts, run
from support.file_filter import rows
from support.s390_perf import perf

ABSOLUTE = ("--percentage", "absolute")
LOST_SAMPLES, DROPPED = 13, 1 << 15
BASIS = "# Percentages: of all samples, kept or not, "


def example(path, dropped=0, order="<", pipe=False):
    """Ten samples of each of two events on each of four CPUs. On CPU n the first event's
    have a period of 100 * (n + 1) and a weight of 4 - n, and the second's a period of 100."""
    values = ("period", "weight", "data_src")
    recording = Recording([Event("first", values), Event("second", values, config=1)], order)
    for number in range(40):
        cpu = number % 4
        for event, period in enumerate([100 * (cpu + 1), 100]):
            recording.sample(event, cpu=cpu, time=10**9 * (number + 1), period=period,
                             weight=4 - cpu)
    if dropped:
        recording.side_band(LOST_SAMPLES, recording.pack("Q", dropped), -1, -1, 0, DROPPED)
    return recording.write(path, pipe)


def report(path, *words, **how):
    return perf("report", "--stdio", "-f", *words, path=path, **how).stdout


def shares(text):
    return [" ".join(word for word in row if word.endswith("%")) for row in rows(text)]


@pytest.mark.parametrize("order, pipe", [("<", False), (">", True)])
def test_the_header_tells_the_recording_s_drops_from_later_ones(tmp_path, order, pipe):
    path = example(tmp_path / "0.data", 60, order, pipe)
    assert "Of those" not in report(path)
    for number in 1, 2:
        perf("inject", "--filter", f"cpu != {number}", "-o", tmp_path / f"{number}.data", path=path)
        path = tmp_path / f"{number}.data"
    first, second = re.findall(r"# Dropped samples: (.*)\n# Of those: (.*)",
                               report(path, "--filter", "cpu == 0"))
    assert first == ("90", "60 while recording, 20 by perf inject, 10 by --filter")
    assert second == ("30", "20 by perf inject, 10 by --filter")
    assert "# Of those: 60 while recording, 40 by perf inject\n" in report(path, "--group")
    if not pipe:
        assert counts.in_file(path, PERF_UPSTREAM)["first"] == (20, 80, 0)


@pytest.mark.parametrize("dropped, words, expected, basis", [
    (0, ["--filter", "cpu > 1"], ["40.00%", "30.00%", "25.00%", "25.00%"], ["by period"] * 2),
    (0, ["--filter", "cpu == 3", "--group"], ["40.00% 25.00%"], ["by period"]),
    (0, ["--filter", "cpu == 3", "--cpu", "0,3"], ["80.00%", "50.00%"], ["by period"] * 2),
    (0, ["--filter", "cpu == 1", "--time", "0.5,2.5"], ["66.67%", "50.00%"], ["by period"] * 2),
    (0, ["--filter", "cpu == 3", "--mem-mode"], ["10.00%", "10.00%"], ["by period"] * 2),
    (0, ["--filter", "cpu > 1", "--percent-limit", "35"], ["40.00%"], ["by period"] * 2),
    (120, [], ["10.00%", "7.50%", "5.00%", "2.50%"] + ["25.00%"] * 4, ["by count"]),
    (120, ["--filter", "cpu == 3"], ["10.00%", "25.00%"],
     ["by period for --filter and by count for earlier drops", "by period"]),
])
def test_absolute_percentages_are_of_all_samples(tmp_path, dropped, words, expected, basis):
    text = report(example(tmp_path / "in.data", dropped), "-s", "cpu", *ABSOLUTE, *words)
    assert shares(text) == expected
    assert re.findall(BASIS + "(.*)", text) == basis


def test_only_on_request(tmp_path):
    path, words = example(tmp_path / "in.data"), ("-s", "cpu", "--filter", "cpu == 3")
    (tmp_path / "config").write_text("[hist]\npercentage = absolute\n")
    configured = {"env": {"PERF_CONFIG": str(tmp_path / "config")}}
    assert shares(report(path, *words, **configured)) == ["40.00%", "25.00%"]
    for text in report(path, *words), report(path, *words, "--percentage=relative", **configured):
        assert shares(text) == ["100.00%"] * 2 and BASIS not in text


@pytest.mark.parametrize("event, views", [
    (["-e", "page-faults/period=7/", "-g"],
     ["--children", "--no-children", "--no-children -g flat", "--hierarchy"]),
    (["-e", "{page-faults/period=7/,minor-faults}:S"], ["--group", "--no-group"]),
    (["-e", "page-faults/period=7/", "--latency"], ["--latency"]),
])
def test_rows_are_those_of_the_whole_report(work, event, views):
    """--comms hides entries and leaves the others' numbers alone, with no help from our code."""
    path = work / "perf.data"
    run(PERF, "record", "-N", "--no-bpf-event", "-o", path, *event, "--", "sh", "-c",
        f"{cbuild.workload('touch-pages')} 700; ls /; true", check=True)
    for view in views:
        words = ("-s", "comm,dso", "--comms", "touch-pages", *view.split())
        whole = rows(report(path, *words))
        assert whole and whole != rows(report(path, *words, "--filter", "comm == touch-pages"))
        assert whole == rows(report(path, *words, "--filter", "comm == touch-pages", *ABSOLUTE))


@pytest.mark.skipif(not (DATA / "released").is_dir(), reason="no ../shared/data")
def test_a_released_file_has_shares_by_count():
    text = report(DATA / "released/injected.data", "-s", "comm", *ABSOLUTE)
    assert shares(text) == [f"{100 * 80 / (80 + 139):.2f}%"]
    assert f"# Dropped samples: 139\n{BASIS}by count\n" in text


def test_record_splits_the_drops_if_two_stages_made_some(work):
    def record(text):
        return run(PERF, "record", "-N", "--no-bpf-event", "-o", work / "perf.data", "-e",
                   "page-faults", "-c1", "-d", "--filter", text, cbuild.workload("touch-pages"),
                   300, check=True).stderr

    # The kernel keeps 100 pages. A glob on a path is left to perf, which keeps 40 of them.
    pages = f"addr >= 0x10000000, addr < {0x10000000 + 100 * 4096:#x}"
    said = record(f"{pages}, addr < {0x10000000 + 40 * 4096:#x} || dso ~ '/no/such/*'")
    kept, dropped, _ = counts.only(said)
    assert kept == 40
    assert said.endswith(f"lost ]\n[ perf record: page-faults: dropped {dropped - 60} "
                         "by the kernel's filter, 60 by perf ]\n")
    assert record(pages).endswith(" lost ]\n")
