# SPDX-License-Identifier: GPL-2.0
"""Recordings of IBS registers on any CPU, and their ibs.* fields as perf's dump labels them."""

import functools
import re
import struct
from collections import namedtuple

from simulators import ibs
from simulators.perf_data import PMUS, Event, Recording
from support.file_filter import listed_fields, script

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
# The labels of the dump whose fields are not simply the same name without case or underscores.
LABELS = {
    "op": {"CurCnt": "opcurcnt", "OpMemWidth": "mem_width", "IbsOpRip": "rip",
           "OpDcMissOpenMemReqs": "dc_miss_open_mem_reqs", "OpReturn": "return",
           "OpBrnTaken": "brn_taken", "OpBrnMisp": "brn_misp", "IbsDCLinAd": "dc_lin_addr",
           "IbsDCPhysAd": "dc_phys_addr", "IbsBrTarget": "br_target"},
    "fetch": {"MaxCnt": "fetch_maxcnt", "Cnt": "fetch_cnt", "Lat": "fetch_lat", "En": "fetch_en",
              "Val": "fetch_val", "Comp": "fetch_comp", "L2Miss": "fetch_l2_miss",
              "IbsItlbRefillLat": "itlb_refill_lat", "L1TlbPgSz": "fetch_page_size",
              "IbsFetchLinAd": "fetch_lin_addr", "IbsFetchPhysAd": "fetch_phys_addr"},
}


def write(path, records, pipe=False, caps=ibs.CAPS, size=None, ip=None, cpu=CPUS["zen4"]):
    """The samples have `ip` or else their numbers, and a weight that follows the raw record."""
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


@functools.cache
def _names():
    return {name[4:].replace("_", ""): name[4:] for name in listed_fields()
            if name.startswith("ibs.")}


def fields_of_labels(unit, labels):
    """What the dump says under these labels, as ibs.* fields. A reserved page size is none."""
    fields = {}
    for label, value in labels.items():
        if label in ("L1TlbPgSz", "DcPageSize"):
            if not (size := re.match(r"(\d+)([KMG])", value)):
                continue
            value = int(size[1]) << 10 * " KMG".index(size[2])
        elif label == "OpMemWidth":
            value = value.bit_length()
        elif label in ("MaxCnt", "Cnt"):
            value >>= 4

        if (unit, label) == ("op", "MaxCnt"):
            fields |= {"opmaxcnt": value & 0xffff, "opmaxcnt_ext": value >> 16}
        else:
            fields[LABELS[unit].get(label) or _names()[label.lower()]] = value
    return {f"ibs.{name}": value for name, value in fields.items()}
