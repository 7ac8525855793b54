# SPDX-License-Identifier: GPL-2.0
"""A recording with the formats of its tracepoints, in either byte order."""

from dataclasses import dataclass, field

from simulators.perf_data import Recording

TRACING_DATA, TRACEPOINT = 1, 2
COMMON = [("unsigned short common_type", 2, 0), ("unsigned char common_flags", 1, 0),
          ("unsigned char common_preempt_count", 1, 0), ("int common_pid", 4, 1)]
PAGE = [("u64 timestamp", 8, 0), ("local_t commit", 8, 1), ("char data", 4080, 1)]


def lines(fields, offset=0):
    """Each field is its declaration, its size and whether it is signed. They have no gaps."""
    text = ""
    for declaration, size, signed in fields:
        text += f"\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:{signed};\n"
        offset += size
    return text


@dataclass
class TraceRecording(Recording):
    fields: list = field(default_factory=list)  # for each event, which is named SYSTEM:NAME

    def sized(self, text):
        return self.pack("Q", len(text)) + text.encode()

    def features(self):
        data = b"\x17\x08\x44tracing0.6\0" + bytes([self.order == ">", 8]) + self.pack("I", 4096)
        data += b"header_page\0" + self.sized(lines(PAGE)) + b"header_event\0" + self.sized("\n")
        data += self.pack("II", 0, len(self.events))
        for event, fields in zip(self.events, self.fields):
            system, name = event.name.split(":")
            data += system.encode() + b"\0" + self.pack("I", 1) + self.sized(
                f"name: {name}\nID: {event.config}\nformat:\n{lines(COMMON)}\n{lines(fields, 8)}\n"
                'print fmt: "hit"\n')
        return {TRACING_DATA: data + self.pack("IIQ", 0, 0, 0), **super().features()}

    def hit(self, event, body, **values):
        raw = self.pack("HBBi", self.events[event].config, 0, 0, 1) + body
        self.sample(event, raw=raw + bytes(-(len(raw) + 4) % 8), **values)
