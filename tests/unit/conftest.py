# SPDX-License-Identifier: GPL-2.0
"""Makes a pytest case of each TEST() in a test_*.c, a program on the kselftest harness."""

import functools
import re

import pytest

from support import cbuild, run

BIG_ENDIAN_TOO = ("decoder",)
build = functools.cache(cbuild.with_cores)


class Case(pytest.Item):
    def __init__(self, *, case, flavour, **options):
        super().__init__(**options)
        self.case, self.flavour = case, flavour

    def runtest(self):
        program = build(self.flavour, self.path.relative_to(cbuild.TESTS).with_suffix(""))
        emulator = ["qemu-s390x"] * (self.flavour == "s390x")
        done = run(*emulator, program, "-t", self.case)
        if done.returncode or not re.search(r"^ok \d+ [^#]*$", done.stdout, re.M):
            pytest.fail(done.stdout + done.stderr, pytrace=False)

    def reportinfo(self):
        return self.path, None, self.name


class Program(pytest.File):
    def collect(self):
        pattern = r"^TEST(?:\(|_F(?:_TIMEOUT)?\(\w+, *)(\w+)"
        cases = dict.fromkeys(re.findall(pattern, self.path.read_text(), re.M))
        assert cases, f"{self.path} has no TEST()"
        for flavour in ["native"] + ["s390x"] * (self.path.parent.name in BIG_ENDIAN_TOO):
            for case in cases:
                yield Case.from_parent(self, name=f"{case}[{flavour}]", case=case, flavour=flavour)


def pytest_collect_file(parent, file_path):
    if file_path.match("test_*.c"):
        return Program.from_parent(parent, path=file_path)
    return None
