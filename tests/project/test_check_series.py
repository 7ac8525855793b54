# SPDX-License-Identifier: GPL-2.0
"""`make check-series` builds each patch on its topic's dependencies, and nothing twice.

The kernel and perf are a few files here, under Makefiles that note what they are asked to build.
"""

import pytest

from simulators.project import LINES, Project

KBUILD = """
tinyconfig: ; touch "$(O)/.config"
olddefconfig: ;
vmlinux: ; echo vmlinux >>"$$BUILT"; gcc -fsyntax-only kernel/new.c
"""
MAKEFILE_PERF = """
.DEFAULT:
\tfor o in LIBELF LIBBPF LIBDW LIBTRACEEVENT ZSTD PERF_BPF_SKEL; do \\
\t\techo CONFIG_$$o=y; done >"$(O)/.config-detected"
\techo perf >>"$$BUILT"; gcc -fsyntax-only *.c
"""
CHECKPATCH = "#!/bin/sh\n! grep -A1 '^+.*[[:blank:]]$' | sed 's/^/-:1: ERROR:SPACE: /' | grep .\n"
SERIES = "[all]\nfirst.patch\n[library]\nsecond.patch\n[user: library]\nthird.patch\n"


@pytest.fixture(name="project")
def project_fixture(tmp_path):
    project = Project(tmp_path)
    project.env["BUILT"] = str(tmp_path / "built")
    project.release(LINES, rules=KBUILD, files={"tools/perf/Makefile.perf": MAKEFILE_PERF,
                                                "scripts/checkpatch.pl": CHECKPATCH})
    project.write("patches/series", SERIES)
    project.write("patches/second.patch", "Two\n\nOwns: tools/perf/lib.c\n---\n")
    project.write("patches/third.patch", "Three\n\nOwns: tools/perf/user.c\n"
                  "Owns: tools/perf/Documentation/page.txt\n---\n")
    for name in ("library", "user"):
        project.write(f"patches/covers/{name}.txt", project.read("patches/covers/all.txt"))
    project.write("kernel/new.c", "int kernel;\n")
    project.write("tools/perf/lib.c", "int library;\n")
    project.write("tools/perf/user.c", '#include "lib.c"\n')
    project.write("tools/perf/Documentation/page.txt", "A page\n")
    return project


def built(project, *options):
    log = project.top / "built"
    log.write_text("")
    project.run("make", "check-series", *options)
    return log.read_text().split()


def test_only_what_has_changed_is_built_again(project):
    assert built(project) == ["vmlinux", "perf", "perf"]
    project.edit("Why.", "Another reason.", "patches/first.patch")
    project.write("tools/perf/Documentation/page.txt", "A better page\n")
    assert built(project) == []
    project.write("tools/perf/user.c", '#include "lib.c"\nint user;\n')
    assert built(project) == ["perf"]
    project.write("tools/perf/lib.c", "long library;\n")
    assert built(project) == ["perf", "perf"]
    project.write("kernel/new.c", "long kernel;\n")
    assert built(project) == ["vmlinux"]
    project.edit("CONFIG_MMU=y\n", "", "devtools/config/cross-check.config")
    assert built(project) == ["vmlinux"]


def test_a_chosen_topic_is_built_without_building_its_dependencies(project):
    assert built(project, "TOPIC=user") == ["perf"]


def test_a_dependency_that_only_the_compiler_sees_fails_every_time(project):
    project.write("patches/series", SERIES.replace("[user: library]", "[user]"))
    for _ in range(2):
        assert "lib.c: No such file" in project.refusal("make", "check-series")


def test_the_mails_are_reviewed_before_any_build(project):
    project.write("tools/perf/lib.c", "int library; \n")
    project.write("kernel/both.c", "int both;\n" * 1001)
    project.edit("---", "Owns: kernel/both.c\n---", "patches/third.patch")
    for _ in range(2):
        errors = project.refusal("make", "check-series")
        assert "0001-Two.patch:1: ERROR:SPACE: +int library;" in errors
        assert "0001-Three.patch changes both the kernel and tools" in errors
        assert "third.patch adds and removes 1003 lines" in errors
    assert not (project.top / "built").exists()
