# SPDX-License-Identifier: GPL-2.0
"""perf on the IBS model, typed as a user without capabilities would type it."""

import collections
import re
import shlex
import shutil

import pytest

from simulators import ibs
from support import PERF, PERF_UPSTREAM, TREE, USER, cbuild, counts, run


@pytest.fixture(name="app")
def app_fixture():
    return [cbuild.workload("loads-stores", "-fno-omit-frame-pointer"), "1000"]


def record(guest, work, arguments, app, tool="record", user=USER):
    # At perf's default rate, a guest on a busy host does little but take interrupts.
    rate = [] if "-c 1" in arguments else ["-F", "1000"]
    argv = ["perf", *tool.split(), "-o", "perf.data", "-B", *rate, *shlex.split(arguments), *app]
    return guest.run(argv, cwd=work, user=user, check=True)


def script(work, fields):
    return run(PERF, "script", "-f", "-F", fields, cwd=work, check=True).stdout


def attributes(work):
    return run(PERF, "evlist", "-fv", cwd=work, check=True).stdout.splitlines()[0]


def operations(work):
    return collections.Counter(re.findall(r"\|OP (\S+?)\|", script(work, "data_src")))


@pytest.mark.parametrize("event", ["ibs_op//u", "ibs_op//", "ibs_fetch//", "cycles:p"])
def test_a_user_gets_user_samples(guest, work, app, event):
    said = counts.only(record(guest, work, f"-e {event}", app).stderr)
    ips = [int(ip, 16) for ip in script(work, "ip").split()]
    assert said.kept == len(ips) > 20
    assert max(ips) < 1 << 47
    assert re.search(r"config2 }?: 0x1\b", attributes(work))
    assert "clock" not in attributes(work)


def test_the_default_event_is_ibs(guest, work, app):
    record(guest, work, "-d", app)
    assert operations(work)["LOAD"] > 0


def test_the_attributes_hold_all_that_was_asked_for(guest, work, app):
    done = record(guest, work, "-vv -d -W --data-page-size --code-page-size -e ibs_op/ldop=1/u",
                  app)
    opened = done.stderr.split("perf_event_attr:")
    ibs = [text for text in opened if re.search(r"config2 }? +0x3", text)]
    assert len(ibs) == 1, "the event opens at the first attempt"
    for word in ("LOST|DROPPED", "WEIGHT_STRUCT", "DATA_PAGE_SIZE", "CODE_PAGE_SIZE", "mmap2",
                 "sample_id_all", "exclude_kernel"):
        assert word in ibs[0]
    assert "exclude_guest" not in ibs[0].split("sys_perf_event_open")[0]
    assert "DROPPED" not in attributes(work)

    said = counts.only(done.stderr)
    assert said.dropped > 0
    assert operations(work)["LOAD"] + operations(work)["LOAD+STORE"] == said.kept
    assert list(counts.in_file(work / "perf.data", PERF_UPSTREAM).values()) == [said]


@pytest.mark.parametrize("option", ["-g", "--call-graph dwarf,1024"])
def test_a_user_gets_their_stacks(guest, work, app, option):
    record(guest, work, f"{option} -e ibs_op/ldop=1/", app)
    stacks = script(work, "ip,sym,dso")
    # A function without a frame of its own hides its caller from a walk of frame pointers.
    callers = "main " if "dwarf" in option else r"main |.*/libc\.so"
    assert re.search(rf"only_loads .*\n\s+\w+ ({callers})", stacks)
    assert "ffffffff8" not in stacks


@pytest.mark.parametrize("user", [0, USER])
def test_a_stack_unwinds_from_the_interrupt_and_not_from_the_op(guest, work, user):
    with ibs.replaying(guest):
        record(guest, work, "-c 100000 --call-graph dwarf", [cbuild.workload("ibs-late-interrupt")],
               user=user)
    assert run(PERF, "script", "-fGF", "ip,sym", cwd=work).stdout.split()[1::2] == ["returned"]
    assert re.search(r" interrupted\n.* main\n", script(work, "ip,sym"))


@pytest.mark.parametrize("option, precise", [("--call-graph=dwarf", False), ("-g", True)])
def test_the_default_event_avoids_ibs_where_skid_would_break_a_stack(guest, work, option, precise):
    guest.run(["perf", "record", "-BNo", "perf.data", "-F", "1000", "-e", "cycles:P", option,
               "true"], cwd=work, env={"PERF_TEST_STOCK_KERNEL": "1"}, check=True)
    assert ("precise_ip" in attributes(work)) == precise


@pytest.mark.parametrize("tool, expected", [("mem record", {"LOAD", "STORE"}),
                                            ("mem record -t load", {"LOAD"}),
                                            ("mem record -t store", {"STORE"}),
                                            ("c2c record", {"LOAD", "STORE"})])
def test_memory_tools_record_only_memory_ops(guest, work, app, tool, expected):
    record(guest, work, "", app, tool)
    assert set(operations(work)) - {"LOAD+STORE"} == expected


def test_a_memory_profile_for_pprof_has_no_drop_counts(guest, work, app):
    said = counts.only(record(guest, work, "--no-drop-counts", app, "mem record").stderr)
    assert said.kept and said.dropped
    assert list(counts.in_file(work / "perf.data").values()) == [(said.kept, 0, said.lost)]


def test_ldlat_keeps_the_slow_loads_and_the_stores(guest, work):
    kept = [ibs.op(0x1000, load=True, level="l2", latency=50),
            ibs.op(0x2000, load=True, level="ram", latency=3000),
            ibs.op(0x3000, store=True),
            ibs.op(0x4000, load=True, store=True)]
    dropped = [ibs.op(0x5000, load=True, level="l2", latency=49), ibs.op(0x6000, load=True),
               ibs.op(0x7000)]
    with ibs.replaying(guest):
        done = record(guest, work, "--ldlat 50", ibs.player(work, kept + dropped), "mem record")
    assert script(work, "ip").split() == ["1000", "2000", "3000", "4000"]
    assert counts.only(done.stderr) == (len(kept), len(dropped), 0)


@pytest.mark.parametrize("options", ["-e '{cpu-clock,page-faults}:Su'", "-s -e cpu-clock:u",
                                     "-z -e ibs_op/stop=1/u"])
def test_upstream_reads_the_recording(guest, work, app, options):
    record(guest, work, options, app)
    ours, theirs = (run(perf, "script", "-f", "-F", "tid,time,period,event,ip", cwd=work,
                        check=True) for perf in (PERF, PERF_UPSTREAM))
    assert ours.stdout.count("\n") > 5
    assert theirs.stdout == ours.stdout
    assert "lost" not in theirs.stderr.lower()


def test_upstream_reads_the_pipe(guest, work, app):
    done = guest.run(["sh", "-c", 'perf record -F1000 -o - -e ibs_op/ldop=1/u "$@" >pipe',
                      "-", *app], cwd=work, user=USER, check=True)
    read = run(PERF_UPSTREAM, "script", "-F", "tid", "-i", "-", input=(work / "pipe").read_bytes(),
               text=False, check=True)
    assert len(read.stdout.split()) == counts.only(done.stderr).kept > 0


def test_the_case_in_perf_test(guest, stock_guest):
    script = TREE / "tools/perf/tests/shell/record_ibs_filters.sh"
    guest.run([script], user=USER, check=True)
    skipped = stock_guest.run([script])
    assert skipped.returncode == 2 and "no IBS driver" in skipped.stdout


@pytest.mark.parametrize("case", ["basic", "C0", "dummy-C0"])
def test_upstream_s_attribute_tests_allow_for_swfilt_and_drop_counts(guest, work, case):
    tests = TREE / "tools/perf/tests/shell"
    # Upstream's files expect the size of the kernel's structure, which perf's copy lags behind.
    for file in shutil.copytree(tests / "attr", work / "attr").iterdir():
        file.write_text(re.sub(r"(?m)^size=\d+$", "size=*", file.read_text()))
    done = guest.run(["/usr/bin/python3", tests / "lib/attr.py", "-v", "-d", work / "attr",
                      "-p", PERF, "-t", f"test-record-{case}"], cwd=work, check=True)
    assert "running" in done.stderr and "unsupp" not in done.stderr


def test_perf_records_on_an_unpatched_kernel(stock_guest, work):
    app = [cbuild.workload("touch-pages"), "100"]
    done = record(stock_guest, work, "-g -c 1 -e page-faults", app)
    assert counts.only(done.stderr).kept >= 100
    done = record(stock_guest, work, "-c 1 -e page-faults -d "
                  "--filter 'addr >= 0x10000000, addr < 0x1000a000'", app, user=0)
    assert counts.only(done.stderr).kept == 10
    assert counts.only(done.stderr).dropped >= 90
