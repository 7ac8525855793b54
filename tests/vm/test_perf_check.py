# SPDX-License-Identifier: GPL-2.0
"""`perf check` tells each user what this kernel gives them."""

import re

import pytest

from support import USER

FEATURES = ("swfilt", "ldop, stop", "drop counts", "raw record helper", "early discard")


@pytest.mark.parametrize("user", [0, USER])
@pytest.mark.parametrize("kernel, status", [("guest", "on"), ("stock_guest", "OFF")])
def test_check(request, kernel, status, user):
    text = request.getfixturevalue(kernel).run(["perf", "check"], user=user, check=True).stdout
    rows = {name: rest for name, *rest in re.findall(r"^ *(.*): \[ (\S+) *\]  # (.*)", text, re.M)}
    assert rows["perf_event_paranoid"][0] == "2"
    assert rows["loading BPF"][0] == ("OFF" if user else "on")
    assert ("--setup-filter pin" in rows["pinned filter"][1]) == bool(user)
    for feature in FEATURES:
        assert rows[feature][0] == status
        assert bool(re.search("falls? back", rows[feature][1])) == (status == "OFF")


def test_root_of_a_user_namespace_may_not_load(guest):
    text = guest.run(["unshare", "-Ur", "perf", "check"], user=USER, check=True).stdout
    assert "loading BPF: [ OFF ]" in text
