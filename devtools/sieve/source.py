# SPDX-License-Identifier: GPL-2.0
"""Finds a tarball of the kernel's source."""

import functools
import hashlib
import http.client
import os
import re
import shutil
import subprocess
import urllib.request
from pathlib import Path
from typing import Optional

from . import bases, command
from .apt import Apt
from .bases import Base
from .command import Error

KERNEL_ORG = "https://cdn.kernel.org/pub/linux/kernel"
TIMEOUT = 60


def release_of(makefile: str) -> str:
    return ".".join(re.findall(r"^(?:VERSION|PATCHLEVEL|SUBLEVEL) = (\d+)$", makefile, re.M))


def _release_in(tarball: Path) -> str:
    """The top Makefile comes early in a kernel's tarball, so little is unpacked."""
    done = subprocess.run(["tar", "-xOf", tarball.resolve(), "--occurrence", "--wildcards",
                           "--no-wildcards-match-slash", "*/Makefile"],
                          capture_output=True, check=False)
    return release_of(done.stdout.decode(errors="replace"))


@functools.cache
def given() -> Optional[tuple[Base, Path]]:
    """LINUX_TARBALL, and the base that it holds."""
    name = os.environ.get("LINUX_TARBALL")
    if not name:
        return None
    tarball = Path(name).expanduser()
    if not tarball.is_file():
        raise Error(f"LINUX_TARBALL: there is no file '{tarball}'")
    release = _release_in(tarball)
    for base in bases.ALL:
        if base.has(release):
            return base, tarball.resolve()
    raise Error(f"{tarball} holds {'Linux ' + release if release else 'no kernel tree'}, "
                f"and the series needs Linux {bases.NAMES}")


def chosen(default: Base = bases.NEWEST) -> Base:
    """The kernel that the user asks for: by LINUX, or else by the tarball that they give."""
    if name := os.environ.get("LINUX"):
        return bases.lookup(name)
    own = given()
    return own[0] if own else default


def _from_debian(base: Base, scratch: Path) -> Path:
    package = f"linux-source-{base.version}"
    tarball = Path(f"usr/src/{package}.tar.xz")
    if ("/" / tarball).is_file():
        return "/" / tarball
    apt = Apt(scratch / "apt", "amd64", base.suite)
    versions = sorted(apt.field(package, "Version"),
                      key=lambda version: version.split("-")[0] not in base.tested)
    command.output(["dpkg-deb", "-x", apt.download(*(f"{package}={v}" for v in versions)), scratch])
    return scratch / tarball


def _from_kernel_org(base: Base, scratch: Path) -> Path:
    mirror = os.environ.get("LINUX_MIRROR") or KERNEL_ORG
    folder = f"{mirror.rstrip('/')}/v{base.version.split('.')[0]}.x"
    tarball = scratch / f"linux-{base.tested[-1]}.tar.xz"
    try:
        with urllib.request.urlopen(f"{folder}/sha256sums.asc", timeout=TIMEOUT) as reply:
            published = re.search(rf"^(\w{{64}}) +{re.escape(tarball.name)}$",
                                  reply.read().decode(errors="replace"), re.M)
        if not published:
            raise Error(f"{folder}/sha256sums.asc has no sum for {tarball.name}")
        with urllib.request.urlopen(f"{folder}/{tarball.name}", timeout=TIMEOUT) as reply, \
                tarball.open("wb") as file:
            shutil.copyfileobj(reply, file)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise Error(f"{folder}: {error}") from None
    if hashlib.sha256(tarball.read_bytes()).hexdigest() != published[1]:
        raise Error(f"{tarball.name} does not match its sum in {folder}/sha256sums.asc")
    return tarball


def fetch(base: Base, scratch: Path) -> Path:
    """Debian's tarball or, as Debian drops old versions, kernel.org's."""
    failures = ""
    for name, origin in (("Debian", _from_debian), ("kernel.org", _from_kernel_org)):
        command.say(f"Fetching the source of Linux {base.version} from {name}")
        try:
            return origin(base, scratch)
        except Error as error:
            failures += f"\n{name}: {error}"
    raise Error(f"no source for Linux {base.version}: use LINUX_TARBALL=FILE{failures}")
