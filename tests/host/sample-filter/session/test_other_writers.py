# SPDX-License-Identifier: GPL-2.0
"""Recordings of upstream's perf and of our releases open whole, with and without --filter."""

import re

import pytest

from support import DATA, PERF, PERF_UPSTREAM, counts, run
from support.file_filter import rows
from support.s390_perf import perf

# Two real programs at once, whose faults are partly taken in the kernel.
WORKLOAD = ["sh", "-c", "/usr/bin/python3 -c 'import json' & sort /usr/include/elf.h | gzip; wait"]
FILTERS = {
    "comm == python3": lambda head: head.split()[0] == "python3",
    "mode == kernel || comm ~ 's*'": lambda head: head.split()[2] == "K" or head[0] == "s",
}


def samples(path, *words, **options):
    """Each sample as perf script prints it, with its call chain."""
    text = perf("script", "-f", "-F", "comm,tid,misc,time,ip,sym,dso", "--ns", *words, path=path,
                **options).stdout
    return sorted(sample.strip() for sample in re.split(r"\n(?![\t\n])", text) if sample.strip())


@pytest.mark.parametrize("options, pipe", [
    ("", False), ("-z", False), ("-g", False), ("--call-graph fp,defer", False),
    ("--call-graph dwarf,4096", False), ("--threads", False), ("--threads -z -g", False),
    ("", True), ("-z", True), ("--call-graph fp,defer", True)])
def test_what_upstream_records(tmp_path, options, pipe):
    path, out = tmp_path / "in.data", tmp_path / "out.data"
    # With BPF events, upstream waits for a second at the end.
    options += " --no-bpf-event" * bool(options)
    done = run(PERF_UPSTREAM, "record", "-N", "-o", "-" if pipe else path, "-m", "2048", "-c", "5",
               "-e", "page-faults", *options.split(), *WORKLOAD[:-1],
               f"({WORKLOAD[-1]}) >/dev/null", text=False, check=True)
    if pipe:
        path.write_bytes(done.stdout)

    # Upstream's perf does not find the inlined functions of a PIE.
    everything = samples(path, "--no-inline", pipe=pipe, binary=PERF_UPSTREAM)
    assert samples(path, "--no-inline", pipe=pipe) == everything
    assert any("libc.so" in sample.partition("\n")[2] for sample in everything) == ("-g" in options)

    for text, holds in FILTERS.items():
        expected = [sample for sample in everything if holds(sample)]
        assert 0 < len(expected) < len(everything)
        assert samples(path, "--no-inline", "--filter", text, pipe=pipe) == expected

        report = perf("report", "--stdio", "--no-children", "-g", "none", "-F", "sample", "-s",
                      "comm", "--filter", text, path=path, pipe=pipe).stdout
        assert sum(int(row[0]) for row in rows(report)) == len(expected)

        perf("inject", "--filter", text, "-o", out, path=path, pipe=pipe)
        assert samples(out, "--no-inline", binary=PERF_UPSTREAM) == expected
        assert counts.in_file(out)["page-faults"] == (len(expected),
                                                      len(everything) - len(expected), 0)


def outside(name):
    if not (DATA / name).exists():
        pytest.skip("the outside data is absent")
    return DATA / name


@pytest.mark.parametrize("name", ["sleep.compressed2.data", "sleep.compressed2.pipe.data"])
def test_compressed_records_of_the_second_kind(tmp_path, name):
    path, out = outside(f"recordings/{name}"), tmp_path / "out.data"
    everything = samples(path)
    assert len(everything) == 7 and everything == samples(path, binary=PERF_UPSTREAM)

    time = re.search(r"(\d+\.\d{9}):", everything[3])[1]
    expected = [sample for sample in everything if time not in sample]
    assert samples(path, "--filter", f"time != {time}s") == expected
    assert "# Samples: 6 " in perf("report", "-f", "--stdio", "--filter", f"time != {time}s",
                                   path=path).stdout
    perf("inject", "-f", "--filter", f"time != {time}s", "-o", out, path=path)
    assert samples(out, binary=PERF_UPSTREAM) == expected


@pytest.mark.parametrize("binary", [PERF, PERF_UPSTREAM], ids=lambda path: path.name)
@pytest.mark.parametrize("name, kept, dropped", [
    ("ibs-loads", 87, 287), ("ibs-raw-stores", 109, 264), ("compressed", 100, 158),
    ("piped", 60, 184), ("injected", 80, 139)])
def test_released_recordings_keep_their_counts(binary, name, kept, dropped):
    path = outside(f"released/{name}.data")
    assert len(samples(path, binary=binary)) == kept
    assert [count for count in counts.in_file(path, binary).values() if any(count)] == [
        (kept, dropped, 0)]


def test_a_released_recording_keeps_its_ibs_fields():
    path = outside("released/ibs-raw-stores.data")
    assert len(samples(path, "--filter", "ibs.st_op && ibs.l3_miss_only == 0")) == 109
