# SPDX-License-Identifier: GPL-2.0
"""The fields of tracepoints and probes, in files."""

import pytest

from simulators.perf_data import Event
from simulators.tracing_data import TRACEPOINT, TraceRecording
from support import PERF, PERF_UPSTREAM, probes, run
from support.file_filter import ips, script

FIELDS = [("s8 small", 1, 1), ("u8 flags", 1, 0), ("short level", 2, 1), ("u32 count", 4, 0),
          ("long delta", 8, 1), ("char name[8]", 8, 0), ("u16 ports[2]", 4, 0),
          ("__data_loc char[] path", 4, 0), ("__rel_loc char[] host", 4, 0)]
# By ip. A path of None could not be read.
HITS = {1: (-1, 0x81, -300, 4097, -2**40, b"eight-ch", 80, 443, "/etc/passwd", "a"),
        2: (5, 0x02, 300, 2**32 - 1, 7, b"ab\0junk", 443, 80, "", "bb"),
        3: (0, 0, 0, 0, 0, b"", 0, 0, None, "")}
OTHER = 4

KEPT = {
    "args.count > 4096": [1, 2, OTHER],
    "count == -1": [2],
    "count:s32 < 0": [2],
    "small < 0 && level == -300 && delta < -1G": [1],
    "half == -2 && half:s32 < 0 && half:u8 == 254": [OTHER],
    "path == 9": [OTHER],
    "level in -1..1k": [2, 3],
    "flags & 0x80": [1],
    "level != 0": [1, 2, OTHER],
    "name == eight-ch || name ~ '*b'": [1, 2],
    "args.ports[1] == 443": [1],
    "args.name[1] == 0x62": [2],
    "path ~ '/etc/*' && host == a": [1],
    "path == ''": [2],
    "str(args.path) !~ '*'": [3, OTHER],
    "host in {bb, ''} && common_pid == 1": [2, 3],
}


@pytest.fixture(scope="module", params="<>")
def path(request, tmp_path_factory):
    events = [Event("test:all", ("raw",), TRACEPOINT, 7),
              Event("test:other", ("raw",), TRACEPOINT, 8)]
    file = TraceRecording(events, request.param, "x86_64" if request.param == "<" else "s390x",
                          fields=[FIELDS, [("u64 count", 8, 0), ("u32 path", 4, 0),
                                           ("u32 half_s32", 4, 0)]])
    for ip, (*values, text, host) in HITS.items():
        text, host = b"" if text is None else text.encode() + b"\0", host.encode() + b"\0"
        file.hit(0, file.pack("bBhIq8s2HII", *values, len(text) << 16 | 44,
                              len(host) << 16 | len(text)) + text + host, ip=ip, time=ip)
    file.hit(1, file.pack("QII", 2**40, 9, 2**32 - 2), ip=OTHER, time=OTHER)
    return file.write(tmp_path_factory.mktemp("fields") / "perf.data")


@pytest.mark.parametrize("text", KEPT)
def test_either_byte_order(path, text):
    assert ips(path, text) == KEPT[text]


def test_a_field_of_another_type_in_one_event_gets_a_warning(path):
    done = run(PERF, "script", "-i", path, "--filter", "path == 9", check=True)
    assert "'path' is a string, and 9 is a number" in done.stderr
    assert "that is so in test:all" in done.stderr


# What a system call's tracepoint has of a path or a buffer, by ip.
COPIES = {1: b"/usr/a.h\0", 2: b"/usr/" + 58 * b"x" + b"...\0", 3: b"/etc/" + 58 * b"x",
          4: b"/etc"}


@pytest.mark.parametrize("text, kept, warns", [
    ("str(name) ~ '/usr/*'", [1, 2], False),
    ("name == /etc", [4], False),
    ("name ~ '*.h'", [1, 2, 3], True),
    ("name !~ '/usr/*.h'", [2, 3, 4], True),
    (f"name == /etc/{60 * 'x'}", [3], True),
])
def test_a_string_that_was_cut_is_not_dropped_on_a_guess(tmp_path, text, kept, warns):
    file = TraceRecording([Event("syscalls:sys_enter_open", ("raw",), TRACEPOINT, 7)], fields=[[
        ("const char * name", 8, 0), ("__data_loc char[] __name_val", 4, 0)]])
    for ip, copy in COPIES.items():
        file.hit(0, file.pack("QI", 1 << 40, len(copy) << 16 | 20) + copy, ip=ip, time=ip)
    done = run(PERF, "script", "-F", "ip", "-i", file.write(tmp_path / "data"), "--filter", text)
    assert [int(ip) for ip in done.stdout.split()] == kept
    assert ("too little of some strings" in done.stderr) == warns


def test_a_copy_by_inject_keeps_the_fields(path, tmp_path):
    run(PERF, "inject", "-i", path, "-o", tmp_path / "copy", "--filter", "level", check=True)
    assert ips(tmp_path / "copy", "level < 0, count == 4097") == [1]


@pytest.mark.parametrize("pipe", [False, True])
def test_a_recording_of_stock_perf(tmp_path, pipe):
    probes.mount_tracefs()
    done = run(PERF_UPSTREAM, "record", "--no-bpf-event", "-B", "-o", "-" if pipe else "old.data",
               "-e", "syscalls:sys_enter_write", "dd", "if=/dev/zero", "of=/dev/null", "bs=4097",
               "count=12290", "iflag=count_bytes", "status=none", cwd=tmp_path, check=True,
               text=False)
    if pipe:
        (tmp_path / "old.data").write_bytes(done.stdout)
    assert [len(script(tmp_path / "old.data", "tid", text))
            for text in ("args.count > 4096", "count == 4KiB && fd == 1")] == [2, 1]

    for output in "copy.data", "-" if pipe else "copy.data":
        done = run(PERF, "inject", "-i", "old.data", "-o", output, "--filter", "count > 4k",
                   cwd=tmp_path, check=True, text=False)
        if output == "-":
            (tmp_path / "copy.data").write_bytes(done.stdout)
        assert len(script(tmp_path / "copy.data", "tid", "fd == 1")) == 2
