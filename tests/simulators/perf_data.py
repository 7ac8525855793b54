# SPDX-License-Identifier: GPL-2.0
"""Makes perf.data files with any samples, in either byte order, as a file or as a pipe."""

import struct
from dataclasses import dataclass, field

# A sample's values by their PERF_SAMPLE_* bit, in the order of the record.
BITS = {"id": 16, "ip": 0, "tid": 1, "time": 2, "addr": 3, "cpu": 7, "period": 8, "callchain": 5,
        "raw": 10, "branches": 11, "weight": 14, "weights": 24, "data_src": 15, "txn": 17,
        "regs": 18, "phys_addr": 19, "cgroup": 21, "data_pgsz": 22, "code_pgsz": 23}
MODES = {"kernel": 1, "user": 2, "hv": 3, "guest-kernel": 4, "guest-user": 5}
PMUS = {"software": 1, "cpu": 4, "ibs_fetch": 10, "ibs_op": 11}
MMAP, COMM, FORK, SAMPLE, CGROUP, ATTR, ROUND, FEATURE = 1, 3, 7, 9, 19, 64, 68, 80
SAMPLE_ID_ALL, PRECISE, CALL_STACK = 18, 15, 11


def padded(text):
    return text.encode() + bytes(8 - len(text.encode()) % 8)


@dataclass
class Event:
    name: str
    values: tuple = ()  # of BITS, beyond id, ip, tid, time and cpu
    type: int = PMUS["cpu"]
    config: int = 0
    regs_mask: int = 0
    precise: bool = False
    call_stack: bool = False  # its branches are those of LBR's call stack


@dataclass
class Recording:
    events: list
    order: str = "<"
    arch: str = "x86_64"
    cpuid: str = "AuthenticAMD,25,17,1"
    ibs_caps: tuple = ("zen4_ibs_extensions",)
    records: list = field(default_factory=list)
    more_features: dict = field(default_factory=dict)  # their bytes, by number

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def record(self, kind, body=b"", misc=0):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def string(self, text):
        return self.pack("I", len(padded(text))) + padded(text)

    def side_band(self, kind, body, pid, tid, time, misc=0):
        tail = self.pack("iiQIIQ", pid, tid, time, 0, 0, 1)
        self.records.append(self.record(kind, body + tail, misc))

    def comm(self, pid, tid, name, time=0):
        self.side_band(COMM, self.pack("ii", pid, tid) + padded(name), pid, tid, time)

    def fork(self, parent, child, time):
        self.side_band(FORK, self.pack("4iQ", child, parent, child, parent, time), parent, parent,
                       time)

    def mmap(self, pid, path, start, size, offset=0, time=0):
        body = self.pack("ii3Q", pid, pid, start, size, offset) + padded(path)
        self.side_band(MMAP, body, pid, pid, time, MODES["user"])

    def cgroup(self, number, path):
        self.side_band(CGROUP, self.pack("Q", number) + padded(path), 0, 0, 0)

    def round(self):
        self.records.append(self.record(ROUND))

    def sampled(self, event):
        return [name for name in BITS
                if name in ("id", "ip", "tid", "time", "cpu", *self.events[event].values)]

    def sample(self, event=0, mode="user", pid=1, **values):
        """Values that are left out are zero. `raw` is bytes; several values are a tuple."""
        values = {"id": event + 1, "tid": pid, **values}
        body = b""
        for name in self.sampled(event):
            value = values.get(name, 0)
            if name == "tid":
                body += self.pack("ii", pid, value)
            elif name == "cpu":
                body += self.pack("II", value, 0)
            elif name == "raw":
                body += self.pack("I", len(value)) + value
            elif name == "callchain":
                body += self.pack(f"{len(value) + 1}Q", len(value), *value)
            elif name == "branches":
                body += self.pack("Q", len(value))
                body += b"".join(self.pack("3Q", *branch, 0) for branch in value)
            elif name == "weights":
                body += self.pack("Q", value[0] | value[1] << 32 | value[2] << 48)
            elif name == "regs":
                body += self.pack(f"{len(value) + 1}Q", 2 * bool(value), *value)
            else:
                body += self.pack("Q", value)
        self.records.append(self.record(SAMPLE, body, MODES[mode]))

    def attr(self, number):
        event = self.events[number]
        flags = sum(1 << (bit if self.order == "<" else 63 - bit)
                    for bit in [SAMPLE_ID_ALL] + [PRECISE] * event.precise)
        sample_type = sum(1 << BITS[name] for name in self.sampled(number))
        return self.pack("II5Q24xQ16xQ32x", event.type, 136, event.config, 1000, sample_type, 4,
                         flags, event.call_stack << CALL_STACK, event.regs_mask)

    def features(self):
        events = b"".join(self.attr(number) + self.pack("I", 1) + self.string(event.name)
                          + self.pack("Q", number + 1) for number, event in enumerate(self.events))
        pmus = b"".join(self.pack("I", kind) + self.string(name) for name, kind in PMUS.items())
        caps = b"".join(self.string(name) + self.string("1") for name in self.ibs_caps)
        ibs = {31: self.pack("II", 1, len(self.ibs_caps)) + caps + self.string("ibs_op")}
        found = {3: self.string("example"), 4: self.string("6.12.0"), 6: self.string(self.arch),
                 7: self.pack("II", 4, 4), 9: self.string(self.cpuid),
                 12: self.pack("II", len(self.events), 136) + events,
                 14: self.pack("IIQQ", 1, 0, 1 << 20, 1 << 19) + self.string("0-3"),
                 16: self.pack("I", len(PMUS)) + pmus,
                 22: self.pack("7Q", 1, 1 << 27, 1, 0, 8, 8, 0xff), **(ibs if caps else {})}
        return dict(sorted({**found, **self.more_features}.items()))

    def write(self, path, pipe=False):
        head, data = self.pack("Q", int.from_bytes(b"PERFILE2", "little")), b"".join(self.records)
        features, numbers = self.features(), range(len(self.events))
        if pipe:
            head += self.pack("Q", 16)
            for number in numbers:
                head += self.record(ATTR, self.attr(number) + self.pack("Q", number + 1))
            for number, body in [*features.items(), (32, b"")]:
                head += self.record(FEATURE, self.pack("Q", number) + body)
            path.write_bytes(head + data)
            return path

        ids = b"".join(self.pack("Q", number + 1) for number in numbers)
        attrs = b"".join(self.attr(number) + self.pack("2Q", 104 + 8 * number, 8)
                         for number in numbers)
        start = 104 + len(ids) + len(attrs)
        head += self.pack("9Q24x", 104, 152, 104 + len(ids), len(attrs), start, len(data), 0, 0,
                          sum(1 << number for number in features))
        offset = start + len(data) + 16 * len(features)
        for body in features.values():
            data += self.pack("2Q", offset, len(body))
            offset += len(body)
        path.write_bytes(head + ids + attrs + data + b"".join(features.values()))
        return path
