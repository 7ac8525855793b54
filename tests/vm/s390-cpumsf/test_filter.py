# SPDX-License-Identifier: GPL-2.0
"""--filter on the sampling facility, which delivers entries while some other task runs."""

import re

import pytest

from sieve import cpumsf as checks
from simulators.s390 import Entry
from support import counts, cpumsf, s390_perf
from support.cpumsf import ON_HOST, in_guest, play, replay, write_entries

pytestmark = pytest.mark.patched_foreign
EVENTS = ("rb0000", "rbd000")
INIT, KTHREADD = 1, 2


@pytest.mark.parametrize("event", EVENTS)
@pytest.mark.parametrize("text, kept, stage", [
    ("pid == 1", {0x1000}, "classic BPF, early"),
    ("comm == kthreadd", {0x2000}, "classic BPF, early, then perf"),
    ("comm != dd && comm != swapper && tid != 2", {0x1000, 0x4000}, "classic BPF, early"),
    ("comm == dd", set(), "classic BPF, early, then perf"),
    ("mode == kernel && ip > 0x2000", {0x3000}, "classic BPF, early")])
def test_the_sampled_task_is_judged(s390x_guest, work, event, text, kept, stage):
    """dd plays the entries and takes each alert. One tid is of a task that is gone."""
    entries = [Entry(0x1000, INIT), Entry(0x2000, KTHREADD, user=False),
               Entry(0x3000, 0, user=False), Entry(0x4000, 30000)] * 63
    recording = replay(s390x_guest, work / "perf.data",
                       play(write_entries(work / "entries", entries)),
                       "-v", "-a", "-e", event, "--filter", text)
    found = [sample.ip for sample in recording.samples(ON_HOST)]
    assert sorted(found) == sorted([*kept] * 63)
    assert counts.only(recording.said) == (len(found), 252 - len(found), 0)
    assert ("the filter kept nothing" in recording.said) == (not kept)
    stages = re.findall(r"^  .*: (.*)$", recording.said.split("\nfilter on ")[1], re.M)
    last = stages[text.count("&&")].replace(" (before the sample is prepared)", "")
    assert last.startswith(stage) if event == "rb0000" else last == "perf"


@pytest.mark.parametrize("event", EVENTS)
@pytest.mark.parametrize("way, user", [("system", False), ("system-pipe", False), ("task", True)])
def test_names_on_running_tasks(s390x_guest, work, event, way, user):
    before = cpumsf.entries_made(s390x_guest)
    recording = checks.record(in_guest(s390x_guest, user=user), work / "perf.data", way, "-e",
                              event, "--filter", "comm == beta || sym in {in_gamma, in_delta}",
                              cpumsf.workload())
    samples, said = recording.samples(ON_HOST), counts.only(recording.said)
    assert len(samples) == said.kept and sum(said) == cpumsf.entries_made(s390x_guest) - before
    # By tid: a file no longer names a thread in the samples that follow its exit record.
    assert not [sample for sample in samples
                if sample.tid != recording.tasks["beta"][1]
                and sample.sym not in ("in_gamma", "in_delta")]
    assert ("without its pid" in recording.said) == (event == "rb0000" and way != "task")
    assert checks.hot_faults(recording, samples) == [
        "the hottest function of alpha is not in_alpha, but []"]


def test_no_entry_is_judged_before_its_records_have_come(s390x_guest, work):
    """The pages come long after the exec that follows them, and the recording has many rounds."""
    program = cpumsf.workload()
    script = f"exec sh -c 'for i in 1 2 3 4; do {program} 60; done'"
    recording = checks.record(in_guest(s390x_guest), work / "perf.data", "system", "-e", "rbd000",
                              "--filter", "sym != in_delta && comm != gamma", "sh", "-c",
                              "i=0; while [ $i -lt 3000 ]; do i=$((i + 1)); done; " + script)
    samples = recording.samples(ON_HOST)
    assert len(samples) == counts.only(recording.said).kept
    assert not [sample for sample in samples if sample.sym == "in_delta" or sample.comm == "gamma"]
    assert len({sample.tid for sample in samples if sample.sym == "in_beta"}) == 4


def test_elapsed_counts_from_the_start(s390x_guest, work):
    entries = write_entries(work / "entries", [Entry(tid=INIT)] * 42)
    recording = replay(s390x_guest, work / "perf.data", f"sleep 1.1; {play(entries)}", "-e",
                       "rbd000", "--filter", "elapsed in 1s..600s")
    assert counts.only(recording.said) == (42, 0, 0)


def test_a_thread_without_a_record_is_looked_up(s390x_guest, work):
    """The event is on dd alone, so no record names the other two threads. One is gone."""
    entries = write_entries(work / "entries", [Entry(0x1000, INIT), Entry(0x4000, 30000)] * 2100)
    with cpumsf.replaying(s390x_guest):
        recording = checks.record(in_guest(s390x_guest), work / "perf.data", "task", "-e", "rbd000",
                                  "-m", ",512", "--filter", "comm == init", *play(entries).split())
    said = counts.only(recording.said)
    assert said.kept > 1000 and {sample.ip for sample in recording.samples(ON_HOST)} == {0x1000}
    assert f"{said.dropped} samples were dropped of threads that perf had no" in recording.said


def test_probes_and_tracepoints_keep_their_stages(s390x_guest, work):
    done = s390x_guest.run(
        ["perf", "record", "-vaNBo", "perf.data", "-e", "sched:sched_switch", "--filter",
         "cgroup == / && comm == perf", "-e", "kprobe:vfs_write", "--filter",
         "args.count > 4096 && uid == 0", "true"], cwd=work, check=True)
    assert done.stderr.count(": compiled BPF, on the probe\n") == 2, done.stderr
    assert "refuses" not in done.stderr and "rbd000" not in done.stderr


def test_a_rejected_entry_is_cleared_in_pages_that_stock_perf_reads(s390x_guest, work):
    entries = write_entries(work / "entries", [Entry(0x1000, INIT), Entry(0xdead, KTHREADD)] * 21)
    recording = replay(s390x_guest, work / "perf.data", play(entries), "-e", "rbd000", "--filter",
                       "tid == 1")
    assert not checks.dump_faults(recording, ON_HOST, in_guest(s390x_guest, upstream=True))
    lines = s390_perf.dump(recording.path)[0]
    assert len(s390_perf.lines_with("Def:8005 I", "\n".join(lines))) == 21
    assert not s390_perf.lines_with("dead", "\n".join(line for line in lines if "IA:" in line))


@pytest.mark.parametrize("options, error", [
    ("-e rb0000 -a --filter cgroup==/", "does not note the cgroup"),
    ("-e rbd000 --filter cgroup==/", "does not note the cgroup"),
    ("-e rbd000 -k mono --filter pid==1", "leave -k out"),
    ("-e rbd000 --per-thread --filter cpu==0", "does not note the CPU"),
    ("-e rb0000 -a --filter uid==0", "samples hold no ids")])
def test_what_it_cannot_judge_is_refused(s390x_guest, work, options, error):
    done = s390x_guest.run(["perf", "record", "-o", "perf.data", *options.split(), "true"],
                           cwd=work)
    assert done.returncode and error in done.stderr and not (work / "perf.data").exists()
