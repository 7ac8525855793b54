# SPDX-License-Identifier: GPL-2.0
"""Makes real recordings in each form, and walks their records."""

import struct

from support import PERF, cbuild, run
from support.live_filter import RECORD

START = 0x10000000
FAULTS = ["-e", "page-faults/period=1,name=f/u", "-d"]
COMPRESSED2 = 83


def first_pages(count):
    return f"addr in {START}..{START + (count - 1) * 4096}"


def record(path, *options, pages=3000, pipe=False, binary=PERF, command=None):
    """Record touch-pages, on each of two CPUs. Returns what perf has said."""
    touch = cbuild.workload("touch-pages")
    command = command or ["sh", "-c", 'taskset -c 0 "$0" $1 & taskset -c 1 "$0" $1; wait', touch,
                          pages]
    done = run(binary, *RECORD, "-N", "-m", "2048", "-o", "-" if pipe else path, *FAULTS, *options,
               "--", *command, text=False, check=True)
    if pipe:
        path.write_bytes(done.stdout)
    return done.stderr.decode()


def records(data):
    """The offset, type, flags and size of each record of a file or a pipe, on a native machine."""
    at, end = 16, len(data)
    if struct.unpack_from("Q", data, 8) != (16,):
        at, size = struct.unpack_from("2Q", data, 40)
        end = at + size
    while at < end:
        kind, misc, size = struct.unpack_from("IHH", data, at)
        yield at, kind, misc, size
        # The formats of tracepoints, and AUX data, follow their records.
        at += size + (struct.unpack_from("I", data, at + 8)[0] if kind in (66, 71) else 0)


def contents(folder):
    """The bytes of each file in a folder, at any depth; None for a folder."""
    return {str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None
            for path in folder.rglob("*")}
