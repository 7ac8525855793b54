# SPDX-License-Identifier: GPL-2.0
"""The ibs.* fields that a sample must have, from the labels in upstream's perf report -D."""

import functools
import re

from support import PERF_UPSTREAM
from support.file_filter import listed_fields
from support.s390_perf import perf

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


def labels_of(text):
    labels = {label: int(value, 16)
              for label, value in re.findall(r"^(Ibs\w+):\t(\w+)", text, re.M)}
    for line in re.findall(r"^\w+:\t\w{16} (.*)", text, re.M):
        line = re.sub(r"(DataSrc \d+)=.*|=\S+| bytes", r"\1", line).split()
        labels |= {label: int(value) if value.isdigit() else value
                   for label, value in zip(line[::2], line[1::2], strict=True)}
    return labels


def dumped(path):
    """Each sample's fields, from upstream's perf."""
    dump = perf("report", "-D", path=path, binary=PERF_UPSTREAM).stdout
    return [fields_of_labels(unit, labels_of(text))
            for text, unit in re.findall(r"^(ibs_(op|fetch)_ctl:.*?)PERF_RECORD_SAMPLE", dump,
                                         re.M | re.S)]
