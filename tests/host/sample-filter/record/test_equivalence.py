# SPDX-License-Identifier: GPL-2.0
"""A filter keeps what it says, live and on a file, on the host's unpatched kernel."""

import pytest

from oracles import equivalence, known_counts
from support import pin, run


@pytest.fixture(scope="module", params=known_counts.WHO)
def who(request, host):
    with pin.pinned_if(host, known_counts.WHO[request.param][1]):
        yield request.param


@pytest.fixture(scope="module")
def host(new_folder):
    with pin.private_host(pin.copy_tools(new_folder())) as machine:
        yield machine


def test_random_expressions(host, work, who):
    equivalence.check_in_pairs(host, work, who, seed=8 + len(who), runs=6, left_out=())


def test_names(host, work, who):
    known_counts.check_names(host, work, who, known_counts.CASES)


def test_python_with_compiled_modules(host, work, who):
    known_counts.check_python(host, work, who)


def test_a_compiler_driver_and_its_children(host, work, who):
    known_counts.check_compiler(host, work, who)


def test_names_on_a_file(work):
    """The build id cache stands in for the libraries that the workload replaces or deletes."""
    files = known_counts.fill(work / "files")
    cache = ["--buildid-dir", work / "cache"]
    run(known_counts.PERF, *cache, "buildid-cache", "-a", "libswap.so,libgone.so", cwd=files,
        check=True)
    run(known_counts.PERF, *cache, "record", "-o", "perf.data", "-d", "-W",
        *known_counts.events([""]), "./app", cwd=files, check=True)

    found = {}
    for text in known_counts.CASES:
        lines = run(known_counts.PERF, *cache, "script", "-F", "event,addr", "--filter", text,
                    cwd=files, check=True).stdout.splitlines()
        found[text] = known_counts.regions_of(lines)["page-faults"]
    assert found == known_counts.CASES
