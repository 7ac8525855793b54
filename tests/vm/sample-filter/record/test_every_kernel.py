# SPDX-License-Identifier: GPL-2.0
"""A filter keeps what it says on each kernel, for root, with the pin and with nothing."""

import re

import pytest

from oracles import equivalence, known_counts
from sieve import boot
from support import ROOT, USER, counts, pin
from support.live_filter import WithoutClassic, needs_classic

KERNELS = ["patched", *(f"debian-{version}" for version in boot.STOCK_SUITES)]
# Linux 6.1 cannot load the pinned filter.
SETTINGS = [f"{kernel} {who}" for kernel in KERNELS for who in known_counts.WHO
            if (kernel, who) != ("debian-6.1", "pin")]
ANYONE = pytest.param("patched anyone", marks=needs_classic)
MANUAL = (ROOT / "tools/perf/Documentation/perf-filter.txt").read_text()


@pytest.fixture(scope="module")
def boot_kernel(guest, debian_guest):
    return lambda name: guest if name == "patched" else debian_guest(name.removeprefix("debian-"))


@pytest.fixture(scope="module", params=[*SETTINGS, ANYONE])
def setting(request, boot_kernel):
    kernel, who = request.param.split()
    with pin.pinned_if(boot_kernel(kernel), who == "pin") as machine:
        yield machine if who == "anyone" else WithoutClassic(machine), who


@pytest.mark.parametrize("setting", ["patched root", ANYONE, "debian-6.1 root",
                                     "debian-6.1 nothing", "debian-6.18 pin"], indirect=True)
def test_a_mix_of_names_and_numbers(setting, work):
    known_counts.check_names(setting[0], work, setting[1], known_counts.MIXED)


@pytest.mark.every_kernel
def test_names(setting, work):
    known_counts.check_names(setting[0], work, setting[1], known_counts.CASES | known_counts.MIXED)


@pytest.mark.every_kernel
def test_random_expressions(setting, work):
    equivalence.check_in_pairs(setting[0], work, setting[1], seed=11, runs=6)


@pytest.mark.every_kernel
def test_python_with_compiled_modules(setting, work):
    known_counts.check_python(setting[0], work, setting[1])


@pytest.mark.every_kernel
def test_a_compiler_driver_and_its_children(setting, work):
    known_counts.check_compiler(setting[0], work, setting[1])


def in_manual(version):
    """The fields that the manual's table leaves to perf for root, on that version."""
    numbers = tuple(map(int, version.split(".")))
    table = MANUAL.split("WHAT RUNS WHERE")[1].split("|===")[1]
    rows = re.findall(r"^\|from (\d+)\.(\d+)\s*\|([^|]*)", table, re.M)
    cell = [cell for major, minor, cell in rows if (int(major), int(minor)) <= numbers][0]
    return set(re.findall(r"`(.*?)`", cell))


@pytest.mark.parametrize("kernel", [KERNELS[1], *(
    pytest.param(kernel, marks=pytest.mark.every_kernel) for kernel in KERNELS[2:])])
def test_check_and_record_agree_with_the_manual(boot_kernel, work, kernel):
    guest = boot_kernel(kernel)
    tests = {"time": "> 9", "weight": "< 9", "pid": "> 0", "addr": "> 0"}
    said = guest.run(["sh", "-c", "perf check; perf record -v -B -N -o perf.data --no-bpf-event "
                      "-e page-faults:u -c1 --filter \"$0\" true; "
                      "perf record --setup-filter pin && "
                      "perf record --setup-filter unpin",
                      ", ".join(f"{field} {test}" for field, test in tests.items())], cwd=work)
    expected = in_manual(kernel.removeprefix("debian-"))

    row = re.search(r"filters in kernel: \[ on +\]  # perf decides (.*?)(and|only) what",
                    said.stdout)
    patterns = "|".join(re.escape(name).replace(r"\*", ".*") for name in expected)
    listed = set(re.findall(r"[\w.]+", row[1]))
    assert all(re.fullmatch(patterns, name) for name in listed)
    assert all(any(re.fullmatch(name.replace("*", ".*"), one) for one in listed)
               for name in expected)

    assert set(re.findall(r"^  (\w+) .*: perf$", said.stderr, re.M)) == listed & set(tests)
    assert counts.only(said.stderr).kept > 10
    assert bool(said.returncode) == ("takes Linux 6.3" in said.stderr) == (kernel == "debian-6.1")


def test_a_user_with_nothing_is_told_so(stock_guest):
    said = stock_guest.run("perf check", user=USER, check=True).stdout
    assert re.search(r"filters in kernel: \[ OFF \]  # perf decides every test", said)
