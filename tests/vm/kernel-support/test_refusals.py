# SPDX-License-Identifier: GPL-2.0
"""Each refusal names its cause, and gives a command that works."""

import re
import shlex

import pytest

from support import USER, counts

STOCK = {"PERF_TEST_STOCK_KERNEL": "1"}


def refusal(guest, work, arguments, env=None, user=USER):
    done = guest.run(["perf", "record", "-o", "perf.data", *shlex.split(arguments), "touch", "ran"],
                     cwd=work, user=user, env=env)
    assert done.returncode != 0
    assert not (work / "ran").exists()
    assert not re.search(r"\s'?-a\b", done.stderr)
    return done.stderr


def follow_advice(guest, work, message, tried=set()):
    advice = re.search(r"^    (sudo )?perf record (.*)-- PROGRAM$", message, re.M)
    assert advice, message
    if advice[0] not in tried:
        guest.run(["perf", "record", "-B", "-o", "advised.data", *shlex.split(advice[2]), "true"],
                  cwd=work, user=0 if advice[1] else USER, check=True)
        tried.add(advice[0])


@pytest.mark.parametrize("arguments, cause", [
    ("-e ibs_fetch/ldop=1/u", "ibs_fetch samples instruction fetches"),
    ("-e ibs_fetch/config2=3/u", "ibs_fetch samples instruction fetches"),
    ("-e ibs_op/swfilt=0,ldop=1/u", "need swfilt, which the event turns off"),
    ("-e ibs_op//uH", "cannot tell host from guest"),
    ("-e ibs_op//u -c 128", "no period under 144"),
    ("-e ibs_op// -a", "whole CPUs"),
    ("-e ibs_op//k", "Watching the kernel"),
    ("-e ibs_op//u --phys-data", "physical addresses"),
])
def test_cause_and_hint(guest, work, arguments, cause):
    message = refusal(guest, work, arguments)
    assert cause in message
    follow_advice(guest, work, message)


def test_an_event_that_is_left_out_is_explained(guest, work):
    done = guest.run("perf record -Bo perf.data -e '{ibs_op/ldop=1/,ibs_op/stop=1/}:u' true",
                     cwd=work, user=USER, check=True)
    assert "refuses ibs_op/stop=1/" in done.stderr and "one counter" in done.stderr
    assert list(counts.summary(done.stderr)) == ["ibs_op/ldop=1/"]
    follow_advice(guest, work, done.stderr)


@pytest.mark.parametrize("event", ["ibs_fetch/ldop=1/u", "ibs_op//uH", "ibs_op//k"])
def test_the_hint_uses_the_name_of_this_perf(guest, work, event):
    (work / "perf-other").symlink_to("/run/bin/perf")
    done = guest.run(["./perf-other", "record", "-o", "perf.data", "-e", event, "true"], cwd=work,
                     user=USER)
    assert "\n    perf-other record -e " in done.stderr


def test_a_kernel_without_swfilt(guest, work):
    message = refusal(guest, work, "-e ibs_op//u", STOCK)
    assert "has no swfilt" in message
    follow_advice(guest, work, message)


def test_a_machine_without_ibs(stock_guest, work):
    message = refusal(stock_guest, work, "-e ibs_op//u")
    assert "This machine has no IBS" in message
    follow_advice(stock_guest, work, message)


def test_a_clock_in_place_of_a_precise_event_is_announced(stock_guest, work):
    done = stock_guest.run("perf record -B -o perf.data -e cycles:p true", cwd=work, check=True)
    assert "task-clock:p, which is not precise" in done.stderr


def test_debians_paranoid_level(stock_guest, work):
    setting = "/proc/sys/kernel/perf_event_paranoid"
    stock_guest.run(f"echo 3 >{setting}", check=True)
    try:
        message = refusal(stock_guest, work, "-e cpu-clock")
    finally:
        stock_guest.run(f"echo 2 >{setting}", check=True)
    assert "perf_event_paranoid is 3" in message
    assert "sudo sysctl kernel.perf_event_paranoid=2\n" in message
