# SPDX-License-Identifier: GPL-2.0
"""build/linux: a git work tree whose history is the series."""

import hashlib
import shutil
from typing import Optional

from . import command, git, history, patch, paths, pristine
from .command import Error
from .merge import merge

LOCK = paths.BUILD / "linux.lock"


def edited() -> list[str]:
    """The files that were edited in the tree and not yet written back."""
    git.raw("update-index", "-q", "--refresh")
    return git.names("diff", "--name-only", "--no-renames", "HEAD")


def check_out() -> None:
    """Make the tree if there is none, or if it stands on another tarball."""
    base = pristine.get()
    alternates = paths.TREE / ".git/objects/info/alternates"
    stamp = paths.TREE / ".git/sieve-base"
    objects = f"{base.path}/.git/objects\n"
    if stamp.exists():
        if stamp.read_text() == base.commit:
            alternates.write_text(objects)
            return
        try:
            files = edited()
        except Error:
            raise Error("build/linux stands on a kernel that is no longer in the cache folder: "
                        "save any edits that you made there, and remove it") from None
        if files:
            raise Error(f"the kernel source has changed, and build/linux has edits ({files[0]}): "
                        "save them with 'git -C build/linux diff', and remove the folder")
    command.say(f"Checking out Linux {base.version} in build/linux")
    shutil.rmtree(paths.TREE, ignore_errors=True)
    paths.TREE.mkdir(parents=True)
    git.raw("init", "-q", "-b", "series")
    alternates.write_text(objects)
    git.raw("config", "gc.auto", "0")
    git.raw("tag", "base", base.commit)
    git.raw("-c", "checkout.workers=0", "reset", "-q", "--hard", "base")
    stamp.write_text(base.commit)


def move_to(commit: str) -> None:
    """Rewrite only the files that differ, so that make rebuilds no more. Edits stay."""
    changed = git.names("diff-tree", "-r", "--name-only", "HEAD", commit)
    old, new = git.entries("HEAD", changed), git.entries(commit, changed)
    writes: dict[str, Optional[bytes]] = {}
    for name in changed:
        path = paths.TREE / name
        have = path.read_bytes() if path.exists() else None
        was, want = (git.content(side[name]) if name in side else None for side in (old, new))
        if have not in (was, want, None):
            want = merge(was, have, want) if was and have and want else None
            if want is None:
                raise Error(f"build/linux/{name} has an edit that clashes with a change to the "
                            f"series; save it, then run 'git -C build/linux checkout {name}'")
        if want != have:
            writes[name] = want
    for name, data in writes.items():
        path = paths.TREE / name
        path.unlink(missing_ok=True)
        if data is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    for name, entry in new.items():
        (paths.TREE / name).chmod(int(entry.mode[-3:], 8))
    if changed:
        git.stage({name: new.get(name) for name in changed})
    git.raw("update-ref", "HEAD", commit)


def sync() -> None:
    """Bring the tree up to date with patches/ and the overlay."""
    with command.locked(LOCK):
        check_out()
        move_to(history.commit(patch.series()))


def fingerprint(*pathspecs: str) -> str:
    """A digest of that part of the tree as it is now, edits included."""
    with command.locked(LOCK):
        diff = git.raw("diff", "--no-renames", "--full-index", "base", "--", *pathspecs)
    return hashlib.sha256(pristine.get().commit.encode() + diff).hexdigest()
