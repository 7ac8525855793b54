# SPDX-License-Identifier: GPL-2.0
"""A filter reads only the symbols that it may name, and keeps what it would with all of them."""

import random
import re
from pathlib import Path

import pytest

from support import PERF, cbuild, mapped, programs, run
from support.file_filter import ips
from support.live_filter import RECORD

# A test on source code makes perf read every symbol.
ALL_SYMBOLS = " || srcfile == no-such-file.c"


def library(name):
    return Path(run("gcc", f"-print-file-name={name}", check=True).stdout.strip()).resolve()


FILES = {
    "libc": lambda: library("libc.so.6"), "libstdc++": lambda: library("libstdc++.so.6"),
    "C++": lambda: programs.COMMANDS["C++"]()[0], "Rust": lambda: programs.COMMANDS["Rust"]()[0],
}


def expect_the_same(path, tests):
    """Returns how many of the tests keep something."""
    kept = [ips(path, test) for test in tests]
    for test, found in zip(tests, kept):
        assert found == ips(path, test + ALL_SYMBOLS), test
    return sum(map(bool, kept))


def words(names):
    return set(re.findall(r"[A-Za-z_]{3,}", "\n".join(names)))


def demangled(names, *options):
    return run("c++filt", *options, input="\n".join(names), check=True).stdout.splitlines()


@pytest.mark.parametrize("name, count", [
    ("libstdc++", 6), ("Rust", 3), *(pytest.param(name, 40, marks=pytest.mark.slow)
                                     for name in FILES)])
def test_words_of_real_symbols(work, name, count):
    path = FILES[name]()
    offsets, names = zip(*mapped.functions(path))
    recording = mapped.sample_at(path, offsets).write(work / "perf.data")
    # Less versions and Rust's hashes. What comes before a space may count as a return type.
    plain = [re.sub(r"@.*|::h[0-9a-f]{16}.*|.* .*", "", text) for text in demangled(names, "-p")]
    chosen = set(random.Random(1).choices(sorted(words(plain)), k=count))
    expect_the_same(recording, [f"sym ~ '*{word}*'" for word in chosen])
    for word in chosen:
        wanted = {mapped.START + offset for offset, text in zip(offsets, plain) if word in text}
        assert wanted <= set(ips(recording, f"sym ~ '*{word}*'")), word


def test_the_words_that_only_demangling_gives(work):
    path = library("libstdc++.so.6")
    offsets, names = zip(*mapped.functions(path))
    recording = mapped.sample_at(path, offsets).write(work / "perf.data")
    supplied = {word for name, plain in zip(names, demangled(names))
                for word in words([plain]) if word not in name}
    assert {"allocator", "operator", "unsigned", "thunk"} <= supplied
    assert expect_the_same(recording, [f"sym ~ '* *{word}*' || sym ~ '*{word}*'"
                                       for word in sorted(supplied)]) >= len(supplied) // 2


def test_extents_that_depend_on_other_symbols(work):
    path = cbuild.workload("odd-symbols", "-pie", "-fPIE")
    found = {name: offset for offset, name in mapped.functions(path)}
    recording = mapped.sample_at(path, range(found["sizeless"], found["last"] + 16))
    tests = [f"sym == {name}" for name, offset in found.items()
             if found["sizeless"] <= offset <= found["last"]]
    assert expect_the_same(recording.write(work / "perf.data"), tests) == len(tests) >= 10


def test_stubs_and_indirect_functions(work):
    path = library("libc.so.6")
    plt = re.search(r" \.plt +\w+ +(\w+)", run("objdump", "-h", path, check=True).stdout)[1]
    offsets = [*range(int(plt, 16), int(plt, 16) + 1024, 16), *dict(mapped.functions(path))]
    tests = ["sym ~ '*@plt'", "sym ~ 'mem*@plt'", "sym == free"]
    assert expect_the_same(mapped.sample_at(path, offsets).write(work / "perf.data"), tests) == 3


def test_a_misspelt_name_in_the_kernel(work):
    done = run(PERF, *RECORD, "-o", work / "perf.data", "-e", "cpu-clock", "--filter",
               "sym == handle_mm_fualt", "true")
    assert done.returncode and "did you mean 'handle_mm_fault'?" in done.stderr


def test_the_kernel_has_no_such_name(work):
    """Its samples are still dropped there, and its file still has its name."""
    def record(text):
        return run(PERF, *RECORD, "-v", "-o", work / "perf.data", "-e", "cpu-clock:k", "-c",
                   "100000", "--filter", text, cbuild.workload("touch-pages"), "20000",
                   check=True).stderr

    said = record("sym == touch")
    assert "Using /proc/k" not in said and re.search(r" 0 kept, [1-9]\d* dropped", said)
    assert re.search(r" [1-9]\d* kept", record("sym != touch && dso == '[kernel.kallsyms]'"))
