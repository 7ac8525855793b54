# SPDX-License-Identifier: GPL-2.0
"""The untouched kernel trees, each imported once into the cache folder."""

import functools
import os
import shutil
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from . import bases, command, paths, source
from .bases import Base
from .git import Repo


@dataclass(frozen=True)
class Pristine:
    path: Path
    commit: str
    version: str


def _release(tree: Path) -> str:
    return source.release_of((tree / "Makefile").read_text())


def _import(tarball: Path) -> Path:
    with tarball.open("rb") as file:
        # Every compressed format ends in a checksum or an index of all that it holds.
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - (1 << 20)))
        tree = paths.CACHE / f"linux-{size:x}-{zlib.crc32(file.read()):08x}"
    if tree.exists():
        return tree
    command.say(f"Importing {tarball.name} (about a minute, once)")
    partial = Repo(tree.with_name(tree.name + ".partial"))
    shutil.rmtree(partial.path, ignore_errors=True)
    partial.path.mkdir()
    command.output(["tar", "-xf", tarball, "--strip-components=1", "--no-same-owner"], partial.path)
    partial.raw("init", "-q", "-b", "pristine")
    # -f, as Debian's .gitignore ignores everything. The threshold sends all into one pack.
    partial.raw("-c", "core.bigFileThreshold=1", "-c", "core.compression=0", "add", "-f", ".")
    partial.raw("-c", "gc.auto=0", "commit", "-q", "-m", f"Linux {_release(partial.path)}")
    return partial.path.rename(tree)


def _find(base: Base) -> Path:
    given = source.given()
    if given and given[0] == base:
        return _import(given[1])
    # Named after the release that is wanted, so that a newly tested one is fetched.
    fetched = paths.CACHE / f"source-{base.tested[-1]}"
    if not fetched.exists():
        with tempfile.TemporaryDirectory(dir=paths.CACHE) as scratch:
            tree = _import(source.fetch(base, Path(scratch)))
        fetched.unlink(missing_ok=True)
        fetched.symlink_to(tree.name)
    return paths.CACHE / fetched.readlink()


@functools.cache
def _get(base: Base) -> Pristine:
    with command.locked(paths.CACHE / f"linux-{base.version}.lock"):
        tree = _find(base)
    version = _release(tree)
    if version not in base.tested:
        command.say(f"Warning: the series was tested on Linux {', '.join(base.tested)}, "
                    f"not {version}")
    return Pristine(tree, Repo(tree).text("rev-parse", "HEAD"), version)


def get(base: Base = bases.NEWEST) -> Pristine:
    return _get(base)
