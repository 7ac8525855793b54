# SPDX-License-Identifier: GPL-2.0
"""Build results, kept in the cache folder under a digest of all that went into them."""

import hashlib
import os
import shutil
from pathlib import Path
from typing import Callable, Sequence

from . import command, paths

KEPT = 6  # of each name


def _copy(source: Path, target: Path) -> None:
    """Replace each file in one step, as it may be running."""
    for path in source.rglob("*"):
        if path.is_file():
            final = target / path.relative_to(source)
            final.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, final.with_name(final.name + ".new"))
            final.with_name(final.name + ".new").replace(final)


def make(name: str, target: Path, inputs: Callable[[], Sequence[str]],
         build: Callable[[Path], None]) -> None:
    """Put into `target` the files that `build` leaves in the folder it is given.

    `build` runs only if no clone has run it for the same `inputs`.
    """
    def digest() -> str:
        return hashlib.sha256("\0".join(inputs()).encode()).hexdigest()[:20]

    stamp = paths.BUILD / "stamps" / name
    with command.locked(stamp.with_name(name + ".lock")):
        key = digest()
        made = stamp.read_text().splitlines() if stamp.exists() else []
        if made[:1] == [key] and all((target / file).exists() for file in made[1:]):
            return
        stamp.unlink(missing_ok=True)
        shelf = paths.CACHE / "products" / name
        folder = shelf / key
        with command.locked(shelf / f"{key}.lock"):
            if not folder.exists():
                partial = shelf / f"{key}.partial"
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                try:
                    build(partial)
                    if digest() != key:  # edited meanwhile: good for now, but not to keep
                        _copy(partial, target)
                        return
                    partial.rename(folder)
                finally:
                    shutil.rmtree(partial, ignore_errors=True)
            os.utime(folder)
            _copy(folder, target)
        files = [str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()]
        stamp.write_text("\n".join([key, *files]))
        whole = [path for path in shelf.iterdir() if not path.suffix]
        for old in sorted(whole, key=os.path.getmtime)[:-KEPT]:
            shutil.rmtree(old, ignore_errors=True)
            old.with_suffix(".lock").unlink(missing_ok=True)


def compiler_version(prefix: str = "") -> str:
    return command.output([prefix + "gcc", "--version"]).decode()
