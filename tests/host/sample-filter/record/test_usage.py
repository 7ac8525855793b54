# SPDX-License-Identifier: GPL-2.0
"""What perf record says about a filter: errors, notes, help, -v and the limits."""

import re

import pytest

from support import PERF, cbuild, counts, live_filter, run
from support.live_filter import RECORD, verifier_steps


def record(work, *options, **more):
    return run(PERF, *RECORD, *options, "-o", "perf.data", "touch", "ran", cwd=work, **more)


@pytest.mark.parametrize("text, says", [
    ("mem_opp == load", "Error: --filter: unknown field 'mem_opp'\n    mem_opp == load\n"
     "    ^~~~~~~ did you mean 'mem_op'? '--filter help' lists the fields\n"),
    ("cgroup == /no/such", "no such cgroup: '/no/such'"),
    ("uid == no-such-user", "no such user: 'no-such-user'"),
    ("gid in {0, nogroupp}", "no such group: 'nogroupp'"),
    ("sym == libc.so.6:maloc", "did you mean 'malloc'?"),
    ("sym == nowhere_at_all", "no such symbol: 'nowhere_at_all'"),
    ("data_sym == libnone.so:x", "no such program or library: 'libnone.so'"),
    ("dso == /no/such.so", "no such program or library"),
    ("reg.x99 == 1", "unknown register 'x99'"),
    ("ibs.dc_miss", "none of the events has 'ibs.dc_miss'"),
    ("period > 1ms", "a time only on cpu-clock"),
    ("comm == %s%n, %s", "unexpected character '%'"),
    pytest.param("ip," * 4096 + "ip", "the limit is 4096", id="tests"),
    pytest.param("(" * 65 + "ip" + ")" * 65, "the limit is 64", id="depth"),
    pytest.param("ip" + " " * 65535, "the limit is 64 KiB", id="text"),
])
def test_a_mistake_stops_everything(work, text, says):
    (work / "perf.data").write_text("precious")
    done = record(work, "-e", "page-faults", "--filter", text)
    assert done.returncode and says in done.stderr
    assert [path.name for path in work.iterdir()] == ["perf.data"]
    assert (work / "perf.data").read_text() == "precious"


def test_the_limits_hold_for_all_options_together(work):
    done = record(work, "-e", "page-faults", *["--filter", "ip," * 2048 + "ip"] * 2)
    assert done.returncode and "the limit is 4096 tests" in done.stderr


@pytest.mark.parametrize("options", [["-e", "cpu-clock", "--filter", "pid == 1"],
                                     ["--filter", "pid == 1"]])
def test_stat_refuses(work, options):
    done = run(PERF, "stat", *options, "touch", "ran", cwd=work)
    assert done.returncode and "sample filters need sampling" in done.stderr
    assert not (work / "ran").exists()


@pytest.mark.parametrize("text, bit, option", [
    ("cpu >= 0, cpu < 9999", "CPU", "--sample-cpu"), ("mem_op != load", "DATA_SRC", "-d"),
    ("weight < 100", "WEIGHT", "-W"), ("ins_lat < 9", "WEIGHT_STRUCT", "-W"),
    ("raw.size", "RAW", "-R"), ("reg.ax != 5", "REGS_INTR", "--intr-regs"),
    ("cgroup != /", "CGROUP", "--all-cgroups"), ("id", "ID", "--sample-identifier"),
    ("data_pgsz < 1G", "DATA_PAGE_SIZE", "--data-page-size"),
])
def test_a_field_is_turned_on_with_one_note(work, text, bit, option):
    done = record(work, "-e", "page-faults", "--filter", text, check=True)
    (note,) = [line for line in done.stderr.splitlines() if "PERF_SAMPLE_" in line]
    assert f"PERF_SAMPLE_{bit} " in note and option in re.findall(r"[\w-]+", note)
    attributes = run(PERF, "evlist", "-v", cwd=work, check=True).stdout
    stored = "WEIGHT_STRUCT" if option == "-W" else bit  # -W prefers the struct, which has 'weight'
    assert stored in attributes.split("sample_type: ")[1].split(",")[0].split("|")


@pytest.mark.parametrize("options", [["-W", "--filter", "weight > 100"],
                                     ["-c", "7", "--filter", "period == 7"]])
def test_no_note_for_what_is_there(work, options):
    assert "PERF_SAMPLE_" not in record(work, "-e", "page-faults", *options, check=True).stderr


def test_group_reading_gets_a_warning(work):
    done = record(work, "-e", "{cpu-clock,page-faults}:S", "--filter", "cpu < 9999", check=True)
    assert done.stderr.count("also carries the counts of those that were dropped") == 1


def test_help(work):
    done = record(work, "--filter", "help", check=True)
    for word in ("  mem_lvl ", " l2_mhb ", "  reg.NAME ", "  raw.u64[N] ", "  ibs.dc_miss_lat "):
        assert word in done.stdout
    assert not list(work.iterdir())


def test_verbose_says_what_runs_each_part(work):
    done = record(work, "-v", "-e", "cpu-clock:u", "--filter", "MODE=user, period>1 ms or not pid",
                  check=True)
    assert ("filter on cpu-clock:u: mode == user && (period > 1000000ns || !pid)\n"
            "  mode == user: always true on this event\n"
            "  period > 1000000ns || !pid: compiled BPF, ") in done.stderr


def test_the_default_event_is_filtered(work):
    said = counts.only(record(work, "--filter", "pid == 1", "-c", "10000", check=True).stderr)
    assert said.kept == 0 and said.dropped > 0


@pytest.mark.parametrize("text, reads", [("pid == 1 || comm == a || ip < 5", False),
                                         ("weight > 1", True)])
def test_btf_is_read_only_when_needed(work, text, reads):
    done = run("strace", "-e", "trace=openat", PERF, *RECORD, "-o", work / "perf.data", "--filter",
               text, "-e", "page-faults,cpu-clock", "true", check=True)
    assert ("/sys/kernel/btf/vmlinux" in done.stderr) == reads


@pytest.mark.parametrize("kind", live_filter.LARGEST)
def test_the_largest_filters_load(work, kind):
    done = record(work, "-v", "-e", "page-faults:u", "--filter", live_filter.largest(kind),
                  check=True)
    assert 200 < verifier_steps(done.stderr)[0] < 300_000 and "Note: --filter: " not in done.stderr


def test_a_glob_that_is_too_long_for_the_kernel(work):
    (work / ("x" * 70)).write_bytes(cbuild.workload("touch-pages").read_bytes())
    (work / ("x" * 70)).chmod(0o755)
    done = run(PERF, *RECORD, "-o", "perf.data", "-e", "page-faults/period=1/u", "--filter",
               f"dso ~ '*{'x' * 64}', addr in 256M..1G", "./" + "x" * 70, "9", cwd=work, check=True)
    assert counts.only(done.stderr).kept == 9
