# SPDX-License-Identifier: GPL-2.0
"""A small project of its own for the tools of devtools/, on a kernel of a few files."""

import shutil

from sieve import bases
from support import ROOT, run

LINES = "".join(f"line {number}\n" for number in range(40))


class Project:
    def __init__(self, top):
        self.top, self.root = top, top / "a project"
        self.tree = self.root / "build/linux"
        shutil.copytree(ROOT / "devtools", self.root / "devtools")
        shutil.copy(ROOT / "Makefile", self.root)
        self.env = {"XDG_CACHE_HOME": str(top / "cache"), "NO_INSTALL": "1",
                    "LINUX_TARBALL": str(top / "linux.tar.gz")}
        self.release(LINES)
        self.write("patches/series", "[all]\nfirst.patch\nsecond.patch # a comment\n")
        self.write("patches/first.patch", "One\n\nWhy.\n\nOwns: kernel/new.c\n---\n")
        self.write("patches/second.patch", "Two\n\nWhy.\n---\n")
        self.write("patches/covers/all.txt", "Cover\n\nThe reason.\n\nTree: mainline\n")
        self.write("kernel/new.c", "ours\n")

    def release(self, text, sublevel=1, version=bases.NEWEST.version, name="linux.tar.gz",
                rules="", files=None):
        """Write a kernel's tarball, with those rules in its Makefile and those further files."""
        source = self.top / "linux"
        (source / "kernel").mkdir(parents=True, exist_ok=True)
        major, minor = version.split(".")
        (source / "Makefile").write_text(
            f"VERSION = {major}\nPATCHLEVEL = {minor}\nSUBLEVEL = {sublevel}\n{rules}")
        (source / ".gitignore").write_text("/*\n")
        (source / "kernel/old.c").write_text(text)
        (source / "kernel/other.c").write_text(LINES)
        for file, content in (files or {}).items():
            (source / file).parent.mkdir(parents=True, exist_ok=True)
            (source / file).write_text(content)
            (source / file).chmod(0o755)
        run("tar", "-caf", name, "linux", cwd=self.top, check=True)

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def read(self, name):
        return (self.root / name).read_text()

    def edit(self, old, new, name="build/linux/kernel/old.c"):
        self.write(name, self.read(name).replace(old, new))

    def run(self, *argv, check=True):
        return run(*argv, cwd=self.root, check=check, env=self.env)

    def refusal(self, *argv):
        done = self.run(*(argv or ("make", "tree")), check=False)
        assert done.returncode and "Traceback" not in done.stderr
        return done.stderr

    def git(self, *args):
        return run("git", *args, cwd=self.tree, check=True).stdout
