# SPDX-License-Identifier: GPL-2.0
"""What the kernel leaves to perf is decided before it is written, whatever the output."""

import os
import re
import signal
import subprocess

import pytest

from oracles import known_counts
from support import PERF, PERF_UPSTREAM, USER, cbuild, counts, pin, run
from support.live_filter import RECORD

START, PAGES = 0x10000000, 3000
FAULTS = ["-e", "page-faults/period=1,name=f/u", "-d"]
# Each keeps the first 1,000 pages of touch-pages: on the sample alone, and by names.
FILTERS = {"numbers": f"addr in {START}..{START + 999 * 4096}",
           "names": f"sym == touch && comm == touch-pages && addr in {START}..{START + 999 * 4096}"}
FIRST_PAGES = [START + 4096 * page for page in range(1000)]


@pytest.fixture(scope="module")
def host(new_folder):
    with pin.private_host(pin.copy_tools(new_folder())) as machine:
        yield machine


def record(host, work, *options, command=("touch-pages", PAGES), user=USER, check=True):
    return host.run(["perf", *RECORD, "-o", "perf.data", *options, "--", *command], cwd=work,
                    user=user, check=check)


def addresses(*paths):
    """By upstream's perf, which must find no record out of order."""
    runs = [run(PERF_UPSTREAM, "script", "-f", "-F", "addr", "-i", path, check=True)
            for path in paths]
    assert not any("order" in done.stderr for done in runs)
    return sorted(int(word, 16) for done in runs for word in done.stdout.split())


@pytest.mark.parametrize("kind", FILTERS)
@pytest.mark.parametrize("options", ["", "-z", "--aio", "--aio -z", "--threads", "--threads -z",
                                     "--overwrite", "--per-thread", "--mmap-flush=64K", "-g"])
def test_each_output(host, work, options, kind):
    done = record(host, work, *options.split(), *FAULTS, "--filter", FILTERS[kind])
    assert addresses(work / "perf.data") == FIRST_PAGES
    said = counts.only(done.stderr)
    assert said.kept == 1000 and said.dropped >= PAGES - 1000 and not said.lost
    assert counts.in_file(work / "perf.data")["f"] == said


@pytest.mark.parametrize("kind", FILTERS)
def test_a_pipe_gets_its_samples_while_the_workload_runs(host, work, kind):
    argv = host.argv(["perf", *RECORD, "-o", "-", "--no-buffering", *FAULTS, "--filter",
                      FILTERS[kind], "sh", "-c", f"touch-pages {PAGES}; exec cat"], work, USER)
    with open(work / "pipe.data", "wb") as pipe, \
            subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                             stderr=subprocess.DEVNULL) as perf:
        data, last = b"", FIRST_PAGES[-1].to_bytes(8, "little")
        while last not in data:
            data += (more := perf.stdout.read1())
            assert more
        perf.stdin.close()
        pipe.write(data + perf.stdout.read())
    assert addresses(work / "pipe.data") == FIRST_PAGES


@pytest.mark.parametrize("kind", FILTERS)
@pytest.mark.parametrize("options", [[], ["--overwrite"]], ids=["forward", "overwrite"])
def test_each_file_of_switch_output_has_its_own(host, work, options, kind):
    script = (f"touch-pages {PAGES}; kill -USR2 $PPID; "
              f"until ls perf.data.* 2>/dev/null; do sleep .05; done; touch-pages {PAGES}")
    record(host, work, "--switch-output", "-m", "128", *options, *FAULTS, "--filter", FILTERS[kind],
           command=["sh", "-c", script])
    files = sorted(work.glob("perf.data.*"))
    if kind == "numbers" and not options:  # a buffer is read when perf wakes, not at the signal
        assert addresses(*files) == sorted(2 * FIRST_PAGES)
    else:
        assert [addresses(file) for file in files] == [FIRST_PAGES] * 2
    assert all(counts.in_file(file)["f"].dropped >= PAGES - 1000 for file in files)


@pytest.mark.parametrize("kind", FILTERS)
def test_a_perf_that_is_killed_has_written_no_other_sample(host, work, kind):
    argv = host.argv(["perf", *RECORD, "-o", "perf.data", "-m", "8", *FAULTS, "--filter",
                      FILTERS[kind], "sh", "-c", f"while touch-pages {PAGES}; do echo; done"],
                     work, USER)
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          start_new_session=True) as perf:
        while not (work / "perf.data").exists() or (work / "perf.data").stat().st_size < 200_000:
            assert perf.stdout.readline()
        os.killpg(perf.pid, signal.SIGKILL)

    data = (work / "perf.data").read_bytes()
    assert FIRST_PAGES[500].to_bytes(8, "little") in data
    assert not any((START + 4096 * page).to_bytes(8, "little") in data for page in (1500, 2500))
    assert [path.name for path in work.iterdir()] == ["perf.data"]


def test_samples_that_wait_for_a_jit_go_to_a_file(host, work):
    """The JIT lives on, while a child makes more samples than the spool's memory holds."""
    files = known_counts.fill(work / "files")
    # The buffer must hold the JIT's samples even if perf is late, so the user may lock memory.
    done = host.run(["strace", "-f", "--seccomp-bpf", "-e", "trace=unlink", "setpriv", "--reuid",
                     USER, "--inh-caps=+ipc_lock", "--ambient-caps=+ipc_lock", "perf", *RECORD,
                     "-o", "perf.data", "-m", "16M", "--call-graph", "dwarf,4096", "-d",
                     *known_counts.events(["sym == '*:jit_hot' || sym == touch"]),
                     "./app", "for i in $(seq 150); do touch-pages 100; sleep .005; done"],
                    cwd=files, check=True)
    assert "/.perf-spool." in done.stderr and not list(files.glob(".perf-spool*"))
    assert known_counts.regions(files / "perf.data")["page-faults"] == "jit"
    said = counts.only(done.stderr)
    assert 150 * 100 + 20 - said.lost <= said.kept <= 150 * 100 + 20


def test_a_size_limit_ends_the_wait_for_a_jit(host, work):
    files = known_counts.fill(work / "files")
    done = record(host, files, "--max-size=100K", *FAULTS, "--filter", "sym ~ '*'",
                  command=["./app", "while kill -0 $PPID; do touch-pages 100; done 2>/dev/null"],
                  check=False)
    assert "size limit reached" in done.stderr and "no more samples can wait" in done.stderr


@pytest.mark.parametrize("options", [["--per-thread", "--overwrite"], ["--no-timestamp"]])
def test_names_turn_the_time_on(host, work, options):
    done = record(host, work, *options, *FAULTS, "--filter", FILTERS["names"])
    assert counts.only(done.stderr).kept == 1000 and "Miscounted" not in done.stderr
    assert "PERF_SAMPLE_TIME is turned on" in done.stderr


def test_a_program_that_starts_while_the_events_are_paused(host, work):
    """It has gone before perf reads its samples, so /proc is of no help."""
    script = ("say() { echo $1 >ctl; read ack <ack; }; say disable; mkfifo go out; "
              "touch-pages 50 pause <go >out & exec 3>go 4<out; read line <&4; say enable; "
              "kill -STOP $PPID; echo >&3; wait; kill -CONT $PPID")
    host.run("mkfifo ctl ack", cwd=work, user=USER, check=True)
    done = record(host, work, "--control", "fifo:ctl,ack", *FAULTS, "--filter", FILTERS["names"],
                  command=["sh", "-c", script])
    assert counts.only(done.stderr).kept == 50


@pytest.mark.parametrize("mode, kept, says", [("twice", 50, ""), ("pause", 0, "had no record of")])
def test_the_records_of_a_program_are_lost(host, work, mode, kept, says):
    """perf asks /proc while the program lives, and else says what it has dropped."""
    script = f"""
        drain() {{ kill -CONT $PPID; for i in 1 2; do echo ping >ctl; read ack <ack; done; }}
        kill -STOP $PPID; cat /etc/passwd >/dev/null; ls -l / >/dev/null
        touch-pages 50 {mode} <go >out 2>&1 & exec 3>go 4<out; read line <&4
        until grep -q ') S' /proc/$!/stat; do :; done
        tail -s .05 --pid $PPID -f /dev/null >/dev/null 2>&1 &  # holds its input open
        until grep -q '(tail) S' /proc/$!/stat; do :; done
        drain; kill -STOP $PPID; echo >&3; read line <&4; drain"""
    host.run("mkfifo ctl ack go out", cwd=work, user=USER, check=True)
    done = host.run(["taskset", "-c", "0", "perf", *RECORD, "-o", "perf.data", "-m", "2",
                     "--control", "fifo:ctl,ack", *FAULTS, "--filter", FILTERS["names"], "sh", "-c",
                     script], cwd=work, user=USER, check=True)
    said = counts.only(done.stderr)
    assert said.lost and said.kept == kept and says in done.stderr


def test_a_thread_keeps_its_name_after_its_exit_record(work):
    run(PERF, *RECORD, "-o", work / "perf.data", "-a", "-e", "cpu-clock", "-c", "50000", "--filter",
        "comm == true || sym == '*:nothing'", "sh", "-c", "for i in $(seq 200); do /bin/true; done",
        check=True)
    every, again = (known_counts.script(work / "perf.data", "comm,tid", *options, perf=perf)
                    for perf, options in ((PERF_UPSTREAM, []),
                                          (PERF, ["--filter", "comm == true"])))
    assert any(line.split()[0].startswith(":") for line in every) and len(again) == len(every)


def test_more_programs_than_descriptors(host, work):
    for number in range(60):
        run("cp", host.tools / "touch-pages", work / f"copy-{number}", check=True)
    done = host.run(["prlimit", "--nofile=80:80", "perf", *RECORD, "-o", "perf.data", *FAULTS,
                     "--filter", f"sym == '*:touch', addr >= {START}", "sh", "-c",
                     "for file in c*; do ./$file 3; done"], cwd=work, user=USER, check=True)
    assert counts.only(done.stderr).kept == 180 and "Warning" not in done.stderr


def test_one_note_says_how_to_make_it_cheaper(host, work):
    done = record(host, work, "--filter", "addr > 1", "-e", "page-faults:u,minor-faults:u", "-d")
    (note,) = re.findall("Note: .*", done.stderr)
    assert "runs in perf" in note and pin.PIN_COMMAND in note
    assert "Note" not in record(host, work, *FAULTS, "--filter", "mode == user").stderr


@pytest.mark.parametrize("text, threads", [("addr > 1 && comm != a", 0), ("sym == touch", 1)])
def test_it_is_left_out_when_the_kernel_decides_all(work, text, threads):
    done = run("strace", "-e", "trace=clone3", PERF, *RECORD, "-o", work / "perf.data", "-vv",
               *FAULTS, "--filter", text, cbuild.workload("touch-pages"), "1", check=True)
    assert done.stderr.count("CLONE_THREAD") == threads
    assert done.stderr.count("compiled BPF, late, then perf\n") == threads
    assert re.search(r"^ +0: [A-Z_]+ .*\? \w+ : \w+$", done.stderr, re.M)


def test_top(host, work):
    program = "import mmap\nwhile 1: mmap.mmap(-1, 1 << 22)[::4096] = bytes(1024)"
    done = host.run(["sh", "-c", '/usr/bin/python3 -c "$0" & sleep 4 | timeout -s INT 3 perf top '
                     '--stdio -d 1 -s dso --no-bpf-event -e cpu-clock:u -p $! '
                     '--filter "!(dso ~ python*)"; kill $!', program],
                    cwd=work, user=USER)
    files = re.findall(r"^ +[\d.]+% +(\S+)", done.stdout, re.M)
    assert any(name.startswith("mmap.") for name in files), done.stdout + done.stderr
    assert not any(name.startswith("python") for name in files)
    assert re.search("dropped by filter: [1-9]", done.stdout)


def test_trace_of_a_running_process(work):
    with subprocess.Popen([cbuild.workload("touch-pages"), "25", "pause"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as task:
        task.stdout.readline()
        done = run(PERF, "trace", "--no-syscalls", "-p", task.pid, *FAULTS[:2], "--filter",
                   "sym == touch", "sh", "-c", f"sleep .2; echo > /proc/{task.pid}/fd/0; sleep .3")
    assert done.stderr.count(" f(") == 25, done.stderr


def test_trace(work):
    done = run(PERF, "trace", "--no-syscalls", "-e", "page-faults/period=1/u", "--filter",
               "sym == '*:touch'", "sh", "-c", f"{cbuild.workload('touch-pages')} 25", check=True)
    assert done.stderr.count("page-faults") == 25


@pytest.mark.parametrize("options, attribute", [(["-c", "10000", "-e", "cpu-clock:pp"], True),
                                                (["-F", "1000", "-e", "cpu-clock:pp"], False),
                                                (["-c", "10000", "-e", "cpu-clock"], False)])
def test_a_precise_event_with_a_fixed_period_is_not_batched(work, options, attribute):
    """Intel's driver batches only without wakeup_events, or with a watermark."""
    done = run(PERF, *RECORD, "-vv", "-o", work / "perf.data", *options, "--filter", "pid > 0",
               "true", check=True)
    opened = re.search(r"PERF_COUNT_SW_CPU_CLOCK\)\n(  .*\n)*?  sample_type(.*\n)*?-",
                       done.stderr)[0]
    assert bool(re.search(r"wakeup_events.* [1-9]", opened)) == attribute
    assert not re.search(r"^  watermark", opened, re.M)


@pytest.mark.parametrize("event, fake", [("page-faults/period=1,name=f/upp", "retval=0"),
                                         ("page-faults/period=1,name=f/u", "error=EPERM")],
                         ids=["batches", "refused"])
def test_samples_that_bypass_the_program(work, event, fake):
    """strace keeps the program from being attached, and tells perf that it was, or was not."""
    def traced(*options):
        return run("strace", "-e", "trace=ioctl", *options, "taskset", "-c", "0", PERF, *RECORD,
                   "-o", work / "perf.data", "-d", "-e", event, "--filter", FILTERS["numbers"],
                   cbuild.workload("touch-pages"), PAGES, check=True).stderr

    calls = re.findall(r"^ioctl\(.*", traced(), re.M)
    first = next(number for number, call in enumerate(calls, 1) if "SET_BPF" in call)
    said = traced("-e", f"inject=ioctl:{fake}:when={first}")
    assert re.search("SET_BPF.*INJECTED", said) and addresses(work / "perf.data") == FIRST_PAGES
    assert counts.only(said).dropped >= PAGES - 1000


def test_a_kernel_that_refuses_every_program(work):
    done = run("strace", "-o", "/dev/null", "-e", "inject=bpf:error=EINVAL", PERF, *RECORD, "-o",
               work / "perf.data", *FAULTS, "--filter", FILTERS["names"],
               cbuild.workload("touch-pages"), PAGES, check=True)
    assert done.stderr.count("the kernel refuses the program") == 1
    assert addresses(work / "perf.data") == FIRST_PAGES


@pytest.mark.parametrize("threshold", ["100", "500"], ids=["at once", "summed up"])
@pytest.mark.parametrize("text", ["period > 150ms", "period > 150ms && comm == sleep"])
def test_time_off_the_cpu(work, text, threshold):
    run(PERF, *RECORD, "-o", work / "perf.data", "--off-cpu", "--off-cpu-thresh", threshold, "-g",
        "--filter", text, "bash", "-c", "sleep .002 & exec sleep .3", check=True)
    (period, event), = [line.split() for line in known_counts.script(work / "perf.data",
                                                                     "period,event", "-G")]
    assert event == "offcpu-time:" and int(period) > 150e6


def test_time_off_the_cpu_that_begins_while_perf_is_held_up(work):
    """perf starts the workload by writing one byte. strace delays its return from that."""
    def traced(*options):
        return run("strace", "-e", "trace=write", *options, PERF, *RECORD, "-o", work / "perf.data",
                   "--synth=no", "--off-cpu", "-e", "dummy:u", "sleep", "0.3", check=True).stderr

    calls = re.findall(r"^write\(.*", traced(), re.M)
    start = next(number for number, call in enumerate(calls, 1) if re.search(r", 1\) += 1$", call))
    said = traced("-e", f"inject=write:delay_exit=200ms:when={start}")
    assert re.search(r", 1\) .*DELAYED", said)
    periods = known_counts.script(work / "perf.data", "period", "-G")
    assert max(map(int, periods), default=0) > 250e6


def test_two_events_of_one_kind_lose_nothing(host, work):
    """This kernel may give the samples of both the id of one."""
    done = record(host, work, "-d", "-e", "page-faults/period=1,name=a/u", "--filter",
                  FILTERS["numbers"], "-e", "page-faults/period=1,name=b/u", "--filter",
                  f"addr == {START + 2000 * 4096}")
    assert set(addresses(work / "perf.data")) == {*FIRST_PAGES, START + 2000 * 4096}
    patched = re.search(r"drop counts: \[ on", run(PERF, "check", check=True).stdout)
    assert ("does not tell the samples of a from those of b" in done.stderr) == (not patched)


@pytest.mark.parametrize("text, kept", [(f"uid == {USER} && gid == {USER}", 1000), ("uid == 0", 0)])
def test_ids_that_cannot_change_are_read_from_proc(host, work, text, kept):
    host.run("test ! -e /usr/bin/newuidmap || for f in /usr/bin/new?idmap; do "
             "mount --bind /dev/null $f; done", check=True)
    done = record(host, work, *FAULTS, "--filter", f"{text}, {FILTERS['numbers']}")
    assert counts.only(done.stderr).kept == kept


@pytest.mark.parametrize("options, user, says", [
    (["--filter", "uid == 0 || sym == touch"], 0, "join it to the rest with &&"),
    (["-a", "--filter", "uid == 0 || sym == touch"], 0, "are of any user"),
    (["-p", os.getpid(), "--filter", "gid == 0"], USER, "for root or with the pinned filter")])
def test_ids_that_are_not_certain_are_refused(host, work, options, user, says):
    done = record(host, work, *FAULTS, *options, user=user, check=False)
    assert done.returncode and "samples hold no ids" in done.stderr and says in done.stderr
    assert not list(work.iterdir())


NOTHING = {
    "period > 0 && addr == 1 && cpu < 9999": "never held: addr == 1\n",
    "comm == touch-page && addr > 1":
        "never held: comm == \"touch-page\"; did you mean 'touch-pages'?\n",
    "addr > 1 && sym == '*:tuoch'": "never held: sym == \"*:tuoch\"; did you mean 'touch'?\n",
    "sym ~ '*tuoch*'": "never held: sym ~ \"*tuoch*\"; did you mean 'touch'?\n",
    "dso == libc.so.7": "never held: dso == \"libc.so.7\"; did you mean 'libc.so.6'?\n",
}


@pytest.mark.parametrize("text", NOTHING)
@pytest.mark.parametrize("how", ["root", "user", "script", "report"])
def test_a_filter_that_keeps_nothing_says_why(host, work, how, text):
    live = how in ("root", "user")
    said = record(host, work, *FAULTS, "--sample-cpu", *["--filter", text] * live,
                  user=USER * (how == "user")).stderr
    if not live:
        said = run(PERF, how, "-i", work / "perf.data", "--filter", text).stderr
    assert re.findall(r"(?s)kept nothing[^\n]*\n  (.*)", said) == [NOTHING[text]]


def test_a_file_without_readable_symbols_is_named(host, work):
    """The program is gone by the time that perf sees it mapped."""
    known_counts.fill(work / "files")
    done = record(host, work, *FAULTS, "--filter", "sym == '*:hot'", command=[
        "sh", "-c",
        "kill -STOP $PPID; cp files/late/o*r brief; ./brief 1; rm brief; kill -CONT $PPID"])
    assert re.search("no symbol could match the samples in .*/brief", done.stderr)
