# SPDX-License-Identifier: GPL-2.0
"""Records the fault-origins workload with filters, on the host or in a guest."""

import collections
import random
import re

import pytest

from sieve import bases, source
from support import PERF, USER, cbuild, counts, run

PAGES = 20
REGIONS = {1: "program", 2: "library", 3: "plugin", 4: "kernel", 5: "child"}
EVERYWHERE = " ".join(REGIONS.values())
RECORD = ["record", "--no-bpf-event", "-B"]
HAS_CLASSIC = source.chosen() is bases.NEWEST
needs_classic = pytest.mark.skipif(not HAS_CLASSIC, reason="the backport has no sample filter")

# A filter, and the regions whose faults it keeps.
CASES = {
    "addr in 0x20000000..0x3fffffff": "library plugin",
    "mode == kernel": "kernel",
    "mode == user && addr >= 768M": "plugin child",
    "comm == the-child-of-it-all": "child",
    "comm ~ 'fault-*' and not mode == kernel": "program library plugin",
    "comm ~ '*c?ild*'": "child",
    "uid == nobody, gid != 0": "child",
    "sym == in_program": "program",
    "sym in {in_library, libfault-plugin.so:in_plugin}": "library plugin",
    "sym == in_plugin || sym ~ 'in_ch*'": "plugin child",
    "sym != in_library": "program plugin kernel child",
    "dso == libfault-plugin.so": "plugin",
    "dso ~ '*fault-l*.so' || dso == [kernel.kallsyms]": "library kernel",
    "reg.sp > 0x8000000000000000": "kernel",
    "raw.size == 4 && raw.u32[0] == 0 && raw.u8[4] != 0 && !(raw.u64[200] == 0)": EVERYWHERE,
    "mem_op == na && mem_lvl == na && mem_snoop == na && weight == 0": EVERYWHERE,
    "mem_lvl > l1 || mem_op == load || mem_dtlb == l1_hit || mem_snoop == fwd": "",
    "time > 0 && id > 0 && code_pgsz >= 4k && addr < 512MiB": "program",
}
# Every kind of field, less what only root's run of the workload has.
USER_CASES = {text: " ".join(word for word in kept.split() if word != "kernel")
              for text, kept in CASES.items() if not re.search("uid|kallsyms", text)}
USER_CASES[f"uid == {USER}, gid == {USER}, cgroup == /, cpu < 2, sym == in_child"] = "child"


class WithoutClassic:
    """A guest in which perf does as on a kernel that has all features but the sample filter."""

    def __init__(self, guest):
        self.guest, self.zen = guest, guest.zen

    def run(self, *args, env=None, **options):
        return self.guest.run(*args, env={"PERF_TEST_NO_SAMPLE_FILTER": "1", **(env or {})},
                              **options)


def workload(arch=""):
    libraries = [cbuild.workload("fault-origins", "-shared", "-fPIC", f"-DLIBRARY={name}",
                                 arch=arch, name=f"libfault-{name}.so")
                 for name in ("library", "plugin")]
    return cbuild.workload("fault-origins", f"-L{libraries[0].parent}", "-lfault-library", "-ldl",
                           "-Wl,-rpath,$ORIGIN", arch=arch)


def fault_events(filters):
    """Options for a page-fault event for each filter, named f0, f1 and so on."""
    return [word for number, text in enumerate(filters)
            for word in ("-e", f"page-faults/period=1,name=f{number}/", "--filter", text)]


def samples(path, fields):
    return [line.split() for line in
            run(PERF, "script", "-f", "-i", path, "-F", fields, check=True).stdout.splitlines()]


def regions(path):
    """For each event, the names of the regions of which it has kept every fault."""
    faults = collections.Counter((event.rstrip(":"), int(address, 16) >> 28)
                                 for event, address in samples(path, "event,addr"))
    found = collections.defaultdict(str)
    for (event, region), count in sorted(faults.items()):
        if region in REGIONS:
            name = REGIONS[region] if count == PAGES else f"{count}-of-{REGIONS[region]}"
            found[event] = f"{found[event]} {name}".strip()
    return found


def kept_regions(path, stderr):
    """regions(), with "" for an event only if it has dropped the workload's faults."""
    found = regions(path)
    return {name: found[name] for name, count in counts.summary(stderr).items()
            if found[name] or count.dropped >= PAGES}


def verifier_steps(stderr):
    """The verifier's steps for each program that `perf record -v` has loaded."""
    return [int(steps) for steps in re.findall(r"^perf_filter: .* in (\d+) steps", stderr, re.M)]


def pairs(nr_tests):
    """A filter in upstream's grammar whose tests all run for each sample, and cannot be merged."""
    fields = ("ip", "pid", "period", "tid", "addr")
    groups = [f"{fields[i % 5]} == {5000000 + i} || {fields[(i + 1) % 5]} != {6000000 + i}"
              for i in range(nr_tests // 2 - 1)]
    return ", ".join([*groups, "ip == 1 || addr == 1"])


def clauses(rng, tests):
    """Pairs of tests on few fields, which is what makes a verifier's states multiply."""
    return ",".join("||".join(test.replace("N", str(rng.randrange(1, 999)))
                              for test in rng.sample(tests, 2)) for _ in range(2048))


LARGEST = {
    "66 tests": lambda rng: pairs(66),
    "numbers": lambda rng: clauses(rng, ["ip>N", "pid<N", "cpu!=N", "addr&N", "weight>N"]),
    "sets": lambda rng: clauses(rng, ["ip in{N,9999}", "id in{1,70,N}", "tid in 1..N"]),
    "names": lambda rng: clauses(rng, ["comm~*aN*", "comm!=bN", "dso!=lN", "dso~*N", "sym=free"]),
    "memory": lambda rng: clauses(rng, ["mem_lvl>l1", "mem_op=load", "mem_snoop=na", "mem_remote"]),
    "raw": lambda rng: clauses(rng, ["raw.u64[N]", "raw.u8[7]<N", "reg.ax>N", "reg.bx<N"]),
    "deep": lambda rng: "".join(f"(ip>{i}&&(pid<{i}||" for i in range(32)) + "cpu" + ")" * 64,
    "one set": lambda rng: f"ip in{{{','.join(str(rng.randrange(10**7)) for _ in range(8100))}}}",
}


def largest(kind):
    """A filter at one of the language's limits."""
    return LARGEST[kind](random.Random(1))
