# SPDX-License-Identifier: GPL-2.0
"""Workloads that are known to fault so many times in each function, and filters on them.

The oracle is the address of each fault, or upstream's perf: never another stage of ours.
"""

import collections
import functools
import os
import re
import shutil
import sysconfig

from sieve import command
from support import PERF, PERF_UPSTREAM, USER, cbuild, counts, run

PAGES = 20
REGIONS = ("program alias clone library plugin memcpy template jit colons other linked old new "
           "deleted rewritten").split()
# An unpatched kernel cannot tell two events of one kind apart, so a run tries two filters.
EVENTS = ("page-faults", "minor-faults")
# Who records: the user, and whether a filter is pinned.
WHO = {"root": (0, False), "pin": (USER, True), "nothing": (USER, False)}
# "anyone" is the last of those, on a kernel that has sample filters.
USERS = {who: user for who, (user, _) in WHO.items()} | {"anyone": USER}


def all_but(names):
    return " ".join(name for name in REGIONS if name not in names.split())


# A filter, and the regions whose faults it keeps.
CASES = {
    "sym == hot": "program other linked",
    "sym == './app:hot'": "program",
    "sym in {churn, parse, memcpy}": "alias clone memcpy",
    "sym == churn_impl || sym == 'parse.isra.0'": "alias clone",
    "sym == libname.so.1:in_library": "library",
    "dso in {libname.so, link/libname.so.1}": "library",
    "dso == libname.so.1.2.3 || dso == linked": "library linked",
    "dso ~ './late/*'": "plugin other linked",
    "dso ~ '/usr/*' || dso ~ '*JIT*'": "memcpy jit colons",
    "sym == '*:in_plugin' || sym ~ 'jit_*'": "plugin jit",
    "sym == '*:JS:*fib /app/n.js:1:13'": "colons",
    "sym ~ 'JS:*fib*' || sym ~ 'other::*'": "colons",
    "sym == ns::fill": "template",
    "sym == 'ns::fill<char>' && sym ~ 'ns::*' && sym ~ '_ZN2ns4fill*'": "template",
    "sym in {swapped, doomed, rewritten}": "old new deleted rewritten",
    "dso in {libswap.so, libgone.so}": "old new deleted",
    "sym != hot && !(sym in {swapped, rewritten})":
        all_but("program other linked old new rewritten"),
    "dso != app && !(sym ~ 'pad*')": all_but("program alias clone template"),
    "comm == linked || comm == app && sym == hot": "program linked",
    "time > 0 && weight == 0 && mem_op == na && comm ~ '*the*'": "other",
}
# Those that draw on the most, for where a run takes long.
MIXED = {
    "sym in {hot, churn, parse, memcpy, ns::fill, swapped, rewritten, '*:jit_hot'} && "
    "dso != linked && time > 0 && mem_op == na":
        "program alias clone memcpy template jit other old new rewritten",
    "(dso in {libname.so.1, libgone.so} || sym ~ '*plug*' || comm == linked) && addr >= 256M":
        "library plugin linked deleted",
}


@functools.cache
def _built():
    def library(name, function, *flags):
        return cbuild.workload("name-origins", "-shared", "-fPIC", "-fno-toplevel-reorder",
                               f"-DFUNCTION={function}", *flags, name=f"origins-{name}")

    named = library("named", "in_library", "-Wl,-soname,libname.so.1")
    template = named.with_name("origins-template.o")
    command.output(["g++", "-O1", "-fPIC", "-fno-exceptions", "-c", "-o", template,
                    cbuild.TESTS / "workloads/name-origins-template.cpp"])
    return {
        "app": cbuild.workload("name-origins", str(template), str(named), "-Wl,-rpath,$ORIGIN/link",
                               name="origins-app"),
        "lib/libname.so.1.2.3": named,
        "late/plugin": library("plugin", "in_plugin"),
        "late/other": cbuild.workload("name-origins", "-DOTHER", name="origins-other"),
        # Above the regions, or its heap would now and then start among them.
        "static": cbuild.workload("name-origins", "-DOTHER", "-static",
                                  "-Wl,-Ttext-segment=0x20000000", name="origins-static"),
        "libswap.so": library("old", "swapped"),
        "late/new": library("new", "swapped", "-DPADDING"),
        "libgone.so": library("gone", "doomed"),
        "librewrite.so": library("first", "rewritten"),
        "late/rewrite": library("second", "rewritten", "-DPADDING"),
    }


def fill(folder):
    """Put the workload's files in a new folder. A run uses them up."""
    for name, file in _built().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, folder / name)
    (folder / "link").symlink_to("lib")
    for link in "libname.so", "libname.so.1":
        (folder / "lib" / link).symlink_to("libname.so.1.2.3")
    os.link(folder / "late/other", folder / "late/linked")
    run("chmod", "-R", "a+rwX", folder, check=True)
    return folder


def events(filters):
    return [word for event, text in zip(EVENTS, filters)
            for word in ("-e", f"{event}/period=1,name={event}/u",
                         *["--filter", text] * bool(text))]


def script(path, fields, *options, perf=PERF):
    return run(perf, "script", "-f", "-i", path, "-F", fields, *options,
               check=True).stdout.splitlines()


def regions(path):
    return regions_of(script(path, "event,addr"))


def regions_of(lines):
    """For each event, the regions of which it has kept every fault, and any of which only some."""
    faults = collections.Counter()
    for line in lines:
        event, address = line.split()
        faults[event.rstrip(":"), (int(address, 16) >> 20) - 0x101] += 1

    found = collections.defaultdict(str)
    for (event, number), count in sorted(faults.items()):
        if 0 <= number < len(REGIONS):
            name = REGIONS[number] if count == PAGES else f"{count}-of-{REGIONS[number]}"
            found[event] = f"{found[event]} {name}".strip()
    return found


def record(machine, work, user, filters, workload, *options):
    """Record in a fresh copy of the workload's folder, on a file system of the machine's own."""
    files = fill(work / f"files-{len(list(work.iterdir()))}")
    path = files.with_suffix(".data")
    done = machine.run(["sh", "-c", 'here=$(mktemp -d) && cp -a "$0/." $here && cd $here && "$@"; '
                        'status=$?; rm -rf $here; exit $status', files, "perf", "record", "-v",
                        "-o", path, "-B", "-N", "--no-bpf-event", "-d", *options, *events(filters),
                        "--", *workload], cwd=work, user=user, check=True)
    assert "Note: --filter: " not in done.stderr, "the kernel has refused a program"
    assert not any(count.lost for count in counts.summary(done.stderr).values())
    assert {name: count[:2] for name, count in counts.in_file(path).items()} == \
        {name: count[:2] for name, count in counts.summary(done.stderr).items()}
    return path, done.stderr


def check_names(machine, work, who, cases):
    texts = list(cases)
    for filters in zip(texts[::2], texts[1::2]):
        path, said = record(machine, work, USERS[who], filters, ["./app"])
        found = regions(path)
        for event, text in zip(EVENTS, filters):
            assert found[event] == cases[text], f"{text}: {found[event]}"
        stages = {"root": "compiled BPF", "pin": "pinned BPF", "nothing": "runs in perf",
                  "anyone": "classic BPF"}
        assert [name for name, words in stages.items() if words in said] == [who]


PYTHON = f"""
import ctypes, mmap, os, toucher
for pages, touch in (({PAGES}, toucher.touch),
                     (2 * {PAGES}, lambda m: m.__setitem__(slice(None, None, 4096), bytes(pages)))):
    memory = mmap.mmap(-1, pages * 4096, mmap.MAP_PRIVATE)
    if os.path.exists("/sys/kernel/mm/transparent_hugepage"):
        memory.madvise(mmap.MADV_NOHUGEPAGE)
    start = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    print(start, start + len(memory), file=open(OUT, "a"))
    touch(memory)
    globals()[start] = memory
"""


def check_python(machine, work, who):
    """One module is ours, with symbols. The other is Python's own. Both come by dlopen."""
    shutil.copy(cbuild.workload("python-module", "-shared", "-fPIC",
                                "-isystem", sysconfig.get_path("include"), name="toucher.so"), work)
    program = f"import sys; sys.path.append('{work}'); OUT = '{work}/areas'\n{PYTHON}"
    path, _ = record(machine, work, USERS[who], ["sym ~ '*encode*'", "dso ~ 'mmap.*.so'"],
                     ["/usr/bin/python3", "-S", "-c", program])

    areas = [range(*map(int, line.split())) for line in (work / "areas").read_text().splitlines()]
    faults = [line.split() for line in script(path, "event,addr")]
    assert [[sum(int(address, 16) in area for name, address in faults if name == f"{event}:")
             for area in areas] for event in EVENTS] == [[PAGES, 0], [0, 2 * PAGES]]


def check_compiler(machine, work, who):
    """The driver's children are in no file that perf finds. Upstream's perf names their faults."""
    (work / "empty.c").write_text("int main(void) { return 0; }\n")
    path, _ = record(machine, work, USERS[who],
                     ["dso ~ '/usr/*' && dso != libc.so.6 && comm != gcc", ""],
                     ["gcc", "-c", "-o", "empty.o", work / "empty.c"], "-m", "128")

    faults = collections.defaultdict(set)
    for line in script(path, "comm,tid,event,addr,ip,dso", perf=PERF_UPSTREAM):
        comm, tid, event, address, ip, dso = re.fullmatch(
            r" *(\S+) +(\d+) +(\S+): +(\w+) .* (\w+) \((.*)\)", line).groups()
        wanted = dso.startswith("/usr/") and not dso.endswith("/libc.so.6") and comm != "gcc"
        faults[event, wanted].add((comm, tid, address, ip))

    assert not faults["page-faults", False], faults["page-faults", False]
    assert faults["minor-faults", True] <= faults["page-faults", True]
    assert {comm for comm, *_ in faults["minor-faults", True]} == {"cc1", "as"}
    assert len(faults["minor-faults", True]) > 500 and len(faults["minor-faults", False]) > 100
