# SPDX-License-Identifier: GPL-2.0
"""--filter on recordings: every field, every command, every form of a recording."""

import random
import re

import pytest

from oracles.equivalence import fault_workload
from simulators import s390
from simulators.perf_data import FEATURE, Event, Recording
from support import PERF, PERF_UPSTREAM, TREE, counts, run, s390_perf
from support.file_filter import ips, listed_fields, rows, script
from support.s390_perf import perf

VALUES = ("addr", "period", "raw", "weights", "data_src", "txn", "regs", "phys_addr", "cgroup",
          "data_pgsz", "code_pgsz")
TEXT, LIBRARY = 0x400000, 0x7f0000000000
LOAD, STORE, L1, RAM, HITM = 2, 4, 1 << 33, 13 << 33, 16 << 19
COUNT = 120
FORMS = {"file": ("<", False), "pipe": ("<", True), "big-endian": (">", False),
         "big-endian pipe": (">", True)}

# Each filter, and whether it must keep a sample, given a sample's values.
CASES = {
    "ip >= 0x7f0000000000": lambda s: s["ip"] >= LIBRARY,
    "id == 1": lambda s: True,
    "pid == 20 && tid != 21": lambda s: s["tid"] == 20,
    "cpu in {1, 3}": lambda s: s["cpu"] % 2,
    "time in 1.00003s..1000060us": lambda s: 1_000_030_000 <= s["time"] <= 1_000_060_000,
    "addr & 0x40 || period > 1k": lambda s: s["addr"] & 64 or s["period"] > 1000,
    "weight > 200, ins_lat < 5, weight3 != 1": lambda s: (
        s["weights"][0] > 200 and s["weights"][1] < 5 and s["weights"][2] != 1),
    "txn && phys_addr < 2G": lambda s: s["txn"] and s["phys_addr"] < 2 << 30,
    "data_pgsz == 2MiB || code_pgsz > 4k": lambda s: (
        s["data_pgsz"] == 2 << 20 or s["code_pgsz"] > 4096),
    "mem_op == load && mem_lvl > l1": lambda s: s["data_src"] & LOAD and s["data_src"] >> 33 == 13,
    "mode == kernel": lambda s: s["mode"] == "kernel",
    "reg.sp > 5": lambda s: s["regs"] and s["regs"][1] > 5,
    "reg.ax != 3": lambda s: not s["regs"] or s["regs"][0] != 3,
    "raw.size == 12 && raw.u32[4] > 7 && raw.u8[12] != 1": lambda s: s["word"] > 7,
    "cgroup == /shop/web": lambda s: s["cgroup"] == 8,
    "comm == 'web worker'": lambda s: s["tid"] == 21,
    "comm == db": lambda s: s["pid"] == 10 and s["time"] < 1_000_050_500 or s["pid"] == 11,
    "comm == swapper && cpu > 0": lambda s: s["pid"] == 0 and s["cpu"],
    "dso == libz.so.1": lambda s: s["ip"] >= LIBRARY and s["pid"] == 20 and s["mode"] == "user",
    "dso ~ '/opt/*' || cpu == 0": lambda s: (
        s["ip"] < LIBRARY and s["pid"] in (10, 11) and s["mode"] == "user" or s["cpu"] == 0),
}


def example(order="<"):
    """A recording and its samples. The file has them out of order, as that of several CPUs has."""
    rng = random.Random(6)
    recording = Recording([Event("loads", VALUES, regs_mask=0x81)], order)
    recording.cgroup(7, "/shop")
    recording.cgroup(8, "/shop/web")
    for pid, tid, name in (10, 10, "db"), (20, 20, "web"), (20, 21, "web worker"):
        recording.comm(pid, tid, name)
    recording.mmap(10, "/opt/db", TEXT, 0x1000)
    recording.mmap(20, "/lib/libz.so.1", LIBRARY, 0x1000)

    samples = []
    for number in range(COUNT):
        (pid, tid), word = rng.choice([(0, 0), (10, 10), (11, 11), (20, 20), (20, 21)]), number % 16
        samples.append(dict(
            ip=rng.choice([TEXT, LIBRARY]) + number, pid=pid, tid=tid, cpu=rng.randrange(4),
            time=1_000_000_000 + 1000 * number, addr=0x1000 + 32 * rng.randrange(8),
            mode=rng.choice(["user", "user", "kernel"]), period=rng.choice([1000, 1001]),
            weights=(rng.randrange(400), rng.randrange(9), rng.randrange(3)), word=word,
            raw=recording.pack("3I", 0, word, 0), txn=rng.randrange(2),
            cgroup=rng.choice([7, 8, 9]),
            data_src=rng.choice([LOAD, STORE, LOAD | STORE]) | rng.choice([L1, RAM]) | HITM,
            regs=rng.choice([(), (3, 9), (4, 5)]), phys_addr=rng.randrange(4 << 30),
            data_pgsz=rng.choice([4096, 2 << 20]), code_pgsz=rng.choice([4096, 4096, 1 << 30])))
    for sample in sorted(samples, key=lambda sample: sample["cpu"]):
        recording.sample(**sample)
    recording.fork(10, 11, 999_999_999)
    recording.comm(10, 10, "renamed", 1_000_050_500)
    recording.round()
    return recording, samples


def wanted(samples, text):
    return [sample["ip"] for sample in samples if CASES[text](sample)]


@pytest.fixture(params=FORMS)
def form(request, tmp_path):
    """The example in one form: its path, whether it is to be piped, and its samples."""
    order, pipe = FORMS[request.param]
    recording, samples = example(order)
    return recording.write(tmp_path / "in.data", pipe), pipe, samples


@pytest.fixture
def plain(tmp_path):
    recording, samples = example()
    return recording.write(tmp_path / "in.data"), samples


@pytest.fixture(scope="module")
def faults(new_folder):
    """Records the page faults of the workload, with more options."""
    def record(*options, event="page-faults:u"):
        path = new_folder() / "perf.data"
        run(PERF, "record", "-o", path, "-N", "--no-bpf-event", "-e", event, "-c1", "-d", *options,
            "--", *fault_workload(), check=True)
        return path
    return record


def test_each_field_keeps_the_right_samples(form):
    path, pipe, samples = form
    for text in CASES:
        assert 0 < len(wanted(samples, text)) < COUNT or text == "id == 1"
        assert ips(path, text, pipe=pipe) == wanted(samples, text), text


def test_several_filters_are_anded(plain):
    path, samples = plain
    first, second = "cpu in {1, 3}", "comm == db"
    expected = [ip for ip in wanted(samples, first) if ip in wanted(samples, second)]
    assert expected and ips(path, first, second) == expected


@pytest.mark.parametrize("text", ["cpu in {1, 3}", "comm == db", "cgroup == /shop/web"])
def test_every_command_filters(form, text):
    path, pipe, samples = form
    kept = len(wanted(samples, text))

    def output(*words):
        return perf(*words, "--filter", text, path=path, pipe=pipe).stdout

    for words in ("report", "-n", "-s", "cpu"), ("mem", "report", "-s", "cpu"):
        report = output(*words, "--stdio")
        assert sum(int(row[1]) for row in rows(report)) == kept
        assert f"# Dropped samples: {COUNT - kept}\n" in report
    assert re.search(rf"Total records +: +{kept}\n", output("c2c", "report", "--stdio"))
    assert len(rows(output("mem", "report", "-D"))) == kept
    for command in "report", "annotate":
        assert output(command, "-D").count("PERF_RECORD_SAMPLE") == kept
    stats = output("report", "--stats")
    assert re.findall(r" SAMPLE events: +(\d+)", stats) == [str(kept)] * 2
    assert re.search(rf"DROPPED_SAMPLES events: +{COUNT - kept}\n", stats)
    assert f"dropped {COUNT - kept} samples" in output("script", "--show-lost-events")


@pytest.mark.parametrize("pipe_out", [False, True])
@pytest.mark.parametrize("text", ["cpu in {1, 3}", "comm == db"])
def test_stock_perf_reads_what_inject_keeps(form, tmp_path, text, pipe_out):
    path, pipe, samples = form
    out = tmp_path / "out.data"
    done = perf("inject", "--filter", text, "-o", "-" if pipe_out else out, path=path, pipe=pipe)
    if pipe_out:
        out.write_bytes(done.raw)

    fields, kept = "comm,pid,tid,cpu,time,ip,dso,addr,weight", len(wanted(samples, text))
    assert ips(out, binary=PERF_UPSTREAM) == wanted(samples, text)
    assert script(out, fields, binary=PERF_UPSTREAM) == script(path, fields, text, pipe=pipe)
    assert list(counts.in_file(out, PERF_UPSTREAM).values()) == [(kept, COUNT - kept, 0)]
    assert out.stat().st_size < path.stat().st_size
    assert sorted(file.name for file in tmp_path.iterdir()) == ["in.data", "out.data"]


def test_inject_writes_through_a_link(plain, tmp_path):
    (path, samples), text = plain, "cpu in {1, 3}"
    link, target = tmp_path / "link", tmp_path / "target"
    target.touch()
    link.symlink_to(target)
    perf("inject", "--filter", text, "-o", link, path=path)
    assert link.is_symlink() and ips(target) == wanted(samples, text)

    done = perf("inject", "--filter", "uid == 0", "-o", link, path=path, check=False)
    assert done.returncode and "only while recording" in done.stderr
    assert link.is_symlink() and ips(target) == wanted(samples, text)


@pytest.mark.parametrize("ends", [[32, 33], []], ids=["newer", "older"])
def test_c2c_on_the_pipe_of_another_perf(tmp_path, ends):
    recording, _ = example()
    path = recording.write(tmp_path / "in.data", pipe=True)
    ours, theirs = (b"".join(recording.record(FEATURE, recording.pack("Q", end)) for end in numbers)
                    for numbers in ([32], ends))
    path.write_bytes(path.read_bytes().replace(ours, theirs))
    done = perf("c2c", "report", "--stdio", path=path, pipe=True, check=bool(ends))
    if ends:
        assert re.search(rf"Total records +: +{COUNT}\n", done.stdout)
    else:
        assert done.returncode and "does not describe the machine" in done.stderr


def test_drop_counts_add_up_by_event(tmp_path):
    recording = Recording([Event("plain"), Event("weighed", ("weight",))])
    for number in range(10):
        recording.sample(number % 2, ip=number, time=1 + number, weight=number << 32)
    path, out = recording.write(tmp_path / "in.data"), tmp_path / "out.data"

    assert ips(path, "weight > 0x300000000") == [5, 7, 9]
    assert ips(path, "weight != 0x300000000") == [0, 1, 2, 4, 5, 6, 7, 8, 9]
    perf("inject", "--filter", "ip > 2", "-o", out, path=path)
    perf("inject", "--filter", "ip < 8", "-o", out, path=out)
    assert counts.in_file(out) == {"plain": (2, 3, 0), "weighed": (3, 2, 0)}
    assert len(ips(tmp_path / "out.data.old")) == 7


@pytest.mark.parametrize("command", ["report", "script", "annotate", "inject -o /dev/null",
                                     "mem report", "mem report -D", "c2c report --stdio"])
def test_a_filter_that_keeps_nothing_says_so(plain, command):
    done = perf(*command.split(), "--filter", "pid == 12345", path=plain[0])
    assert done.stderr.count(f"kept nothing: all {COUNT} samples were dropped") == 1


@pytest.mark.parametrize("pipe", [False, True])
@pytest.mark.parametrize("command", ["report", "script", "annotate", "inject -o out.data",
                                     "mem report", "mem report -D", "c2c report"])
def test_a_missing_field_is_refused_before_any_output(tmp_path, command, pipe):
    recording = Recording([Event("cycles", ("addr", "data_src"))])
    recording.sample(ip=1, time=1)
    path = recording.write(tmp_path / "in.data", pipe)
    (tmp_path / "out.data").write_text("earlier")

    done = perf(*command.split(), "--filter", "weight > 1", path=path, pipe=pipe, check=False,
                cwd=tmp_path)
    assert done.returncode == 129 and not rows(done.stdout)
    assert done.stderr == ("Error: --filter: the recording has no 'weight' (PERF_SAMPLE_WEIGHT)\n"
                           "    weight > 1\n    ^~~~~~ record with 'perf record -W'\n")
    assert (tmp_path / "out.data").read_text() == "earlier"
    assert sorted(file.name for file in tmp_path.iterdir()) == ["in.data", "out.data"]


@pytest.mark.parametrize("text, ends", [("ip > 0", True), ("weight > 1", False)])
def test_a_script_is_not_ended_after_a_refusal(tmp_path, text, ends):
    recording = Recording([Event("cycles")])
    recording.sample(ip=1, time=1)
    (tmp_path / "s.py").write_text("def process_event(e): pass\n"
                                   "def trace_end(): open('result', 'w')\n")
    done = perf("script", "-s", "s.py", "--filter", text, check=False, cwd=tmp_path, pipe=True,
                path=recording.write(tmp_path / "in.data", True))
    assert (done.returncode, (tmp_path / "result").exists()) == (0 if ends else 129, ends)


@pytest.mark.parametrize("text, words", [
    ("mem_op == load", "perf record -d'"), ("data_sym == x", "perf record -d'"),
    ("raw.u8[0]", "perf record -R'"), ("reg.ax", "perf record --intr-regs=ax'"),
    ("cgroup == /", "--all-cgroups'"), ("phys_addr", "--phys-data'"),
    ("uid == 0", "only while recording"), ("ibs.dc_miss", "a field of ibs_op"),
    ("reg.x0", "unknown register"), ("period > 1ms", "only on cpu-clock"),
    ("mem_opp == load", "did you mean 'mem_op'?")])
def test_what_a_recording_cannot_answer_is_explained(tmp_path, text, words):
    recording = Recording([Event("cycles")])
    recording.round()
    done = perf("script", "--filter", text, path=recording.write(tmp_path / "in"), check=False)
    assert done.returncode == 129 and words in done.stderr


def test_help_needs_no_recording(tmp_path):
    assert {"comm", "reg.NAME", "ibs.dc_miss"} < set(listed_fields())
    for command in "report", "annotate", "inject", "mem report", "c2c report":
        done = run(PERF, *command.split(), "--filter", "help", cwd=tmp_path, check=True)
        assert "ibs.dc_miss" in done.stdout


def test_verbose_shows_what_was_understood(plain):
    done = perf("script", "-v", "--filter", "NOT cpu=1 or pid>2k", path=plain[0])
    assert re.search(r"filter: .*cpu == 1.* \|\| pid > 2000.*\nfilter: the evaluator", done.stderr)


def test_registers_and_modes_are_those_of_the_recording(tmp_path):
    recording = Recording([Event("cycles", ("regs",), regs_mask=1 | 1 << 30)], arch="aarch64")
    for number, mode in enumerate(["user", "hv", "guest-kernel", "guest-user"]):
        recording.sample(ip=number, time=1 + number, mode=mode, regs=(number, 9 - number))
    path = recording.write(tmp_path / "in.data")
    assert ips(path, "reg.x0 == 1 || reg.x30 == 9") == [0, 1]
    for text, kept in ("mode == guest", 2), ("mode == hv", 1):
        perf("inject", "--filter", text, "-o", tmp_path / "out.data", path=path)
        assert counts.in_file(tmp_path / "out.data") == {"cycles": (kept, 4 - kept, 0)}


def test_symbols_follow_libraries_dlopen_and_exec(faults):
    path = faults()
    everything = script(path, "ip,sym,dso")
    for name in "first_touch", "library_touch", "plugin_touch", "second_touch":
        expected = [sample for sample in everything if sample[1] == name]
        assert len(expected) >= 12 and script(path, "ip,sym,dso", f"sym == {name}") == expected
    assert len(ips(path, "sym == 'faults-second:touch_fixed'")) == 6
    # Once in each of the two programs, or in a program and its child.
    for name in "first_data", "first_bss", "library_data", "library_bss", "plugin_bss":
        assert len(ips(path, f"data_sym == {name} && sym ~ '*_touch'")) == 12, name


def test_annotate_counts_only_the_kept_samples(faults):
    done = perf("annotate", "--stdio", "--filter", "data_sym == plugin_bss", path=faults())
    assert re.findall(r"Disassembly of (\S+) .*\((\d+) samples", done.stdout, re.I) == [
        ("plugin.so", "12")]


@pytest.mark.parametrize("options, pipe", [
    (["-z"], False), (["-z"], True), (["--threads"], False),
    (["-z", "-m1", "--realtime=1", "--call-graph=dwarf,64"], False)])
def test_compressed_and_threaded_recordings(faults, tmp_path, options, pipe):
    path, out, text = faults(*options), tmp_path / "out.data", "comm != 'faults-first'"
    if pipe:
        (tmp_path / "pipe").write_bytes(perf("inject", path=path).raw)
        path = tmp_path / "pipe"
    fields = "comm,tid,time,addr,ip,sym"
    expected = [line for line in script(path, fields, pipe=pipe) if line[0] != "faults-first"]
    assert expected and script(path, fields, text, pipe=pipe) == expected

    perf("inject", "--filter", text, "-o", out, path=path, pipe=pipe)
    assert script(out, fields, binary=PERF_UPSTREAM) == expected
    if "-z" in options and not pipe:
        assert data_size(out) < data_size(path)


def test_tracepoints_in_a_pipe_keep_their_formats(tmp_path):
    path, out = tmp_path / "pipe", tmp_path / "out.data"
    path.write_bytes(run(PERF, "record", "-e", "sched:sched_process_exec", "-o", "-", "sh", "-c",
                         "/bin/true; /bin/false; :", text=False, check=True).stdout)
    perf("inject", "--filter", "comm != sh", "-o", out, path=path, pipe=True)
    path.write_bytes(perf("inject", "--filter", "comm == true", path=path, pipe=True).raw)
    for result, names in (out, ["true", "false"]), (path, ["true"]):
        shown = perf("script", path=result, binary=PERF_UPSTREAM).stdout
        assert re.findall(r"filename=/bin/(\w+)", shown) == names


def data_size(path):
    return int.from_bytes(path.read_bytes()[48:56], "little")


def test_inject_keeps_build_ids_and_the_rest_of_the_header(faults, tmp_path):
    path, out = faults("--no-buildid-mmap"), tmp_path / "out.data"
    perf("inject", "--filter", "addr < 0x20000000", "-o", out, path=path)

    def header(path):
        lines = (perf("buildid-list", path=path).stdout + perf("evlist", "-v", path=path).stdout)
        return sorted(lines.splitlines())
    assert "plugin.so" in str(header(path)) and header(out) == header(path)


def test_kept_group_samples_carry_only_their_own_counts(faults, tmp_path):
    path = faults("-T", event="{page-faults:u,minor-faults:u}:S")
    expected = [line for line in script(path, "event,period,addr") if int(line[2], 16) >> 20 == 256]
    assert len(expected) == 24
    assert script(path, "event,period,addr", "addr in 256M..257M") == expected
    done = perf("inject", "--filter", "addr in 256M..257M", "-o", tmp_path / "out", path=path)
    assert done.stderr.count("go to the next one that is kept") == 1


@pytest.mark.parametrize("pipe, sample_cpu", [(False, False), (False, True), (True, True)])
def test_samples_of_an_s390_trace(tmp_path, pipe, sample_cpu):
    recording = s390.example(s390.Recording(sample_cpu=sample_cpu))
    path, out = recording.write(tmp_path / "in.data", pipe), tmp_path / "out.data"
    text = "comm ~ 'web*' && mode == user && cpu == 1"
    expected = [sample for sample in recording.samples()
                if (sample.pid, sample.mode, sample.cpu) == (200, "user", 1)]
    assert expected and s390_perf.script(path, "--filter", text, pipe=pipe)[0] == expected

    if pipe:
        done = perf("inject", "--filter", text, "-o", out, path=path, pipe=pipe, check=False)
        assert done.returncode and "perf inject --itrace" in done.stderr and not out.exists()
    perf("inject", "--filter", text, *["--itrace"] * pipe, "-o", out, path=path, pipe=pipe)
    assert ips(out, binary=PERF_UPSTREAM) == [sample.ip for sample in expected]
    assert out.stat().st_size < path.stat().st_size
    assert sum(count.dropped for count in counts.in_file(out).values()) == \
        len(recording.samples()) - len(expected)


def test_perf_test_passes():
    done = run("sh", TREE / "tools/perf/tests/shell/filter_file.sh", check=True,
               env={"PATH": f"{PERF.parent}:/usr/bin:/bin"})
    assert "[Success]" in done.stdout


@pytest.mark.parametrize("text", ["event == cycles", "ip != 3 && ip != 5 && ip != 7"])
def test_the_samples_that_switch_the_output_pass(tmp_path, text):
    recording = Recording([Event(name, config=number)
                           for number, name in enumerate(["cycles", "on", "off"])])
    for time, event in enumerate([0, 0, 1, 0, 1, 0, 2, 0], 1):
        recording.sample(event, ip=time, time=time)
    path = recording.write(tmp_path / "perf.data")
    switches = ["--switch-on", "on", "--switch-off", "off"]
    assert ips(path, text, options=switches) == [4, 6]
    assert "# Samples: 2 " in perf("report", "--stdio", *switches, "--filter", text,
                                   path=path).stdout
