# SPDX-License-Identifier: GPL-2.0
"""Busy programs in C, C++, Rust and Python, whose time is mostly in their own libraries."""

import functools
import tempfile
from pathlib import Path

from sieve import arch, command, paths
from sieve.apt import Apt
from support import cbuild

WORKLOADS = cbuild.TESTS / "workloads"
FRAME_POINTERS = ("-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer")
SCRIPT = """
import time

def total(rows):
    return sum(sorted(rows))

def text(rows):
    return len(",".join(map(str, rows)))

end = time.process_time() + 0.2
while time.process_time() < end:
    total([row * 7919 % 1009 for row in range(3000)])
    text(range(3000))
"""


def c(*flags, name="layers"):
    return cbuild.workload("layers", *FRAME_POINTERS, *flags, name=name)


@functools.cache
def built(name, *argv):
    binary = c().with_name(name)
    command.output([*argv, "-o", binary])
    return binary


def debian_root(name, wanted, architecture="", suite=""):
    """A folder of the cache in which Debian's package and all that it needs are unpacked."""
    root = paths.CACHE / name
    with command.locked(paths.CACHE / f"{name}.lock"):
        if not root.is_dir():
            with tempfile.TemporaryDirectory(dir=paths.CACHE) as scratch:
                apt = Apt(Path(scratch, "apt"), arch.lookup(architecture).debian, suite)
                for package in apt.download_with_dependencies(wanted):
                    command.output(["dpkg", "-x", package, Path(scratch, "root")])
                Path(scratch, "root").rename(root)
    return root


def python_root():
    """Debian 12's Python has no perf trampoline. Debian 13's debug build has frame pointers too."""
    return debian_root("python3.13", "python3.13-dbg", suite="trixie")


def python(option="perf"):
    """It runs on its own libc."""
    root = python_root()
    libraries = root / "usr/lib" / arch.lookup("").triple
    return [next(libraries.glob("ld-linux*")), "--library-path", libraries,
            root / "usr/bin/python3.13d", "-X", option, "-BS", "-c", SCRIPT]


# The command of each. They run for about 0.2 s.
COMMANDS = {
    "C": lambda: [c(), 200],
    "C++": lambda: [built("layers-c++", "g++", "-O2", "-g", *FRAME_POINTERS,
                          WORKLOADS / "layers.cpp"), 200],
    "Rust": lambda: [built("layers-rust", "/usr/bin/rustc", "-O", "-g", "-Cforce-frame-pointers",
                           WORKLOADS / "layers.rs"), 200],
    "Python": python,
}
