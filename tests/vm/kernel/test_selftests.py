# SPDX-License-Identifier: GPL-2.0
"""The kernel's own selftests, which `make selftests` builds."""

import pytest

from sieve import arch, bases, selftests, source
from simulators import ibs
from support import ROOT

X86, ARM64, S390X, PPC64LE = (selftests.folder(arch.lookup(name))
                              for name in ("x86_64", "arm64", "s390x", "ppc64le"))
NEWEST = source.chosen() is bases.NEWEST
# The generations of Zen that these cases need. The backport has no latency filters.
ONLY_ON = {"replay.erratum_1197_drops_throttle": [3], "replay.ldlat_drops_count": [5, 6] * NEWEST,
           "replay.fetchlat_drops_count": [6] * NEWEST}


def run_suite(guest, built, name, **options):
    done = guest.run(selftests.commands(built)[name], **options)
    cases = selftests.results(done.stdout)
    assert cases, done.stdout + done.stderr
    return done, cases


def all_pass(guest, built, name, **options):
    done, cases = run_suite(guest, built, name, **options)
    lacking = {name for name, zens in ONLY_ON.items() if guest.zen not in zens}
    if name in selftests.SAMPLE_FILTER and not NEWEST:
        lacking = set(cases)
    assert (done.returncode, cases) == (0, {case: "SKIP" if case in lacking else "OK"
                                            for case in cases}), done.stdout + done.stderr


@pytest.mark.parametrize("name", selftests.KSELFTESTS + selftests.OUR_BPF_TESTS)
def test_x86(guest, name):
    all_pass(guest, X86, name)


@pytest.mark.parametrize("name", [
    pytest.param(name, marks=[pytest.mark.slow] * (name in selftests.SAMPLE_FILTER))
    for name in selftests.IBS])
@pytest.mark.parametrize("zen", [3, 5, 6])
def test_other_generations(zen_guest, zen, name):
    all_pass(zen_guest(zen), X86, name)


@pytest.mark.patched_foreign
@pytest.mark.parametrize("name", selftests.PORTABLE)
def test_arm64(arm64_guest, name):
    all_pass(arm64_guest, ARM64, name)


@pytest.mark.patched_foreign
@pytest.mark.parametrize("name", [*selftests.PORTABLE, "cpumsf_driver"])
def test_s390x(s390x_guest, name):
    all_pass(s390x_guest, S390X, name)


@pytest.mark.patched_foreign
@pytest.mark.parametrize("name", ["drop_count", "read_format", "power_driver"])
def test_ppc64le(ppc64le_guest, name):
    all_pass(ppc64le_guest, PPC64LE, name)


@pytest.mark.parametrize("name", selftests.IBS)
def test_ibs_tests_skip_with_a_reason_without_ibs(arm64_guest, name):
    done, cases = run_suite(arm64_guest, ARM64, name)
    assert (done.returncode, set(cases.values())) == (0, {"SKIP"})
    assert done.stdout.count("the IBS model") >= len(cases)


@pytest.mark.parametrize("name", selftests.UPSTREAM_BPF_TESTS)
def test_upstream_does_no_worse_than_on_the_stock_kernel(guest, stock_guest, name):
    done, cases = run_suite(guest, X86, name)
    if len(cases) > 1:
        del cases[name]  # it only sums up its subtests
    assert "OK" in cases.values(), done.stdout
    if not_ok := [case for case, result in cases.items() if result != "OK"]:
        stock = stock_guest.run([X86 / "test_progs", "-a", ",".join(not_ok)])
        on_stock = selftests.results(stock.stdout)
        assert all(on_stock[case] in (cases[case], "FAIL") for case in not_ok), done.stdout


def record_line(sample, record):
    """A published sample as perf_raw_record wants it, with capabilities that give its size."""
    names = ibs.REGISTERS[record.unit]
    caps = int(sample["caps"], 16) if sample["caps"] else ibs.CAPS
    if sample["raw_size"] == 4 + 8 * (len(names) - 1):
        names = names[:-1]
        caps &= ~(1 << 5 | 1 << 9)
    registers = dict(record.registers)
    # One was taken with a period of 128, which the driver no longer allows.
    if record.unit == "op" and registers["op_ctl"] & 0x7f0ffff < 9:
        registers["op_ctl"] |= 9
    values = (caps, *(registers.get(name, 0) for name in names))
    return " ".join([record.unit, *(f"{value:x}" for value in values)]) + "\n"


def test_published_registers_come_back_as_published(guest, work):
    if not (published := ibs.published()):
        pytest.skip("no further samples of real hardware here; perf_raw_record has three")
    (work / "records").write_text("".join(record_line(*pair) for pair in published))
    done = guest.run([X86 / "test_progs", "-v", "-a", "perf_raw_record/*_replayed_registers"],
                     env={"IBS_RECORDS": str(work / "records")})
    assert done.returncode == 0, done.stdout
    for line in (work / "records").read_text().splitlines():
        assert f"PASS:{line}" in done.stdout


def test_hardware_report_names_the_model(guest):
    done = guest.run([ROOT / "devtools/hardware-report", "--built", X86, "ibs_leaks"])
    assert done.returncode == 0, done.stdout + done.stderr
    assert "IBS:       the software model, not hardware" in done.stdout
    assert "0 failed   0 skipped" in done.stdout
    assert done.stdout.endswith("result: PASS\n")
