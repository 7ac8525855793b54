# SPDX-License-Identifier: GPL-2.0
"""The untouched kernel tree, imported once into the cache folder."""

import functools
import os
import re
import shutil
import zlib
from dataclasses import dataclass
from pathlib import Path

from . import command, git, paths
from .command import Error

DEBIAN_TARBALL = Path("/usr/src/linux-source-6.12.tar.xz")
TESTED = ("6.12.122",)


@dataclass(frozen=True)
class Pristine:
    path: Path
    commit: str
    version: str


def _tarball() -> Path:
    if name := os.environ.get("LINUX_TARBALL"):
        tarball = Path(name).expanduser()
        if not tarball.is_file():
            raise Error(f"LINUX_TARBALL: there is no file '{tarball}'")
        return tarball.resolve()
    command.install_packages("source")
    if not DEBIAN_TARBALL.is_file():
        raise Error("no kernel source: install Debian's linux-source-6.12, or set LINUX_TARBALL")
    return DEBIAN_TARBALL


def _version(tree: Path) -> str:
    makefile = tree / "Makefile"
    found = re.findall(r"^(?:VERSION|PATCHLEVEL|SUBLEVEL) = (\d+)$",
                       makefile.read_text() if makefile.exists() else "", re.M)
    return ".".join(found)


def _import(tarball: Path, tree: Path) -> None:
    command.say(f"Importing {tarball.name} (about a minute, once)")
    partial = tree.with_name(tree.name + ".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    command.output(["tar", "-xf", tarball, "--strip-components=1", "--no-same-owner"], partial)
    version = _version(partial)
    if not version.startswith("6.12."):
        shutil.rmtree(partial)
        raise Error(f"{tarball} holds {'Linux ' + version if version else 'no kernel tree'}, "
                    "and the series needs Linux 6.12")
    git.raw("init", "-q", "-b", "pristine", cwd=partial)
    # -f, as Debian's .gitignore ignores everything. The threshold sends all into one pack.
    git.raw("-c", "core.bigFileThreshold=1", "-c", "core.compression=0", "add", "-f", ".",
            cwd=partial)
    git.raw("-c", "gc.auto=0", "commit", "-q", "-m", f"Linux {version}", cwd=partial)
    partial.rename(tree)


@functools.cache
def get() -> Pristine:
    tarball = _tarball()
    with tarball.open("rb") as file:
        # Every compressed format ends in a checksum or an index of all that it holds.
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - (1 << 20)))
        tree = paths.CACHE / f"linux-{size:x}-{zlib.crc32(file.read()):08x}"
    with command.locked(paths.CACHE / "linux.lock"):
        if not tree.exists():
            _import(tarball, tree)
    version = _version(tree)
    if version not in TESTED:
        command.say(f"Warning: the series was tested on Linux {', '.join(TESTED)}, not {version}")
    return Pristine(tree, git.text("rev-parse", "HEAD", cwd=tree), version)
