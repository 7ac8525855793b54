# SPDX-License-Identifier: GPL-2.0
"""Writes edits made in build/linux back to the series."""

import difflib
import re
import shutil

from . import command, git, history, patch as patchfile, paths, tree
from .command import Error
from .git import Entry
from .history import Files
from .merge import merge
from .patch import Patch


def _position(patches: list[Patch], name: str) -> int:
    names = [patch.name for patch in patches]
    name = patchfile.bare_name(name)
    if name not in names:
        close = difflib.get_close_matches(name, names, 1)
        raise Error(f"patches/series has no patch '{name}'"
                    + (f"; did you mean '{close[0]}'?" if close else ""))
    return names.index(name)


def _diff(files: set[str], before: Files, after: Files) -> bytes:
    diff = b""
    for name in sorted(files):
        old, new = before[name], after[name]
        if old and new and old.blob != new.blob:
            hunks = git.raw("diff", old.blob, new.blob)
            diff += f"diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}\n".encode()
            diff += hunks[hunks.index(b"\n@@ ") + 1:]
    return diff


def _save(patch: Patch, diff: bytes) -> None:
    """Write the patch, unless its hunks have only moved."""
    old, new = (re.sub(rb"(?m)^@@ .*", b"", text) for text in (patch.diff, diff))
    if old != new:
        patch.diff = diff
        patch.save()
        command.say(f"Wrote patches/{patch.path.name}")


def _carry_back(name: str, steps: list[Files], first: int, patch: Patch) -> None:
    """Give the tree's edits to one file to every state from `first` on."""
    top = steps[-1][name]
    assert top
    base, edited = git.content(top), (paths.TREE / name).read_bytes()
    merged: dict[Entry, Entry] = {}
    for step in steps[first:]:
        entry = step[name]
        assert entry
        if entry not in merged:
            data = merge(base, git.content(entry), edited)
            if data is None:
                raise Error(f"an edit to {name} changes lines of a patch that comes after "
                            f"{patch.path.name}: refresh that one, or name the FILES to take")
            merged[entry] = Entry(entry.mode, git.store(data))
        step[name] = merged[entry]


def refresh(name: str, only: list[str]) -> None:
    """Edits to upstream's files go to the named patch, and edits to ours to the overlay."""
    patches = patchfile.series()
    position = _position(patches, name)
    tree.sync()
    with command.locked(tree.LOCK):
        files = tree.edited()
        only = [file.removeprefix("build/linux/") for file in only]
        for file in only:
            if file not in files:
                raise Error(f"build/linux/{file} has no edits; a new file goes into the overlay")
        files = only or files
        for file in files:
            if not (paths.TREE / file).exists():
                raise Error(f"build/linux/{file} is gone: remove it from the overlay, or with "
                            "a 'Deletes:' trailer")
        ours = set(files) & set(patchfile.overlay_files())
        theirs = set(files) - ours
        untouched: Files = dict(git.entries("base", theirs))
        steps = [untouched | step for step in history.states(patches)]
        for file in theirs:
            _carry_back(file, steps, position + 1, patches[position])
        for at in range(position, len(patches)):
            edits = set(patches[at].edits) | (theirs if at == position else set())
            if edits & theirs:
                _save(patches[at], _diff(edits, steps[at], steps[at + 1]))
        for file in sorted(ours):
            shutil.copy(paths.TREE / file, paths.ROOT / file)
            command.say(f"Wrote {file}")
        if not files:
            command.say("build/linux has no edits; a new file goes into the overlay")
        # The tree holds the result already, so this only moves HEAD.
        tree.move_to(history.commit(patches))


def mend(name: str) -> None:
    """Apply a patch whose context has changed with as little as it takes, and write it anew."""
    patches = patchfile.series()
    position = _position(patches, name)
    patch = patches[position]
    with command.locked(tree.LOCK):
        tree.check_out()
        before = history.states(patches, position)[-1]
        try:
            after = history.apply(patch, before, "-C0")
        except Error:
            raise Error(f"lines that {patch.path.name} changes are gone: edit the patch") from None
        _save(patch, _diff(set(patch.edits), before, after))
    command.say("Check with 'git diff patches' that each hunk is where it belongs")
