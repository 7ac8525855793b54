# SPDX-License-Identifier: GPL-2.0
"""The ibs.* fields of a recording: in filters, in perf script, as sort keys, and in the dump."""

import struct

import pytest

from oracles.ibs_dump import fields_of_labels
from simulators import ibs
from simulators.ibs_file import CPUS, printed, write
from simulators.perf_data import PMUS, Event, Recording
from support import PERF_UPSTREAM
from support.file_filter import ips, rows, script
from support.s390_perf import perf

RECORDS = [ibs.op(0x401000, load=True, addr=0x7000, level="ram", latency=300),
           ibs.op(0x401004, load=True, addr=0x7008, level="ram", latency=300),
           ibs.op(0x401008, load=True, level="l3", latency=60, dc_lin_addr=0x7000),
           ibs.op(0x40100c, store=True, addr=0x7000),
           ibs.fetch(0x401010, latency=90, ic_miss=True)]


@pytest.mark.parametrize("pipe", [False, True])
def test_filters_follow_the_valid_bits(tmp_path, pipe):
    path = write(tmp_path / "in.data", RECORDS, pipe)
    for text, kept in {"ibs.dc_miss && ibs.dc_miss_lat > 200": [0, 1], "ibs.ic_miss": [4],
                       "ibs.dc_lin_addr == 0x7000": [0, 3], "ibs.dc_miss == 0": [3],
                       "ibs.dc_lin_addr != 0x7000": [1, 2, 4]}.items():
        assert ips(path, text, pipe=pipe) == kept
        perf("inject", "--filter", text, "-o", tmp_path / "out.data", path=path, pipe=pipe)
        assert ips(tmp_path / "out.data", text) == kept


@pytest.mark.parametrize("pipe", [False, True])
def test_script_prints_what_a_filter_takes(tmp_path, pipe):
    path = write(tmp_path / "in.data", RECORDS, pipe)
    samples = printed(path, pipe=pipe)
    assert [sample.get("ibs.dc_miss_lat") for sample in samples] == [300, 300, 60, 0, None]
    assert [sample.get("ibs.dc_lin_addr") for sample in samples] == [0x7000, 0x7008, None, 0x7000,
                                                                     None]
    for number, line in enumerate(script(path, "ibs", pipe=pipe)):
        assert ips(path, ", ".join(line), pipe=pipe) == [number]

    usual, more = (perf("script", *words, path=path, pipe=pipe).stdout.splitlines()
                   for words in ([], ["-F", "+ibs"]))
    assert [line.partition(" ibs.caps=")[0] for line in more] == usual != more


@pytest.mark.parametrize("pipe", [False, True])
def test_report_groups_by_a_field(tmp_path, pipe):
    path = write(tmp_path / "in.data", RECORDS, pipe)

    def report(*words):
        return rows(perf("report", "--stdio", *words, path=path, pipe=pipe).stdout)

    assert [row[1:] for row in report("-n", "--sort", "ibs.dc_miss_lat")] == [
        ["2", "300"], ["1", "0"], ["1", "60"], ["1", "N/A"]]
    assert sorted(report("-F", "sample,ibs.dc_lin_addr", "-s", "IBS.DC_LIN_ADDR",
                         "--filter", "ibs.ld_op || ibs.st_op")) == [
        ["1", "0x7008"], ["1", "N/A"], ["2", "0x7000"]]
    if not pipe:
        assert report("--hierarchy", "-s", "ibs.ld_op,ibs.dc_miss_lat")[:5] == [
            ["75.00%", "1"], ["50.00%", "300"], ["25.00%", "60"], ["25.00%", "0"], ["25.00%", "0"]]


def test_a_field_tells_samples_of_one_instruction_apart(tmp_path):
    latencies = [300, 60, 60, 300, 60]
    path = write(tmp_path / "in.data", [ibs.op(0x401000, load=True, level="ram", latency=latency)
                                        for latency in latencies], ip=0x401000)
    for keys in "ibs.dc_miss_lat", "comm,dso,sym,ibs.dc_miss_lat":
        report = rows(perf("report", "--stdio", "-n", "-s", keys, path=path).stdout)
        assert [(row[1], row[-1]) for row in report] == [("3", "60"), ("2", "300")]


def test_precise_cycles_are_ibs_ops(tmp_path):
    recording = Recording([Event("cycles:p", ("raw",), type=0, precise=True)])
    for number in range(2):
        recording.sample(ip=number, time=1, raw=struct.pack("<I8Q", ibs.CAPS, 0, 0, 0, 0, number,
                                                            0, 0, 0))
    assert ips(recording.write(tmp_path / "in.data"), "ibs.ld_op") == [1]


@pytest.mark.parametrize("words", [("script", "-F", "+ibs"), ("report", "--sort", "ibs.dc_miss"),
                                   ("script", "--filter", "ibs.dc_miss")])
def test_a_recording_without_registers_is_refused(tmp_path, words):
    recording = Recording([Event("ibs_op//", type=PMUS["ibs_op"])])
    recording.sample(ip=1, time=1)
    done = perf(*words, path=recording.write(tmp_path / "in.data"), check=False)
    assert done.returncode and "perf record -R" in done.stderr


@pytest.mark.parametrize("record, size, label", [
    (ibs.fetch(0x401000), 28, "IbsItlbRefillLat"), (ibs.op(0x401000, target=5), 60, "IbsBrTarget")])
def test_the_dump_stops_at_the_end_of_a_record(tmp_path, record, size, label):
    short = write(tmp_path / "short.data", [record], size=size)
    assert label in perf("report", "-D", path=short, binary=PERF_UPSTREAM).stdout
    dump = perf("report", "-D", path=short).stdout
    assert label not in dump and "0000000000401000" in dump
    assert label in perf("report", "-D", path=write(tmp_path / "full.data", [record])).stdout
    assert "_ctl:" not in perf("report", "-D", path=write(short, [record], size=12)).stdout


@pytest.mark.parametrize("entry, record", [pytest.param(*pair, id=pair[0]["id"])
                                           for pair in ibs.published()])
def test_published_registers(tmp_path, entry, record):
    path = write(tmp_path / "in.data", [record], size=entry["raw_size"],
                 caps=int(entry["caps"] or "0xbff", 16),
                 cpu=CPUS["zen4" if entry["cpu"].startswith("Zen 4") else "zen2"])
    (fields,) = printed(path)
    expected = fields_of_labels(entry["pmu"], entry["decoded"] or {})

    registers = record.registers
    if record.unit == "fetch":
        expected["ibs.fetch_lin_addr"] = registers["fetch_lin_addr"]
        expected["ibs.fetch_lat"] = registers["fetch_ctl"] >> 32 & 0xffff
        assert ("ibs.itlb_refill_lat" in fields) == ("fetch_extd_ctl" in registers)
    else:
        expected["ibs.dc_miss_lat"] = registers["op_data3"] >> 32 & 0xffff
        assert ("ibs.dc_lin_addr" in fields) == bool(registers["op_data3"] >> 17 & 1)

    assert {name: fields.get(name) for name in expected} == expected
    assert ips(path, " && ".join(f"{name} == {value}" for name, value in expected.items())) == [0]
    assert not ips(path, " || ".join(f"{name} != {value}" for name, value in expected.items()))
