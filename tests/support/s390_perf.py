# SPDX-License-Identifier: GPL-2.0
"""Runs perf on s390 recordings, in file or pipe form, and parses what it prints."""

import re

from sieve.cpumsf import DUMP_LINES
from simulators.s390 import Sample
from support import PERF, run

# perf prints every letter whose bits are set in the mode.
MODES = {"K": "kernel", "U": "user", "G": "guest-kernel", "KGg": "guest-user"}
SAMPLE_LINE = re.compile(r" *(-?\d+)/(\d+) +\[(\d+)\] (\w+) +(\d+)\.(\d{9}): +(\d+) +([0-9a-f]+)")


def perf(*words, path, pipe=False, binary=PERF, check=True, **options):
    """Run a command on a recording; with `pipe`, one that really comes through a pipe."""
    done = run(binary, *words, "-i", "-" if pipe else path, check=check, text=False, timeout=60,
               input=path.read_bytes() if pipe else b"", **options)
    done.raw = done.stdout
    done.stdout, done.stderr = (text.decode(errors="replace") for text in (done.raw, done.stderr))
    return done


def script(path, *words, **options):
    """The samples that perf script finds, and what it says on stderr."""
    done = perf("script", "-F", "pid,tid,cpu,misc,time,period,ip", "--ns", *words, path=path,
                **options)
    samples = []
    for line in done.stdout.splitlines():
        pid, tid, cpu, mode, seconds, ns, period, ip = SAMPLE_LINE.fullmatch(line).groups()
        samples.append(Sample(int(cpu), int(pid), int(tid), MODES[mode], int(ip, 16),
                              int(seconds + ns), int(period)))
    return samples, done.stderr


def dump(path, *words, **options):
    """The decoded lines of perf report -D, and what it says on stderr."""
    done = perf("report", "-D", *words, path=path, **options)
    return DUMP_LINES.findall(done.stdout), done.stderr


def lost_samples(path, **options):
    report = perf("report", "--stdio", path=path, **options).stdout
    return int(re.search(r"Total Lost Samples: (\d+)", report)[1])


def lines_with(word, text):
    return [line for line in text.splitlines() if word in line]
