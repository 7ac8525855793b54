# SPDX-License-Identifier: GPL-2.0
"""The live filter on the IBS model, and what it leaves to the driver."""

import re

import pytest

from sieve import bases, source
from simulators import ibs
from support import PERF, USER, counts, run
from support.live_filter import HAS_CLASSIC, RECORD, WithoutClassic, samples

OPS = {
    "other": ibs.op(0x1000),
    "fast": ibs.op(0x2000, load=True, addr=0x10),
    "slow": ibs.op(0x3000, load=True, addr=0x20, level="ram", latency=300),
    "store": ibs.op(0x4000, store=True, addr=0x30),
    "both": ibs.op(0x5000, load=True, store=True, addr=0x40, level="l2", latency=20),
    "branch": ibs.op(0x6000, target=0x7000),
}
STOCK = {"PERF_TEST_STOCK_KERNEL": "1"}


def replay(guest, work, command, **options):
    """The ops that are kept, and the finished command."""
    with ibs.replaying(guest):
        done = guest.run(["perf", *command, "-o", "perf.data", *ibs.player(work, OPS.values())],
                         cwd=work, check=True, **options)
    ips = [int(ip, 16) for ip, in samples(work / "perf.data", "ip")]
    return " ".join(name for name, op in OPS.items() if op.registers["op_rip"] in ips), done


def config2(work):
    attributes = run(PERF, "evlist", "-f", "-v", cwd=work, check=True).stdout
    return int(re.search(r"config2 }: (\w+)", attributes)[1], 16)


@pytest.mark.parametrize("event, text, kept, terms", [
    ("ibs_op//u", "mem_op == load", "fast slow both", 0b011),
    ("ibs_op//", "mode == user, mem_op == store || ibs.st_op && mem_op == pfetch", "store both",
     0b101),
    ("cycles:pu", "mem_op != na", "fast slow store both", 0b111),
])
def test_the_driver_alone_needs_no_privilege(guest, work, event, text, kept, terms):
    found, done = replay(guest, work, [*RECORD, "-v", "-e", event, "--filter", text], user=USER)
    assert (found, config2(work)) == (kept, terms)
    assert ": the PMU (ldop=" in done.stderr and "BPF, " not in done.stderr
    assert counts.only(done.stderr).dropped == len(OPS) - len(kept.split())


@pytest.mark.parametrize("event, text, kept, terms", [
    ("ibs_op//u", "mem_op == load && weight > 100", "slow", 0b011),
    ("ibs_op/stop=1/", "mem_op == load", "both", 0b101),
    ("ibs_op//", "ibs.dc_miss_lat > 100", "slow", 0b001),
    ("ibs_op//", "mem_lvl > l1 || ibs.br_target == 0x7000", "slow both branch", 0b001),
])
def test_the_rest_goes_to_bpf(guest, work, event, text, kept, terms):
    found, done = replay(guest, work, [*RECORD, "-v", "-e", event, "--filter", text])
    assert (found, config2(work)) == (kept, terms)
    assert f"{'classic' if HAS_CLASSIC else 'compiled'} BPF, early" in done.stderr
    assert counts.only(done.stderr).dropped == len(OPS) - len(kept.split())


@pytest.mark.slow
@pytest.mark.parametrize("zen, event, text, named", [
    (3, "ibs_op//", "mem_lvl == ram && weight > 200", []),
    (4, "ibs_op//", "mem_lvl == ram && weight > 200", ["l3missonly=1"]),
    (4, "ibs_op//", "mem_lvl == ram || weight > 200", []),
    *[(6, "ibs_op//", "mem_lvl >= l3 && (weight > 200 || ibs.dc_miss_lat >= 300)", ["ldlat=200"]),
      (6, "ibs_op//", "weight > 50 && ibs.strm_st", ["strmst=1"]),
      ] * (source.chosen() is bases.NEWEST),
])
def test_a_hardware_filter_is_named_and_not_chosen(zen_guest, work, zen, event, text, named):
    guest = zen_guest(zen)
    _, done = replay(guest, work, [*RECORD, "-v", "-e", event, "--filter", text])
    assert re.findall(r"the hardware's ibs_op/(\S+)/ would fit", done.stderr) == named
    assert sum(counts.only(done.stderr)) == len(OPS)


def test_raw_fields_without_the_helper(guest, work):
    found, done = replay(guest, work, [*RECORD, "-e", "ibs_op//", "--filter",
                                       "ibs.dc_miss_lat > 100 || raw.u16[12] == 0x4000"], env=STOCK)
    assert found == "slow store"
    assert counts.only(done.stderr).dropped == len(OPS) - 2


@pytest.mark.parametrize("tool", ["mem", "c2c"])
def test_every_event_of_mem_and_c2c_is_filtered(guest, work, tool):
    found, done = replay(guest, work, [tool, "record", "--", *RECORD[1:], "-e", "page-faults",
                                       "--filter", "addr in 0x20..0x30"])
    assert found == "slow store"
    assert counts.summary(done.stderr)["page-faults"].kept == 0


def test_the_drops_of_all_three_stages_are_told_apart(guest, work):
    text = "mem_op == load && weight > 10 && (addr == 0x20 || elapsed > 1000s)"
    found, done = replay(WithoutClassic(guest), work,
                         [*RECORD, "-e", "ibs_op//u", "--filter", text])
    assert found == "slow"
    assert "dropped 3 by the event, 1 by the kernel's filter, 1 by perf ]" in done.stderr
