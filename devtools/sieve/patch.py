# SPDX-License-Identifier: GPL-2.0
"""The files in patches/, and the overlay files that they own."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from . import bases, build_files, paths
from .bases import Base
from .command import Error

TRAILER = re.compile(r"^(Owns|Replaces|Deletes):[ \t]*(.*?)[ \t]*$\n?", re.M)


def _by_file(diff: bytes) -> dict[bytes, bytes]:
    """Each file's part of a diff: its 'diff --git' line, mapped to the rest."""
    parts = re.split(rb"^(diff --git .*\n)", diff, flags=re.M)
    return dict(zip(parts[1::2], parts[2::2]))


def _joined(parts: dict[bytes, bytes]) -> bytes:
    return b"".join(line + rest for line, rest in sorted(parts.items()))


def same_hunks(one: bytes, other: bytes) -> bool:
    """Whether two diffs are the same but for where their hunks are."""
    return re.sub(rb"(?m)^@@ .*", b"", one) == re.sub(rb"(?m)^@@ .*", b"", other)


@dataclass
class Patch:
    path: Path
    header: str  # the message and its trailers
    own_diff: bytes  # the diff in `path`
    # Where a backport keeps its hunks for the files in which it differs.
    override: Optional[Path] = None

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def diff(self) -> bytes:
        if not (self.override and self.override.exists()):
            return self.own_diff
        parts = _by_file(self.own_diff) | _by_file(self.override.read_bytes())
        # A 'diff --git' line with no hunks says that the backport leaves that file alone.
        return _joined({line: rest for line, rest in parts.items() if rest})

    @property
    def message(self) -> str:
        return TRAILER.sub("", self.header).strip() + "\n"

    def trailers(self, key: str) -> list[str]:
        return [value for name, value in TRAILER.findall(self.header) if name == key]

    @property
    def replaces(self) -> dict[str, str]:
        """Each upstream file that one of ours replaces, with the blob id that it must have."""
        pairs = [value.split() for value in self.trailers("Replaces")]
        if any(len(pair) != 2 or len(pair[1]) < 7 for pair in pairs):
            raise Error(f"{self.path.name}: the trailer's form is 'Replaces: PATH BLOB-ID'")
        return {pair[0]: pair[1] for pair in pairs}

    @property
    def edits(self) -> list[str]:
        """The upstream files that the diff changes."""
        return [name.decode() for name in re.findall(rb"^--- a/(\S+)\n\+\+\+ ", self.diff, re.M)]

    def save(self, diff: bytes) -> Path:
        """Give the patch that diff, and return the file that changed."""
        if not self.override:
            self.own_diff = diff
            self.path.write_bytes(self.header.rstrip().encode() + b"\n---\n" + diff)
            return self.path
        shared = _by_file(self.own_diff)
        parts = dict.fromkeys(shared, b"") | _by_file(diff)
        differing = {line: rest for line, rest in parts.items()
                     if not same_hunks(rest, shared.get(line, b""))}
        if differing:
            self.override.write_bytes(_joined(differing))
        else:
            self.override.unlink(missing_ok=True)
        return self.override


def bare_name(name: str) -> str:
    return Path(name).name.removesuffix(".patch")


def _read(path: Path) -> Patch:
    header, *diff = re.split(rb"^---$\n?", path.read_bytes(), maxsplit=1, flags=re.M)
    patch = Patch(path, header.decode(), b"".join(diff).lstrip(b"\n"))
    if not patch.message.strip():
        raise Error(f"{path.name} has no message")
    if b"\ndiff --git " in header:
        raise Error(f"{path.name} needs a line '---' between its message and its diff")
    return patch


def series_file(base: Base) -> Path:
    return base.patches.relative_to(paths.ROOT) / "series"


def _load(base: Base, name: str) -> Patch:
    own, shared = (folder / f"{name}.patch" for folder in (base.patches, paths.PATCHES))
    if own != shared and own.is_file() and shared.is_file():
        raise Error(f"patches/ and patches/{base.version}/ both have {own.name}: "
                    f"a backport keeps only the hunks that differ, in {name}.diff")
    if own.is_file():
        return _read(own)
    if not shared.is_file():
        raise Error(f"{series_file(base)} lists {shared.name}, which is not in patches/")
    patch = _read(shared)
    patch.override = own.with_suffix(".diff")
    return patch


def series_lines(base: Base) -> list[str]:
    """The patches' names and the topics' headings, without comments."""
    lines = re.sub("#.*", "", (base.patches / "series").read_text()).splitlines()
    return [line.strip() for line in lines if line.strip()]


def series(base: Base = bases.NEWEST) -> list[Patch]:
    names = [bare_name(line) for line in series_lines(base) if not line.startswith("[")]
    for name in names:
        if names.count(name) > 1:
            raise Error(f"{series_file(base)} lists {name}.patch twice")
    for path in (*base.patches.glob("*.patch"), *base.patches.glob("*.diff")):
        if path.stem not in names:
            raise Error(f"{path.relative_to(paths.ROOT)} is not listed in {series_file(base)}")
    return [_load(base, name) for name in names]


def overlay_files() -> list[str]:
    litter = re.compile(r"__pycache__|~$|\.sw.$|/\.?#|\.(orig|rej)$")
    files = (str(path.relative_to(paths.ROOT)) for top in paths.OVERLAY
             for path in (paths.ROOT / top).rglob("*") if path.is_file())
    return sorted(file for file in files if not litter.search(file))


def owners(patches: list[Patch]) -> dict[str, Patch]:
    """The overlay files of these patches, each with the patch that adds it.

    Every file must have an owner, if only in the series of another base.
    """
    ours = {patch.path: patch for patch in patches}
    claims: dict[str, Patch] = {}
    for path in sorted(paths.PATCHES.rglob("*.patch")):
        patch = ours.get(path) or _read(path)
        for claim in [*patch.trailers("Owns"), *patch.replaces]:
            if claim in claims:
                raise Error(f"{claims[claim].path.name} and {patch.path.name} both own {claim}")
            if not (paths.ROOT / claim).exists():
                raise Error(f"{patch.path.name} owns {claim}, which does not exist")
            if (paths.ROOT / claim).is_dir():
                raise Error(f"{patch.path.name} owns the folder {claim}: name each file instead")
            claims[claim] = patch
    found = {}
    for file in (file for file in overlay_files() if not build_files.is_one(file)):
        if file not in claims:
            raise Error(f"no patch owns {file}: add 'Owns: {file}' to one")
        if claims[file].path in ours:
            found[file] = claims[file]
    return found
