# SPDX-License-Identifier: GPL-2.0
"""The series as mails: a folder for each topic, with its cover letter."""

import email.utils
import re
import shutil
import textwrap
from dataclasses import dataclass
from pathlib import Path

from . import command, git, paths, pristine, topics, tree
from .bases import Base
from .command import Error
from .topics import Topic


@dataclass(frozen=True)
class Thread:
    """The patches of one topic: a mail for each, and the commit that it was written from."""
    mails: list[Path]
    commits: list[str]


def folder_of(base: Base) -> Path:
    return paths.BUILD / f"series{base.suffix}"


def _sender() -> str:
    try:
        name, address = (command.output(["git", "config", key], paths.ROOT).decode().strip()
                         for key in ("user.name", "user.email"))
    except Error:
        name, address = git.NAME, git.EMAIL
    return email.utils.formataddr((name, address))


def _where_it_applies(topic: Topic) -> str:
    text = (f"This series is for {topic.cover().tree}. "
            f"It is based on Linux {pristine.get(topic.base).version}, and ")
    text += "applies on top of these, in order:" if topic.needs else "depends on no other series."
    needs = "".join(f"\n  {other.cover().subject}" for other in topic.needs)
    return textwrap.fill(text, 75, break_on_hyphens=False) + (f"\n{needs}" if needs else "")


def _fill_in_cover(topic: Topic, folder: Path) -> None:
    """It is not a *.patch, so that `git am *.patch` works."""
    cover = topic.cover()
    draft = folder / "0000-cover-letter.patch"
    text = draft.read_text().replace("*** SUBJECT HERE ***", cover.subject)
    text = text.replace("*** BLURB HERE ***", f"{cover.body}\n\n{_where_it_applies(topic)}")
    draft.with_suffix(".txt").write_text(
        text.replace(f"\n{git.NAME} (", f"\n{email.utils.parseaddr(_sender())[0]} ("))
    draft.unlink()


def _write_topic(topic: Topic) -> Thread:
    base, commits = topic.base, topics.commits(topic)
    folder = folder_of(base) / f"{topic.number:02}-{topic.name}"
    prefix = "PATCH" + f" {base.version}.y" * bool(base.suffix)
    base.repo.raw("format-patch", "--cover-letter", "--no-renames", "--no-signature",
                  f"--subject-prefix={prefix}", "-o", folder, f"{commits[0]}^..{commits[-1]}")
    headers = f"From: {_sender()}\nDate: {email.utils.formatdate(localtime=True)}".encode()
    for path in folder.iterdir():
        path.write_bytes(re.sub(rb"(?m)^From: .*\nDate: .*", lambda _: headers, path.read_bytes(),
                                count=1))
    _fill_in_cover(topic, folder)
    return Thread(sorted(folder.glob("*.patch")), commits)


def write(base: Base, chosen: list[Topic]) -> dict[Topic, Thread]:
    """Write those topics and their dependencies, in place of all earlier mails."""
    tree.sync(base)
    shutil.rmtree(folder_of(base), ignore_errors=True)
    wanted = {part for topic in chosen for part in (*topic.needs, topic)}
    return {topic: _write_topic(topic) for topic in sorted(wanted, key=lambda one: one.number)}
