# SPDX-License-Identifier: GPL-2.0
"""Follows the recipes in the cookbook of perf-filter(1)."""

import contextlib
import re
import shlex
import shutil
import subprocess

import pytest

from support import PERF, ROOT, cbuild, cgroups, run

PAGE = (ROOT / "tools/perf/Documentation/perf-filter.txt").read_text()

# For each recipe, by some words of its question: patterns that its output must and must not match.
ANSWERS = {
    "Which loads": (r"add +.*\(%r", r"parse_row"),
    "Which data": (r"RAM hit +\[\.\] buckets", r"L[123] hit"),
    "Who writes": (r"100\.00% +\[\.\] parse_row", r"hash_join"),
    "How long": (r"hash_join +[1-9]", r"malloc|main"),
    "instruction fetches": (r"ibs\.fetch_lat=\d\d", r"ibs\.fetch_lat=\d "),
    "one service": (r"app +\[\.\] hash_join", r"\[k\]|swapper"),
    "first touches": (r"parse_row", r"_dl_"),
    "page faults": (r"\[k\]", r"\[\.\]"),
    "allocator": (r"\[\.\] \w*malloc", r"\[\.\] hash_join"),
    "under one function": (r"(?s)of all samples.* [1-8]?\d\.\d\d% +\[\.\] parse_row"
                           r".*\napp;.*main;load_table;parse_row \d+\n", r"hash_join"),
    "warm-up": (r"\[\.\] measure", r"warm_up"),
    "one container": (r"/web\.service/worker +bench", r"\bapp\b|swapper"),
    "falsely": (r"(?s)(?=.*0x0*10000040 +cookbook-vm\.c:33)(?=.*0x0*10000048 +cookbook-vm\.c:22)",
                r"vm\.c:34"),
    "instruction TLB": (r"(?s)of all samples.*interpret +[1-9]", r"interpret +0"),
    "send someone": (r"app +\[\.\] hash_join", r"\[k\]|swapper"),
}


def recipes(ibs):
    """The recipes that need IBS, or those that do not, each as a key of ANSWERS and commands."""
    found = []
    for question, text in re.findall(r"^=== (.*\?)\n\n((?:  .*\n)+)", PAGE, re.M):
        commands = [shlex.split(line)[1:] for line in text.replace("\\\n", "").splitlines()]
        if bool(re.search(r"ibs_|(mem|c2c) record", text)) == ibs:
            (key,) = (key for key in ANSWERS if key in question)
            found.append(pytest.param((key, commands), id=key))
    return found


@contextlib.contextmanager
def container(work):
    """Yields the path of a cgroup that stands for the recipe's, with ./bench running below it."""
    with cgroups.made("web.service/worker") as (folder, path), \
            subprocess.Popen(["sh", "-c", "read _; exec ./bench"], stdin=subprocess.PIPE,
                             cwd=work) as worker:
        (folder / "web.service/worker/cgroup.procs").write_text(str(worker.pid))
        worker.stdin.close()
        yield path


def follow(recipe, work, record):
    """`record` runs the command that records, and the host runs the others."""
    key, (recording, *reading) = recipe
    shutil.copy(cbuild.workload("cookbook"), work / "app")
    shutil.copy(cbuild.workload("cookbook-bench"), work / "bench")
    if "./vm" in recording:
        shutil.copy(cbuild.workload("cookbook-vm"), work / "vm")

    # With a pipe for its output, perf record would write the recording there.
    with_file = [] if "-o" in recording else ["-o", "perf.data"]
    with container(work) if key == "one container" else contextlib.nullcontext("") as path:
        record([*(word.replace("/system.slice", path) for word in recording[:-1]), *with_file,
                recording[-1]], cwd=work, check=True)

    answer = ""
    for words in reading:
        words = words[:words.index(">")] if ">" in words else words
        source = [] if "-i" in words else ["-i", "perf.data"]
        answer += run(PERF, *words[1:], *source, "-f", cwd=work, check=True).stdout

    present, absent = ANSWERS[key]
    assert re.search(present, answer) and not re.search(absent, answer), answer
