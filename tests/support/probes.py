# SPDX-License-Identifier: GPL-2.0
"""Writes BPF programs for 'perf record -e FILE', and reads back what they kept."""

import re
import shutil
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from . import PERF, cbuild, run

TRACEFS = Path("/sys/kernel/tracing")

HEADER = r"""
#define SEC(name) __attribute__((section(name), used))
#define __uint(name, value) int (*name)[value]
#define __type(name, type) typeof(type) *name
#define ARRAY(name, kind, value_type, slots) \
    struct { __uint(type, kind); __uint(max_entries, slots); \
             __type(key, int); __type(value, value_type); } name SEC(".maps")
static void *(*lookup)(void *map, const void *key) = (void *)1;
static long (*output)(void *ctx, void *map, long flags, void *data, long size) = (void *)25;
static long (*read_user)(void *to, int size, long from) = (void *)112;
static __attribute__((unused)) long first_char(long address)
{
    char c = 0;
    read_user(&c, 1, address);
    return c;
}
static __attribute__((noinline, unused)) int sum_is(long a, long b, long sum)
{
    volatile long terms[8] = { a, b };
    return terms[0] + terms[1] == sum;
}
"""
LICENSE = 'char _license[] SEC("license") = "GPL";\n'


@dataclass
class Case:
    """A program that returns `keep`, and the fields of the samples that it must leave.

    The program's values are a, b and c, as far as `keep` uses them, or args[]. `kept` holds
    regular expressions.
    """

    probe: str
    keep: str
    kept: list
    options: str = ""

    def source(self, name, target=""):
        section = f"{target}{self.options}{name}={self.probe}".replace("\\", "\\\\")
        if "args=array" in self.options:
            values = ", const long *args"
        else:
            values = ", long a, long b, long c"
        return (f'SEC("{section}")\nint p_{name}(void *ctx, int err{values})\n'
                f"{{\n    return {self.keep};\n}}\n")

    def check(self, samples):
        assert len(samples) == len(self.kept) and all(map(re.fullmatch, self.kept, samples)), \
            f"{self.probe}: kept {samples}, not {self.kept}"


def write(path, text):
    path.write_text(HEADER + LICENSE + text)
    return path


def write_cases(path, cases, binary=None):
    target = f"exec={binary};" if binary else ""
    return write(path, "".join(case.source(name, target) for name, case in cases.items()))


def compile_bpf(source, *flags):
    run("clang", "-target", "bpf", "-O2", "-g", *flags, "-c", source, "-o",
        source.with_suffix(".o"), check=True)
    return source.with_suffix(".o")


def samples(data):
    """For each probe's name, the fields of its samples from all of its sites, in order."""
    text = run(PERF, "script", "-f", "-i", data, "-F", "event,trace", check=True).stdout
    found = defaultdict(list)
    for name, fields in re.findall(r"perf_bpf_probe:(\w+?)(?:_\d+)?: *\([^)]*\) ?(.*)", text):
        found[name].append(fields.strip())
    return found


def mount_tracefs():
    if not (TRACEFS / "dynamic_events").exists():
        run("mount", "-t", "tracefs", "tracefs", TRACEFS, check=True)


def defined(name=""):
    """This machine's probes in perf_bpf_probe whose names start so."""
    return re.findall(rf"perf_bpf_probe/({name}\w*)", (TRACEFS / "dynamic_events").read_text())


def copy_vmlinux(vmlinux, to, sources):
    """Copy a vmlinux, with debug information only for the `sources`, which a guest reads faster.

    No offset may change, so each other unit becomes padding at the end of the one before it.
    """
    sections = run("readelf", "-SW", vmlinux, check=True).stdout
    start, size = (int(number, 16) for number in
                   re.search(r"\.debug_info +PROGBITS +\w+ (\w+) (\w+)", sections).groups())
    info = run("readelf", "--debug-dump=info", "--dwarf-depth=1", vmlinux, check=True).stdout
    units = re.findall(r"Compilation Unit @ offset (\w+):.*?DW_AT_name[^\n]* (\S+)\n", info, re.S)
    kept = [int(offset, 16) for offset, name in units if name.endswith(sources)]
    assert len(kept) >= len(sources)

    shutil.copy(vmlinux, to)
    with open(to, "r+b") as file:
        order = "big" if file.read(6)[5] == 2 else "little"
        for offset, end in zip([0, *kept], [*kept, size]):
            file.seek(start + offset)
            file.write((end - offset - 4).to_bytes(4, order))


def with_lib_modules(folder):
    """The start of a command that sees `folder`/modules as /lib/modules, and changes no mount."""
    real, ours = folder / "real-lib", folder / "lib"
    real.mkdir()
    ours.mkdir()
    for entry in Path("/lib").iterdir():
        if entry.name != "modules":
            (ours / entry.name).symlink_to(real / entry.name)
    (ours / "modules").symlink_to(folder / "modules")
    return ["unshare", "-m", "sh", "-c",
            'mount --rbind /lib/ "$0" && mount --bind "$1" /lib/ && shift && exec "$@"', real, ours]


def arguments_workload(*flags, arch=""):
    return cbuild.workload("probe-args", "-O2", *flags, arch=arch,
                           name="".join(("probe-args", *flags)))


def i386_workload(*flags):
    return cbuild.workload("probe-i386", "-O2", "-m32", "-nostdlib", "-fno-stack-protector",
                           *(flags or ("-static", "-fno-pie")),
                           name="".join(("probe-i386", *flags)))


def record(folder, *options, workload=None, **run_options):
    """Run 'perf record' on the arguments workload, in a folder that may hold a program."""
    mount_tracefs()
    return run(PERF, "record", "-No", "perf.data", *options, "--",
               *(workload or [arguments_workload()]), cwd=folder, **run_options)


def uprobe(path, probe, keep="1", name="f", options="", extra=""):
    """Write one program on the arguments workload; `extra` goes before it."""
    case = Case(probe, keep, [], options)
    return write(path, extra + case.source(name, f"exec={arguments_workload()};"))
