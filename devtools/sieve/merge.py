# SPDX-License-Identifier: GPL-2.0
"""A three-way merge that accepts changes to adjacent lines, which git calls a conflict.

In a series, several patches often each add a line to the same list or Makefile.
"""

import io
import re
from typing import Optional

from .git import Repo

Change = tuple[int, int, tuple[bytes, ...]]  # lines [start, end) become these


def _changes(repo: Repo, base: bytes, new: bytes) -> set[Change]:
    lines = io.BytesIO(new).readlines()
    diff = repo.raw("diff", "-U0", repo.store(base), repo.store(new))
    changes = set()
    for hunk in re.findall(rb"^@@ -(\d+),?(\d*) \+(\d+),?(\d*) @@", diff, re.M):
        old_at, old_count, new_at, new_count = (int(number or 1) for number in hunk)
        start = old_at - bool(old_count)
        changes.add((start, start + old_count, tuple(lines[new_at - 1:new_at - 1 + new_count])))
    return changes


def merge(repo: Repo, base: bytes, ours: bytes, theirs: bytes) -> Optional[bytes]:
    """Both sides' changes to base, or None if they change the same line."""
    lines = io.BytesIO(base).readlines()
    merged: list[bytes] = []
    done = 0
    for start, end, new in sorted(_changes(repo, base, ours) | _changes(repo, base, theirs)):
        if start < done:
            return None
        merged += [*lines[done:start], *new]
        done = end
    return b"".join(merged + lines[done:])
