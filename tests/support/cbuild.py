# SPDX-License-Identifier: GPL-2.0
"""Builds the tests' C programs."""

import functools
import os

from sieve import arch as arches, command, paths, rooms

TESTS = paths.ROOT / "tests"


def with_cores(flavour, program):
    """Build `program`, such as unit/x/test_y, as tests/support/cores.mk describes."""
    out = paths.BUILD / "tests" / flavour
    with command.locked(out / "lock"):
        command.output(["make", "-s", "-f", TESTS / "support/cores.mk", command.JOBS,
                        f"FLAVOUR={flavour}", f"OUT={os.path.relpath(out, paths.ROOT)}",
                        f"CORES={' '.join(rooms.CORES)}",
                        os.path.relpath(out / program, paths.ROOT)], paths.ROOT)
    return out / program


@functools.cache
def workload(source, *flags, arch="", name=None):
    """Compile tests/workloads/SOURCE.c. Every guest and every user can run the result."""
    target = arches.lookup(arch)
    # The other lane may be running its copy, or have a probe on it.
    lane = os.environ.get("PYTEST_XDIST_WORKER", "")
    binary = paths.BUILD / "tests/workloads" / lane / target.name / (name or source)
    binary.parent.mkdir(parents=True, exist_ok=True)
    command.output([target.cross_prefix + "gcc", "-O1", "-g", "-Wall", "-Werror", "-D_GNU_SOURCE",
                    "-o", binary, TESTS / f"workloads/{source}.c", *flags])
    return binary
