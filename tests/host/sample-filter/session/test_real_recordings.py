# SPDX-License-Identifier: GPL-2.0
"""--filter on recordings of real machines. The oracle is upstream's perf script."""

import re

import pytest

from support import DATA, PERF_UPSTREAM, counts
from support.file_filter import script
from support.s390_perf import perf

RECORDINGS = DATA / "recordings"
pytestmark = pytest.mark.skipif(not RECORDINGS.is_dir(), reason="the outside data is absent")
FIELDS = "comm,pid,tid,misc,time,ip,dso"
LINE = re.compile(r"(?P<comm>.*?) (?P<pid>-?\d+)/(?P<tid>-?\d+) (?P<mode>\w+) (?P<time>[\d.]+): "
                  r"(?P<ip>\w+) \((?P<dso>.*)\)")


@pytest.mark.parametrize("name, total", [("piped.target-3.4", 1414), ("i686-3.4", 703),
                                         ("callgraph-3.8", 1768), ("raw-3.4", 441),
                                         ("weight_struct", 14)])
def test_tasks_modes_and_files(tmp_path, name, total):
    path, out = RECORDINGS / f"perf.data.{name}", tmp_path / "out.data"
    lines = script(path, FIELDS, options=["--ns"], binary=PERF_UPSTREAM)
    samples = [LINE.fullmatch(" ".join(line)).groupdict() for line in lines]
    assert len(samples) == total

    # Upstream forgets a thread's name at its exit record, though samples may follow.
    exits = script(path, "comm,tid", options=["--show-task-events"], binary=PERF_UPSTREAM)
    names = {f":{line[-2]}": " ".join(line[:-2]) for line in exits
             if "_EXIT(" in line[-1] and not line[0].startswith(":")}
    for sample in samples:
        sample["comm"] = names.get(sample["comm"], sample["comm"])

    middle = samples[total // 2]
    cases = {
        "mode == kernel": lambda s: s["mode"] == "K",
        f"tid == {middle['tid']} || ip < 0x{middle['ip']}": lambda s: (
            s["tid"] == middle["tid"] or int(s["ip"], 16) < int(middle["ip"], 16)),
        f"time > {middle['time']}s": lambda s: (
            int(s["time"].replace(".", "")) > int(middle["time"].replace(".", ""))),
        "dso ~ '/*lib*'": lambda s: s["dso"].startswith("/") and "lib" in s["dso"],
    }
    for comm in {sample["comm"] for sample in samples
                 if not sample["comm"].isalpha() or sample["comm"] == "swapper"} | {middle["comm"]}:
        if " " in comm or comm in ("swapper", middle["comm"]) or comm.startswith(":"):
            cases[f"comm == '{comm}'"] = lambda s, comm=comm: s["comm"] == comm

    for text, holds in cases.items():
        expected = [line for line, sample in zip(lines, samples) if holds(sample)]
        named = [(*sample["comm"].split(), *line[-5:]) if "'" in text else line
                 for line, sample in zip(lines, samples) if holds(sample)]
        assert script(path, FIELDS, text, options=["--ns"]) == named, text
        perf("inject", "-f", "--filter", text, "-o", out, path=path)
        assert script(out, FIELDS, options=["--ns"], binary=PERF_UPSTREAM) == expected, text
        assert sum(count.dropped for count in counts.in_file(out).values()) == total - len(expected)


@pytest.mark.parametrize("text, kept", [
    ("mem_op == load", 14), ("mem_op == store", 0), ("mem_lvl == l1", 4), ("mem_lvl == lfb", 5),
    ("mem_lvl == l2", 1), ("mem_lvl == l3", 4), ("mem_lvl > l1", 10), ("mem_lvl == na", 0),
    ("mem_lock == locked", 2), ("mem_dtlb == any_miss", 1), ("weight in 70..249", 14),
    ("weight == 70 || weight1 == 249", None), ("weight > 249 || weight < 70", 0)])
def test_pebs_loads(text, kept):
    path = RECORDINGS / "perf.data.weight_struct"
    if kept is None:
        weights = script(path, "weight", binary=PERF_UPSTREAM)
        kept = weights.count(("70",)) + weights.count(("249",))
        assert kept
    assert len(script(path, "ip", text)) == kept


def test_a_pmu_without_raw_data_gives_four_zero_bytes():
    path = RECORDINGS / "perf.data.raw-3.4"
    assert len(script(path, "ip", "raw.size == 4 && raw.u32[0] == 0 && raw.u8[4] != 0")) == 441
    assert not script(path, "ip", "raw.u64[0] == 0")
