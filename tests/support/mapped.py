# SPDX-License-Identifier: GPL-2.0
"""Generated recordings with samples at chosen offsets of real files."""

import re

from simulators.perf_data import Event, Recording
from support import run

START = 0x7f0000000000


def functions(path):
    """The offset and the name of each function in a PIE or a library, as its tables have it."""
    table = run("readelf", "-sW", path, check=True).stdout
    rows = re.findall(r": (\w+) +\w+ I?FUNC +\w+ +\w+ +\d+ (\S+)", table)
    return sorted({(int(offset, 16), name) for offset, name in rows})


def sample_at(path, offsets):
    recording = Recording([Event("cycles", ("period",))])
    recording.comm(1, 1, "app")
    recording.mmap(1, str(path), START, 1 << 30)
    for number, offset in enumerate(offsets):
        recording.sample(ip=START + offset, time=1 + number, period=1)
    return recording
