# SPDX-License-Identifier: GPL-2.0
"""Removes the JIT maps of workloads/name-origins.c."""

from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def no_jit_map_stays():
    """Another user's process that got the same pid could not write its own."""
    yield
    for path in Path("/tmp").glob("perf-*.map"):
        if b" jit_hot\n" in path.read_bytes():
            path.unlink()
