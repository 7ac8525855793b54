# SPDX-License-Identifier: GPL-2.0
"""Filters on probes and tracepoints, and what they keep of workloads/probe-server.c and sqlite3."""

import re
import shutil
from dataclasses import dataclass

from sieve import arch as arches
from sieve.apt import debian_root
from support import PERF, cbuild, counts, run

QUERIES = "create table t(a); insert into t values(1); select 1; select a from t; drop table t;"


@dataclass
class Case:
    event: str
    filter: str
    kept: int
    dropped: int | None  # None where others than the workload decide that
    shown: str  # a pattern for each sample in perf script's output

    def options(self):
        return ["-e", self.event, "--filter", self.filter]


# Of 100 requests, 35 are over 64 KiB and 4 of those are NULL; 24 return a negative number.
CASES = {
    "member": Case("uprobe:./server:send_reply", 'args.req->len > 64k && comm ~ "worker*"',
                   31, 170, r"worker-1 .* req__len=(6[6-9]|[7-9]\d|10\d)\d{3}$"),
    "string": Case("uprobe:libsqlite3.so.0:sqlite3_prepare_v2", 'str(arg1) ~ "select*"',
                   2, None, r'arg1_str="select (1|a from t);'),
    "return": Case("uretprobe:./server:send_reply", "retval < 0", 48, 153, r" retval=-\d+$"),
    "kprobe": Case("kprobe:vfs_write", "args.count >= 4KiB", 3, None, r" count=409[678]$"),
    "tracepoint": Case("sched:sched_switch", "prev_state == 1 && stack == do_nanosleep",
                       3, None, r"logger.* (prev_state=)?S ==>"),
}


def set_up(folder, arch=""):
    """Returns a command that runs both programs there, and its environment."""
    shutil.copy(cbuild.workload("probe-server", arch=arch), folder / "server")
    root = debian_root(f"sqlite3-{arches.lookup(arch).name}", "sqlite3", arch)
    shutil.copy(root / "usr/bin/sqlite3", folder)
    for name in "sqlite3.so.0", "readline.so.8", "tinfo.so.6":
        shutil.copy(next(root.rglob(f"lib{name}")), folder)
    return (["sh", "-c", f"./server; ./sqlite3 :memory: '{QUERIES}'"],
            {"LD_LIBRARY_PATH": str(folder)})


def shown(path, event, text, *options):
    return run(PERF, "script", "-f", "-G", "-i", path, "-F", "comm,event,trace", *options,
               "--filter", f'event == "{event}"', "--filter", text, check=True).stdout.splitlines()


def check(case, path, stderr, *options):
    """The counts are right, the samples show the values, and the filter keeps all of the file."""
    count = counts.summary(stderr)[case.event]
    assert "uncounted" not in stderr and "Note: --filter:" not in stderr
    assert (count.kept, count.lost) == (case.kept, 0)
    assert count.dropped == case.dropped if case.dropped else count.dropped > 1
    lines = shown(path, case.event, case.filter, *options)
    assert len(lines) == case.kept
    assert all(re.search(case.shown, line) for line in lines), lines
