# SPDX-License-Identifier: GPL-2.0
"""Which part of a run, which container, which event: live for any user, and again on the file."""

import collections
import re
import shutil
import subprocess

import pytest

from oracles import known_counts, script_text
from simulators.perf_data import Event, Recording
from support import PERF, PERF_UPSTREAM, cbuild, cgroups, counts, pin, programs, run
from support.file_filter import script
from support.live_filter import RECORD

FAULTS = ["-e", "page-faults/period=1,name=some/u", "-d"]
ALL_FAULTS = ["-e", "minor-faults/period=1,name=all/u"]


@pytest.fixture(scope="module")
def host(new_folder):
    tools = pin.copy_tools(new_folder())
    shutil.copy(programs.c(), tools)
    with pin.private_host(tools) as machine:
        yield machine


@pytest.fixture(scope="module", params=known_counts.WHO)
def who(request, host):
    with pin.pinned_if(host, known_counts.WHO[request.param][1]):
        yield request.param


def record(host, work, who, *words):
    return host.run(["perf", *RECORD, "-N", "-v", "-o", "perf.data", *words], cwd=work,
                    user=known_counts.WHO[who][0], check=True).stderr


def times(path, *filters):
    return [float(time.strip(":")) for time, in script(path, "time", *filters, options=["--ns"])]


def began(path):
    """The time of the first record that has one, by upstream's perf."""
    dump = run(PERF_UPSTREAM, "report", "-D", "-f", "-i", path, check=True).stdout
    return min(filter(None, map(int, re.findall(r"^(?:\d+ )?(\d+) 0x\w+ \[", dump, re.M)))) / 1e9


@pytest.mark.parametrize("options", ["", "-k monotonic"])
def test_a_span_of_the_run(host, work, options):
    text = "elapsed in 50ms..0.1s"
    said = record(host, work, "nothing", *options.split(), "-e", "cpu-clock/name=some/u",
                  "--filter", text, "-e", "task-clock/name=all/u", "layers", 250)
    path, count = work / "perf.data", counts.summary(said)["some"]
    assert count.dropped and len(times(path, f"event == some, {text}")) == count.kept
    start, everything = began(path), times(path, "event == all")
    assert 0 < everything[0] - start < 5
    assert times(path, f"event == all, {text}") == \
        [time for time in everything if 0.05 <= time - start <= 0.1]


def test_elapsed_counts_from_the_same_time_in_a_copy(work):
    """With -p, the first record is a sample; and here the filter drops it."""
    with subprocess.Popen([programs.c(), "60000"]) as busy:
        run(PERF, *RECORD, "-o", work / "all.data", "-e", "cpu-clock:u", "-p", busy.pid,
            "sleep", "0.3", check=True)
        busy.kill()
    everything = times(work / "all.data")
    middle = f"{round((everything[len(everything) // 2] - everything[0]) * 1e9)}ns"
    for text in f"elapsed > {middle}", f"time > {everything[9]:.9f}s":
        run(PERF, "inject", "-i", work / "all.data", "-o", work / "part.data", "--filter", text,
            check=True)
        assert times(work / "part.data", f"elapsed > {middle}") == \
            times(work / "all.data", f"elapsed > {middle}") != []


def test_the_records_of_other_tasks_may_come_before_the_beginning(work):
    with subprocess.Popen(["sh", "-c", "while :; do /bin/true; done"]) as forks:
        done = run(PERF, *RECORD, "-o", work / "perf.data", "-a", "-e", "cpu-clock", "--filter",
                   "elapsed in 50ms..100ms", "sleep", "0.15")
        forks.kill()
    assert len(times(work / "perf.data", "elapsed in 50ms..100ms")) == \
        counts.only(done.stderr).kept > 0


@pytest.mark.parametrize("threshold", ["20", "500"], ids=["at once", "summed up"])
def test_the_stack_and_the_cgroup_of_time_off_the_cpu(work, threshold):
    with cgroups.made("job") as (folder, path):
        text = f"stack ~ '*nanosleep*' && cgroup under {path} && period > 50ms"
        run(PERF, *RECORD, "-o", work / "perf.data", "--off-cpu", "--off-cpu-thresh", threshold,
            "--filter", text, "sh", "-c", f"echo $$ > {folder}/job/cgroup.procs; exec sleep .1",
            check=True)
    assert script(work / "perf.data", "event") == script(work / "perf.data", "event", text) == \
        [("offcpu-time:",)]


def test_each_file_of_switch_output_counts_from_the_start(work):
    run(PERF, *RECORD, "-o", work / "perf.data", "-e", "cpu-clock:u", "--switch-output=10K", "-m4",
        "--filter", "elapsed > 20ms", programs.c(), 300, check=True)
    files = list(work.glob("perf.data.*"))
    assert len(files) > 1 and len({began(file) for file in files}) == 1


def test_a_time_before_the_recording_gets_a_warning(work):
    for words in (*RECORD, "-o", "perf.data", "-e", "cpu-clock:u"), ("script", "-i", "perf.data"):
        done = run(PERF, *words, "--filter", "time > 200ms",
                   *[programs.c(), 10] * ("record" in words), cwd=work, check=True)
        assert "lies before the recording" in done.stderr and "'elapsed'" in done.stderr


def test_the_name_of_an_event(host, work, who):
    """An ordinary user's events get their ':u' only as they are opened."""
    said = record(host, work, who, "--filter", "event == page-faults", "-c", "50000",
                  "--filter", "event != cpu-clock" + ":u" * (who != "root"),
                  "-e", "page-faults/period=1/,cpu-clock", "layers", 10)
    assert "none of the events" not in said
    faults, clock = counts.summary(said).values()
    assert faults.kept > 500 and not faults.dropped and clock.dropped and not clock.kept
    assert len(script(work / "perf.data", "event", "event != cpu-clock")) == faults.kept


def test_the_mapping_of_the_data(host, work, who):
    record(host, work, who, *FAULTS, "--filter", "data_dso in {[heap], libc.so.6}", *ALL_FAULTS,
           "python3", "-Sc", "a = [bytes(999) for _ in range(500)]")
    found = collections.defaultdict(list)
    for line in script_text.script(work / "perf.data", "-F", "event,addr,dso").splitlines():
        event, address, mapping = re.fullmatch(r" *(\w+): +(\w+) \((.*)\) *", line).groups()
        if event == "some" or mapping.endswith(("[heap]", "/libc.so.6")):
            found[event].append(address)
    assert len(found["all"]) > 100 and found["some"] == found["all"]


def test_memory_that_mremap_has_grown_gets_a_warning(host, work):
    said = record(host, work, "nothing", *FAULTS, "--filter", "data_dso == //anon", "python3",
                  "-Sc", "a = bytearray(1 << 20)\nfor _ in range(3): a += bytes(len(a))")
    assert int(re.search(r"no 'data_dso' matches (\d+) samples", said)[1]) > 100


@pytest.mark.parametrize("frames, text", [
    ("", "stack == __libc_start_call_main"), ("dwarf,512", "caller == __libc_start_call_main"),
    ("fp,defer", "stack == __libc_start_call_main"), ("fp", "srcfile == layers.c"),
    ("fp", "inline == main")])
def test_code_live(host, work, who, frames, text):
    """main() touches each of 512 pages once or twice."""
    said = record(host, work, who, *["--call-graph", frames] * bool(frames), "-m", "512", *FAULTS,
                  "--filter", text, *ALL_FAULTS, "layers", 0)
    assert ("PERF_SAMPLE_CALLCHAIN is turned on, as by -g" in said) == (not frames)
    assert ("BPF" in re.search(r"^  \w+ == \S+: .*", said, re.M)[0]) == \
        (who != "nothing" and frames == "fp")

    faults = script(work / "perf.data", "event,ip,sym")
    in_main = sum(row[0] == "all:" and row[-1] == "main" for row in faults)
    live = [row[-1] for row in faults if row[0] == "some:"]
    assert live.count("main") == in_main > 400
    assert not any(sym.startswith("_dl_rel") for sym in live)
    assert counts.summary(said)["some"].dropped > 20


# For each line that it reads, it touches as many pages as that says.
SERVER = "while read pages; do touch-pages $pages; echo; done; echo"
VISITS = {"job": 1, "job/web": 2, "job2": 4, "job/new": 8, "job2/new": 16, "again": 32}


@pytest.mark.parametrize("text, pages", [
    ("cgroup under TOP/job", 1 + 2 + 8), ("cgroup ~ 'TOP/*/*'", 2 + 8 + 16),
    ("cgroup not under {TOP/job/web, TOP/job2}", 1 + 8 + 32), ("cgroup under TOP/again", 32),
    ("cgroup == TOP/job", 1)])
def test_cgroups(host, work, who, text, pages):
    """Another process makes some of them while perf records, and makes one of them anew."""
    with cgroups.made("job/web", "job2", "again") as (top, path):
        argv = host.argv(["perf", *RECORD, "-v", "-o", "perf.data", *FAULTS, "--filter",
                          text.replace("TOP", path) + " && addr in 256M..257M", "sh", "-c",
                          f"echo $$; {SERVER}"], work, known_counts.WHO[who][0])
        with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE, text=True, bufsize=1) as perf:
            pid = perf.stdout.readline()
            (top / "again").rmdir()
            for name, count in VISITS.items():
                (top / name).mkdir(exist_ok=True)
                (top / name / "cgroup.procs").write_text(pid)
                perf.stdin.write(f"{count}\n")
                while perf.stdout.readline().strip():
                    pass
            said = perf.communicate("")[1]

    assert counts.only(said).kept == pages, said
    assert ("write 'cgroup under'" in said) == ("==" in text)
    assert bool(re.search(r"^  .*cgroup.*: \w+ BPF", said, re.M)) == (who != "nothing")


def test_a_file_says_that_it_lacks_the_path_of_a_cgroup(work):
    recording = Recording([Event("cycles", ("cgroup",))])
    for number, path in enumerate(["/job", "/job/web", "/job2"], 1):
        recording.cgroup(number, path)
    for number in range(1, 5):
        recording.sample(ip=number, cgroup=number, time=number)
    recording.write(work / "perf.data")

    for text, wanted, warning in (("cgroup under job", "1 2", "no record of"),
                                  ("cgroup == job", "1", "such as /job/web")):
        done = run(PERF, "script", "-F", "ip", "--filter", text, cwd=work, check=True)
        assert done.stdout.split() == wanted.split() and warning in done.stderr


def test_an_expression_in_a_file_or_a_pipe(work):
    text = "# the first pages\naddr in 256M..0x10009fff  # ten of them\n"
    (work / "a filter").write_text(text)
    done = run(PERF, *RECORD, "-o", "perf.data", *FAULTS, "--filter", "@a filter",
               cbuild.workload("touch-pages"), 50, cwd=work, check=True)
    assert counts.only(done.stderr).kept == 10
    done = run(PERF, "script", "-i", "perf.data", "-F", "addr", "--filter", "@/dev/stdin",
               "--filter", "addr > 256M", input=text, cwd=work, check=True)
    assert len(done.stdout.split()) == 9


@pytest.mark.parametrize("content, error", [
    (None, "cannot read 'f': No such file"), (b"# nothing\n", "the expression is empty"),
    ("ip".encode("utf-16"), "not a text file"), (b"ip" + b" " * 70000, "the limit is 64 KiB"),
    (b"ip, # fine\ncpu == x\n", "    cpu == x\n           ^")])
def test_a_bad_file(work, content, error):
    if content:
        (work / "f").write_bytes(content)
    done = run(PERF, "script", "--filter", "@f", cwd=work)
    assert done.returncode == 129 and error in done.stderr


@pytest.mark.parametrize("text", [
    "elapsed > 999s", "event == none", "cgroup ~ /none*", "stack ~ none*", "caller ~ none*",
    "stack_dso == none", "data_dso == none", "inline ~ none*", "srcfile ~ none*",
    "srcline ~ none*:1", "sym == main && type == none"])
def test_each_field_explains_that_it_has_kept_nothing(work, text):
    live = run(PERF, *RECORD, "-o", "perf.data", *FAULTS, "--filter", text, *ALL_FAULTS, "-g",
               cbuild.workload("touch-pages"), 5, cwd=work, check=True)
    again = run(PERF, "script", "-i", "perf.data", "--filter", text, cwd=work, check=True)
    assert "never held" in live.stderr and "never held" in again.stderr
