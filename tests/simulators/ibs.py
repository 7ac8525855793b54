# SPDX-License-Identifier: GPL-2.0
"""Makes IBS register records and replays them on the guest's IBS model.

    with ibs.replaying(guest):
        records = [ibs.op(0x401000, load=True, addr=0x1000, level="ram", latency=300)]
        guest.run(["perf", "record", "-e", "ibs_op//", *ibs.player(work, records)], cwd=work)
        assert ibs.counts(guest, "op").raised == 1

Documentation/admin-guide/perf/amd-ibs-model.rst describes the files behind this.
"""

import contextlib
import json
import struct
import tempfile
from collections import namedtuple
from dataclasses import dataclass
from pathlib import Path

from support import DATA

MODEL = "/sys/kernel/debug/ibs_model"
ZEN_CAPS = {3: 0x3ff, 4: 0xbff, 5: 0x81bff, 6: 0x9fbff}
CAPS = ZEN_CAPS[4]
KERNEL_TEXT = 0xffffffff81000000
KERNEL_DATA = 0xffff888000100000

# In the order of the raw record.
REGISTERS = {
    "op": ("op_ctl", "op_rip", "op_data", "op_data2", "op_data3", "dc_lin_addr", "dc_phys_addr",
           "br_target"),
    "fetch": ("fetch_ctl", "fetch_lin_addr", "fetch_phys_addr", "fetch_extd_ctl"),
}

DC_MISS, L2_MISS, REMOTE_NODE = 1 << 7, 1 << 20, 1 << 4
# What op_data2 and op_data3 say of a load from each level, on Zen 4.
LEVELS = {
    "l1": (0, 0),
    "l2": (0, DC_MISS),
    "lfb": (0, DC_MISS | L2_MISS | 1 << 16),
    "l3": (1, DC_MISS | L2_MISS),
    "near_cache": (2, DC_MISS | L2_MISS),
    "ram": (3, DC_MISS | L2_MISS),
    "remote_ram": (3 | REMOTE_NODE, DC_MISS | L2_MISS),
    "far_cache": (5, DC_MISS | L2_MISS),
    "pmem": (6, DC_MISS | L2_MISS),
    "io": (7, DC_MISS | L2_MISS),
    "cxl": (1 << 6, DC_MISS | L2_MISS),
    "unc": (0, 1 << 14),
    "na": (0, DC_MISS | L2_MISS),
}

Counts = namedtuple("Counts", "raised skipped pending cycles")


@dataclass
class Record:
    unit: str
    registers: dict
    lands: str = "user"  # where the interrupt lands: "user" or "kernel"

    def __str__(self):
        settings = (f"{name}={value:#x}" for name, value in self.registers.items())
        return " ".join([self.unit, *settings, f"lands={self.lands}"])


def _with_bits(registers, extra):
    return {name: registers.get(name, 0) | extra.get(name, 0) for name in {**registers, **extra}}


def op(rip, load=False, store=False, addr=None, phys=None, level="l1", latency=0, tag_to_ret=0,
       locked=False, target=None, lands="user", **bits):
    """One op; a rip of None is an invalid one. `bits` are ORed into the registers that they name.

    The driver reports a weight only for a load that missed L1.
    """
    data2, data3 = LEVELS[level]
    return Record("op", _with_bits({
        "op_rip": rip or 0,
        "op_data": tag_to_ret << 16 | (target is not None) * 0b101 << 35 | (rip is None) << 38,
        "op_data2": data2,
        "op_data3": (data3 | load | store << 1 | locked << 15 | (addr is not None) << 17
                     | (phys is not None) << 18 | latency << 32),
        "dc_lin_addr": addr or 0,
        "dc_phys_addr": phys or 0,
        "br_target": target or 0,
    }, bits), lands)


def fetch(addr, phys=None, latency=0, ic_miss=False, l1tlb_miss=False, l3_miss=False, lands="user",
          **bits):
    """One completed fetch. `bits` are ORed into the registers that they name."""
    return Record("fetch", _with_bits({
        "fetch_ctl": (latency << 32 | 1 << 50 | ic_miss << 51 | (phys is not None) << 52
                      | l1tlb_miss << 55 | l3_miss << 61),
        "fetch_lin_addr": addr,
        "fetch_phys_addr": phys or 0,
    }, bits), lands)


def published():
    """Samples of real hardware as (entry of the file, Record), or none if the file is absent."""
    path = DATA / "ibs-registers.json"
    samples = json.loads(path.read_text())["samples"] if path.exists() else []
    return [(sample, Record(sample["pmu"], {name: int(value, 16)
                                            for name, value in sample["registers"].items()}))
            for sample in samples]


def parse_raw(unit, raw):
    """The registers in the bytes of PERF_SAMPLE_RAW that follow its size word."""
    return dict(zip(REGISTERS[unit], struct.unpack_from(f"<{(len(raw) - 4) // 8}Q", raw, 4)))


def save(work, records):
    with tempfile.NamedTemporaryFile("w", dir=work, suffix=".ibs", delete=False) as file:
        file.writelines(f"{record}\n" for record in records)
    Path(file.name).chmod(0o644)
    return Path(file.name)


def player(work, records):
    """A workload, named dd, whose IBS samples are these records: once each, and in order.

    It fails if no event of that unit is watching it. Use it inside replaying().
    """
    return ["dd", f"if={save(work, records)}", f"of={MODEL}/play", "bs=64k", "status=none"]


def queue(guest, work, records):
    """Leave records for whichever task is sampled next; it must run until none is pending."""
    guest.run(["dd", f"if={save(work, records)}", f"of={MODEL}/queue", "status=none"], check=True)


def counts(guest, unit):
    """The model's counts for "op" or "fetch" since the mode was last set."""
    files = [f"{MODEL}/{unit}/{name}" for name in Counts._fields]
    return Counts(*map(int, guest.run(["cat", *files], check=True).stdout.split()))


def set_mode(guest, mode, caps=None):
    """Choose "free" or "replay", zero the counts, and let any user play."""
    guest.run(f"cd {MODEL} && chmod o+x .. && chmod o+w play && "
              f"echo {caps or ZEN_CAPS[guest.zen]} > caps && echo {mode} > mode", check=True)


@contextlib.contextmanager
def setting(guest, file, value):
    path = f"{MODEL}/{file}"
    before = guest.run(f"cat {path} && echo {value} > {path}", check=True).stdout.strip()
    try:
        yield
    finally:
        guest.run(f"echo {before} > {path}", check=True)


def paced(guest):
    """Free mode, with time between interrupts for a workload to get on even on a busy host."""
    set_mode(guest, "free")
    return setting(guest, "min_delay_ns", 1_000_000)


@contextlib.contextmanager
def replaying(guest, caps=None):
    """While this lasts, the model raises nothing but what is played or queued."""
    set_mode(guest, "replay", caps)
    try:
        yield
    finally:
        set_mode(guest, "free")
