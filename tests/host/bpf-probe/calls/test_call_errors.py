# SPDX-License-Identifier: GPL-2.0
"""A bad event such as uprobe:FILE:FUNC is refused with the cause, its place and a hint."""

import re

import pytest

from support import PERF, USER, calls, run

# The part between the bars is what the caret must mark.
ERRORS = {
    "|uprobe:app|": "names no file and function.*write uprobe:FILE:FUNCTION",
    "cs,|u:app:|,cs": "names no function",
    "u:|./nothing|:up": "cannot open ./nothing: No such file",
    "u:|nothing|:up": "no program or library is called 'nothing'.*give its path",
    "u:|a-script|:up": "not an ELF program or library",
    "u:|libtwo|:up": r"short for several libraries.*libtwo.so.\d or libtwo.so.\d",
    "u:app:|app::wrok|": "no function 'app::wrok'.*did you mean 'app::work'",
    "u:app:|cpp|:u": "no function 'cpp'",
    "u:app:|u[p]|": "no function",
    "u:app:|read|": "only imports 'read'",
    "u:app:sum|<|int": "'<' is never closed",
    "u:app:|up/name=x|": "terms must end with a '/'",
    "u:app:|up:zz|": "'zz' is neither a line nor modifiers",
    "u:app:up|%return|": "write uretprobe:",
    "u:app:up+|9999|": r"up has only \d+ bytes",
    "u:app:app::work(int)+|1|": r"middle of an instruction.*starts at \+0",
    "ur:app:up:|1|": "a return probe takes a function",
    "ur:app:|twice|": "inlined everywhere, so it never returns",
    "u:app:|call-names.cpp:999|": "no place to probe at 'call-names.cpp:999'",
    "u:app:|spin:3|": r"shares its address with another line.*probe spin:\d instead",
    "u:app:|0x99999999|": "has no code at 0x99999999",
    "u:libc:|malloc@GLIBC_2.14|": "no function 'malloc@GLIBC_2.14'",
    "u:libc:|gettimeofday|": "runs in the vDSO, which cannot be probed",
    "ur:libc:|__sigsetjmp|": "can crash the program: it saves its return address",
    "ur:like-go:|up|": "can crash the program: Go",
    "u:stripped:|up:1|": "no debug info.*build it with -g",
    "u:libc:|*|": r"more than 128 sites.*fewer functions than these \d+",
}


@pytest.fixture(scope="module")
def folder(new_folder):
    work = new_folder()
    run("strip", "-g", "-o", work / "stripped", calls.copy_workload(work), check=True)
    run("objcopy", "--rename-section", ".comment=.go.buildinfo", "stripped", "like-go", cwd=work,
        check=True)
    calls.copy_workload(work, "libtwo.so.1")
    calls.copy_workload(work, "libtwo.so.2")
    (work / "a-script").write_text("#!/bin/sh\n")
    return work


def refusal(folder, events, **options):
    done = run(PERF, "stat", "-e", events, "touch", "ran", cwd=folder,
               env={"LD_LIBRARY_PATH": str(folder)}, **options)
    assert done.returncode == 129 and not (folder / "ran").exists() and not calls.defined(folder)
    return done.stderr


@pytest.mark.parametrize("marked", ERRORS)
def test_error(folder, marked):
    before, span, after = marked.split("|")
    text = refusal(folder, before + span + after)
    assert f"    {before}{span}{after}\n    {' ' * len(before)}^{'~' * (len(span) - 1)}" in text
    assert re.search("Error: -e: .*" + ERRORS[marked], text, re.S)
    assert "^" + "~" * len(span) not in text


def test_the_parsers_error_is_shown_in_what_was_typed(folder):
    lines = refusal(folder, "u:app:up/period=3/").splitlines()
    assert lines[0].index("period") == lines[1].index("\\___") and "'u:app:up/" in lines[0]


def test_an_ordinary_user_is_told_what_is_needed(folder):
    assert re.search("cannot add a uprobe: .*Permission denied.*run perf as root",
                     refusal(folder, "u:app:up", user=USER), re.S)


def test_a_kernel_without_kprobes(folder):
    """Whatever this kernel has, a tracefs of plain files has no kprobe_events."""
    (folder / "tracing/events").mkdir(parents=True)
    done = run(PERF, "--debugfs-dir", folder / "tracing", "stat", "-e", "kprobe:vfs_read", "true")
    assert re.search("this kernel has no kprobes.*CONFIG_KPROBE_EVENTS", done.stderr, re.S)
