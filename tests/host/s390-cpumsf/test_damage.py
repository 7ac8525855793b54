# SPDX-License-Identifier: GPL-2.0
"""s390 recordings that are damaged or cut short."""

import random
import re
import struct

import pytest

from simulators import s390
from simulators.s390 import PAGE_SIZE, SECOND, TRAILER, Recording
from support.s390_perf import dump, lines_with, lost_samples, perf, script

both_forms = pytest.mark.parametrize("pipe", [False, True], ids=["file", "pipe"])


def clock(ns):
    return {TRAILER + 17: struct.pack(">Q", s390.BOOT_TOD + ns * 512 // 125)}


DAMAGE = {
    "zeros": {0: bytes(PAGE_SIZE)},
    "noise": {0: random.Random(1).randbytes(PAGE_SIZE)},
    "first_entry": {0: b"\0\2"},
    "last_diag_entry": {20 * 191 + 32: b"\x80\0"},
    "basic_size": {TRAILER + 4: b"\0\x40"},
    "diag_size_of_a_z13": {TRAILER + 6: b"\0\x70"},
    "diag_size_too_big": {TRAILER + 6: b"\xff\xff"},
    "no_sizes": {TRAILER + 4: bytes(4)},
    "too_early": clock(SECOND),
    "too_late": clock(9000 * SECOND),
}


def spoil(page, kind):
    page.patch, page.damaged, page.overflow = DAMAGE[kind], True, 7


def warning(count, first, pipe):
    text = f"s390 auxtrace: skipped {count} damaged page{'s' * (count != 1)}"
    return [text if pipe else f"{text}, first at offset {first:#x}"]


@both_forms
@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_page_costs_only_itself(tmp_path, kind, pipe):
    recording = s390.example()
    # One is the first page of its record.
    pages = [recording.pages[0][4], recording.pages[1][2]]
    for page in pages:
        spoil(page, kind)
    path = recording.write(tmp_path / "perf.data", pipe)
    expected = warning(2, pages[1].offset, pipe)

    samples, errors = script(path, pipe=pipe)
    assert samples == recording.samples()
    assert lines_with("damaged", errors) == expected and "truncated" not in errors
    report = perf("report", "--stdio", path=path, pipe=pipe)
    assert lines_with("damaged", report.stderr) == expected
    assert "Total Lost Samples: 0\n" in report.stdout


@both_forms
def test_a_record_that_ends_inside_a_page(tmp_path, pipe):
    recording = s390.example(rounds=1)
    later = s390.example(rounds=3).pages[0]
    recording.aux(0, later[4:6], tail=bytes(1001))
    recording.aux(0, later[6:])
    path = recording.write(tmp_path / "perf.data", pipe)
    samples, errors = script(path, pipe=pipe)
    assert samples == recording.samples()
    assert lines_with("damaged", errors) == warning(1, later[5].offset + PAGE_SIZE, pipe)


def test_nothing_but_damage(tmp_path):
    recording = s390.example()
    for page in recording.pages[0] + recording.pages[1]:
        spoil(page, "zeros")
    samples, errors = script(recording.write(tmp_path / "perf.data"))
    assert not samples
    assert lines_with("damaged", errors) == warning(24, recording.pages[0][0].offset, False)


def test_the_dump_replaces_a_damaged_page_and_checks_no_times(tmp_path):
    recording = s390.example()
    intact, _ = dump(recording.write(tmp_path / "perf.data"))
    spoil(recording.pages[0][1], "noise")
    spoil(recording.pages[0][3], "too_late")
    lines, errors = dump(recording.write(tmp_path / "perf.data"))
    per_page = 21 * 3 + 2
    assert lines[:1 + per_page] == intact[:1 + per_page]
    assert lines[1 + per_page].startswith("    [0x001000] Skipped damaged page: ")
    assert len(lines) == len(intact) - per_page + 1
    assert lines_with("damaged", errors) == warning(1, recording.pages[0][1].offset, False)


def test_errors_on_request(tmp_path):
    recording = s390.example()
    page = recording.pages[1][5]
    spoil(page, "too_late")
    path = recording.write(tmp_path / "perf.data")
    assert "trace error" not in perf("script", path=path).stdout
    assert re.fullmatch(rf" instruction trace error .* cpu 1 .* code 2: damaged page at offset "
                        rf"{page.offset:#x}: time is too late\n",
                        perf("script", "--itrace=e", path=path).stdout)
    both = perf("script", "--itrace=ie", path=path).stdout
    assert len(both.splitlines()) == len(recording.samples()) + 1


def test_a_buffer_that_ran_full_is_an_error(tmp_path):
    recording = s390.example(rounds=1)
    recording.aux(0, s390.example().pages[0][4:], flags=1)
    text = perf("script", path=recording.write(tmp_path / "perf.data")).stdout
    assert len(lines_with("Lost Auxiliary Trace Buffer", text)) == 1
    assert len(text.splitlines()) == len(recording.samples()) + 1


@both_forms
@pytest.mark.parametrize("machine", ["z13", "z14"])
def test_a_cut_gives_every_whole_page(tmp_path, machine, pipe):
    recording = s390.example(Recording(machine, sizes=machine != "z13"))
    path = recording.write(tmp_path / "perf.data", pipe)
    data, page = path.read_bytes(), recording.pages[1][8].offset
    # In an AUX record's header and body, in an AUXTRACE record, around and in pages, near the end.
    cuts = [page - 48 - 61, page - 48 - 20, page - 20, page, page + 1, page + 2 * PAGE_SIZE,
            page + 3 * PAGE_SIZE - 1, page // PAGE_SIZE * PAGE_SIZE - PAGE_SIZE, len(data) - 3]
    for cut in cuts + ([] if pipe else [page + 4 * PAGE_SIZE + 8, page + 4 * PAGE_SIZE + 200]):
        path.write_bytes(data[:cut])
        samples, errors = script(path, pipe=pipe)
        assert samples == recording.samples(cut=cut), cut
        assert len(lines_with("truncated", errors)) == 1 and "damaged" not in errors, cut


@both_forms
def test_other_commands_on_a_cut_recording(tmp_path, pipe):
    recording = s390.example()
    recording.pages[0][0].overflow = 3
    path, out = recording.write(tmp_path / "perf.data", pipe), tmp_path / "out.data"
    whole, _ = dump(path, pipe=pipe)
    cut = recording.pages[0][6].offset + 100
    path.write_bytes(path.read_bytes()[:cut])

    lines, errors = dump(path, pipe=pipe)
    assert lines == whole[:3 + 10 * 65] and "truncated" in errors
    assert lost_samples(path, pipe=pipe) == 3
    for words in (["--itrace"], []):
        assert "truncated" in perf("inject", *words, "-o", out, path=path, pipe=pipe).stderr
        assert script(out)[0] == recording.samples(cut=cut)
    if not pipe:
        assert script(path, "--cpu", "1")[0] == [one for one in recording.samples(cut=cut)
                                                 if one.cpu == 1]


@both_forms
def test_wild_auxtrace_records_neither_hang_nor_crash(tmp_path, pipe):
    recording = s390.example()
    path = recording.write(tmp_path / "perf.data", pipe)
    data, head = path.read_bytes(), recording.pages[1][4].offset - 48
    for at, size in ((0, 4), (8, 8), (16, 8), (32, 4), (36, 4), (40, 4)):
        for value in (0, 2**(8 * size - 1) - 1, 2**(8 * size) - 2):
            path.write_bytes(data[:head + at] + value.to_bytes(size, "big")
                             + data[head + at + size:])
            done = perf("report", "--stdio", path=path, pipe=pipe, check=False)
            assert done.returncode >= 0 and "Segmentation" not in done.stderr, (at, value)
            # Whatever it cannot report on, it must complain about.
            assert done.stderr or not done.returncode and "# Samples: " in done.stdout, (at, value)
