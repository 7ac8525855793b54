# SPDX-License-Identifier: GPL-2.0
"""devtools/tree: patches, the overlay and the tree stay in step."""

import shutil

import pytest

from simulators.project import LINES, Project


@pytest.fixture(name="project")
def project_fixture(tmp_path):
    project = Project(tmp_path)
    project.run("make", "tree")
    project.edit("line 20\n", "line 20\nsecond\n")
    project.run("make", "refresh", "PATCH=second")
    return project


def test_the_history_is_the_series(project):
    assert project.git("log", "--format=%B").split() == "Two Why. One Why. Linux 7.3.1".split()
    assert project.git("show", "--name-only", "--format=", "HEAD~") == "kernel/new.c\n"
    assert project.git("status", "--porcelain") == ""
    assert "+second\n" in project.read("patches/second.patch")
    assert "index " not in project.read("patches/second.patch")


def test_only_changed_files_are_touched(project):
    stamps = {name: (project.tree / name).stat().st_mtime_ns
              for name in ("kernel/old.c", "kernel/new.c")}
    project.write("kernel/new.c", "newer\n")
    project.run("make", "tree")
    assert project.read("build/linux/kernel/new.c") == "newer\n"
    assert (project.tree / "kernel/new.c").stat().st_mtime_ns > stamps["kernel/new.c"]
    assert (project.tree / "kernel/old.c").stat().st_mtime_ns == stamps["kernel/old.c"]


def test_an_edit_next_to_a_later_patch_goes_to_the_earlier_one(project):
    project.edit("line 20\n", "first\nline 20\n")
    project.write("build/linux/kernel/new.c", "edited in the tree\n")
    project.run("make", "refresh", "PATCH=patches/first.patch")
    assert "+first\n" in project.read("patches/first.patch")
    assert "+first\n" not in project.read("patches/second.patch")
    assert project.read("kernel/new.c") == "edited in the tree\n"
    assert "first\nline 20\nsecond\n" in project.git("show", "HEAD:kernel/old.c")
    assert project.git("status", "--porcelain") == ""


def test_an_edit_to_a_later_patch_is_refused_and_kept(project):
    project.edit("second\n", "other\n")
    assert "comes after first.patch" in project.refusal("make", "refresh", "PATCH=first")
    assert "other\n" in project.read("build/linux/kernel/old.c")


def test_edits_survive_a_change_to_the_series(project):
    project.edit("line 3\n", "mine\n")
    project.write("patches/second.patch",
                  project.read("patches/second.patch").replace("+second", "+changed"))
    project.run("make", "tree")
    assert {"mine", "changed"} <= set(project.read("build/linux/kernel/old.c").split())

    project.write("build/linux/kernel/new.c", "here\n")
    project.write("kernel/new.c", "there\n")
    assert "clashes" in project.refusal()
    assert project.read("build/linux/kernel/new.c") == "here\n"


def test_offsets_apply_and_fuzz_does_not(project):
    project.release("moved\n" * 5 + LINES, sublevel=2)
    assert "not 7.3.2" in project.run("make", "tree").stderr
    assert "line 20\nsecond\n" in project.read("build/linux/kernel/old.c")

    project.release(LINES.replace("line 18", "changed"), sublevel=3)
    assert "patches/second.patch does not apply" in project.refusal()
    project.run("devtools/tree", "mend", "second")
    project.run("make", "tree")
    assert "changed\nline 19\nline 20\nsecond\n" in project.read("build/linux/kernel/old.c")


def test_a_replaced_file_that_upstream_changed_stops_the_build(project):
    blob = project.git("rev-parse", "base:kernel/old.c").strip()
    project.write("kernel/old.c", "anew\n")
    project.write("patches/second.patch", f"Two\n\nReplaces: kernel/old.c {blob}\n---\n")
    project.run("make", "tree")
    assert project.read("build/linux/kernel/old.c") == "anew\n"
    project.release(LINES + "a fix\n", sublevel=2)
    assert "upstream has changed kernel/old.c" in project.refusal()


def test_mistakes_are_named(project):
    assert "did you mean 'second'" in project.refusal("make", "refresh", "PATCH=secnd")
    assert "make refresh PATCH=name" in project.refusal("make", "refresh")
    project.write("kernel/stray.c", "")
    assert "no patch owns kernel/stray.c" in project.refusal()
    project.release(LINES, version="6.11")
    assert "needs Linux 7.3 or 6.12" in project.refusal()


def test_an_emptied_cache_folder_is_filled_again(project):
    head = project.git("rev-parse", "HEAD")
    shutil.rmtree(project.top / "cache")
    project.run("make", "tree")
    assert project.git("rev-parse", "HEAD") == head


def test_the_mails_apply_to_the_untouched_tree(project):
    project.run("make", "series")
    assert "Linux 7.3.1" in project.read("build/series/01-all/0000-cover-letter.txt")
    expected = project.git("rev-parse", "HEAD^{tree}")
    project.git("checkout", "-q", "base")
    project.git("-c", "user.name=x", "-c", "user.email=x@localhost", "am",
                *sorted((project.root / "build/series").glob("*/*.patch")))
    assert project.git("rev-parse", "HEAD^{tree}") == expected
