# SPDX-License-Identifier: GPL-2.0
"""The architectures that we build for, and their many names."""

import platform
from dataclasses import dataclass

from .command import Error


@dataclass(frozen=True)
class Arch:
    name: str
    kbuild: str
    triple: str
    debian: str
    aliases: tuple[str, ...] = ()

    @property
    def native(self) -> bool:
        return platform.machine() in (self.name, *self.aliases)

    @property
    def cross_prefix(self) -> str:
        return "" if self.native else self.triple + "-"


ALL = (
    Arch("x86_64", "x86", "x86_64-linux-gnu", "amd64", ("x86", "x86-64", "amd64")),
    Arch("arm64", "arm64", "aarch64-linux-gnu", "arm64", ("aarch64",)),
    Arch("arm", "arm", "arm-linux-gnueabihf", "armhf", ("armhf", "arm32")),
    Arch("s390x", "s390", "s390x-linux-gnu", "s390x", ("s390",)),
    Arch("ppc64le", "powerpc", "powerpc64le-linux-gnu", "ppc64el", ("powerpc", "ppc64el")),
)


def lookup(name: str = "") -> Arch:
    """The architecture of that name, or this machine's."""
    name = name or platform.machine()
    for arch in ALL:
        if name.lower() in (arch.name, *arch.aliases):
            return arch
    raise Error(f"unknown architecture '{name}': use one of {', '.join(a.name for a in ALL)}")
