# SPDX-License-Identifier: GPL-2.0
"""The shortcuts in perf report and perf script leave their output as upstream's is."""

import re

import pytest

from support import DATA, PERF, PERF_UPSTREAM, run, s390

REAL = ["callgraph-3.8", "i686-3.4", "piped.target-3.4", "raw-3.4", "weight_struct"]
RANDOM = re.compile(r"# \(Tip: .*|perf-vdso.so-\w+")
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
    paths |= {name: folder / name for name in ("generated", "recorded")}

    recording = s390.example(s390.Recording(cpus=3), rounds=20)
    run(PERF, "inject", "--itrace", "-i", recording.write(folder / "s390"), "-o",
        paths["generated"], check=True)
    # Beyond the first frame these programs' chains are noise from all over the address space,
    # for which upstream's comparison, a subtraction, defines no order.
    run(PERF_UPSTREAM, "record", "-N", "-e", "cpu-clock/max-stack=1/u", "-c", "200000", "-g",
        "--sample-cpu", "-o", paths["recorded"],
        "sh", "-c", "ls -lR /usr/include/linux | sort | gzip | wc", check=True)
    return paths


@pytest.mark.parametrize("name", ["generated", "recorded", *REAL])
def test_output_is_upstreams(recordings, name):
    if name in REAL and not recordings[name].exists():
        pytest.skip("the real recordings are not here")
    for command in COMMANDS:
        ours, theirs = (run(binary, *command.split(), "-i", recordings[name])
                        for binary in (PERF, PERF_UPSTREAM))
        assert (ours.returncode, "truncated" in ours.stderr) == (theirs.returncode, False), command
        lines = [RANDOM.sub("", done.stdout).splitlines() for done in (ours, theirs)]
        assert lines[0] == lines[1], command
        assert lines[0] or name in REAL, command
