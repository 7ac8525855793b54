# SPDX-License-Identifier: GPL-2.0
"""`perf check` tells each user what this kernel gives them."""

import re

import pytest

from support import TREE, USER
from support.live_filter import HAS_CLASSIC

FEATURES = ("swfilt", "ldop, stop", "drop counts", "raw record helper", "early discard")


def check(guest, user, *wrapper):
    """The status and the explanation in each row."""
    text = guest.run([*wrapper, "perf", "check"], user=user, check=True).stdout
    return {name: rest for name, *rest in re.findall(r"^ *(.*): \[ (\S+) *\]  # (.*)", text, re.M)}


@pytest.mark.parametrize("user", [0, USER])
@pytest.mark.parametrize("kernel, status", [("guest", "on"), ("stock_guest", "OFF")])
def test_check(request, kernel, status, user):
    rows = check(request.getfixturevalue(kernel), user)
    assert rows["perf_event_paranoid"][0] == "2"
    assert ("in user space" if user else "lift its limits") in rows["perf_event_paranoid"][1]
    assert rows["loading BPF"][0] == ("OFF" if user else "on")
    classic = status == "on" and HAS_CLASSIC
    assert rows["classic BPF"][0] == ("on" if classic else "OFF")
    assert rows["filters in kernel"][0] == ("on" if classic or not user else "OFF")
    assert ("--setup-filter pin" in rows["pinned filter"][1]) == (bool(user) and not classic)
    for feature in FEATURES:
        assert rows[feature][0] == status
        assert bool(re.search("falls? back", rows[feature][1])) == (status == "OFF")


def test_root_of_a_user_namespace_has_no_privilege(guest):
    rows = check(guest, USER, "unshare", "-Ur")
    assert rows["loading BPF"][0] == "OFF"
    assert "in user space" in rows["perf_event_paranoid"][1]


def test_a_user_who_is_shut_out_learns_what_the_kernel_has(guest):
    setting = "/proc/sys/kernel/perf_event_paranoid"
    guest.run(f"echo 3 >{setting}", check=True)
    try:
        rows = check(guest, USER)
        # Only Debian's tree gives 3 a meaning of its own.
        tried = guest.run("perf stat -e dummy:u true", user=USER)
    finally:
        guest.run(f"echo 2 >{setting}", check=True)
    shut_out = tried.returncode != 0
    assert ("perf_event_paranoid is 3" in tried.stderr) == shut_out, tried.stderr
    assert ("only root" in rows["perf_event_paranoid"][1]) == shut_out
    assert {feature: rows[feature][0] for feature in FEATURES} == dict.fromkeys(FEATURES, "on")
    assert (rows["classic BPF"][0] == "on") == HAS_CLASSIC


def test_quiet(guest):
    assert guest.run("perf check -q", check=True).stdout == ""


@pytest.mark.parametrize("kernel", ["guest", "stock_guest"])
def test_the_case_in_perf_test(request, kernel):
    request.getfixturevalue(kernel).run([TREE / "tools/perf/tests/shell/check_kernel.sh"],
                                        check=True)
