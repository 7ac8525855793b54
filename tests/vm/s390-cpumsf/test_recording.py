# SPDX-License-Identifier: GPL-2.0
"""perf record on the real cpum_sf driver. A model of the sampling facility makes the entries."""

import os
import re
import shutil

import pytest

from sieve import cpumsf as checks, perf, selftests
from sieve.apt import debian_root
from support import PERF, ROOT, counts, cpumsf, run
from support.cpumsf import ON_HOST, S390X, in_guest

pytestmark = pytest.mark.patched_foreign


@pytest.fixture(scope="module", params=checks.WAYS)
def recorded(request, s390x_guest, new_folder):
    """A recording, and how many entries the model has made for it."""
    before = cpumsf.entries_made(s390x_guest)
    recording = checks.record(in_guest(s390x_guest), new_folder() / "perf.data", request.param,
                              "-e", "rbd000", "-m", ",1024", cpumsf.workload())
    return recording, cpumsf.entries_made(s390x_guest) - before


def test_our_dump_on_the_host_is_that_of_stock_perf_on_s390x(s390x_guest, recorded):
    assert not checks.dump_faults(recorded[0], ON_HOST, in_guest(s390x_guest, upstream=True))


def test_hot_functions_are_under_their_threads(recorded):
    assert not checks.hot_faults(recorded[0], recorded[0].samples(ON_HOST))


def test_every_entry_is_kept_dropped_or_lost(recorded):
    recording, made = recorded
    said = counts.only(recording.said)
    assert sum(said) == made and said.kept == len(recording.samples(ON_HOST))
    report = recording.read(ON_HOST, "report", "--stdio")
    assert f"Total Lost Samples: {said.lost}\n" in report.stdout
    assert "100.00%" not in recording.said
    assert not re.search("damaged|truncated|endianness", report.stderr)


@pytest.mark.parametrize("options", [("-c", "1300000"), ("-k", "monotonic"), ("-z",),
                                     ("-e", "page-faults")], ids=" ".join)
def test_other_options(s390x_guest, work, options):
    recording = checks.record(in_guest(s390x_guest), work / "perf.data", "task", "-e", "rbd000",
                              *options, cpumsf.workload())
    assert not checks.hot_faults(recording, recording.samples(ON_HOST))


@pytest.mark.parametrize("upstream, user", [(True, False), (False, True)], ids=["stock", "user"])
def test_other_recorders(s390x_guest, work, upstream, user):
    recording = checks.record(in_guest(s390x_guest, upstream, user), work / "perf.data", "task",
                              "-e", "rbd000", cpumsf.workload())
    assert not checks.hot_faults(recording, recording.samples(ON_HOST))
    assert "100.00%" not in recording.said


def test_kernel_symbols_are_the_guests_or_none(s390x_guest, work):
    cache = ("--buildid-dir", work / "cache")
    s390x_guest.run(["perf", *cache, "record", "-e", "rbd000:k", "-o", "perf.data", "dd",
                     "if=/dev/zero", "of=/dev/null", "count=200000"], cwd=work, check=True)
    own, none = (set(run(PERF, *options, "script", "-f", "-i", work / "perf.data", "-F", "ip,sym",
                         check=True).stdout.split()[1::2]) for options in (cache, ()))
    assert "__do_syscall" in own and none == {"[unknown]"}


def test_short_lived_programs_have_their_names(s390x_guest, work):
    """Each follows a pause, in which the CPU stored nothing."""
    recording = checks.record(in_guest(s390x_guest), work / "perf.data", "task", "-e", "rbd000:u",
                              "sh", "-c", "for i in 1 2 3 4 5 6; do sleep 0.2; "
                              "gzip </bin/busybox >/dev/null; done")
    samples = recording.samples(ON_HOST)
    assert len(samples) > 500
    assert sum(sample.pid == -1 for sample in samples) < len(samples) / 500
    assert sum(sample.comm == "gzip" for sample in samples) > len(samples) / 2


def python_for_the_guest(folder):
    """Debian's Python for s390x, where the guest sees it. Returns its command."""
    root = shutil.copytree(debian_root("python3-s390x", "python3", "s390x"),
                           folder / "python", symlinks=True)
    return ["env", f"LD_LIBRARY_PATH={root}/usr/lib/s390x-linux-gnu:{root}/lib/s390x-linux-gnu",
            root / "usr/bin/python3", "-B"]


def test_hardware_report(s390x_guest, work):
    built = shutil.copytree(selftests.folder(S390X), work / "built")
    shutil.copy(cpumsf.workload(), built)
    for name, upstream in ("perf", False), ("perf-upstream", True):
        os.symlink(perf.binary(S390X, upstream), built / name)
    done = s390x_guest.run([*python_for_the_guest(work), ROOT / "devtools/hardware-report",
                            "--built", built, "cpumsf", "read_format"])
    assert done.returncode == 0, done.stdout + done.stderr
    assert "sampling:  the software model, not hardware" in done.stdout
    assert done.stdout.count("cpumsf ") == len(checks.WAYS)
    assert done.stdout.endswith("result: PASS\n")


def test_demo_on_s390x():
    done = run("make", "demo", "ARCH=s390x", cwd=ROOT, check=True, timeout=1800)
    assert "software model" in done.stderr
    recording, filtered = done.stdout.split("--filter")
    assert "Basic   Def:0001" in recording and "Trailer F" in recording
    for name in "alpha", "beta", "gamma", "delta":
        assert f"in_{name}" in recording and (f"in_{name}" in filtered) == (name == "beta")
