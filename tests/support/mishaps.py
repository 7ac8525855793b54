# SPDX-License-Identifier: GPL-2.0
"""Makes a command's system calls fail, or bring a signal, one at a time, with strace."""

import collections
import random
import re
import tempfile

from support import run

Call = collections.namedtuple("Call", "name number line")


def traced(argv, names, *options, alone=False, **how):
    """Run the command. Returns its result, and its calls of those `names`, numbered by name.

    perf looks through /proc, so it closes as many files each time only if it is `alone` there.
    """
    with tempfile.NamedTemporaryFile("r", errors="replace") as log:
        done = run(*["unshare", "-pf", "--mount-proc"] * alone, "strace", "-qq", "-y", "-s", "0",
                   "-o", log.name, "-e", f"trace={names}", *options, *argv, text=False, timeout=60,
                   **how)
        lines = re.findall(r"^(\d+ +)?(\w+)(\(.*)", log.read(), re.M)
    done.stderr = done.stderr.decode(errors="replace")
    numbers, calls = collections.Counter(), []
    for thread, name, rest in lines:
        numbers[thread, name] += 1
        calls.append(Call(name, numbers[thread, name], name + rest))
    return done, calls


def with_mishap(argv, call, mishap, *options, **how):
    """Run it again with a `mishap`, such as error=EIO, at that call."""
    return traced(argv, call.name, "-e", f"inject={call.name}:{mishap}:when={call.number}",
                  *options, **how)[0]


def some(calls, count, seed):
    """The first and the last of each name and `count` others, or all if that is None."""
    calls = list({call[:2]: call for call in calls}.values())
    if count is None:
        return calls
    ends = {*{call.name: call for call in calls}.values(),
            *{call.name: call for call in reversed(calls)}.values()}
    return sorted(ends | set(random.Random(seed).sample(calls, min(count, len(calls)))))
