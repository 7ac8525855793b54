# SPDX-License-Identifier: GPL-2.0
"""The equivalence test: a filter must keep the same samples while recording as on a file.

Expressions makes random filters, and check_page_faults() runs the test on page faults.
"""

import collections
import functools
import random
import re

from support import PERF, cbuild, counts
from support.file_filter import listed_fields, script

EXPRESSIONS = 36
FIXED_PAGES = 0x10000000
NEVER = 1 << 62
ORDER = ("<", "<=", ">", ">=")


class Expressions:
    """Random expressions over every field that a file of `pmu` holds, as --filter help has them.

    `values` gives likely values by field. A field in `varying` differs between the recordings that
    are compared, and is tested only against the ends of its range.
    """

    def __init__(self, seed, values, pmu, varying, left_out=()):
        self.rng, self.values, self.varying = random.Random(seed), values, varying
        self.fields = {name: constants for name, constants in listed_fields(pmu).items()
                       if name not in ("uid", "gid", *left_out)}
        self.due = []

    def test(self, name=None):
        """A random test of that field, or else of the next in a shuffled round of all fields."""
        rng = self.rng
        if not name:
            self.due = self.due or rng.sample(list(self.fields), len(self.fields))
            name = self.due.pop()
        constants, values = self.fields[name], self.values.get(name, range(4))
        if name in self.varying:
            name = name.replace("NAME", "sp")
            return f"{name} {rng.choice(['>=', '<'])} 0" if name == "reg.sp" else \
                f"{name} {rng.choice(ORDER)} {NEVER if name in ('time', 'id') else 1 << 30}"
        if name == "reg.NAME":
            name, constants = "reg." + rng.choice(constants), []
        name = name.replace("[N]", f"[{rng.choice(self.values.get('[N]', [0, 1, 2, 4]))}]")

        values = constants or values
        one, few = rng.choice(values), rng.choices(values, k=3)
        forms = [f"== {one}", f"== {one}", f"!= {one}", "in {%s}" % ", ".join(map(str, few))]
        if name in ("comm", "sym", "dso", "data_sym"):
            text = one.strip('"')
            cut = max(rng.randrange(len(text) // 2, len(text)), text.find(":") + 2)
            forms.append(f'~ "{text[:cut]}*"')
        elif name not in ("mode", "cgroup"):
            forms += [f"{rng.choice(ORDER)} {one}"] * 2
            if not constants:
                forms += ["", f"& {1 << rng.randrange(14)}", f"in {min(few)}..{max(few)}"]
        return f"{name} {rng.choice(forms)}"

    def make(self, tests, selective):
        """An expression of `tests` tests. One is on a field of `selective`, whose values vary."""
        rng = self.rng
        parts = [self.test(rng.choice(selective))] + [self.test() for _ in range(tests - 1)]
        while len(parts) > 1:
            rng.shuffle(parts)
            joint = rng.choice([" && ", " || ", " or ", ", ", " || "])
            parts.append(f"{rng.choice(['', '', '!', 'not '])}({parts.pop()}{joint}{parts.pop()})")
        return parts[0]


@functools.cache
def fault_workload():
    """The command: a PIE with a shared library and a dlopen, that executes another."""
    library = cbuild.workload("faults-library", "-shared", "-fPIC", name="libfaults.so")
    plugin = cbuild.workload("faults-library", "-shared", "-fPIC", "-DPLUGIN", name="plugin.so")
    flags = ("-fPIE", "-pie", f"-L{library.parent}", "-lfaults", f"-Wl,-rpath,{library.parent}")
    return [cbuild.workload("faults", *flags, name="faults-first"), plugin,
            cbuild.workload("faults", *flags, "-DSECOND", name="faults-second")]


def fault_expressions(seed, cgroup):
    owners = ("first", "second", "library", "plugin")
    addresses = [FIXED_PAGES + 0x1001 * page for page in range(6)] + [0x5600 << 32, 0x7e00 << 32]
    values = {
        "ip": [0x5600 << 32, 0x7e00 << 32, 0xffff << 48], "addr": addresses,
        "reg.NAME": [0, 1, 2, 0x33, *addresses], "phys_addr": [0, 1 << 27, 1 << 30],
        "code_pgsz": [0, 4096, 2 << 20], "data_pgsz": [0, 4096, 2 << 20], "raw.size": [0, 4, 12],
        "comm": ['"faults-first"', '"faults-second"', '"the child"', "other"], "cgroup": [cgroup],
        "sym": [f"{owner}_touch" for owner in owners]
        + ["touch_fixed", '"faults-second:touch_fixed"', '"plugin.so:plugin_touch"'],
        "dso": ['"faults-first"', '"faults-second"', "libfaults.so", "plugin.so", "libc.so.6",
                '"[kernel.kallsyms]"'],
        "data_sym": [f"{owner}_{section}" for owner in owners for section in ("data", "bss")],
    }
    maker = Expressions(seed, values, "software", ("time", "id"))
    selective = ["sym", "dso", "data_sym", "comm", "addr", "ip", "mode"]
    return [maker.make(1 + number % 4, selective) for number in range(EXPRESSIONS)]


def undecided_counts(stderr):
    """Each event's number of undecided samples, from the summary of perf record."""
    found = re.findall(r"^\[ perf record: (\S+): .*?(\d+) undecided", stderr, re.M)
    return collections.Counter({name: int(number) for name, number in found})


def check_page_faults(runner, work, seed, perf=PERF):
    """Record with one event for each expression and one unfiltered, and compare.

    Returns whether the kernel gave all events of a fault the same sample.
    """
    cgroup = runner(["sed", "-n", "s/^0:://p", "/proc/self/cgroup"], check=True).stdout.strip()
    expressions = fault_expressions(seed, f'"{cgroup or "/"}"')
    events = [word for number, text in enumerate(expressions)
              for word in ("-e", f"page-faults/name=f{number}/", "--filter", text)]
    path = work / "faults.data"
    done = runner([perf, "record", "-o", path, "-B", "-N", "--no-bpf-event", "-m", "2048", "-c1",
                   "-d", "-P", "-R", "-T", "-W", "-I", "--sample-cpu", "--phys-data",
                   "--data-page-size", "--code-page-size", "--all-cgroups", "--transaction",
                   "-e", "page-faults/name=all/", *events, "--", *fault_workload()], check=True)
    summary, undecided = counts.summary(done.stderr), undecided_counts(done.stderr)
    assert not any(count.lost for count in summary.values())

    (work / "kallsyms").write_text("")  # none of the names is the kernel's, and it is slow to load

    def faults(*filters):
        return script(path, "event,tid,time,addr,ip", *filters,
                      options=["--ns", "--kallsyms", work / "kallsyms"])

    everything = faults()
    # A stock kernel prepares one sample for all of a fault's events: they get the same id.
    shared = len({sample[:2] for sample in everything}) < len(everything) // 2
    compare = compare_copies if shared else compare_events
    offline = [faults(text) for text in expressions]
    kept = compare(expressions, everything, offline, summary, undecided)

    total = summary["all"].kept
    assert total > 200
    assert sum(0 < number < total for number in kept) >= len(kept) // 3, \
        "too many expressions keep all or nothing"
    return shared


def compare_events(expressions, everything, offline, summary, undecided):
    """Each event must have what its filter keeps of "all", plus at most its undecided samples."""
    def of_event(name, samples):
        return collections.Counter((tid, addr, ip) for tid, _, event, addr, ip in samples
                                   if event == name + ":")

    wrong = []
    for number, text in enumerate(expressions):
        name = f"f{number}"
        live, in_file = of_event(name, everything), of_event("all", offline[number])
        if in_file - live or (live - in_file).total() > undecided[name]:
            wrong.append(f"{text}\n  only live: {list(live - in_file)[:4]}"
                         f"\n  only in the file: {list(in_file - live)[:4]}")
        assert summary[name].kept + summary[name].dropped == summary["all"].kept, text
    assert not wrong, "\n".join(wrong)
    return [of_event("all", samples).total() for samples in offline]


def compare_copies(expressions, everything, offline, summary, undecided):
    """For a kernel whose samples do not tell the events apart.

    Each filter must drop the right number of faults, and each fault must be in the file once
    for the unfiltered event and once more for each filter that keeps it.
    """
    def faults(samples):
        return collections.Counter((tid, time, addr, ip) for tid, time, _, addr, ip in samples)

    copies, wrong = faults(everything), []
    expected = collections.Counter(set(copies))
    for number, text in enumerate(expressions):
        in_file, name = set(faults(offline[number])), f"f{number}"
        live = len(copies) - summary[name].dropped
        if not 0 <= live - len(in_file) <= undecided[name]:
            wrong.append(f"{text}\n  {live} live, {len(in_file)} in the file")
        expected.update(in_file)
    assert not wrong, "\n".join(wrong)
    assert not expected - copies and (copies - expected).total() <= undecided.total()
    summary["all"] = summary["all"]._replace(kept=len(copies))
    return [len(faults(samples)) for samples in offline]
