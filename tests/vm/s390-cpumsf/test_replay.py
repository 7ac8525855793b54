# SPDX-License-Identifier: GPL-2.0
"""Chosen entries through the real driver. Its basic mode is the oracle for our decoder."""

import random

import pytest

from simulators import s390
from simulators.s390 import Entry
from support import counts, cpumsf, s390_perf
from support.cpumsf import MODEL, ON_HOST, play, replay, write_entries

pytestmark = pytest.mark.patched_foreign

# Whole blocks in either mode, for each size of a diagnostic entry below
ENTRIES = 126 * 2 * 3
INIT, KTHREADD = 1, 2


def random_entries(seed):
    rng = random.Random(seed)
    entries = [s390.random_entry(rng, [0, INIT, KTHREADD], [INIT]) for _ in range(ENTRIES)]
    for entry in entries[::5]:
        entry.level = rng.choice([0, 3])  # as on machines that leave the driver to guess
    return entries


def samples(path):
    """In the order of the entries. Only the times differ between the modes."""
    return [sample._replace(time=0) for sample in s390_perf.script(path, "--guest-code")[0]]


@pytest.mark.parametrize("modifiers, model", [
    ("GH", {}), ("GH", {"extended_clock": 0, "diag_size": 64}), ("uGH", {"diag_size": 112}),
    ("kH", {}), ("G", {})], ids=str)
def test_both_modes_give_the_same_samples(s390x_guest, work, modifiers, model):
    script = play(write_entries(work / "entries", random_entries(len(modifiers))))
    basic, diagnostic = (replay(s390x_guest, work / event, script, "-e", f"{event}:{modifiers}",
                                **model) for event in ("rb0000", "rbd000"))
    assert len(samples(basic.path)) > 30 and samples(diagnostic.path) == samples(basic.path)
    assert counts.only(diagnostic.said) == counts.only(basic.said)
    assert sum(counts.only(basic.said)) == ENTRIES

    lines = s390_perf.dump(diagnostic.path)[0]
    flag = "T" if model.get("extended_clock", 1) else " "
    assert f"{flag} bsdes:32 dsdes:{model.get('diag_size', 159)} " in lines[-2]


def test_a_limited_sample_ends_its_block_in_both_modes(s390x_guest, work):
    """It lies where as many entries follow it in a block of either mode."""
    entries = [Entry(ip=0x1000 + 2 * number, tid=INIT) for number in range(252)]
    entries[120].limited = True
    script = play(write_entries(work / "entries", entries))
    basic, diagnostic = (samples(replay(s390x_guest, work / event, script, "-e", event).path)
                         for event in ("rb0000", "rbd000"))
    assert diagnostic == basic and len(basic) == 246


@pytest.mark.parametrize("event", ["rb0000", "rbd000"])
def test_overflows_are_lost_samples(s390x_guest, work, event):
    """The driver gets no alert, and so empties no block, until all entries have been made."""
    entries = write_entries(work / "entries", [Entry(tid=INIT)] * 4032)
    before = int(s390x_guest.run(["cat", f"{MODEL}/overflowed"]).stdout)
    recording = replay(s390x_guest, work / "perf.data",
                       f"{play(entries)}; kill -STOP $PPID; echo 0 >{MODEL}/hold_alerts; "
                       "kill -CONT $PPID", "-e", event, hold_alerts=1)
    overflowed = int(s390x_guest.run(["cat", f"{MODEL}/overflowed"]).stdout) - before
    assert overflowed > 1000 and counts.only(recording.said) == (4032 - overflowed, 0, overflowed)
    assert len(recording.samples(ON_HOST)) == 4032 - overflowed
    assert s390_perf.lost_samples(recording.path) == overflowed


def test_sampling_goes_on_after_a_full_aux_buffer(s390x_guest, work):
    first = write_entries(work / "first", [Entry(ip=0x1000, tid=INIT)] * 128 * 21)
    second = write_entries(work / "second", [Entry(ip=0x2000, tid=INIT)] * 21)
    recording = replay(s390x_guest, work / "perf.data", f"""
        kill -STOP $PPID; while ! grep -q '^State:.T' /proc/$PPID/status; do :; done
        {play(first)}; ! {play(second)}
        kill -CONT $PPID
        for try in $(seq 100); do {play(second)} && break; sleep 0.1; done""", "-e", "rbd000")
    assert "sampling paused 1 time, as the AUX buffer was full" in recording.said
    shown = recording.read(ON_HOST, "script", "-F", "ip")
    assert "AUX data lost 1 times" in shown.stderr and "Lost Auxiliary Trace Buffer" in shown.stdout
    assert [shown.stdout.split().count(ip) for ip in ("1000", "2000")] == [128 * 21, 21]


def test_a_buffer_that_fills_while_perf_writes_is_reported(s390x_guest, work):
    """perf has read half of the buffer, and waits for a pipe that nobody reads yet."""
    entries = write_entries(work / "entries", [Entry(tid=INIT)] * 64 * 21)
    with cpumsf.replaying(s390x_guest):
        done = s390x_guest.run(f"""
            perf record -o - -C 0 -e rbd000 sh -c '{play(entries)}
                until grep -q pipe_write /proc/$PPID/wchan; do sleep 0.1; done
                {play(entries)}; touch played' |
            (until [ -e played ]; do sleep 0.1; done; cat >/dev/null)""", cwd=work, timeout=120)
    assert "sampling paused 1 time" in done.stderr


@pytest.mark.parametrize("write, error", [
    (f"echo 3 >{MODEL}/diag_size", "Invalid argument"),
    (f"echo 4001 >{MODEL}/diag_size", "Invalid argument"),
    (f"echo short >{MODEL}/play", "Invalid argument"),
    (f"dd if=/dev/zero of={MODEL}/play bs=32 count=1", "No such device or address")])
def test_the_model_refuses(s390x_guest, write, error):
    before = cpumsf.entries_made(s390x_guest)
    assert error in s390x_guest.run(write).stderr and cpumsf.entries_made(s390x_guest) == before
