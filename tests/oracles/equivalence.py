# SPDX-License-Identifier: GPL-2.0
"""The equivalence test: a filter must keep the same samples while recording as on a file.

Expressions makes random filters, and the check_*() functions run the test on page faults.
"""

import collections
import functools
import random
import shutil

from oracles.known_counts import EVENTS, USERS
from support import cbuild, counts
from support.file_filter import listed_fields, script

EXPRESSIONS = 36
FIXED_PAGES = 0x10000000
NEVER = 1 << 62
ORDER = ("<", "<=", ">", ">=")
FRAMES = ("stack", "caller", "stack_dso")
DEBUG_INFO = ("inline", "srcfile", "srcline", "type")  # too slow to read in an emulator
LOCATIONS = ("sym", "dso", "data_sym", "data_dso", *FRAMES, *DEBUG_INFO)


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
        if name == "elapsed":
            return f"elapsed {rng.choice(ORDER)} 1000s"
        if name in self.varying:
            name = name.replace("NAME", "sp")
            return f"{name} {rng.choice(['>=', '<'])} 0" if name == "reg.sp" else \
                f"{name} {rng.choice(ORDER)} {NEVER if name in ('time', 'id') else 1 << 30}"
        if name == "reg.NAME":
            name, constants = "reg." + rng.choice(constants), []
        name = name.replace("[N]", f"[{rng.choice(self.values.get('[N]', [0, 1, 2, 4]))}]")

        values = constants or values
        one, few = rng.choice(values), rng.choices(values, k=3)
        forms = [f"== {one}", f"== {one}", f"!= {one}",
                 rng.choice(["", "not "]) + "in {%s}" % ", ".join(map(str, few))]
        if name == "cgroup":
            forms += [f"under {one}", f"not under {one}", f'~ "{one[1:-2]}*"']
        elif name == "srcline":
            forms.append(f"~ {one}")
        elif name in ("comm", "event", *LOCATIONS):
            text = one.strip('"')
            cut = max(rng.randrange(len(text) // 2, len(text)), text.find(":") + 2)
            forms.append(rng.choice(['~ "%s*"', '!~ "%s*"', '~ {"none*", "%s*"}']) % text[:cut])
        elif name != "mode":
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
    flags = ("-fPIE", "-pie", f"-L{library.parent}", "-lfaults", "-Wl,-rpath,$ORIGIN")
    return [cbuild.workload("faults", *flags, name="faults-first"), plugin,
            cbuild.workload("faults", *flags, "-DSECOND", name="faults-second")]


def fault_expressions(seed, cgroup, left_out=()):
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
        "data_dso": ["[heap]", "//anon", '"faults-first"', "libfaults.so", "libc.so.6"],
        "caller": ["main", "__libc_start_call_main", "_dl_start"], "event": ["other"],
        "srcfile": ["faults.c", "faults-library.c", "rtld.c"], "type": ["char", "int"],
        "srcline": ["faults.c:1..45", "faults.c:46..99", "faults-library.c:1..99",
                    "rtld.c:1..999"],
    }
    values |= {"stack": values["sym"] + values["caller"], "stack_dso": values["dso"],
               "inline": values["sym"] + ["elf_machine_rela", "_dl_start_final"]}
    maker = Expressions(seed, values, "software", ("time", "id"), left_out)
    selective = [name for name in (*LOCATIONS, "comm", "addr", "ip", "mode")
                 if name not in (*left_out, "type")]
    return [maker.make(1 + number % 4, selective) for number in range(EXPRESSIONS)]


OPTIONS = ["-B", "-N", "--no-bpf-event", "-c1", "-d", "-P", "-R", "-T", "-W", "-I", "--sample-cpu",
           "--data-page-size", "--code-page-size", "--all-cgroups", "--transaction", "-g"]


def own_cgroup(machine):
    lines = machine.run(["cat", "/proc/self/cgroup"], check=True).stdout.splitlines()
    paths = {controllers: path for _, controllers, path in (line.split(":", 2) for line in lines)}
    return '"%s"' % paths.get("perf_event", paths.get("", "/"))


def faults(path, *filters):
    """How often each fault is in the file, by event."""
    # None of the names is the kernel's, and its symbols are slow to load.
    path.with_name("kallsyms").write_text("")
    found = collections.defaultdict(collections.Counter)
    for tid, event, address, ip in script(path, "event,tid,addr,ip", *filters,
                                          options=["-f", "--kallsyms", path.with_name("kallsyms")]):
        found[event.rstrip(":")][tid, address, ip] += 1
    return found


def difference(text, live, in_file):
    return f"{text}\n  only live: {list(live - in_file)[:4]}" \
           f"\n  only in the file: {list(in_file - live)[:4]}"


def check_all_at_once(machine, work, seed):
    """As root on the patched kernel: one event for each expression, and one unfiltered."""
    expressions = fault_expressions(seed, own_cgroup(machine), DEBUG_INFO)
    events = [word for number, text in enumerate(expressions)
              for word in ("-e", f"page-faults/name=f{number}/", "--filter", text)]
    path = work / "faults.data"
    done = machine.run(["perf", "record", "-o", path, "-m", "2048", *OPTIONS, "--phys-data",
                        "-e", "page-faults/name=all/", *events, "--", *fault_workload()],
                       check=True)
    summary, live = counts.summary(done.stderr), faults(path)
    assert "Note: --filter: " not in done.stderr and summary["all"].kept > 200

    for number, text in enumerate(expressions):
        kept, in_file = live[f"f{number}"], faults(path, text)["all"]
        assert kept == in_file, difference(text, kept, in_file)
        assert summary[f"f{number}"] == (kept.total(), summary["all"].kept - kept.total(), 0), text
    assert sum(0 < count.kept < summary["all"].kept for count in summary.values()) >= \
        len(expressions) // 3, "too many expressions keep all or nothing"


def check_in_pairs(machine, work, who, seed, runs, left_out=DEBUG_INFO):
    """For any kernel and user: each run has one filtered event, and another kind unfiltered."""
    user, partial = USERS[who], 0
    for file in (*fault_workload(), fault_workload()[0].with_name("libfaults.so")):
        shutil.copy(file, work)
    # These fields differ between a fault's start and its end.
    expressions = fault_expressions(seed, own_cgroup(machine),
                                    ("phys_addr", "data_pgsz", "code_pgsz", *left_out))

    for number in range(runs):
        text, path = " || ".join(f"({e})" for e in expressions[2 * number:][:2]), work / "pair.data"
        text = f"!({text})" if number % 2 else text
        done = machine.run(["perf", "record", "-o", path, *OPTIONS,
                            "-e", f"{EVENTS[0]}/name=some/" + "u" * bool(user), "--filter", text,
                            "-e", f"{EVENTS[1]}/name=all/" + "u" * bool(user), "--",
                            *(work / file.name for file in fault_workload())],
                           cwd=work, user=user, check=True)
        assert "Note: --filter: " not in done.stderr
        live, again = faults(path), faults(path, text)
        # A fault that has to wait for the disk, or fails, is no minor one.
        kept = set(live["some"]) & set(live["all"])
        assert kept == set(again["all"]), difference(text, kept, set(again["all"]))
        assert again["some"] == live["some"], text
        assert len(live["all"]) > 100
        partial += 0 < len(kept) < len(live["all"])
    assert partial >= runs // 3, "too many expressions keep all or nothing"
