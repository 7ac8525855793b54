# SPDX-License-Identifier: GPL-2.0
"""Which ibs.* fields a sample has on each CPU. The oracle is upstream's perf report -D."""

import random

import pytest

from oracles.ibs_dump import dumped
from simulators import ibs
from simulators.ibs_file import CPUS, UNITS, printed, write
from support.file_filter import ips, listed_fields
from support.s390_perf import perf

SAMPLES = 400
# The dump has no label for these fields. Each may be present only along with the one it maps to.
PARTS = {"ibs.data_src_lo": "ibs.data_src", "ibs.data_src_hi": "ibs.data_src",
         "ibs.l1tlb_pgsz": "ibs.fetch_phys_addr", "ibs.caps": "ibs.caps"}


def random_records():
    rng = random.Random(13)
    return [ibs.Record(unit, {name: rng.getrandbits(64) * (rng.random() > 0.1)
                              for name in ibs.REGISTERS[unit]})
            for unit in UNITS for _ in range(SAMPLES)]


@pytest.mark.parametrize("pipe", [False, True])
@pytest.mark.parametrize("cpu", CPUS)
def test_a_sample_has_the_fields_that_upstream_dumps(tmp_path, cpu, pipe):
    records = random_records()
    expected = dumped(write(tmp_path / "oracle.data", records, cpu=CPUS[cpu]))
    found = printed(write(tmp_path / "in.data", records, pipe, cpu=CPUS[cpu]), pipe=pipe)
    assert len(expected) == len(found) == len(records)

    for ours, theirs, record in zip(found, expected, records):
        assert {name: value for name, value in ours.items() if name not in PARTS} == theirs, record
        assert all(whole in ours for part, whole in PARTS.items() if part in ours), record


def test_the_random_records_cover_every_field(tmp_path):
    seen = {name for cpu in CPUS.values()
            for sample in printed(write(tmp_path / "in.data", random_records(), cpu=cpu))
            for name in sample}
    assert seen and seen == {name for name in listed_fields() if name.startswith("ibs.")}


@pytest.mark.parametrize("pipe", [False, True])
@pytest.mark.parametrize("cpu, text, kept", [
    ("zen3", "ibs.l2_miss", [0]), ("zen3-no-errata", "ibs.l2_miss", [0, 1]),
    ("zen4", "ibs.dc_l1tlb_hit_2m", [0, 1]), ("zen5", "ibs.dc_page_size == 2M", [0]),
    ("zen3", "ibs.fetch_page_size == 16k", [2]), ("zen4", "ibs.fetch_page_size == 2MiB", [2]),
    ("zen6", "ibs.strm_st && !ibs.rmt_socket", [1]),
])
def test_filters_follow_the_cpu(tmp_path, cpu, text, kept, pipe):
    records = [ibs.op(1, load=True, phys=0x1000, level="ram", op_data3=1 << 4),
               ibs.op(2, store=True, level="lfb", op_data3=1 << 4, op_data2=1 << 8),
               ibs.fetch(3, phys=0x1000, fetch_ctl=1 << 53)]
    path = write(tmp_path / "in.data", records, pipe, cpu=CPUS[cpu])
    assert ips(path, text, pipe=pipe) == kept

    done = perf("inject", "--filter", text, "-o", tmp_path / "out.data", path=path, pipe=pipe)
    assert "Warning" not in done.stderr
    assert ips(tmp_path / "out.data") == ips(tmp_path / "out.data", text) == kept


@pytest.mark.parametrize("cpu, field, where", [
    ("zen5", "ibs.strm_st", "from Zen 6"), ("zen5", "ibs.dc_l1tlb_hit_2m", "up to Zen 4"),
    ("zen3", "ibs.ic_miss", "not with erratum 1238")])
def test_a_field_that_the_cpu_lacks_gets_one_warning(tmp_path, cpu, field, where):
    path = write(tmp_path / "in.data", [ibs.op(1, load=True)], cpu=CPUS[cpu])
    done = perf("script", "-F", "ip", "--filter", f"{field} || {field} == 0 || ibs.ld_op",
                path=path)
    assert done.stdout.split() == ["0"]
    assert done.stderr.count("Warning") == 1 and f"has '{field}' ({where})" in done.stderr
