# SPDX-License-Identifier: GPL-2.0
"""BPF programs on uprobes and kprobes, in guests, for x86-64, arm64 and s390x."""

import pytest

from support import cbuild, counts, probe_cases, probe_manual, probes

GUESTS = {"x86_64": "guest", "arm64": "arm64_guest", "s390x": "s390x_guest"}
DWARF4 = {f"old_{name}": case for name, case in probe_cases.BITFIELDS.items()}
I386 = {f"i386_{name}": case for name, case in probe_cases.I386.items()}
MAP = {"map": probes.Case("narrow i", "a == slot(1) && slot(0) == 0", ["i=5"])}
MAP_SOURCE = """ARRAY(m, 2, int, 2);
static long slot(int key) { int *value = lookup(&m, &key); return value ? *value : -1; }
"""


def uprobe_targets(arch):
    """Each workload's builder, with the programs for it."""
    cases = {**probe_cases.VARIABLES, **probe_cases.INLINED, **probe_cases.registers(arch), **MAP}
    return [(lambda: probes.arguments_workload(arch=arch), cases),
            (lambda: probes.arguments_workload("-gdwarf-4", arch=arch), DWARF4),
            *[(probes.i386_workload, I386)] * (arch == "x86_64")]


def cases_of(arch, kind):
    if kind == "kprobe":
        return probe_cases.kprobes(arch)
    return {name: case for _, cases in uprobe_targets(arch) for name, case in cases.items()}


def record(guest, folder, arch, kind):
    if kind == "kprobe":
        source = probes.write_cases(folder / "all.c", probe_cases.kprobes(arch))
        probes.copy_vmlinux(guest.kernel / "vmlinux", folder / "vmlinux",
                            probe_cases.KERNEL_SOURCES)
        event, workload = "all.o", [cbuild.workload("probe-syscalls", "-static", arch=arch)]
    else:
        targets = [(build(), cases) for build, cases in uprobe_targets(arch)]
        source = probes.write(folder / "all.c", MAP_SOURCE + "".join(
            case.source(name, f"exec={binary};")
            for binary, cases in targets for name, case in cases.items()))
        event = "all.o/map:m.value[1]=5/"
        workload = ["sh", "-c", "; ".join(str(binary) for binary, _ in targets)]
    probes.compile_bpf(source, *["-target", "bpfeb"] * (arch == "s390x"))
    return guest.run(["perf", "record", "-BNo", "perf.data", "-e", event, *workload], cwd=folder)


@pytest.fixture(scope="module")
def recording(request, new_folder):
    """The samples and the summary of all programs of one kind, from one run of perf."""
    runs = {}

    def get(arch, kind):
        if (arch, kind) not in runs:
            runs[arch, kind] = None
            folder = new_folder()
            done = record(request.getfixturevalue(GUESTS[arch]), folder, arch, kind)
            assert done.returncode == 0, done.stderr
            runs[arch, kind] = probes.samples(folder / "perf.data"), counts.summary(done.stderr)
        assert runs[arch, kind], "perf record failed, in an earlier test"
        return runs[arch, kind]
    return get


@pytest.mark.parametrize("arch, kind, name", [
    # A kprobe's variables are in the kernel's debug information, which Debian ships apart.
    pytest.param(arch, kind, name, marks=[pytest.mark.patched_foreign] * (kind == "kprobe"))
    for arch in GUESTS for kind in ("uprobe", "kprobe") for name in cases_of(arch, kind)])
def test_keeps_the_right_calls(recording, arch, kind, name):
    cases_of(arch, kind)[name].check(recording(arch, kind)[0][name])


@pytest.mark.patched_foreign
@pytest.mark.parametrize("arch", GUESTS)
@pytest.mark.parametrize("kind, name, expected", [
    ("uprobe", "pointers", (1, 3, 0)), ("uprobe", "retval", (1, 3, 0)),
    ("kprobe", "write", (1, 1, 0)), ("kprobe", "retval", (1, 1, 0)),
])
def test_rejected_hits_are_reported_as_dropped(recording, arch, kind, name, expected):
    assert recording(arch, kind)[1][f"perf_bpf_probe:{name}"] == expected


@pytest.mark.parametrize("arch", ["x86_64", pytest.param("arm64", marks=pytest.mark.slow)])
def test_signals_and_legacy_maps(request, work, arch):
    guest = request.getfixturevalue(GUESTS[arch])
    workload = probes.arguments_workload(arch=arch)
    text = (probes.Case("tick", "1", []).source("u", f"exec={workload};")
            + probes.Case("set_user_nice%return", "1", []).source("k"))
    probes.compile_bpf(probes.write(work / "p.c", text))
    probes.compile_bpf(probes.write(work / "legacy.c", 'int m[4] SEC("maps") = { 2 };' + text))

    done = guest.run("""
        left() { echo $1 $(grep -c perf_bpf_probe /sys/kernel/tracing/dynamic_events); }
        # The watcher holds standard error, so cat ends only when it has.
        perf stat -e p.o sh -c 'kill -KILL $PPID' 2>&1 | cat >&2; left killed
        perf stat -e p.o sh -c 'watcher=$(grep -sl "(perf-cleanup) . $PPID " /proc/[0-9]*/stat)
                                kill -KILL $(echo $watcher | cut -d/ -f3) $PPID'; left both-killed
        perf stat -e p.o sh -c 'echo ran; kill -HUP $PPID'; left hung-up
        perf stat -e legacy.o true; left legacy""", cwd=work)
    assert done.stdout.split() == "killed 0 both-killed 2 ran hung-up 0 legacy 0".split(), \
        done.stderr
    assert 'SEC(".maps")' in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("program", ["writes.c", "old.c"])
def test_the_manuals_kprobe_examples(guest, work, program):
    probes.copy_vmlinux(guest.kernel / "vmlinux", work / "vmlinux", ("/fs/read_write.c",))
    probe_manual.check_example(program, work, lambda text: guest.run(text, cwd=work))
