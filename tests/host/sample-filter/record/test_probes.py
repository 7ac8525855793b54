# SPDX-License-Identifier: GPL-2.0
"""Filters on uprobe: events, with this machine's kernel. Its kprobes are in tests/vm."""

import pytest

from support import PERF, calls, counts, probe_filters, probes, run
from support.live_filter import RECORD
from support.probe_filters import CASES

PROBE = "uprobe:./server:send_reply"
CALLS = 201


@pytest.fixture(scope="module")
def server(new_folder):
    probes.mount_tracefs()
    folder = new_folder()
    command, env = probe_filters.set_up(folder)

    def perf(*words, check=True):
        return run(PERF, *words, *command, cwd=folder, env=env, check=check)

    perf.folder = folder
    return perf


@pytest.mark.parametrize("name", ["member", "string", "return", "tracepoint"])
def test_the_manuals_command(server, name):
    done = server(*RECORD, "-o", name, *CASES[name].options(), *["-g"] * (name == "string"),
                  "--")
    probe_filters.check(CASES[name], server.folder / name, done.stderr)


# What each keeps, and whether perf has a part in that. 20 requests are NULL.
MIXED = {
    "req->len < 10k": (19, False),
    "!(req->len >= 10k)": (39, False),
    "req->id != 0": (199, False),
    "req->len == 777": (1, False),
    'req->path == "across two pages"': (2, False),
    'req->path ~ "*two*"': (2, False),
    'req->path != ""': (201, False),
    "req->path == NULL": (1, False),
    'req->method == POST || req->method ~ "*OS"': (180, False),
    'req->path ~ "h*" || elapsed > 100s': (2, True),
    "(fd & 03) == 0 && req->version[0] == '1'": (50, False),
    "(int)arg1 in -8..-1 || comm == logger && fd == 0": (5, False),
    "sym == send_reply && fd < -90": (4, True),
    "req->id < 1 || stack == main && fd == -96": (4, True),
}


def test_filters_on_one_function_each_get_their_own_hits(server):
    events = [word for number, text in enumerate(MIXED)
              for word in ("-e", f"{PROBE}/name=f{number}/", "--filter", text)]
    done = server(*RECORD, "-v", "--call-graph", "dwarf,512", "-o", "mixed", *events, "--")
    found = counts.summary(done.stderr)
    for number, (text, (kept, in_perf)) in enumerate(MIXED.items()):
        stages = done.stderr.split(f"filter on f{number}: ")[1].split("filter on")[0]
        assert found[f"f{number}"] == (kept, CALLS - kept, 0), text
        assert (" perf\n" in stages) == in_perf, stages
        assert len(probe_filters.shown(server.folder / "mixed", f"f{number}", text)) == kept, text
    assert done.stderr.count("too little of some strings") == 1


def test_a_variable_that_one_function_lacks_gets_a_warning(server):
    done = server("stat", "-x|", "-e", f"{PROBE},uprobe:./server:main,uretprobe:./server:main",
                  "--filter", "args.fd < 0 || retval == 0", "--")
    assert done.stderr.count("Warning") == 1
    assert "so it is missing in uprobe:./server:main" in done.stderr
    assert list(calls.counts(done.stderr).values()) == [48, 0, 2]


def test_stat_counts_what_passes_each_time(server):
    done = server("stat", "-x|", "-r", "2", *CASES["member"].options(),
                  "-e", "syscalls:sys_enter_write", "--filter", "count in 4k..4097", "--")
    assert [line.split("|")[0] for line in done.stderr.splitlines()] == ["31", "2"]


def test_stat_names_the_test_that_needs_samples(server):
    done = server("stat", "-e", PROBE, "--filter", "fd < 0 && (cpu == 1 || caller == main)", "--",
                  check=False)
    assert done.returncode and "cannot decide this test" in done.stderr
    assert f"\n{' ' * 27}^~~~~~ use 'perf record'" in done.stderr


def test_trace_shows_what_passes(server):
    done = server("trace", "-e", "uretprobe:./server:send_reply", "--filter",
                  "retval < -90 && comm == logger", "-e", "syscalls:sys_enter_write", "--filter",
                  "count > 4097", "--")
    lines = [line for line in done.stderr.splitlines() if " logger/" in line]
    assert len(lines) == 3 and "-92" in lines[0] and "-96" in lines[1] and "4098" in lines[2]
