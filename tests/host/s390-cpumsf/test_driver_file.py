# SPDX-License-Identifier: GPL-2.0
"""A file that the real driver and perf record wrote, from the entries of a model."""

import re
from collections import Counter

from sieve import cpumsf
from support import PERF_UPSTREAM, ROOT, counts
from support.cpumsf import ON_HOST
from support.s390_perf import dump, perf

RECORDING = ROOT / "tests/recordings/s390-model.data"


def samples(*options):
    return cpumsf.Recording(RECORDING, False, "").samples(ON_HOST, *options)


def test_the_dump_is_upstreams():
    lines, errors = dump(RECORDING, "-f")
    assert lines and lines == dump(RECORDING, "-f", binary=PERF_UPSTREAM)[0]
    assert not errors


def test_the_samples_are_the_user_entries_of_upstreams_dump():
    text = "\n".join(dump(RECORDING, "-f", binary=PERF_UPSTREAM)[0])
    entries = re.findall(r" T.(.). AS:.* IA:(\w+)\n.* HPP:0x\w{8}(\w{8})", text)
    assert Counter((sample.ip, sample.tid) for sample in samples()) == Counter(
        (int(ip, 16), int(tid, 16)) for mode, ip, tid in entries if mode == "P")

    said = counts.only(RECORDING.with_name("README.md").read_text())
    assert (len(samples()), len(entries)) == (said.kept, said.kept + said.dropped)
    report = perf("report", "--stdio", "-f", path=RECORDING).stdout
    assert f"Lost Samples: {said.lost}\n" in report and f"samples: {said.dropped}\n" in report


def test_each_task_is_alone_at_its_hottest_address():
    found = samples()
    assert all(sample.pid > 0 for sample in found)
    for name in "alpha", "beta", "gamma", "delta":
        own = samples("--filter", f"comm == {name}")
        (hottest, count), = Counter(sample.ip for sample in own).most_common(1)
        assert count > 20 and {sample.comm for sample in found if sample.ip == hottest} == {name}
    alpha, beta = (next(sample for sample in found if sample.comm == name)
                   for name in ("alpha", "beta"))
    assert alpha.tid == alpha.pid == beta.pid != beta.tid
