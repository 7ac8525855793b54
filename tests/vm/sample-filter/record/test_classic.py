# SPDX-License-Identifier: GPL-2.0
"""Filters as classic BPF, for a user with no capabilities and nothing pinned."""

import re

import pytest

from simulators import ibs
from support import USER, cbuild, counts, live_filter, pin, run
from support.live_filter import PAGES, RECORD, USER_CASES, fault_events, kept_regions, samples

pytestmark = live_filter.needs_classic


def record(guest, work, *arguments, user=USER, before=()):
    return guest.run([*before, "perf", *RECORD, "-v", "-o", "perf.data", "--all-user", *arguments],
                     cwd=work, user=user, check=True).stderr


def stages(said):
    return re.findall(r"^  .*: (\w+ BPF, \w+|perf$|the PMU)", said, re.M)


def test_the_slow_loads_of_one_function(guest, work):
    program = cbuild.workload("loads-stores", "-no-pie", name="loads-stores-fixed")
    symbols = {name: int(address, 16) for address, name in
               re.findall(r"(\w+) T (\w+)", run("nm", program, check=True).stdout)}
    ops = [ibs.op(symbols[function] + 1, load=True, addr=0x1000 + latency, level=level,
                  latency=latency)
           for function in ("only_loads", "only_stores", "main")
           for level, latency in (("l1", 0), ("l2", 20), ("ram", 200), ("ram", 201), ("ram", 900))]
    with ibs.replaying(guest):
        ibs.queue(guest, work, ops)
        said = guest.run(["perf", *RECORD, "-v", "-o", "perf.data", "-g", "-d", "-e", "ibs_op//u",
                          "--filter", "sym == only_loads && ibs.dc_miss && weight > 200",
                          program, "400"], cwd=work, user=USER, check=True).stderr

    assert stages(said) == ["classic BPF, early"] * 3
    assert counts.only(said) == (2, len(ops) - 2, 0)
    assert "by perf" not in said
    assert [words[0] for words in samples(work / "perf.data", "addr")] == ["10c9", "1384"]


def test_every_kind_of_field(guest, work):
    said = record(guest, work, "-d", *fault_events(USER_CASES), live_filter.workload())
    found = kept_regions(work / "perf.data", said)
    assert {text: found[f"f{number}"] for number, text in enumerate(USER_CASES)} == USER_CASES
    assert set(stages(said)) == {"classic BPF, early", "classic BPF, late"}


def test_the_kernel_drops_by_library_and_by_symbol(guest, work):
    texts = ["dso == libfault-library.so", "sym == in_library", "sym == in_program"]
    said = record(guest, work, "-d", "-T", *fault_events(texts), live_filter.workload())
    # Each event drops the kernel's faults, so a drop by perf would be told apart from those.
    assert "by perf" not in said
    assert all(count.dropped > 5 * PAGES for count in counts.summary(said).values())


def test_a_pid_and_a_user_namespace(guest, work):
    said = record(guest, work, "-d", *fault_events(["pid == 3, tid == 3, uid == 7"]),
                  live_filter.workload(),
                  before=["unshare", "--map-user=7", "--map-group=7", "--pid", "--fork",
                          "--mount-proc"])
    assert live_filter.regions(work / "perf.data")["f0"] == "child"
    assert stages(said) == ["classic BPF, early"] * 3


# More addresses than a program has room for; every other page of one region is among them.
TOO_MANY = "addr in {%s}" % ",".join(str(0x10000000 + 8192 * page) for page in range(4000))


def test_what_does_not_fit_is_left_to_perf(guest, work):
    with pin.pinned(guest):
        said = record(guest, work, "-d", *fault_events([f"comm ~ '*-pag?s' && {TOO_MANY}"]),
                      cbuild.workload("touch-pages"), "8000")
    assert counts.only(said).kept == 4000
    assert re.search(r"dropped \d+ by .*kernel's filter, \d+ by perf", said)
    assert "pinned" not in said and "Note: --filter:" not in said


def test_the_test_of_uid_is_not_what_is_left_out(guest, work):
    """perf could not make it, for a user who is root of a namespace."""
    text = "".join(f"(addr != {n} || ip == {n})," for n in range(1, 700)) + "uid == 7"
    said = record(guest, work, "-d", *fault_events([text]), "true",
                  before=["unshare", "--map-user=7", "--map-group=7"])
    assert re.search(r"^  uid == 7: classic BPF, .*\)$", said, re.M) and ", then perf" in said


OVERLAY = """
here=$(mktemp -d) && chmod 755 $here && mount -t tmpfs none $here && cd $here
mkdir lower upper work merged && cp -a "$0"/*fault-* lower
mv lower/libfault-library.so lower/old-name
mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work,metacopy=on none merged
mv merged/old-name merged/libfault-library.so
cd "$OLDPWD" && exec "$@" $here/merged/fault-origins
"""


def test_programs_on_overlayfs(guest, work):
    """The library's data is in a file of another name."""
    texts = {"dso == libfault-library.so": "library", "sym == in_library": "library",
             "sym == in_program": "program", "dso != libfault-plugin.so": "program library child"}
    said = record(guest, work, "-d", *fault_events(texts), user=0,
                  before=["unshare", "--mount", "sh", "-ec", OVERLAY, live_filter.workload().parent,
                          "setpriv", f"--reuid={USER}", f"--regid={USER}", "--clear-groups"])
    assert list(kept_regions(work / "perf.data", said).values()) == list(texts.values())
    assert stages(said) == ["classic BPF, early"] * len(texts)


def test_a_thread_that_exits_while_events_are_opened(guest, work):
    """The last thread's descriptor is then in perf's array twice."""
    shim = cbuild.workload("gone-thread", "-shared", "-fPIC")
    done = guest.run(f"""
        cd $(mktemp -d) && mkfifo go over
        sleep 1000 & gone=$!
        taskset 1 sh -c 'read x <go; {cbuild.workload("touch-pages")} 1000; echo >over' &
        GONE=$gone LD_PRELOAD={shim} perf {" ".join(RECORD)} -o {work}/perf.data -p $gone,$! \\
            -d -c1 -e page-faults/name=some/u --filter 'addr < 0x10004000' -m1 \\
            -e page-faults/name=all/u -- sh -c 'kill -STOP $PPID; echo >go; read x <over
                                                kill -CONT $PPID'
        kill $gone""", cwd=work, user=USER, check=True)
    found = counts.summary(done.stderr)
    assert "Ignored open failure" in done.stderr
    assert 996 <= found["some"].dropped < 1500 and 500 < found["all"].lost < 1500
    assert counts.in_file(work / "perf.data")["all"].lost == found["all"].lost


def test_root_takes_it_only_to_spare_reading_btf(guest, work):
    texts = ["ip > 1", "weight > 1", "sym == in_program", f"weight == 0 && {TOO_MANY}"]
    said = record(guest, work, "-d", *fault_events(texts), live_filter.workload(), user=0)
    assert [stage.split()[0] for stage in stages(said)] == [
        "compiled", "classic", "classic", "compiled", "compiled"]


def test_not_where_the_kernel_would_not_count_its_drops(guest, work):
    said = record(guest, work, "-d", "-c1", "-e", "{page-faults,minor-faults}:S", "--filter",
                  "addr in 0x10000000..0x1fffffff", live_filter.workload())
    assert stages(said) == ["perf"]
    count = counts.in_order(said)[0]
    assert count.kept == PAGES and count.dropped > 3 * PAGES

    whole = (work / "perf.data").read_bytes()
    done = guest.run(["unshare", "--map-user=7", "--map-group=7", "perf", *RECORD, "-e",
                      "{page-faults,minor-faults}:Su", "--filter", "uid == 7", "-o", "perf.data",
                      "true"], cwd=work, user=USER)
    assert "samples hold no ids" in done.stderr and (work / "perf.data").read_bytes() == whole


@pytest.mark.patched_foreign
def test_arm64(arm64_guest, work):
    text = "reg.sp < 0x8000000000000000 && (sym in {in_program, in_plugin} || comm ~ '*c?ild*')"
    said = record(arm64_guest, work, "-d", *fault_events([text]), live_filter.workload("arm64"))
    assert live_filter.regions(work / "perf.data")["f0"] == "program plugin child"
    assert stages(said) == ["classic BPF, early"] * 2
