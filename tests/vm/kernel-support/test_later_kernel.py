# SPDX-License-Identifier: GPL-2.0
"""A kernel that accepts our numbers, and means other things by them, is not taken for ours."""

import re

from support import TREE, USER, cbuild
from support.live_filter import needs_classic


def features(guest, user=0, **env):
    shim = cbuild.workload("later-kernel", "-shared", "-fPIC", f"-I{TREE}/tools/include/uapi")
    said = guest.run("perf check", user=user, env={"LD_PRELOAD": str(shim), **env}, check=True)
    assert not said.stderr
    return set(re.findall(r"^ *(drop counts|raw record helper|early discard|classic BPF): \[ on ",
                          said.stdout, re.M))


def test_the_bit_the_helper_and_the_flag(debian_guest):
    """Linux 6.18 refuses a link's unknown flags, as a later kernel would."""
    assert features(debian_guest("6.18")) == set()


@needs_classic
def test_the_ioctl(guest):
    assert features(guest, USER, LATER_KERNEL="ioctl") == {"drop counts", "raw record helper",
                                                           "early discard"}
