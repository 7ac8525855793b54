# SPDX-License-Identifier: GPL-2.0
"""perf's count of kept, dropped and lost samples, here with the filter's own counter."""

import os
import re
import signal
import struct
import subprocess

import pytest

from support import PERF, PERF_UPSTREAM, TREE, cbuild, counts, run

PAGES = 3000
# The workload's pages that are to be kept: a third of them.
FILTER = f"addr >= 0x10000000, addr < {0x10000000 + 1000 * 4096:#x}"
EVENT = ("-e", "page-faults", "-c", "1", "-d", "--filter", FILTER)


@pytest.fixture(name="touch")
def touch_fixture():
    return cbuild.workload("touch-pages")


def record(work, *arguments, **options):
    return run(PERF, "record", "-N", "-o", "perf.data", *arguments, cwd=work, check=True,
               **options)


@pytest.fixture(scope="module", name="filtered")
def filtered_fixture(new_folder):
    work = new_folder()
    done = record(work, *EVENT, cbuild.workload("touch-pages"), PAGES)
    return work / "perf.data", counts.only(done.stderr)


@pytest.mark.parametrize("options", ["", "-B", "-z", "--aio", "--threads", "--overwrite", "-s",
                                     "--per-thread", "-m 16 -z --aio"])
def test_summary_matches_the_file(work, touch, options):
    said = counts.only(record(work, *options.split(), *EVENT, touch, PAGES).stderr)
    assert said.kept + said.lost == 1000
    assert 2000 <= said.dropped < 2500
    for perf in (PERF, PERF_UPSTREAM):
        assert counts.in_file(work / "perf.data", perf)["page-faults"][:2] == said[:2]


def test_summary_matches_the_pipe(work, touch):
    done = record(work, "-o", "-", *EVENT, touch, PAGES, text=False)
    said = counts.only(done.stderr.decode())
    report = run(PERF, "report", "--stdio", "-i", "-", input=done.stdout, text=False, check=True)
    assert said.kept == 1000
    assert f"# Total Dropped Samples: {said.dropped}\n" in report.stdout.decode()


def test_each_event_has_its_own_line(work, touch):
    done = record(work, *EVENT, "-e", "minor-faults/period=1/", "-e", "major-faults/period=1/",
                  touch, PAGES)
    said, stored = counts.summary(done.stderr), counts.in_file(work / "perf.data")
    assert list(said) == ["page-faults", "minor-faults/period=1/", "major-faults/period=1/"]
    assert said["page-faults"].kept == 1000
    assert said["minor-faults/period=1/"].kept > PAGES
    assert said["minor-faults/period=1/"].dropped == 0
    assert stored.keys() >= {name for name in said if any(said[name])}
    assert all(said[name] == stored[name] for name in stored)


def test_a_full_buffer_counts_as_lost(work, touch):
    # perf cannot empty the buffer while the workload keeps it stopped.
    said = counts.only(record(work, "-m", "1", *EVENT, touch, PAGES, "stop-parent").stderr)
    assert said.lost > 500
    assert 1000 <= said.kept + said.lost < 1020  # side-band records can be lost too


def test_quiet_prints_nothing(work, touch):
    assert record(work, "-q", *EVENT, touch, PAGES).stderr == ""


def test_uncounted_drops_are_mentioned_only_with_a_filter(work, touch):
    def said(*options):
        return record(work, "-e", *options, touch, 10, env={"PERF_TEST_STOCK_KERNEL": "1"}).stderr

    assert "this kernel's own drops go uncounted" in said("page-faults:u", "--filter", "ip > 1")
    assert "uncounted" not in said("page-faults:u") + said("page-faults", "--filter", "ip > 1")


def test_report_shows_drops_and_calls_them_that(filtered):
    path, said = filtered
    done = run(PERF, "report", "--stdio", "-i", path, check=True)
    assert "# Total Lost Samples: 0\n" in done.stdout
    assert f"# Total Dropped Samples: {said.dropped}\n" in done.stdout
    assert f"# Dropped samples: {said.dropped}\n" in done.stdout
    assert "lost" not in done.stderr.lower()
    stats = run(PERF, "report", "--stats", "-i", path, check=True).stdout
    assert "DROPPED_SAMPLES" in stats and "LOST" not in stats
    assert f"dropped samples :{said.dropped}\n" in run(PERF, "report", "-D", "-i", path).stdout


def test_script_shows_drops_on_request(filtered):
    path, said = filtered
    shown = run(PERF, "script", "--show-lost-events", "-i", path, check=True)
    assert f"page-faults: dropped {said.dropped} samples\n" in shown.stdout
    assert "lost" not in (shown.stdout + shown.stderr).lower()
    assert "dropped" not in run(PERF, "script", "-i", path, check=True).stdout


def test_counts_have_64_bits(filtered, work):
    path, said = filtered
    count = re.compile(struct.pack("<IH", 13, 1 << 15) + b"(..)"
                       + re.escape(struct.pack("<Q", said.dropped)), re.S)
    data, changes = count.subn(lambda match: match[0][:8] + struct.pack("<Q", 5 << 32),
                               path.read_bytes())
    assert changes == 1
    (work / "big.data").write_bytes(data)
    assert counts.in_file(work / "big.data")["page-faults"].dropped == 5 << 32


def test_a_filter_that_keeps_nothing_says_so(work, touch):
    done = record(work, "-e", "page-faults", "-c", "1", "-d", "--filter", "addr == 1", touch, 10)
    assert "page-faults: the filter kept nothing" in done.stderr
    report = run(PERF, "report", "--stdio", cwd=work)
    assert f"all {counts.only(done.stderr).dropped} samples were dropped" in report.stderr


def test_each_switched_file_has_its_own_drops(work, touch):
    argv = [PERF, "record", "-N", "-o", "perf.data", "--switch-output", *EVENT, touch,
            str(PAGES), "pause"]
    with subprocess.Popen(argv, cwd=work, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as perf:
        assert perf.stdout.readline() == "paused\n"
        perf.send_signal(signal.SIGUSR2)
        while "Dump" not in perf.stderr.readline():
            assert perf.poll() is None
        (first,) = work.glob("perf.data.*")
        first = first.rename(work / "first")
        said = counts.only(perf.communicate("")[1])
    (second,) = work.glob("perf.data.*")
    dropped = [counts.in_file(path)["page-faults"].dropped for path in (first, second)]
    assert all(2000 <= count < 2500 for count in dropped)
    assert sum(dropped) == said.dropped


def test_top_shows_drops():
    keyboard, terminal = os.openpty()
    argv = [PERF, "top", "--stdio", "-d", "1", "-e", "cpu-clock", "--filter", "period == 1"]
    with subprocess.Popen(["timeout", "100", "stdbuf", "-oL", *argv], stdin=terminal,
                          stdout=subprocess.PIPE, text=True) as top:
        shown = any(re.search(r"dropped by filter: [1-9]", line) for line in top.stdout)
        top.terminate()
    os.close(keyboard)
    os.close(terminal)
    assert shown


def test_perf_test_case():
    done = run("sh", TREE / "tools/perf/tests/shell/record_sample_counts.sh",
               env={"PATH": f"{PERF.parent}:/usr/bin:/bin"})
    assert done.returncode == 0, done.stdout


def test_filters_stay_with_their_events_when_the_kernel_refuses_another(work, touch):
    others = f"addr >= {0x10000000 + 1000 * 4096:#x}, addr < {0x10000000 + PAGES * 4096:#x}"
    done = record(work, "-B", "-e", "mem:0x1001/8:w", "--filter", "ip > 1", *EVENT,
                  "-e", "minor-faults", "--filter", others, touch, PAGES)
    said = counts.summary(done.stderr)
    assert "will be removed" in done.stderr and said == counts.in_file(work / "perf.data")
    assert (said["page-faults"].kept, said["minor-faults"].kept) == (1000, 2000)
    assert said["page-faults"].dropped > 2000 and said["minor-faults"].dropped > 1000
