# SPDX-License-Identifier: GPL-2.0
"""The shortcuts in perf report and perf script leave their output as upstream's is."""

import itertools
import random
import re

import pytest

from simulators import s390
from simulators.perf_data import Event, Recording
from support import DATA, PERF, PERF_UPSTREAM, run

MADE = ["generated", "recorded", "noise"]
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
    for command in COMMANDS:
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
