# SPDX-License-Identifier: GPL-2.0
"""The function in a section name: each call is one hit, by whichever name it goes."""

import re
import shutil

import pytest

from support import cbuild, probes, run
from support.probes import Case

SOURCE = cbuild.TESTS / "workloads/probe-names.cpp"
WITH_DEBUG_INFO = {
    "overloads": Case("app::work n", "1", ["n=1", "n=2"]),
    "signature": Case("app::work(long, char const*) n", "1", ["n=2"]),
    "method": Case("app::queue::push this->size n", "a == 40", ["size=40 n=4"]),
    "template": Case("app::twice n", "a == 6", ["n=6"]),
    "local": Case("app::local(int) n", "1", ["n=7"]),
    "inlined": Case("app::inlined n", "1", ["n=8"]),
    "in_file": Case("other::work@probe-names.cpp n", "1", ["n=3"]),
    "indirect": Case("copy n", "1", ["n=14", "n=15"]),
}
# What each is called with.
BY_SYMBOL = {
    "returns": ("other::w*%return", [3]),
    "one_template": ("app::twice<long>", [6]),
    "plt_and_alias": ("exported*", [10]),
    "pieces": ("split", [11, 12]),
    "only_a_piece": ("headless", [13]),
    "indirect": ("copy", [14, 15]),
    "lookalike": ("fill", [16]),
}


@pytest.fixture(scope="module")
def built(new_folder):
    """`main`, which runs lib.so, and `bare/main`, whose lib.so has no debug info."""
    folder = new_folder()
    (folder / "bare").mkdir()
    run("sh", "-ec", """g++ -O2 -g -Wall -Werror -fPIC -shared -o lib.so "$0"
                        gcc -o main lib.so -Wl,-rpath,'$ORIGIN'
                        strip -g -o bare/lib.so lib.so; cp main bare""",
        SOURCE, cwd=folder, check=True)
    return folder


def check(work, folder, cases):
    probes.write_cases(work / "p.c", cases, folder / "lib.so")
    done = probes.record(work, "-e", "p.c", workload=[folder / "main"], check=True)
    kept = probes.samples(work / "perf.data")
    for name, case in cases.items():
        case.check(kept[name])
    return done.stderr


def test_cxx_names_in_debug_info(work, built):
    check(work, built, WITH_DEBUG_INFO)


def test_unoptimised_templates(work, built):
    """The line records of one instance end at the address where the next one starts."""
    run("g++", "-O0", "-g", "-fPIC", "-shared", "-o", work / "lib.so", SOURCE, check=True)
    shutil.copy(built / "main", work)
    check(work, work, {"twice": Case("app::twice n", "1", ["n=5", "n=6"])})


def test_entries_by_symbol(work, built):
    cases = {name: Case(f"{function} n={'$retval' if '%' in function else '$arg1'}:s32", "1",
                        [f"n={n}" for n in calls]) for name, (function, calls) in BY_SYMBOL.items()}
    said = check(work, built / "bare", {**cases, "import": Case("getppid", "1", [""])})
    assert re.search("only imports 'getppid', so only the calls through its PLT.*libc.so.6", said)


@pytest.mark.parametrize("probe, message", [
    ("app::wrok", "has no function 'app::wrok'\nHint: did you mean 'app::work'"),
    ("app::inlined%return", "inlined copies do not count here"),
    ("app::work+4096", r"\+4096 is past the end of app::work"),
    ("getppid n", "only imports 'getppid'\nHint: probe it in libc.so.6"),
    ("getcontext%return", "return of getcontext can crash the program"),
    ("nameless", "'nameless' is an indirect function, and no symbol"),
])
def test_no_entry(work, built, probe, message):
    probes.write_cases(work / "p.c", {"f": Case(probe, "1", [])}, built / "bare/lib.so")
    done = probes.record(work, "-e", "p.c", workload=["true"])
    assert done.returncode > 0 and re.search(message, done.stderr), done.stderr
