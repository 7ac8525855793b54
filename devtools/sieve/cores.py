# SPDX-License-Identifier: GPL-2.0
"""The cores: the parts of perf that build alone, from libc and the UAPI headers."""

from pathlib import Path

from . import paths

FOLDER = paths.ROOT / "tools/perf/util"
NAMES = ("bpf-emit", "filter-compiler", "bpf-prologue", "s390-cpumsf-decoder")
CFLAGS = ("-std=gnu11", "-D_GNU_SOURCE", f"-I{FOLDER}", f"-I{paths.TREE}/tools/include/uapi")


def files(pattern: str = "*.c") -> list[Path]:
    return sorted(path for name in NAMES for path in (FOLDER / name).glob(pattern))
