# SPDX-License-Identifier: GPL-2.0
"""Where the kernel's source comes from when Debian has none. kernel.org is a local server."""

import hashlib

import pytest

from sieve import bases
from simulators import http_server
from simulators.project import LINES, Project

BASE = bases.NEWEST
TARBALL = "linux-9.9.1.tar.xz"


@pytest.fixture(name="project")
def project_fixture(tmp_path):
    project = Project(tmp_path)
    # A version that no Debian package has, on a machine whose apt names no mirror.
    project.edit(f'"{BASE.version}", "{BASE.suite}", ("{BASE.tested[0]}",',
                 '"9.9", "none", ("9.9.1",', "devtools/sieve/bases.py")
    (tmp_path / "apt.conf").write_text('Dir::Etc::SourceList "/dev/null";\n'
                                       'Dir::Etc::SourceParts "/dev/null";\n')
    project.published = tmp_path / "site/v9.x"
    project.published.mkdir(parents=True)
    project.release(LINES, version="9.9", name=project.published / TARBALL)
    publish(project, hashlib.sha256((project.published / TARBALL).read_bytes()).hexdigest())
    with http_server.serving(tmp_path / "site") as url:
        project.env |= {"LINUX_TARBALL": "", "LINUX_MIRROR": url, "no_proxy": "*",
                        "APT_CONFIG": str(tmp_path / "apt.conf")}
        yield project


def publish(project, digest, name=TARBALL):
    (project.published / "sha256sums.asc").write_text(
        f"-----BEGIN PGP SIGNED MESSAGE-----\n\n{'0' * 64}  {name}.sign\n{digest}  {name}\n")


def test_it_is_fetched_once(project):
    assert "from kernel.org" in project.run("make", "tree").stderr
    assert project.read("build/linux/kernel/old.c") == LINES
    (project.published / TARBALL).unlink()
    assert "Fetching" not in project.run("make", "tree").stderr


def test_a_tarball_comes_before_the_cache(project):
    project.run("make", "tree")
    project.release("mine\n", version="9.9")
    project.run("make", "tree", f"LINUX_TARBALL={project.top}/linux.tar.gz")
    assert project.read("build/linux/kernel/old.c") == "mine\n"


def test_a_tarball_of_the_other_base_is_not_taken_for_this_one(project):
    project.release("older\n", version="6.12")
    project.run("make", "tree", "LINUX=9.9", f"LINUX_TARBALL={project.top}/linux.tar.gz")
    assert project.read("build/linux/kernel/old.c") == LINES


def test_a_wrong_sum_is_refused_and_nothing_is_kept(project):
    publish(project, "1" * 64)
    assert f"{TARBALL} does not match its sum" in project.refusal()
    assert not list((project.top / "cache").glob("*/*/Makefile"))


def test_each_source_says_why_it_failed(project):
    publish(project, "1" * 64, "linux-9.9.2.tar.xz")
    message = project.refusal()
    assert "Debian: apt's sources name no Debian mirror" in message
    assert f"has no sum for {TARBALL}" in message and "LINUX_TARBALL=" in message
    (project.published / "sha256sums.asc").unlink()
    assert "404" in project.refusal()
