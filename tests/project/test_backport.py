# SPDX-License-Identifier: GPL-2.0
"""A backport shares the overlay and the messages, and keeps only the hunks that differ."""

import pytest

from sieve import bases
from simulators.project import LINES, Project

OLD, OTHER = (f"build/linux-6.12/kernel/{name}.c" for name in ("old", "other"))


@pytest.fixture(name="project")
def project_fixture(tmp_path):
    """Its second patch edits two files. From here on the tarball is of 6.12."""
    project = Project(tmp_path)
    project.run("make", "tree")
    for name in ("old", "other"):
        project.edit("line 20\n", "line 20\nsecond\n", f"build/linux/kernel/{name}.c")
    project.run("make", "refresh", "PATCH=second")
    project.write("patches/6.12/series", "[old]\nfirst.patch\nsecond.patch\n")
    project.release(LINES, version="6.12")
    return project


@pytest.mark.parametrize("choice", [[], ["LINUX=6.12"], ["LINUX=v6.12.y"]])
def test_it_is_chosen_by_name_or_by_its_tarball(project, choice):
    project.run("make", "tree", *choice)
    assert "line 20\nsecond\n" in project.read(OLD)
    assert project.read("build/linux-6.12/kernel/new.c") == "ours\n"
    assert "PATCHLEVEL = 3" in project.read("build/linux/Makefile")


def test_only_the_files_that_differ_are_kept_twice(project):
    shared = project.read("patches/second.patch")
    project.run("make", "tree")
    project.edit("second\n", "older\n", OLD)
    project.run("make", "refresh", "PATCH=second")
    assert project.read("patches/second.patch") == shared
    assert "+older\n" in project.read("patches/6.12/second.diff")
    assert "other.c" not in project.read("patches/6.12/second.diff")

    project.edit("older\n", "", OLD)
    project.run("make", "refresh", "PATCH=second")
    assert project.read("patches/6.12/second.diff") == "diff --git a/kernel/old.c b/kernel/old.c\n"
    project.run("make", "tree")
    assert project.read(OLD) == LINES and "second\n" in project.read(OTHER)

    project.edit("line 20\n", "line 20\nsecond\n", OLD)
    project.run("make", "refresh", "PATCH=second")
    assert not (project.root / "patches/6.12/second.diff").exists()


def test_a_hunk_is_mended_for_the_backport_alone(project):
    shared = project.read("patches/second.patch")
    project.release(LINES.replace("line 18", "changed"), version="6.12")
    assert "'LINUX=6.12 devtools/tree mend second'" in project.refusal()
    project.run("devtools/tree", "mend", "second")
    project.run("make", "tree")
    assert "changed\nline 19\nline 20\nsecond\n" in project.read(OLD)
    assert project.read("patches/second.patch") == shared


def test_a_file_goes_only_where_its_patch_does(project):
    project.write("patches/6.12/series", "shim.patch\n")
    project.write("patches/6.12/shim.patch", "Shim\n\nOwns: kernel/shim.h\n---\n")
    project.write("kernel/shim.h", "")
    project.run("make", "tree")
    project.release(LINES)
    project.run("make", "tree")
    found = [sorted(path.name for path in (project.root / "build" / tree / "kernel").iterdir())
             for tree in ("linux", "linux-6.12")]
    assert found == [["new.c", "old.c", "other.c"], ["old.c", "other.c", "shim.h"]]


def test_its_mails_say_what_they_are_for(project):
    project.write("patches/6.12/covers/old.txt", "Backport\n\nThe reason.\n\nTree: stable\n")
    project.run("make", "series")
    assert "Linux 6.12.1" in project.read("build/series-6.12/01-old/0000-cover-letter.txt")
    assert "[PATCH 6.12.y 2/2] Two" in project.read("build/series-6.12/01-old/0002-Two.patch")


def test_mistakes_are_named(project):
    assert "LINUX=5.15: the series is for Linux 7.3 or 6.12" in project.refusal(
        "make", "tree", "LINUX=5.15")
    project.write("patches/6.12/third.diff", "")
    assert "patches/6.12/third.diff is not listed in patches/6.12/series" in project.refusal()


@pytest.mark.parametrize("made_for, version", [
    ("5.10.0", "6.12"), ("6.1.140", "6.12"), ("6.12.48", "6.12"), ("6.17.2", "6.12"),
    ("6.18.0-rc3", "7.3"), ("7.0.12", "7.3"), ("7.3.8", "7.3"), ("8.1.0", "7.3")])
def test_the_nearest_base(made_for, version):
    assert bases.nearest(made_for).version == version
