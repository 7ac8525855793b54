# SPDX-License-Identifier: GPL-2.0
"""What a program on a uprobe is passed, for several ways to compile the probed file."""

import pytest

from sieve import arch
from support import cbuild, probe_cases, probes, run

EVERYTHING = {**probe_cases.VARIABLES, **probe_cases.INLINED,
              **probe_cases.registers(arch.lookup().name)}


def some(*names):
    return {name: EVERYTHING[name] for name in names}


def with_clang(folder, *flags):
    run("clang", "-g", *flags, cbuild.TESTS / "workloads/probe-args.c", "-o",
        folder / "clang", check=True)
    return folder / "clang"


def split_debug_info(folder):
    binary, debug = folder / "stripped", folder / "stripped.debug"
    run("objcopy", "--only-keep-debug", probes.arguments_workload(), debug, check=True)
    run("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", probes.arguments_workload(),
        binary, check=True)
    return binary


BUILDS = {
    "pie": (lambda _: probes.arguments_workload(), EVERYTHING),
    "dwarf4": (lambda _: probes.arguments_workload("-gdwarf-4"), probe_cases.BITFIELDS),
    "static": (lambda _: probes.arguments_workload("-static"),
               some("globals", "global_at_return", "memory")),
    "O0": (lambda _: probes.arguments_workload("-O0"),
           some("pointers", "array", "widths", "by_value", "globals")),
    "clang": (lambda folder: with_clang(folder, "-O2"),
              some("bitfields", "wide_bitfields", "array", "globals", "members",
                   "inlined_and_called")),
    "clang-frames": (lambda folder: with_clang(folder, "-O2", "-fno-omit-frame-pointer"),
                     some("stack")),
    "split": (split_debug_info, some("stack", "globals")),
    "i386": (lambda _: probes.i386_workload(), probe_cases.I386),
}


@pytest.fixture(scope="module")
def recording(new_folder):
    """Runs all of a build's programs at once, when the first of them is asked for."""
    found = {}

    def record(build):
        if build not in found:
            folder = new_folder()
            make_binary, cases = BUILDS[build]
            binary = make_binary(folder)
            probes.write_cases(folder / "all.c", cases, binary)
            done = probes.record(folder, "-e", "all.c", workload=[binary])
            found[build] = done.stderr if done.returncode else probes.samples(folder / "perf.data")
        assert not isinstance(found[build], str), found[build]
        return found[build]
    return record


@pytest.mark.parametrize("build, name",
                         [(build, name) for build, (_, cases) in BUILDS.items() for name in cases])
def test_keeps_the_right_calls(recording, build, name):
    BUILDS[build][1][name].check(recording(build)[name])


def test_a_library_variable_that_the_executable_took_over(work):
    (work / "lib.c").write_text("int level = 1; int get(void) { return level; }")
    (work / "main.c").write_text("extern int level; int get(void);"
                                 "int main(void) { get(); level = 5; return get() != 5; }")
    run("gcc", "-g", "-O2", "-shared", "-fPIC", "lib.c", "-o", "lib.so", cwd=work, check=True)
    run("gcc", "-no-pie", "main.c", work / "lib.so", "-o", "main", cwd=work, check=True)
    case = probes.Case("get level", "a == 5", ["level=5"])
    probes.write_cases(work / "p.c", {"library": case}, "lib.so")
    probes.record(work, "-e", "p.c", workload=["./main"], check=True)
    case.check(probes.samples(work / "perf.data")["library"])
