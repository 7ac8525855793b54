# SPDX-License-Identifier: GPL-2.0
"""Guest samples are shown if a filter tests the mode, and are counted where they are hidden."""

from collections import Counter

import pytest

from simulators import s390
from simulators.perf_data import Event, Recording
from support import s390_perf
from support.file_filter import rows
from support.s390_perf import perf


def report(path, *words, **how):
    return perf("report", "--stdio", "-n", "--no-children", *words, path=path, **how).stdout


@pytest.mark.parametrize("pipe", [False, True])
def test_guests_of_an_s390_file(tmp_path, pipe):
    recording = s390.example(guests=True)
    path = recording.write(tmp_path / "in.data", pipe)
    guests = [sample for sample in recording.samples() if "guest" in sample.mode]
    assert guests and s390_perf.script(path, "--filter", "mode == guest", pipe=pipe)[0] == guests

    text, levels = report(path, "-s", "sym", "--filter", "mode == guest", pipe=pipe), Counter()
    for _, count, level, *_ in rows(text):
        levels[{"[g]": "guest-kernel", "[u]": "guest-user"}[level]] += int(count)
    assert levels == Counter(sample.mode for sample in guests) and "Hidden" not in text
    assert f"# Hidden guest samples: {len(guests)} " in report(path, pipe=pipe)


@pytest.mark.parametrize("text, shown, hidden", [
    ("mode == guest && comm == vcpu", 5, 0), ("mode != kernel", 6, 0), ("mode == user", 1, 0),
    ("comm == vcpu", 1, 5)])
def test_only_a_test_of_the_mode_shows_them(tmp_path, text, shown, hidden):
    recording = Recording([Event("cycles", ("period",))])
    recording.comm(1, 1, "vcpu")
    for time, mode in enumerate(["user"] + ["guest-user"] * 2 + ["guest-kernel"] * 3, 1):
        recording.sample(mode=mode, time=time, period=1)
    found = report(recording.write(tmp_path / "in.data"), "-s", "comm", "--filter", text)
    assert [row[1:] for row in rows(found)] == [[str(shown), "vcpu"]]
    assert s390_perf.lines_with("Hidden", found) == [
        f"# Hidden guest samples: {hidden} (--filter 'mode == guest' shows them)"] * bool(hidden)
