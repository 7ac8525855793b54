# SPDX-License-Identifier: GPL-2.0
"""A row in the table of sources that the evaluator or a back end lacks does not compile."""

import shutil

import pytest

from support import ROOT, TREE, run

UTIL = ROOT / "tools/perf/util"
USERS = {"files": "util/sample-filter/common/sample.c",
         "evaluator": "util/sample-filter/lang/eval.c",
         "ebpf": "util/sample-filter/backend/ebpf-fetch.c",
         "classic": "util/sample-filter/backend/classic-fetch.c",
         "pinned": ROOT / "tests/simulators/pinned-programs.c"}
BACK_ENDS = ("ebpf", "classic", "pinned")
PERF_HEADERS = ("perf", "perf/util", "include", "lib", "lib/perf/include", "arch/x86/include",
                "perf/arch/x86/include")


def errors(folder, user):
    more = [f"-I{TREE}/tools/{path}" for path in PERF_HEADERS] * (user == "files")
    done = run("gcc", "-fsyntax-only", "-w", "-D_GNU_SOURCE", "-I.", "-Iutil", *more,
               f"-I{TREE}/tools/include/uapi", USERS[user], cwd=folder, env={"LC_ALL": "C"})
    return done.stderr if done.returncode else ""


@pytest.mark.parametrize("row, missing", [
    ("", {}),
    ("MEMBER(NEW, 63, 0, new, LATE, 0)",
     {"files": "FETCH_NEW", "classic": "FETCH_NEW", "pinned": "member named 'new'"}),
    ("WORD(NEW, 63, 0, LOAD, 8)", dict.fromkeys(("files", *BACK_ENDS), "FETCH_NEW")),
    ("RECORD(NEW, 63, 0, LOAD, 0)",
     {"evaluator": "read_NEW", **dict.fromkeys(BACK_ENDS, "FETCH_NEW")}),
    ("LOOKUP(NEW, 63, 0, LOAD, 8)", dict.fromkeys(BACK_ENDS, "FETCH_NEW")),
    ("MEMBER(NEW, 1, 0, id, LATE, 0)",
     {"files": "FETCH_NEW", "classic": "FETCH_NEW", "pinned": "duplicate case"}),
], ids=["none", "member", "word", "record", "lookup", "same id"])
def test_a_new_row_needs_its_fetches(tmp_path, row, missing):
    for room in "sample-filter", "bpf_skel", "bpf-gen":
        shutil.copytree(UTIL / room, tmp_path / "util" / room)
    table = tmp_path / "util/sample-filter/lang/sources.h"
    table.write_text(table.read_text().replace("\tWORD(IP,", f"{row} WORD(IP,"))

    for user in USERS:
        said = errors(tmp_path, user)
        assert missing[user] in said if user in missing else not said, f"{user}: {said}"
