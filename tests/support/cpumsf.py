# SPDX-License-Identifier: GPL-2.0
"""Records in the s390x guest, whose sampling facility is a model, and replays entries there."""

import contextlib
import functools

from sieve import arch, cpumsf, perf
from simulators.s390 import BASIC_SIZE
from support import PERF, USER, cbuild, run

S390X = arch.lookup("s390x")
MODEL = "/sys/kernel/debug/cpumsf_model"
ON_HOST = cpumsf.Perf(PERF, lambda argv: run(*argv))
DEFAULTS = {"replay": 0, "extended_clock": 1, "diag_size": 159, "hold_alerts": 0}
# The replay is faster than the kernel lets samples come.
RATE = "/proc/sys/kernel/perf_event_max_sample_rate"


def in_guest(guest, upstream=False, user=False):
    return cpumsf.Perf(perf.binary(S390X, upstream),
                       functools.partial(guest.run, user=USER if user else 0))


def workload():
    return cbuild.workload("hot-threads", arch="s390x")


def entries_made(guest):
    return sum(map(int, guest.run(f"cat {MODEL}/stored {MODEL}/overflowed").stdout.split()))


def _set_model(guest, rate=100000, **files):
    guest.run("".join(f"echo {value} >{MODEL}/{name} && " for name, value in
                      {**DEFAULTS, **files}.items()) + f"echo {rate} >{RATE}", check=True)


@contextlib.contextmanager
def replaying(guest, **settings):
    """Meanwhile the model stores only the entries that are played."""
    _set_model(guest, replay=1, **settings)
    try:
        yield
    finally:
        _set_model(guest)


def write_entries(path, entries):
    path.write_bytes(b"".join(entry.pack(4)[:BASIC_SIZE] for entry in entries))
    return path


def play(path):
    """A shell command that has CPU 0 store the entries of that file."""
    return f"taskset 1 dd if={path} of={MODEL}/play bs=4096 status=none"


def replay(guest, path, script, *options, **model):
    """Record CPU 0 while a shell script plays entries."""
    with replaying(guest, rate=10**7, **model):
        return cpumsf.record(in_guest(guest), path, "task", "-C", "0", "-c", "1300000", *options,
                             "sh", "-ec", script)
