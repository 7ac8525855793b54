# SPDX-License-Identifier: GPL-2.0
"""build/linux, or build/linux-VERSION for a backport: a work tree whose history is the series."""

import hashlib
import shutil
from pathlib import Path
from typing import ContextManager, Optional

from . import bases, command, history, patch, paths, pristine
from .bases import Base
from .command import Error
from .merge import merge


def locked(base: Base) -> ContextManager[None]:
    return command.locked(base.tree.with_name(base.tree.name + ".lock"))


def name_of(base: Base) -> Path:
    return base.tree.relative_to(paths.ROOT)


def edited(base: Base) -> list[str]:
    """The files that were edited in the tree and not yet written back."""
    base.repo.raw("update-index", "-q", "--refresh")
    return base.repo.names("diff", "--name-only", "--no-renames", "HEAD")


def check_out(base: Base) -> None:
    """Make the tree if there is none, or if it came from another tarball."""
    untouched, repo, folder = pristine.get(base), base.repo, name_of(base)
    alternates = base.tree / ".git/objects/info/alternates"
    stamp = base.tree / ".git/sieve-base"
    objects = f"{untouched.path}/.git/objects\n"
    if stamp.exists():
        if stamp.read_text() == untouched.commit:
            alternates.write_text(objects)
            return
        try:
            files = edited(base)
        except Error:
            raise Error(f"{folder} stands on a kernel that is no longer in the cache folder: "
                        "save any edits that you made there, and remove it") from None
        if files:
            raise Error(f"the kernel source has changed, and {folder} has edits ({files[0]}): "
                        f"save them with 'git -C {folder} diff', and remove the folder")
    command.say(f"Checking out Linux {untouched.version} in {folder}")
    shutil.rmtree(base.tree, ignore_errors=True)
    base.tree.mkdir(parents=True)
    repo.raw("init", "-q", "-b", "series")
    alternates.write_text(objects)
    repo.raw("config", "gc.auto", "0")
    repo.raw("tag", "base", untouched.commit)
    repo.raw("-c", "checkout.workers=0", "reset", "-q", "--hard", "base")
    stamp.write_text(untouched.commit)


def move_to(base: Base, commit: str) -> None:
    """Rewrite only the files that differ, so that make rebuilds no more. Edits stay."""
    repo, folder = base.repo, name_of(base)
    changed = repo.names("diff-tree", "-r", "--name-only", "HEAD", commit)
    old, new = repo.entries("HEAD", changed), repo.entries(commit, changed)
    writes: dict[str, Optional[bytes]] = {}
    for name in changed:
        path = base.tree / name
        have = path.read_bytes() if path.exists() else None
        was, want = (repo.content(side[name]) if name in side else None for side in (old, new))
        if have not in (was, want, None):
            want = merge(repo, was, have, want) if was and have and want else None
            if want is None:
                raise Error(f"{folder}/{name} has an edit that clashes with a change to the "
                            f"series; save it, then run 'git -C {folder} checkout {name}'")
        if want != have:
            writes[name] = want
    for name, data in writes.items():
        path = base.tree / name
        path.unlink(missing_ok=True)
        if data is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    for name, entry in new.items():
        (base.tree / name).chmod(int(entry.mode[-3:], 8))
    if changed:
        repo.stage({name: new.get(name) for name in changed})
    repo.raw("update-ref", "HEAD", commit)


def sync(*wanted: Base) -> None:
    """Bring those trees, or else the newest, up to date with patches/ and the overlay."""
    for base in dict.fromkeys(wanted or [bases.NEWEST]):
        with locked(base):
            check_out(base)
            move_to(base, history.commit(base, patch.series(base)))


def fingerprint(*pathspecs: str, base: Base = bases.NEWEST) -> str:
    """A digest of that part of the tree as it is now, edits included."""
    with locked(base):
        diff = base.repo.raw("diff", "--no-renames", "--full-index", "base", "--", *pathspecs)
    return hashlib.sha256(pristine.get(base).commit.encode() + diff).hexdigest()
