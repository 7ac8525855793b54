# SPDX-License-Identifier: GPL-2.0
"""The filter in the TUI of perf report, in a real terminal."""

import pytest

from simulators.perf_data import MMAP, MODES, Event, Recording, padded
from support import PERF, cbuild, run
from support.terminal import Terminal

EDITOR = "Sample filter"


def example(path, events=1, pipe=False):
    """Of each event, 10 samples of 'db', 20 of 'web' and 70 of 'café'."""
    recording = Recording([Event(f"event{n}", ("period",), config=n) for n in range(events)])
    # Without a map of the kernel, perf report starts with a warning.
    kernel = recording.pack("ii3Q", -1, 0, 1 << 63, 4096, 1 << 63)
    recording.side_band(MMAP, kernel + padded("[kernel.kallsyms]_text"), -1, 0, 0, MODES["kernel"])
    for pid, name in (10, "db"), (20, "web"), (70, "café"):
        recording.comm(pid, pid, name)
        for number in range(pid * events):
            recording.sample(number % events, pid=pid, time=1 + number, period=1)
    return recording.write(path, pipe)


def tui(path, *words, **how):
    return Terminal(path.parent, PERF, "report", "--tui", "-i", path, *words, **how)


def edit(terminal, *keys):
    terminal.press("f")
    terminal.wait_for(EDITOR)
    terminal.press(*keys)


def test_a_key_shows_edits_and_clears_the_filter(tmp_path):
    path = example(tmp_path / "in.data")
    (tmp_path / "more").write_text("cpu == 0 # the first\n")
    with tui(path, "-s", "comm", "--filter", "pid < 50", "--filter", "@more") as terminal:
        terminal.wait_for("66.67% +web")
        terminal.press("h")
        terminal.wait_for("f +Show and edit the sample filter")
        terminal.press("Space")
        terminal.wait_for("66.67% +web", without="Help")

        edit(terminal)
        terminal.wait_for("> pid < 50, cpu == 0 ")
        terminal.press("Home", *["Right"] * 6, "DC", "2", "Enter")
        terminal.wait_for(r"Dropped: 90\b(?s:.*)100.00% +db", without="web")
        terminal.press("F")
        terminal.wait_for("Percent of all samples by period(?s:.*) 10.00% +db")
        terminal.press("F")
        terminal.wait_for("100.00% +db", without="Percent of all")

        edit(terminal, "C-u", "Enter")
        terminal.wait_for("Overhead +Command(?s:.*)70.00% +café", without="Dropped")
        terminal.press("q")
        terminal.wait_for("ended with 0")


def test_a_mistake_loses_nothing(tmp_path):
    with tui(example(tmp_path / "in.data"), "-s", "comm", "--filter", "pid < 50") as terminal:
        terminal.wait_for("66.67% +web")
        edit(terminal, ", comn == db", "Enter")
        terminal.wait_for("unknown field 'comn'(?s:.*)did you mean 'comm'(?s:.*)"
                          "> pid < 50, comn == db ")
        terminal.press("C-u", "addr > 1", "Enter")
        terminal.wait_for("Error: --filter: .*addr(?s:.*)> addr > 1 ")
        terminal.press("Escape")
        terminal.wait_for("66.67% +web", without=EDITOR)

        edit(terminal, ", comm == wbe", "Enter")
        terminal.wait_for("Press any key")
        terminal.press("Space")
        terminal.wait_for("This filter keeps nothing(?s:.*)> pid < 50, comm == wbe ")
        terminal.press("Escape")
        terminal.wait_for("66.67% +web", without=EDITOR)


def test_a_long_line_from_the_menu_of_events(tmp_path):
    with tui(example(tmp_path / "in.data", events=2), "-s", "comm", columns=60) as terminal:
        terminal.wait_for("100 +event1")
        edit(terminal, "cpu != 9, " * 12 + "comm == 'caféé", "BSpace", "'")
        terminal.wait_for("cpu != 9, comm == 'café' ")
        terminal.press("Enter")
        terminal.wait_for("70 +event1")


def test_a_saved_pipe_can_be_read_again_until_it_is_replaced(tmp_path):
    path = example(tmp_path / "in.data", pipe=True)
    with tui(path, "-s", "comm") as terminal:
        terminal.wait_for("20.00% +web")
        (tmp_path / "few").write_text("pid < 50")
        edit(terminal, "@few", "Enter")
        terminal.wait_for("66.67% +web")
        example(tmp_path / "other.data").rename(path)
        terminal.press("f")
        terminal.wait_for("Filter: pid < 50(?s:.*)removed or replaced")
        terminal.press("Space")
        terminal.wait_for("66.67% +web", without="Filter:")


@pytest.mark.parametrize("event, view", [
    ("page-faults", "-g caller"), ("page-faults", "--hierarchy"),
    ("raw_syscalls:sys_enter", "-s comm,id")])
def test_the_report_is_as_with_the_option(new_folder, event, view):
    path, text = new_folder() / "perf.data", "comm == touch-pages"
    run(PERF, "record", "-N", "--no-bpf-event", "-o", path, "-e", event, "-c5", "--user-callchains",
        "-g", "--", "sh", "-c", f"{cbuild.workload('touch-pages')} 70; true", check=True)

    def expanded(terminal):
        terminal.wait_for("Dropped: ")
        terminal.press("E", "P", "q")
        terminal.wait_for("ended with 0")
        # perf orders equal branches by where their DSOs lie in its heap.
        return sorted(max(path.parent.glob("perf.hist.*")).read_text().splitlines())

    with tui(path, "--no-inline", *view.split(), "--filter", text) as terminal:
        expected = expanded(terminal)
    with tui(path, "--no-inline", *view.split()) as terminal:
        terminal.wait_for("Samples: ")
        edit(terminal, text, "Enter")
        assert "touch-pages" in str(expected) and expanded(terminal) == expected
