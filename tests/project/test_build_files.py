# SPDX-License-Identifier: GPL-2.0
"""A Build file names, at each patch, only the sources that are there by then."""

import pytest

from sieve import build_files
from simulators.project import Project

ROOM = "tools/perf/util/room/"
HEAD = "# SPDX-License-Identifier: GPL-2.0\n"
ONE = "perf-util-y += one.o\n"
TWO = "ifdef CONFIG_LIBDW\n  perf-util-y += two.o\nendif\n"
INNER = "perf-util-$(CONFIG_LIBBPF) += inner/\n"
BUILD = f"{HEAD}{ONE}\n{TWO}\n{INNER}"


@pytest.mark.parametrize("sources, expected", [
    ("one.c two.c inner/three.c", BUILD),
    ("one.c", HEAD + ONE),
    ("two.c", f"{HEAD}\n{TWO}"),
    ("one.c inner/deeper/four.c", f"{HEAD}{ONE}\n{INNER}"),
    ("inner/one.c", f"{HEAD}\n{INNER}"),
    ("one.h inner/three.h inner-most/five.c", None),
    ("", None),
])
def test_it_is_cut_to_the_sources(sources, expected):
    present = {ROOM + name for name in sources.split()}
    assert build_files.cut_to(ROOM + "Build", BUILD, present) == expected


def test_it_grows_with_the_series_and_needs_no_owner(tmp_path):
    project = Project(tmp_path)
    project.write(ROOM + "Build", BUILD)
    for patch, name in (("first", "one.c"), ("second", "two.c")):
        project.write(ROOM + name, "")
        project.edit("---", f"Owns: {ROOM}{name}\n---", f"patches/{patch}.patch")
    project.run("make", "tree")
    assert project.git("show", f"HEAD~:{ROOM}Build") == HEAD + ONE
    assert project.git("show", f"HEAD:{ROOM}Build") == f"{HEAD}{ONE}\n{TWO}"
