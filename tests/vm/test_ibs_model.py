# SPDX-License-Identifier: GPL-2.0
"""The IBS model itself, which the other tests of IBS rely on."""

import re

import pytest

from support import PERF_UPSTREAM, USER, ibs, run
from support.cbuild import workload

RECORD = ["perf-upstream", "record", "-N", "-B", "--no-bpf-event", "-o", "perf.data"]


def script(work, fields):
    return run(PERF_UPSTREAM, "script", "-f", "-F", fields, cwd=work, check=True).stdout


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
    ibs.set_mode(guest, "free")
    done = guest.run([*RECORD, "-d", "-W", "-c", "65536", "-e", "ibs_op/swfilt=1/u",
                      workload("ibs-accesses", "-no-pie"), "2000"], cwd=work, check=True)
    loaded, stored, size = (int(word, 16) for word in done.stdout.split())

    weights = {}
    seen = set()
    for line in script(work, "addr,data_src,weight,ip,sym").splitlines():
        if line.endswith(" accesses") and (addr := int(line.split()[0], 16)):
            op = re.search(r"\|OP (\w+)", line)[1]
            seen.add(op)
            assert 0 <= addr - {"LOAD": loaded, "STORE": stored}[op] < size
            weight = int(line.split()[-3])
            assert weights.setdefault(addr, weight) == weight
    assert seen == {"LOAD", "STORE"}
    assert min(weights.values()) == 0 and max(weights.values()) > 100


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
