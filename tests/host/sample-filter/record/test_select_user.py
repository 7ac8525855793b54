# SPDX-License-Identifier: GPL-2.0
"""perf record --uid, for root and for the user themselves."""

import subprocess

import pytest

from support import PERF, run
from support.file_filter import script

WATCHED, OTHER, IDLE = 1, 2, 3  # daemon, bin and sys
FAULTS = "import mmap\nwhile True: mmap.mmap(-1, 4096)[0] = 1"


@pytest.fixture(scope="module", name="pids")
def busy_users():
    tasks = {uid: subprocess.Popen(["/usr/bin/python3", "-c", FAULTS], user=uid, group=uid, cwd="/")
             for uid in (WATCHED, OTHER)}
    yield {uid: str(task.pid) for uid, task in tasks.items()}
    for task in tasks.values():
        task.kill()
        task.wait()


def record(work, user, uid, events):
    (work / "perf").write_bytes(PERF.read_bytes())
    (work / "perf").chmod(0o755)
    return run("./perf", "record", "-BNo", "perf.data", "-c", "100", "-u", uid, "-e", events,
               "sleep", "0.3", cwd=work, user=user, group=user)


@pytest.mark.parametrize("user, events", [
    (0, "page-faults,minor-faults"), (0, "page-faults,exceptions:page_fault_user"),
    (WATCHED, "page-faults:u,minor-faults:u")])
def test_every_event_has_that_user_s_samples_only(work, pids, user, events):
    done = record(work, user, WATCHED, events)
    assert done.returncode == 0, done.stderr
    found = set(script(work / "perf.data", "pid,event"))
    assert {event for pid, event in found if pid == pids[WATCHED]} == {
        f"{event}:" for event in events.split(",")}
    assert pids[OTHER] not in {pid for pid, _ in found}


def test_a_user_with_no_process_is_named(work):
    done = record(work, WATCHED, IDLE, "page-faults:u")
    assert done.returncode and f"User {IDLE} has no process to watch" in done.stderr
