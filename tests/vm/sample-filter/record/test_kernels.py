# SPDX-License-Identifier: GPL-2.0
"""The live filter in guests: early and late, on x86-64, arm64 and s390x."""

import re

import pytest

from support import TREE, counts, live_filter
from support.live_filter import CASES, RECORD, fault_events, kept_regions, regions, verifier_steps

STOCK = {"PERF_TEST_STOCK_KERNEL": "1"}


def record(guest, work, *options, **more):
    return guest.run(["perf", *RECORD, "-o", "perf.data", *options], cwd=work, check=True, **more)


def check_cases(guest, work, texts, arch=""):
    """Each filter on an event of its own. Returns "early" or "late" for each filter."""
    done = record(guest, work, "-v", "-d", *fault_events(texts), live_filter.workload(arch))
    found = kept_regions(work / "perf.data", done.stderr)
    assert {text: found[f"f{i}"] for i, text in enumerate(texts)} == {t: CASES[t] for t in texts}
    return [re.search(rf"^filter on f{i}: .*\n(?:  .*\n)*  .*BPF, (\w+)", done.stderr, re.M)[1]
            for i in range(len(texts))]


# With interrupts off, only one event can look for a mapping at each fault.
WITH_LOOKUP = [text for text in CASES if re.search("dso|in_library|in_plugin", text)]
WITHOUT_LOOKUP = [text for text in CASES if text not in WITH_LOOKUP]


def test_all_fields_on_the_patched_kernel(guest, work):
    texts = [*WITHOUT_LOOKUP, WITH_LOOKUP[0]]
    assert check_cases(live_filter.WithoutClassic(guest), work, texts) == [
        "late" if "time" in text else "early" for text in texts]


def test_a_file_by_name_on_the_patched_kernel(guest, work):
    assert check_cases(live_filter.WithoutClassic(guest), work, WITH_LOOKUP[-1:]) == ["early"]


def test_the_stock_kernel_attaches_late(stock_guest, work):
    """One filter only: this kernel gives all events' samples of a fault the same id."""
    assert check_cases(stock_guest, work, [max(CASES, key=len)]) == ["late"]


def test_arm64(arm64_guest, work):
    text = ("mode == kernel && reg.sp > 0x8000000000000000 || sym in {in_program, in_plugin} || "
            "comm ~ '*c?ild*' && mem_op == na")
    record(arm64_guest, work, "-d", *fault_events([text]), live_filter.workload("arm64"))
    assert regions(work / "perf.data")["f0"] == "program plugin kernel child"


@pytest.mark.parametrize("text, expected", [
    ("mode == kernel || sym in {in_program, in_plugin} || comm ~ '*c?ild*' && mem_op == na",
     "program plugin kernel child"),
    pytest.param("dso != libfault-library.so, uid == nobody, reg.r15 > 0, raw.size == 4",
                 "child", marks=pytest.mark.slow)])
def test_s390x(s390x_guest, work, text, expected):
    """Live, and then a file that the big-endian perf filters again."""
    record(s390x_guest, work, "-d", *fault_events([text]), live_filter.workload("s390x"))
    assert regions(work / "perf.data")["f0"] == expected
    s390x_guest.run(["perf", "inject", "-i", "perf.data", "-o", "child.data", "--filter",
                     "sym == in_child"], cwd=work, check=True)
    assert regions(work / "child.data")["f0"] == "child"


def test_32_tests_verify_in_under_2000_steps(guest, work):
    fields = ("mem_op == load", "weight > {}", "mem_lvl > l1", "pid == {}", "ip < {}", "uid == {}",
              "mem_dtlb == l2_miss", "cpu != {}", "comm == a{}", "time > {}", "data_pgsz > {}")
    tests = [fields[i % len(fields)].format(i) for i in range(32)]
    joined = " || ".join(" && ".join(tests[i:i + 2]) for i in range(0, 32, 2))
    done = record(guest, work, "-v", *fault_events([live_filter.pairs(32), joined]), "true",
                  env=STOCK)
    steps = verifier_steps(done.stderr)
    assert len(steps) == 2 and max(steps) < 2000


@pytest.mark.parametrize("env", [{}, STOCK], ids=["patched", "stock"])
def test_one_load_serves_all_events(guest, work, env):
    done = record(guest, work, "-v", "--filter", "addr in 0x50000000..0x5fffffff", "-c", "1", "-e",
                  "page-faults,minor-faults,major-faults", live_filter.workload(), env=env)
    assert len(verifier_steps(done.stderr)) == 1
    found = counts.summary(done.stderr)
    assert found["page-faults"].kept == found["minor-faults"].kept == live_filter.PAGES
    assert found["major-faults"].dropped < 7 * live_filter.PAGES < found["page-faults"].dropped


def test_the_file_case_in_perf_test_allows_for_the_kernel_s_drops(guest):
    done = guest.run(["sh", TREE / "tools/perf/tests/shell/filter_file.sh"], check=True)
    assert "[Success]" in done.stdout
