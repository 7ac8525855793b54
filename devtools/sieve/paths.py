# SPDX-License-Identifier: GPL-2.0
"""Where things are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DEVTOOLS = ROOT / "devtools"
PATCHES = ROOT / "patches"
BUILD = ROOT / "build"
TREE = BUILD / "linux"
SHARED = ROOT.parent / "shared"  # outside data, which may be absent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "perf-sieve"

# The folders of this repository that are copied over the kernel tree.
OVERLAY = ("Documentation", "arch", "include", "kernel", "tools")
