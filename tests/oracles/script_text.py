# SPDX-License-Identifier: GPL-2.0
"""What perf script prints of each sample with no filter: the oracle for the fields of code."""

import collections
import re
from dataclasses import dataclass

from support import PERF, PERF_UPSTREAM, run

FRAME = re.compile(r"\s+([0-9a-f]+) (.*?)(?: \((inlined)\)| \(([^()]*)\))?")


@dataclass
class Sample:
    sym: str = ""
    dso: str = ""
    frames: tuple = ()  # of (sym, dso), innermost first
    inlined: tuple = ()  # the functions at its ip
    srcline: str = ""


def script(path, *options, perf=PERF):
    return run(perf, "script", "-f", "--ns", "-i", path, *options, check=True).stdout


def chains(path, *options, perf=PERF):
    """By time: the address, symbol and file of each frame."""
    found = {}
    for block in script(path, "-F", "time,ip,sym,dso", *options, perf=perf).split("\n\n"):
        if block.strip():
            time, *lines = block.strip("\n").split("\n")
            found[time.split(":")[0].strip()] = [FRAME.fullmatch(line).group(1, 2, 4)
                                                 for line in lines]
    return found


def read(path):
    """The samples by time. The frames are by upstream's perf, which has no lines for a PIE."""
    samples = collections.defaultdict(Sample)
    for time, frames in chains(path, "--no-inline", perf=PERF_UPSTREAM).items():
        samples[time].frames = tuple(frame[1:] for frame in frames)
    for time, frames in chains(path, "--inline", "--max-stack", "1").items():
        samples[time].inlined = tuple(sym for _, sym, _ in frames)
    text = script(path, "-G", "--full-source-path", "-F", "time,ip,sym,dso,srcline")
    for time, sym, dso, line in re.findall(r"^ *(\S+): +\w+ (.*) \((.*)\)\n(?:  (\S.*)\n)?", text,
                                           re.M):
        samples[time].sym, samples[time].dso, samples[time].srcline = sym, dso, line
    return dict(samples)


def kept(path, text, *options):
    """The times of the samples that pass a filter."""
    lines = script(path, "-G", "-F", "time", "--filter", text, *options).splitlines()
    return {line.strip(" :") for line in lines}


def is_called(printed, name):
    """A name also stands for its clones and for each instance of its template."""
    return printed == name or printed.startswith((name + ".", name + "<"))


def place(sample):
    file, _, line = sample.srcline.rpartition(":")
    return (file, int(line)) if line.isdigit() and file != "??" else ("", 0)


# By field: the values that a sample has.
VALUES = {
    "stack": lambda s: {s.sym, *(sym for sym, _ in s.frames)},
    "caller": lambda s: {sym for sym, _ in s.frames[1:2]},
    "stack_dso": lambda s: {s.dso, *(dso for _, dso in s.frames)},
    "inline": lambda s: {s.sym, *s.inlined},
    "srcfile": lambda s: {place(s)[0].rpartition("/")[2]},
    "srcline": lambda s: {"%s:%d" % (place(s)[0].rpartition("/")[2], place(s)[1])} - {":0"},
}


def holds(field, sample, names):
    same = is_called if field in ("stack", "caller", "inline") else str.__eq__
    return any(same(value, name) for value in VALUES[field](sample) if value for name in names)


def telling_names(field, samples):
    """The values that come nearest to dividing the samples in half, best first."""
    seen = collections.Counter(value for sample in samples.values()
                               for value in VALUES[field](sample)
                               if value and "[unknown]" not in value)
    return sorted((name for name in seen if seen[name] < len(samples)),
                  key=lambda name: (abs(2 * seen[name] - len(samples)), name))
