# SPDX-License-Identifier: GPL-2.0
"""The shortcuts in perf report and perf script leave their output as upstream's is."""

import itertools
import random
import re

import pytest

from simulators import s390
from simulators.perf_data import Event, Recording
from support import DATA, PERF, PERF_UPSTREAM, cbuild, mapped, run

MADE = ["generated", "recorded", "noise", "numbers", "repeats"]
REAL = ["callgraph-3.8", "i686-3.4", "piped.target-3.4", "raw-3.4", "weight_struct"]
# Random text, and the [.] or [k] mark, which upstream gets wrong for a caller in the kernel.
RANDOM = re.compile(r"# \(Tip: .*|perf-vdso.so-\w+| \[[.k]\] ")
GRAPH = re.compile(r"^ +\| *\n(?: +(?![ \d]*\.\d+%).*\n)*", re.M)
COMMANDS = [
    "report --stdio", "report --stdio -n -s sym", "report --stdio -s pid,dso",
    "report --stdio -s cpu,comm,period", "report --stdio --hierarchy", "report --stdio -s dso",
    "report -D", "script", "script --ns -F +pid",
    "script -G -F comm,pid,time,period,event,ip,sym,symoff,dso",
    "script -L --deltatime", "script --reltime --show-task-events -F comm,tid,time,ip,dsoff",
]
# For the recording in which addresses repeat
MORE_COMMANDS = [
    "report --stdio -v -s comm,sym", "report --stdio -C 1", "report --stdio -S outer",
    "report --stdio --showcpuutilization -F overhead,overhead_us,period,sample,weight1,sym",
    "report --stdio --children -s pid,sym", "report --stdio -U -c new", "script --tid 1",
    "script -S outer", "script -c new", "script -F ip,sym", "script -F ip,dso", "script -F ip",
    "script -F +insn,+insnlen", "script --dsos odd-symbols -C 0",
]


def numbers():
    """Of every length, for each field that is not printed with printf()."""
    recording = Recording([Event("cycles", ("period",))])
    values = [value + step for base, count in ((10, 20), (16, 16)) for step in (-1, 0, 7)
              for value in (base ** power for power in range(count))]
    for value in sorted(values):
        recording.sample(pid=(value + 2**31) % 2**32 - 2**31, ip=value % 2**62, time=value + 1,
                         period=value // 64, cpu=value % 4)
    return recording


def repeats():
    """Samples all over symbols that overlap, while threads, names and mappings change."""
    rng, path = random.Random(1), cbuild.workload("odd-symbols", "-pie", "-fPIE")
    first = next(at for at, name in mapped.functions(path) if name == "sizeless")
    recording = mapped.sample_at(path, [])
    recording.events[0].values += ("weight",)
    recording.comm(1, 5, "thread")
    recording.fork(1, 2, time=1)
    changes = [lambda time: recording.comm(1, 1, "new", time),
               lambda time: recording.mmap(2, str(path), mapped.START, 1 << 30, 32, time),
               lambda time: recording.mmap(3, str(path), mapped.START + first + 70, 9, first, time),
               lambda time: recording.fork(1, 3, time)]
    for time in range(2, 20000):
        if time % 4000 == 0:
            changes.pop(0)(time)
        pid, tid = rng.choice([(1, 1), (1, 5), (2, 2), (3, 3)])
        recording.sample(pid=pid, tid=tid, ip=mapped.START + first + rng.randrange(260), time=time,
                         period=rng.randrange(1, 1000), cpu=rng.randrange(2), weight=time)
    return recording


@pytest.fixture(scope="module", name="recordings")
def ordinary_recordings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings")
    paths = {name: DATA / f"recordings/perf.data.{name}" for name in REAL}
    paths |= {name: folder / name for name in MADE}

    recording = s390.example(s390.Recording(cpus=3), rounds=20)
    run(PERF, "inject", "--itrace", "-i", recording.write(folder / "s390"), "-o",
        paths["generated"], check=True)
    run(PERF_UPSTREAM, "record", "-N", "-e", "cpu-clock:u", "-c", "200000", "-g", "--sample-cpu",
        "-o", paths["recorded"], "sh", "-c", "ls -lR /usr/include/linux | sort | gzip | wc",
        check=True)

    # Upstream compares addresses by subtracting them, which defines no order for these.
    rng, noise = random.Random(1), Recording([Event("cycles", ("period",))])
    noise.comm(1, 1, "noise")
    for number, ip in enumerate(rng.choices([rng.getrandbits(64) for _ in range(200)], k=2000)):
        noise.sample(ip=ip, time=1 + number, period=1)
    noise.write(paths["noise"])
    numbers().write(paths["numbers"])
    repeats().write(paths["repeats"])
    return paths


def sort_ties(graph):
    """Both perfs order branches of equal weight by where malloc() put their files' structures."""
    nodes = re.findall(r"^( *)(\S.*\n)((?:\1 .*\n)*)", graph, re.M)
    nodes = [indent + line + sort_ties(below) for indent, line, below in nodes]
    runs = itertools.groupby(nodes, lambda node: re.match(r" *--[\d.]+%--|", node)[0])
    return "".join("".join(sorted(tied) if weight else tied) for weight, tied in runs)


def comparable(text):
    def undrawn(graph):
        return sort_ties(re.sub(r"(?m)^ *\n", "", graph[0].replace("|", " ")))
    return GRAPH.sub(undrawn, RANDOM.sub("", text)).splitlines()


@pytest.mark.parametrize("name", MADE + REAL)
def test_output_is_upstreams(recordings, name):
    if name in REAL and not recordings[name].exists():
        pytest.skip("the real recordings are not here")
    # Upstream does not find the inlined functions of a PIE, and names any kernel from this one.
    options = ["--no-inline", *["--kallsyms", "/proc/kallsyms"] * (name in REAL)]
    for command in COMMANDS + MORE_COMMANDS * (name == "repeats"):
        ours, theirs = (run(binary, *command.split(), *options, "-i", recordings[name])
                        for binary in (PERF, PERF_UPSTREAM))
        assert (ours.returncode, theirs.returncode) == (0, 0), command
        assert "truncated" not in ours.stderr, command
        lines = [comparable(done.stdout) for done in (ours, theirs)]
        assert lines[0] and lines[0] == lines[1], command


@pytest.mark.parametrize("mode", ["L", "0"])
def test_stdbuf_keeps_output_and_warnings_in_order(tmp_path, mode):
    recording = s390.example(s390.Recording(clock_base=False), rounds=1)
    done = run("sh", "-c", '"$@" 2>&1', "sh", "stdbuf", f"-o{mode}", PERF, "script", "-i",
               recording.write(tmp_path / "perf.data"), check=True)
    assert "times are estimated" in done.stdout.splitlines()[len(recording.samples())]
