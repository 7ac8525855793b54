# SPDX-License-Identifier: GPL-2.0
"""Folded stacks, as their readers parse them and as the text of perf script implies them."""

import collections
import re

from support.s390_perf import perf

HEAD = re.compile(r" *(.*?) +(\d+)/(\d+) +(\d+) +(\S+): ?(.*)")
FRAME = re.compile(r"\s*[0-9a-f]+ (.*) \((.*)\)")


def parse(output):
    """The weight of each stack, which is a tuple of names. Fails where a reader would go wrong."""
    stacks = {}
    for line in output.decode("utf-8").split("\n")[:-1]:
        text, weight = re.fullmatch(r"(.*\S) (\d+)", line).groups()
        assert not re.search(r"\s\d+(\.\d*)?$", text), f"reads as two weights: {line}"
        assert tuple(text.split(";")) not in stacks
        stacks[tuple(text.split(";"))] = int(weight)
    assert list(stacks) == sorted(stacks)
    return stacks


def printed(path, *words, **options):
    return parse(perf("script", "-f", *words, path=path, **options).raw)


def _name(line):
    symbol, file = FRAME.fullmatch(line).groups()
    if symbol == "(cookie)":
        return "[unknown]"
    if symbol != "[unknown]":
        return symbol
    return file if file.startswith("[") else f"[{file.rpartition('/')[2]}]"


def _samples(path, *words, **options):
    text = perf("script", "-f", "-F", "comm,pid,tid,period,event,ip,sym,dso", *words, path=path,
                **options).stdout
    for sample in re.findall(r"(?m)^[^\t\n].*\n(?:\t.*\n)*", text):
        head, *chain = sample.splitlines()
        comm, _, _, period, event, leaf = HEAD.fullmatch(head).groups()
        frames = chain or [leaf] * bool(leaf.strip())
        yield event, comm, [_name(line) for line in reversed(frames)], int(period)


def rebuilt(path, *words, event=None, **options):
    """What --folded should print with these options, for names that need no replacing."""
    samples = list(_samples(path, *words, **options))
    # Where a call chain is empty, only -G shows the sample's own address.
    leaves = samples if all(frames for _, _, frames, _ in samples) else \
        _samples(path, "-G", *words, **options)
    stacks = collections.Counter()
    for (name, comm, frames, period), (_, _, leaf, _) in zip(samples, leaves, strict=True):
        if event in (None, name):
            stacks[comm.replace(" ", "_"), *(frames or leaf)] += period
    assert stacks
    return dict(stacks)
