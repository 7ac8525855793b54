# SPDX-License-Identifier: GPL-2.0
"""The files in patches/, and the overlay files that they own."""

import re
from dataclasses import dataclass
from pathlib import Path

from . import paths
from .command import Error

TRAILER = re.compile(r"^(Owns|Replaces|Deletes):[ \t]*(.*?)[ \t]*$\n?", re.M)


@dataclass
class Patch:
    name: str
    header: str  # the message and its trailers
    diff: bytes

    @property
    def path(self) -> Path:
        return paths.PATCHES / f"{self.name}.patch"

    @property
    def message(self) -> str:
        return TRAILER.sub("", self.header).strip() + "\n"

    def trailers(self, key: str) -> list[str]:
        return [value for name, value in TRAILER.findall(self.header) if name == key]

    @property
    def replaces(self) -> dict[str, str]:
        """Each file that is written anew, and the id of the upstream blob that it stands for."""
        pairs = [value.split() for value in self.trailers("Replaces")]
        if any(len(pair) != 2 or len(pair[1]) < 7 for pair in pairs):
            raise Error(f"{self.path.name}: the trailer's form is 'Replaces: PATH BLOB-ID'")
        return {pair[0]: pair[1] for pair in pairs}

    @property
    def edits(self) -> list[str]:
        """The upstream files that the diff changes."""
        return [name.decode() for name in re.findall(rb"^--- a/(\S+)\n\+\+\+ ", self.diff, re.M)]

    def save(self) -> None:
        self.path.write_bytes(self.header.rstrip().encode() + b"\n---\n" + self.diff)


def bare_name(name: str) -> str:
    return Path(name).name.removesuffix(".patch")


def load(name: str) -> Patch:
    patch = Patch(bare_name(name), "", b"")
    if not patch.path.is_file():
        raise Error(f"patches/series lists {patch.path.name}, which is not in patches/")
    header, *diff = re.split(rb"^---$\n?", patch.path.read_bytes(), maxsplit=1, flags=re.M)
    patch.header, patch.diff = header.decode(), b"".join(diff).lstrip(b"\n")
    if not patch.message.strip():
        raise Error(f"{patch.path.name} has no message")
    if b"\ndiff --git " in header:
        raise Error(f"{patch.path.name} needs a line '---' between its message and its diff")
    return patch


def series() -> list[Patch]:
    text = (paths.PATCHES / "series").read_text()
    names = [bare_name(name) for name in re.sub("#.*", "", text).split()]
    for name in names:
        if names.count(name) > 1:
            raise Error(f"patches/series lists {name}.patch twice")
    for path in paths.PATCHES.glob("*.patch"):
        if path.stem not in names:
            raise Error(f"patches/{path.name} is not listed in patches/series")
    return [load(name) for name in names]


def overlay_files() -> list[str]:
    litter = re.compile(r"__pycache__|~$|\.sw.$|/\.?#|\.(orig|rej)$")
    files = (str(path.relative_to(paths.ROOT)) for top in paths.OVERLAY
             for path in (paths.ROOT / top).rglob("*") if path.is_file())
    return sorted(file for file in files if not litter.search(file))


def owners(patches: list[Patch]) -> dict[str, Patch]:
    """The patch of each overlay file. A claim on a file beats one on its folder."""
    claims: dict[str, Patch] = {}
    for patch in patches:
        for claim in [*patch.trailers("Owns"), *patch.replaces]:
            if claim in claims:
                raise Error(f"{claims[claim].path.name} and {patch.path.name} both own {claim}")
            if not (paths.ROOT / claim).exists():
                raise Error(f"{patch.path.name} owns {claim}, which does not exist")
            claims[claim] = patch
    found = {}
    for file in overlay_files():
        fits = [c for c in claims if c == file or file.startswith(c.rstrip("/") + "/")]
        if not fits:
            raise Error(f"no patch owns {file}: add 'Owns: {file}' to one")
        found[file] = claims[max(fits, key=len)]
    return found
