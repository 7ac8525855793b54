# SPDX-License-Identifier: GPL-2.0
"""Writes recordings of given IBS registers, as any generation of Zen would make them."""

import struct
from collections import namedtuple

from simulators import ibs
from simulators.perf_data import PMUS, Event, Recording
from support.file_filter import script

Cpu = namedtuple("Cpu", "family model caps")
ZEN4 = ("zen4_ibs_extensions",)
ZEN5 = (*ZEN4, "ldlat", "dtlb_pgsize")
ZEN6 = (*ZEN5, "strmst", "rmtsocket")
CPUS = {
    "zen2": Cpu(23, 49, ()),
    "zen3": Cpu(25, 1, ()),
    "zen3-no-errata": Cpu(25, 33, ()),
    "zen4": Cpu(25, 17, ZEN4),
    "zen5": Cpu(26, 2, ZEN5),
    "zen6": Cpu(26, 80, ZEN6),
    "zen6-old-kernel": Cpu(26, 192, ZEN4),
    "later": Cpu(27, 0, ZEN6),
}

UNITS = ("op", "fetch")
ENABLED = {"op": {"op_ctl": 3 << 17}, "fetch": {"fetch_ctl": 3 << 48}}


def write(path, records, pipe=False, caps=ibs.CAPS, size=None, ip=None, cpu=CPUS["zen4"]):
    """A sample's ip is `ip` or else its index. The weight lets tests notice a read past `raw`."""
    recording = Recording([Event(f"ibs_{unit}//", ("raw", "weight"), PMUS[f"ibs_{unit}"])
                           for unit in UNITS],
                          cpuid=f"AuthenticAMD,{cpu.family},{cpu.model},1", ibs_caps=cpu.caps)
    for number, record in enumerate(records):
        registers = [record.registers.get(name, 0) | ENABLED[record.unit].get(name, 0)
                     for name in ibs.REGISTERS[record.unit]]
        raw = struct.pack(f"<I{len(registers)}Q", caps, *registers)[:size]
        recording.sample(UNITS.index(record.unit), ip=ip or number, time=1 + number, raw=raw,
                         weight=777)
    return recording.write(path, pipe)


def printed(path, **how):
    """Each sample's fields, from perf script."""
    return [{name: int(value, 0) for name, value in (word.split("=") for word in line)}
            for line in script(path, "ibs", **how)]
