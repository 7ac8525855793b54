# SPDX-License-Identifier: GPL-2.0
"""Each topic is a series of its own, which needs only the topics that it names."""

import pytest

from simulators.project import Project

SERIES = """
[fixes]
first.patch
[feature: fixes]
second.patch
[apart]
third.patch
[last: feature]  # and so fixes
fourth.patch
"""
LINT = ("devtools/lint", "series")


def add_line(project, patch, after, name="old"):
    project.edit(f"{after}\n", f"{after}\n{patch}\n", f"build/linux/kernel/{name}.c")
    project.run("make", "refresh", f"PATCH={patch}")


def findings(project):
    done = project.run(*LINT, check=False)
    assert done.returncode and "Traceback" not in done.stderr
    return done.stdout + done.stderr


def folders(project):
    return sorted(path.name for path in (project.root / "build/series").iterdir())


@pytest.fixture(name="project")
def project_fixture(tmp_path):
    project = Project(tmp_path)
    project.write("patches/series", SERIES)
    project.write("patches/third.patch", "Three\n\nWhy.\n---\n")
    project.write("patches/fourth.patch", "Four\n\nWhy.\n\nOwns: kernel/late.c\n---\n")
    project.write("kernel/late.c", "late\n")
    for name in ("fixes", "feature", "apart", "last"):
        project.write(f"patches/covers/{name}.txt", f"On {name}\n\nWhy.\n\nTree: {name}-next\n")
    project.run("make", "tree")
    for patch, after in (("first", "line 10"), ("second", "first"), ("third", "line 30")):
        add_line(project, patch, after)
    return project


def test_a_cover_letter_names_its_tree_and_all_that_it_depends_on(project):
    project.run("make", "series")
    assert folders(project) == ["01-fixes", "02-feature", "03-apart", "04-last"]
    last, apart = (" ".join(project.read(f"build/series/{name}/0000-cover-letter.txt").split())
                   for name in ("04-last", "03-apart"))
    assert ("[PATCH 0/1] On last Why. This series is for last-next. It is based on Linux 7.3.1, "
            "and applies on top of these, in order: On fixes On feature ") in last
    assert "On apart" not in last and "kernel/old.c" not in last
    assert "depends on no other series" in apart


@pytest.mark.parametrize("topics, added", [
    (["03-apart"], ["third"]),
    (["01-fixes", "02-feature", "04-last"], ["first", "second"]),
    (["01-fixes", "02-feature", "03-apart", "04-last"], ["first", "second", "third"]),
])
def test_the_mails_apply_on_their_dependencies_alone(project, topics, added):
    project.run("make", "series")
    project.git("checkout", "-q", "base")
    project.git("-c", "user.name=x", "-c", "user.email=x@localhost", "am",
                *(mail for topic in topics
                  for mail in (project.root / "build/series" / topic).glob("*.patch")))
    lines = project.read("build/linux/kernel/old.c").splitlines()
    assert [line for line in lines if not line.startswith("line")] == added
    assert (project.tree / "kernel/late.c").exists() == ("04-last" in topics)


def test_chosen_topics_are_written_with_their_dependencies(project):
    project.run("make", "series", "TOPIC=feature apart")
    assert folders(project) == ["01-fixes", "02-feature", "03-apart"]
    project.run("make", "series", "TOPIC=apart")
    assert folders(project) == ["03-apart"]
    assert "no topic 'fix': there are fixes, feature, apart, last" in project.refusal(
        "make", "series", "TOPIC=fix")


def test_a_dependency_that_is_not_stated_is_found(project):
    project.run(*LINT)
    project.write("patches/series", SERIES.replace("[feature: fixes]", "[feature]"))
    project.run("make", "tree")
    problem = "topic feature: second.patch does not apply on the base alone"
    assert problem in findings(project)
    assert problem in project.refusal("make", "series")


def test_added_and_removed_lines_count_in_owned_and_deleted_files_too(project):
    project.write("patches/fourth.patch", "Four\n\nWhy.\n\nOwns: kernel/late.c\n"
                  "Deletes: kernel/other.c\n---\n")
    project.write("kernel/late.c", "late\n" * 960)
    project.run(*LINT)
    project.write("kernel/late.c", "late\n" * 961)
    assert "fourth.patch adds and removes 1001 lines" in findings(project)


def test_a_patch_cannot_own_a_folder(project):
    project.write("kernel/room/one.c", "")
    project.edit("---", "Owns: kernel/room/\n---", "patches/fourth.patch")
    assert "fourth.patch owns the folder kernel/room/" in findings(project)


def test_a_cover_letter_must_be_there_and_name_a_tree(project):
    (project.root / "patches/covers/apart.txt").unlink()
    project.write("patches/covers/last.txt", "On last\n\nWhy.\n")
    found = findings(project)
    for name in ("apart", "last"):
        assert f"topic {name} needs a cover letter in patches/covers/{name}.txt" in found


def test_mistakes_in_the_series_file_are_named(project):
    for old, new, message in [
            ("[fixes]", "[fixes: last]", "fixes depends on last, which is not a topic above it"),
            ("[apart]", "[fixes]", "starts topic fixes twice"),
            ("[apart]", "[apart from]", "'[apart from]' is neither '[topic]' nor"),
            ("[apart]", "[empty]\n[apart]", "topic empty has no patches"),
            ("[fixes]", "", "lists first.patch before the first '[topic]'")]:
        project.write("patches/series", SERIES.replace(old, new))
        assert message in project.refusal("make", "series")


def test_a_file_may_be_edited_until_it_is_replaced(project):
    blob = project.git("rev-parse", "base:kernel/old.c").strip()
    replaces = f"Why.\n\nReplaces: kernel/old.c {blob}\n"
    project.write("kernel/old.c", "anew\n")
    project.edit("Why.\n", replaces, "patches/fourth.patch")
    project.run("make", "tree")
    assert "third\n" in project.git("show", "HEAD~:kernel/old.c")
    assert project.read("build/linux/kernel/old.c") == "anew\n"

    project.edit(replaces, "Why.\n", "patches/fourth.patch")
    project.edit("Why.\n", replaces, "patches/first.patch")
    assert "first.patch edits kernel/old.c: edit the overlay's file" in project.refusal()
