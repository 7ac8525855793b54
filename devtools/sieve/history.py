# SPDX-License-Identifier: GPL-2.0
"""Turns the series into commits, without touching a work tree."""

import functools
import os
import tempfile
from pathlib import Path
from typing import Optional

from . import build_files, git, patch as patchfile, paths, pristine
from .bases import Base
from .command import Error
from .git import Entry
from .patch import Patch

Files = dict[str, Optional[Entry]]


class DoesNotApply(Error):
    def __init__(self, message: str, patch: Patch, reason: str) -> None:
        super().__init__(message)
        self.patch, self.reason = patch, reason


def apply(base: Base, patch: Patch, before: Files, *options: str) -> Files:
    """The files that the patch's diff edits, afterwards. Offsets are fine, fuzz is not."""
    if not patch.diff.strip():
        return {}
    with tempfile.TemporaryDirectory() as scratch:
        # An index of these few files: the whole tree's takes 100 times as long to write.
        index = Path(scratch) / "index"
        base.repo.stage({path: before.get(path) for path in patch.edits}, index)
        try:
            base.repo.raw("apply", "--cached", "--whitespace=nowarn", *options, stdin=patch.diff,
                          index=index)
        except Error as error:
            linux = f"LINUX={base.version} " * bool(base.suffix)
            raise DoesNotApply(
                f"{patch.path.relative_to(paths.ROOT)} does not apply to Linux "
                f"{pristine.get(base).version}: {error}\n'{linux}devtools/tree mend "
                f"{patch.name}' tries it with less context", patch, str(error)) from None
        rows = base.repo.raw("ls-files", "-sz", index=index).decode().split("\0")[:-1]
    after: Files = {row.split("\t", 1)[1]: Entry(*row.split()[:2]) for row in rows}
    if sorted(after) != sorted(set(patch.edits)):
        raise Error(f"{patch.path.name} may only edit files; new ones go into the overlay")
    return after


def _overlay(base: Base, files: list[str]) -> dict[str, Entry]:
    names = "".join(f"{paths.ROOT / file}\n" for file in files).encode()
    blobs = base.repo.raw("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=names)
    return {file: Entry("100755" if os.stat(paths.ROOT / file).st_mode & 0o100 else "100644", blob)
            for file, blob in zip(files, blobs.decode().split())}


def _check_claim(patch: Patch, file: str, upstream: Optional[Entry]) -> None:
    expected = patch.replaces.get(file)
    if expected is None and upstream:
        raise Error(f"{patch.path.name} owns {file}, which upstream has too; "
                    f"to take its place, say 'Replaces: {file} {upstream.blob}'")
    if expected and not (upstream and upstream.blob.startswith(expected)):
        raise Error(f"upstream has changed {file}, which {patch.path.name} replaces: carry the "
                    f"change over, then name the new blob ({upstream.blob if upstream else None})")


def states(base: Base, patches: list[Patch], count: Optional[int] = None) -> list[Files]:
    """Every file that the patches touch: before the first, and after each of the first `count`."""
    owners = patchfile.owners(patches)
    overlay = _overlay(base, list(owners))
    touched = {*owners, *(f for p in patches for f in p.edits + p.trailers("Deletes"))}
    result: list[Files] = [dict(base.repo.entries(pristine.get(base).commit, touched))]
    builds = {file: (paths.ROOT / file).read_text() for file in patchfile.overlay_files()
              if build_files.is_one(file)}
    store = functools.cache(base.repo.store)
    for patch in patches[:count]:
        files = result[-1] | apply(base, patch, result[-1])
        for file in patch.edits:
            # A file that we replace is upstream's until the patch that replaces it.
            if file in owners and patches.index(owners[file]) <= patches.index(patch):
                raise Error(f"{patch.path.name} edits {file}: edit the overlay's file instead")
        for file in patch.trailers("Deletes"):
            if not files.get(file):
                raise Error(f"{patch.path.name} deletes {file}, which is not in the tree")
            files[file] = None
        for file in (file for file, owner in owners.items() if owner is patch):
            _check_claim(patch, file, result[0].get(file))
            files[file] = overlay[file]
        sources = {file for file in owners if files.get(file)}
        for file, text in builds.items():
            if part := build_files.cut_to(file, text, sources):
                files[file] = Entry("100644", store(part.encode()))
        result.append(files)
    return result


def commit(base: Base, patches: list[Patch]) -> str:
    """Make one commit of each patch, and return the last."""
    steps = states(base, patches)
    stream = f"reset refs/sieve/next\nfrom {pristine.get(base).commit}\n"
    for patch, before, after in zip(patches, steps, steps[1:]):
        stream += (f"commit refs/sieve/next\ncommitter {git.NAME} <{git.EMAIL}> {git.DATE}\n"
                   f"data {len(patch.message.encode())}\n{patch.message}")
        for path, entry in after.items():
            if entry != before.get(path):
                stream += f"M {entry.mode} {entry.blob} {path}\n" if entry else f"D {path}\n"
    base.repo.raw("fast-import", "--quiet", "--force", stdin=stream.encode())
    return base.repo.text("rev-parse", "refs/sieve/next")
