# SPDX-License-Identifier: GPL-2.0
"""Busy programs in C, C++, Rust and Python, whose time is mostly in their own libraries."""

import functools

from sieve import command
from sieve.apt import debian_root, own_libc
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


def python_root():
    """Debian 12's Python has no perf trampoline. Debian 13's debug build has frame pointers too."""
    return debian_root("python3.13", "python3.13-dbg", suite="trixie")


def python(option="perf"):
    return [*own_libc(python_root(), "python3.13d"), "-X", option, "-BS", "-c", SCRIPT]


# The command of each. They run for about 0.2 s.
COMMANDS = {
    "C": lambda: [c(), 200],
    "C++": lambda: [built("layers-c++", "g++", "-O2", "-g", *FRAME_POINTERS,
                          WORKLOADS / "layers.cpp"), 200],
    "Rust": lambda: [built("layers-rust", "/usr/bin/rustc", "-O", "-g", "-Cforce-frame-pointers",
                           WORKLOADS / "layers.rs"), 200],
    "Python": python,
}
