# SPDX-License-Identifier: GPL-2.0
"""The versions of Linux that the series is kept on."""

import re
from dataclasses import dataclass
from pathlib import Path

from . import paths
from .command import Error
from .git import Repo


@dataclass(frozen=True)
class Base:
    version: str
    suite: str  # the Debian suite that has its linux-source package
    tested: tuple[str, ...]  # the releases on which `make test-all` passed, oldest first

    @property
    def suffix(self) -> str:
        """The end of the names of a backport's folders in build/."""
        return "" if self == NEWEST else f"-{self.version}"

    @property
    def tree(self) -> Path:
        return paths.TREE.with_name(paths.TREE.name + self.suffix)

    @property
    def repo(self) -> Repo:
        return Repo(self.tree)

    @property
    def patches(self) -> Path:
        return paths.PATCHES if self == NEWEST else paths.PATCHES / self.version

    def has(self, release: str) -> bool:
        return _numbers(release) == _numbers(self.version)


# Newest first. perf is built from the first; the others are backports of the kernel's patches.
ALL = (
    Base("7.3", "trixie-backports", ("7.3.8",)),
    Base("6.12", "bookworm-security", ("6.12.122",)),
)
NEWEST = ALL[0]
NAMES = " or ".join(base.version for base in ALL)


def _numbers(release: str) -> tuple[int, ...]:
    found = re.match(r"(?:v|linux-)?(\d+)\.(\d+)", release.strip(), re.I)
    return (int(found[1]), int(found[2])) if found else ()


def lookup(release: str) -> Base:
    """The base of 6.12, v6.12, 6.12.y or 6.12.48-amd64."""
    for base in ALL:
        if base.has(release):
            return base
    raise Error(f"LINUX={release}: the series is for Linux {NAMES}")


def nearest(release: str) -> Base:
    """The base that is the fewest versions away. Of two as near, the newer."""
    def position(version: str) -> int:
        major, minor = _numbers(version)
        return major * 20 + minor  # x.19 has been followed by (x + 1).0 since 5.19

    return min(ALL, key=lambda base: abs(position(base.version) - position(release)))
