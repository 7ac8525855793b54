# SPDX-License-Identifier: GPL-2.0
"""Runs perf with --filter on recordings."""

import re

from support import PERF, run
from support.s390_perf import perf


def script(path, fields, *filters, options=(), **how):
    """The lines of perf script, each as a tuple of words."""
    words = [word for text in filters for word in ("--filter", text)]
    out = perf("script", "-f", "-G", "-F", fields, *options, *words, path=path, **how).stdout
    return [tuple(line.split()) for line in out.splitlines()]


def ips(path, *filters, **how):
    return [int(ip, 16) for ip, in script(path, "ip", *filters, **how)]


def rows(text):
    """The words of a report's rows."""
    return [line.split() for line in text.splitlines() if line.strip() and line[0] != "#"]


def listed_fields(pmu=None):
    """From --filter help: each field's name as it is listed, with its constants or registers."""
    text = run(PERF, "script", "--filter", "help", check=True).stdout
    for other in "ibs_op", "ibs_fetch", "ibs_op and ibs_fetch":
        if pmu and pmu not in other.split():
            text = re.sub(rf"Fields of {other} \[.*\n( .*\n)*", "", text)
    found = {}
    for name, more in re.findall(r"^  (\S+) .*\n((?:   .*\n)*)", text, re.M):
        found[name] = re.split(r"values:|NAME:|$", more, maxsplit=1)[1].split()
    assert "ip" in found, text
    return found
