# SPDX-License-Identifier: GPL-2.0
"""Writes edits made in a tree back to the series."""

import difflib
import shutil

from . import command, history, patch as patchfile, paths, tree
from .bases import Base
from .command import Error
from .git import Entry
from .history import Files
from .merge import merge
from .patch import Patch


def _position(base: Base, patches: list[Patch], name: str) -> int:
    names = [patch.name for patch in patches]
    name = patchfile.bare_name(name)
    if name not in names:
        close = difflib.get_close_matches(name, names, 1)
        raise Error(f"{patchfile.series_file(base)} has no patch '{name}'"
                    + (f"; did you mean '{close[0]}'?" if close else ""))
    return names.index(name)


def _diff(base: Base, files: set[str], before: Files, after: Files) -> bytes:
    diff = b""
    for name in sorted(files):
        old, new = before[name], after[name]
        if old and new and old.blob != new.blob:
            hunks = base.repo.raw("diff", old.blob, new.blob)
            diff += f"diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}\n".encode()
            diff += hunks[hunks.index(b"\n@@ ") + 1:]
    return diff


def _save(patch: Patch, diff: bytes) -> None:
    """Write the patch, unless its hunks have only moved."""
    if not patchfile.same_hunks(patch.diff, diff):
        command.say(f"Wrote {patch.save(diff).relative_to(paths.ROOT)}")


def _carry_back(base: Base, name: str, steps: list[Files], first: int, patch: Patch) -> None:
    """Merge the work tree's edits of one file into every state from `first` on."""
    top = steps[-1][name]
    assert top
    was, edited = base.repo.content(top), (base.tree / name).read_bytes()
    merged: dict[Entry, Entry] = {}
    for step in steps[first:]:
        entry = step[name]
        assert entry
        if entry not in merged:
            data = merge(base.repo, was, base.repo.content(entry), edited)
            if data is None:
                raise Error(f"an edit to {name} changes lines of a patch that comes after "
                            f"{patch.path.name}: refresh that one, or name the FILES to take")
            merged[entry] = Entry(entry.mode, base.repo.store(data))
        step[name] = merged[entry]


def refresh(base: Base, name: str, only: list[str]) -> None:
    """Edits to upstream's files go to the named patch, and edits to ours to the overlay."""
    patches = patchfile.series(base)
    position = _position(base, patches, name)
    tree.sync(base)
    folder = tree.name_of(base)
    with tree.locked(base):
        files = tree.edited(base)
        only = [file.removeprefix(f"{folder}/") for file in only]
        for file in only:
            if file not in files:
                raise Error(f"{folder}/{file} has no edits; a new file goes into the overlay")
        files = only or files
        for file in files:
            if not (base.tree / file).exists():
                raise Error(f"{folder}/{file} is gone: remove it from the overlay, or with "
                            "a 'Deletes:' trailer")
        ours = set(files) & set(patchfile.overlay_files())
        theirs = set(files) - ours
        untouched: Files = dict(base.repo.entries("base", theirs))
        steps = [untouched | step for step in history.states(base, patches)]
        for file in theirs:
            _carry_back(base, file, steps, position + 1, patches[position])
        for at in range(position, len(patches)):
            edits = set(patches[at].edits) | (theirs if at == position else set())
            if edits & theirs:
                _save(patches[at], _diff(base, edits, steps[at], steps[at + 1]))
        for file in sorted(ours):
            shutil.copy(base.tree / file, paths.ROOT / file)
            command.say(f"Wrote {file}")
        if not files:
            command.say(f"{folder} has no edits; a new file goes into the overlay")
        # The tree holds the result already, so this only moves HEAD.
        tree.move_to(base, history.commit(base, patches))


def mend(base: Base, name: str) -> None:
    """Apply a patch with as much of its context as still matches, and rewrite its hunks."""
    patches = patchfile.series(base)
    position = _position(base, patches, name)
    patch = patches[position]
    with tree.locked(base):
        tree.check_out(base)
        before = history.states(base, patches, position)[-1]
        try:
            after = history.apply(base, patch, before, "-C0")
        except Error:
            raise Error(f"lines that {patch.path.name} changes are gone: edit the patch") from None
        _save(patch, _diff(base, set(patch.edits), before, after))
    command.say("Check with 'git diff patches' that each hunk is where it belongs")
