# SPDX-License-Identifier: GPL-2.0
"""Names that are easy to get wrong: each keeps its samples, or perf says that it cannot."""

import os
import shutil

import pytest

from oracles import known_counts
from support import PERF, USER, cbuild, counts, pin, run
from support.live_filter import RECORD

PAGES = 32
FAULTS = ["-e", "page-faults/period=1,name=f/", "-d"]


@pytest.fixture(scope="module", params=known_counts.WHO)
def record(request, new_folder):
    user, pinned = known_counts.WHO[request.param]
    with pin.private_host(pin.copy_tools(new_folder())) as host, pin.pinned_if(host, pinned):
        def with_filter(work, text, *command):
            return host.run(["perf", *RECORD, "-o", "perf.data", *FAULTS, "--filter", text, "--",
                             *command], cwd=work, user=user, check=True).stderr
        yield with_filter


def program(work, *flags):
    built = cbuild.workload("moved-names", "-fno-toplevel-reorder", *flags,
                            name=f"moved-names{''.join(flags)}")
    return shutil.copy(built, work / "app")


@pytest.mark.parametrize("text", ["data_sym == buffer", "data_sym == buffer && dso != app"])
def test_the_kernel_touches_a_variable(work, text):
    done = run(PERF, *RECORD, "-o", work / "perf.data", *FAULTS, "--filter", text, program(work),
               "read", check=True)
    assert counts.only(done.stderr).kept == PAGES


def test_the_kernel_touches_a_variable_in_perf_trace(work):
    done = run(PERF, "trace", "--no-syscalls", *FAULTS[:2], "--filter", "data_sym == buffer",
               program(work), "read", check=True)
    assert done.stderr.count(" f(") == PAGES


@pytest.mark.parametrize("test, start", [("sym == touch", 0x10000000),
                                         ("sym != touch", 0x20000000)])
def test_a_program_moves_its_code_to_anonymous_memory(record, work, test, start):
    record(work, f"{test}, addr in 0x10000000..0x2fffffff", program(work), "remap")
    assert [int(line, 16) for line in known_counts.script(work / "perf.data", "addr")] == \
        [start + 4096 * page for page in range(PAGES)]


@pytest.mark.parametrize("text, kept", [
    ("sym ~ 'link:tou*'", 10), ("dso ~ link", 10), ("dso == ./second", 10),
    ("sym == second:touch", 10), ("dso == ./first", 3), ("dso == link", 10), ("dso != link", 3)])
def test_a_link_to_a_hard_link(record, work, text, kept):
    shutil.copy(cbuild.workload("touch-pages"), work / "first")
    os.link(work / "first", work / "second")
    (work / "link").symlink_to("second")
    said = record(work, f"{text}, addr in 0x10000000..0x1fffffff", "sh", "-c",
                  "./first 3; ./link 10")
    assert counts.only(said).kept == kept


@pytest.mark.parametrize("change, warns", [("cat new >app", True), ("chmod +x app", False)])
def test_a_file_without_a_build_id_is_written_over(record, work, change, warns):
    program(work, "-Wl,--build-id=none")
    shutil.copy(cbuild.workload("moved-names", "-Wl,--build-id=none", name="moved-names-new"),
                work / "new")
    for name in "app", "new":
        os.chown(work / name, USER, USER)
    said = record(work, "sym == touch", "sh", "-c", f"./app read; {change}; ./app read")
    assert ("app was written over" in said) == warns


@pytest.mark.parametrize("model", ["small", "medium"])
@pytest.mark.parametrize("live", [True, False])
def test_variables_that_perf_cannot_tell_apart(work, model, live):
    text = ["--filter", "data_sym == other"]
    said = run(PERF, *RECORD, "-o", work / "perf.data", *FAULTS, *text * live,
               program(work, f"-mcmodel={model}"), "read", check=True).stderr
    if not live:
        said = run(PERF, "script", "-i", work / "perf.data", *text, check=True).stderr
    assert said.count("cannot tell 'other'") == (model == "medium")
