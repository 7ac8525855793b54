# SPDX-License-Identifier: GPL-2.0
"""perf builds for the architectures that have no guest, which also checks their register tables."""

import pytest

from sieve import sysroot
from support import BUILD, ROOT, run


@pytest.mark.parametrize("arch, emulator", [("arm", "qemu-arm"), ("s390x", "qemu-s390x")])
def test_builds_with_bpf_programs(arch, emulator):
    run(ROOT / "devtools/build", "--arch", arch, "perf", timeout=3600, check=True)
    usage = run(emulator, "-L", sysroot.sysroot(arch), BUILD / f"perf-{arch}", "record", "-h")
    assert "--clang-path" in usage.stderr
