# SPDX-License-Identifier: GPL-2.0
"""The series as mails."""

import email.utils
import re
import shutil
from pathlib import Path

from . import command, git, paths, pristine, tree
from .bases import Base
from .command import Error


def folder_of(base: Base) -> Path:
    return paths.BUILD / f"series{base.suffix}"


def _sender() -> str:
    try:
        name, address = (command.output(["git", "config", key], paths.ROOT).decode().strip()
                         for key in ("user.name", "user.email"))
    except Error:
        name, address = git.NAME, git.EMAIL
    return email.utils.formataddr((name, address))


def write(base: Base) -> list[Path]:
    """The patches' mails. The cover letter is not a *.patch, so that `git am *.patch` works."""
    tree.sync(base)
    folder = folder_of(base)
    prefix = "PATCH" + f" {base.version}.y" * bool(base.suffix)
    shutil.rmtree(folder, ignore_errors=True)
    base.repo.raw("format-patch", "--cover-letter", "--no-renames", "--no-signature",
                  f"--subject-prefix={prefix}", "-o", folder, "base..HEAD")
    headers = f"From: {_sender()}\nDate: {email.utils.formatdate(localtime=True)}".encode()
    for path in folder.iterdir():
        path.write_bytes(re.sub(rb"(?m)^From: .*\nDate: .*", lambda _: headers, path.read_bytes(),
                                count=1))

    cover = (base.patches / "cover-letter.txt").read_text()
    subject, body = cover.replace("@VERSION@", pristine.get(base).version).split("\n\n", 1)
    draft = folder / "0000-cover-letter.patch"
    text = draft.read_text().replace("*** SUBJECT HERE ***", subject)
    text = text.replace("*** BLURB HERE ***", body.strip())
    draft.with_suffix(".txt").write_text(
        text.replace(f"\n{git.NAME} (", f"\n{email.utils.parseaddr(_sender())[0]} ("))
    draft.unlink()
    return sorted(folder.glob("*.patch"))
