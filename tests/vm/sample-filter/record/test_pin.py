# SPDX-License-Identifier: GPL-2.0
"""The pinned filter in a guest, for users with no capabilities at perf_event_paranoid=2."""

import errno

import pytest

from simulators import ibs
from support import USER, cbuild, counts, live_filter, pin
from support.live_filter import RECORD, USER_CASES, regions, samples

AS_USER = "setpriv --reuid={0} --regid={0} --clear-groups"


@pytest.fixture(scope="module")
def patched(guest):
    with pin.pinned(guest):
        yield live_filter.WithoutClassic(guest)


@pytest.fixture(scope="module")
def stock(stock_guest):
    with pin.pinned(stock_guest):
        yield stock_guest


def record(machine, work, *arguments, before=()):
    return machine.run([*before, "perf", *RECORD, "-o", "perf.data", "--all-user", *arguments],
                       cwd=work, user=USER, check=True)


def test_the_verifier_is_quick(patched):
    assert 1000 < pin.status_number(patched, "verifier steps") < 20000


def test_every_kind_of_field(patched, work):
    done = record(patched, work, "-d", *live_filter.fault_events(USER_CASES),
                  live_filter.workload())
    found = live_filter.kept_regions(work / "perf.data", done.stderr)
    assert {text: found[f"f{number}"] for number, text in enumerate(USER_CASES)} == USER_CASES


def test_ibs_is_filtered_early(patched, work):
    ops = [ibs.op(0x401000 + n, load=n % 2 == 0, store=n % 2 == 1, addr=0x1000 * n, level="ram",
                  latency=10 * n, tag_to_ret=n % 3) for n in range(1, 61)]
    with ibs.replaying(patched):
        done = record(patched, work, "-v", "-d", "-g", "-e", "ibs_op/swfilt/u", "--filter",
                      "mem_op == load && weight > 200 && ibs.tag_to_ret_ctr != 1",
                      *ibs.player(work, ops))
    kept = [int(address, 16) // 0x1000 for address, in samples(work / "perf.data", "addr")]
    assert kept == [n for n in range(22, 61, 2) if n % 3 != 1]
    assert counts.only(done.stderr) == (len(kept), len(ops) - len(kept), 0)
    assert "pinned BPF, early" in done.stderr


def test_a_pid_namespace_of_the_user(patched, work):
    done = record(patched, work, "-v", "-d", *live_filter.fault_events(["pid == 3, tid == 3"]),
                  live_filter.workload(), before=["unshare", "--map-current-user", "--pid",
                                                  "--fork", "--mount-proc"])
    assert regions(work / "perf.data")["f0"] == "child"
    assert "pinned BPF, early" in done.stderr


def test_two_users_at_once(patched, work):
    """Each workload starts only when the other's filter is in place."""
    pages = {USER: range(0, 30), USER + 1: range(50, 120)}
    script = ""
    for user, kept in pages.items():
        other = 2 * USER + 1 - user
        low, high = (0x10000000 + 4096 * page for page in (kept[0], kept[-1]))
        script += (f"{AS_USER.format(user)} perf {' '.join(RECORD)} -o {user}.data -d -c 1 "
                   f"-e page-faults --filter 'addr in {low}..{high}' -- sh -c 'touch {user}; "
                   f"until [ -e {other} ]; do sleep .1; done; {cbuild.workload('touch-pages')} 200'"
                   f" 2> {user}.log || touch {user} &\n")
    patched.run(script + "wait", cwd=work, check=True)
    for user, kept in pages.items():
        assert counts.only((work / f"{user}.log").read_text()).kept == len(kept)
        assert [int(address, 16) for address, in samples(work / f"{user}.data", "addr")] == [
            0x10000000 + 4096 * page for page in kept]


def test_the_programs_enforce_the_rules(patched):
    done = patched.run([pin.client(), "rules"], user=USER, check=True)
    assert dict(line.split(": ") for line in done.stdout.splitlines()) == {
        "counts without a table": f"-{errno.ENOENT}", "counts of the parent": f"-{errno.ENOENT}",
        "short request": f"-{errno.EINVAL}", "unknown request": f"-{errno.EINVAL}",
        "loop": f"-{errno.EINVAL}", "address": "read", "sampled register": "read",
        "physical address": "not read", "other register": "not read",
        "past the registers": "not read"}


def test_on_a_stock_kernel(stock, work):
    done = record(stock, work, "-v", "-d", *live_filter.fault_events(
        ["sym in {in_library, in_child} && raw.size == 4"]), live_filter.workload())
    assert regions(work / "perf.data")["f0"] == "library child"
    assert counts.only(done.stderr).dropped >= 2 * live_filter.PAGES
    assert "pinned BPF, late" in done.stderr


def test_200_killed_recordings_leave_nothing(patched):
    """perf takes seconds to start in a guest, so a small client makes the same calls.

    If leaked, the tables would take 6 MiB. The kernel frees them after a grace period.
    """
    slab = "sed -n 's/^SUnreclaim: *\\([0-9]*\\).*/\\1/p' /proc/meminfo"
    before = int(patched.run(slab, check=True).stdout)
    assert int(patched.run([pin.client(), "kill", "200"], user=USER, check=True).stdout) > 100
    assert pin.status_number(patched, "tables in use") == 0
    patched.run(f"until [ $({slab}) -lt {before + 2048} ]; do sleep .2; done",
                timeout=60, check=True)
