# SPDX-License-Identifier: GPL-2.0
"""--filter on perf diff and perf data convert."""

import json

import pytest

from simulators import s390
from simulators.perf_data import Event, Recording
from support import PERF, run
from support.file_filter import rows
from support.s390_perf import perf

REFUSED = 129


def example(path, values=("period",), pipe=False, **samples):
    """That many samples of each comm, whose addresses count up from 1."""
    recording, ip = Recording([Event("cycles", values)]), 0
    for pid, (name, count) in enumerate(samples.items(), 1):
        recording.comm(pid, pid, name)
        for ip in range(ip + 1, ip + 1 + count):
            recording.sample(pid=pid, ip=ip, time=ip, period=10)
    return recording.write(path, pipe)


@pytest.fixture
def pair(tmp_path):
    return (example(tmp_path / "old", ("period", "addr"), db=10, web=30, idle=60),
            example(tmp_path / "new", db=30, web=30, idle=140))


def diff(*words):
    return run(PERF, "diff", "-s", "comm", "-c", "delta", "-o", "0", *words)


def test_diff_filters_every_file(pair):
    text = diff("--filter", "comm != idle", *pair).stdout
    assert rows(text) == [["75.00%", "-25.00%", "web"], ["25.00%", "+25.00%", "db"]]
    for path, dropped in zip(pair, (60, 140)):
        assert f"# File '{path}'\n# Dropped samples: {dropped}\n" in text

    text = diff("--filter", "comm != idle", "--percentage", "absolute", *pair).stdout
    assert rows(text) == [["30.00%", "-15.00%", "web"], ["10.00%", "+5.00%", "db"]]
    assert text.count("of all samples, kept or not, by period") == 2


@pytest.mark.parametrize("step", [1, -1])
def test_diff_names_the_file_at_fault(pair, step):
    done = diff("--filter", "addr == 0", *pair[::step])
    assert (done.returncode, done.stdout) == (REFUSED, "")
    assert "addr" in done.stderr and f"Failed to process {pair[1]}" in done.stderr

    done = diff("--filter", "ip > 100", *pair[::step])
    assert rows(done.stdout) == [["100.00%", "idle"] if step < 0 else ["+100.00%", "idle"]]
    assert done.stderr.count("No sample of") == 1 and f"No sample of {pair[0]} " in done.stderr


@pytest.mark.parametrize("pipe", [False, True])
def test_json_has_the_kept_samples_and_a_mistake_costs_no_file(tmp_path, pipe):
    path, out = example(tmp_path / "in", pipe=pipe, db=3, web=4), tmp_path / "out.json"

    def convert(text, *words):
        return perf("data", "convert", "--to-json", out, "--filter", text, *words, path=path,
                    pipe=pipe, check=False).returncode

    def converted():
        assert sorted(tmp_path.iterdir()) == [path, out]
        return [sample["timestamp"] for sample in json.loads(out.read_text())["samples"]]

    assert convert("addr > 1") == REFUSED and not out.exists()
    assert convert("comm == web, ip != 5") == 0 and converted() == [4, 6, 7]
    out.chmod(0o640)
    assert convert("comm == db") != 0 and converted() == [4, 6, 7]
    assert convert("addr > 1", "--force") == REFUSED and converted() == [4, 6, 7]
    assert convert("comm == db", "--force") == 0 and converted() == [1, 2, 3]
    assert out.stat().st_mode & 0o777 == 0o640


def test_a_full_disk_or_a_damaged_recording_costs_no_file(tmp_path):
    good = example(tmp_path / "good", db=500)
    bad = tmp_path / "bad"
    bad.write_bytes(good.read_bytes()[:2000] + b"\xff" * 2000 + good.read_bytes()[4000:])
    script = ('mount -t tmpfs -o size=16k none "$1" && echo earlier > "$1/out" && '
              '! "$0" data convert -f -i "$2" --to-json "$1/out" --filter "comm == db" && '
              'cat "$1"/*')
    for path, said in (good, "No space left"), (bad, "failed to process"):
        (tmp_path / "disk").mkdir(exist_ok=True)
        done = run("unshare", "-m", "sh", "-c", script, PERF, tmp_path / "disk", path, check=True)
        assert done.stdout == "earlier\n" and said in done.stderr


def test_a_trace_that_is_not_decoded_is_named(tmp_path):
    path = s390.example().write(tmp_path / "trace")
    assert "perf inject --itrace" in diff(path, path, "--filter", "mode == user").stderr
    assert "itrace" not in perf("script", "--filter", "mode == user", path=path).stderr
