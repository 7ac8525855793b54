# SPDX-License-Identifier: GPL-2.0
"""BPF programs on kprobes in a module."""

import re

import pytest

from support import calls, cbuild, probes, run
from support.probes import Case

# It gives probed_add() -4, then 2.
POKE = ["sh", "-c", "for n in 1 7; do echo $n >/sys/module/probe_module/parameters/poke; done"]
CASES = {
    "variables": Case("probed_add amount total calls", "a == 2 && b == 96 && c == 1",
                      ["amount=2 total=96 calls=1"]),
    "at_return": Case("probed_add%return $retval total", "a == 89 && b == 96",
                      ["arg1=0x59 total=96"]),
    "symbols": Case("probed_add @total:s64 @nr_threads:s32 @sysctl_perf_event_paranoid:s32",
                    "a == 96 && b == -7 && c == 2", ["arg1=96 arg2=-7 arg3=2"]),
}


@pytest.fixture(scope="module")
def module(guest, new_folder):
    """A loaded module's file, where it would be installed."""
    vmlinux = guest.kernel / "vmlinux"
    release = guest.run("uname -r", check=True).stdout.strip()
    magic = re.search(re.escape(release.encode()) + rb" SMP [\w ]*", vmlinux.read_bytes())[0]
    layout = run("pahole", "-F", "btf", "-C", "module", vmlinux, check=True).stdout
    size = re.findall(r"/\* size: (\d+)", layout)[-1]

    path = new_folder() / "modules" / release / "probe-module.ko"
    path.parent.mkdir(parents=True)
    run("gcc", "-c", "-O2", "-g", "-fno-pic", "-mcmodel=kernel", "-mno-red-zone", "-pg", "-mfentry",
        "-mrecord-mcount", "-fno-asynchronous-unwind-tables", f"-DMODULE_SIZE={size}",
        f'-DVERMAGIC="{magic.decode()}"', cbuild.TESTS / "workloads/probe-module.c",
        "-o", path, check=True)
    guest.run(["insmod", path], check=True)
    return path


@pytest.fixture(scope="module")
def samples(guest, module):
    folder = module.parents[2]
    targets = {"path": module, "name": "probe_module"}
    probes.compile_bpf(probes.write(folder / "p.c", "".join(
        case.source(f"{name}_by_{way}", f"module={target};")
        for name, case in CASES.items() for way, target in targets.items())))
    guest.run([*probes.with_lib_modules(folder), "perf", "record", "-BNo", "perf.data", "-e", "p.o",
               *POKE], cwd=folder, check=True)
    return probes.samples(folder / "perf.data")


@pytest.mark.parametrize("way", ["path", "name"])
@pytest.mark.parametrize("name", CASES)
def test_keeps_the_right_calls(samples, name, way):
    CASES[name].check(samples[f"{name}_by_{way}"])


def test_events_in_a_module(guest, module):
    events = ["kprobe:probe_module:probed_add", "kprobe:probed_add", f"k:{module}:probed_add:2"]
    done = guest.run(["perf", "stat", "-x|", "-e", ",".join(events[:2]), "--filter", "arg0 == 2",
                      "-e", events[2], *POKE], check=True)
    assert calls.counts(done.stderr) == dict(zip(events, (1, 1, 2)))


def test_a_per_cpu_symbol_is_refused(guest, module, work):
    source = Case("probed_add @cpu_info", "1", []).source("f", f"module={module};")
    probes.compile_bpf(probes.write(work / "p.c", source))
    done = guest.run("perf stat -e p.o true", cwd=work)
    assert done.returncode and "per-CPU" in done.stderr, done.stderr
