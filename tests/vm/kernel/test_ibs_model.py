# SPDX-License-Identifier: GPL-2.0
"""The IBS model itself, which the other tests of IBS rely on."""

import re

import pytest

from sieve import bases, source
from sieve.command import Error
from sieve.vm import ZEN_CPUS
from simulators import ibs
from support import PERF, PERF_UPSTREAM, USER, run
from support.cbuild import workload

RECORD = ["perf-upstream", "record", "-N", "-B", "--no-bpf-event", "-o", "perf.data"]
INTERRUPTS_ON = 1 << 9


def script(work, fields, *options):
    return run(PERF_UPSTREAM, "script", "-f", "-F", fields, *options, cwd=work, check=True).stdout


def sampled_ips(work):
    return [int(word, 16) for word in script(work, "ip").split()]


@pytest.mark.parametrize("event, make, user", [
    ("ibs_op/swfilt=1/u", ibs.op, USER),
    ("ibs_fetch/period=0x100010/", ibs.fetch, 0),  # longer than the counter
])
def test_played_records_come_out_once_each_in_order(guest, work, event, make, user):
    ips = [0x400000 + 16 * i for i in range(200)]
    records = [make(ip, lands=("user", "kernel")[ip // 16 % 2]) for ip in ips]
    with ibs.replaying(guest):
        guest.run([*RECORD, "-e", event, *ibs.player(work, records)], cwd=work, user=user,
                  check=True)
    assert sampled_ips(work) == ips


def test_queued_records_come_out_once_each_in_order(guest, work):
    ips = [0x400000 + 16 * i for i in range(100)]
    wait = f"until grep -qx 0 {ibs.MODEL}/op/pending; do :; done"
    with ibs.replaying(guest):
        ibs.queue(guest, work, map(ibs.op, ips))
        assert ibs.counts(guest, "op").pending == len(ips)
        guest.run([*RECORD, "-c", "65536", "-e", "ibs_op//", "sh", "-c", wait], cwd=work,
                  check=True)
        counts = ibs.counts(guest, "op")
    assert sampled_ips(work) == ips
    assert (counts.raised, counts.pending) == (len(ips), 0)
    assert counts.cycles > 0


def test_free_mode_decodes_the_instruction_and_hashes_the_address(guest, work):
    program = workload("ibs-accesses", "-no-pie")
    with ibs.paced(guest):
        done = guest.run([*RECORD, "-d", "-W", "-c", "65536", "-e", "ibs_op/swfilt=1/u", program,
                          "2000"], cwd=work, check=True)
    loaded, stored, size = (int(word, 16) for word in done.stdout.split())
    code = run("objdump", "--disassemble=accesses", program, check=True).stdout
    (ret,) = re.findall(r"^ *(\w+):.*\tret", code, re.M)  # which loads from the stack

    weights = {}
    seen = set()
    for line in script(work, "addr,data_src,weight,ip,sym").splitlines():
        if line.endswith(f" {ret} accesses"):
            continue
        if line.endswith(" accesses") and (addr := int(line.split()[0], 16)):
            op = re.search(r"\|OP (\w+)", line)[1]
            seen.add(op)
            assert 0 <= addr - {"LOAD": loaded, "STORE": stored}[op] < size
            weight = int(line.split()[-3])
            assert weights.setdefault(addr, weight) == weight
    assert seen == {"LOAD", "STORE"}
    assert min(weights.values()) == 0 and max(weights.values()) > 100


def test_c2c_reports_on_what_the_model_records(guest, work):
    with ibs.paced(guest):
        guest.run(["perf", "c2c", "record", "--", *RECORD[2:], "-c", "65536",
                   workload("ibs-accesses", "-no-pie"), "1000"], cwd=work, check=True)
    report = run(PERF, "c2c", "report", "-f", "--stdio", cwd=work, check=True).stdout
    for row in "Load Operations", "Store Operations", "Load Local HITM", "Total Shared Cache Lines":
        assert int(re.search(rf"  {row} +: +(\d+)", report)[1]), row
    assert "accesses" in report


@pytest.mark.parametrize("skid, lands_in", [(0, "brief"), (8, "caller")])
def test_the_interrupt_skids_across_a_return(guest, work, skid, lands_in):
    with ibs.paced(guest), ibs.setting(guest, "skid", skid):
        guest.run([*RECORD, "-c", "65536", "--call-graph", "dwarf,2048", "-e", "ibs_op/swfilt=1/u",
                   workload("ibs-skid", "-no-pie")], cwd=work, check=True)
    tagged = script(work, "ip,sym", "-G").split()[1::2]
    stacks = [stack.split()[1::2] for stack in script(work, "ip,sym").strip().split("\n\n")]
    assert len(tagged) == len(stacks)
    brief = [stack for name, stack in zip(tagged, stacks) if name == "brief"]
    assert len(brief) > 10

    # The model stops stepping at the 'sub', which it cannot follow.
    assert sum(stack[0] == lands_in for stack in brief) >= (len(brief) if not skid else 5)
    assert all(stack[stack[0] == "brief":][:2] == ["caller", "main"] for stack in brief)


def nmis(guest):
    return sum(map(int, re.findall(r"\d+", guest.run(["grep", "NMI:", "/proc/interrupts"]).stdout)))


@pytest.mark.parametrize("irqs_off", "YN")
def test_an_nmi_samples_code_with_interrupts_off(guest, work, irqs_off):
    ibs.set_mode(guest, "free")
    before = nmis(guest)
    forks = f"until [ $(cat {ibs.MODEL}/op/raised) -gt 3000 ]; do :; done"
    with ibs.setting(guest, "irqs_off", irqs_off):
        guest.run([*RECORD, "-c", "65536", "--intr-regs=flags", "-e", "ibs_op//", "sh", "-c",
                   forks], cwd=work, check=True)
    assert nmis(guest) - before >= ibs.counts(guest, "op").raised

    samples = re.findall(r"(\w+) .*FLAGS:(\w+)", script(work, "ip,iregs"))
    addresses = {ip for ip, flags in samples if not int(flags, 16) & INTERRUPTS_ON}
    assert len(samples) > 3000
    # The NMI in the driver's stop() gives one address. More must come from the watching CPU.
    assert len(addresses) > 3 if irqs_off == "Y" else not addresses


@pytest.mark.slow
@pytest.mark.parametrize("zen", ZEN_CPUS)
def test_each_generation_has_its_cpu_and_registers(zen_guest, work, zen):
    guest = zen_guest(zen)
    assert guest.run(["cat", f"{ibs.MODEL}/zen"]).stdout == f"{zen}\n"
    with ibs.paced(guest):
        guest.run([*RECORD, "-R", "-c", "65536", "-e", "ibs_op/swfilt=1/u", "-e",
                   "ibs_fetch/swfilt=1/u", workload("ibs-accesses", "-no-pie"), "1000"], cwd=work,
                  check=True)
    dump = run(PERF_UPSTREAM, "report", "-f", "--header", "-D", cwd=work, check=True).stdout
    assert "AuthenticAMD,%d,%d," % ZEN_CPUS[zen] in dump

    since = {"IcMiss": 4, "FetchL3Miss": 4, "DataSrc 1=Local L3": 4, "DcPageSize   4K": 5}
    if source.chosen() is bases.NEWEST:
        since |= {"LdLatThrsh": 5, "RmtSocket 1": 6, "StrmSt": 6}
    assert {label for label in since if label in dump} == {label for label in since
                                                           if zen >= since[label]}
    assert ("DataSrc 2=Local node cache" in dump) == (zen == 3)


def load(level, latency):
    return ibs.op(0x1000, load=True, level=level, latency=latency)


# The event, what its hardware keeps, and what that discards.
FILTERS = [(4, "ibs_op/l3missonly=1/", [load("ram", 9)], [load("l3", 300), ibs.op(0x1000)])]
NEWER_FILTERS = [
    (5, "ibs_op/ldlat=256/", [load("ram", 257)], [load("ram", 256), load("l3", 300)]),
    (6, "ibs_op/ldlat=256/", [load("l3", 257)],
     [load("ram", 256), ibs.op(0x1000, store=True, level="ram", latency=300)]),
    (6, "ibs_fetch/fetchlat=256/", [ibs.fetch(0x1000, latency=256)],
     [ibs.fetch(0x1000, latency=255)]),
    (6, "ibs_op/strmst=1/", [ibs.op(0x1000, store=True, op_data2=1 << 8)],
     [ibs.op(0x1000, store=True)]),
    (6, "ibs_op//u", [ibs.op(0x1000)], [ibs.op(ibs.KERNEL_TEXT)]),
    (6, "ibs_fetch//k", [ibs.fetch(ibs.KERNEL_TEXT)], [ibs.fetch(0x1000)]),
]
if source.chosen() is bases.NEWEST:
    FILTERS += NEWER_FILTERS


@pytest.mark.slow
@pytest.mark.parametrize("zen, event, kept, discarded", FILTERS,
                         ids=[f"zen{case[0]}-{case[1]}" for case in FILTERS])
def test_the_hardware_filters_raise_no_interrupt(zen_guest, work, zen, event, kept, discarded):
    guest = zen_guest(zen)
    with ibs.replaying(guest):
        guest.run([*RECORD, "-c", "4096", "-e", event, *ibs.player(work, discarded + kept * 3)],
                  cwd=work, check=True)
        counts = ibs.counts(guest, kept[0].unit)
    assert (counts.raised, counts.skipped) == (3, len(discarded))
    assert len(sampled_ips(work)) == 3


def test_a_forbidden_period_is_a_warning(zen_guest):
    """The driver never asks for one, so the hardware is made to forbid more."""
    guest = zen_guest(3)
    guest.run(f"echo 4112 > {ibs.MODEL}/op/min_period", check=True)
    with pytest.raises(Error, match="op unit is enabled with the forbidden period 0x1000"):
        guest.run([*RECORD[:-1], "/tmp/perf.data", "-c", "4096", "-e", "ibs_op//", "true"])


@pytest.mark.parametrize("text, file, error", [
    ("load op_rip=1", "queue", "Invalid argument"),
    ("op fetch_ctl=1", "queue", "Invalid argument"),
    ("op op_rip=0x10000000000000000", "queue", "Invalid argument"),
    ("op" + " " * 600, "queue", "Argument list too long"),
    ("op op_rip=1", "play", "No such device"),
    ("fast", "mode", "Invalid argument"),
    ("0x1bff", "caps", "Invalid argument"),
    ("0xbbf", "caps", "Invalid argument"),
])
def test_bad_input(guest, text, file, error):
    done = guest.run(["sh", "-c", 'echo "$1" | dd of="$2"', "-", text, f"{ibs.MODEL}/{file}"])
    assert done.returncode and error in done.stderr
