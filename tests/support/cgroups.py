# SPDX-License-Identifier: GPL-2.0
"""Cgroups of a test's own, on the host."""

import contextlib
import os
import re
from pathlib import Path


@contextlib.contextmanager
def made(*names):
    """Yields the folder and the path of a new cgroup v2, with those below it."""
    mount = Path(re.search(r"^\S+ (\S+) cgroup2 ", Path("/proc/mounts").read_text(), re.M)[1])
    top = mount / f"perf-sieve-{os.getpid()}"
    try:
        for name in names:
            (top / name).mkdir(parents=True)
        yield top, "/" + top.name
    finally:
        for folder, _, _ in os.walk(top, topdown=False):
            os.rmdir(folder)
