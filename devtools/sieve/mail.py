# SPDX-License-Identifier: GPL-2.0
"""The series as mails."""

import email.utils
import re
import shutil
from pathlib import Path

from . import command, git, paths, pristine, tree
from .command import Error

FOLDER = paths.BUILD / "series"
COVER = paths.PATCHES / "cover-letter.txt"


def _sender() -> str:
    try:
        name, address = (command.output(["git", "config", key], paths.ROOT).decode().strip()
                         for key in ("user.name", "user.email"))
    except Error:
        name, address = git.NAME, git.EMAIL
    return email.utils.formataddr((name, address))


def write() -> list[Path]:
    """The patches' mails. The cover letter is not a *.patch, so that `git am *.patch` works."""
    tree.sync()
    shutil.rmtree(FOLDER, ignore_errors=True)
    git.raw("format-patch", "--cover-letter", "--no-renames", "--no-signature",
            "--subject-prefix=PATCH 6.12", "-o", FOLDER, "base..HEAD")
    headers = f"From: {_sender()}\nDate: {email.utils.formatdate(localtime=True)}".encode()
    for path in FOLDER.iterdir():
        path.write_bytes(re.sub(rb"(?m)^From: .*\nDate: .*", lambda _: headers, path.read_bytes(),
                                count=1))

    subject, body = COVER.read_text().replace("@VERSION@", pristine.get().version).split("\n\n", 1)
    draft = FOLDER / "0000-cover-letter.patch"
    text = draft.read_text().replace("*** SUBJECT HERE ***", subject)
    text = text.replace("*** BLURB HERE ***", body.strip())
    draft.with_suffix(".txt").write_text(
        text.replace(f"\n{git.NAME} (", f"\n{email.utils.parseaddr(_sender())[0]} ("))
    draft.unlink()
    return sorted(FOLDER.glob("*.patch"))
