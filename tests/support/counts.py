# SPDX-License-Identifier: GPL-2.0
"""Reads the sample counts that perf prints."""

import collections
import re

from support import PERF, run

Counts = collections.namedtuple("Counts", "kept dropped lost")


def _lines(stderr):
    found = re.findall(r"^\[ perf record: (.*): (\d+) kept, (\d+) dropped, (\d+) lost", stderr,
                       re.M)
    assert found, f"no summary in:\n{stderr}"
    return [(name, Counts(*map(int, numbers))) for name, *numbers in found]


def summary(stderr):
    """The counts of each event, from the last lines of `perf record`."""
    return dict(_lines(stderr))


def in_order(stderr):
    """The same as a list, for events of one name."""
    return [counts for _, counts in _lines(stderr)]


def only(stderr):
    """The counts of the one event."""
    (counts,) = summary(stderr).values()
    return counts


def overwritten(stderr):
    """For each event that has any: how many samples were overwritten, and whether that is exact."""
    return {name: (int(number), not about) for name, about, number in re.findall(
        r"^\[ perf record: (.*): \d+ kept, .* lost, (about )?(\d+) overwritten", stderr, re.M)}


def in_file(path, perf=PERF):
    """The counts of each event, from `perf report --stats` of our perf or of upstream's."""
    stats = run(perf, "report", "--stats", "-f", "-i", path, check=True).stdout
    found = {}
    for name, lines in re.findall(r"^(\S.*) stats:\n((?: .*\n)*)", stats, re.M)[1:]:
        numbers = {kind: int(n) for kind, n in re.findall(r"(\S.*) events: +(\d+)", lines)}
        found[name] = Counts(numbers.get("SAMPLE", 0),
                             numbers.get("DROPPED_SAMPLES", numbers.get("LOST_SAMPLES (BPF)", 0)),
                             numbers.get("LOST_SAMPLES", 0))
    return found
