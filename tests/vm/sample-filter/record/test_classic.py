# SPDX-License-Identifier: GPL-2.0
"""Filters as classic BPF, for a user with no capabilities and nothing pinned."""

import re

import pytest

from simulators import ibs
from support import USER, cbuild, counts, live_filter, pin, run
from support.live_filter import PAGES, RECORD, USER_CASES, fault_events, kept_regions, samples

pytestmark = live_filter.needs_classic


def record(guest, work, *arguments, user=USER, before=()):
    return guest.run([*before, "perf", *RECORD, "-v", "-o", "perf.data", "--all-user", *arguments],
                     cwd=work, user=user, check=True).stderr


def stages(said):
    return re.findall(r"^  .*: (\w+ BPF, \w+|perf$|the PMU)", said, re.M)


def test_the_slow_loads_of_one_function(guest, work):
    program = cbuild.workload("loads-stores", "-no-pie", name="loads-stores-fixed")
    symbols = {name: int(address, 16) for address, name in
               re.findall(r"(\w+) T (\w+)", run("nm", program, check=True).stdout)}
    ops = [ibs.op(symbols[function] + 1, load=True, addr=0x1000 + latency, level=level,
                  latency=latency)
           for function in ("only_loads", "only_stores", "main")
           for level, latency in (("l1", 0), ("l2", 20), ("ram", 200), ("ram", 201), ("ram", 900))]
    with ibs.replaying(guest):
        ibs.queue(guest, work, ops)
        said = guest.run(["perf", *RECORD, "-v", "-o", "perf.data", "-g", "-d", "-e", "ibs_op//u",
                          "--filter", "sym == only_loads && ibs.dc_miss && weight > 200",
                          program, "400"], cwd=work, user=USER, check=True).stderr

    assert stages(said) == ["classic BPF, early"] * 3
    assert counts.only(said) == (2, len(ops) - 2, 0)
    assert "by perf" not in said
    assert [words[0] for words in samples(work / "perf.data", "addr")] == ["10c9", "1384"]


def test_every_kind_of_field(guest, work):
    said = record(guest, work, "-d", *fault_events(USER_CASES), live_filter.workload())
    found = kept_regions(work / "perf.data", said)
    assert {text: found[f"f{number}"] for number, text in enumerate(USER_CASES)} == USER_CASES
    assert set(stages(said)) == {"classic BPF, early", "classic BPF, late"}


def test_the_kernel_drops_by_library_and_by_symbol(guest, work):
    texts = ["dso == libfault-library.so", "sym == in_library", "sym == in_program"]
    said = record(guest, work, "-d", "-T", *fault_events(texts), live_filter.workload())
    # Each event drops the kernel's faults, so a drop by perf would be told apart from those.
    assert "by perf" not in said
    assert all(count.dropped > 5 * PAGES for count in counts.summary(said).values())


def test_a_pid_and_a_user_namespace(guest, work):
    said = record(guest, work, "-d", *fault_events(["pid == 3, tid == 3, uid == 7"]),
                  live_filter.workload(),
                  before=["unshare", "--map-user=7", "--map-group=7", "--pid", "--fork",
                          "--mount-proc"])
    assert live_filter.regions(work / "perf.data")["f0"] == "child"
    assert stages(said) == ["classic BPF, early"] * 3


# More addresses than a program has room for; every other page of one region is among them.
TOO_MANY = "addr in {%s}" % ",".join(str(0x10000000 + 8192 * page) for page in range(4000))


def test_what_does_not_fit_is_left_to_perf(guest, work):
    with pin.pinned(guest):
        said = record(guest, work, "-d", *fault_events([f"comm ~ '*-pag?s' && {TOO_MANY}"]),
                      cbuild.workload("touch-pages"), "8000")
    assert counts.only(said).kept == 4000
    assert re.search(r"dropped \d+ by .*kernel's filter, \d+ by perf", said)
    assert "pinned" not in said and "Note: --filter:" not in said


def test_root_takes_it_only_to_spare_reading_btf(guest, work):
    texts = ["ip > 1", "weight > 1", "sym == in_program", f"weight == 0 && {TOO_MANY}"]
    said = record(guest, work, "-d", *fault_events(texts), live_filter.workload(), user=0)
    assert [stage.split()[0] for stage in stages(said)] == [
        "compiled", "classic", "classic", "compiled", "compiled"]


def test_not_where_the_kernel_would_not_count_its_drops(guest, work):
    said = record(guest, work, "-d", "-c1", "-e", "{page-faults,minor-faults}:S", "--filter",
                  "addr in 0x10000000..0x1fffffff", live_filter.workload())
    assert stages(said) == ["perf"]
    count = counts.in_order(said)[0]
    assert count.kept == PAGES and count.dropped > 3 * PAGES


@pytest.mark.patched_arm64
def test_arm64(arm64_guest, work):
    text = "reg.sp < 0x8000000000000000 && (sym in {in_program, in_plugin} || comm ~ '*c?ild*')"
    said = record(arm64_guest, work, "-d", *fault_events([text]), live_filter.workload("arm64"))
    assert live_filter.regions(work / "perf.data")["f0"] == "program plugin child"
    assert stages(said) == ["classic BPF, early"] * 2
