# SPDX-License-Identifier: GPL-2.0
"""perf record --setup-filter, and filtering as an ordinary user."""

import random
import re
import subprocess
import time

import pytest

from support import PERF_UPSTREAM, TREE, USER, counts, pin
from support.live_filter import CASES, PAGES, RECORD, kept_regions, regions, samples
from support.pin import BPFFS, FOLDER, PIN_COMMAND, setup_filter

FAULTS = ["-d", "-e", "page-faults/period=1,name=f0/"]
# Root without the right to load BPF can still sample the kernel, and change its uid.
NO_BPF = ["setpriv", "--bounding-set=-bpf,-sys_admin"]


@pytest.fixture(scope="module")
def tools(new_folder):
    return pin.copy_tools(new_folder())


@pytest.fixture
def bare(tools):
    with pin.private_host(tools) as host:
        yield host


@pytest.fixture(scope="module")
def host(tools):
    with pin.private_host(tools) as machine, pin.pinned(machine):
        yield machine


def record(host, work, *options, command=("fault-origins",), user=USER, before=(), check=True):
    return host.run([*before, "perf", *RECORD, "-o", "perf.data", *["--all-user"] * bool(user),
                     *options, "--", *command], cwd=work, user=user, check=check)


def note(host, work):
    """What perf says as it filters without the pin."""
    done = record(host, work, *FAULTS, "--filter", "addr in 256M..511M")
    assert regions(work / "perf.data")["f0"] == "program"
    return done.stderr


def test_pin_status_unpin(bare, work):
    assert PIN_COMMAND in note(bare, work)
    assert "no filter is pinned\n" in setup_filter(bare, "status").stdout
    assert PIN_COMMAND in setup_filter(bare, "pin", user=USER).stderr

    for _ in range(2):
        setup_filter(bare, "pin", check=True)
    assert bare.run(f"stat -c '%a %n' {BPFFS} {FOLDER} {FOLDER}/*").stdout.split() == [
        "1711", BPFFS, "755", FOLDER,
        "644", f"{FOLDER}/gatekeeper_v1", "644", f"{FOLDER}/walker_v1"]
    assert f"is pinned in {FOLDER}" in setup_filter(bare, "status", user=USER, check=True).stdout
    assert "sudo perf record --setup-filter unpin" in setup_filter(bare, "unpin", user=USER).stderr

    for _ in range(2):
        setup_filter(bare, "unpin", check=True)
    status = setup_filter(bare, "status")
    assert status.returncode and "no filter is pinned\n" in status.stdout
    message = note(bare, work)
    assert "runs in perf" in message and "no filter is pinned." in message
    assert PIN_COMMAND in message


def test_the_hint_uses_the_name_of_this_perf(bare, work):
    """If this perf has another name, 'perf' may be upstream's, which pins a different filter."""
    (work / "perf-other").symlink_to(bare.tools / "perf")
    for words in (["record", "--setup-filter", "status"], ["record", "--setup-filter", "pin"],
                  ["record", "-o", "perf.data", *FAULTS, "--filter", "addr > 1", "true"],
                  ["check"]):
        done = bare.run(["./perf-other", *words], cwd=work, user=USER)
        assert "sudo perf-other record --setup-filter pin" in done.stdout + done.stderr


def test_the_commands_of_the_systemd_unit(bare):
    """A service starts in / with no HOME."""
    unit = (TREE / "tools/perf/util/sample-filter/record/perf-filter-pin.service.in").read_text()
    commands = dict(re.findall(r"^Exec(\w+)=@PERF@ (.*)", unit, re.M))
    for step, pinned in (("Start", True), ("Stop", False)):
        bare.run(f"env -i setpriv --no-new-privs {bare.tools}/perf {commands[step]}", check=True)
        status = setup_filter(bare, "status", user=USER)
        assert (status.returncode == 0) == pinned
        assert (f"is pinned in {FOLDER}" if pinned else "no filter is pinned") in status.stdout


@pytest.mark.parametrize("script, action, words", [
    ("true", "pinn", "use pin, unpin or status"),
    (f"mount -t tmpfs none {BPFFS}", "pin", f"sudo mount -t bpf none {BPFFS}"),
    (f"install -d -o {USER} {FOLDER}", "pin", "not a folder that root owns"),
    (f"ln -s /tmp {FOLDER}", "unpin", "not a folder that root owns")])
def test_setup_refusals(bare, script, action, words):
    bare.run(script, check=True)
    done = setup_filter(bare, action)
    assert done.returncode and words in done.stderr


@pytest.mark.parametrize("script, words", [
    (f"{PERF_UPSTREAM} record --setup-filter pin", "another version: upstream perf"),
    (f"perf record --setup-filter pin && cd {FOLDER} && mv walker_v1 walker_v2 && "
     "mv gatekeeper_v1 gatekeeper_v2", "another version: 2, not 1"),
    (f"perf record --setup-filter pin && cd {FOLDER} && rm gatekeeper_v1", "damaged"),
    (f"perf record --setup-filter pin && mv {FOLDER}/walker_v1 {BPFFS} && "
     f"perf record --setup-filter pin && mv {BPFFS}/walker_v1 {FOLDER}", "damaged")],
    ids=["upstream", "newer", "half", "two halves"])
def test_another_version_is_named_and_replaced(bare, work, script, words):
    bare.run(script, check=True)
    for message in (note(bare, work), setup_filter(bare, "status").stdout):
        assert words in message and PIN_COMMAND in message
    setup_filter(bare, "pin", check=True)
    assert bare.run(["ls", FOLDER]).stdout.split() == ["gatekeeper_v1", "walker_v1"]
    record(bare, work, *FAULTS, "--filter", "sym == in_child")
    assert regions(work / "perf.data")["f0"] == "child"


@pytest.mark.parametrize("text", CASES)
def test_each_kind_of_field(host, work, text):
    done = record(host, work, "-v", *FAULTS, "--filter", text, user=0, before=NO_BPF)
    assert "pinned BPF" in done.stderr
    assert kept_regions(work / "perf.data", done.stderr) == {"f0": CASES[text]}


def test_data_sym(host, work):
    record(host, work, *FAULTS, "--filter", "data_sym == program_bss")
    pages = {int(address, 16) >> 12 for address, in samples(work / "perf.data", "addr")}
    assert pages == set(range(min(pages), min(pages) + PAGES))


@pytest.mark.parametrize("sign, kept", [("==", "program"), ("!=", "")])
def test_a_fixed_period_need_not_be_in_the_samples(host, work, sign, kept):
    done = record(host, work, *FAULTS, "--filter", f"period {sign} 1, addr < 512M")
    assert kept_regions(work / "perf.data", done.stderr) == {"f0": kept}


def test_threads_are_filtered_and_each_event_has_its_counts(host, work):
    script = ("import mmap, threading\n"
              "def touch(): mmap.mmap(-1, 4096 * 300, mmap.MAP_SHARED)[::4096] = bytes(300)\n"
              "threading.Thread(target=touch).start()")
    done = record(host, work, "-e", "page-faults/period=1,name=none/u", "--filter", "addr == 1",
                  "-e", "minor-faults/period=1,name=all/u", "--filter", "addr != 1",
                  command=["python3", "-c", script])
    found = counts.summary(done.stderr)
    assert found["none"].kept == 0 and found["none"].dropped > 300 and found["all"].kept > 300


def test_a_set_of_1000_values(host, work):
    values = ", ".join(str(0x10000000 + 2 * 4096 * page) for page in range(1000))
    done = record(host, work, *FAULTS, "--filter", f"addr in {{{values}}}",
                  command=["touch-pages", "2500"])
    assert counts.only(done.stderr).kept == 1000


def page(number):
    return 0x10000000 + 4096 * number


@pytest.mark.parametrize("text, kept", [
    ("addr in {" + ", ".join(str(page(2 * n)) for n in range(1200)) + "}", 1200),
    (" || ".join(f"ip != {n} && addr == {page(n)}" for n in range(129)), 129),
    (" || ".join(f"comm ~ '*{n}*'" for n in [*range(17), "-pag"]), 2500)],
    ids=["ranges", "steps", "globs"])
def test_past_a_limit_perf_does_the_rest(host, work, text, kept):
    done = record(host, work, "-v", *FAULTS, "--filter", f"addr in 256M..1G, {text}",
                  command=["touch-pages", "2500"])
    assert counts.only(done.stderr).kept == kept
    assert re.search(r"^  addr in 268435456\S*: pinned BPF, \w+$", done.stderr, re.M)
    assert re.search(r"[:,] (then )?perf$", done.stderr, re.M)


def test_more_events_than_the_table_holds(host, work):
    done = record(host, work, "-v", *["-e", "cpu-clock", "--filter", "ip == 1"] * 64, *FAULTS,
                  "--filter", "addr in 256M..511M")
    assert regions(work / "perf.data")["f0"] == "program"
    assert done.stderr.count(": pinned BPF") == 64
    assert re.search(r"^  addr in .*: perf$", done.stderr, re.M)


def test_the_allocator_recipe_fits(host, work):
    done = record(host, work, "-v", "-e", "cpu-clock", "-c", "100000", "--filter",
                  'dso ~ "libc.so*" && (sym ~ "*alloc*" || sym ~ "*free*")',
                  command=["/usr/bin/python3", "-c", "for _ in range(10**6): bytes(1000)"])
    assert done.stderr.count(": pinned BPF, ") == 2
    names = {name for _, name in samples(work / "perf.data", "ip,sym")}
    assert "_int_free" in names and all(re.search("alloc|free", name) for name in names)


def test_killed_recordings_leave_nothing(host, work):
    argv = host.argv(["perf", *RECORD, "-o", "/dev/null", *FAULTS, "--filter", "addr > 1", "--",
                      "sh", "-c", "echo; exec cat"], work, USER)
    dice, startup = random.Random(1), 0.0
    for number in range(16):
        began = time.monotonic()
        with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as perf:
            if number % 4:
                time.sleep(dice.uniform(0, startup))
            else:
                assert perf.stdout.readline() == b"\n"
                startup = time.monotonic() - began
            assert number or pin.status_number(host, "tables in use") == 1
            perf.kill()
    assert pin.status_number(host, "tables in use") == 0
    record(host, work, *FAULTS, "--filter", "sym == in_library")
    assert regions(work / "perf.data")["f0"] == "library"


def test_upstream_shell_test_as_a_user(host, work):
    script = (TREE / "tools/perf/tests/shell/record_bpf_filter.sh").read_text()
    done = host.run(script, cwd=work, user=USER, check=True)
    assert done.stdout.count("[Success]") >= 4


def test_our_shell_tests_pass_for_a_user_without_the_pin(bare, work):
    for name in "record_filter_language.sh", "record_sample_counts.sh":
        bare.run((TREE / "tools/perf/tests/shell" / name).read_text(), cwd=work, user=USER,
                 check=True)


def test_our_shell_test(bare, work):
    done = bare.run(["sh", TREE / "tools/perf/tests/shell/record_filter_pin.sh"], cwd=work)
    assert done.returncode == 0, done.stdout + done.stderr
