# SPDX-License-Identifier: GPL-2.0
"""Make the big-endian perf.data files that `perf record -e rbd000` writes on s390.

    recording = s390.example(seed=1)
    recording.write(path)               # or write(path, pipe=True)
    recording.samples()                 # what perf must find in it

For anything special, start from Recording() and add records in file order.
"""
import random
import struct
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterable, Iterator, NamedTuple, Optional, Sequence

PAGE_SIZE = 4096
TRAILER = 4032
BASIC_SIZE = 32
BOOT_TOD = 0xD9C1_5A3E_7700_1234
SECOND = 10**9
KERNEL_TEXT = 0x10_0000
USER_TEXT = 0x2AA_0000_0000
TEXT_SIZE = 0xC0_0000

# Machine type and diagnostic entry size. The sizes of the z15 and z16 are not public: made up.
MACHINES = {"z10": (2097, 64), "z196": (2817, 74), "zEC12": (2827, 85), "z13": (2964, 112),
            "z14": (3906, 159), "z15": (8561, 165), "z16": (3931, 173), "z17": (9175, 171)}

MMAP, COMM, EXIT, FORK, SAMPLE, AUX = 1, 3, 4, 7, 9, 11
ATTR, ROUND, AUXTRACE_INFO, AUXTRACE, FEATURE = 64, 68, 70, 71, 80
HAS_IP, HAS_TID, HAS_TIME, HAS_CPU, HAS_PERIOD, HAS_RAW, HAS_ID = 1, 2, 4, 128, 256, 1024, 1 << 16
ATTR_FLAGS = {"user": 4, "kernel": 5, "freq": 10, "sample_id_all": 18, "host": 19, "guest": 20}
EVENT_NAMES = ("rbd000", "dummy:u", "rbc000")
SAMPLING, TRACKING, COUNTER_SETS = range(3)


class Sample(NamedTuple):
    cpu: int
    pid: int
    tid: int
    mode: str  # user, kernel, guest-user or guest-kernel
    ip: int
    time: int
    period: int


@dataclass
class Entry:
    ip: int = USER_TEXT
    tid: int = 0
    user: bool = True
    level: int = 1
    gpp: int = 0
    asn: int = 0xFFFF
    wait: bool = False
    invalid: bool = False
    limited: bool = False
    unique: int = 1
    space: int = 0
    diag_invalid: bool = False

    def pack(self, dsdes: int) -> bytes:
        bits = (1 << 48 | self.unique << 40 | 1 << 37 | self.wait << 36 | self.user << 35
                | self.space << 33 | self.invalid << 32 | self.level << 30 | self.limited << 28
                | self.asn)
        return struct.pack(">4Q2H", bits, self.ip, self.gpp, 1 << 63 | self.tid,
                           0x8005, self.diag_invalid).ljust(BASIC_SIZE + dsdes, b"\xa5")

    @property
    def mode(self) -> str:
        guest = self.level == 2 or self.level != 1 and (self.gpp != 0 or self.asn != 0xFFFF)
        return ("guest-" if guest else "") + ("user" if self.user else "kernel")


@dataclass
class Page:
    """A page that filled at `end` ns. `patch` overwrites bytes; `damaged` says what that does."""
    end: int
    entries: Sequence[Entry]
    overflow: int = 0
    patch: dict[int, bytes] = field(default_factory=dict)
    damaged: bool = False
    offset: int = 0  # where write() put it


def record(kind: int, body: bytes = b"", misc: int = 0) -> bytes:
    return struct.pack(">IHH", kind, misc, 8 + len(body)) + body


def padded(text: str, align: int = 8) -> bytes:
    return text.encode() + bytes(align - len(text.encode()) % align)


def string(text: str) -> bytes:
    return struct.pack(">I", len(padded(text, 64))) + padded(text, 64)


@dataclass
class Recording:
    machine: str = "z14"
    cpus: int = 2
    period: int = 0  # cycles; 0 means -F `frequency`
    frequency: int = 4000
    exclude: Sequence[str] = ()  # of user, kernel, host, guest
    sizes: bool = True  # trailers give the entry sizes
    extended_clock: bool = True  # T
    clock_base: bool = True  # C
    sample_cpu: bool = True
    machine_type: int = 0  # overrides the machine's

    def __post_init__(self) -> None:
        self.dsdes = MACHINES[self.machine][1]
        self.per_page = TRAILER // (BASIC_SIZE + self.dsdes)
        self.records: list[tuple[bytes, Sequence[Page], bytes]] = []
        self.pages: list[list[Page]] = [[] for _ in range(self.cpus)]
        self.names: list[tuple[int, int, int]] = []
        self.bodies: dict[int, bytes] = {}
        self.add(record(AUXTRACE_INFO, struct.pack(">II", 5, 0)))

    def add(self, data: bytes) -> None:
        self.records.append((data, (), b""))

    def event_id(self, event: int, cpu: int) -> int:
        return 1000 * (event + 1) + cpu

    def side_band(self, kind: int, body: bytes, pid: int, tid: int, time: int, misc: int = 0,
                  cpu: int = 0, event: int = TRACKING) -> None:
        tail = struct.pack(">iiQ", pid, tid, time)
        tail += struct.pack(">II", cpu, 0) if self.sample_cpu else b""
        self.add(record(kind, body + tail + struct.pack(">Q", self.event_id(event, cpu)), misc))
        if kind in (COMM, FORK):
            self.names.append((time, tid, pid))

    def comm(self, pid: int, tid: int, name: str, time: int = 0, is_exec: bool = False) -> None:
        self.side_band(COMM, struct.pack(">ii", pid, tid) + padded(name), pid, tid, time,
                       is_exec << 13)

    def mmap(self, pid: int, path: str, start: int = USER_TEXT, size: int = TEXT_SIZE,
             time: int = 0) -> None:
        """Map a file into a process, or with pid -1 into the kernel."""
        body = struct.pack(">ii3Q", pid, max(pid, 0), start, size, start if pid < 0 else 0)
        self.side_band(MMAP, body + padded(path), pid, max(pid, 0), time, 1 if pid < 0 else 2)

    def task(self, kind: int, pid: int, tid: int, time: int, parent: int = 0) -> None:
        """Add a FORK or an EXIT."""
        body = struct.pack(">4iQ", pid, parent or pid, tid, parent or pid, time)
        self.side_band(kind, body, pid, tid, time, cpu=self.cpus - 1)

    def counter_sets(self, cpu: int, pid: int, tid: int, time: int, data: bytes) -> None:
        """Add an ordinary sample with raw data, whose size is a multiple of 8."""
        body = struct.pack(">2Q2iQ", self.event_id(COUNTER_SETS, cpu), USER_TEXT, pid, tid, time)
        body += struct.pack(">II", cpu, 0) if self.sample_cpu else b""
        self.add(record(SAMPLE, body + struct.pack(">QI", 1, len(data) + 4) + data + bytes(4), 2))

    def aux(self, cpu: int, pages: Sequence[Page], tail: bytes = b"", announce: bool = True,
            flags: int = 0, delay: int = 20_000) -> None:
        """Add an AUX record and an AUXTRACE record with `pages` and then the bytes of `tail`."""
        offset, size = len(self.pages[cpu]) * PAGE_SIZE, len(pages) * PAGE_SIZE + len(tail)
        if announce:
            self.side_band(AUX, struct.pack(">3Q", offset, size, flags), 0, 0,
                           pages[-1].end + delay, cpu=cpu, event=SAMPLING)
        head = record(AUXTRACE, struct.pack(">3QIiiI", size, offset, 0, cpu, -1, cpu, 0))
        self.records.append((head, pages, tail))
        self.pages[cpu] += pages

    def round(self) -> None:
        self.add(record(ROUND))

    def pack_page(self, page: Page) -> bytes:
        # Big recordings share lists of entries between pages.
        if id(page.entries) not in self.bodies:
            assert len(page.entries) == self.per_page
            body = b"".join(entry.pack(self.dsdes) for entry in page.entries)
            self.bodies[id(page.entries)] = body.ljust(TRAILER, b"\0")
        tod = struct.pack(">Q", (BOOT_TOD - page.end * 512 // -125) % 2**64)
        sizes = (BASIC_SIZE, self.dsdes) if self.sizes else (0, 0)
        data = self.bodies[id(page.entries)] + struct.pack(
            ">IHHQ32sQQ", 1 << 31 | self.extended_clock << 29, *sizes, page.overflow,
            bytes(self.extended_clock) + tod, self.clock_base << 63, BOOT_TOD * self.clock_base)
        for at, new in page.patch.items():
            data = data[:at] + new + data[at + len(new):]
        return data

    def attr(self, event: int) -> bytes:
        fields = HAS_IP | HAS_TID | HAS_TIME | HAS_ID | HAS_CPU * self.sample_cpu
        kind, config, period, flags = 1, 9, 1, ["sample_id_all"]
        if event == SAMPLING:
            kind, config, period = 4, 0xBD000, self.period or self.frequency
            flags += [*self.exclude] + ([] if self.period else ["freq"])
            fields |= 0 if self.period else HAS_PERIOD
        elif event == COUNTER_SETS:
            kind, config, fields = 4, 0xBC000, fields | HAS_PERIOD | HAS_RAW
        bits = sum(1 << 63 - ATTR_FLAGS[flag] for flag in flags)
        return struct.pack(">II5Q", kind, 136, config, period, fields, 4, bits).ljust(136, b"\0")

    def ids(self, event: int) -> bytes:
        return b"".join(struct.pack(">Q", self.event_id(event, cpu)) for cpu in range(self.cpus))

    def features(self) -> dict[int, bytes]:
        events = b"".join(self.attr(event) + struct.pack(">I", self.cpus) + string(name)
                          + self.ids(event) for event, name in enumerate(EVENT_NAMES))
        siblings = struct.pack(">I", 1) + string(f"0-{self.cpus - 1}")
        cores = b"".join(struct.pack(">II", cpu, 1) for cpu in range(self.cpus))
        machine_type = self.machine_type or MACHINES[self.machine][0]
        return {3: string("mainframe"), 4: string("6.12.0"), 6: string("s390x"),
                7: struct.pack(">II", self.cpus, self.cpus),
                9: string(f"IBM,{machine_type},704,M01,3.5,002f"), 10: struct.pack(">Q", 1 << 24),
                12: struct.pack(">II", len(EVENT_NAMES), 136) + events,
                13: siblings + siblings + cores,
                16: struct.pack(">II", 1, 4) + string("cpum_sf")}

    def data(self, offset: int, index: list[int]) -> Iterator[bytes]:
        for head, pages, tail in self.records:
            if head[3] == AUXTRACE:
                index.append(offset)
            yield head
            offset += len(head)
            for page in pages:
                page.offset = offset
                yield self.pack_page(page)
                offset += PAGE_SIZE
            yield tail
            offset += len(tail)

    def pipe_form(self) -> Iterator[bytes]:
        head = b"2ELIFREP" + struct.pack(">Q", 16)
        for event in range(len(EVENT_NAMES)):
            head += record(ATTR, self.attr(event) + self.ids(event))
        for number, body in [*self.features().items(), (32, b"")]:
            head += record(FEATURE, struct.pack(">Q", number) + body)
        yield head
        yield from self.data(len(head), [])

    def file_form(self) -> Iterator[bytes]:
        events = range(len(EVENT_NAMES))
        ids = b"".join(map(self.ids, events))
        attrs = b"".join(self.attr(event) + struct.pack(">2Q", 104 + 8 * self.cpus * event,
                                                        8 * self.cpus) for event in events)
        start = 104 + len(ids) + len(attrs)
        size = sum(len(head) + len(pages) * PAGE_SIZE + len(tail)
                   for head, pages, tail in self.records)
        features = self.features()
        yield b"2ELIFREP" + struct.pack(">9Q24x", 104, 152, 104 + len(ids), len(attrs), start, size,
                                        0, 0, sum(1 << bit for bit in [*features, 18]))
        yield ids + attrs
        index: list[int] = []
        yield from self.data(start, index)
        features[18] = struct.pack(">Q", len(index)) + b"".join(struct.pack(">2Q", offset, 48)
                                                                for offset in index)
        offset = start + size + 16 * len(features)
        for body in features.values():
            yield struct.pack(">2Q", offset, len(body))
            offset += len(body)
        yield from features.values()

    def write(self, path: Path, pipe: bool = False) -> Path:
        self.bodies.clear()
        with path.open("wb") as out:
            out.writelines(self.pipe_form() if pipe else self.file_form())
        return path

    def pid_at(self, tid: int, time: int) -> int:
        named = [(when, pid) for when, who, pid in self.names if who == tid and when <= time]
        return max(named)[1] if named else -1 if tid else 0

    def cpu_samples(self, cpu: int, cut: Optional[int]) -> Iterator[Sample]:
        good = [page for page in self.pages[cpu]
                if not page.damaged and (cut is None or page.offset + PAGE_SIZE <= cut)]
        ends = [page.end for page in good]
        first = [2 * ends[0] - ends[1]] if len(ends) > 1 else ends
        interval = self.period * 1000 // 5500 if self.period else SECOND // self.frequency
        usual = interval * self.per_page
        for start, page in zip(first + ends, good):
            if page.end - start > usual * 3 // 2:
                start = page.end - usual  # the CPU has paused
            for i, entry in enumerate(page.entries, 1):
                if entry.limited:
                    break
                traits = {"user" if entry.user else "kernel",
                          "guest" if "guest" in entry.mode else "host"}
                if not (entry.wait or entry.invalid or traits & set(self.exclude)):
                    time = start + (page.end - start) * i // self.per_page
                    yield Sample(cpu, self.pid_at(entry.tid, time), entry.tid, entry.mode, entry.ip,
                                 time, self.period or SECOND // self.frequency)

    def samples(self, guests: bool = True, cut: Optional[int] = None) -> list[Sample]:
        """The samples in time order; with `cut`, those in that many bytes of the written file."""
        found = (sample for cpu in range(self.cpus) for sample in self.cpu_samples(cpu, cut))
        return sorted((sample for sample in found if guests or "guest" not in sample.mode),
                      key=lambda sample: (sample.time, sample.cpu))


def make_program(path: Path, names: Sequence[str]) -> list[int]:
    """Build an s390 program of functions of 128 no-ops. Returns where mmap() puts each."""
    source = ".balign 0x10000\n" + "".join(
        f".type {name},@function\n{name}:\n.fill 128,2,0x0700\n.size {name},256\n"
        for name in names)
    subprocess.run(["s390x-linux-gnu-gcc", "-nostdlib", "-shared", "-x", "assembler", "-o", path,
                    "-"], input=source, text=True, check=True)
    return [USER_TEXT + 0x10000 + 256 * i for i in range(len(names))]


def random_entry(rng: random.Random, tids: Sequence[int], guest_tids: Sequence[int]) -> Entry:
    tid = rng.choice([*tids, *guest_tids])
    user = tid != 0 and rng.random() < 0.6
    ip = (USER_TEXT if user else KERNEL_TEXT) + rng.randrange(0, TEXT_SIZE, 2)
    return Entry(ip, tid, user, level=2 if tid in guest_tids else 1, unique=rng.randrange(16),
                 asn=rng.choice([0, 7, 0x1C3, 0xFFFF]), gpp=rng.choice([0, rng.getrandbits(64)]),
                 wait=rng.random() < 0.08, invalid=rng.random() < 0.04, space=rng.randrange(4),
                 diag_invalid=rng.random() < 0.1)


def start_processes(recording: Recording, processes: Iterable[tuple[str, Sequence[int]]]) -> None:
    """Add the kernel's map, and processes by name and tids, of which the first is the pid."""
    recording.mmap(-1, "[kernel.kallsyms]_text", KERNEL_TEXT)
    for name, tids in processes:
        for i, tid in enumerate(tids):
            recording.comm(tids[0], tid, f"{name}-{i}" if i else name)
        recording.mmap(tids[0], f"/opt/example/{name}")


def example(recording: Optional[Recording] = None, seed: int = 1, rounds: int = 3,
            pages: int = 4, guests: bool = False, start: int = 5000 * SECOND) -> Recording:
    """Fill a recording with `rounds` records of `pages` pages for each CPU.

    It has "db" (pid 100, tids 100 to 102), "web" (200, 201), "qemu" (300, whose tid 301 runs a
    guest if asked to), the idle task, tid 103 that starts and ends on the way, and tid 999 that no
    record names.
    """
    recording, rng = recording or Recording(), random.Random(seed)
    step = recording.per_page * 250_000
    start_processes(recording, [("db", [100, 101, 102]), ("web", [200, 201]), ("qemu", [300, 301])])
    recording.task(FORK, 100, 103, start + step // 2)
    recording.task(EXIT, 100, 103, start + step * 2)
    tids, vcpus = [0, 100, 101, 102, 103, 200, 201, 999], [301] if guests else []
    for first in range(0, rounds * pages, pages):
        for cpu in range(recording.cpus):
            recording.aux(cpu, [
                Page(start + number * step + rng.randrange(step // 8),
                     [random_entry(rng, tids, vcpus) for _ in range(recording.per_page)])
                for number in range(first, first + pages)])
        recording.round()
    return recording
