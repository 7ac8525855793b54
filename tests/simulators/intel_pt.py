# SPDX-License-Identifier: GPL-2.0
"""Makes an Intel PT recording of one thread, without time stamps, and the code that it ran."""

from .perf_data import Event, Recording

AUXTRACE_INFO, AUXTRACE, AUXTRACE_FEATURE = 70, 71, 18
INTEL_PT, PMU_TYPE, TSC_BIT, NORETCOMP_BIT = 1, 8, 1 << 10, 1 << 11
PID, START = 7, 0x400000
# 0: call 16; 5: jnz 0; 7: jmp *%rax; ... 16: ret
CODE = bytes.fromhex("e80b000000 75f9 ffe0") + b"\x90" * 7 + b"\xc3"
PSB, PSB_END, MODE_64, TIP_PGE, TIP_PGD = b"\x02\x82" * 8, b"\x02\x23", b"\x99\x01", 0x71, 0x01


def taken(*bits):
    """A short TNT packet: the oldest branch comes first, after a stop bit."""
    return bytes([int("1" + "".join(map(str, bits)) + "0", 2)])


def write(path, turns):
    """Each of the `turns` of a loop has a call, a return, and a branch that the last skips."""
    code = path.with_suffix(".code")
    code.write_bytes(CODE.ljust(4096, b"\x90"))
    trace = PSB + MODE_64 + PSB_END + bytes([TIP_PGE]) + START.to_bytes(6, "little")
    trace += taken(1, 1) * (turns - 1) + taken(1, 0) + bytes([TIP_PGD])
    trace += bytes(-len(trace) % 8)

    recording = Recording([Event("intel_pt//u", type=PMU_TYPE)], cpuid="GenuineIntel,6,85,4")
    recording.more_features[AUXTRACE_FEATURE] = recording.pack("Q", 0)
    info = recording.pack("II10Q", INTEL_PT, 0, PMU_TYPE, 0, 1, 0, 0, TSC_BIT, NORETCOMP_BIT, 0, 0,
                          0)
    recording.records.append(recording.record(AUXTRACE_INFO, info))
    recording.comm(PID, PID, "loop", time=1)
    recording.mmap(PID, str(code), START, 4096, time=2)
    head = recording.pack("3QIiiI", len(trace), 0, 0, 0, PID, -1, 0)
    recording.records.append(recording.record(AUXTRACE, head) + trace)
    return recording.write(path)
