# SPDX-License-Identifier: GPL-2.0
"""devtools/vm and `make demo`, run as a user runs them."""

import re

import pytest

from sieve import bases, kernel_log, paths, source
from sieve.command import Error
from sieve.vm import Machine
from support import ROOT, counts, run


@pytest.mark.own_guest
def test_a_command_runs_in_the_callers_folder(tmp_path):
    folder = tmp_path / "a, b"
    folder.mkdir()
    script = 'id -u; pwd; echo "$1" >made; uname -r; perf version; echo oops >&2; exit 7'
    done = run(ROOT / "devtools/vm", "--", "sh", "-c", script, "-", "$HOME 'x'", cwd=folder)
    user, cwd, release, version = done.stdout.splitlines()
    assert (done.returncode, user, cwd) == (7, "0", str(folder))
    assert release.endswith("-sieve") and bases.NEWEST.has(release)
    assert bases.NEWEST.has(version.removeprefix("perf version "))
    assert done.stderr.endswith("oops\n")
    assert (folder / "made").read_text() == "$HOME 'x'\n"


@pytest.mark.own_guest
def test_outside_data_may_lie_behind_a_link(guest, work, tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/file").write_text("outside")
    (tmp_path / "link").symlink_to(tmp_path / "data")
    monkeypatch.setattr(paths, "SHARED", tmp_path / "link")
    with Machine(guest.arch, guest.kernel, work, private=True) as machine:
        assert machine.run(["cat", f"{tmp_path}/link/file"], check=True).stdout == "outside"


def test_the_guest_runs_the_kernel_that_was_asked_for(guest):
    assert source.chosen().has(guest.run(["uname", "-r"], check=True).stdout)


@pytest.mark.parametrize("script, complaint", [("sleep 100", "timed out"),
                                               ("echo '<4>trouble' >/dev/kmsg", "trouble")])
def test_trouble_fails_the_run(guest, script, complaint):
    with pytest.raises(Error, match=complaint):
        guest.run(script, timeout=1 if "sleep" in script else 600)


def test_only_a_splat_counts_while_booting():
    boot = "<4>[ 1.0] no such device\n"
    assert not kernel_log.faults(boot + "<4>[ 2.0] hrtimer: interrupt took 9 ns\n", len(boot))
    assert kernel_log.faults(boot + boot, len(boot)) == boot
    assert kernel_log.faults("<4>[ 1.0] WARNING: CPU: 0\n", 1000)


@pytest.mark.own_guest
def test_demo():
    done = run("make", "demo", cwd=ROOT, check=True, timeout=1800)
    steps = re.split(r"^[$#] perf record ", done.stdout, flags=re.M)[1:]
    assert len(steps) == 4 and steps[0].startswith("-e cpu-clock")
    assert done.stderr.index("on this machine's kernel") < done.stderr.index("Linux 7.3 in QEMU")
    for step in steps:
        said = counts.only(step)
        assert said.kept > 0 and said.dropped > 0
        assert f"Dropped samples: {said.dropped}" in step
        assert "only_loads" in step and "no_memory" not in step
