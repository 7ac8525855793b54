# SPDX-License-Identifier: GPL-2.0
"""Slow checks that have passed, remembered in the cache folder."""

import hashlib
from pathlib import Path

from . import paths


def stamp(check: str, *inputs: object) -> Path:
    """A file for the caller to create once the check has passed with exactly these inputs."""
    folder = paths.CACHE / check
    folder.mkdir(parents=True, exist_ok=True)
    return folder / hashlib.sha256(repr(inputs).encode()).hexdigest()
